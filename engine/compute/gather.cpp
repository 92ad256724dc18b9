#include "engine/compute/gather.hpp"

#include "engine/tiles/edges.hpp"

#include <kiln/engine/cancellation.hpp>
#include <kiln/engine/parallel.hpp>

#include <algorithm>

namespace kiln {
namespace {

/// A run of columns in a wanted row that the edge rule maps to evenly spaced columns of the image.
struct ColumnRun {
  std::int64_t x = 0, length = 1;
  /// The image's column for the first of the run. It is empty if the run takes the edge's constant colour.
  std::optional<std::int64_t> source;
  /// From one column's source to the next: 1, 0 or -1.
  std::int64_t step = 0;
};

std::vector<ColumnRun> column_runs(Interval wanted, Interval bounds, Edge edge) {
  std::vector<ColumnRun> runs;
  for (std::int64_t x = wanted.start; x < wanted.end(); x += runs.back().length) {
    const auto source = [&](std::int64_t ahead) { return edge_source(x + ahead, bounds, edge); };
    ColumnRun& run = runs.emplace_back(ColumnRun{.x = x, .source = source(0)});
    if (run.source == x) {
      run.length = std::min(wanted.end(), bounds.end()) - x;
      run.step = 1;
      continue;
    }
    if (run.source) run.step = std::clamp<std::int64_t>(*source(1) - *run.source, -1, 1);
    const auto continues = [&] {
      return run.source ? source(run.length) == *run.source + run.length * run.step : !source(run.length);
    };
    while (x + run.length < wanted.end() && continues()) ++run.length;
  }
  return runs;
}

void repeat_pixel(const float* pixel, float* to, std::int64_t count, int channels) {
  for (std::int64_t x = 0; x < count; ++x) {
    for (int c = 0; c < channels; ++c) to[x * channels + c] = pixel[c];
  }
}

void reverse_pixels(float* row, std::int64_t count, int channels) {
  for (std::int64_t x = 0; x < count / 2; ++x) {
    std::swap_ranges(row + x * channels, row + (x + 1) * channels, row + (count - 1 - x) * channels);
  }
}

/// Converts parts of an image's rows. It remembers the last tile, as a search costs more than a short row.
class RowReader {
public:
  RowReader(const TiledImage& image, const Conversion& conversion, Simd simd, Scratch& scratch)
      : image_(image), convert_(conversion, simd, scratch), channels_(conversion.to().channels()) {}

