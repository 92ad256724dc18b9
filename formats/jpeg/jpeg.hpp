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

/// Each marker starts with this byte. Among the codes, a 0 is stuffed after it where it is no marker.
inline constexpr JOCTET jpeg_marker_prefix = 0xff;
/// Restart markers count from JPEG_RST0, and start again after so many.
inline constexpr int jpeg_restart_markers = 8;

/// Makes libjpeg throw Error, through its C frames, where it would exit, and print nothing.
jpeg_error_mgr* throwing_errors(jpeg_error_mgr& errors);

/// For data with a number of channels that JPEG lacks.
Error no_room_in_jpeg(int channels);

std::unique_ptr<Reader> open_jpeg(const LoadRequest& request);
std::unique_ptr<Writer> create_jpeg(const SaveRequest& request);

}  // namespace kiln::io
