// The bilateral filter on the CPU. Two pixels give each other the same weight, and that weight is most of the work. So
// the rows are taken in pairs, and each weight between two rows serves both.

#include "ops/blur/bilateral_loops.hpp"

#include "ops/blur/lines.hpp"

#include <kiln/engine/vectorised.hpp>

#include <algorithm>
#include <array>

namespace kiln::blur {
namespace {

/// Lines of floats in a job's scratch memory. They start as zeros, and a vector may run past the end of each.
class PaddedLines {
public:
  PaddedLines(std::ptrdiff_t lines, std::ptrdiff_t length, Job& job)
      // An odd number of cache lines, so that they do not compete for the same cache sets.
      : stride_(((length / widest_vector + 2) | 1) * widest_vector), data_(job.scratch(lines * stride_).data()) {
    std::fill_n(data_, lines * stride_, 0.0f);
  }

  float* operator[](std::ptrdiff_t line) const { return data_ + line * stride_; }

private:
  static constexpr std::ptrdiff_t widest_vector = 16;

  std::ptrdiff_t stride_;
  float* data_;
};

/// Filters a job strip by strip, so that what two rows need stays in the first-level cache.
template <int Channels, int Colours>
class BilateralStrips {
public:
  static constexpr int widest_strip = 128;

  BilateralStrips(const BilateralWeights& rule, Job& job)
      : rule_(rule),
        in_(job.input()),
        out_(job.output()),
        height_(static_cast<int>(out_.region.height)),
        width_(static_cast<int>(std::min<std::int64_t>(widest_strip, out_.region.width))),
        samples_((2 * rule.reach + height_) * Channels, width_ + 2 * rule.reach, job),
        weights_(2 * rule.reach + 1, width_ + 2 * rule.reach, job),
        sums_(std::min(height_, rule.reach + 1) * (Channels + 1), width_, job) {}

  template <class F>
  void filter() {
    for (std::int64_t left = 0; left < out_.region.width; left += widest_strip) {
      width_ = static_cast<int>(std::min<std::int64_t>(widest_strip, out_.region.width - left));
      split_channels(in_.region.x + left);
      // Each row meets the others from the top down, wherever the job ends, so the order of its sum is fixed.
      for (int upper = -rule_.reach; upper < height_; ++upper) {
        const int last = upper < 0 ? std::min(upper + rule_.reach, height_ - 1) : upper + rule_.reach;
        for (int lower = std::max(upper, 0); lower <= last; ++lower) meet<F>(upper, lower);
        if (upper >= 0) finish_row<F>(upper, out_.at(out_.region.x + left, out_.region.y + upper));
      }
    }
  }

private:
  /// Rows and columns count from the strip's first pixel of output.
  float* samples(int row, int channel) const {
    return samples_[(row + rule_.reach) * Channels + channel] + rule_.reach;
  }
  /// The weights between the pixels of the upper row and those of the lower that lie `dx` to their right.
  float* weights(int dx) const { return weights_[dx + rule_.reach] + rule_.reach; }
  /// The sum of the weights follows the channels. A finished row's memory serves a later one.
  float* sums(int row, int channel) const { return sums_[row % (rule_.reach + 1) * (Channels + 1) + channel]; }

  void split_channels(std::int64_t left) const {
    const int columns = width_ + 2 * rule_.reach;
    for (int row = -rule_.reach; row < height_ + rule_.reach; ++row) {
      const float* from = in_.at(left, out_.region.y + row);
      for (int c = 0; c < Channels; ++c) {
        float* to = samples(row, c) - rule_.reach;
        for (int x = 0; x < columns; ++x) to[x] = from[x * Channels + c];
      }
    }
  }

