find_program(KILN_OCLGRIND oclgrind)
add_test(NAME oclgrind COMMAND ${CMAKE_CURRENT_SOURCE_DIR}/oclgrind.sh ${KILN_OCLGRIND} $<TARGET_FILE:kiln-bench>)
set_tests_properties(oclgrind PROPERTIES ENVIRONMENT "${test_environment}" SKIP_RETURN_CODE 77)
