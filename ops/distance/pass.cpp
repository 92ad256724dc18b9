// The part of Pass that plans, and that launches kernels. kernels/distance.cl explains their methods.

#include "ops/distance/pass.hpp"

#include "kernels/distance.hpp"
#include "ops/distance/envelope.hpp"

#include <kiln/engine/interval.hpp>

#include <numeric>

namespace kiln::distance {
namespace {

/// Each round of the search serves this many times as many voxels as the round before.
constexpr std::int64_t fan_out = 8;
/// Each level of the tree of zeros has a word for this many entries of the level below.
constexpr std::int64_t word_bits = 32;

/// The number of words in each level of a line's tree, from the lowest up.
std::vector<std::int32_t> tree_levels(std::int64_t length) {
  std::vector<std::int32_t> levels;
  do {
    length = divide_up(length, word_bits);
    levels.push_back(static_cast<std::int32_t>(length));
  } while (length > 1);
  return levels;
}

/// The axes that the metric searches, or at least one axis.
///
/// On a device, only the first pass shares the work of a line evenly among its voxels. That matters most for x, where
/// neighbouring work-items have the same line, unless another axis is far longer.
std::vector<std::size_t> axes_in_order(const Region& bounds, const Metric& metric) {
  constexpr std::int64_t far_longer = 8;
  const auto length_of = [axes = axes_of(bounds)](std::size_t axis) { return axes.at(axis).length; };
  std::vector<std::size_t> order{0, 1, 2};
  const auto longest = std::ranges::max_element(order, {}, length_of);
  if (length_of(*longest) > far_longer * bounds.width) std::rotate(order.begin(), longest, longest + 1);
  std::erase_if(order, [&](std::size_t axis) { return metric.weights.at(axis) == 0; });
  if (order.empty()) order.push_back(0);
  return order;
}

Metadata metadata_of_distances(Metadata metadata) {
  metadata.full_scale = 0;
  metadata.overshoot = 0;
  return metadata;
}

}  // namespace

std::int64_t Pass::length() const { return axes_of(input_.wire.bounds()).at(axis_).length; }

std::int64_t Pass::notes_of_line() const {
  if (!place_.is_first) return divide_up(length(), fan_out);
  const std::vector<std::int32_t> levels = tree_levels(length());
  return std::reduce(levels.begin(), levels.end());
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
  const std::int64_t note_bytes = notes_of_line() * std::int64_t{sizeof(std::int32_t)};
  return {.inputs = {input_},
          .outputs = {{input_.wire.bounds(), place_.is_last ? distances : squares,
                       metadata_of_distances(input_.wire.metadata())}},
          .work = work,
          .device_scratch_bytes = static_cast<std::size_t>(divide_up(note_bytes, length())),
          .uncut = {axis_ == 0, axis_ == 1, axis_ == 2},
          .host_scratch_bytes = sizeof(std::int64_t) + sizeof(Curve),
          .integers_as_bits = true};
}

template <class... Arguments>
void Pass::launch(ClJob& job, std::string_view kernel, std::int64_t cell_length, const Arguments&... arguments) const {
  const Region grid = cells_of(job.region(), cell_length);
  std::array<std::int32_t, 5> cells{};
  std::ranges::copy(std::array{std::min(cell_length, length()), grid.width, grid.height, grid.depth, notes_of_line()},
                    cells.begin());
  job.launch({.source = kernels::distance,
              .kernel = kernel,
              .defines = {{"AXIS", static_cast<std::int64_t>(axis_)},
                          {"NORM", static_cast<std::int64_t>(metric_.norm)},
                          {"WORDS", metric_.words},
                          {"COLOURS", input_.format.colours},
                          {"FAN_OUT", fan_out}},
              .items = {grid.width, grid.height, grid.depth}},
             {cells, arguments...});
}

void Pass::cl_process(ClJob& job) const {
  const std::int64_t lines = job.region().pixels() / length(), weight = metric_.weights.at(axis_);
  const ClBuffer notes = job.scratch(lines * notes_of_line() * sizeof(std::int32_t));
  const float unit = place_.is_last ? metric_.unit : 0;

  if (!place_.is_first) {
    std::int64_t stride = 1;
    while (stride * fan_out < length()) stride *= fan_out;
    for (; stride > 1; stride /= fan_out) launch(job, "note_nearest", stride, notes, weight);
    return launch(job, "find_nearest", fan_out, notes, weight, unit);
  }

  std::int64_t voxels_of_word = word_bits;
  launch(job, "note_zeros", voxels_of_word, notes);
  std::int32_t first = 0;
  for (const std::int32_t words : tree_levels(length())) {
    if (words > 1) launch(job, "note_words", voxels_of_word *= word_bits, notes, first, words);
    first += words;
  }
  // Some drivers launch at most 65535 groups along y or z.
  constexpr std::int64_t most_cells = 32768;
  launch(job, "find_zeros", axis_ == 0 ? 1 : divide_up(length(), most_cells), notes, weight, unit);
}

Wire add_distances(Expansion& node, Reading mask, const Metric& metric) {
  Reading image{std::move(mask.wire), std::move(mask.format), Edge::clamp};
  const std::vector<std::size_t> order = axes_in_order(image.wire.bounds(), metric);
  for (const std::size_t axis : order) {
    image.wire = node.add_area<Pass>(image, axis, metric, Pass::Place{axis == order.front(), axis == order.back()});
    image.format = image.wire.format();
  }
  return image.wire;
}

}  // namespace kiln::distance
