#include "ops/distance/envelope.hpp"

#include <algorithm>

namespace kiln::distance {
namespace {

/// The method of Meijster, Roerdink and Hesselink, which needs only integers.
void envelop(std::span<std::int64_t> squares, std::int64_t weight, std::int64_t unreached, Parabola* stack) {
  const auto height = [&](const Parabola& parabola, std::int64_t i) {
    return parabola.square + weight * (i - parabola.at) * (i - parabola.at);
  };
  const auto length = static_cast<std::int32_t>(squares.size());
  Parabola* end = stack;
  for (std::int32_t at = 0; at < length; ++at) {
    Parabola next{squares[at], at, 0};
    if (next.square == unreached) continue;
    while (end != stack && height(next, end[-1].start) <= height(end[-1], end[-1].start)) --end;
    if (end != stack) {
      // Two parabolas of one shape differ by a straight line, whose zero is where they cross.
      const std::int64_t crossing = (height(next, 0) - height(end[-1], 0)) / (2 * weight * (at - end[-1].at));
      if (crossing >= length - 1) continue;
      next.start = static_cast<std::int32_t>(crossing + 1);
    }
    *end++ = next;
  }
  for (std::int32_t i = length; end != stack; --end) {
    const Parabola lowest = end[-1];
    for (; i > lowest.start; --i) squares[i - 1] = height(lowest, i - 1);
  }
}

}  // namespace

void take_lower_envelope(std::span<std::int64_t> squares, std::int64_t weight, std::int64_t unreached,
                         Parabola* stack) {
  // A zero stays as it is, and is nearer than anything behind it. So each run between zeros is a problem of its own.
  const auto is_positive = [](std::int64_t square) { return square > 0; };
  for (auto first = std::ranges::find_if(squares, is_positive); first != squares.end();) {
    const auto after = std::find(first, squares.end(), 0);
    envelop({first == squares.begin() ? first : first - 1, after == squares.end() ? after : after + 1}, weight,
            unreached, stack);
    first = std::find_if(after, squares.end(), is_positive);
  }
}

}  // namespace kiln::distance
