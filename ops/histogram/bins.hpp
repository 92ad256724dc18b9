#pragma once

#include <kiln/engine/image_info.hpp>

#include <functional>
#include <limits>
#include <variant>
#include <vector>

namespace kiln::histogram {

/// The least and the greatest finite sample. Without any, the least is above the greatest.
struct Range {
  float least = std::numeric_limits<float>::max(), greatest = std::numeric_limits<float>::lowest();
};

/// How samples are sorted into the bins of a histogram. A sample belongs to the nearest of some evenly spaced levels.
/// Where there are `edges`, the levels are those, and a sample that lies below its edge belongs to the bin before.
struct Bins {
  /// The first level, and the distance to each next one. That is 0 for a flat image.
  float first = 0;
  double step = 0;
  int count = 1;
  /// Every sample is one of the levels, as integers are.
  bool exact = false;
  /// Empty, or where each bin begins, and then infinity.
  std::vector<float> edges{};

  /// Levels of which the first is the range's least, and the last its greatest.
  static Bins levels_over(const Range& range, int count);
  /// The range in equal parts, as `numpy.histogram` cuts it. The last part includes its upper edge.
  static Bins intervals_over(const Range& range, int count);

  float level(int index) const { return static_cast<float>(first + index * step); }
  int last_level() const { return edges.empty() ? count - 1 : count; }
  /// The value that a bin stands for: its level, or the middle between its edges.
  float value(int bin) const;
  /// Samples are measured from `first` in half steps. Rounding to a level then needs no sum of floats, which one device
  /// would fuse with the product and another would not.
  float half_steps_per_unit() const;
};

using BinsOfRange = std::function<Bins(const Range& range)>;

/// Bins that are known ahead, or bins that follow from the image's range, which takes another pass to find.
using Binning = std::variant<Bins, BinsOfRange>;

/// For an image that is read in the given format. Integers get a bin for each value, and other samples `for_floats`.
Binning binning_for(const ImageInfo& image, const Format& read_as, BinsOfRange for_floats);

/// Bins for floats that are fine enough to stand in for the samples themselves.
Bins fine_levels(const Range& range);

}  // namespace kiln::histogram
