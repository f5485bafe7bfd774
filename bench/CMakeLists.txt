# The benchmark calls the library as any user does. It borrows the tests' host numbers and the inline type predicates.
file(GLOB sources CONFIGURE_DEPENDS *.c)
add_executable(kiln-bench ${sources} ${PROJECT_SOURCE_DIR}/test/support/number.c)
target_include_directories(kiln-bench PRIVATE ${PROJECT_SOURCE_DIR}/test/support ${PROJECT_SOURCE_DIR}/src)
target_link_libraries(kiln-bench PRIVATE kiln ${CMAKE_DL_LIBS} m)

# Routines that the library does not define yet are null.
file(STRINGS ${PROJECT_SOURCE_DIR}/include/kiln.h prototypes REGEX "^kiln_status kiln_")
list(TRANSFORM prototypes REPLACE "^kiln_status ([a-z0-9_]+).*" "#pragma weak \\1\n")
string(JOIN "" weak ${prototypes})
file(GENERATE OUTPUT weak.h CONTENT "${weak}")
set_source_files_properties(routines.c PROPERTIES COMPILE_OPTIONS "-include;${CMAKE_CURRENT_BINARY_DIR}/weak.h")
