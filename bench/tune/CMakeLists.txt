# The tuner needs the library's own tables of parameters. It leaves all timing to kiln-bench, which must be beside it.
file(GLOB sources CONFIGURE_DEPENDS *.c)
add_executable(kiln-tune ${sources})
target_link_libraries(kiln-tune PRIVATE kiln_objects)
set_target_properties(kiln-tune PROPERTIES RUNTIME_OUTPUT_DIRECTORY ${CMAKE_CURRENT_BINARY_DIR}/..)
add_dependencies(kiln-tune kiln-bench)
