find_package(CLI11 REQUIRED)
find_package(nlohmann_json REQUIRED)
pkg_check_modules(Httplib REQUIRED IMPORTED_TARGET cpp-httplib)
include(${PROJECT_SOURCE_DIR}/cmake/EmbedPage.cmake)

add_executable(kiln-cli)
add_executable(kiln::cli ALIAS kiln-cli)
kiln_sources(kiln-cli .)
set_target_properties(kiln-cli PROPERTIES OUTPUT_NAME kiln)
add_dependencies(kiln-cli kiln-modules)
# The time goes into the library, and CLI11 and the JSON header are slow to optimise.
target_compile_options(kiln-cli PRIVATE $<$<CONFIG:Release>:-O1>)
# These two go over every sample themselves.
set_source_files_properties(compare/differences.cpp compare/similarity.cpp PROPERTIES
  COMPILE_OPTIONS $<$<CONFIG:Release>:-O3>)
target_link_libraries(kiln-cli PRIVATE kiln CLI11::CLI11 fmt::fmt nlohmann_json::nlohmann_json PkgConfig::Httplib)
kiln_embed_page(kiln-cli serve/page)

if(KILN_INSTALL)
  add_custom_command(TARGET kiln-cli POST_BUILD BYPRODUCTS kiln.1
    COMMAND ${CMAKE_CURRENT_SOURCE_DIR}/man_page.sh $<TARGET_FILE:kiln-cli> > kiln.1)
endif()
