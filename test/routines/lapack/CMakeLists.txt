# The panel kernels' NVIDIA paths cannot run without a GPU, but they can be compiled and assembled.
foreach(kernel IN ITEMS lu_in_registers lu_by_rows qr_in_registers)
  add_test(NAME ptx_${kernel} COMMAND ${PROJECT_SOURCE_DIR}/test/gemm/ptx/assemble.sh ${PROJECT_SOURCE_DIR}/src
                                      kernels/lapack/${kernel}.cl 80)
  set_tests_properties(ptx_${kernel} PROPERTIES SKIP_RETURN_CODE 77)
endforeach()
