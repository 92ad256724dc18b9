#include "ops/vector/raster/paint_tile.hpp"

#include <algorithm>
#include <cstring>

#undef HWY_TARGET_INCLUDE
#define HWY_TARGET_INCLUDE "ops/vector/raster/paint_tile.cpp"
#include <hwy/foreach_target.h>
#include <hwy/highway.h>

#include <kiln/engine/highway.hpp>

HWY_BEFORE_NAMESPACE();
namespace kiln::contour::HWY_NAMESPACE {

namespace hn = hwy::HWY_NAMESPACE;

/// A surface holds each channel of a tile in a plane of its own.
constexpr int plane = tile_side * tile_side, surface_floats = 4 * plane;
constexpr hn::CappedTag<float, tile_side> floats;

/// Sums a row of cells into areas. The compiler's own vectors have four lanes even where Highway's have one.
HWY_INLINE void sum_row(const std::uint32_t* cells, std::int32_t* areas) {
  using Four [[gnu::vector_size(16)]] = std::uint32_t;
  Four sums{};
  for (int x = 0; x < tile_side; x += 4) {
    Four next;
    std::memcpy(&next, cells + x, sizeof next);
    next += __builtin_shufflevector(Four{}, next, 3, 4, 5, 6);
    next += __builtin_shufflevector(Four{}, next, 2, 3, 4, 5);
    sums = next + sums[3];
    std::memcpy(areas + x, &sums, sizeof sums);
  }
}

template <int channels>
class TilePainter {
public:
  TilePainter(const Tile& tile, const Canvas& canvas)
      : tile_(tile),
        canvas_(canvas),
        top_(static_cast<int>(tile.wanted.y - tile.y)),
        bottom_(top_ + static_cast<int>(tile.wanted.height)),
        surface_(canvas.scratch.data()) {}

  void paint() {
    canvas_.input == nullptr ? clear() : read();
    int depth = 0;
    for (const Layer& layer : tile_.layers) {
      for (; depth < layer.depth; ++depth) {
        surface_ += surface_floats;
        clear();
      }
      cover(layer);
      if (layer.closes_group != 0) {
        --depth;
        surface_ -= surface_floats;
        blend_group(layer.paint.alpha);
      } else {
        blend(layer.paint);
      }
    }
    write();
  }

private:
  void clear() { std::fill_n(surface_, channels * plane, 0.0f); }

  void cover(const Layer& layer) {
    if (layer.edge_count == 0) return coverage_.fill(1);
    Cells cells{};
    accumulate(tile_.edges.subspan(layer.first_edge, layer.edge_count), top_, bottom_, cells);
    alignas(64) std::array<std::int32_t, plane> areas;
    for (int row = top_; row < bottom_; ++row) sum_row(cells[row].data(), &areas[row * tile_side]);
    for (int i = top_ * tile_side; i < bottom_ * tile_side; i += hn::Lanes(floats)) {
      const auto area = hn::ConvertTo(floats, hn::Load(hn::RebindToSigned<decltype(floats)>{}, &areas[i]));
      const auto covered = hn::Mul(area, hn::Set(floats, 1 / whole_pixel));
      hn::Store(hn::Min(hn::Max(covered, hn::Zero(floats)), hn::Set(floats, 1)), floats, &coverage_[i]);
    }
  }

  void blend(const Paint paint) {
    float* const surface = surface_;
    for (int i = top_ * tile_side, end = bottom_ * tile_side; i < end; i += hn::Lanes(floats)) {
      const auto covered = hn::Load(floats, &coverage_[i]);
      const auto kept = hn::NegMulAdd(covered, hn::Set(floats, paint.alpha), hn::Set(floats, 1));
      // Opaque paint hides even a NaN.
      const auto hidden = hn::Eq(kept, hn::Zero(floats));
      for (int c = 0; c < channels; ++c) {
        const auto below = hn::IfThenZeroElse(hidden, hn::Load(floats, surface + c * plane + i));
        hn::Store(hn::MulAdd(covered, hn::Set(floats, paint.samples[c]), hn::Mul(kept, below)), floats,
                  surface + c * plane + i);
      }
    }
  }

