#pragma once

#include <kiln/engine/format.hpp>
#include <kiln/engine/region.hpp>

#include <array>
#include <map>
#include <memory>
#include <optional>
#include <string>
#include <vector>

namespace kiln {

/// What a file says beside its pixels. It travels from an op's first input to its output, and is saved again.
struct Metadata {
  /// The sample type of the file that the image came from, in which colour is saved by default.
  SampleType file_type = SampleType::u8;
  /// Pixels per inch along x and y.
  std::optional<std::array<double, 2>> resolution{};
  /// The size of a voxel along x, y and z, in `unit` ("mm", "um" and so on; empty when unknown).
  std::optional<std::array<double, 3>> spacing{};
  std::string unit{};
  /// Three rows of four, from absolute pixel indices to the right-anterior-superior position of a voxel's centre.
  std::optional<std::array<double, 12>> to_world{};
  /// The slices are the layers of an array texture rather than a volume.
  bool layered = false;
  /// EXIF from its TIFF header on, and an XMP packet.
  std::shared_ptr<const std::vector<std::byte>> exif{}, xmp{};
  /// Whatever else a format wants to find again when it saves, under keys such as "nifti:sform-code".
  std::map<std::string, std::string> extra{};

  /// EXIF and XMP count as equal only where they are shared.
  friend bool operator==(const Metadata&, const Metadata&) = default;
};

/// All that is known of an image before any pixel is computed.
struct ImageInfo {
  Region bounds;
  Format format;
  Metadata metadata{};
};

}  // namespace kiln
