#pragma once

#include <cstdint>
#include <memory>
#include <mutex>
#include <span>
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
/// They are worked out when first wanted, so a small part of a vast enlargement costs little.
class AxisWeights {
public:
  /// The pixels that one output reads. Neither end ever moves back from one output to the next.
  struct Taps {
    std::int32_t first, count;
    /// The taps under the filter's main lobe, counted from `first`. The sum is kept within the range of their pixels,
    /// so that negative weights sharpen an edge but draw no ring around it. Empty where no weight is negative.
    std::int32_t lobe_start, lobe_end;
  };

  /// An entry of `taps` and `stride()` weights for each output.
  struct Tables {
    std::span<const Taps> taps;
    std::span<const float> weights;
  };

  AxisWeights(const AxisWindow& window, Filter filter);

  /// The room for each output's weights.
  std::int32_t stride() const { return stride_; }
  /// Without the main lobe, which only the tables have.
  Taps taps_for(std::int64_t output) const;

  /// The tables, of which only these outputs are sure to be filled in. Any number of threads may call it.
  Tables tables_for(std::int64_t first, std::int64_t count) const;
  Tables whole_tables() const { return tables_for(0, window_.outputs); }

private:
  double centre_of(std::int64_t output) const;
  void fill(std::int64_t first, std::int64_t end) const;

  AxisWindow window_;
  Filter filter_;
  std::int32_t stride_;
  std::unique_ptr<Taps[]> taps_;
  std::unique_ptr<float[]> weights_;
  mutable std::vector<std::once_flag> filled_blocks_;
};

}  // namespace kiln::resample
