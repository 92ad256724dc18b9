# A format or an op with a large library keeps the code that needs it in a subfolder named module. That
# becomes a file beside libkiln, which is loaded on first use. Without the library, the build only lacks that file.

# Whatever runs kiln depends on this target, since the modules cannot be built before the library that they link.
add_custom_target(kiln-modules)
set(kiln_modules "")
set(KILN_OMIT_MODULES "" CACHE STRING "Modules to leave out even if their libraries are found, as in exr;text")

# REQUIRES lists its libraries as pkg-config knows them, and PACKAGES as Debian does.
function(kiln_add_module folder)
  cmake_parse_arguments(PARSE_ARGV 1 arg "" "" "REQUIRES;PACKAGES")
  cmake_path(GET folder FILENAME name)
  if(name IN_LIST KILN_OMIT_MODULES)
    return()
  endif()
  pkg_check_modules(kiln_${name} QUIET IMPORTED_TARGET ${arg_REQUIRES})
  if(NOT kiln_${name}_FOUND)
    list(JOIN arg_PACKAGES " and " packages)
    message(WARNING "kiln is built without the module ${name}, and its tests will fail. To have it, install ${packages}")
    return()
  endif()

  set(target kiln-${name})
  add_library(${target} MODULE)
  kiln_sources(${target} ${folder}/module)
  set_target_properties(${target} PROPERTIES
    SUFFIX .so.${kiln_abi} INSTALL_RPATH $ORIGIN CXX_VISIBILITY_PRESET hidden VISIBILITY_INLINES_HIDDEN ON)
  target_compile_options(${target} PRIVATE $<$<CONFIG:>:-O3>)
  target_link_options(${target} PRIVATE LINKER:--as-needed)
  target_link_libraries(${target} PRIVATE kiln fmt::fmt PkgConfig::kiln_${name})
  add_dependencies(kiln-modules ${target})
  set(kiln_modules ${kiln_modules} ${target} PARENT_SCOPE)
endfunction()

kiln_add_module(formats/avif REQUIRES libavif>=0.11 PACKAGES libavif-dev)
kiln_add_module(formats/exr REQUIRES OpenEXR>=3.1 libdeflate PACKAGES libopenexr-dev libdeflate-dev)
kiln_add_module(formats/gif REQUIRES libgif>=5.2 PACKAGES libgif-dev)
kiln_add_module(formats/heif REQUIRES libheif>=1.15 PACKAGES libheif-dev)
kiln_add_module(formats/jxl REQUIRES libjxl>=0.7 PACKAGES libjxl-dev)
kiln_add_module(formats/raw REQUIRES libraw_r>=0.20 PACKAGES libraw-dev)
kiln_add_module(ops/text REQUIRES pangoft2>=1.48 harfbuzz>=4 fontconfig freetype2 PACKAGES libpango1.0-dev)
kiln_add_module(ops/vector/svg REQUIRES librsvg-2.0>=2.52 PACKAGES librsvg2-dev)
