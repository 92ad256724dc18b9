# What find_package(kiln) gives: the library kiln::kiln, the program kiln::cli, and kiln_add_plugin().

include(${CMAKE_CURRENT_LIST_DIR}/kilnTargets.cmake)
include(${CMAKE_CURRENT_LIST_DIR}/AddPlugin.cmake)
