# kiln-run finds the libraries by a relative path, which differs between the build tree and an installed one. So it is
# built twice: build/bin/kiln-run is for use in place.
function(add_kiln_run target bin_to_lib)
  add_executable(${target} main.c)
  target_link_libraries(${target} PRIVATE kiln_os)
  target_compile_definitions(${target} PRIVATE KILN_VERSION="${PROJECT_VERSION}" KILN_BIN_TO_LIB="${bin_to_lib}"
    KILN_BLAS_FILE="$<TARGET_SONAME_FILE_NAME:kiln_blas>" KILN_CLBLAST_FILE="$<TARGET_SONAME_FILE_NAME:kiln_clblast>")
  add_dependencies(${target} kiln_blas kiln_clblast)
endfunction()

add_kiln_run(kiln-run ../src)
set_target_properties(kiln-run PROPERTIES RUNTIME_OUTPUT_DIRECTORY ${PROJECT_BINARY_DIR}/bin)

file(RELATIVE_PATH bin_to_lib ${CMAKE_INSTALL_FULL_BINDIR} ${CMAKE_INSTALL_FULL_LIBDIR})
add_kiln_run(kiln_run_installed ${bin_to_lib})
set_target_properties(kiln_run_installed PROPERTIES OUTPUT_NAME kiln-run)
install(TARGETS kiln_run_installed)
