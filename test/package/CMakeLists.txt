foreach(route install deb fetch)
  add_test(NAME package_${route} COMMAND ${CMAKE_CURRENT_SOURCE_DIR}/package_test.sh ${route} ${PROJECT_SOURCE_DIR}
                                         ${PROJECT_BINARY_DIR} ${CMAKE_INSTALL_LIBDIR})
  set_tests_properties(package_${route} PROPERTIES ENVIRONMENT "${test_environment}" SKIP_RETURN_CODE 77)
endforeach()

# Both write the build folder's install manifest.
set_tests_properties(package_install package_deb PROPERTIES RESOURCE_LOCK install_manifest)
