# The drop-in libraries. They lie beside libkiln.so, in the build folder as when installed.
add_library(kiln_face OBJECT translate.c enqueue.c)
target_include_directories(kiln_face PUBLIC . ..)
target_link_libraries(kiln_face PUBLIC kiln m)
target_link_options(kiln_face INTERFACE LINKER:--no-undefined)

file(GLOB sources CONFIGURE_DEPENDS clblast/*.c)
add_library(kiln_clblast SHARED ${sources})
target_link_libraries(kiln_clblast PRIVATE kiln_face)
set_target_properties(kiln_clblast PROPERTIES OUTPUT_NAME clblast SOVERSION 1 INSTALL_RPATH $ORIGIN/..
                                              LIBRARY_OUTPUT_DIRECTORY ${PROJECT_BINARY_DIR}/src/kiln)

# It reads the KILN_ variables as the library does, with its own copy of that code.
file(GLOB sources CONFIGURE_DEPENDS host/*.c)
add_library(kiln_blas SHARED ${sources} ../settings.c)
target_link_libraries(kiln_blas PRIVATE kiln_face Threads::Threads ${CMAKE_DL_LIBS})
set_target_properties(kiln_blas PROPERTIES VERSION ${PROJECT_VERSION} SOVERSION ${PROJECT_VERSION_MAJOR}
                                           INSTALL_RPATH $ORIGIN LIBRARY_OUTPUT_DIRECTORY ${PROJECT_BINARY_DIR}/src)
