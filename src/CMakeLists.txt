include(${PROJECT_SOURCE_DIR}/cmake/EmbedKernels.cmake)
kiln_embed_kernels(${CMAKE_CURRENT_SOURCE_DIR} ${CMAKE_CURRENT_BINARY_DIR}/generated embedded_kernels)

# The system layer, for the compatibility libraries, the tools and the tests. The library has a copy of its own.
add_library(kiln_os STATIC EXCLUDE_FROM_ALL ${kiln_os_sources} ${kiln_tool_sources})
target_include_directories(kiln_os PUBLIC .)
target_link_libraries(kiln_os PUBLIC ${kiln_os_libraries})

# The library's code with its internal headers. Tests link this, so that they can force each path.
file(GLOB_RECURSE sources CONFIGURE_DEPENDS runtime/*.c core/*.c gemm/*.c routines/*.c)
add_library(kiln_objects OBJECT ${sources} ${kiln_os_sources} ${embedded_kernels})
target_include_directories(kiln_objects PUBLIC ${PROJECT_SOURCE_DIR}/include . ${CMAKE_CURRENT_BINARY_DIR}/generated)
set_source_files_properties(core/version.c PROPERTIES COMPILE_DEFINITIONS KILN_VERSION="${PROJECT_VERSION}")
target_link_libraries(kiln_objects PUBLIC OpenCL::OpenCL ${kiln_os_libraries})

add_library(kiln SHARED $<TARGET_OBJECTS:kiln_objects>)
set_target_properties(kiln PROPERTIES VERSION ${PROJECT_VERSION} SOVERSION ${PROJECT_VERSION_MAJOR})
target_link_options(kiln PRIVATE ${kiln_shared_link_options})

include(${PROJECT_SOURCE_DIR}/cmake/Exports.cmake)
kiln_export_api(kiln kiln_objects)
kiln_merge_objects(kiln_objects ${CMAKE_CURRENT_BINARY_DIR}/kiln.o)
add_library(kiln_static STATIC ${CMAKE_CURRENT_BINARY_DIR}/kiln.o)
set_target_properties(kiln_static PROPERTIES OUTPUT_NAME kiln LINKER_LANGUAGE C)

foreach(library kiln kiln_static)
  add_library(Kiln::${library} ALIAS ${library})
  target_include_directories(${library} PUBLIC $<BUILD_INTERFACE:${PROJECT_SOURCE_DIR}/include>)
  target_link_libraries(${library} PUBLIC OpenCL::OpenCL PRIVATE ${kiln_os_libraries})
endforeach()
