#include "ops/defocus/disc_sums.hpp"

#include "kernels/disc_sums.hpp"
#include "ops/blur/lines.hpp"

#include <kiln/engine/vectorised.hpp>

#include <algorithm>
#include <array>
#include <bit>
#include <cmath>

namespace kiln::defocus {
namespace {

/// On a device, the partial sums may take this many times the memory of the input that a job needs.
constexpr std::int64_t partial_sums_per_pixel = 8;

/// Sums of neighbouring floats, in registers. The functions for a part touch only the first `used` floats, which can be
/// fewer than all only if there is one vector.
template <class F, int Vectors>
struct Run {
  static constexpr std::int64_t size = Vectors * F::count;

  std::size_t used = size;
  std::array<F, Vectors> sums{};

  void add(const float* from, std::size_t lanes = F::count) {
    for (int i = 0; i < Vectors; ++i) sums[i] += F::load(from + i * F::count, lanes);
  }
  void store(float* to, std::size_t lanes = F::count) const {
    for (int i = 0; i < Vectors; ++i) sums[i].store(to + i * F::count, lanes);
  }
  void add_part(const float* from) { add(from, Vectors == 1 ? used : F::count); }
  void store_part(float* to) const { store(to, Vectors == 1 ? used : F::count); }
};

/// Each addition waits for the one before it, so this many vectors are summed together.
constexpr int vectors_together = 4;

/// Covers `count` floats with calls of `step(first, run)`, whose run starts as zeros.
template <class F, class Step>
void for_each_run(std::size_t count, const Step& step) {
  using Long = Run<F, vectors_together>;
  std::size_t first = 0;
  for (; first + Long::size <= count; first += Long::size) step(first, Long{});
  for (; first < count; first += F::count) step(first, Run<F, 1>{.used = std::min(count - first, F::count)});
}

/// The partial sums of a few columns for one row of the output, on the CPU.
class PartialSums {
public:
  PartialSums(Job& job, std::int32_t widest)
      : job_(job), in_(job.input()), widest_(widest), memory_(job.scratch((widest + 2) * stride + gap)) {}

  std::int64_t most_columns() const { return row_floats / in_.channels; }

  /// Moves on to the columns from `x` on.
  void start_at(std::int64_t x) {
    x_ = x;
    columns_ = std::min(most_columns(), in_.region.right() - x);
    std::ranges::fill(memory_, 0);
  }

  /// Where all discs are alike, each partial sum is the one for the next greater distance and a few more rows.
  template <class F>
  void sum_equal_discs(std::int64_t y, std::span<const std::int32_t> half_chords) const {
    const std::int64_t top = in_.region.y, bottom = in_.region.bottom() - 1;
    for_each_run<F>(floats(), [&](std::size_t i, auto sum) {
      const float* columns = in_.at(x_, top) + i;
      std::int64_t above = std::min(y, bottom), below = std::max(y + 1, top);
      for (std::int32_t distance = widest_; distance >= 0; --distance) {
        const std::int64_t first = std::max(y - half_chords[distance], top);
        const std::int64_t last = std::min(y + half_chords[distance], bottom);
        for (; above >= first; --above) sum.add_part(columns + (above - top) * in_.row_stride);
        for (; below <= last; ++below) sum.add_part(columns + (below - top) * in_.row_stride);
        sum.store(row(distance) + i);
      }
    });
  }

  /// Otherwise each pixel is added at the greatest distance that it reaches, and then passed on to the lesser ones.
  template <class F>
  void sum_own_discs(std::int64_t y, std::int32_t reach) const {
    std::ranges::fill(memory_, 0);
    const std::int64_t last = std::min(y + reach, in_.region.bottom() - 1);
    for (std::int64_t at = std::max(y - reach, in_.region.y); at <= last; ++at) {
      // A pixel that does not reach this row at all goes to a spare row after the last.
      std::array<float, row_floats> offsets;
      const float* squared_radii = job_.input(1).at(x_, at);
      for_each_vector<F>(columns_, [&](std::size_t i, std::size_t n) {
        const F rest = floor(F::load(squared_radii + i, n)) - static_cast<float>((at - y) * (at - y));
        const F distance = where(rest >= 0, min(sqrt(abs(rest)), widest_), widest_ + 1);
        from_bits(to_int_in_range(distance) * stride).store(&offsets[i]);
      });
      blur::with_channels(in_.channels, [&](auto channels) { add_pixels<channels>(in_.at(x_, at), offsets.data()); });
    }
    for_each_run<F>(floats(), [&](std::size_t i, auto sum) {
      for (std::int32_t distance = widest_; distance >= 0; --distance) {
        sum.add(row(distance) + i);
        sum.store(row(distance) + i);
      }
    });
  }

  /// Adds these columns' share to a row of the output. Each pixel gets its columns from left to right.
  template <class F>
  void add_to_output(std::int64_t y) const {
    const Floats& out = job_.output();
    const std::int64_t first = std::max(x_ - widest_, out.region.x);
    const std::int64_t end = std::min(x_ + columns_ + widest_, out.region.right());
    if (first >= end) return;
    const std::int64_t channels = in_.channels;
    float* to = out.at(first, y);
    for_each_run<F>((end - first) * channels, [&](std::size_t i, auto sum) {
      const std::int64_t column = first - x_ + static_cast<std::int64_t>(i) / channels;
      const std::int64_t least = std::max<std::int64_t>(-widest_, 1 - sum.size / channels - column);
      const std::int64_t most = std::min<std::int64_t>(widest_, columns_ - 1 - column);
      sum.add_part(to + i);
      for (std::int64_t dx = least; dx <= most; ++dx) sum.add(row(std::abs(dx)) + (column + dx) * channels);
      sum.store_part(to + i);
    });
  }

private:
  /// A run may overhang a row at either end, so a gap of zeros lies between the rows.
  static constexpr std::int64_t row_floats = 512, gap = vectors_together * 16, stride = row_floats + gap;

