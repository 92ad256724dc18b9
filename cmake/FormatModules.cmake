# A format with a large library keeps the code that needs it in formats/NAME/module. That becomes a file beside libkiln,
# which is loaded when such an image is first met. Without the library, the build only lacks that file.

# Whatever runs kiln depends on this target, since the modules cannot be built before the library that they link.
add_custom_target(kiln-modules)
set(kiln_modules "")

function(kiln_add_format_module name)
  set(target kiln-${name})
  add_library(${target} MODULE)
  kiln_sources(${target} formats/${name}/module)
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
  kiln_add_format_module(exr OpenEXR::OpenEXR PkgConfig::Deflate)
else()
  message(STATUS "kiln will not read or write OpenEXR files, which need the packages libopenexr-dev and libdeflate-dev")
endif()
