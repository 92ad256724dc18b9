# Sets kiln_release and kiln_abi from the header that states them.

set(header ${CMAKE_CURRENT_LIST_DIR}/../include/kiln/engine/version.hpp)
set_property(DIRECTORY APPEND PROPERTY CMAKE_CONFIGURE_DEPENDS ${header})
file(STRINGS ${header} parts REGEX "^#define KILN_VERSION_")
file(STRINGS ${header} abi REGEX "^#define KILN_ABI_VERSION")
string(REGEX MATCHALL "[0-9]+" parts "${parts}")
list(JOIN parts . kiln_release)
string(REGEX MATCH "[0-9]+" kiln_abi "${abi}")
