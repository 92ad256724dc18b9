find_package(Catch2 REQUIRED)

add_executable(kiln-tests)
kiln_sources(kiln-tests support engine graph ops cli)
# Tests spend their time in the library, so they are built for a short compile.
target_compile_options(kiln-tests PRIVATE -O0)
target_link_libraries(kiln-tests PRIVATE kiln kiln_dependencies Catch2::Catch2WithMain)
target_precompile_headers(kiln-tests PRIVATE support/catch.hpp support/testing.hpp)

add_test(NAME kiln COMMAND kiln-tests)
