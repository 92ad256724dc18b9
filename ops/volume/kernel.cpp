#include "ops/volume/kernel.hpp"

#include <fmt/format.h>
#include <kiln/engine/error.hpp>

#include <algorithm>
#include <cfloat>
#include <charconv>
#include <cmath>

namespace kiln::volume {
namespace {

/// The share of a kernel's magnitude that can be put down to its weights having been rounded to float.
constexpr double weight_rounding = 5e-7;

/// Up to this many weights one pass is bound by memory, so three would take three times as long.
constexpr std::size_t most_weights_for_one_pass = 27;

std::array<int, 3> place_of_largest(const Kernel& kernel) {
  const auto largest =
      std::ranges::find(kernel.weights(), kernel.totals().largest, [](double w) { return std::abs(w); });
  const auto index = static_cast<int>(largest - kernel.weights().begin());
  const auto [width, height, depth] = kernel.size();
  return {index % width, index / width % height, index / width / height};
}

std::vector<double> line_through(const Kernel& kernel, std::array<int, 3> place, int axis) {
  std::vector<double> line;
  for (place[axis] = 0; place[axis] < kernel.size()[axis]; ++place[axis]) {
    line.push_back(kernel.at(place[0], place[1], place[2]));
  }
  return line;
}

/// Whether a kernel is the outer product of three lines, but for rounding. For most kernels a few rows show that it is
/// not.
bool is_product(const Kernel& kernel, const std::array<std::vector<double>, 3>& lines) {
  const auto [width, height, depth] = kernel.size();
  double distance = 0;
  for (int z = 0; z < depth; ++z) {
    for (int y = 0; y < height; ++y) {
      const double factor = lines[2][z] * lines[1][y];
      for (int x = 0; x < width; ++x) distance += std::abs(kernel.at(x, y, z) - factor * lines[0][x]);
      if (distance > weight_rounding * kernel.totals().magnitude) return false;
    }
  }
  return true;
}

}  // namespace

WeightTotals::WeightTotals(std::span<const double> weights) {
  // Several weights are taken side by side, so that no addition waits for the one before.
  constexpr std::size_t ways = 4;
  std::array<double, ways> sums{}, magnitudes{}, largests{}, counts{};
  const auto add = [&](std::size_t way, double weight) {
    sums[way] += weight;
    magnitudes[way] += std::abs(weight);
    largests[way] = std::max(largests[way], std::abs(weight));
    counts[way] += weight != 0 ? 1.0 : 0.0;
  };
  for (; weights.size() >= ways; weights = weights.subspan(ways)) {
#pragma GCC unroll 1
    for (std::size_t way = 0; way < ways; ++way) add(way, weights[way]);
  }
  for (std::size_t way = 0; way < weights.size(); ++way) add(way, weights[way]);
  for (std::size_t way = 0; way < ways; ++way) {
    sum += sums[way];
    magnitude += magnitudes[way];
    largest = std::max(largest, largests[way]);
    non_zero += static_cast<std::int64_t>(counts[way]);
  }
}

bool WeightTotals::are_finite() const { return !std::isnan(magnitude) && largest <= FLT_MAX; }

Kernel Kernel::normalised() && {
  if (std::abs(totals_.sum) <= weight_rounding * totals_.magnitude) {
    throw Error("normalize cannot scale weights that add up to zero; leave it false");
  }
  for (double& weight : weights_) weight /= totals_.sum;
  return {size_, std::move(weights_)};
}

Kernel Kernel::with_odd_sides() const {
  const Size odd{size_[0] | 1, size_[1] | 1, size_[2] | 1};
  std::vector<double> padded(std::size_t{1} * odd[0] * odd[1] * odd[2]);
  for (int z = 0; z < size_[2]; ++z) {
    for (int y = 0; y < size_[1]; ++y) {
      std::copy_n(&slice(z)[y * size_[0]], size_[0], &padded[(z * odd[1] + y) * odd[0]]);
    }
  }
  return {odd, std::move(padded)};
}

Region input_for(const Kernel::Size& size, const Region& results) {
  const auto [width, height, depth] = size;
  return {results.x - (width - 1) / 2, results.y - (height - 1) / 2, results.z - (depth - 1) / 2,
          results.width + width - 1,   results.height + height - 1,  results.depth + depth - 1};
}

Kernel::Size checked_size(std::int64_t x, std::int64_t y, std::int64_t z) {
  if (std::min({x, y, z}) < 1 || x > Kernel::most_weights / y / z) {
    throw Error(fmt::format("a kernel must have from 1 to {} weights, so it cannot be {}x{}x{}", Kernel::most_weights,
                            x, y, z));
  }
  return {static_cast<int>(x), static_cast<int>(y), static_cast<int>(z)};
}

std::array<std::int64_t, 3> parse_sides(std::string_view text) {
  std::vector<std::int64_t> sides;
  auto at = text.find_first_not_of(side_separators);
  while (at != std::string_view::npos) {
    const auto [end, failure] = std::from_chars(&text[at], text.data() + text.size(), sides.emplace_back());
    if (failure != std::errc{}) break;
    at = text.find_first_not_of(side_separators, end - text.data());
  }
  if (at != std::string_view::npos || sides.empty() || sides.size() > 3) {
    throw Error(fmt::format("size '{}' should give the kernel's sides along x, y and z, as in 3x3x3", text));
  }
  sides.resize(3, sides.size() == 1 ? sides.front() : 1);
  return {sides[0], sides[1], sides[2]};
}

Kernel::Size parse_size(std::string_view text) {
  const auto [x, y, z] = parse_sides(text);
  return checked_size(x, y, z);
}

std::vector<Kernel> separated(const Kernel& kernel) {
  if (kernel.weights().size() <= most_weights_for_one_pass || kernel.totals().magnitude == 0) return {};

  // An outer product is that of the lines through any weight but a zero, with that weight counted only once.
  // The pass along z goes first, so that the slices which wait for it are still in the input's narrow type.
  constexpr std::array order{2, 1, 0};
  const auto pivot = place_of_largest(kernel);
  const int first = *std::ranges::find_if(order, [&](int axis) { return kernel.size()[axis] > 1; });
  std::array<std::vector<double>, 3> lines;
  for (const int axis : order) {
    lines[axis] = line_through(kernel, pivot, axis);
    if (axis == first) continue;
    for (double& weight : lines[axis]) weight /= kernel.at(pivot[0], pivot[1], pivot[2]);
  }
  if (!is_product(kernel, lines)) return {};

  std::vector<Kernel> passes;
  for (const int axis : order) {
    Kernel::Size size{1, 1, 1};
    size[axis] = kernel.size()[axis];
    if (size[axis] > 1) passes.emplace_back(size, std::move(lines[axis]));
  }
  return passes;
}

}  // namespace kiln::volume
