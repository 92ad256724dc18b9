#pragma once

#include "engine/tiles/axes.hpp"

#include <array>
#include <vector>

namespace kiln {

/// Scales a part of an image with bounds `from` to the matching part of an image with bounds `to`: see
/// AreaLayout::outputs.
Region in_proportion(const Region& part, const Region& from, const Region& to);

/// The inverse: the smallest part of `from` that `in_proportion` scales to cover the given part of `to`.
Region covering_in_proportion(const Region& part, const Region& from, const Region& to);

/// The smallest box of whole tiles that holds a region, cut to the bounds from whose corner the tiles are counted.
Region in_whole_tiles(const Region& region, const Extent& tile, const Region& bounds);

/// A region cut into tiles, which are numbered along x, then y, then z.
class Grid {
public:
  /// Along each axis, where each tile starts, and then where the last ends.
  using Cuts = std::array<std::vector<std::int64_t>, 3>;

  Grid() = default;
  Grid(const Region& region, const Extent& tile) : Grid(region, tile, region) {}
  /// Cuts the region into tiles that are aligned to the corner of `anchor`, which must contain the region.
  Grid(const Region& region, const Extent& tile, const Region& anchor);
  static Grid cut_at(Cuts cuts);

  /// The same tiles, each taken through `in_proportion`.
  Grid proportional(const Region& from, const Region& to) const;

  std::size_t size() const { return count(0) * count(1) * count(2); }
  Region tile(std::size_t index) const;
  /// The tile that holds a pixel of the region.
  std::size_t index_at(std::int64_t x, std::int64_t y, std::int64_t z) const {
    return (cell(2, z) * count(1) + cell(1, y)) * count(0) + cell(0, x);
  }

  /// Calls `visit(index)` for each tile that meets a box inside the region, in order.
  template <class Visit>
  void for_each_tile(const Region& box, const Visit& visit) const {
    if (box.empty()) return;
    const std::array first{cell(0, box.x), cell(1, box.y), cell(2, box.z)};
    const std::array last{cell(0, box.right() - 1), cell(1, box.bottom() - 1), cell(2, box.back() - 1)};
    for (std::size_t z = first[2]; z <= last[2]; ++z) {
      for (std::size_t y = first[1]; y <= last[1]; ++y) {
        for (std::size_t x = first[0]; x <= last[0]; ++x) visit((z * count(1) + y) * count(0) + x);
      }
    }
  }

private:
  std::size_t count(std::size_t axis) const { return cuts_[axis].empty() ? 0 : cuts_[axis].size() - 1; }
  std::size_t cell(std::size_t axis, std::int64_t at) const;

  Cuts cuts_;
};

}  // namespace kiln
