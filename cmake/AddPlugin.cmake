# kiln_add_plugin(NAME SOURCE...) adds the target NAME, which builds the plugin NAME.so.
function(kiln_add_plugin name)
  add_library(${name} MODULE ${ARGN})
  target_link_libraries(${name} PRIVATE kiln::kiln)
  set_target_properties(${name} PROPERTIES PREFIX "" CXX_VISIBILITY_PRESET hidden VISIBILITY_INLINES_HIDDEN ON)
  # A formula is vector code only once it is inlined, so a project that chose no build type is optimised too.
  # Vector types never cross a call that is not inlined, which is what -Wpsabi is about.
  target_compile_options(${name} PRIVATE $<$<CONFIG:>:-O3> -Wno-psabi)
endfunction()
