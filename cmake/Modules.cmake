# A format or an op with a large library keeps the code that needs it in formats/NAME/module or ops/NAME/module. That
# becomes a file beside libkiln, which is loaded on first use. Without the library, the build only lacks that file.

# Whatever runs kiln depends on this target, since the modules cannot be built before the library that they link.
add_custom_target(kiln-modules)
set(kiln_modules "")
set(KILN_OMIT_MODULES "" CACHE STRING "Modules to leave out even if their libraries are found, as in exr;text")

# The arguments after the folder are the libraries to link.
function(kiln_add_module folder)
  cmake_path(GET folder FILENAME name)
  if(name IN_LIST KILN_OMIT_MODULES)
    return()
  endif()
  set(target kiln-${name})
  add_library(${target} MODULE)
  kiln_sources(${target} ${folder}/module)
  set_target_properties(${target} PROPERTIES
    SUFFIX .so.${kiln_abi} INSTALL_RPATH $ORIGIN CXX_VISIBILITY_PRESET hidden VISIBILITY_INLINES_HIDDEN ON)
  target_compile_options(${target} PRIVATE $<$<CONFIG:>:-O3>)
  target_link_options(${target} PRIVATE LINKER:--as-needed)
  target_link_libraries(${target} PRIVATE kiln fmt::fmt ${ARGN})
  add_dependencies(kiln-modules ${target})
  set(kiln_modules ${kiln_modules} ${target} PARENT_SCOPE)
endfunction()

find_package(OpenEXR 3.1 QUIET)
pkg_check_modules(Deflate QUIET IMPORTED_TARGET libdeflate)
if(OpenEXR_FOUND AND Deflate_FOUND)
  kiln_add_module(formats/exr OpenEXR::OpenEXR PkgConfig::Deflate)
else()
  message(STATUS "kiln will not read or write OpenEXR files, which need the packages libopenexr-dev and libdeflate-dev")
endif()

pkg_check_modules(Pango QUIET IMPORTED_TARGET pangoft2>=1.48 harfbuzz>=4 fontconfig freetype2)
if(Pango_FOUND)
  kiln_add_module(ops/text PkgConfig::Pango)
elseif(KILN_BUILD_TESTS)
  message(FATAL_ERROR "The tests need every module: install the package libpango1.0-dev, or turn KILN_BUILD_TESTS off")
else()
  message(STATUS "kiln will not draw text, which needs the package libpango1.0-dev")
endif()
