#pragma once

#include <kiln/engine/file_format.hpp>
#include <kiln/engine/op.hpp>

#include <array>
#include <functional>
#include <optional>

namespace kiln::resample {

/// A file's stored pixels at a smaller size.
struct SmallerPicture {
  Wire stored;
  /// How many of the full picture's pixels each of its own spans, along x and y. Its size is rounded up.
  std::array<double, 2> divisors;
};

/// Adds the smallest picture that is quicker to decode and still good for a reduction by this factor, if there is one.
using SmallerDecoder = std::function<std::optional<SmallerPicture>(Expansion& node, double reduction)>;

/// The recipe of a loaded file. With it an op that reduces can have less decoded, and turn only its own small result.
struct StoredPicture {
  /// The pixels as the file holds them, and whether its rows are the upright picture's columns.
  Wire stored;
  bool transposed = false;
  /// Turns an image that has the metadata of `stored`.
  std::function<Wire(Expansion& node, const Wire& image)> upright;
  /// Null unless the format has such a way.
  SmallerDecoder smaller;
  /// The file with its smaller levels, or in its own colour model, where `save` could store those in `file`.
  std::function<std::optional<Wire>(Expansion& node, const FileFormat& file, const Params& save)> whole_copy;
  /// Loads the file again, upright, with some parameters changed.
  std::function<Wire(Expansion& node, const std::vector<Setting>& changes)> load_again;
};

}  // namespace kiln::resample
