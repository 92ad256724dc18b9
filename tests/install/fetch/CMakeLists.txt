# Both examples with a kiln that is fetched: cmake -S . -B build -DKILN_URL=... -DKILN_TAG=...
cmake_minimum_required(VERSION 3.25)
project(fetch LANGUAGES CXX)

include(FetchContent)
FetchContent_Declare(kiln GIT_REPOSITORY ${KILN_URL} GIT_TAG ${KILN_TAG})
FetchContent_MakeAvailable(kiln)

add_executable(glow ../../../examples/embed/glow.cpp)
target_link_libraries(glow PRIVATE kiln::kiln)
kiln_add_plugin(acme ../../../examples/plugin/acme.cpp)

if(TARGET kiln-tests OR TARGET kiln-bench)
  message(FATAL_ERROR "A kiln that is fetched must build no tests or benchmarks")
endif()
