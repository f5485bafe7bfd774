# The tuner needs the library's own tables of parameters. It leaves all timing to kiln-bench, which must be beside it.
file(GLOB sources CONFIGURE_DEPENDS *.c)
add_executable(kiln-tune ${sources} ../quit.c)
target_compile_definitions(kiln-tune PRIVATE TOOL_NAME="kiln-tune")
target_link_libraries(kiln-tune PRIVATE kiln_objects kiln_os)
if(NOT CMAKE_RUNTIME_OUTPUT_DIRECTORY)
  set_target_properties(kiln-tune PROPERTIES RUNTIME_OUTPUT_DIRECTORY ${CMAKE_CURRENT_BINARY_DIR}/..)
endif()
add_dependencies(kiln-tune kiln-bench)
