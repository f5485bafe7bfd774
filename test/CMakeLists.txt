find_package(PkgConfig REQUIRED)
pkg_check_modules(cmocka REQUIRED IMPORTED_TARGET cmocka)
pkg_check_modules(openblas REQUIRED IMPORTED_TARGET openblas)

file(GLOB support_sources CONFIGURE_DEPENDS support/*.c)
add_library(test_support STATIC ${support_sources})
target_include_directories(test_support PUBLIC .)
target_link_libraries(test_support PUBLIC kiln_objects kiln_os PkgConfig::cmocka PkgConfig::openblas m)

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

# settings_test reads capitals in a Turkish locale, which few systems have ready.
if(EXISTS /usr/share/i18n/locales/tr_TR AND NOT CMAKE_CROSSCOMPILING)
  add_custom_command(TARGET settings_test POST_BUILD COMMAND test -d tr_TR.UTF-8 || localedef -i tr_TR -f UTF-8 ./tr_TR.UTF-8)
  set_property(TEST settings APPEND PROPERTY ENVIRONMENT LOCPATH=${CMAKE_CURRENT_BINARY_DIR})
endif()

# A folder with a CMakeLists.txt holds tests that are more than one cmocka program.
file(GLOB suites CONFIGURE_DEPENDS */CMakeLists.txt */*/CMakeLists.txt)
list(FILTER suites EXCLUDE REGEX /consumer/)
if(NOT TARGET kiln_blas) # most are scripts that need Linux
  list(FILTER suites INCLUDE REGEX /robustness/)
endif()
foreach(suite IN LISTS suites)
  get_filename_component(folder ${suite} DIRECTORY)
  add_subdirectory(${folder})
endforeach()
