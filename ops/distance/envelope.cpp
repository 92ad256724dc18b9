#include "ops/distance/envelope.hpp"

#include <algorithm>
#include <cstdlib>
#include <limits>

namespace kiln::distance {
namespace {

// Each norm has the height of a curve at a voxel, and the last voxel at which one curve is no higher than another that
// lies to its right. The second is asked only if the left curve is the lower at some voxel.

struct EuclideanCurves {
  std::int64_t weight;

  std::int64_t height(const Curve& curve, std::int64_t i) const {
    return curve.square + weight * (i - curve.at) * (i - curve.at);
  }
  /// Two parabolas of one shape differ by a straight line, whose zero is where they cross.
  std::int64_t crossing(const Curve& left, const Curve& right) const {
    return (height(right, 0) - height(left, 0)) / (2 * weight * (right.at - left.at));
  }
};

struct ManhattanCurves {
  static std::int64_t height(const Curve& curve, std::int64_t i) { return curve.square + std::abs(i - curve.at); }
  static std::int64_t crossing(const Curve& left, const Curve& right) {
    if (height(left, right.at) <= right.square) return std::numeric_limits<std::int64_t>::max();
    return (right.square - left.square + left.at + right.at) / 2;
  }
};

struct ChebyshevCurves {
  static std::int64_t height(const Curve& curve, std::int64_t i) {
    return std::max(curve.square, std::abs(i - curve.at));
  }
  static std::int64_t crossing(const Curve& left, const Curve& right) {
    const std::int64_t middle = (std::int64_t{left.at} + right.at) / 2;
    return left.square <= right.square ? std::max(left.at + right.square, middle)
                                       : std::min(right.at - left.square, middle);
  }
};

/// The method of Meijster, Roerdink and Hesselink, which needs only integers.
template <class Curves>
void envelop(std::span<std::int64_t> squares, Curves curves, std::int64_t unreached, Curve* stack) {
  const auto length = static_cast<std::int32_t>(squares.size());
  Curve* end = stack;
  for (std::int32_t at = 0; at < length; ++at) {
    Curve next{squares[at], at, 0};
    if (next.square == unreached) continue;
    while (end != stack && curves.height(next, end[-1].start) <= curves.height(end[-1], end[-1].start)) --end;
    if (end != stack) {
      const std::int64_t crossing = curves.crossing(end[-1], next);
      if (crossing >= length - 1) continue;
      next.start = static_cast<std::int32_t>(crossing + 1);
    }
    *end++ = next;
  }
  for (std::int32_t i = length; end != stack; --end) {
    const Curve lowest = end[-1];
    for (; i > lowest.start; --i) squares[i - 1] = curves.height(lowest, i - 1);
  }
}

/// A zero stays as it is, and is nearer than anything behind it. So each run between zeros is a problem of its own.
template <class Curves>
void envelop_runs(std::span<std::int64_t> squares, Curves curves, std::int64_t unreached, Curve* stack) {
  const auto is_positive = [](std::int64_t square) { return square > 0; };
  for (auto first = std::ranges::find_if(squares, is_positive); first != squares.end();) {
    const auto after = std::find(first, squares.end(), 0);
    envelop({first == squares.begin() ? first : first - 1, after == squares.end() ? after : after + 1}, curves,
            unreached, stack);
    first = std::find_if(after, squares.end(), is_positive);
  }
}

}  // namespace

void take_lower_envelope(std::span<std::int64_t> squares, const Metric& metric, std::size_t axis, Curve* stack) {
  switch (metric.norm) {
    case Norm::euclidean:
      return envelop_runs(squares, EuclideanCurves{metric.weights.at(axis)}, metric.unreached(), stack);
    case Norm::manhattan:
      return envelop_runs(squares, ManhattanCurves{}, metric.unreached(), stack);
    case Norm::chebyshev:
      return envelop_runs(squares, ChebyshevCurves{}, metric.unreached(), stack);
  }
}

}  // namespace kiln::distance
