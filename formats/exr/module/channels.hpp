#pragma once

#include <kiln/engine/file_format.hpp>

namespace kiln::io {

struct ExrChannel {
  std::string name;
  SampleType type = SampleType::f16;
};

/// Which of a file's channels make the image.
struct ExrChoice {
  /// For each channel of the format. One that the file lacks reads as zero.
  std::vector<std::string> names;
  Format format;
  /// The file has Y, RY and BY, which stand for RGB.
  bool luminance_chroma = false;
  /// How many of the file's channels are not read.
  std::int64_t left_out = 0;
};

/// The one channel that `load` asks for; or else the unnamed or first layer that has colour; or else all, as data.
ExrChoice choose_exr_channels(const std::vector<ExrChannel>& channels, const LoadRequest& request);

}  // namespace kiln::io
