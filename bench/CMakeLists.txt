add_executable(kiln-bench)
kiln_sources(kiln-bench .)
target_link_libraries(kiln-bench PRIVATE kiln fmt::fmt)
