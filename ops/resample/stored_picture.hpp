#pragma once

#include <kiln/engine/file_format.hpp>
#include <kiln/engine/op.hpp>

#include <functional>

namespace kiln::resample {

/// The recipe of a loaded file. With it an op that reduces can have less decoded, and turn only its own small result.
struct StoredPicture {
  /// The pixels as the file holds them, and whether its rows are the upright picture's columns.
  Wire stored;
  bool transposed = false;
  /// Turns an image that has the metadata of `stored`.
  std::function<Wire(Expansion& node, const Wire& image)> upright;
  /// Decodes `stored` at 1/2, 1/4 or 1/8 of its size, rounded up. Null unless the format is quicker at that.
  std::function<Wire(Expansion& node, int divisor)> shrunk;
  /// The file with its smaller levels, or in its own colour model, where `save` could store those in `file`.
  std::function<std::optional<Wire>(Expansion& node, const FileFormat& file, const Params& save)> whole_copy;
};

}  // namespace kiln::resample
