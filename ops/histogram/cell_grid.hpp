#pragma once

#include <kiln/engine/interval.hpp>

#include <algorithm>

namespace kiln::histogram {

/// An axis of an image, cut evenly into cells. kernels/cell_grid.cl has the same fields and arithmetic.
struct CellAxis {
  std::int32_t start = 0, cells = 1;
  float cells_per_pixel = 0;

  /// The two cells between whose centres a pixel lies. Beyond the outermost centre, both are that cell.
  struct Neighbours {
    int before, after;
    float share_of_after;
  };

  static CellAxis cut(const Interval& pixels, std::int64_t cells) {
    return {static_cast<std::int32_t>(pixels.start), static_cast<std::int32_t>(cells),
            static_cast<float>(static_cast<double>(cells) / static_cast<double>(pixels.length))};
  }

  /// How many cells lie before the pixel's centre.
  float position(std::int64_t pixel) const { return (static_cast<float>(pixel - start) + 0.5f) * cells_per_pixel; }
  int cell_of(std::int64_t pixel) const { return std::min(static_cast<int>(position(pixel)), cells - 1); }

  Neighbours neighbours_of(std::int64_t pixel) const {
    const float centres = std::clamp(position(pixel) - 0.5f, 0.0f, static_cast<float>(cells - 1));
    const int before = static_cast<int>(centres);
    return {before, std::min(before + 1, cells - 1), centres - static_cast<float>(before)};
  }
};

/// An image that is cut into cells, which are numbered with x fastest. By default it is all one cell.
struct CellGrid {
  CellAxis x, y, z;

  std::size_t size() const { return std::size_t{1} * x.cells * y.cells * z.cells; }
  std::size_t index(std::int64_t column, std::int64_t row, std::int64_t layer) const {
    return (layer * y.cells + row) * x.cells + column;
  }
};

}  // namespace kiln::histogram
