#include "ops/transform/moved_metadata.hpp"

#include <algorithm>
#include <cmath>

namespace kiln::transform {
namespace {

using io::Affine;
using io::Vector3;

/// Entries of two maps that differ by less than this differ only by rounding.
constexpr double rounding_error = 1e-6;

Affine shift_along_all_axes(double distance) { return {1, 0, 0, distance, 0, 1, 0, distance, 0, 0, 1, distance}; }

/// Whether x and y are mapped without regard to z, and z without regard to them.
bool keeps_slices_apart(const Affine& map) { return map[2] == 0 && map[6] == 0 && map[8] == 0 && map[9] == 0; }

/// The cosine of the angle between two of an image's axes. They are at right angles unless its matrix says otherwise.
double cosine_between(const Metadata& metadata, int first, int second) {
  if (first == second) return 1;
  if (!metadata.to_world) return 0;
  const Affine& map = *metadata.to_world;
  const Vector3 lengths = io::step_lengths(map);
  const double product = map[first] * map[second] + map[4 + first] * map[4 + second] + map[8 + first] * map[8 + second];
  return product == 0 ? 0 : product / (lengths[first] * lengths[second]);
}

/// How far a step along each of the result's axes goes in the source, whose voxels have this size.
Vector3 moved_spacing(const Vector3& spacing, const Metadata& source, const Affine& to_source) {
  const Affine steps = io::compose(io::scaling(spacing), to_source);
  Vector3 lengths{};
  for (int axis = 0; axis < 3; ++axis) {
    double squared = 0;
    for (int i = 0; i < 3; ++i) {
      for (int j = 0; j < 3; ++j) squared += steps[4 * i + axis] * steps[4 * j + axis] * cosine_between(source, i, j);
    }
    lengths[axis] = std::sqrt(squared);
  }
  return lengths;
}

/// The resolution and the pixel aspect say how a picture is to be shown. They turn with it, but a picture that is made
/// smaller or wider is meant to look so. The exception is a stretch that makes oblong pixels square, which is recorded.
void move_pixel_shape(Metadata& metadata, const Affine& to_source) {
  const double along = std::abs(to_source[0]) + std::abs(to_source[5]);
  const double across = std::abs(to_source[1]) + std::abs(to_source[4]);
  auto& resolution = metadata.resolution;
  if (across > along * (1 + rounding_error)) {
    if (resolution) std::swap((*resolution)[0], (*resolution)[1]);
    metadata.pixel_aspect = 1 / metadata.pixel_aspect;
  }

  const Vector3 steps = io::step_lengths(to_source);
  const auto becomes_square = [&](double aspect) {
    constexpr double nearly = 0.01;  // sizes are rounded to whole pixels
    return std::abs(aspect - 1) > 2 * nearly && std::abs(aspect * steps[0] / steps[1] - 1) < nearly;
  };
  if (becomes_square(metadata.pixel_aspect)) metadata.pixel_aspect = 1;
  if (resolution && becomes_square((*resolution)[1] / (*resolution)[0])) {
    const std::size_t less_scaled = std::abs(std::log(steps[0])) <= std::abs(std::log(steps[1])) ? 0 : 1;
    resolution->at(1 - less_scaled) = resolution->at(less_scaled);
  }
}

std::array<double, 6> moved_to_map(const std::array<double, 6>& to_map, const Affine& to_source) {
  const auto [a, b, c, d, e, f] = to_map;
  const Affine both = io::compose({a, b, 0, c, d, e, 0, f, 0, 0, 1, 0}, to_source);
  return {both[0], both[1], both[3], both[4], both[5], both[7]};
}

/// The least box around what becomes of a window, with its sides at the nearest whole pixels.
std::optional<Region> moved_window(const Region& window, const Affine& to_source, const Region& bounds) {
  const std::optional<Affine> map = io::inverse(to_source);
  if (!map) return std::nullopt;
  const auto extent = [&](std::size_t row) {
    const auto at = [&](std::int64_t x, std::int64_t y) {
      const double place = (*map)[row] * static_cast<double>(x) + (*map)[row + 1] * static_cast<double>(y);
      const double nearest = std::floor(place + (*map)[row + 3] + 0.5 + rounding_error);
      return static_cast<std::int64_t>(std::clamp<double>(nearest, -Region::limit, Region::limit));
    };
    const auto [first, end] = std::minmax({at(window.x, window.y), at(window.right(), window.y),
                                           at(window.x, window.bottom()), at(window.right(), window.bottom())});
    return std::pair{first, std::max<std::int64_t>(end - first, 1)};
  };
  const auto [x, width] = extent(0);
  const auto [y, height] = extent(4);
  return Region{x, y, bounds.z, width, height, bounds.depth};
}

/// Whether the result holds the six faces of each of its cubes, all whole, square and the right way up.
bool keeps_cubes(const Region& source, const Affine& to_source, const Region& bounds) {
  constexpr std::int64_t faces = 6;
  const Region layers{source.x, source.y, bounds.z, source.width, source.height, bounds.depth};
  const auto is_close = [](double a, double b) { return std::abs(a - b) < rounding_error; };
  return !bounds.empty() && bounds.width == bounds.height && source.contains(layers) &&
         (bounds.z - source.z) % faces == 0 && bounds.depth % faces == 0 &&
         std::ranges::equal(to_source, stretching(bounds, layers), is_close);
}

/// Drops what holds only for the plane of a slice.
void forget_plane(Metadata& metadata) {
  metadata.resolution.reset();
  metadata.pixel_aspect = 1;
  metadata.display_window.reset();
  metadata.to_map.reset();
}

Metadata through_affine_map(const ImageInfo& source, const Affine& to_source, const Region& bounds) {
  Metadata metadata = source.metadata;
  if (metadata.spacing) metadata.spacing = moved_spacing(*metadata.spacing, source.metadata, to_source);
  if (metadata.to_world) {
    // The orientation matrix counts from the centres of voxels.
    const Affine between_centres =
        io::compose(shift_along_all_axes(-0.5), io::compose(to_source, shift_along_all_axes(0.5)));
    metadata.to_world = io::compose(*metadata.to_world, between_centres);
  }
  metadata.cube = metadata.cube && keeps_cubes(source.bounds, to_source, bounds);
  metadata.layered = metadata.layered && to_source[10] == 1;

  if (keeps_slices_apart(to_source)) {
    move_pixel_shape(metadata, to_source);
    if (metadata.to_map) metadata.to_map = moved_to_map(*metadata.to_map, to_source);
    if (metadata.display_window) metadata.display_window = moved_window(*metadata.display_window, to_source, bounds);
  } else {
    forget_plane(metadata);
    // The pages now lie along an axis of the picture, and the distance between them is unknown.
    if (metadata.paged) metadata = without_place(std::move(metadata));
    metadata.paged = false;
  }
  return metadata;
}

}  // namespace

Affine stretching(const Region& from, const Region& to) {
  const auto row = [](std::int64_t start, std::int64_t length, std::int64_t new_start, std::int64_t new_length) {
    const double factor = static_cast<double>(new_length) / static_cast<double>(length);
    return std::pair{factor, static_cast<double>(new_start) - factor * static_cast<double>(start)};
  };
  const auto [across, x] = row(from.x, from.width, to.x, to.width);
  const auto [down, y] = row(from.y, from.height, to.y, to.height);
  const auto [back, z] = row(from.z, from.depth, to.z, to.depth);
  return {across, 0, 0, x, 0, down, 0, y, 0, 0, back, z};
}

Metadata moved_metadata(const ImageInfo& source, const std::optional<Affine>& to_source, const Region& bounds,
                        const Warn& warn) {
  Metadata metadata = to_source ? through_affine_map(source, *to_source, bounds) : without_place(source.metadata);
  if (!to_source) {
    // How a picture prints does not depend on where its pixels came from.
    metadata.resolution = source.metadata.resolution;
    metadata.pixel_aspect = source.metadata.pixel_aspect;
  }
  if (warn && source.metadata.to_map && !metadata.to_map) {
    warn("the GeoTIFF tags cannot say where the result lies on the map, so they are dropped");
  }
  if (warn && !to_source && (source.metadata.to_world || source.metadata.spacing)) {
    warn("the result has no even grid, so its spacing and orientation are dropped");
  }
  return metadata;
}

Metadata without_place(Metadata metadata) {
  forget_plane(metadata);
  metadata.spacing.reset();
  metadata.unit.clear();
  metadata.to_world.reset();
  metadata.cube = false;
  return metadata;
}

}  // namespace kiln::transform
