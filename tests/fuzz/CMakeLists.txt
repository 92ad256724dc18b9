add_executable(kiln-fuzz libfuzzer_entry.cpp targets.cpp)
target_include_directories(kiln-fuzz PRIVATE ${PROJECT_SOURCE_DIR})
kiln_link_objects(kiln-fuzz)
target_link_options(kiln-fuzz PRIVATE -fsanitize=fuzzer)
