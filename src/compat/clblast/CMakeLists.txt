# The drop-in for CLBlast. It lies in a folder of its own, in the build tree as when installed, so that only a program
# that asks for it gets it.
file(GLOB sources CONFIGURE_DEPENDS *.c)
add_library(kiln_clblast SHARED ${sources})
set_target_properties(kiln_clblast PROPERTIES OUTPUT_NAME clblast SOVERSION 1 LINKER_LANGUAGE C
                                              LIBRARY_OUTPUT_DIRECTORY ${PROJECT_BINARY_DIR}/src/kiln
                                              RUNTIME_OUTPUT_DIRECTORY ${PROJECT_BINARY_DIR}/bin/kiln)
target_include_directories(kiln_clblast INTERFACE ${PROJECT_SOURCE_DIR}/include/kiln)

# Kiln is linked in, since a library that is opened through a symbolic link would look for it beside the link. Kiln's
# names stay exported, so a program that also links libkiln runs one copy of it.
target_link_libraries(kiln_clblast PRIVATE kiln_compat kiln_static)
target_link_options(kiln_clblast PRIVATE ${kiln_shared_link_options})

include(CheckLanguage)
if(NOT CMAKE_CROSSCOMPILING AND NOT WIN32) # the host's compiler, or MinGW's, would give names that no client has
  check_language(CXX)
endif()
include(CMakeDependentOption)
cmake_dependent_option(KILN_CLBLAST_CXX "Serve CLBlast's C++ interface" ON CMAKE_CXX_COMPILER OFF)
if(KILN_CLBLAST_CXX)
  enable_language(CXX)
  set(CMAKE_CXX_IMPLICIT_LINK_LIBRARIES "") # the forwarders call nothing in the C++ library
  target_sources(kiln_clblast PRIVATE forwarders.cpp)
  set_source_files_properties(forwarders.cpp PROPERTIES COMPILE_OPTIONS -fno-exceptions)
  set_target_properties(kiln_clblast PROPERTIES CXX_STANDARD 11 CXX_VISIBILITY_PRESET hidden VISIBILITY_INLINES_HIDDEN ON)
else()
  message(STATUS "libclblast will have only CLBlast's C interface: the C++ one needs a C++ compiler")
endif()

set(folder ${CMAKE_INSTALL_LIBDIR}/kiln)
set(clblast_version 1.7.0)
file(RELATIVE_PATH lib_to_include ${CMAKE_INSTALL_FULL_LIBDIR}/kiln ${CMAKE_INSTALL_FULL_INCLUDEDIR}/kiln)
configure_file(clblast.pc.in clblast.pc @ONLY)
configure_file(CLBlastConfig.cmake.in CLBlastConfig.cmake @ONLY)
include(CMakePackageConfigHelpers)
write_basic_package_version_file(CLBlastConfigVersion.cmake VERSION ${clblast_version} COMPATIBILITY SameMajorVersion)

install(TARGETS kiln_clblast LIBRARY DESTINATION ${folder} ARCHIVE DESTINATION ${folder}
                             RUNTIME DESTINATION ${CMAKE_INSTALL_BINDIR}/kiln)
install(DIRECTORY ${PROJECT_SOURCE_DIR}/include/kiln TYPE INCLUDE)
install(FILES ${CMAKE_CURRENT_BINARY_DIR}/clblast.pc DESTINATION ${folder}/pkgconfig)
install(FILES ${CMAKE_CURRENT_BINARY_DIR}/CLBlastConfig.cmake ${CMAKE_CURRENT_BINARY_DIR}/CLBlastConfigVersion.cmake
        DESTINATION ${folder}/cmake)
