#include "ops/regrid/grid.hpp"

#include "formats/volume/nifti_space.hpp"
#include "ops/regrid/fixed_point_map.hpp"
#include "ops/transform/moved_metadata.hpp"

#include <fmt/format.h>
#include <kiln/engine/interval.hpp>
#include <kiln/support/length_units.hpp>

#include <algorithm>
#include <cmath>

namespace kiln::regrid {
namespace {

using io::Affine;
using io::Vector3;

bool has_spacing(const Metadata& metadata) { return metadata.spacing || metadata.to_world; }

/// Pages and layers may have a spacing along x and y, but have none along z.
bool lacks_slice_distance(const Metadata& metadata) {
  return has_spacing(metadata) && (metadata.paged || metadata.layered);
}

void require_slice_distance(const Region& bounds, const Metadata& metadata, std::string_view name) {
  if (bounds.depth == 1 || !lacks_slice_distance(metadata)) return;
  throw Error(fmt::format("it needs the distance between slices, and {} has none: give `load` a spacing", name));
}

/// Where a file's spacing and its orientation matrix disagree, the matrix counts. Otherwise the spacing is more exact.
Vector3 voxel_size(const Metadata& metadata) {
  constexpr double rounding_error = 1e-5;
  Vector3 size = metadata.spacing.value_or(Vector3{1, 1, 1});
  const Vector3 steps = io::step_lengths(metadata.to_world.value_or(io::scaling(size)));
  for (std::size_t axis = 0; axis < 3; ++axis) {
    if (std::abs(size[axis] - steps[axis]) > rounding_error * steps[axis]) size[axis] = steps[axis];
    if (size[axis] == 0) size[axis] = 1;
  }
  return size;
}

/// From the indices of voxel centres to the world. An image without an orientation has its axes along the world's.
Affine world_of(const Metadata& metadata, std::string_view name) {
  const Affine to_world =
      metadata.to_world ? io::with_missing_axes(*metadata.to_world) : io::scaling(voxel_size(metadata));
  if (io::inverse(to_world)) return to_world;
  throw Error(fmt::format("the orientation matrix of {} is singular, so its voxels fill no space", name));
}

/// How many of the input's units make one of those of aux. A unit that is not stated matches any.
double unit_ratio(const Metadata& input, const Metadata& aux) {
  const std::string ours = plain_length_unit(input.unit), theirs = plain_length_unit(aux.unit);
  if (ours.empty() || theirs.empty()) return 1;
  if (const auto ratio = converted_length(1, theirs, ours)) return *ratio;
  throw Error(fmt::format("the input is in '{}' and aux in '{}', which do not convert: give `load` a unit", input.unit,
                          aux.unit));
}

/// The map with the axes and the origin of one, and the voxel size of another.
Affine oriented_as(const Affine& model, const Affine& sized) {
  const Vector3 from = io::step_lengths(model), to = io::step_lengths(sized);
  return io::compose(model, io::scaling({to[0] / from[0], to[1] / from[1], to[2] / from[2]}));
}

/// The map with the same distance between slices as another.
Affine with_slice_distance_of(const Affine& model, const Affine& map) {
  return io::compose(map, io::scaling({1, 1, io::step_lengths(model)[2] / io::step_lengths(map)[2]}));
}

bool moves_along_z(const Affine& motion) {
  return motion[2] != 0 || motion[6] != 0 || motion[8] != 0 || motion[9] != 0 || motion[10] != 1 || motion[11] != 0;
}

/// The maps from two images to one world, in the unit of the input.
std::pair<Affine, Affine> in_one_world(const Metadata& input, const Metadata& aux, const Warn& warn) {
  if (has_spacing(input) != has_spacing(aux)) {
    throw Error(fmt::format("it needs the size of a voxel, and {} has none: give `load` a spacing",
                            has_spacing(input) ? "aux" : "the input"));
  }
  const double unit = unit_ratio(input, aux);
  Affine ours = world_of(input, "the input");
  Affine theirs = io::compose(io::scaling({unit, unit, unit}), world_of(aux, "aux"));
  if (input.to_world.has_value() != aux.to_world.has_value()) {
    warn(fmt::format("{} has no orientation, so both images are taken to have the same axes and origin",
                     input.to_world ? "aux" : "the input"));
  }
  if (!input.to_world && aux.to_world) ours = oriented_as(theirs, ours);
  if (!aux.to_world && input.to_world) theirs = oriented_as(ours, theirs);
  if (lacks_slice_distance(input)) ours = with_slice_distance_of(theirs, ours);
  if (lacks_slice_distance(aux)) theirs = with_slice_distance_of(ours, theirs);
  return {ours, theirs};
}

/// The metadata with all that another image says of where its voxels lie and how large they are.
Metadata with_place_of(const Metadata& other, Metadata metadata) {
  metadata.spacing = other.spacing;
  metadata.unit = other.unit;
  metadata.to_world = other.to_world;
  metadata.paged = other.paged;
  metadata.layered = other.layered;
  metadata.cube = metadata.cube && other.cube;
  metadata.resolution = other.resolution;
  metadata.pixel_aspect = other.pixel_aspect;
  metadata.display_window = other.display_window;
  // A place on a map means nothing without the projection, which only the other image's own tags name.
  if (metadata.to_map != other.to_map) metadata.to_map.reset();
  io::take_nifti_space(other, metadata);
  return metadata;
}

}  // namespace

Grid grid_of(const ImageInfo& input, const ImageInfo& aux, const Affine& motion, const Warn& warn) {
  const auto [ours, theirs] = in_one_world(input.metadata, aux.metadata, warn);
  // Pages that stay apart need no distance, but nothing else can be matched with them.
  if (moves_along_z(motion) || lacks_slice_distance(input.metadata) != lacks_slice_distance(aux.metadata)) {
    require_slice_distance(input.bounds, input.metadata, "the input");
    require_slice_distance(aux.bounds, aux.metadata, "aux");
  }
  const auto from_corners = [](const Affine& from_centres) {
    return io::compose(from_centres, {1, 0, 0, -0.5, 0, 1, 0, -0.5, 0, 0, 1, -0.5});
  };
  const std::optional<Affine> from_world = io::inverse(io::compose(motion, from_corners(ours)));
  if (!from_world) throw Error("the transform overflows");
  const Metadata metadata = with_place_of(aux.metadata, input.metadata);
  if (input.metadata.to_map && !metadata.to_map)
    warn("the GeoTIFF tags do not fit the grid of aux, so they are dropped");
  return {aux.bounds, metadata, io::compose(*from_world, from_corners(theirs))};
}

Grid with_spacing(const Grid& grid, std::span<const double> sizes) {
  if (sizes.empty() || sizes.size() > 3 || std::ranges::min(sizes) <= 0) {
    throw Error("spacing takes positive sizes along x, y and z, as \"0.5 0.5 2\", or one size for all three");
  }
  if (!has_spacing(grid.metadata)) {
    throw Error("spacing needs the size of a voxel, and the input has none: give `load` a spacing");
  }
  const bool changes_z = sizes.size() != 2 && grid.bounds.depth > 1;
  if (changes_z) require_slice_distance(grid.bounds, grid.metadata, "the input");

  Vector3 spacing = voxel_size(grid.metadata);
  Axes axes = axes_of(grid.bounds);
  Affine to_grid = io::scaling({1, 1, 1});
  for (std::size_t axis = 0; axis < (changes_z ? 3 : 2); ++axis) {
    const double size = sizes[std::min(axis, sizes.size() - 1)], step = size / spacing[axis];
    const auto start = static_cast<double>(axes[axis].start), length = static_cast<double>(axes[axis].length);
    // The index of the first voxel says where it lies, as nearly as it can, for an image that has no orientation.
    const double first = std::round(start / step), count = std::floor((length - 1 + border_slack / 2) / step) + 1;
    if (!(std::abs(first) + count < Region::limit)) {
      throw Error(fmt::format("a spacing of {:g} makes more than 2^30 voxels along {}", size, "xyz"[axis]));
    }
    axes[axis] = {static_cast<std::int64_t>(first), static_cast<std::int64_t>(count)};
    to_grid[5 * axis] = step;
    to_grid[4 * axis + 3] = start + 0.5 - step * (first + 0.5);
    spacing[axis] = size;
  }
  const Region bounds = region_of(axes);
  ImageInfo before;
  before.bounds = grid.bounds;
  before.metadata = grid.metadata;
  Metadata metadata = transform::moved_metadata(before, to_grid, bounds);
  metadata.spacing = spacing;
  return {bounds, metadata, io::compose(grid.to_source, to_grid)};
}

}  // namespace kiln::regrid
