add_executable(profile_test profile_test.c)
target_link_libraries(profile_test PRIVATE test_support)
target_compile_definitions(profile_test PRIVATE VERSION_1="${CMAKE_CURRENT_SOURCE_DIR}/version-1.profile")
add_test(NAME profile COMMAND profile_test)

add_executable(fit_test fit_test.c)
target_include_directories(fit_test PRIVATE ${PROJECT_SOURCE_DIR}/bench)
target_link_libraries(fit_test PRIVATE test_support tuner_parts)
add_test(NAME fit COMMAND fit_test)

add_executable(small-gpu-tune small_gpu.c ${PROJECT_SOURCE_DIR}/bench/tune/main.c)
target_link_libraries(small-gpu-tune PRIVATE tuner_parts)
add_test(NAME tuner_costs COMMAND ${CMAKE_CURRENT_SOURCE_DIR}/costs_test.sh $<TARGET_FILE:small-gpu-tune>)

add_test(NAME tuner COMMAND ${CMAKE_CURRENT_SOURCE_DIR}/tuner_test.sh $<TARGET_FILE:kiln-tune>)
set_tests_properties(profile fit tuner_costs tuner PROPERTIES ENVIRONMENT "${cmocka_environment}")

# Compiled here for its warnings. The sanitize script links and runs it.
add_library(profile_fuzzer OBJECT profile_fuzzer.c)
target_link_libraries(profile_fuzzer PRIVATE kiln_objects)
