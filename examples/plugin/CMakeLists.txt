cmake_minimum_required(VERSION 3.25)
project(acme LANGUAGES CXX)

find_package(kiln 0.1 REQUIRED)
kiln_add_plugin(acme acme.cpp)
