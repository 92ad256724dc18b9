#pragma once

#include "ops/vector/raster/sweep.hpp"

#include <cstdint>
#include <span>
#include <vector>

namespace kiln::contour {

/// Neighbouring tiles of a band that a shape covers alike.
struct Span {
  /// In tiles.
  int first = 0, end = 0;
  /// The boundary within each of them, which needs no other tile. With no edges the tiles are wholly covered.
  std::uint32_t first_edge = 0, edge_count = 0;
};

/// Cuts the shapes of one band into spans.
class SpanCutter {
public:
  explicit SpanCutter(int columns) : columns_(columns) {}

  /// The spans that a shape's edges cover, from left to right.
  std::vector<Span> cut(std::span<const BandEdge> edges, Interior interior);

  /// What the spans refer to.
  std::span<const TileEdge> edges() const { return edges_; }

private:
  class RowCover;

  /// An edge within one tile, with x counted from the tile's side.
  struct Piece {
    int column = 0;
    BandEdge edge;
  };

  template <class Visit>
  void for_each_stretch(std::span<const BandEdge> edges, const Visit& visit);
  void add_boundary(std::span<const BandEdge> boundary);
  void add_tangle(std::span<const BandEdge> edges, Interior interior);
  void add_untangled(int first, int end, std::span<const BandEdge> edges, Interior interior);
  void add_span(int first, int end, std::span<const BandEdge> boundary, RowCover& cover);

  int columns_;
  Sweep sweep_;
  std::vector<Piece> pieces_;
  std::vector<BandEdge> in_tile_;
  std::vector<Span> spans_;
  std::vector<TileEdge> edges_;
};

}  // namespace kiln::contour
