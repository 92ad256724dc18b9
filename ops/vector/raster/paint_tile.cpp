#include "ops/vector/raster/paint_tile.hpp"

#include "ops/vector/raster/coverage.hpp"
#include "ops/vector/raster/shade_tile.hpp"

#include <kiln/engine/vectorised.hpp>

#include <algorithm>
#include <cstring>
#include <utility>

namespace kiln::contour {
namespace {

/// Whole rows of a tile, of interleaved pixels. With a stride of 0, one row stands for all.
template <class Float>
struct TileRows {
  Float* first;
  std::ptrdiff_t stride;

  Float* operator[](int row) const { return first + row * stride; }
};

/// One layer's work on some rows of a tile.
struct Blending {
  TileRows<const float> coverage, below;
  TileRows<float> result;
  int rows = 0;
};

/// Loads a vector, and gives each lane the one that `Source` picks for it.
template <class F, auto Source>
F load_shuffled(const float* from) {
  typename detail::Vectors<F::count>::Floats loaded;
  std::memcpy(&loaded, from, sizeof loaded);
  return [&]<std::size_t... Lane>(std::index_sequence<Lane...>) {
    return F{__builtin_shufflevector(loaded, loaded, Source(Lane)...)};
  }
  (std::make_index_sequence<F::count>{});
}

/// `F::count` pixels fill one vector for each channel. This blends the vector of that number.
template <class F, std::size_t Channels, std::size_t Vector>
void blend_vector(const float* coverage, const F& samples, float alpha, const float* below, float* result) {
  const F covered = load_shuffled<F, [](std::size_t lane) { return (Vector * F::count + lane) / Channels; }>(coverage);
  const F kept = 1 - covered * alpha;
  // Opaque paint hides even a NaN.
  (covered * samples + where(kept == 0, 0, kept * F::load(below + Vector * F::count)))
      .store(result + Vector * F::count);
}

template <class F, std::size_t... Vector>
void blend_paint(const Blending work, const float* row_of_samples, float alpha,
                 std::index_sequence<Vector...> /*all*/) {
  constexpr std::size_t channels = sizeof...(Vector);
  const std::array<F, channels> samples{F::load(row_of_samples + Vector * F::count)...};
  for (int row = 0; row < work.rows; ++row) {
    for (std::size_t x = 0; x < tile_side; x += F::count) {
      (blend_vector<F, channels, Vector>(work.coverage[row] + x, samples[Vector], alpha, work.below[row] + x * channels,
                                         work.result[row] + x * channels),
       ...);
    }
  }
}

/// As `blend_vector`, for colours in RGBA that differ from pixel to pixel.
template <class F, std::size_t Vector>
void blend_colour_vector(const float* coverage, const float* colours, float opacity, const float* below,
                         float* result) {
  constexpr std::size_t first = Vector * F::count;
  const F shown = load_shuffled<F, [](std::size_t lane) { return (first + lane) / 4; }>(coverage) * opacity;
  const F alpha = load_shuffled<F, [](std::size_t lane) { return lane | 3U; }>(colours + first);
  (F::load(colours + first) * shown + F::load(below + first) * (1 - shown * alpha)).store(result + first);
}

template <class F, std::size_t... Vector>
void blend_colour_rows(const Blending work, TileRows<const float> colours, float opacity,
                       std::index_sequence<Vector...> /*all*/) {
  for (int row = 0; row < work.rows; ++row) {
    for (std::size_t x = 0; x < tile_side; x += F::count) {
      (blend_colour_vector<F, Vector>(work.coverage[row] + x, colours[row] + 4 * x, opacity, work.below[row] + 4 * x,
                                      work.result[row] + 4 * x),
       ...);
    }
  }
}

/// Lays down a group or a gradient. A drawing that has either is in RGBA.
void blend_colours(const Blending& work, TileRows<const float> colours, float opacity, Simd simd) {
  vectorised(simd, [&]<class F>() { blend_colour_rows<F>(work, colours, opacity, std::make_index_sequence<4>{}); });
}

template <int Channels>
class TilePainter {
public:
  TilePainter(const TileMap& map, const Region& part, const Canvas& canvas)
      : map_(map),
        canvas_(canvas),
        part_(part),
        left_(static_cast<int>((part.x - map.window.x) % tile_side)),
        top_(static_cast<int>((part.y - map.window.y) % tile_side)),
        rows_(static_cast<int>(part.height)) {}

