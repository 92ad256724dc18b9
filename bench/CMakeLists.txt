add_executable(kiln-bench)
# peers/cpu_halide.py builds the Halide peer.
kiln_sources(kiln-bench . EXCLUDE "/(loops|peers/halide)/")
kiln_link_objects(kiln-bench)

add_executable(kiln-video)
kiln_sources(kiln-video loops)
target_link_libraries(kiln-video PRIVATE kiln)
add_dependencies(kiln-bench kiln-video)

pkg_check_modules(Cairo IMPORTED_TARGET cairo)
if(Cairo_FOUND)
  target_link_libraries(kiln-bench PRIVATE PkgConfig::Cairo)
  set_property(SOURCE peers/cairo.cpp PROPERTY COMPILE_DEFINITIONS KILN_HAS_CAIRO)
endif()
