# The host BLAS. It lies beside libkiln.so, in the build folder as when installed.
enable_language(ASM)
file(GLOB sources CONFIGURE_DEPENDS *.c)
add_library(kiln_blas SHARED ${sources} entry.S)
set_target_properties(kiln_blas PROPERTIES VERSION ${PROJECT_VERSION} SOVERSION ${PROJECT_VERSION_MAJOR}
                                           LIBRARY_OUTPUT_DIRECTORY ${PROJECT_BINARY_DIR}/src)

# Kiln is linked in, since a library that is opened through a symbolic link would look for it beside the link. Its names
# are hidden, so that they never replace those of a libkiln that the program uses.
target_link_libraries(kiln_blas PRIVATE kiln_compat kiln_static)
target_link_options(kiln_blas PRIVATE LINKER:--exclude-libs,ALL)
target_compile_options(kiln_blas PRIVATE -fno-lto) # it would not see what entry.S refers to
install(TARGETS kiln_blas)
