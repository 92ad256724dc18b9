cmake_minimum_required(VERSION 3.25)
project(thumbnails LANGUAGES CXX)

find_package(kiln 0.2 REQUIRED)
add_executable(thumbnails thumbnails.cpp)
target_link_libraries(thumbnails PRIVATE kiln::kiln)
