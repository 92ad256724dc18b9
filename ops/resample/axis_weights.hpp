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

  /// The distance between the centres of neighbouring outputs, in input pixels.
  double step() const { return length / static_cast<double>(outputs); }
  bool is_identity() const { return start == 0 && length == static_cast<double>(pixels) && outputs == pixels; }
};

/// Each output pixel along one axis as a weighted sum of input pixels. A reduction widens the filter in proportion,
/// which is what keeps it from aliasing. At the ends the filter is cut short, and the weights still add up to 1.
///
/// Unless the two sizes have no common factor, the outputs between the ends repeat the weights of earlier ones, and
/// share their entries in the tables. Entries are worked out when first wanted, so a small part of a vast enlargement
/// costs little.
class AxisWeights {
public:
  /// The pixels that one output reads. Neither end ever moves back from one output to the next.
  struct Taps {
    std::int32_t first, count;
    /// The taps under the filter's main lobe, counted from `first`. The sum is kept within the range of their pixels,
    /// so that negative weights sharpen an edge but draw no ring around it. Empty if the filter has none.
    std::int32_t lobe_start, lobe_end;
  };

  /// One output's taps, and a weight for each.
  struct Output {
    Taps taps;
    const float* weights;
  };

  /// Each output from `begin` to `end` is like the one `period` before it, but reads `shift` pixels further on. These
  /// outputs have no entries of their own.
  struct Repetition {
    std::int32_t begin = 0, end = 0, period = 1, shift = 0;
  };

  /// What a kernel reads. Each entry has its taps, and room for `stride` weights.
  struct Tables {
    std::span<const Taps> taps;
    std::span<const float> weights;
    std::int32_t stride;
    Repetition repetition;
  };

  AxisWeights(const AxisWindow& window, Filter filter);

  const AxisWindow& window() const { return window_; }
  /// The most pixels that one output can read.
  std::int32_t most_taps() const { return stride_; }
  /// It works out no weights.
  Taps taps_for(std::int64_t output) const;

  /// Any number of threads may call these two.
  std::vector<Output> outputs(std::int64_t first, std::int64_t count) const;
  Tables tables() const;

private:
  /// The entry that serves an output, and how many pixels further on than that entry the output reads.
  struct Place {
    std::int32_t entry, shift;
  };

  Place place_of(std::int64_t output) const;
  double centre_of(std::int64_t entry) const;
  void require_block(std::int64_t block) const;
  void fill(std::int64_t first, std::int64_t end) const;

  AxisWindow window_;
  Filter filter_;
  Repetition repetition_;
  std::int32_t stride_;
  std::int64_t entries_;
  std::unique_ptr<Taps[]> taps_;
  std::unique_ptr<float[]> weights_;
  mutable std::vector<std::once_flag> filled_blocks_;
};

}  // namespace kiln::resample
