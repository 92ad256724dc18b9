#pragma once

#include "ops/vector/raster/column_set.hpp"
#include "ops/vector/raster/edges.hpp"
#include "ops/vector/raster/outline.hpp"

#include <cstdint>
#include <span>
#include <vector>

namespace kiln::contour {

enum class Side : std::uint8_t { top, right, bottom, left, none };

/// One passage of a contour through a tile. A contour that lies wholly within the tile enters and exits at no side.
struct Strand {
  std::uint32_t first_point = 0, last_point = 0;
  Side entry = Side::none, exit = Side::none;
};

/// All that decides a shape's winding numbers within one tile.
struct TileContours {
  /// The winding number just outside the tile's top left corner.
  int backdrop = 0;
  std::span<const Strand> strands;
  /// What the strands refer to. Neighbouring points of a strand differ.
  std::span<const TilePoint> points;
};

/// Cuts the contours that pass through a band at the sides of its tiles.
class TileCutter {
public:
  explicit TileCutter(int columns) : columns_(columns), occupied_(columns + 2), last_in_slot_(columns + 2, none) {}

  /// Goes along the band, and calls `visit(first, end, contours)` for each tile that has strands, and for each stretch
  /// of tiles that has none.
  template <class Visit>
  void for_each_stretch(const Outline& outline, int band, const Visit& visit) {
    cut(outline, band);
    int backdrop = take_strands(-1);
    for (int column = 0; column < columns_; ++column) {
      const int occupied = occupied_.find(slot_of(column), slot_of(columns_), true) - slot_of(0);
      if (column < occupied) visit(column, occupied, TileContours{backdrop, {}, {}});
      if ((column = occupied) == columns_) break;
      const int change = take_strands(column);
      visit(column, column + 1, TileContours{backdrop, in_tile_, points_});
      backdrop += change;
    }
    take_strands(columns_);
  }

private:
  static constexpr std::uint32_t none = UINT32_MAX;

  /// The strands of a column are linked in a list.
  struct ListedStrand {
    Strand strand;
    std::uint32_t previous = none;
  };

  /// Clipped contours also reach the column before the first and the one after the last.
  static int slot_of(int column) { return column + 1; }

  void cut(const Outline& outline, int band);
  void cut_passage(std::span<const WindowPoint> points, std::int64_t band_top);
  void begin_strand(int column, Side entry, WindowPoint at);
  void extend_strand(WindowPoint to);
  void end_strand(Side exit);
  void close_contour();
  void follow(WindowPoint from, WindowPoint to);
  /// Moves the strands of a column into `in_tile_`. Returns what they add to the backdrop of the next column.
  int take_strands(int column);

  int columns_;
  ColumnSet occupied_;
  std::vector<std::uint32_t> last_in_slot_;
  std::vector<TilePoint> points_;
  std::vector<ListedStrand> strands_;
  std::vector<Strand> in_tile_;

  /// The strand that is being followed, and its column.
  Strand strand_;
  int column_ = 0;
  /// The first strand of a contour that starts within the band. It waits to be joined to the last.
  Strand opening_;
};

}  // namespace kiln::contour
