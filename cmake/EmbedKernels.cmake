# Turns each kernels/NAME.cl into the header "kernels/NAME.hpp", which defines the string kiln::kernels::NAME.
function(kiln_embed_kernels target)
  file(GLOB files CONFIGURE_DEPENDS ${PROJECT_SOURCE_DIR}/kernels/*.cl)
  set_property(DIRECTORY APPEND PROPERTY CMAKE_CONFIGURE_DEPENDS ${files})
  foreach(file IN LISTS files)
    cmake_path(GET file STEM name)
    file(READ ${file} source)
    file(CONFIGURE OUTPUT ${PROJECT_BINARY_DIR}/generated/kernels/${name}.hpp @ONLY CONTENT [[
#pragma once
#include <string_view>
namespace kiln::kernels {
inline constexpr std::string_view @name@ = R"opencl(@source@)opencl";
}
]])
  endforeach()
  target_include_directories(${target} SYSTEM PRIVATE ${PROJECT_BINARY_DIR}/generated)
endfunction()
