# Highway has a file include itself once for each instruction set.
function(kiln_includes_itself source result)
  file(STRINGS ${source} lines REGEX "foreach_target\\.h")
  set(${result} ${lines} PARENT_SCOPE)
endfunction()

# With CMAKE_UNITY_BUILD, the sources of a folder compile as one and share the cost of their headers and templates.
function(kiln_unite_by_folder target)
  if(NOT CMAKE_UNITY_BUILD)
    return()
  endif()
  set_target_properties(${target} PROPERTIES UNITY_BUILD_MODE GROUP)
  target_compile_options(${target} PRIVATE $<$<CXX_COMPILER_ID:GNU>:-Wno-subobject-linkage>)
  foreach(source IN LISTS ARGN)
    kiln_includes_itself(${source} includes_itself)
    if(NOT includes_itself)
      cmake_path(GET source PARENT_PATH folder)
      file(RELATIVE_PATH folder ${PROJECT_SOURCE_DIR} ${folder})
      string(MAKE_C_IDENTIFIER ${folder} group)
      set_source_files_properties(${source} PROPERTIES UNITY_GROUP ${group})
    endif()
  endforeach()
endfunction()

# Gives a target every .cpp file under some folders, and the project's warnings.
# The folders are searched, so that adding an op or a test touches no other file.
# Paths that match the regular expression after EXCLUDE are left out.
function(kiln_sources target)
  cmake_parse_arguments(PARSE_ARGV 1 arg "" EXCLUDE "")
  list(TRANSFORM arg_UNPARSED_ARGUMENTS APPEND "/*.cpp" OUTPUT_VARIABLE patterns)
  file(GLOB_RECURSE sources CONFIGURE_DEPENDS ${patterns})
  if(arg_EXCLUDE)
    list(FILTER sources EXCLUDE REGEX ${arg_EXCLUDE})
  endif()
  target_sources(${target} PRIVATE ${sources})
  kiln_unite_by_folder(${target} ${sources})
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
# Such a program takes the library's soname and exports its API, so that a module does not load a second copy of kiln.
function(kiln_link_objects target)
  kiln_use_headers(${target})
  target_sources(${target} PRIVATE "$<FILTER:$<TARGET_OBJECTS:kiln>,INCLUDE,\\.o$>")
  target_link_libraries(${target} PRIVATE kiln_dependencies)
  set_target_properties(${target} PROPERTIES ENABLE_EXPORTS ON)
  target_link_options(${target} PRIVATE LINKER:-soname,libkiln.so.${kiln_abi})
  add_dependencies(${target} kiln kiln-modules)
endfunction()
