set_property(SOURCE drivers/kernels_test.cpp PROPERTY COMPILE_DEFINITIONS KILN_KERNELS="${PROJECT_SOURCE_DIR}/kernels")
