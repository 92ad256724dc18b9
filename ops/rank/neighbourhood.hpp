#pragma once

#include <kiln/engine/interval.hpp>
#include <kiln/engine/region.hpp>

#include <array>
#include <cstddef>
#include <cstdint>
#include <vector>

namespace kiln::rank {

/// Along x, y and z.
using Triple = std::array<int, 3>;

enum class Shape : std::uint8_t { box, ball, diamond };

/// The pixels of a line that a shape covers. Kernels read it as two 32-bit integers.
using Span = BasicInterval<int>;

/// The pixels of a box whose centres lie in a shape that touches the box's faces. They count from its corner.
class Neighbourhood {
public:
  /// Throws Error when it would be empty.
  Neighbourhood(Shape shape, const Triple& size);

  Shape shape() const { return shape_; }
  const Triple& size() const { return size_; }
  int count() const { return count_; }
  Span line(int y, int z) const { return lines_[z * size_[1] + y]; }

  std::vector<Triple> points() const;
  /// The points that it loses by moving one pixel forward along an axis.
  std::vector<Triple> rear(std::size_t axis) const;

  /// What it covers when it is put on each pixel of a region. An even side has its odd pixel before the centre, or
  /// after it if `reflected`.
  Region around(const Region& centres, bool reflected = false) const;

private:
  Shape shape_;
  Triple size_;
  std::vector<Span> lines_;
  int count_ = 0;
};

}  // namespace kiln::rank
