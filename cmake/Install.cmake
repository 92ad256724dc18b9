# What `cmake --install` and `cpack` lay out. No file names the prefix, so it can be moved.

include(CMakePackageConfigHelpers)
include(GNUInstallDirs)

set(package_dir ${CMAKE_INSTALL_LIBDIR}/cmake/kiln)
file(RELATIVE_PATH bin_to_lib ${CMAKE_INSTALL_FULL_BINDIR} ${CMAKE_INSTALL_FULL_LIBDIR})
file(RELATIVE_PATH lib_to_include ${CMAKE_INSTALL_FULL_LIBDIR} ${CMAKE_INSTALL_FULL_INCLUDEDIR})

install(TARGETS kiln EXPORT kilnTargets INCLUDES DESTINATION ${CMAKE_INSTALL_INCLUDEDIR})
if(kiln_modules)
  install(TARGETS ${kiln_modules} DESTINATION ${CMAKE_INSTALL_LIBDIR})
endif()
install(DIRECTORY include/kiln TYPE INCLUDE)

# The manual and the files that it links to keep the layout of the repository, so that the links work in both places.
# scripts/manual_links.py reads these two lists, and fails if an installed page links to anything else.
set(manual_files CHANGELOG.md CONTRIBUTING.md LICENSE README.md bench/README.md scripts/packages tests/plugin/kinds.cpp)
set(manual_folders docs examples scripts/op_reference/inputs)
foreach(path IN LISTS manual_files)
  cmake_path(GET path PARENT_PATH parent)
  install(FILES ${path} DESTINATION ${CMAKE_INSTALL_DOCDIR}/${parent})
endforeach()
foreach(path IN LISTS manual_folders)
  # The examples' scripts must stay executable. What running the examples leaves behind is left out.
  install(DIRECTORY ${path}/ DESTINATION ${CMAKE_INSTALL_DOCDIR}/${path}
    PATTERN .gitignore EXCLUDE REGEX "/examples/.*(/build|\\.(png|nrrd|csv|tif))$" EXCLUDE
    PATTERN *.py PERMISSIONS OWNER_READ OWNER_WRITE OWNER_EXECUTE GROUP_READ GROUP_EXECUTE WORLD_READ WORLD_EXECUTE)
endforeach()
# Debian looks for the licence under this name.
install(FILES LICENSE TYPE DOC RENAME copyright)

if(TARGET kiln-cli)
  set_target_properties(kiln-cli PROPERTIES EXPORT_NAME cli INSTALL_RPATH $ORIGIN/${bin_to_lib})
  install(TARGETS kiln-cli EXPORT kilnTargets)
  install(FILES ${PROJECT_BINARY_DIR}/cli/kiln.1 DESTINATION ${CMAKE_INSTALL_MANDIR}/man1)
  install(FILES cli/completion.sh DESTINATION ${CMAKE_INSTALL_DATADIR}/bash-completion/completions RENAME kiln)
endif()

set(made ${PROJECT_BINARY_DIR}/package)
write_basic_package_version_file(${made}/kilnConfigVersion.cmake COMPATIBILITY SameMajorVersion)
configure_file(cmake/kiln.pc.in ${made}/kiln.pc @ONLY)
install(EXPORT kilnTargets NAMESPACE kiln:: DESTINATION ${package_dir})
install(FILES cmake/kilnConfig.cmake cmake/AddPlugin.cmake ${made}/kilnConfigVersion.cmake DESTINATION ${package_dir})
install(FILES ${made}/kiln.pc DESTINATION ${CMAKE_INSTALL_LIBDIR}/pkgconfig)

if(PROJECT_IS_TOP_LEVEL)
  set(CPACK_GENERATOR DEB)
  set(CPACK_PACKAGE_CONTACT "The kiln project")
  set(CPACK_PACKAGE_DESCRIPTION "The program, the library and its headers.")
  set(CPACK_STRIP_FILES ON)
  set(CPACK_DEBIAN_FILE_NAME DEB-DEFAULT)
  set(CPACK_DEBIAN_PACKAGE_SECTION graphics)
  set(CPACK_DEBIAN_PACKAGE_SHLIBDEPS ON)
  set(CPACK_DEBIAN_PACKAGE_GENERATE_SHLIBS ON)
  # Any driver provides it, and kiln runs without one.
  set(CPACK_DEBIAN_PACKAGE_SUGGESTS opencl-icd)
  include(CPack)
endif()
