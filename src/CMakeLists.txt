include(${PROJECT_SOURCE_DIR}/cmake/EmbedKernels.cmake)
kiln_embed_kernels(${CMAKE_CURRENT_SOURCE_DIR} ${CMAKE_CURRENT_BINARY_DIR}/generated embedded_kernels)

# The system layer, for the compatibility libraries and the tools. The library has a copy of its own.
set(os_sources os/common.c os/posix.c)
set(os_libraries Threads::Threads ${CMAKE_DL_LIBS})
add_library(kiln_os STATIC EXCLUDE_FROM_ALL ${os_sources})
target_include_directories(kiln_os PUBLIC .)
target_link_libraries(kiln_os PUBLIC ${os_libraries})

file(GLOB_RECURSE sources CONFIGURE_DEPENDS runtime/*.c core/*.c gemm/*.c routines/*.c)

# The library's code with its internal headers. Tests link this, so that they can force each path.
add_library(kiln_objects OBJECT ${sources} ${os_sources} ${embedded_kernels})
target_include_directories(kiln_objects PUBLIC ${PROJECT_SOURCE_DIR}/include . ${CMAKE_CURRENT_BINARY_DIR}/generated)
target_compile_definitions(kiln_objects PRIVATE KILN_VERSION="${PROJECT_VERSION}")
target_compile_options(kiln_objects PRIVATE -fno-semantic-interposition)
target_link_libraries(kiln_objects PUBLIC OpenCL::OpenCL ${os_libraries})

add_library(kiln SHARED $<TARGET_OBJECTS:kiln_objects>)
# It is never unloaded, since a driver may have a callback into it pending.
target_link_options(kiln PRIVATE LINKER:-Bsymbolic-functions LINKER:--no-undefined LINKER:-z,nodelete)
set_target_properties(kiln PROPERTIES VERSION ${PROJECT_VERSION} SOVERSION ${PROJECT_VERSION_MAJOR})

# An archive's hidden names still clash with a program's own. Merged into one object, they can be made local.
# That needs machine code: objcopy leaves the names in link-time-optimisation data as they are.
target_compile_options(kiln_objects PRIVATE -fno-lto)
add_custom_command(
  OUTPUT kiln.o
  COMMAND ${CMAKE_LINKER} -r -o kiln.o $<TARGET_OBJECTS:kiln_objects>
  COMMAND ${CMAKE_OBJCOPY} --wildcard --keep-global-symbol=kiln_* kiln.o
  DEPENDS kiln_objects $<TARGET_OBJECTS:kiln_objects>
  COMMENT "Merging the static library's objects"
  COMMAND_EXPAND_LISTS VERBATIM)
add_library(kiln_static STATIC kiln.o)
set_target_properties(kiln_static PROPERTIES OUTPUT_NAME kiln LINKER_LANGUAGE C)

foreach(library kiln kiln_static)
  add_library(Kiln::${library} ALIAS ${library})
  target_include_directories(${library} PUBLIC $<BUILD_INTERFACE:${PROJECT_SOURCE_DIR}/include>)
  target_link_libraries(${library} PUBLIC OpenCL::OpenCL PRIVATE ${os_libraries})
endforeach()
