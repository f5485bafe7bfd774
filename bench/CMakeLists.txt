# The benchmark calls the library as any user does. It borrows the tests' host numbers and the inline type predicates.
file(GLOB sources CONFIGURE_DEPENDS *.c)
add_executable(kiln-bench ${sources} ${PROJECT_SOURCE_DIR}/test/support/number.c
                          ${PROJECT_SOURCE_DIR}/test/support/data_kinds.c)
target_include_directories(kiln-bench PRIVATE ${PROJECT_SOURCE_DIR}/test/support ${PROJECT_SOURCE_DIR}/src)
target_compile_definitions(kiln-bench PRIVATE TOOL_NAME="kiln-bench")
target_link_libraries(kiln-bench PRIVATE kiln kiln_os m)
add_dependencies(kiln-bench kiln_clblast)
if(TARGET kiln_blas)
  add_dependencies(kiln-bench kiln_blas)
endif()
add_subdirectory(tune)
