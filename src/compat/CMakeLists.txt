# The compatibility libraries, and kiln-run.
add_library(kiln_compat OBJECT translate.c enqueue.c)
target_include_directories(kiln_compat PUBLIC .. ${PROJECT_SOURCE_DIR}/include)
target_link_libraries(kiln_compat PUBLIC OpenCL::OpenCL kiln_os m)
target_link_options(kiln_compat INTERFACE ${kiln_shared_link_options})

add_subdirectory(clblast)

# The host BLAS forwards calls in assembly language, and reads the tables of the ELF dynamic linker.
if(CMAKE_SYSTEM_NAME STREQUAL Linux AND CMAKE_SYSTEM_PROCESSOR MATCHES "^(x86_64|aarch64)$" AND CMAKE_SIZEOF_VOID_P EQUAL 8)
  add_subdirectory(blas)
  add_subdirectory(run)
else()
  message(STATUS "Leaving out libkiln_blas and kiln-run, which need Linux on x86-64 or AArch64")
endif()
