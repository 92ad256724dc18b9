// A mip chain is a line of stages. Each reads its input once and takes it down several levels while they are still in
// the cache or in local memory, so the second stage has little left to read.

#include "ops/resample/halving.hpp"

#include "kernels/halve.hpp"
#include "ops/resample/halve_slice.hpp"
#include "ops/transform/moved_metadata.hpp"

#include <kiln/engine/interval.hpp>

#include <algorithm>
#include <bit>
#include <cmath>

namespace kiln::resample {
namespace {

/// The side of the part of a stage's first level that a work-group holds. It lasts for six levels.
constexpr std::int64_t group_tile = 32;
constexpr int most_even_levels = 6;
/// Below an odd side, neighbouring footprints overlap: by up to 7 pixels after three levels, but 63 after six.
constexpr int most_odd_levels = 3;

/// How many levels the stage that starts from these bounds can make.
int stage_levels(const Region& bounds, Axes axes) {
  // A volume shrinks eightfold at each level, so there is little to gain from making two at once.
  if (axes == Axes::xyz && bounds.depth > 1) return 1;
  const auto even_levels = [](std::uint64_t side) {
    return std::has_single_bit(side) ? most_even_levels : std::countr_zero(side);
  };
  return std::clamp(std::min(even_levels(bounds.width), even_levels(bounds.height)), most_odd_levels, most_even_levels);
}

template <class... Numbers>
std::array<std::int32_t, sizeof...(Numbers)> int_vector(Numbers... numbers) {
  return {static_cast<std::int32_t>(numbers)...};
}

void copy_part(const Floats& from, const Floats& to) {
  for (std::int64_t y = to.region.y; y < to.region.bottom(); ++y) {
    std::copy_n(from.at(to.region.x, y), to.row_floats(), to.row(y));
  }
}

enum class Keep : std::uint8_t { last_level, every_level };

/// One stage. Output k is the level that lies k above its last.
class HalvingStage : public AreaOp {
public:
  HalvingStage(Reading input, int levels, Axes axes, Keep keep)
      : input_(std::move(input)),
        levels_(levels),
        outputs_(keep == Keep::every_level ? levels : 1),
        axes_(input_.wire.bounds().depth > 1 ? axes : Axes::xy) {}

  AreaLayout layout() const override {
    const bool volumetric = axes_ == Axes::xyz;
    // No footprint crosses an edge, and clamping is the rule that costs a kernel least.
    AreaLayout layout{.inputs = {{input_.wire, input_.format, Edge::clamp}},
                      .volumetric = volumetric,
                      .work = 2 * std::pow(volumetric ? 8 : 4, levels_)};
    layout.outputs.reserve(outputs_);
    for (int output = 0; output < outputs_; ++output) {
      const Region level = bounds(levels_ - output);
      const io::Affine to_source = transform::stretching(level, bounds(0));
      layout.outputs.push_back({level, input_.format, transform::moved_metadata(input_.wire.info(), to_source, level)});
    }
    return layout;
  }

  Region needs(std::size_t /*input*/, const Region& output) const override { return needed(0, output); }

  void process(Job& job) const override { axes_ == Axes::xyz ? process_volume(job) : process_picture(job); }

  void cl_process(ClJob& job) const override { axes_ == Axes::xyz ? launch_volume(job) : launch_pictures(job); }

private:
  Region bounds(int level) const { return level_bounds(input_.wire.bounds(), level, axes_); }

  /// The pixels of a level that go into this part of the last.
  Region needed(int level, const Region& part) const { return footprint(part, bounds(level), levels_ - level, axes_); }

