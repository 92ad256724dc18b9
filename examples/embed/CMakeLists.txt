cmake_minimum_required(VERSION 3.25)
project(glow LANGUAGES CXX)

find_package(kiln 0.1 REQUIRED)
add_executable(glow glow.cpp)
target_link_libraries(glow PRIVATE kiln::kiln)
