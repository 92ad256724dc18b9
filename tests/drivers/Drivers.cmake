set_property(SOURCE drivers/kernels_test.cpp PROPERTY COMPILE_DEFINITIONS KILN_KERNELS="${PROJECT_SOURCE_DIR}/kernels")

# Oclgrind puts its library before a sanitizer's, and a sanitizer sees nothing of a kernel.
if(CMAKE_CXX_FLAGS MATCHES "-fsanitize")
  return()
endif()

# Some systems, such as Debian 13, have no package of it.
find_program(KILN_OCLGRIND oclgrind)

# Oclgrind 21.10 cannot interpret all that its optimiser emits. It does without kiln's cache, which may hold such code.
set(oclgrind_races env KILN_CACHE_DIR=/dev/null
  ${KILN_OCLGRIND} --check-api --data-races --num-threads 1 --build-options -cl-opt-disable)
# It does not see what clEnqueueCopyBufferRect writes, which joins tiles. There the tests' poison stands in for this.
set(oclgrind ${oclgrind_races} --uninitialized)
# PoCL is listed alone, so that no test passes on another driver.
set(small_groups env OCL_ICD_VENDORS=pocl.icd POCL_MAX_WORK_GROUP_SIZE=16)
set(little_memory env OCL_ICD_VENDORS=pocl.icd POCL_MEMORY_LIMIT=1)

# Runs the hidden tests with a tag on one of those drivers. TILE cuts their images, and THOROUGH keeps them out of CI.
function(kiln_driver_test driver tag)
  cmake_parse_arguments(PARSE_ARGV 2 arg THOROUGH TILE "")
  string(JOIN _ name ${driver} ${tag} ${arg_TILE} test)
  set(command ${${driver}} $<TARGET_FILE:kiln-tests> [${tag}])
  if(driver MATCHES "^oclgrind" AND NOT KILN_OCLGRIND)
    set(command ${CMAKE_COMMAND} -E echo "Skipped: Oclgrind is not installed")
  endif()
  if(arg_THOROUGH)
    add_test(NAME ${name} CONFIGURATIONS thorough COMMAND ${command})
    set_tests_properties(${name} PROPERTIES LABELS thorough)
  else()
    add_test(NAME ${name} COMMAND ${command})
  endif()
  set_tests_properties(${name} PROPERTIES SKIP_REGULAR_EXPRESSION "^Skipped: ")
  if(arg_TILE)
    set_tests_properties(${name} PROPERTIES ENVIRONMENT KILN_TEST_TILE=${arg_TILE})
  endif()
endfunction()

kiln_driver_test(oclgrind oclgrind)
kiln_driver_test(oclgrind kernels)
kiln_driver_test(oclgrind formats)
kiln_driver_test(oclgrind examples THOROUGH)
kiln_driver_test(oclgrind trials THOROUGH)
kiln_driver_test(oclgrind_races kernels THOROUGH TILE 4)
kiln_driver_test(small_groups kernels THOROUGH)
kiln_driver_test(small_groups examples THOROUGH)
kiln_driver_test(little_memory little-memory)
kiln_driver_test(little_memory kernels THOROUGH)
