find_package(Catch2 REQUIRED)
find_package(OpenEXR 3.1 REQUIRED)

add_executable(kiln-tests)
# libFuzzer's entry comes along unused, so that every build compiles and lints it.
kiln_sources(kiln-tests support engine graph ops cli drivers fuzz)
# Tests spend their time in the library, so they are built for a short compile.
target_compile_options(kiln-tests PRIVATE -O0)
kiln_link_objects(kiln-tests)
target_link_libraries(kiln-tests PRIVATE Catch2::Catch2WithMain OpenEXR::OpenEXR)
target_precompile_headers(kiln-tests PRIVATE <tests/support/catch.hpp> <tests/support/testing.hpp>)

add_dependencies(kiln-tests kiln-cli)
set_property(SOURCE cli/program.cpp cli/examples_test.cpp PROPERTY COMPILE_DEFINITIONS
  KILN_PROGRAM="$<TARGET_FILE:kiln-cli>" KILN_EXAMPLES="${PROJECT_SOURCE_DIR}/examples")
set_property(SOURCE fuzz/seeds_test.cpp PROPERTY COMPILE_DEFINITIONS KILN_SEEDS="${CMAKE_CURRENT_SOURCE_DIR}/fuzz/seeds")

# The law is the one that `kiln check` applies.
target_sources(kiln-tests PRIVATE "$<FILTER:$<TARGET_OBJECTS:kiln-cli>,INCLUDE,/law/[a-z_]+\\.cpp\\.o$|_cli_law_>")

# These see what a user's plugin would, the public headers, but find the library in whichever program loads them.
foreach(source IN ITEMS ../examples/plugin/acme.cpp plugin/faulty.cpp plugin/kinds.cpp plugin/released.cpp)
  cmake_path(GET source STEM name)
  add_library(kiln-plugin-${name} MODULE ${source})
  kiln_use_headers(kiln-plugin-${name})
  set_target_properties(kiln-plugin-${name} PROPERTIES
    PREFIX "" OUTPUT_NAME ${name} LIBRARY_OUTPUT_DIRECTORY ${CMAKE_LIBRARY_OUTPUT_DIRECTORY}/plugins)
  add_dependencies(kiln-tests kiln-plugin-${name})
endforeach()

# An entry for each file name, and several for the law, so that CTest can use every core.
set(law_shares 12)
foreach(share RANGE 1 ${law_shares})
  add_test(NAME law_test_${share} COMMAND kiln-tests [law])
  set_tests_properties(law_test_${share} PROPERTIES ENVIRONMENT KILN_LAW_SHARE=${share}/${law_shares})
endforeach()

get_target_property(sources kiln-tests SOURCES)
list(FILTER sources INCLUDE REGEX "\\.cpp$")
list(FILTER sources EXCLUDE REGEX "/law_test|/drivers/")
foreach(source IN LISTS sources)
  cmake_path(GET source STEM name)
  file(STRINGS ${source} cases REGEX "TEST_CASE")
  if(cases AND NOT TEST ${name})
    add_test(NAME ${name} COMMAND kiln-tests --filenames-as-tags "[#${name}]~[.]")
  endif()
endforeach()

include(drivers/Drivers.cmake)

add_test(NAME op_reference_test COMMAND ${PROJECT_SOURCE_DIR}/scripts/op-reference --check --kiln $<TARGET_FILE:kiln-cli>)
add_test(NAME recipes_test COMMAND ${PROJECT_SOURCE_DIR}/scripts/recipes.py --kiln $<TARGET_FILE:kiln-cli>)

foreach(part IN ITEMS page server)
  add_test(NAME serve_${part}_test COMMAND node ${CMAKE_CURRENT_SOURCE_DIR}/serve/${part}_test.js)
  set_tests_properties(serve_${part}_test PROPERTIES ENVIRONMENT KILN_PROGRAM=$<TARGET_FILE:kiln-cli>)
endforeach()

if(KILN_INSTALL)
  add_test(NAME install_test COMMAND ${CMAKE_CURRENT_SOURCE_DIR}/install/install_test.sh ${PROJECT_BINARY_DIR})
  add_test(NAME tutorials_test COMMAND ${PROJECT_SOURCE_DIR}/scripts/tutorials.py --check --build ${PROJECT_BINARY_DIR})
  set_tests_properties(install_test tutorials_test PROPERTIES
    ENVIRONMENT "CXX=${CMAKE_CXX_COMPILER};CXXFLAGS=${CMAKE_CXX_FLAGS}")
endif()

option(KILN_BUILD_FUZZERS "Build kiln-fuzz, which needs the compiler and flags of the asan preset" OFF)
if(KILN_BUILD_FUZZERS)
  add_subdirectory(fuzz)
endif()

# The install test and the tutorials' test build these. The target only shows them to clang-tidy.
add_library(kiln-examples OBJECT EXCLUDE_FROM_ALL
  ../examples/embed/glow.cpp ../examples/tutorials/cpp/thumbnails.cpp ../examples/tutorials/plugins/press.cpp)
set_target_properties(kiln-examples PROPERTIES UNITY_BUILD OFF)
target_link_libraries(kiln-examples PRIVATE kiln::kiln)
