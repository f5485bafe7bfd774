find_package(PkgConfig REQUIRED)
pkg_check_modules(cmocka REQUIRED IMPORTED_TARGET cmocka)
pkg_check_modules(openblas REQUIRED IMPORTED_TARGET openblas)

file(GLOB support_sources CONFIGURE_DEPENDS support/*.c)
add_library(test_support STATIC ${support_sources})
target_include_directories(test_support PUBLIC .)
target_link_libraries(test_support PUBLIC kiln_objects PkgConfig::cmocka PkgConfig::openblas m)

# In the folders that mirror the library's, each <name>_test.c is one cmocka program.
file(GLOB_RECURSE test_sources CONFIGURE_DEPENDS os/*_test.c runtime/*_test.c core/*_test.c gemm/*_test.c routines/*_test.c)
foreach(source IN LISTS test_sources)
  get_filename_component(program ${source} NAME_WE)
  string(REGEX REPLACE "_test$" "" name ${program})
  add_executable(${program} ${source})
  target_link_libraries(${program} PRIVATE test_support)
  add_test(NAME ${name} COMMAND ${program})
  set_tests_properties(${name} PROPERTIES ENVIRONMENT "${cmocka_environment}")
endforeach()

# A folder with a CMakeLists.txt holds tests that are more than one cmocka program.
file(GLOB suites CONFIGURE_DEPENDS */CMakeLists.txt */*/CMakeLists.txt)
list(FILTER suites EXCLUDE REGEX /consumer/)
foreach(suite IN LISTS suites)
  get_filename_component(folder ${suite} DIRECTORY)
  add_subdirectory(${folder})
endforeach()
