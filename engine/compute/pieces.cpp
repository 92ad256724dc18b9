#include "engine/compute/pieces.hpp"

#include <algorithm>
#include <limits>

namespace kiln {
namespace {

/// The floats that a piece of this size reads, or writes if those are more.
double floats_touched(const Computation& computation, const Region& tile, const Extent& size) {
  const Region piece{tile.x, tile.y, tile.z, size[0], size[1], size[2]};
  double read = 0;
  for (std::size_t i = 0; i < computation.sizing_inputs(); ++i) read += volume_of(computation.needs(i, piece));
  return std::max(read, volume_of(piece)) * computation.traits().channels;
}

double work_of(const Computation& computation, const Extent& size) {
  return static_cast<double>(size[0]) * size[1] * size[2] * computation.traits().work;
}

/// Halves a piece along the axis where that adds the least halo. A piece of one pixel is returned as it is.
Extent best_half(const Computation& computation, const Region& tile, const Extent& size) {
  // Short rows waste vectors and prefetches. So a cut across the rows loses a tie, and loses by far if the rows would
  // become short.
  constexpr std::int64_t long_row = 256;
  constexpr double long_row_penalty = 1.01, short_row_penalty = 1.5;

  Extent best = size;
  double best_score = std::numeric_limits<double>::infinity();
  for (const std::size_t axis : {2, 1, 0}) {
    if (size.at(axis) == 1 || computation.traits().uncut.at(axis)) continue;
    Extent half = size;
    half.at(axis) = divide_up(size.at(axis), 2);
    const double share = static_cast<double>(half.at(axis)) / size.at(axis);
    const double row_penalty = half[0] < long_row ? short_row_penalty : long_row_penalty;
    const double score = floats_touched(computation, tile, half) / share * (axis == 0 ? row_penalty : 1);
    if (score < best_score) std::tie(best, best_score) = std::tie(half, score);
  }
  return best;
}

/// Whether a piece is mostly halo, so that halving it is not worth the repeated reads. It touches `floats`, and its
/// half would touch `floats_of_half`.
bool is_mostly_halo(const Computation& computation, const Region& tile, double floats, double floats_of_half) {
  // Above this many floats, a thread's scratch memory matters more than repeated reads, and a small saving is enough.
  constexpr double huge_floats = 4e6;
  constexpr double useful_share = 0.75, useful_share_if_huge = 0.95;
  // A halo that is cut off at the limits of the coordinates shrinks only after several halvings. So a huge piece is
  // halved even without a saving, while it touches this many times what one pixel does.
  constexpr double far_above_one_pixel = 64;

  if (floats <= huge_floats) return floats_of_half > floats * useful_share;
  return floats_of_half > floats * useful_share_if_huge &&
         floats < far_above_one_pixel * floats_touched(computation, tile, {1, 1, 1});
}

/// Whether a piece is large, although it touches hardly more than its half would. Such pieces all need nearly the same
/// pixels, and will share them: see GatherPlan. So halving them costs nothing, and gives more threads work.
bool is_free_to_halve(const Computation& computation, const Extent& size, double floats, double floats_of_half) {
  constexpr double large_output_floats = 200e3, nearly_all = 0.9;
  const double output_floats = static_cast<double>(size[0]) * size[1] * size[2] * computation.traits().channels;
  return output_floats > large_output_floats && floats_of_half > floats * nearly_all;
}

/// Cuts a tile into pieces of about a size, without cutting any block.
Grid between_blocks(const Region& tile, Extent size, const Region& first_block) {
  const Extent block = extent_of(first_block);
  const Region blocks = in_whole_tiles(tile, block, enclosing(first_block, tile));
  for (std::size_t axis = 0; axis < 3; ++axis) {
    const bool is_whole = size.at(axis) == extent_of(tile).at(axis);
    size.at(axis) = is_whole ? extent_of(blocks).at(axis) : divide_up(size.at(axis), block.at(axis)) * block.at(axis);
  }
  return {tile, size, blocks};
}

}  // namespace

Grid cpu_pieces(const Computation& computation, const Region& tile) {
  constexpr double cached_floats = 400e3;  // This is about the size of a second-level cache.
  constexpr double most_work = 50e6;       // It takes a few milliseconds, so threads finish at nearly the same time.

  if (const Region& block = computation.traits().first_block; !block.empty()) return {tile, extent_of(block), block};
  if (computation.traits().in_order) return {tile, extent_of(tile)};

  Extent size{tile.width, tile.height, computation.traits().volumetric ? tile.depth : 1};
  double floats = floats_touched(computation, tile, size);
  while (floats > cached_floats || work_of(computation, size) > most_work) {
    const Extent half = best_half(computation, tile, size);
    if (half == size) break;
    const double floats_of_half = floats_touched(computation, tile, half);
    const bool must_halve =
        work_of(computation, size) > most_work || is_free_to_halve(computation, size, floats, floats_of_half);
    if (!must_halve && is_mostly_halo(computation, tile, floats, floats_of_half)) break;
    size = half;
    floats = floats_of_half;
  }
  return {tile, size};
}

Grid device_pieces(const Computation& computation, const Region& tile, const DeviceInfo& device) {
  constexpr double most_gpu_work = 1e11;      // 0.2 s on a small laptop GPU
  constexpr double most_core_work = 1e8;      // about as long on one core, for a driver that runs on the CPU
  constexpr std::int64_t most_rows = 32768;   // some drivers launch at most 65535 groups along y or z
  constexpr std::int64_t widest_aspect = 16;  // long rows suit a device, but a thin piece is mostly halo

  if (computation.traits().in_order || computation.traits().block_rule == BlockRule::one_per_job) {
    return cpu_pieces(computation, tile);
  }
  const double most_work = device.kind == "cpu" ? most_core_work * device.compute_units : most_gpu_work;
  const std::array<bool, 3>& uncut = computation.traits().uncut;
  Extent size{tile.width, uncut[1] ? tile.height : std::min(tile.height, most_rows),
              uncut[2] ? tile.depth : std::min(tile.depth, most_rows)};
  const auto cuttable = [&](std::size_t axis) { return uncut.at(axis) ? 1 : size.at(axis); };
  while (work_of(computation, size) > most_work) {
    const std::size_t across = cuttable(2) > cuttable(1) ? 2 : 1;
    const std::size_t longest = cuttable(across) == 1 || cuttable(0) > widest_aspect * cuttable(across) ? 0 : across;
    if (cuttable(longest) == 1) break;
    size.at(longest) = divide_up(size.at(longest), 2);
  }
  const Region& block = computation.traits().first_block;
  return block.empty() ? Grid{tile, size} : between_blocks(tile, size, block);
}

}  // namespace kiln
