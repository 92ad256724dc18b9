# Turns the files of a folder into the header "serve/page_files.hpp", which lists their names and texts.
function(kiln_embed_page target folder)
  file(GLOB files CONFIGURE_DEPENDS ${folder}/*.html ${folder}/*.css ${folder}/*.js ${folder}/*.svg)
  set_property(DIRECTORY APPEND PROPERTY CMAKE_CONFIGURE_DEPENDS ${files})
  foreach(file IN LISTS files)
    cmake_path(GET file FILENAME name)
    file(READ ${file} text)
    string(APPEND entries "{\"${name}\", R\"page(${text})page\"},\n")
  endforeach()
  file(CONFIGURE OUTPUT ${PROJECT_BINARY_DIR}/generated/serve/page_files.hpp @ONLY CONTENT [[
#pragma once
#include <string_view>
#include <utility>
namespace kiln::cli::serve {
inline constexpr std::pair<std::string_view, std::string_view> page_files[]{
@entries@};
}
]])
  target_include_directories(${target} SYSTEM PRIVATE ${PROJECT_BINARY_DIR}/generated)
endfunction()
