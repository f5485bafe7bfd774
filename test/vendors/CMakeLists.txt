# For ./dev vendors.
add_executable(list_programs list_programs.c)
target_link_libraries(list_programs PRIVATE test_support)
target_link_options(list_programs PRIVATE LINKER:--wrap=routine_launch)
