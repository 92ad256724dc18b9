#include "ops/brush/patches.hpp"

#include "ops/noise/twister.hpp"

#include <fmt/format.h>
#include <kiln/engine/cancellation.hpp>
#include <kiln/engine/error.hpp>
#include <kiln/engine/interval.hpp>

#include <algorithm>
#include <cmath>
#include <numbers>
#include <numeric>

namespace kiln::brush {
namespace {

/// By which share a side may be longer or shorter than usual, and by which share of the spacing a patch may be moved.
constexpr double side_variation = 0.125, jitter = 0.25;

std::vector<std::uint32_t> shuffled_numbers(std::uint32_t count, Twister& random) {
  constexpr std::uint32_t swaps_per_number = 5;
  constexpr std::int64_t operations_per_swap = 100;
  std::vector<std::uint32_t> numbers(count);
  std::iota(numbers.begin(), numbers.end(), 0);
  CancellationCheck check;
  for (std::uint32_t swap = 0; swap < swaps_per_number * count; ++swap) {
    const std::uint32_t one = random.index(count), other = random.index(count);
    std::swap(numbers[one], numbers[other]);
    check.after(operations_per_swap);
  }
  return numbers;
}

}  // namespace

Region Patch::box(std::int64_t z) const {
  const auto [left, right] = std::ranges::minmax(x);
  const auto [top, bottom] = std::ranges::minmax(y);
  const auto whole = [](float number) { return static_cast<std::int64_t>(number); };
  return {origin_x + whole(left), origin_y + whole(top), z, whole(right - left), whole(bottom - top)};
}

PatchPile::PatchPile(const Region& bounds, double spacing, double size, std::uint32_t seed)
    : bounds_(bounds),
      spacing_(spacing),
      reach_(static_cast<std::int64_t>(size * (1 + side_variation) / std::numbers::sqrt2) + 2) {
  // Corners are rounded towards the centre, so nothing is left of smaller patches.
  if (size * (1 + side_variation) < 2) return;
  const auto nodes_along = [&](std::int64_t pixels) {
    return static_cast<std::int64_t>((static_cast<double>(pixels) + spacing - 1) / spacing) + 1;
  };
  columns_ = nodes_along(bounds.width);
  rows_ = nodes_along(bounds.height);
  constexpr std::int64_t most_patches = 1 << 24, operations_per_patch = 300;
  if (columns_ > most_patches / rows_) {
    throw Error(fmt::format("{} by {} patches are more than {}; raise tile-size", columns_, rows_, most_patches));
  }

  placements_.resize(columns_ * rows_);
  Twister random{seed};
  const auto centre_near = [&](std::int64_t node) {
    return static_cast<std::int32_t>(std::floor((node + jitter) * spacing - random.real(0, 2 * jitter * spacing)));
  };
  const auto half_side = [&] { return std::trunc(size * (1 + random.real(-side_variation, side_variation)) / 2); };
  const auto whole = [](double number) { return static_cast<std::int16_t>(number); };
  CancellationCheck check;
  std::uint32_t level = 0;
  for (const std::uint32_t node : shuffled_numbers(placements_.size(), random)) {
    const std::int32_t centre_x = centre_near(node % columns_), centre_y = centre_near(node / columns_);
    const double across = half_side(), down = half_side(), angle = random.real(0, 2 * std::numbers::pi);
    const double cosine = std::cos(angle), sine = std::sin(angle);
    placements_[node] = {.level = level++,
                         .centre_x = centre_x,
                         .centre_y = centre_y,
                         .x = {whole(down * sine - across * cosine), whole(down * sine + across * cosine)},
                         .y = {whole(-down * cosine - across * sine), whole(-down * cosine + across * sine)}};
    check.after(operations_per_patch);
  }
}

std::vector<Patch> PatchPile::patches_in(const Region& region) const {
  if (placements_.empty()) return {};
  const Region near = region.grown(reach_, reach_);
  const auto nodes_among = [&](std::int64_t first, std::int64_t pixels, std::int64_t nodes) {
    const auto node_at = [&](std::int64_t at) { return static_cast<std::int64_t>(static_cast<double>(at) / spacing_); };
    return Interval::between(std::max<std::int64_t>(node_at(first), 0), std::min(node_at(first + pixels) + 2, nodes));
  };
  const Interval columns = nodes_among(near.x - bounds_.x, near.width, columns_);
  const Interval rows = nodes_among(near.y - bounds_.y, near.height, rows_);

  std::vector<Placement> found;
  for (std::int64_t row = rows.start; row < rows.end(); ++row) {
    const auto start = placements_.begin() + row * columns_;
    found.insert(found.end(), start + columns.start, start + columns.end());
  }
  std::ranges::sort(found, {}, &Placement::level);
  std::vector<Patch> patches(found.size());
  std::ranges::transform(found, patches.begin(), [&](const Placement& placement) { return patch_of(placement); });
  return patches;
}

Patch PatchPile::patch_of(const Placement& placement) const {
  // GEGL adds the centre's fraction and rounds towards zero, which moves a corner at a negative coordinate.
  const auto corners_about = [](std::int32_t centre, const std::array<std::int16_t, 2>& offsets) {
    std::array corners{centre + offsets[0], centre + offsets[1], centre - offsets[0], centre - offsets[1]};
    for (std::int32_t& corner : corners) corner += corner < 0 ? 1 : 0;
    return corners;
  };
  const auto x = corners_about(placement.centre_x, placement.x), y = corners_about(placement.centre_y, placement.y);
  const auto source = [](std::int64_t centre, std::int64_t start, std::int64_t length) {
    return static_cast<std::int32_t>(start + std::clamp<std::int64_t>(centre, 0, length - 1));
  };
  Patch patch{.origin_x = static_cast<std::int32_t>(bounds_.x + x[0]),
              .origin_y = static_cast<std::int32_t>(bounds_.y + y[0]),
              .source_x = source(placement.centre_x, bounds_.x, bounds_.width),
              .source_y = source(placement.centre_y, bounds_.y, bounds_.height)};
  for (std::size_t corner = 0; corner < 4; ++corner) {
    const std::int32_t run = x[(corner + 1) % 4] - x[corner], rise = y[(corner + 1) % 4] - y[corner];
    patch.x[corner] = static_cast<float>(x[corner] - x[0]);
    patch.y[corner] = static_cast<float>(y[corner] - y[0]);
    patch.slope[corner] = rise == 0 ? 0 : static_cast<float>(4 * run) / static_cast<float>(rise);
  }
  const float length_squared = std::max(patch.x[1] * patch.x[1] + patch.y[1] * patch.y[1], 1.0f);
  patch.fade_x = patch.x[1] / length_squared;
  patch.fade_y = patch.y[1] / length_squared;
  return patch;
}

}  // namespace kiln::brush
