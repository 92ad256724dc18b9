#include "ops/volume/kernel.hpp"

#include <fmt/format.h>
#include <kiln/engine/error.hpp>

#include <algorithm>
#include <charconv>
#include <cmath>
#include <numeric>

namespace kiln::volume {
namespace {

/// The share of a kernel's magnitude that can be put down to its weights having been rounded to float.
constexpr double weight_rounding = 5e-7;

/// Up to this many weights one pass is bound by memory, so three would take three times as long.
constexpr std::size_t most_weights_for_one_pass = 27;

double magnitude_of(const Kernel& kernel) {
  return std::accumulate(kernel.weights.begin(), kernel.weights.end(), 0.0,
                         [](double sum, double weight) { return sum + std::abs(weight); });
}

std::array<int, 3> place_of_largest(const Kernel& kernel) {
  const auto largest = std::max_element(kernel.weights.begin(), kernel.weights.end(),
                                        [](double a, double b) { return std::abs(a) < std::abs(b); });
  const auto index = static_cast<int>(largest - kernel.weights.begin());
  return {index % kernel.size[0], index / kernel.size[0] % kernel.size[1], index / kernel.size[0] / kernel.size[1]};
}

Kernel line_through(const Kernel& kernel, std::array<int, 3> place, int axis) {
  Kernel line;
  line.size[axis] = kernel.size[axis];
  for (place[axis] = 0; place[axis] < kernel.size[axis]; ++place[axis]) {
    line.weights.push_back(kernel.at(place[0], place[1], place[2]));
  }
  return line;
}

double distance_from_product(const Kernel& kernel, const std::vector<Kernel>& lines) {
  double distance = 0;
  for (int z = 0; z < kernel.size[2]; ++z) {
    for (int y = 0; y < kernel.size[1]; ++y) {
      for (int x = 0; x < kernel.size[0]; ++x) {
        double product = 1;
        for (const Kernel& line : lines) product *= line.at(x % line.size[0], y % line.size[1], z % line.size[2]);
        distance += std::abs(kernel.at(x, y, z) - product);
      }
    }
  }
  return distance;
}

}  // namespace

Kernel::Size checked_size(std::int64_t x, std::int64_t y, std::int64_t z) {
  if (std::min({x, y, z}) < 1 || x > Kernel::most_weights / y / z) {
    throw Error(fmt::format("a kernel must have from 1 to {} weights, so it cannot be {}x{}x{}", Kernel::most_weights,
                            x, y, z));
  }
  return {static_cast<int>(x), static_cast<int>(y), static_cast<int>(z)};
}

std::array<std::int64_t, 3> parse_sides(std::string_view text) {
  constexpr std::string_view separators = "xX×*, \t\r\n";
  std::vector<std::int64_t> sides;
  auto at = text.find_first_not_of(separators);
  while (at != std::string_view::npos) {
    const auto [end, failure] = std::from_chars(&text[at], text.data() + text.size(), sides.emplace_back());
    if (failure != std::errc{}) break;
    at = text.find_first_not_of(separators, end - text.data());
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

Kernel normalised(Kernel kernel) {
  const double sum = std::accumulate(kernel.weights.begin(), kernel.weights.end(), 0.0);
  if (std::abs(sum) <= weight_rounding * magnitude_of(kernel)) {
    throw Error("normalize cannot scale weights that add up to zero; leave it false");
  }
  for (double& weight : kernel.weights) weight /= sum;
  return kernel;
}

std::vector<Kernel> passes_of(const Kernel& kernel) {
  const double magnitude = magnitude_of(kernel);
  if (kernel.weights.size() <= most_weights_for_one_pass || magnitude == 0) return {kernel};

  // An outer product is that of the lines through any weight but a zero, with that weight counted only once.
  // The pass along z goes first, so that the slices which wait for it are still in the input's narrow type.
  const auto pivot = place_of_largest(kernel);
  std::vector<Kernel> lines;
  for (const int axis : {2, 1, 0}) {
    if (kernel.size[axis] == 1) continue;
    Kernel line = line_through(kernel, pivot, axis);
    if (!lines.empty()) {
      for (double& weight : line.weights) weight /= kernel.at(pivot[0], pivot[1], pivot[2]);
    }
    lines.push_back(std::move(line));
  }
  if (distance_from_product(kernel, lines) > weight_rounding * magnitude) return {kernel};
  return lines;
}

}  // namespace kiln::volume
