#include "engine/compute/gather.hpp"

#include "engine/tiles/edges.hpp"

#include <kiln/engine/cancellation.hpp>
#include <kiln/engine/parallel.hpp>

#include <algorithm>

namespace kiln {
namespace {

void repeat_pixel(const float* pixel, float* to, std::int64_t count, int channels) {
  for (int c = 0; c < channels; ++c) {
    const float sample = pixel[c];
    for (std::int64_t x = 0; x < count; ++x) to[x * channels + c] = sample;
  }
}

void reverse_pixels(float* row, std::int64_t count, int channels) {
  for (std::int64_t x = 0; x < count / 2; ++x) {
    std::swap_ranges(row + x * channels, row + (x + 1) * channels, row + (count - 1 - x) * channels);
  }
}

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

/// The distances between the rows of `scratch_floats`, and between its slices, in floats.
std::pair<std::int64_t, std::int64_t> scratch_strides(const Region& region, int channels) {
  constexpr std::int64_t line = 64 / sizeof(float);  // The floats in one cache line.
  // Strides of an odd number of lines spread the rows and slices over all the cache's sets.
  const std::int64_t row_lines = divide_up(region.width * channels, line) | 1;
  const std::int64_t slice_lines = (row_lines * region.height) | 1;
  // That padding multiplies the size of short rows. So very many of those are packed instead.
  constexpr std::int64_t least_lines_of_long_row = 8, most_padded_lines = (16 << 20) / 64;
  if (row_lines < least_lines_of_long_row && slice_lines * region.depth > most_padded_lines) {
    return {region.width * channels, region.width * channels * region.height};
  }
  return {row_lines * line, slice_lines * line};
}

/// Fills `out` with its region of an image, converted and extended by the edge rule.
void assemble(const TiledImage& image, Edge edge, const Conversion& conversion, const Floats& out, Simd simd,
              Scratch& scratch) {
  const Region& wanted = out.region;
  RowGatherer rows{image, axes_of(wanted)[0], edge, conversion, simd, scratch};
  CancellationCheck check;
  for (std::int64_t z = wanted.z; z < wanted.back(); ++z) {
    for (std::int64_t y = wanted.y; y < wanted.bottom(); ++y) {
      check.after(wanted.width * out.channels);
      rows.assemble(y, z, out.row(y, z));
    }
  }
}

}  // namespace

RowGatherer::RowGatherer(const TiledImage& image, Interval columns, Edge edge, const Conversion& conversion, Simd simd,
                         Scratch& scratch)
    : image_(image),
      bounds_(axes_of(image.bounds)),
      columns_(columns),
      edge_(edge),
      runs_(column_runs(columns, bounds_[0], edge)),
      outside_(edge_pixel(edge, conversion.to())),
      converter_(conversion, simd, scratch),
      channels_(conversion.to().channels()) {}

std::vector<RowGatherer::ColumnRun> RowGatherer::column_runs(Interval wanted, Interval bounds, Edge edge) {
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

[[gnu::flatten]] void RowGatherer::assemble(std::int64_t y, std::int64_t z, float* to) {
  const bool is_stored = move_inside(y, z);
  for (const ColumnRun& run : runs_) {
    float* first = to + (run.x - columns_.start) * channels_;
    if (!run.source || !is_stored) {
      repeat_pixel(outside_.data(), first, run.length, channels_);
      continue;
    }
    const std::int64_t span = (run.length - 1) * run.step;
    convert({*run.source + std::min<std::int64_t>(span, 0), std::abs(span) + 1}, y, z, first);
    if (run.step == 0) repeat_pixel(first, first + channels_, run.length - 1, channels_);
    if (run.step < 0) reverse_pixels(first, run.length, channels_);
  }
}

const float* RowGatherer::row(std::int64_t y, std::int64_t z, float* spare) {
  if (converter_.conversion().is_copy()) {
    const std::span<const std::byte> inside = stored(y, z);
    if (inside.size() == columns_.length * channels_ * sizeof(float)) {
      return reinterpret_cast<const float*>(inside.data());
    }
  }
  assemble(y, z, spare);
  return spare;
}

[[gnu::flatten]] std::span<const std::byte> RowGatherer::stored(std::int64_t y, std::int64_t z) {
  const std::int64_t start = std::max(columns_.start, bounds_[0].start);
  const std::int64_t end = std::min(columns_.end(), bounds_[0].end());
  if (start >= end || !move_inside(y, z)) return {};
  const Pixels& tile = tile_at(start, y, z);
  return {tile.at(start, y, z), (std::min(end, tile.region.right()) - start) * tile.format.pixel_bytes()};
}

/// Moves a row to the one that the edge rule reads for it, and returns false if the rule gives a constant instead.
bool RowGatherer::move_inside(std::int64_t& y, std::int64_t& z) const {
  const auto move = [&](std::int64_t& at, Interval bounds) {
    // The usual case is tested here, because the call would cost as much as a short row.
    if (at >= bounds.start && at < bounds.end()) return true;
    const std::optional<std::int64_t> source = edge_source(at, bounds, edge_);
    at = source.value_or(at);
    return source.has_value();
  };
  return move(y, bounds_[1]) && move(z, bounds_[2]);
}

const Pixels& RowGatherer::tile_at(std::int64_t x, std::int64_t y, std::int64_t z) {
  if (tile_ == nullptr || !tile_->region.contains({x, y, z, 1, 1, 1})) tile_ = &image_.tile_at(x, y, z).pixels;
  return *tile_;
}

void RowGatherer::convert(Interval columns, std::int64_t y, std::int64_t z, float* to) {
  for (std::int64_t x = columns.start; x < columns.end();) {
    const Pixels& tile = tile_at(x, y, z);
    const std::int64_t count = std::min(columns.end(), tile.region.right()) - x;
    converter_(tile.at(x, y, z), reinterpret_cast<std::byte*>(to + (x - columns.start) * channels_), count);
    x += count;
  }
}

Floats as_floats(const Pixels& pixels) {
  constexpr auto size = static_cast<std::ptrdiff_t>(sizeof(float));
  const auto channels = static_cast<int>(pixels.format.pixel_bytes() / size);
  return {reinterpret_cast<float*>(pixels.data), pixels.region, channels, pixels.row_stride / size,
          pixels.slice_stride / size};
}

Floats scratch_floats(const Region& region, int channels, Scratch& scratch) {
  const auto [row, slice] = scratch_strides(region, channels);
  return {scratch.floats(slice * region.depth), region, channels, row, slice};
}

double bytes_of_scratch_floats(const Region& region, int channels) {
  // The strides of a larger region could overflow, and no budget has room for it anyway.
  constexpr double most_pixels = 0x1p48;
  if (region.empty() || volume_of(region) > most_pixels) return volume_of(region) * channels * sizeof(float);
  return static_cast<double>(scratch_strides(region, channels).second * region.depth) * sizeof(float);
}

Grid bands_for_threads(const Region& region) {
  constexpr std::int64_t pixels_per_band = 1 << 16;
  const std::int64_t rows = divide_up(pixels_per_band, region.width);
  return {region, {region.width, rows, std::max<std::int64_t>(rows / region.height, 1)}};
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
  if (const auto view = floats_in_place(image, wanted, conversion)) return *view;
  const Floats out = scratch_floats(wanted, conversion.to().channels(), scratch);
  const Grid bands = bands_for_threads(wanted);
  parallel_for(bands.size(), [&](std::size_t band) {
    Scratch own;
    assemble(image, edge, conversion, part_of(out, bands.tile(band)), simd, own);
  });
  return read_only(out);
}

}  // namespace kiln
