find_package(Catch2 REQUIRED)

add_executable(kiln-tests)
kiln_sources(kiln-tests support engine graph ops cli)
# Tests spend their time in the library, so they are built for a short compile.
target_compile_options(kiln-tests PRIVATE -O0)
kiln_link_objects(kiln-tests)
target_link_libraries(kiln-tests PRIVATE Catch2::Catch2WithMain)
set_target_properties(kiln-tests PROPERTIES ENABLE_EXPORTS ON)
target_precompile_headers(kiln-tests PRIVATE <tests/support/catch.hpp> <tests/support/testing.hpp>)

add_dependencies(kiln-tests kiln-cli)
set_property(SOURCE cli/program.cpp cli/examples_test.cpp PROPERTY COMPILE_DEFINITIONS
  KILN_PROGRAM="$<TARGET_FILE:kiln-cli>" KILN_EXAMPLES="${PROJECT_SOURCE_DIR}/examples")

# It sees what a user's plugin would, the public headers, but finds the library in whichever program loads it.
add_library(kiln-test-plugin MODULE plugin/acme.cpp)
kiln_use_headers(kiln-test-plugin)
add_dependencies(kiln-tests kiln-test-plugin)

# An entry for each file name, so that CTest can use every core.
get_target_property(sources kiln-tests SOURCES)
list(FILTER sources INCLUDE REGEX "_test\\.cpp$")
foreach(source IN LISTS sources)
  cmake_path(GET source STEM name)
  file(STRINGS ${source} cases REGEX "TEST_CASE")
  if(cases AND NOT TEST ${name})
    add_test(NAME ${name} COMMAND kiln-tests --filenames-as-tags "[#${name}]~[.]")
  endif()
endforeach()
