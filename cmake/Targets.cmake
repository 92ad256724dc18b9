# Gives a target every .cpp file under some folders, and the project's warnings.
# The folders are searched, so that adding an op or a test touches no other file.
function(kiln_sources target)
  list(TRANSFORM ARGN APPEND "/*.cpp" OUTPUT_VARIABLE patterns)
  file(GLOB_RECURSE sources CONFIGURE_DEPENDS ${patterns})
  target_sources(${target} PRIVATE ${sources})
  target_include_directories(${target} PRIVATE ${PROJECT_SOURCE_DIR})
  # Designated initialisers leave fields out on purpose, and vector types never cross a call that is not inlined.
  target_compile_options(${target} PRIVATE
    -Wall -Wextra -Wpedantic -Wno-missing-field-initializers -Wno-psabi $<$<BOOL:${KILN_WERROR}>:-Werror>)
endfunction()

# Lets a target compile against the public headers, without linking the library.
function(kiln_use_headers target)
  target_include_directories(${target} PRIVATE $<TARGET_PROPERTY:kiln,INTERFACE_INCLUDE_DIRECTORIES>)
  target_compile_features(${target} PRIVATE $<TARGET_PROPERTY:kiln,INTERFACE_COMPILE_FEATURES>)
  target_compile_options(${target} PRIVATE $<TARGET_PROPERTY:kiln,INTERFACE_COMPILE_OPTIONS>)
endfunction()

# The tests and the benchmark also reach what the library hides, so they link its objects instead.
function(kiln_link_objects target)
  kiln_use_headers(${target})
  target_sources(${target} PRIVATE "$<FILTER:$<TARGET_OBJECTS:kiln>,INCLUDE,\\.o$>")
  target_link_libraries(${target} PRIVATE kiln_dependencies)
  add_dependencies(${target} kiln)
endfunction()