  void paint(std::span<const Layer> layers) {
    Row colour;
    if (is_plain_colour(map_, layers.front(), canvas_)) {
      colour = row_of(map_.coats[layers.front().coat].paint);
      painted_[0] = {colour.data(), 0};
      layers = layers.subspan(1);
    } else {
      painted_[0] = input();
    }
    // A tile that is only partly wanted is painted whole, so that every pixel meets the same instructions.
    const TileRows<float> output{canvas_.output.at(part_.x, part_.y), canvas_.output.row_stride};
    for (const Layer& layer : layers) add(layer, has_whole_rows() && &layer == &layers.back() ? &output : nullptr);
    for (int row = 0; row < rows_ && !has_whole_rows(); ++row) {
      std::copy_n(painted_[0][row] + left_ * Channels, part_.width * Channels, output[row]);
    }
  }

private:
  using Row = std::array<float, tile_side * Channels>;
  static constexpr Row transparent{};
  static constexpr std::array<float, tile_side> covered{1, 1, 1, 1, 1, 1, 1, 1, 1, 1, 1, 1, 1, 1, 1, 1};

  static Row row_of(const Paint& paint) {
    Row row;
    for (int x = 0; x < tile_side; ++x) std::copy_n(paint.samples.begin(), Channels, &row[x * Channels]);
    return row;
  }

  bool has_whole_rows() const { return part_.width == tile_side; }

  TileRows<float> scratch(int depth) const {
    return {canvas_.scratch.data() + depth * tile_side * tile_side * Channels, tile_side * Channels};
  }

  TileRows<const float> input() const {
    if (canvas_.input == nullptr) return {transparent.data(), 0};
    const TileRows<const float> wanted{canvas_.input->at(part_.x, part_.y), canvas_.input->row_stride};
    if (has_whole_rows()) return wanted;
    const TileRows<float> whole = scratch(0);
    std::fill_n(whole.first, rows_ * whole.stride, 0.0f);
    for (int row = 0; row < rows_; ++row)
      std::copy_n(wanted[row], part_.width * Channels, whole[row] + left_ * Channels);
    return {whole.first, whole.stride};
  }

  TileRows<const float> coverage_of(const Layer& layer) {
    const std::span<const TileEdge> boundary = map_.edges_of(layer);
    if (boundary.empty()) return {covered.data(), 0};
    find_coverage(boundary, top_, top_ + rows_, canvas_.simd, coverage_);
    return {coverage_[top_].data(), tile_side};
  }

  /// The result goes to scratch memory unless an output is given.
  void add(const Layer& layer, const TileRows<float>* output) {
    const Coat& coat = map_.coats[layer.coat];
    while (depth_ < coat.depth) painted_[++depth_] = {transparent.data(), 0};
    depth_ = coat.depth;
    const Blending work{coverage_of(layer), painted_[depth_], output != nullptr ? *output : scratch(depth_), rows_};
    if (coat.source == Coat::Source::group) {
      blend_colours(work, painted_[depth_ + 1], coat.paint.alpha, canvas_.simd);
    } else if (coat.source == Coat::Source::gradient) {
      const TileArea area{static_cast<int>(part_.x) - left_, top_, rows_};
      shade_tile(map_.shadings[coat.shading], canvas_.segments, area, canvas_.simd, colours_);
      blend_colours(work, {colours_.data(), 4 * tile_side}, coat.paint.alpha, canvas_.simd);
    } else {
      const Row samples = row_of(coat.paint);
      vectorised(canvas_.simd, [&]<class F>() {
        blend_paint<F>(work, samples.data(), coat.paint.alpha, std::make_index_sequence<Channels>{});
      });
    }
    painted_[depth_] = {work.result.first, work.result.stride};
  }

  const TileMap& map_;
  const Canvas& canvas_;
  const Region& part_;
  /// Where the part lies within the tile.
  int left_, top_, rows_;
  /// What has been painted so far outside any group, and in each open one.
  std::array<TileRows<const float>, Drawing::deepest + 1> painted_;
  int depth_ = 0;
  alignas(64) Coverage coverage_;
  alignas(64) TileColours colours_;
};

}  // namespace

bool is_plain_colour(const TileMap& map, const Layer& first, const Canvas& canvas) {
  const Coat& coat = map.coats[first.coat];
  return first.edge_count == 0 && coat.depth == 0 && coat.source == Coat::Source::colour &&
         (canvas.input == nullptr || coat.is_opaque);
}

void paint_tile(const TileMap& map, std::span<const Layer> layers, const Region& part, const Canvas& canvas) {
  switch (canvas.output.channels) {
    case 1:
      return TilePainter<1>{map, part, canvas}.paint(layers);
    case 2:
      return TilePainter<2>{map, part, canvas}.paint(layers);
    case 3:
      return TilePainter<3>{map, part, canvas}.paint(layers);
    default:
      return TilePainter<4>{map, part, canvas}.paint(layers);
  }
}

}  // namespace kiln::contour
