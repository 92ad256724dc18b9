#include "ops/artistic/oil_filter.hpp"

#include "kernels/oilify.hpp"

#include <kiln/engine/vectorised.hpp>

#include <cmath>

namespace kiln::artistic {
namespace {

using Pixel = Lanes<4>;

/// The histogram of a disc, which moves over a plane of bins.
class DiscHistogram {
public:
  DiscHistogram(std::ptrdiff_t row_stride, int bin_count) : row_stride_(row_stride), bin_count_(bin_count) {}

  /// A step of one pixel to the right, with the same radius, changes only the ends of the disc's rows.
  void move_to(const std::uint8_t* centre, int squared_radius) {
    const bool slides = centre - 1 == centre_ && squared_radius == squared_radius_;
    centre_ = centre;
    if (slides) {
      return for_each_row([&](std::ptrdiff_t first, std::ptrdiff_t end) {
        --counts_[centre[first - 1]];
        ++counts_[centre[end - 1]];
      });
    }
    if (squared_radius != squared_radius_) set_radius(squared_radius);
    counts_.fill(0);
    for_each_row([&](std::ptrdiff_t first, std::ptrdiff_t end) {
      for (std::ptrdiff_t i = first; i < end; ++i) ++counts_[centre[i]];
    });
  }

  /// The weighted mean of a plane of pixels that is laid out like the bins. `middle` is the disc's centre in it.
  template <class F>
  Pixel mean(const float* middle, int exponent) {
    weigh<F>(exponent);
    Pixel sum = 0;
    float total = 0;
    for_each_row([&](std::ptrdiff_t first, std::ptrdiff_t end) {
      // Summing each row apart keeps the rounding error small, and lets the processor work on several at once.
      Pixel row_sum = 0;
      float row_total = 0;
      for (std::ptrdiff_t i = first; i < end; ++i) {
        const float weight = weights_[centre_[i]];
        row_sum += Pixel::load(middle + i * 4) * weight;
        row_total += weight;
      }
      sum += row_sum;
      total += row_total;
    });
    return sum / total;
  }

private:
  void set_radius(int squared_radius) {
    squared_radius_ = squared_radius;
    rows_.clear();
    const auto whole_root = [](int square) { return static_cast<int>(std::sqrt(static_cast<float>(square))); };
    const int radius = whole_root(squared_radius);
    int samples = 0;
    for (int dy = -radius; dy <= radius; ++dy) {
      const int half = whole_root(squared_radius - dy * dy);
      rows_.emplace_back(dy * row_stride_ - half, dy * row_stride_ + half + 1);
      samples += 2 * half + 1;
    }
    // The fullest bin then counts from 1/16 to 16, so that a float holds all of its powers.
    count_scale_ = 16.0f / static_cast<float>(samples);
  }

  template <class Visit>
  void for_each_row(const Visit& visit) const {
    for (const auto& [first, end] : rows_) visit(first, end);
  }

  template <class F>
  void weigh(int exponent) {
    // Smaller weights add nothing, and their products would be slow subnormal numbers.
    constexpr float negligible = 1e-30f;
    for (int bin = 0; bin < bin_count_; bin += F::count) {
      F square = F::load(&counts_[bin]) * count_scale_, power = exponent == 0 ? 1 / square : 1;
      for (int bits = exponent - 1; bits > 0; bits /= 2, square *= square) {
        if (bits % 2 == 1) power *= square;
      }
      where(power > negligible, power, 0).store(&weights_[bin]);
    }
  }

  std::ptrdiff_t row_stride_;
  int bin_count_;
  const std::uint8_t* centre_ = nullptr;
  int squared_radius_ = -1;
  /// Where each row starts and ends, counted from the centre.
  std::vector<std::pair<std::ptrdiff_t, std::ptrdiff_t>> rows_;
  float count_scale_ = 1;
  std::array<float, OilFilter::most_bins> counts_{}, weights_{};
};

/// A copy with four floats for each pixel, and no gaps between its rows.
const float* padded_pixels(const ConstFloats& in, Job& job) {
  const std::span<float> pixels = job.scratch(in.region.pixels() * 4);
  std::ranges::fill(pixels, 0.0f);
  for (std::int64_t y = 0; y < in.region.height; ++y) {
    const float* from = in.row(in.region.y + y);
    float* to = &pixels[y * in.region.width * 4];
    for (int channel = 0; channel < in.channels; ++channel) {
      for (std::int64_t x = 0; x < in.region.width; ++x) to[x * 4 + channel] = from[x * in.channels + channel];
    }
  }
  return pixels.data();
}

void copy_as_bytes(const ConstFloats& in, int channel, std::uint8_t* to) {
  for (std::int64_t y = in.region.y; y < in.region.bottom(); ++y) {
    const float* from = in.row(y) + channel;
    for (std::int64_t x = 0; x < in.region.width; ++x) *to++ = static_cast<std::uint8_t>(from[x * in.channels]);
  }
}

}  // namespace

AreaLayout OilFilter::layout() const {
  const Reading& values = inputs_.values;
  const double samples = 4.0 * largest_radius_ * largest_radius_;
  return {.inputs = {values, inputs_.bins, inputs_.brush},
          .outputs = {{values.wire.bounds(), values.format, values.wire.metadata()}},
          .work = (8 * samples + 4 * bin_count_) * inputs_.bins.format.channels() / values.format.channels(),
          .host_scratch_bytes = sizeof(Pixel) + 1};
}

Region OilFilter::needs(std::size_t input, const Region& output) const {
  return input == 2 ? output : output.grown(largest_radius_, largest_radius_);
}

void OilFilter::process(Job& job) const {
  const ConstFloats &bins = job.input(1), &brushes = job.input(2);
  const Floats& out = job.output();
  const Region& held = bins.region;
  const float* pixels = padded_pixels(job.input(0), job);
  auto* plane = reinterpret_cast<std::uint8_t*>(job.scratch(held.pixels() / sizeof(float) + 1).data());

  for (int guide = 0; guide < bins.channels; ++guide) {
    copy_as_bytes(bins, guide, plane);
    const int guided = bins.channels == 1 ? out.channels : 1;
    DiscHistogram histogram{held.width, bin_count_};
    vectorised(job.simd(), [&]<class F>() {
      for (std::int64_t y = out.region.y; y < out.region.bottom(); ++y) {
        for (std::int64_t x = out.region.x; x < out.region.right(); ++x) {
          const std::ptrdiff_t at = (y - held.y) * held.width + (x - held.x);
          const float* brush = brushes.at(x, y);
          histogram.move_to(plane + at, static_cast<int>(brush[0]));
          std::array<float, 4> mean{};
          (histogram.mean<F>(pixels + at * 4, static_cast<int>(brush[1])) * factor_).store(mean.data());
          std::copy_n(&mean[guide], guided, out.at(x, y) + guide);
        }
      }
    });
  }
}

void OilFilter::cl_process(ClJob& job) const {
  const Region out = job.region();
  job.launch({.source = kernels::oilify,
              .kernel = "oilify",
              .defines = {{"MOST_BINS", most_bins}},
              .items = {out.width, out.height, out.depth}},
             {bin_count_, factor_});
}

}  // namespace kiln::artistic