  void read(Interval columns, std::int64_t y, std::int64_t z, float* to) {
    for (std::int64_t x = columns.start; x < columns.end();) {
      if (tile_ == nullptr || !tile_->region.contains({x, y, z, 1, 1, 1})) tile_ = &image_.tile_at(x, y, z).pixels;
      const std::int64_t count = std::min(columns.end(), tile_->region.right()) - x;
      convert_(tile_->at(x, y, z), reinterpret_cast<std::byte*>(to + (x - columns.start) * channels_), count);
      x += count;
    }
  }

private:
  const TiledImage& image_;
  Converter convert_;
  int channels_;
  const Pixels* tile_ = nullptr;
};

ConstFloats read_only(const Floats& floats) {
  return {floats.data, floats.region, floats.channels, floats.row_stride, floats.slice_stride};
}

/// A view of the wanted floats, unless they must be assembled.
std::optional<ConstFloats> floats_in_place(const TiledImage& image, const Region& wanted,
                                           const Conversion& conversion) {
  if (wanted.empty()) return ConstFloats{nullptr, wanted, conversion.to().channels()};
  const Tile* tile = conversion.is_copy() ? image.tile_around(wanted) : nullptr;
  if (tile == nullptr) return std::nullopt;
  return read_only(as_floats(tile->pixels.part(wanted)));
}

/// Fills `out` with its region of an image, converted and extended by the edge rule.
void assemble(const TiledImage& image, Edge edge, const Conversion& conversion, const Floats& out, Simd simd,
              Scratch& scratch) {
  const Region& wanted = out.region;
  const int channels = out.channels;
  const Axes bounds = axes_of(image.bounds);
  const std::vector<ColumnRun> runs = column_runs(axes_of(wanted)[0], bounds[0], edge);
  const std::array<float, 4> outside = edge_pixel(edge, conversion.to());
  RowReader rows{image, conversion, simd, scratch};
  CancellationCheck check;

  for (std::int64_t z = wanted.z; z < wanted.back(); ++z) {
    const auto source_z = edge_source(z, bounds[2], edge);
    for (std::int64_t y = wanted.y; y < wanted.bottom(); ++y) {
      check.after(wanted.width * channels);
      const auto source_y = edge_source(y, bounds[1], edge);
      for (const ColumnRun& run : runs) {
        float* to = out.at(run.x, y, z);
        if (!run.source || !source_y || !source_z) {
          repeat_pixel(outside.data(), to, run.length, channels);
          continue;
        }
        const std::int64_t span = (run.length - 1) * run.step;
        const Interval columns{*run.source + std::min<std::int64_t>(span, 0), std::abs(span) + 1};
        rows.read(columns, *source_y, *source_z, to);
        if (run.step == 0) repeat_pixel(to, to + channels, run.length - 1, channels);
        if (run.step < 0) reverse_pixels(to, run.length, channels);
      }
    }
  }
}

}  // namespace

Floats as_floats(const Pixels& pixels) {
  constexpr auto size = static_cast<std::ptrdiff_t>(sizeof(float));
  const auto channels = static_cast<int>(pixels.format.pixel_bytes() / size);
  return {reinterpret_cast<float*>(pixels.data), pixels.region, channels, pixels.row_stride / size,
          pixels.slice_stride / size};
}

Pixels as_pixels(const Floats& floats, const Format& format) {
  constexpr auto size = static_cast<std::ptrdiff_t>(sizeof(float));
  return {reinterpret_cast<std::byte*>(floats.data), floats.region, format, floats.row_stride * size,
          floats.slice_stride * size};
}

Floats scratch_floats(const Region& region, int channels, Scratch& scratch) {
  constexpr std::int64_t line = 64 / sizeof(float);  // The floats in one cache line.
  // Strides of an odd number of lines spread the rows and slices over all the cache's sets.
  const std::int64_t row_lines = divide_up(region.width * channels, line) | 1;
  const std::int64_t slice_lines = (row_lines * region.height) | 1;
  // That padding multiplies the size of short rows, and the budget does not count it. So very many are packed instead.
  constexpr std::int64_t least_lines_of_long_row = 8, most_uncounted_lines = (16 << 20) / 64;
  if (row_lines < least_lines_of_long_row && slice_lines * region.depth > most_uncounted_lines) {
    const std::int64_t row = region.width * channels, slice = row * region.height;
    return {scratch.floats(slice * region.depth), region, channels, row, slice};
  }
  return {scratch.floats(slice_lines * line * region.depth), region, channels, row_lines * line, slice_lines * line};
}

ConstFloats gather(const TiledImage& image, const Region& wanted, Edge edge, const Conversion& conversion, Simd simd,
                   Scratch& scratch) {
  if (const auto view = floats_in_place(image, wanted, conversion)) return *view;
  const Floats out = scratch_floats(wanted, conversion.to().channels(), scratch);
  assemble(image, edge, conversion, out, simd, scratch);
  return read_only(out);
}

ConstFloats gather_on_all_threads(const TiledImage& image, const Region& wanted, Edge edge,
                                  const Conversion& conversion, Simd simd, Scratch& scratch) {
  constexpr std::int64_t pixels_per_band = 1 << 16;
  if (const auto view = floats_in_place(image, wanted, conversion)) return *view;
  const Floats out = scratch_floats(wanted, conversion.to().channels(), scratch);
  const Grid bands{wanted, {wanted.width, divide_up(pixels_per_band, wanted.width), 1}};
  parallel_for(bands.size(), [&](std::size_t band) {
    Scratch own;
    assemble(image, edge, conversion, part_of(out, bands.tile(band)), simd, own);
  });
  return read_only(out);
}

}  // namespace kiln