  /// Adds each of two rows to the sums of the other, if that is a row of the output.
  template <class F>
  void meet(int upper, int lower) const {
    const bool adds_to_upper = upper >= 0, adds_to_lower = lower > upper && lower < height_;
    for (int dx = -rule_.reach; dx <= rule_.reach; ++dx) {
      const int one_start = adds_to_upper ? 0 : -dx, other_start = adds_to_lower ? -dx : 0;
      weigh<F>(upper, lower, dx, std::min(one_start, other_start), std::max(one_start, other_start) + width_);
    }
    if (adds_to_upper) add<F>(upper, lower);
    if (adds_to_lower) add<F>(lower, upper);
  }

  /// Works out `weights(dx)` for some columns. Two short loops overlap their turns better than a long one.
  template <class F>
  void weigh(int upper, int lower, int dx, std::ptrdiff_t first, std::ptrdiff_t end) const {
    const F by_space = -rule_.space_falloff * static_cast<float>(dx * dx + (lower - upper) * (lower - upper));
    const F value_falloff = rule_.value_falloff, least_exponent = rule_.least_exponent;
    float* const to = weights(dx);
    for (std::ptrdiff_t x = first; x < end; x += F::count) {
      F distance;
      for (int c = 0; c < Colours; ++c) {
        const F difference = F::load(samples(lower, c) + dx + x) - F::load(samples(upper, c) + x);
        distance += difference * difference;
      }
      max(by_space - distance * value_falloff, least_exponent).store(to + x);
    }
    for (std::ptrdiff_t x = first; x < end; x += F::count) exp2_in_range(F::load(to + x)).store(to + x);
  }

  /// Adds the weighted pixels of the row `other` to the sums of `row`.
  template <class F>
  void add(int row, int other) const {
    // The weights are stored by the column of the upper pixel.
    const bool is_upper = row <= other;
    for (std::ptrdiff_t x = 0; x < width_; x += F::count) {
      // Summing each row apart keeps the rounding error small.
      F of_row[Channels + 1];
      for (int dx = -rule_.reach; dx <= rule_.reach; ++dx) {
        const F weight = F::load(is_upper ? weights(dx) + x : weights(-dx) + x + dx);
        for (int c = 0; c < Channels; ++c) of_row[c] += weight * F::load(samples(other, c) + x + dx);
        of_row[Channels] += weight;
      }
      for (int c = 0; c <= Channels; ++c) (F::load(sums(row, c) + x) + of_row[c]).store(sums(row, c) + x);
    }
  }

  template <class F>
  void finish_row(int row, float* to) const {
    std::array<float*, Channels + 1> from;
    for (int c = 0; c <= Channels; ++c) from[c] = sums(row, c);
    for (std::ptrdiff_t x = 0; x < width_; x += F::count) {
      for (int c = 0; c < Channels; ++c) (F::load(from[c] + x) / F::load(from[Channels] + x)).store(from[c] + x);
    }
    for (std::ptrdiff_t x = 0; x < width_; ++x) {
      for (int c = 0; c < Channels; ++c) *to++ = from[c][x];
    }
    for (float* line : from) std::fill_n(line, divide_up(width_, F::count) * F::count, 0.0f);
  }

  BilateralWeights rule_;
  ConstFloats in_;
  Floats out_;
  /// The size of the current strip.
  int height_, width_;
  PaddedLines samples_, weights_, sums_;
};

template <int Channels, int Colours>
void filter_strips(const BilateralWeights& weights, Job& job) {
  const BilateralStrips<Channels, Colours> strips{weights, job};
  // A local copy cannot alias the floats that the loops write.
  vectorised(job.simd(), [&]<class F>() { BilateralStrips{strips}.template filter<F>(); });
}

}  // namespace

void filter_bilaterally(const BilateralWeights& weights, int colours, Job& job) {
  if (colours < job.output().channels)
    return colours == 1 ? filter_strips<2, 1>(weights, job) : filter_strips<4, 3>(weights, job);
  with_channels(colours, [&]<class Count>(Count) { filter_strips<Count::value, Count::value>(weights, job); });
}

}  // namespace kiln::blur
