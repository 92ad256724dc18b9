#include <kiln/engine/same_grid.hpp>

#include <fmt/format.h>
#include <kiln/engine/error.hpp>
#include <kiln/support/length_units.hpp>

#include <algorithm>
#include <cmath>

namespace kiln {
namespace {

/// A relative tolerance. File headers hold their numbers as floats, or as a few decimal digits.
constexpr double grid_tolerance = 1e-4;

using Vector3 = std::array<double, 3>;

/// How many of the input's units make one of the other image's. It is 1 unless both units are known.
double unit_ratio(const Metadata& input, const Metadata& other) {
  return converted_length(1, plain_length_unit(other.unit), plain_length_unit(input.unit)).value_or(1);
}

/// A column of a `to_world` matrix: the step along one axis, or for 3 the place of voxel (0, 0, 0).
Vector3 world_column(const std::array<double, 12>& matrix, std::size_t column, double unit) {
  return {matrix.at(column) * unit, matrix.at(4 + column) * unit, matrix.at(8 + column) * unit};
}

double length_of(const Vector3& v) { return std::hypot(v[0], v[1], v[2]); }

double distance_between(const Vector3& a, const Vector3& b) {
  return length_of({a[0] - b[0], a[1] - b[1], a[2] - b[2]});
}

[[noreturn]] void refuse_grids(const std::string& difference) {
  throw Error(difference + "; volumes are combined voxel by voxel, so they must lie on one grid");
}

std::string spacing_in_words(const Metadata& metadata) {
  return fmt::format("{:g}{}{}", fmt::join(*metadata.spacing, " x "), metadata.unit.empty() ? "" : " ", metadata.unit);
}

void require_same_spacing(const Metadata& input, const Metadata& other, std::string_view name, std::size_t axes) {
  if (!input.spacing || !other.spacing) return;
  const std::size_t stated_axes = input.paged || other.paged ? 2 : axes;
  for (std::size_t axis = 0; axis < stated_axes; ++axis) {
    const double ours = std::abs(input.spacing->at(axis)),
                 theirs = std::abs(other.spacing->at(axis)) * unit_ratio(input, other);
    if (std::abs(ours - theirs) <= grid_tolerance * std::max(ours, theirs)) continue;
    refuse_grids(fmt::format("the spacing of the input is {}, but that of {} is {}", spacing_in_words(input), name,
                             spacing_in_words(other)));
  }
}

void require_same_placement(const Metadata& input, const Metadata& other, std::string_view name, std::size_t axes) {
  if (!input.to_world || !other.to_world) return;
  const auto columns = [&](std::size_t column) {
    return std::pair{world_column(*input.to_world, column, 1),
                     world_column(*other.to_world, column, unit_ratio(input, other))};
  };
  double longest_step = 0;
  for (std::size_t axis = 0; axis < axes; ++axis) {
    const auto [ours, theirs] = columns(axis);
    longest_step = std::max(longest_step, length_of(ours));
    if (distance_between(ours, theirs) <= grid_tolerance * length_of(ours)) continue;
    refuse_grids(fmt::format("the orientation differs: a step along {} is ({:g}) in the input, but ({:g}) in {}",
                             "xyz"[axis], fmt::join(ours, ", "), fmt::join(theirs, ", "), name));
  }
  if (axes < 3) return;
  const auto [ours, theirs] = columns(3);
  if (distance_between(ours, theirs) <= grid_tolerance * std::max(longest_step, length_of(ours))) return;
  refuse_grids(fmt::format(
      "the origin differs: the orientation matrix puts voxel (0, 0, 0) at ({:g}) in the input, but at ({:g}) in {}",
      fmt::join(ours, ", "), fmt::join(theirs, ", "), name));
}

void require_cover(const Region& input, const Region& other, std::string_view name) {
  if (other.contains(input)) return;
  throw Error(fmt::format("{} ({}) does not cover the input ({}); `crop` the input to the part that both have", name,
                          to_string(other), to_string(input)));
}

bool is_volume(const ImageInfo& image) { return image.bounds.depth > 1 && !image.bounds.empty(); }

}  // namespace

void require_same_grid(const ImageInfo& input, const ImageInfo& other, std::string_view name) {
  const bool are_volumes = is_volume(input) && is_volume(other),
             are_data = input.format.is_data() && other.format.is_data();
  if (!are_volumes && !are_data) return;
  const std::size_t axes = are_volumes ? 3 : 2;
  require_same_spacing(input.metadata, other.metadata, name, axes);
  require_same_placement(input.metadata, other.metadata, name, axes);
  if (are_volumes && are_data) require_cover(input.bounds, other.bounds, name);
}

void require_matching_voxels(const ImageInfo& input, const ImageInfo& other, std::string_view name) {
  require_same_grid(input, other, name);
  require_cover(input.bounds, other.bounds, name);
  if (input.bounds.depth == 1 && input.bounds.z == 0 && is_volume(other)) {
    throw Error(
        fmt::format("the input is a picture, but {0} is a volume ({1}); give {0} the same `slice`, `project` or `crop`",
                    name, to_string(other.bounds)));
  }
}

}  // namespace kiln
