# The package as a wheel would lay it out, made of links to the sources and to the library that was just built.
set(package ${PROJECT_BINARY_DIR}/python/kiln)
file(MAKE_DIRECTORY ${package})
file(GLOB modules CONFIGURE_DEPENDS ${PROJECT_SOURCE_DIR}/python/kiln/*.py)
foreach(module IN LISTS modules)
  get_filename_component(name ${module} NAME)
  file(CREATE_LINK ${module} ${package}/${name} SYMBOLIC)
endforeach()
file(CREATE_LINK ${PROJECT_BINARY_DIR}/src ${package}/lib SYMBOLIC)

add_test(NAME python COMMAND ${CMAKE_CURRENT_SOURCE_DIR}/run.sh ${PROJECT_BINARY_DIR})
set_tests_properties(python PROPERTIES ENVIRONMENT "${test_environment}" SKIP_RETURN_CODE 77)
