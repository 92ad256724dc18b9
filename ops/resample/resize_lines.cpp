#include "ops/resample/resize_lines.hpp"

#include <kiln/engine/vectorised.hpp>

#include <algorithm>

namespace kiln::resample {
namespace {

using Pixel = Lanes<floats_read_at_pixel>;

/// One output of each of several lines, whose sums do not wait for each other. `load(line, k)` gives the pixels under
/// tap k.
template <class F, int Lines, class Load>
std::array<F, Lines> filter_lines(const AxisWeights::Output& output, const Load& load) {
  const AxisWeights::Taps& taps = output.taps;
  const float* weights = output.weights;
  std::array<F, Lines> sums, least, most;
  const auto add_taps = [&](int start, int end) {
    for (int k = start; k < end; ++k) {
      for (int line = 0; line < Lines; ++line) sums[line] += load(line, k) * weights[k];
    }
  };
  if (taps.lobe_start == taps.lobe_end) {
    add_taps(0, taps.count);
    return sums;
  }

  add_taps(0, taps.lobe_start);
  for (int line = 0; line < Lines; ++line) least[line] = most[line] = load(line, taps.lobe_start);
  for (int k = taps.lobe_start; k < taps.lobe_end; ++k) {
    for (int line = 0; line < Lines; ++line) {
      const F value = load(line, k);
      sums[line] += value * weights[k];
      least[line] = min(least[line], value);
      most[line] = max(most[line], value);
    }
  }
  add_taps(taps.lobe_end, taps.count);
  for (int line = 0; line < Lines; ++line) sums[line] = clamp(sums[line], least[line], most[line]);
  return sums;
}

/// Stores the pixel that starts at float `at` of a row. Its spare lanes land on the next pixel, if there is one.
void store_pixel(const Pixel& pixel, float* row, std::size_t at, std::size_t row_floats) {
  pixel.store(row + at, std::min(row_floats - at, Pixel::count));
}

}  // namespace

void resize_band_down(const ConstFloats& from, const Floats& to, AxisOutputs rows, std::int64_t corner, Simd simd) {
  std::array<const float*, band_rows> tops{};
  for (std::size_t row = 0; row < rows.size(); ++row) tops.at(row) = from.row(corner + rows[row].taps.first);

  vectorised(simd, [&]<class F>() {
    // All the rows of one narrow strip are made in turn, so the input that they share stays in the nearest cache.
    const auto make_strip = [&]<int Vectors>(std::size_t start, std::size_t lanes) {
      float* result = to.data + start;
      for (std::size_t row = 0; row < rows.size(); ++row, result += to.row_stride) {
        const std::array sums = filter_lines<F, Vectors>(rows[row], [&](int vector, int k) {
          return F::load(tops[row] + k * from.row_stride + start + vector * F::count, lanes);
        });
        for (int vector = 0; vector < Vectors; ++vector) sums[vector].store(result + vector * F::count, lanes);
      }
    };
    constexpr int strip_vectors = 4;
    constexpr std::size_t strip = strip_vectors * F::count;
    const std::size_t rest = to.row_floats() % strip, whole = to.row_floats() - rest;
    for (std::size_t start = 0; start < whole; start += strip)
      make_strip.template operator()<strip_vectors>(start, F::count);
    for_each_vector<F>(rest, [&](std::size_t i, std::size_t n) { make_strip.template operator()<1>(whole + i, n); });
  });
}

void resize_band_across(const ConstFloats& from, const Floats& to, AxisOutputs columns, std::int64_t corner,
                        Simd simd) {
  // A band of fewer rows makes its last row several times.
  std::array<const float*, band_rows> sources{};
  std::array<float*, band_rows> results{};
  for (int row = 0; row < band_rows; ++row) {
    sources.at(row) = from.row(std::min(to.region.y + row, to.region.bottom() - 1));
    results.at(row) = to.row(std::min(to.region.y + row, to.region.bottom() - 1));
  }

  vectorised(simd, [&]<class F>() {
    const std::size_t channels = to.channels, row_floats = to.row_floats();
    for (std::size_t column = 0; column < columns.size(); ++column) {
      const std::size_t start = (corner + columns[column].taps.first - from.region.x) * channels;
      const std::array sums = filter_lines<Pixel, band_rows>(
          columns[column], [&](int row, std::size_t k) { return Pixel::load(sources[row] + start + k * channels); });
      for (int row = 0; row < band_rows; ++row) store_pixel(sums[row], results[row], column * channels, row_floats);
    }
  });
}

void copy_nearest(const ConstFloats& from, const Floats& to, AxisOutputs columns, AxisOutputs rows,
                  const Region& bounds) {
  float* result = to.data;
  for (std::size_t row = 0; row < rows.size(); ++row, result += to.row_stride) {
    if (row > 0 && rows[row].taps.first == rows[row - 1].taps.first) {
      std::copy_n(result - to.row_stride, to.row_floats(), result);
      continue;
    }
    const float* source = from.row(bounds.y + rows[row].taps.first);
    for (std::size_t column = 0; column < columns.size(); ++column) {
      const std::int64_t x = bounds.x + columns[column].taps.first;
      store_pixel(Pixel::load(source + (x - from.region.x) * from.channels), result, column * to.channels,
                  to.row_floats());
    }
  }
}

}  // namespace kiln::resample
