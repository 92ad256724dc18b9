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
