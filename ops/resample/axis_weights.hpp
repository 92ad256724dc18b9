#pragma once

#include <cstdint>
#include <vector>

namespace kiln::resample {

enum class Filter : std::uint8_t { lanczos, cubic, mitchell, linear, box, nearest };

/// Which part of a row of pixels is resized, and to how many.
struct AxisWindow {
  /// The input's pixels. They count from 0 here, and nothing outside them is read.
  std::int64_t pixels = 0;
  double start = 0, length = 0;
  std::int64_t outputs = 0;
  /// How much of the last pixel belongs to the picture: less than all where a decoder has rounded the size up.
  double last_width = 1;

  bool is_identity() const { return start == 0 && length == static_cast<double>(pixels) && outputs == pixels; }
};

/// Each output pixel along one axis as a weighted sum of input pixels. A reduction widens the filter in proportion,
/// which is what keeps it from aliasing. At the ends the filter is cut short, and the weights still add up to 1.
struct AxisWeights {
  /// The pixels that one output reads. Neither end ever moves back from one output to the next.
  struct Taps {
    std::int32_t first = 0, count = 0;
  };

  AxisWeights(const AxisWindow& window, Filter filter);

  const float* weights_for(std::int64_t output) const { return &weights[output * stride]; }

  std::vector<Taps> taps;
  /// The room for each output's weights.
  std::int32_t stride = 0;
  std::vector<float> weights;
};

}  // namespace kiln::resample
