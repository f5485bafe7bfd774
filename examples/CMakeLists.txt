# Each example checks its own result, and is run as a test. One that the device cannot run exits with 77.
file(GLOB sources CONFIGURE_DEPENDS *.c)
if(APPLE) # whose OpenCL ends at 1.2
  list(FILTER sources EXCLUDE REGEX /svm.c$)
endif()
foreach(source IN LISTS sources)
  get_filename_component(name ${source} NAME_WE)
  add_executable(example_${name} ${source})
  target_link_libraries(example_${name} PRIVATE Kiln::kiln m)
  add_test(NAME example_${name} COMMAND example_${name})
  set_tests_properties(example_${name} PROPERTIES ENVIRONMENT "${test_environment}" SKIP_RETURN_CODE 77)
endforeach()

if(NOT TARGET kiln_blas)
  return()
endif()

# Debian's Python packages belong to the system's interpreter, which need not be first on the path.
find_program(KILN_PYTHON python3 HINTS /usr/bin)

function(add_python_example name)
  add_test(NAME example_${name} COMMAND ${KILN_PYTHON} ${CMAKE_CURRENT_SOURCE_DIR}/${name}.py)
  set_tests_properties(example_${name} PROPERTIES ENVIRONMENT "${test_environment};${ARGN}"
                                                  SKIP_REGULAR_EXPRESSION "No module named")
endfunction()

add_python_example(pyopencl_gemm LD_LIBRARY_PATH=$<TARGET_FILE_DIR:kiln>)
add_python_example(numpy_blas LD_PRELOAD=$<TARGET_FILE:kiln_blas> KILN_OFFLOAD=always KILN_LOG=calls)
set_tests_properties(example_numpy_blas PROPERTIES PASS_REGULAR_EXPRESSION "cblas_dgemm ran on the device.*are right")
