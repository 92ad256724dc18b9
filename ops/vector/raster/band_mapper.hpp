#pragma once

#include "ops/vector/raster/boundary.hpp"
#include "ops/vector/raster/drawing_outlines.hpp"
#include "ops/vector/raster/stacks.hpp"

#include <map>
#include <optional>
#include <span>
#include <unordered_map>
#include <vector>

namespace kiln::contour {

/// Turns the marks and groups that reach into a band into its runs. It goes from the topmost mark down, so that it can
/// pass over the tiles that opaque paint hides. One thread uses it for many bands, which saves allocations.
class BandMapper {
public:
  /// It leaves all but these tiles of the outlines' window empty.
  BandMapper(const Drawing& drawing, const Ramps& ramps, const DrawingOutlines& outlines, const TileBox& tiles);

  BandMap map(int band);

private:
  int columns() const { return static_cast<int>(outlines_.window().width / tile_side); }
  std::uint16_t depth() const { return static_cast<std::uint16_t>(open_groups_.size()); }

  void add_mark(const DrawingOutlines::BandMark& entry);
  const Outline& outline_of(std::uint32_t mark);
  Coat coat_of(const Mark& mark);
  void enter(std::optional<std::size_t> group);
  void open_group(std::size_t group);
  const std::vector<Span>& spans_of_clip(std::size_t clip);
  void find_spans(const Outline& outline, const ColumnSet& wanted, std::vector<Span>& spans);
  void find_spans_of_union(std::span<const Outline> outlines, std::vector<Span>& spans);
  void add_span(int column, std::size_t first_edge, std::vector<Span>& spans);

  const Drawing& drawing_;
  const Ramps& ramps_;
  const DrawingOutlines& outlines_;
  TileBox tiles_;
  TileCutter cutter_;
  BoundaryFinder finder_;
  Stacker stacker_;
  ColumnSet wanted_columns_;
  /// The deferred outlines that it has made and may need again.
  std::unordered_map<std::uint32_t, Outline> made_outlines_;

  int band_ = 0;
  /// The outermost comes first.
  std::vector<std::size_t> open_groups_;
  /// The columns in which the next mark can be seen, outside any group and then within each open one.
  std::vector<ColumnSet> visible_;
  std::map<std::size_t, std::vector<Span>> clip_spans_;
  std::vector<Span> mark_spans_;
  /// What the coats and the spans refer to.
  std::vector<Shading> shadings_;
  std::vector<TileEdge> edges_;
};

}  // namespace kiln::contour
