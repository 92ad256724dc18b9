#include "ops/vector/raster/tile_map.hpp"

#include "ops/vector/raster/outlines.hpp"
#include "ops/vector/raster/stacks.hpp"

#include <kiln/engine/error.hpp>
#include <kiln/engine/parallel.hpp>

#include <map>
#include <utility>

namespace kiln::contour {
namespace {

/// Numbers the shapes of a drawing: those of its marks, and then those of each clip.
struct ShapeList {
  explicit ShapeList(const Drawing& drawing) {
    for (const Mark& mark : drawing.marks) shapes.push_back(&mark.shape);
    for (const auto& clip : drawing.clips) {
      clip_starts.push_back(shapes.size());
      for (const Shape& shape : clip) shapes.push_back(&shape);
    }
    clip_starts.push_back(shapes.size());
  }

  std::vector<const Shape*> shapes;
  std::vector<std::size_t> clip_starts;
};

/// Turns the marks and groups that reach into one band into its runs.
class BandMapper {
public:
  BandMapper(const Drawing& drawing, const ShapeList& list, const Outlines& outlines, std::size_t band, int columns)
      : drawing_(drawing), list_(list), outlines_(outlines), band_(band), columns_(columns), cutter_(columns) {}

  TileMap map() {
    for (const std::size_t shape : outlines_.shapes_in(band_)) {
      if (shape >= drawing_.marks.size()) break;
      const Mark& mark = drawing_.marks[shape];
      enter(mark.group);
      coats_.push_back({{.paint = mark.paint, .depth = depth()}, spans_of(shape)});
    }
    enter(std::nullopt);
    return stack_coats(coats_, cutter_.edges(), columns_);
  }

private:
  std::uint16_t depth() const { return static_cast<std::uint16_t>(open_.size()); }

  std::vector<Span> spans_of(std::size_t shape) {
    return cutter_.cut(outlines_.edges_in(band_, shape), list_.shapes[shape]->interior);
  }

  /// Closes and opens groups until this is the innermost.
  void enter(std::optional<std::size_t> group) {
    std::vector<std::size_t> wanted;
    for (; group; group = drawing_.groups[*group].parent) wanted.insert(wanted.begin(), *group);
    while (open_.size() > wanted.size() || (!open_.empty() && open_.back() != wanted[open_.size() - 1])) {
      const Group& closed = drawing_.groups[open_.back()];
      open_.pop_back();
      coats_.push_back({{.paint = {.alpha = closed.opacity}, .depth = depth(), .closes_group = 1},
                        closed.clip ? clip_spans(*closed.clip) : std::vector<Span>{{0, columns_}}});
    }
    open_ = std::move(wanted);
  }

  const std::vector<Span>& clip_spans(std::size_t clip) {
    const auto [entry, is_new] = clips_.try_emplace(clip);
    const std::size_t first = list_.clip_starts[clip], end = list_.clip_starts[clip + 1];
    if (is_new) entry->second = end == first + 1 ? spans_of(first) : spans_of_union(first, end);
    return entry->second;
  }

  std::vector<Span> spans_of_union(std::size_t first, std::size_t end) {
    Sweep sweep;
    std::vector<BandEdge> all;
    for (std::size_t shape = first; shape < end; ++shape) {
      const std::vector<BandEdge> edges = outlines_.edges_in(band_, shape);
      const auto boundary = sweep.boundary(edges, list_.shapes[shape]->interior, 1'000'000 + 16 * edges.size());
      if (!boundary) throw Error("a clip path of several shapes crosses itself too often");
      all.insert(all.end(), boundary->begin(), boundary->end());
    }
    return cutter_.cut(all, {});
  }

  const Drawing& drawing_;
  const ShapeList& list_;
  const Outlines& outlines_;
  std::size_t band_;
  int columns_;
  SpanCutter cutter_;
  std::vector<std::size_t> open_;
  std::vector<Coat> coats_;
  std::map<std::size_t, std::vector<Span>> clips_;
};

std::vector<TileMap> map_bands(const Drawing& drawing, const Region& window) {
  const ShapeList list{drawing};
  const Outlines outlines{list.shapes, window};
  std::vector<TileMap> bands(window.height / tile_side);
  parallel_for(bands.size(), [&](std::size_t band) {
    bands[band] = BandMapper{drawing, list, outlines, band, static_cast<int>(window.width / tile_side)}.map();
  });
  return bands;
}

void append_band(TileMap& map, const TileMap& band) {
  map.bands.push_back(static_cast<std::uint32_t>(map.runs.size()));
  for (Run run : band.runs) {
    run.first_layer += map.layers.size();
    map.runs.push_back(run);
  }
  for (Layer layer : band.layers) {
    layer.first_edge += map.edges.size();
    map.layers.push_back(layer);
  }
  map.edges.insert(map.edges.end(), band.edges.begin(), band.edges.end());
}

}  // namespace

Region rounded_out(const Region& region, std::int64_t side) {
  if (region.empty()) return {};
  const auto down = [&](std::int64_t at) { return at - (at % side + side) % side; };
  const std::int64_t x = down(region.x), y = down(region.y);
  return {x, y, 0, down(region.right() - 1) + side - x, down(region.bottom() - 1) + side - y};
}

TileMap map_tiles(const Drawing& drawing, const Region& window) {
  std::vector<TileMap> bands = map_bands(drawing, window);
  std::size_t layers = 0, edges = 0;
  for (const TileMap& band : bands) {
    layers += band.layers.size();
    edges += band.edges.size();
  }

  TileMap map{.window = window};
  map.layers.reserve(layers);
  map.edges.reserve(edges);
  for (TileMap& band : bands) append_band(map, std::exchange(band, {}));
  map.bands.push_back(static_cast<std::uint32_t>(map.runs.size()));
  map.runs.push_back({.first_layer = static_cast<std::uint32_t>(layers)});
  return map;
}

}  // namespace kiln::contour
