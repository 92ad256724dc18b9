#pragma once

#include <kiln/engine/wire.hpp>

#include <cstdint>
#include <optional>

namespace kiln {

/// A summary of a whole image, such as its range, a histogram or a table with a column for each label. Formulas say
/// what is summed and in which bin, so a reduction needs no code for either device.
///
/// The result is a small image of data at the origin. It has a column for each bin, a row for each of the fold's two
/// numbers, and a channel for each channel of `values`.
struct Reduction {
  /// What is made of the pixels in a bin. Each fold gives two numbers. It is exact, so it does not depend on
  /// the order of the pixels, or on tiles, threads or the device. Samples that are not finite are left out.
  enum class Fold : std::uint8_t {
    /// The least sample and the greatest. Without any sample, they are the largest float and its negative.
    range,
    /// The sum of the samples as the nearest float, and what that float lacks. Together they have about 48 bits.
    sum,
    /// The number of pixels, in the same two parts. The second is 0 up to 2^24 pixels.
    count,
  };

  Fold fold = Fold::range;
  /// The samples to fold, each channel by itself. A count has none, and gives one channel.
  std::optional<Reading> values{};
  /// Its first channel, rounded down, is each pixel's bin. Pixels whose bin is not from 0 to `bin_count - 1` are left
  /// out. The reduction covers its bounds. Without it, all of `values` falls in one bin.
  std::optional<Reading> bins{};
  /// At most 2^24.
  std::int64_t bin_count = 1;
  /// Whether each slice is reduced by itself, into a slice of the result.
  bool per_slice = false;
};

}  // namespace kiln