  float* row(std::int64_t distance) const { return memory_.data() + gap + distance * stride; }
  std::int64_t floats() const { return columns_ * in_.channels; }

  /// Each of `offsets` holds the bits of an integer.
  template <std::size_t Channels>
  void add_pixels(const float* __restrict pixels, const float* offsets) const {
    float* __restrict const sums = row(0);
    const std::int64_t columns = columns_;
#pragma GCC unroll 4
    for (std::int64_t column = 0; column < columns; ++column) {
      float* sum = sums + std::bit_cast<std::int32_t>(offsets[column]) + column * Channels;
      if constexpr (Channels == 4) {
        (Lanes<4>::load(sum) + Lanes<4>::load(pixels + column * Channels)).store(sum);
      } else {
        for (std::size_t channel = 0; channel < Channels; ++channel)
          sum[channel] += pixels[column * Channels + channel];
      }
    }
  }

  const Job& job_;
  ConstFloats in_;
  std::int32_t widest_;
  std::span<float> memory_;
  std::int64_t x_ = 0, columns_ = 0;
};

}  // namespace

DiscSums::DiscSums(const Wire& sources, const std::optional<Wire>& squared_radii, double radius, const Region& bounds)
    : inputs_{{sources, sources.format()}}, bounds_(bounds), reach_(static_cast<std::int32_t>(radius)) {
  if (squared_radii) inputs_.push_back({*squared_radii, squared_radii->format()});
  const Region& from = sources.bounds();
  const std::int64_t farthest = std::max(bounds.right() - from.x, from.right() - bounds.x) - 1;
  widest_ = static_cast<std::int32_t>(std::min<std::int64_t>(reach_, farthest));
  for (std::int32_t distance = 0; distance <= widest_; ++distance) {
    half_chords_.push_back(static_cast<std::int32_t>(std::sqrt(std::floor(radius * radius) - distance * distance)));
  }
}

AreaLayout DiscSums::layout() const {
  // The columns beside a job cost as much as its own, so a job must be several times as wide as a disc.
  constexpr std::int64_t least_width = 512, rows = 32;
  const Reading& sources = inputs_.front();
  return {.inputs = inputs_,
          .outputs = {{bounds_, sources.format, sources.wire.metadata()}},
          .work = (has_radii() ? 10.0 : 3.0) * (2 * reach_ + 1),
          .device_scratch_bytes = partial_sums_per_pixel * pixel_bytes(),
          .block = {std::max<std::int64_t>(least_width, 4 * reach_), rows, 1}};
}

Region DiscSums::needs(std::size_t /*input*/, const Region& output) const {
  // A device's scratch memory goes by the input. With these blank rows it always holds the partial sums of one row.
  const std::int64_t blank_rows = widest_ / partial_sums_per_pixel;
  return intersection(output.grown(reach_, reach_), inputs_.front().wire.bounds().grown(0, blank_rows));
}

void DiscSums::process(Job& job) const {
  const Floats& out = job.output();
  for (std::int64_t y = out.region.y; y < out.region.bottom(); ++y) std::fill_n(out.row(y), out.row_floats(), 0.0f);
  PartialSums sums{job, widest_};
  const Region& held = job.input().region;
  for (std::int64_t x = held.x; x < held.right(); x += sums.most_columns()) {
    throw_if_cancelled();
    sums.start_at(x);
    vectorised(job.simd(), [&]<class F>() {
      for (std::int64_t y = out.region.y; y < out.region.bottom(); ++y) {
        if (has_radii()) {
          sums.sum_own_discs<F>(y, reach_);
        } else {
          sums.sum_equal_discs<F>(y, half_chords_);
        }
        sums.add_to_output<F>(y);
      }
    });
  }
}

void DiscSums::cl_process(ClJob& job) const {
  // The rows are taken a few at a time, so that their partial sums stay in a GPU's cache.
  constexpr std::int64_t cached_bytes = 32 << 20;
  const Region out = job.region(), held = needs(0, out);
  const auto bytes = static_cast<std::int64_t>(pixel_bytes());
  const std::int64_t row_bytes = (widest_ + 1) * held.width * held.depth * bytes;
  const std::int64_t allowed_bytes = std::min(cached_bytes, held.pixels() * partial_sums_per_pixel * bytes);
  const auto batch = static_cast<std::int32_t>(std::clamp<std::int64_t>(allowed_bytes / row_bytes, 1, out.height));
  const ClBuffer sums = job.scratch(batch * row_bytes);
  const ClBuffer half_chords = job.table(std::as_bytes(std::span{half_chords_}));
  const std::array<std::int32_t, 4> box{static_cast<std::int32_t>(held.x), static_cast<std::int32_t>(held.y),
                                        static_cast<std::int32_t>(held.width), static_cast<std::int32_t>(held.height)};
  const auto kernel = [&](std::string_view name, std::int64_t columns) {
    return ClLaunch{.source = kernels::disc_sums,
                    .kernel = name,
                    .defines = {{"HAS_RADII", has_radii() ? 1 : 0}},
                    .items = {columns, batch, out.depth}};
  };
  for (std::int32_t first = 0; first < out.height; first += batch) {
    job.launch(kernel("sum_disc_columns", held.width), {box, first, batch, widest_, sums, half_chords, reach_});
    job.launch(kernel("sum_disc_rows", out.width), {box, first, batch, widest_, sums});
  }
}

}  // namespace kiln::defocus
