# Everything that libkiln links, as the target kiln_dependencies. scripts/packages names the Debian packages.

find_package(Boost 1.74 REQUIRED)
find_package(BZip2 REQUIRED)
find_package(fmt REQUIRED)
find_package(JPEG REQUIRED)
find_package(OpenCL REQUIRED)
find_package(PkgConfig REQUIRED)
find_package(PNG REQUIRED)
find_package(pugixml REQUIRED)
find_package(TBB REQUIRED)
find_package(TIFF 4.5 REQUIRED)
find_package(ZLIB REQUIRED)
find_path(NIFTI_INCLUDE_DIR nifti/nifti2.h REQUIRED)
pkg_check_modules(Exif REQUIRED IMPORTED_TARGET libexif)
pkg_check_modules(Highway REQUIRED IMPORTED_TARGET libhwy)
pkg_check_modules(Isal REQUIRED IMPORTED_TARGET libisal)
pkg_check_modules(Lcms REQUIRED IMPORTED_TARGET lcms2)
pkg_check_modules(Webp REQUIRED IMPORTED_TARGET libwebp libwebpdemux libwebpmux)
pkg_check_modules(Zstd REQUIRED IMPORTED_TARGET libzstd)

add_library(kiln_dependencies INTERFACE)
target_link_libraries(kiln_dependencies INTERFACE
  ${CMAKE_DL_LIBS}
  Boost::headers
  BZip2::BZip2
  fmt::fmt
  JPEG::JPEG
  OpenCL::OpenCL
  PkgConfig::Exif
  PkgConfig::Highway
  PkgConfig::Isal
  PkgConfig::Lcms
  PkgConfig::Webp
  PkgConfig::Zstd
  PNG::PNG
  pugixml::pugixml
  TBB::tbb
  TIFF::TIFF
  ZLIB::ZLIB
)
target_include_directories(kiln_dependencies SYSTEM INTERFACE ${NIFTI_INCLUDE_DIR})
target_compile_definitions(kiln_dependencies INTERFACE
  CL_TARGET_OPENCL_VERSION=120
  CL_HPP_TARGET_OPENCL_VERSION=120
  CL_HPP_MINIMUM_OPENCL_VERSION=120
  CL_HPP_ENABLE_EXCEPTIONS
  # Highway builds only the targets that kiln has a SIMD level for.
  "HWY_DISABLED_TARGETS=(HWY_SSSE3|HWY_SSE4|HWY_AVX3_DL)"
)
