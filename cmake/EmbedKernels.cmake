# Embeds each <name>.cl under folder/kernels as the C string <name>_source, declared in kernel_sources.h.
# Sets the variable named by result to the generated C files.
function(kiln_embed_kernels folder generated result)
  file(GLOB_RECURSE kernels CONFIGURE_DEPENDS ${folder}/kernels/*.cl)
  file(GLOB_RECURSE headers CONFIGURE_DEPENDS ${folder}/kernels/*.h)
  set(script ${CMAKE_CURRENT_FUNCTION_LIST_DIR}/FlattenKernel.cmake)
  set(declarations "#pragma once\n")
  set(outputs "")
  foreach(kernel IN LISTS kernels)
    get_filename_component(name ${kernel} NAME_WE)
    string(APPEND declarations "extern const char ${name}_source[];\n")
    add_custom_command(
      OUTPUT ${generated}/${name}.c
      BYPRODUCTS ${generated}/${name}.cl
      COMMAND ${CMAKE_COMMAND} -DFOLDER=${folder} -DKERNEL=${kernel} -DOUTPUT=${generated}/${name} -P ${script}
      DEPENDS ${kernel} ${headers} ${script}
      COMMENT "Embedding ${name}.cl"
      VERBATIM)
    list(APPEND outputs ${generated}/${name}.c)
  endforeach()
  file(GENERATE OUTPUT ${generated}/kernel_sources.h CONTENT "${declarations}")
  set(${result} ${outputs} PARENT_SCOPE)
endfunction()
