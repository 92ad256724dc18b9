#include "graph/chunked_source.hpp"
#include "graph/plan/passes.hpp"
#include "graph/plan/tile_growth.hpp"
#include "graph/plan/tile_shape.hpp"
#include "graph/plan/too_many_tiles.hpp"

#include <algorithm>
#include <bit>
#include <cmath>

namespace kiln {
namespace {

/// How large a tile should be. Tiles are bands of whole rows, or slabs of whole slices, since files stream that way.
struct TileTarget {
  double bytes = 0;
  /// The least rows or slices of a tile, even if that exceeds `bytes`. With fewer, most of what an op reads would be
  /// halo.
  double rows = 0, slices = 0;
  /// The size of the plan's largest pixel. All stages count with it, so that neighbouring stages get the same grid.
  double pixel_bytes = 1;
  /// The share of a block's slices that a tile must have. It falls below 1 when memory is short.
  double share_of_block = 1;
};

TileTarget tile_target(const Stages& stages, double scale) {
  // A plan that is wholly on the device has no transfers to overlap, so its tiles start larger than any device's
  // memory.
  constexpr double all_on_device_tile_bytes = 0x1p36;
  constexpr double least_rows = 128, least_slices = 8;

  TileTarget target{cpu_tile_bytes * scale, least_rows * scale, least_slices * scale};
  if (std::ranges::any_of(stages, &Stage::on_device)) target.bytes = streamed_device_tile_bytes * scale;
  target.share_of_block = std::min(scale, 1.0);
  if (is_wholly_on_device(stages)) {
    target.bytes = all_on_device_tile_bytes * scale;
    target.share_of_block = std::min(target.bytes / streamed_device_tile_bytes, 1.0);
  }
  for (const Stage& stage : stages) {
    for (const StageOutput& output : stage.outputs) {
      target.pixel_bytes = std::max(target.pixel_bytes, static_cast<double>(output.format.pixel_bytes()));
    }
  }
  return target;
}

std::int64_t power_of_two_within(double count) {
  constexpr double longest_side = 0x1p31;
  return static_cast<std::int64_t>(std::bit_floor(static_cast<std::uint64_t>(std::clamp(count, 1.0, longest_side))));
}

/// The factor by which a stage shrinks its input along an axis: the extra pixels that it reads for each extra one that
/// it makes. It is measured at one corner, so the factor for the whole region limits it.
double shrink_factor_along(const Stage& stage, std::size_t axis) {
  if (!stage.computation) return 1;
  constexpr std::int64_t probe_length = 16;
  Axes part = axes_of(stage.outputs.front().region);
  const std::int64_t whole = part.at(axis).length, longer = std::min(whole, 1 + probe_length);
  double shrink = 1;
  for (std::size_t input = 0; input < stage.computation->sizing_inputs() && longer > 1; ++input) {
    const auto read = [&](std::int64_t length) {
      part.at(axis).length = length;
      return static_cast<double>(axes_of(stage.computation->needs(input, region_of(part))).at(axis).length);
    };
    const double at_corner = std::round((read(longer) - read(1)) / static_cast<double>(longer - 1));
    if (at_corner > shrink) {
      shrink = std::max(shrink, std::min(at_corner, std::ceil(read(whole) / static_cast<double>(whole))));
    }
  }
  return shrink;
}

/// The pixels in one slice of a stage's largest stored input. That can be more than the stage reads, because a file
/// yields whole rows or slices even when only a narrow part is needed.
double largest_input_slice(const Stages& stages, const Stage& stage) {
  double pixels = 0;
  for (const StageInput& input : stage.inputs) {
    if (!input.from || stages[input.from->owner].kind == StageKind::external) continue;
    const Region& region = stages[input.from->owner].outputs[input.from->output].region;
    pixels = std::max(pixels, static_cast<double>(region.width * region.height));
  }
  return pixels;
}

/// The pixels in one tile of a region.
double pixels_in_tile(const Extent& size, const Region& region) {
  double pixels = 1;
  for (std::size_t axis = 0; axis < 3; ++axis) pixels *= std::min(size.at(axis), extent_of(region).at(axis));
  return pixels;
}

/// Makes each side of a tile a multiple of the unit's. If that makes the tile much larger, it gets fewer units along
/// the other axes.
Extent in_multiples_of(const Extent& unit, const Extent& wanted, const Region& region) {
  constexpr double most_growth = 2;
  Extent size{};
  for (std::size_t axis = 0; axis < 3; ++axis) {
    const std::int64_t side = unit.at(axis), all = divide_up(extent_of(region).at(axis), side);
    size.at(axis) =
        side *
        (wanted.at(axis) >= extent_of(region).at(axis) ? all : std::max<std::int64_t>(wanted.at(axis) / side, 1));
  }
  for (const std::size_t axis : {2, 1, 0}) {
    while (size.at(axis) > unit.at(axis) &&
           pixels_in_tile(size, region) > most_growth * pixels_in_tile(wanted, region)) {
      size.at(axis) = divide_up(size.at(axis) / unit.at(axis), 2) * unit.at(axis);
    }
  }
  return size;
}

/// The size that suits the hardware, the cache or the user. `tile_size` then adapts it to files, blocks and uncut
/// axes.
Extent preferred_size(const Stages& stages, const Stage& stage, const TileTarget& target, const Machine& machine) {
  constexpr std::int64_t widest = 1 << 16;
  // A slab of whole slices may take this many times the target's bytes. Past that, slices are cut into bands.
  constexpr double slab_bytes_factor = 32;

  const Region& region = stage.outputs.front().region;
  const std::array shrink{shrink_factor_along(stage, 0), shrink_factor_along(stage, 1), shrink_factor_along(stage, 2)};
  const double row_bytes = static_cast<double>(std::min(region.width, widest)) * shrink[0] * target.pixel_bytes;
  const double slice_bytes = row_bytes * static_cast<double>(region.height) * shrink[1];

  Extent size{widest, region.height, 1};
  if (region.depth > 1 && slice_bytes <= target.bytes * slab_bytes_factor) {
    const double held_bytes = std::max(slice_bytes, largest_input_slice(stages, stage) * target.pixel_bytes);
    const double slices = std::min(target.slices, target.bytes * slab_bytes_factor / held_bytes);
    size[2] = power_of_two_within(std::max(target.bytes / held_bytes, slices) / shrink[2]);
  } else {
    size[1] = power_of_two_within(std::max(target.bytes / row_bytes, target.rows) / shrink[1]);
  }
  if (machine.caches_tiles) {
    // Cached tiles are nearer to square, so that a moved view or a small change shares most of them with the last
    // render.
    const double width = 4 * target.rows, height = 2 * target.rows;
    const double depth = stage.outputs.front().bounds.depth > 1 ? target.slices : 1;
    size = {power_of_two_within(width / shrink[0]), power_of_two_within(height / shrink[1]),
            power_of_two_within(depth / shrink[2])};
  }
  if (machine.tile > 0) size = {machine.tile, machine.tile, machine.tile};
  return size;
}

bool has_blocks(const Stage& stage) { return stage.computation && !stage.computation->traits().first_block.empty(); }

/// The region from whose corner a stage's tiles are counted.
Region anchor_of(const Stage& stage, const Machine& machine) {
  const StageOutput& output = stage.outputs.front();
  // Cached tiles must be cut the same way whatever region is asked for.
  if (machine.caches_tiles) return output.bounds;
  if (!has_blocks(stage)) return output.region;
  return in_whole_tiles(output.region, extent_of(stage.computation->traits().first_block), output.bounds);
}

Extent tile_size(const Stages& stages, const Stage& stage, const TileTarget& target, const Machine& machine) {
  const StageOutput& output = stage.outputs.front();
  const Region& region = output.region;
  Extent size = preferred_size(stages, stage, target, machine);
  const Region cut = anchor_of(stage, machine);

  if (stage.kind == StageKind::read && stage.read.stream->tile_size()) {
    return in_multiples_of(*stage.read.stream->tile_size(), size, cut);
  }
  // Other readers, and writers, take whole rows, and several slices only if those are whole.
  if (stage.kind == StageKind::read || stage.kind == StageKind::write) {
    size[0] = region.width;
    const bool whole_slices = size[1] >= region.height && region.height == output.bounds.height;
    if (!whole_slices) size[2] = 1;
  }
  if (!stage.computation) return stage.kind == StageKind::values ? extent_of(region) : size;

  const Computation::Traits& traits = stage.computation->traits();
  // A tile of an op that takes its jobs in order is one job.
  if (traits.in_order && has_blocks(stage)) return extent_of(traits.first_block);
  if (traits.in_order && !traits.volumetric && !stage.on_device) size[2] = 1;
  if (has_uncut_axis(traits.uncut)) {
    const Region line = whole_along(traits.uncut, {region.x, region.y, region.z, 1, 1, 1}, region);
    size = in_multiples_of(extent_of(line), size, cut);
  }
  const bool may_cut_blocks = traits.block_rule == BlockRule::may_be_cut;
  if (has_blocks(stage) && (machine.tile == 0 || !may_cut_blocks)) {
    Extent block = extent_of(traits.first_block);
    if (may_cut_blocks)
      block[2] = static_cast<std::int64_t>(std::ceil(static_cast<double>(block[2]) * target.share_of_block));
    if (size[1] >= region.height) size[1] = std::max(size[1], cut.height);
    size = in_multiples_of(block, size, cut);
  }
  return size;
}

}  // namespace

void cut_into_tiles(Stages& stages, const Machine& machine, const TileSizing& sizing) {
  constexpr double most_tiles = 1 << 22;
  const TileTarget target = tile_target(stages, sizing.scale);
  double tiles = 0;
  for (Stage& stage : stages) {
    StageOutput& first = stage.outputs.front();
    if (stage.kind == StageKind::external) {
      const auto& chunks = first.external->chunks;
      first.grid = chunks ? chunks->grid() : Grid{first.region, extent_of(first.region)};
      continue;
    }
    Extent usual = tile_size(stages, stage, target, machine);
    const bool may_grow =
        machine.tile == 0 && !has_blocks(stage) && !(stage.computation && stage.computation->traits().in_order);
    if (may_grow) usual = shaped_to_read_back_less(stages, stage, usual);
    const Extent size = may_grow ? grown_to_gather_less(stage, usual, sizing.most_gathers) : usual;
    stage.has_grown_tiles = size != usual;
    tiles += tile_count(first.region, size);
    if (tiles > most_tiles) {
      throw TooManyTiles(
          "this graph would take more than 2^22 tiles: allow larger tiles or more memory, or ask for less");
    }
    first.grid = Grid{first.region, size, anchor_of(stage, machine)};
    for (StageOutput& output : std::span{stage.outputs}.subspan(1)) {
      output.grid = first.grid.proportional(first.bounds, output.bounds);
    }
  }
}

}  // namespace kiln
