file(GLOB parts CONFIGURE_DEPENDS test_*.py)
foreach(part ${parts})
  cmake_path(GET part STEM name)
  add_test(NAME "Python: ${name}" COMMAND ${Python_EXECUTABLE} -m pytest --quiet -p no:cacheprovider ${part})
  set_tests_properties("Python: ${name}" PROPERTIES TIMEOUT 900
    ENVIRONMENT "PYTHONPATH=${PROJECT_BINARY_DIR}/python;PYTHONDONTWRITEBYTECODE=1")
endforeach()
