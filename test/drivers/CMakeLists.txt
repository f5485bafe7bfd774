foreach(name small_device long_loops classes limits)
  add_executable(${name}_test ${name}_test.c families.c)
  target_link_libraries(${name}_test PRIVATE test_support)
endforeach()
target_link_options(limits_test PRIVATE LINKER:--wrap=clBuildProgram,--wrap=clGetKernelWorkGroupInfo
                    LINKER:--wrap=clEnqueueNDRangeKernel)

# It skips unless the driver is rusticl.
add_test(NAME long_loops COMMAND long_loops_test)
set_tests_properties(long_loops PROPERTIES ENVIRONMENT "${cmocka_environment}")

# The simulator is slow, so these take a few small F32 cases. ./dev drivers oclgrind takes more.
function(add_oclgrind_test name)
  add_test(NAME oclgrind_${name} COMMAND ${CMAKE_CURRENT_SOURCE_DIR}/oclgrind.sh ${ARGN})
  set_tests_properties(oclgrind_${name} PROPERTIES SKIP_RETURN_CODE 77 ENVIRONMENT
                       "${cmocka_environment};KILN_TEST_ELEMENTS=2000;KILN_TEST_CASES=2;KILN_TEST_TYPES=F32")
endfunction()

add_oclgrind_test(small_device --max-wgsize 64 --local-mem-size 16384 $<TARGET_FILE:small_device_test>)
add_oclgrind_test(limits $<TARGET_FILE:limits_test>)
add_oclgrind_test(map $<TARGET_FILE:map_test> axpy_matches*)
add_oclgrind_test(reduce $<TARGET_FILE:reduce_test> iamax_matches*)
add_oclgrind_test(gemv $<TARGET_FILE:gemv_test> multiplies_in_every_type)
add_oclgrind_test(matrix_vector $<TARGET_FILE:matrix_vector_test> multiplies_symmetric_matrices)
add_oclgrind_test(vector_solve $<TARGET_FILE:vector_solve_test> solves_every_structure)
add_oclgrind_test(rank_update $<TARGET_FILE:rank_update_test> updates_every_structure)
add_oclgrind_test(gemm $<TARGET_FILE:gemm_test> every_variant_in_every_arrangement)
add_oclgrind_test(triangular $<TARGET_FILE:triangular_test> every_type_and_engine)
