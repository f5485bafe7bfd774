# Both libraries give a program the names in kiln.h, and no others.

# Makes a shared library export kiln.h. Windows has no visibility, and gets a list of the header's functions.
function(kiln_export_api library objects)
  if(WIN32)
    set(header ${PROJECT_SOURCE_DIR}/include/kiln.h)
    set_property(DIRECTORY APPEND PROPERTY CMAKE_CONFIGURE_DEPENDS ${header})
    file(READ ${header} text)
    string(REGEX MATCHALL "\n[a-z][a-z0-9_ ]* \\*?kiln_[a-z0-9_]+\\(" names "${text}")
    list(TRANSFORM names REPLACE ".*(kiln_[a-z0-9_]+)\\($" "\\1")
    list(JOIN names "\n" names)
    file(GENERATE OUTPUT ${CMAKE_CURRENT_BINARY_DIR}/kiln.def CONTENT "LIBRARY kiln.dll\nEXPORTS\n${names}\n")
    target_sources(${library} PRIVATE ${CMAKE_CURRENT_BINARY_DIR}/kiln.def)
  elseif(NOT APPLE)
    # Calls from one public function to another are direct, and can be inlined.
    target_compile_options(${objects} PRIVATE -fno-semantic-interposition)
    target_link_options(${library} PRIVATE LINKER:-Bsymbolic)
  endif()
endfunction()

# An archive's hidden names still clash with a program's own. Merged into one object, they can be made local: by Apple's
# linker as it merges, and elsewhere by objcopy. That needs machine code, and no link-time-optimisation data.
function(kiln_merge_objects objects output)
  target_compile_options(${objects} PRIVATE -fno-lto)
  set(merged ${CMAKE_CURRENT_BINARY_DIR}/kiln_merged.o)
  if(WIN32)
    # With a larger model, data is reached through pointers that the linker merges by name, and that must stay global.
    target_compile_options(${objects} PRIVATE $<$<EQUAL:${CMAKE_SIZEOF_VOID_P},8>:-mcmodel=small>)
    add_custom_command(OUTPUT ${merged} COMMAND ${CMAKE_LINKER} -r -o ${merged} $<TARGET_OBJECTS:${objects}>
                       DEPENDS ${objects} $<TARGET_OBJECTS:${objects}> COMMAND_EXPAND_LISTS VERBATIM)
  else()
    # It is declared as a program so that CMake gives the compiler its flags for the target system.
    add_executable(kiln_merged $<TARGET_OBJECTS:${objects}>)
    target_link_options(kiln_merged PRIVATE -r -nostdlib)
    set_target_properties(kiln_merged PROPERTIES SUFFIX .o POSITION_INDEPENDENT_CODE OFF INTERPROCEDURAL_OPTIMIZATION OFF
                                                 RUNTIME_OUTPUT_DIRECTORY ${CMAKE_CURRENT_BINARY_DIR})
    set(merged $<TARGET_FILE:kiln_merged>)
  endif()
  if(APPLE)
    set(localise ${CMAKE_COMMAND} -E copy)
  else()
    # On 32-bit x86, Windows puts an underscore before each name, and Linux has helpers that the linker merges by name.
    set(localise ${CMAKE_OBJCOPY} --wildcard -G kiln_* -G _kiln_* -G __x86.get_pc_thunk.*)
  endif()
  add_custom_command(OUTPUT ${output} COMMAND ${localise} ${merged} ${output} DEPENDS ${merged}
                     COMMENT "Hiding the static library's own names" VERBATIM)
endfunction()
