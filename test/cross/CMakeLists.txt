# Its checks are made while it compiles.
add_library(abi_checks OBJECT abi.c)
target_link_libraries(abi_checks PRIVATE kiln_objects)
