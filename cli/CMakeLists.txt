find_package(CLI11 REQUIRED)
find_package(nlohmann_json REQUIRED)

add_executable(kiln-cli)
kiln_sources(kiln-cli .)
set_target_properties(kiln-cli PROPERTIES OUTPUT_NAME kiln)
target_compile_definitions(kiln-cli PRIVATE KILN_VERSION="${PROJECT_VERSION}")
# The time goes into the library, and CLI11 and the JSON header are slow to optimise.
target_compile_options(kiln-cli PRIVATE $<$<CONFIG:Release>:-O1>)
target_link_libraries(kiln-cli PRIVATE kiln CLI11::CLI11 fmt::fmt nlohmann_json::nlohmann_json)