  void blend_group(float opacity) {
    const float* const group = surface_ + surface_floats;
    for (int i = top_ * tile_side; i < bottom_ * tile_side; i += hn::Lanes(floats)) {
      const auto shown = hn::Mul(hn::Load(floats, &coverage_[i]), hn::Set(floats, opacity));
      const auto kept = hn::NegMulAdd(shown, hn::Load(floats, group + (channels - 1) * plane + i), hn::Set(floats, 1));
      for (int at = i; at < channels * plane; at += plane) {
        const auto below = hn::Mul(kept, hn::Load(floats, surface_ + at));
        hn::Store(hn::MulAdd(shown, hn::Load(floats, group + at), below), floats, surface_ + at);
      }
    }
  }

  // A row that is only partly wanted goes by way of `row_`, so that every pixel meets the same instructions.
  bool whole_rows() const { return tile_.wanted.width == tile_side; }
  float* wanted_in_row() { return &row_[(tile_.wanted.x - tile_.x) * channels]; }

  void read() {
    for (int y = top_; y < bottom_; ++y) {
      const float* const pixels = canvas_.input->at(tile_.wanted.x, tile_.y + y);
      if (!whole_rows()) std::copy_n(pixels, tile_.wanted.width * channels, wanted_in_row());
      split(whole_rows() ? pixels : row_.data(), surface_ + y * tile_side);
    }
  }

  void write() {
    for (int y = top_; y < bottom_; ++y) {
      float* const pixels = canvas_.output.at(tile_.wanted.x, tile_.y + y);
      interleave(surface_ + y * tile_side, whole_rows() ? pixels : row_.data());
      if (!whole_rows()) std::copy_n(wanted_in_row(), tile_.wanted.width * channels, pixels);
    }
  }

  static void split(const float* pixels, float* planes) {
    for (int x = 0; x < tile_side; x += hn::Lanes(floats)) {
      hn::Vec<decltype(floats)> v[channels];
      if constexpr (channels == 1) v[0] = hn::LoadU(floats, pixels + x);
      if constexpr (channels == 2) hn::LoadInterleaved2(floats, pixels + 2 * x, v[0], v[1]);
      if constexpr (channels == 3) hn::LoadInterleaved3(floats, pixels + 3 * x, v[0], v[1], v[2]);
      if constexpr (channels == 4) hn::LoadInterleaved4(floats, pixels + 4 * x, v[0], v[1], v[2], v[3]);
      for (int c = 0; c < channels; ++c) hn::Store(v[c], floats, planes + c * plane + x);
    }
  }

  static void interleave(const float* planes, float* pixels) {
    for (int x = 0; x < tile_side; x += hn::Lanes(floats)) {
      hn::Vec<decltype(floats)> v[channels];
      for (int c = 0; c < channels; ++c) v[c] = hn::Load(floats, planes + c * plane + x);
      if constexpr (channels == 1) hn::StoreU(v[0], floats, pixels + x);
      if constexpr (channels == 2) hn::StoreInterleaved2(v[0], v[1], floats, pixels + 2 * x);
      if constexpr (channels == 3) hn::StoreInterleaved3(v[0], v[1], v[2], floats, pixels + 3 * x);
      if constexpr (channels == 4) hn::StoreInterleaved4(v[0], v[1], v[2], v[3], floats, pixels + 4 * x);
    }
  }

  const Tile& tile_;
  const Canvas& canvas_;
  int top_, bottom_;
  /// That of the innermost open group.
  float* surface_;
  alignas(64) std::array<float, plane> coverage_;
  std::array<float, tile_side * channels> row_{};
};

void paint_tile(const Tile& tile, const Canvas& canvas) {
  switch (canvas.output.channels) {
    case 1:
      return TilePainter<1>{tile, canvas}.paint();
    case 2:
      return TilePainter<2>{tile, canvas}.paint();
    case 3:
      return TilePainter<3>{tile, canvas}.paint();
    default:
      return TilePainter<4>{tile, canvas}.paint();
  }
}

}  // namespace kiln::contour::HWY_NAMESPACE
HWY_AFTER_NAMESPACE();

#if HWY_ONCE
namespace kiln::contour {

void paint_tile(const Tile& tile, const Canvas& canvas) { KILN_SIMD(canvas.simd, paint_tile)(tile, canvas); }

}  // namespace kiln::contour
#endif
