# The first python3 on the PATH may be a bare one, such as pyenv's. Python_EXECUTABLE names another.
function(kiln_python_has_modules result candidate)
  execute_process(RESULT_VARIABLE lacking OUTPUT_QUIET ERROR_QUIET
    COMMAND ${candidate} -c "import importlib.util, sys; sys.exit(not all(map(importlib.util.find_spec, sys.argv[1:])))"
      ${modules})
  if(lacking)
    set(${result} FALSE PARENT_SCOPE)
  endif()
endfunction()
foreach(modules IN ITEMS "numpy;pytest;distributed;zarr" "numpy")
  find_program(Python_EXECUTABLE python3 VALIDATOR kiln_python_has_modules)
endforeach()
if(NOT Python_EXECUTABLE)
  message(FATAL_ERROR "No python3 has NumPy: install it, set Python_EXECUTABLE, or turn KILN_BUILD_PYTHON off")
endif()
find_package(Python 3.10 REQUIRED COMPONENTS Interpreter Development.Module)
find_package(pybind11 2.10 CONFIG REQUIRED)

pybind11_add_module(kiln-python NO_EXTRAS)
kiln_sources(kiln-python binding)
target_link_libraries(kiln-python PRIVATE kiln)
add_dependencies(kiln-python kiln-modules)
# The time goes into the library, and pybind11 is slow to optimise.
target_compile_options(kiln-python PRIVATE $<$<CONFIG:Release>:-O1>)
set_target_properties(kiln-python PROPERTIES
  OUTPUT_NAME _core LIBRARY_OUTPUT_DIRECTORY ${CMAKE_CURRENT_BINARY_DIR}/kiln INSTALL_RPATH $ORIGIN)

# With links to the sources beside the module, build/python is all that PYTHONPATH needs.
file(GLOB sources CONFIGURE_DEPENDS RELATIVE ${CMAKE_CURRENT_SOURCE_DIR} kiln/*.py kiln/*.pyi kiln/py.typed)
file(MAKE_DIRECTORY ${CMAKE_CURRENT_BINARY_DIR}/kiln)
foreach(source IN LISTS sources)
  file(CREATE_LINK ${CMAKE_CURRENT_SOURCE_DIR}/${source} ${CMAKE_CURRENT_BINARY_DIR}/${source} SYMBOLIC COPY_ON_ERROR)
endforeach()

if(SKBUILD)
  install(TARGETS kiln-python DESTINATION kiln COMPONENT python)
  # A wheel holds no links, so the library goes under the name that the module asks for.
  install(PROGRAMS $<TARGET_FILE:kiln> DESTINATION kiln RENAME $<TARGET_SONAME_FILE_NAME:kiln> COMPONENT python)
  foreach(module IN LISTS kiln_modules)
    install(TARGETS ${module} DESTINATION kiln COMPONENT python)
  endforeach()
endif()

if(KILN_BUILD_TESTS)
  file(GLOB tests CONFIGURE_DEPENDS tests/*_test.py)
  foreach(test IN LISTS tests)
    cmake_path(GET test STEM name)
    add_test(NAME python_${name} COMMAND Python::Interpreter -m pytest -q -p no:cacheprovider ${test})
    set_tests_properties(python_${name} PROPERTIES ENVIRONMENT PYTHONPATH=${CMAKE_CURRENT_BINARY_DIR})
  endforeach()
endif()
