# All that the build does differently from one system to another.
#   kiln_os_sources, kiln_tool_sources   the files of src/os for the library, and those for the tools alone
#   kiln_os_libraries                    what they link to
#   kiln_shared_link_options             for a shared library: no undefined names, and never unloaded, since a driver
#                                        may have a callback into it pending
#   kiln_origin                          how a run-time path names the folder of its own file
if(CMAKE_SIZEOF_VOID_P EQUAL 4)
  add_compile_options(-Wno-psabi) # on how vectors and atomics are passed, which no public function does
endif()

if(WIN32)
  set(kiln_os_sources os/common.c os/windows.c os/windows_files.c)
  set(kiln_tool_sources os/windows_tools.c)
  set(kiln_os_libraries advapi32)
  add_compile_definitions(__USE_MINGW_ANSI_STDIO=1 _USE_MATH_DEFINES) # C99's printf, and M_PI
  add_compile_options(-Wno-float-conversion) # which MinGW's isnan() and its kin set off
  add_link_options(-static) # the compiler's own libraries, so that only the system's DLLs and OpenCL's are needed
  if(kiln_is_top_level)
    set(CMAKE_RUNTIME_OUTPUT_DIRECTORY ${PROJECT_BINARY_DIR}/bin) # a program finds its DLLs beside it
  endif()
  set(CMAKE_SHARED_LIBRARY_PREFIX "")
  return()
endif()

set(kiln_os_sources os/common.c os/posix.c)
set(kiln_tool_sources os/posix_tools.c)
set(kiln_os_libraries Threads::Threads ${CMAKE_DL_LIBS})
if(APPLE)
  add_compile_definitions(_DARWIN_C_SOURCE CL_SILENCE_DEPRECATION)
  set(kiln_origin @loader_path)
else()
  add_compile_definitions(_GNU_SOURCE _FILE_OFFSET_BITS=64)
  set(kiln_shared_link_options LINKER:--no-undefined LINKER:-z,nodelete)
  set(kiln_origin $ORIGIN)
endif()
