// The part of Pass that plans, and that launches kernels. kernels/distance.cl explains their methods.

#include "ops/distance/pass.hpp"

#include "kernels/distance.hpp"
#include "ops/distance/envelope.hpp"

#include <kiln/engine/interval.hpp>

namespace kiln::distance {
namespace {

/// Each round of the search serves this many times as many voxels as the round before.
constexpr std::int64_t fan_out = 8;
/// A note holds one or two positions.
constexpr std::int64_t position_bytes = sizeof(std::int32_t);

/// The Cells of kernels/distance.cl.
struct Cells {
  std::int32_t axis, length, width, height, depth;
};

Metadata metadata_of_distances(Metadata metadata) {
  metadata.full_scale = 0;
  metadata.overshoot = 0;
  return metadata;
}

}  // namespace

std::int64_t Pass::length() const { return axes_of(input_.wire.bounds()).at(axis_).length; }

std::int64_t Pass::noted_length() const {
  // With the root of the line's length, a scan's work-item reads about as many notes as voxels at worst.
  constexpr std::int64_t least_scanned = 32;
  return place_.is_first ? std::max(static_cast<std::int64_t>(std::sqrt(length())), least_scanned) : fan_out;
}

Region Pass::cells_of(const Region& job, std::int64_t cell_length) const {
  Axes cells = axes_of(job);
  cells.at(axis_).length = divide_up(length(), cell_length);
  return region_of(cells);
}

AreaLayout Pass::layout() const {
  constexpr double work = 60;
  const Format squares{.colours = metric_.words, .light = Light::data, .type = SampleType::u32};
  const Format distances{.colours = 1, .light = Light::data};
  const std::int64_t note_bytes = (place_.is_first ? 2 : 1) * position_bytes;
  const std::int64_t notes_of_line = divide_up(length(), noted_length());
  return {.inputs = {input_},
          .outputs = {{input_.wire.bounds(), place_.is_last ? distances : squares,
                       metadata_of_distances(input_.wire.metadata())}},
          .work = work,
          .device_scratch_bytes = static_cast<std::size_t>(divide_up(notes_of_line * note_bytes, length())),
          .uncut = {axis_ == 0, axis_ == 1, axis_ == 2},
          .host_scratch_bytes = sizeof(std::int64_t) + sizeof(Parabola),
          .integers_as_bits = true};
}

void Pass::cl_process(ClJob& job) const {
  const std::int64_t note_count = cells_of(job.region(), noted_length()).pixels();
  const ClBuffer notes = job.scratch(note_count * (place_.is_first ? 2 : 1) * position_bytes);
  const auto launch = [&](std::string_view kernel, std::int64_t cell_length) {
    const Region grid = cells_of(job.region(), cell_length);
    const Cells cells{static_cast<std::int32_t>(axis_), static_cast<std::int32_t>(cell_length),
                      static_cast<std::int32_t>(grid.width), static_cast<std::int32_t>(grid.height),
                      static_cast<std::int32_t>(grid.depth)};
    job.launch({.source = kernels::distance,
                .kernel = kernel,
                .defines = {{"WORDS", metric_.words}, {"FAN_OUT", fan_out}, {"COLOURS", input_.format.colours}},
                .items = {grid.width, grid.height, grid.depth}},
               {cells, notes, metric_.weights.at(axis_), place_.is_last ? metric_.unit : 0.0f});
  };

  if (place_.is_first) {
    launch("note_zeros", noted_length());
    launch("scan_for_zeros", noted_length());
    return;
  }
  std::int64_t stride = 1;
  while (stride * fan_out < length()) stride *= fan_out;
  for (; stride > 1; stride /= fan_out) launch("note_nearest", stride);
  launch("search_for_nearest", 1);
}

}  // namespace kiln::distance
