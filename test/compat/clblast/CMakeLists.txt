# kiln-bench holds each routine's result to its own reference.
set(through_drop_in kiln-bench --api kiln-clblast --size 5 --band 2 --offset 2 --beta 2 --time 1e-6 --peers none)
add_test(NAME clblast_routines COMMAND ${through_drop_in} all --type s,z)
add_test(NAME clblast_types COMMAND ${through_drop_in} gemm,her2k --type h,d,c --batch 2)
set_tests_properties(clblast_routines clblast_types PROPERTIES ENVIRONMENT "${test_environment}"
                     FAIL_REGULAR_EXPRESSION "\ngemm [^\n]*unavailable")

add_executable(beyond_clblast beyond_clblast.c)
target_link_libraries(beyond_clblast PRIVATE test_support kiln_clblast)
add_test(NAME clblast_beyond COMMAND beyond_clblast)
set_tests_properties(clblast_beyond PROPERTIES ENVIRONMENT "${test_environment}")

find_library(CLBLAST_LIBRARY clblast)
if(NOT CLBLAST_LIBRARY OR NOT KILN_CLBLAST_CXX)
  message(WARNING "Skipping the tests that need a C++ compiler and CLBlast (Debian's libclblast-dev)")
  return()
endif()

# This one is built with CLBlast's own header and library.
add_executable(clblast_transcript transcript.c)
target_link_libraries(clblast_transcript PRIVATE ${CLBLAST_LIBRARY} kiln)
add_test(NAME clblast_transcript COMMAND ${CMAKE_CURRENT_SOURCE_DIR}/compare.sh $<TARGET_FILE:clblast_transcript>
                                         $<TARGET_FILE_DIR:kiln_clblast>)

# Between them, these pass every kind of argument that the C++ interface converts.
add_test(NAME clblast_testers COMMAND ${CMAKE_CURRENT_SOURCE_DIR}/testers.sh $<TARGET_FILE:kiln_clblast> axpybatched her hemm)
add_test(NAME clblast_installed COMMAND ${CMAKE_CURRENT_SOURCE_DIR}/installed.sh ${PROJECT_BINARY_DIR}/src/compat/clblast
                                        ${CMAKE_INSTALL_LIBDIR})
set_tests_properties(clblast_transcript clblast_testers clblast_installed PROPERTIES ENVIRONMENT "${test_environment}"
                                                                                     SKIP_RETURN_CODE 77)
