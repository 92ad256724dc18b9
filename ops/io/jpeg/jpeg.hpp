#pragma once

#include <kiln/engine/file_format.hpp>

// jpeglib.h needs these two first.
#include <cstddef>
#include <cstdio>
// clang-format off
#include <jpeglib.h>
#include <jerror.h>
// clang-format on

namespace kiln::io {

/// What precedes XMP in an APP1 marker.
inline constexpr std::string_view jpeg_xmp_signature{"http://ns.adobe.com/xap/1.0/\0", 29};

inline constexpr std::size_t jpeg_buffer_bytes = std::size_t{1} << 16;

/// Makes libjpeg throw Error, through its C frames, where it would exit or would make up pixels; it prints nothing.
jpeg_error_mgr* throwing_errors(jpeg_error_mgr& errors);

std::unique_ptr<Reader> open_jpeg(const LoadRequest& request);
std::unique_ptr<Writer> create_jpeg(const SaveRequest& request);

}  // namespace kiln::io