  void process_picture(Job& job) const {
    ConstFloats above = job.input();
    for (int level = 1; level <= levels_; ++level) {
      const int output = levels_ - level;
      const Region region = needed(level, job.output().region);
      const bool kept = output < outputs_, in_place = kept && job.output(output).region == region;
      const Floats here = in_place ? job.output(output)
                                   : Floats{job.scratch(region.pixels() * above.channels).data(), region,
                                            above.channels, region.width * above.channels};
      halve_slice(above, bounds(level - 1), here, job);
      if (kept && !in_place) copy_part(here, job.output(output));
      above = {here.data, here.region, here.channels, here.row_stride};
    }
  }

  void process_volume(Job& job) const {
    const Region& part = job.output().region;
    for (std::int64_t z = part.z; z < part.back(); ++z) {
      Floats to = job.output();
      to.data = to.row(part.y, z);
      to.region.z = z;
      to.region.depth = 1;
      ConstFloats from = job.input();
      from.region = needed(0, to.region);
      from.data = job.input().row(from.region.y, from.region.z);
      halve_slice(from, bounds(0), to, job);
    }
  }

  void launch_pictures(ClJob& job) const {
    const Region input = bounds(0), part = job.region();
    // A work-group takes the largest block of the last level whose footprint in the first fits its tile.
    const Region one = needed(1, {part.x, part.y, part.z, 1, 1});
    const std::int64_t block_width = 1 + ((group_tile - one.width) >> (levels_ - 1));
    const std::int64_t block_height = 1 + ((group_tile - one.height) >> (levels_ - 1));
    const bool is_even = (input.width | input.height) % (1 << levels_) == 0;
    const auto launch_of = [&](std::int64_t group) {
      return ClLaunch{
          .source = kernels::halve,
          .kernel = "halve_pictures",
          .defines = defines(group, is_even && group > 1),
          .items = {divide_up(part.width, block_width) * group, divide_up(part.height, block_height), part.depth},
          .group = {group, 1, 1}};
    };
    // Most of a group idles through the small levels. With one channel, local memory has room for more and smaller
    // ones.
    std::int64_t group = input_.format.channels() == 1 ? 64 : 256;
    const std::size_t local_bytes = group_tile * group_tile * 4 / 3 * sizeof(float[4]);
    while (group > 1 && !job.suits(launch_of(group), local_bytes)) group /= 2;
    job.launch(launch_of(group), {int_vector(input.x, input.y), int_vector(input.width, input.height),
                                  int_vector(block_width, block_height), levels_});
  }

  void launch_volume(ClJob& job) const {
    const Region input = bounds(0), part = job.region();
    job.launch({.source = kernels::halve,
                .kernel = "halve_volume",
                .defines = defines(1, false),
                .items = {part.width, part.height, part.depth}},
               {int_vector(input.x, input.y, input.z, 0), int_vector(input.width, input.height, input.depth, 0)});
  }

  std::vector<ClDefine> defines(std::int64_t group, bool even) const {
    return {{"TILE", group_tile}, {"KEPT_LEVELS", outputs_}, {"GROUP", group}, {"EVEN", even ? 1 : 0}};
  }

  Reading input_;
  int levels_, outputs_;
  Axes axes_;
};

/// The kept levels of each stage down to level `last`, largest first.
std::vector<Wire> add_stages(Expansion& node, Reading image, int last, Axes axes, Keep keep) {
  std::vector<Wire> kept;
  for (int level = 0; level < last;) {
    const int levels = std::min(last - level, stage_levels(image.wire.bounds(), axes));
    const std::vector<Wire> outputs = node.add_area_outputs<HalvingStage>(image, levels, axes, keep);
    kept.insert(kept.end(), outputs.rbegin(), outputs.rend());
    image.wire = kept.back();
    level += levels;
  }
  return kept;
}

}  // namespace

std::vector<Wire> add_levels(Expansion& node, const Reading& image, int last, Axes axes) {
  return add_stages(node, image, last, axes, Keep::every_level);
}

Wire add_level(Expansion& node, const Reading& image, int level, Axes axes) {
  return add_stages(node, image, level, axes, Keep::last_level).back();
}

}  // namespace kiln::resample
