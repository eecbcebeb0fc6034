# The Python package. `tapline_python` lays it out in python/tapline of the build folder, from where it can be imported.
# setup.py makes a wheel of it.
find_package(Python 3.11 REQUIRED COMPONENTS Interpreter Development.Module)
find_package(pybind11 2.10 CONFIG REQUIRED)

set(package "${PROJECT_BINARY_DIR}/python/tapline")
Python_add_library(tapline_python MODULE WITH_SOABI EXCLUDE_FROM_ALL)
tapline_add_unit(tapline_python python/src)
target_link_libraries(tapline_python PRIVATE tapline_sim pybind11::headers)
# Another module in the same interpreter may have other versions of our header-only libraries.
target_link_options(tapline_python PRIVATE LINKER:--exclude-libs,ALL)
set_target_properties(tapline_python PROPERTIES OUTPUT_NAME _core LIBRARY_OUTPUT_DIRECTORY "${package}"
                                                CXX_VISIBILITY_PRESET hidden)
add_dependencies(tapline_python tapline)
# This file sets an environment variable as it loads, so a unity build must not bring it into the module.
set_source_files_properties(sim/cli/main.cpp PROPERTIES SKIP_UNITY_BUILD_INCLUSION ON)

file(GLOB python_files CONFIGURE_DEPENDS python/tapline/*.py python/tapline/*.pyi python/tapline/py.typed)
file(MAKE_DIRECTORY "${package}/bin")
foreach(file IN LISTS python_files)
  cmake_path(GET file FILENAME name)
  file(CREATE_LINK "${file}" "${package}/${name}" SYMBOLIC)
endforeach()
file(CREATE_LINK "${CMAKE_RUNTIME_OUTPUT_DIRECTORY}/tapline" "${package}/bin/tapline" SYMBOLIC)

install(TARGETS tapline_python DESTINATION tapline COMPONENT python EXCLUDE_FROM_ALL)
install(TARGETS tapline DESTINATION tapline/bin COMPONENT python EXCLUDE_FROM_ALL)

if(TAPLINE_TESTS)
  # These test the wheel that `./dev python` has installed.
  enable_testing()
  file(GLOB python_tests CONFIGURE_DEPENDS tests/python/test_*.py)
  foreach(file IN LISTS python_tests)
    cmake_path(GET file STEM name)
    add_test(NAME Python.${name} COMMAND "${PROJECT_SOURCE_DIR}/build/python/bin/python" -m pytest -q "${file}")
    set_tests_properties(Python.${name} PROPERTIES TIMEOUT 600)
  endforeach()
  # The longest test starts first, so that it does not run alone at the end.
  set_tests_properties(Python.test_tutorial_boards PROPERTIES COST 1000)
endif()
