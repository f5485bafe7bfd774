# The tuner needs the library's own tables and cost model. Its searches leave the timing to kiln-bench, which must be
# beside it. The tests link its parts too.
file(GLOB sources CONFIGURE_DEPENDS *.c)
list(FILTER sources EXCLUDE REGEX /main.c$)
add_library(tuner_parts STATIC ${sources} ../quit.c ${PROJECT_SOURCE_DIR}/test/support/number.c)
target_compile_definitions(tuner_parts PRIVATE TOOL_NAME="kiln-tune")
target_include_directories(tuner_parts PRIVATE ${PROJECT_SOURCE_DIR}/test/support)
target_link_libraries(tuner_parts PUBLIC kiln_objects kiln_os m)

add_executable(kiln-tune main.c)
target_link_libraries(kiln-tune PRIVATE tuner_parts)
if(NOT CMAKE_RUNTIME_OUTPUT_DIRECTORY)
  set_target_properties(kiln-tune PROPERTIES RUNTIME_OUTPUT_DIRECTORY ${CMAKE_CURRENT_BINARY_DIR}/..)
endif()
add_dependencies(kiln-tune kiln-bench)
