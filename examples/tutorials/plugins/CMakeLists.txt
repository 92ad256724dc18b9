cmake_minimum_required(VERSION 3.25)
project(press LANGUAGES CXX)

find_package(kiln 0.2 REQUIRED)
kiln_add_plugin(press press.cpp)
