#pragma once

#include "formats/integers.hpp"

#include <kiln/engine/file_format.hpp>

#include <bit>
#include <functional>

namespace kiln::io {

struct ArrayAxis {
  enum class Role : std::uint8_t { space, channel, time };

  Role role = Role::space;
  std::uint64_t size = 1;
};

/// The samples of a file, packed without gaps, as its header describes them.
struct VoxelArray {
  /// The fastest comes first. Those in space are x, y and z in turn.
  std::vector<ArrayAxis> axes;
  SampleType type = SampleType::u8;
  Widened widened = Widened::no;
  std::endian order = std::endian::native;
  double scale = 1, offset = 0;
  /// Whether the channels are red, green, blue and perhaps alpha.
  bool colour = false;
  Metadata metadata;

  /// Opens the bytes, in which the samples begin at `start`. It is called for each channel that is stored apart.
  std::function<std::shared_ptr<ByteSource>()> open;
  std::uint64_t start = 0;
  /// The files that `open` reads, where the header is in another.
  std::vector<std::filesystem::path> files;
  /// Whether the array is only a part of its file. Otherwise more bytes mean that the header is wrong.
  bool embedded = false;

  /// Throws Error when an axis is empty, or the size is beyond any file's.
  std::uint64_t bytes() const;
};

/// Reads the volume that `load`'s parameters `time` and `channel` pick. Up to four channels need no choice.
std::unique_ptr<Reader> open_voxels(const VoxelArray& array, const Params& load);

}  // namespace kiln::io
