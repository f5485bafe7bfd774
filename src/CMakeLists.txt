include(${PROJECT_SOURCE_DIR}/cmake/EmbedKernels.cmake)
kiln_embed_kernels(${CMAKE_CURRENT_SOURCE_DIR}/kernels ${CMAKE_CURRENT_BINARY_DIR}/generated embedded_kernels)

file(GLOB sources CONFIGURE_DEPENDS *.c routines/*/*.c)

# The library's code with its internal headers. Tests link this, so that they can force each path.
add_library(kiln_objects OBJECT ${sources} ${embedded_kernels})
target_include_directories(kiln_objects PUBLIC ${PROJECT_SOURCE_DIR}/include . kernels ${CMAKE_CURRENT_BINARY_DIR}/generated)
target_compile_definitions(kiln_objects PRIVATE KILN_VERSION="${PROJECT_VERSION}")
target_compile_options(kiln_objects PRIVATE -fno-semantic-interposition)
target_link_libraries(kiln_objects PUBLIC OpenCL::OpenCL Threads::Threads)

add_library(kiln SHARED $<TARGET_OBJECTS:kiln_objects>)
add_library(Kiln::kiln ALIAS kiln)
target_include_directories(kiln PUBLIC $<BUILD_INTERFACE:${PROJECT_SOURCE_DIR}/include>)
target_link_libraries(kiln PUBLIC OpenCL::OpenCL PRIVATE Threads::Threads)
target_link_options(kiln PRIVATE LINKER:-Bsymbolic-functions LINKER:--no-undefined)
set_target_properties(kiln PROPERTIES VERSION ${PROJECT_VERSION} SOVERSION ${PROJECT_VERSION_MAJOR})

install(TARGETS kiln)
install(FILES ${PROJECT_SOURCE_DIR}/include/kiln.h TYPE INCLUDE)
