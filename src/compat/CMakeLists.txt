# The drop-in libraries. They lie beside libkiln.so, in the build folder as when installed.
add_library(kiln_compat OBJECT translate.c enqueue.c)
target_include_directories(kiln_compat PUBLIC .. ${PROJECT_SOURCE_DIR}/include)
target_link_libraries(kiln_compat PUBLIC OpenCL::OpenCL kiln_os m)
target_link_options(kiln_compat INTERFACE LINKER:--no-undefined)

add_subdirectory(clblast)

# It reads the KILN_ variables as the library does, with its own copy of that code.
file(GLOB sources CONFIGURE_DEPENDS blas/*.c)
add_library(kiln_blas SHARED ${sources} ../runtime/settings.c)
target_link_libraries(kiln_blas PRIVATE kiln_compat kiln Threads::Threads ${CMAKE_DL_LIBS})
set_target_properties(kiln_blas PROPERTIES VERSION ${PROJECT_VERSION} SOVERSION ${PROJECT_VERSION_MAJOR}
                                           INSTALL_RPATH $ORIGIN LIBRARY_OUTPUT_DIRECTORY ${PROJECT_BINARY_DIR}/src)
add_subdirectory(run)
