#pragma once

#include "engine/tiles/tiled_image.hpp"

#include <kiln/engine/simd.hpp>

#include <algorithm>
#include <array>
#include <span>

namespace kiln {

struct DeviceSession;

/// The work of one task: the images to read, the tiles to write, and the region to compute.
struct TileWork {
  std::span<const TiledImage> inputs;
  std::span<const Tile> outputs;
  /// The part of the first output to fill.
  Region region;
};

/// What a computation on the CPU borrows from its render.
struct CpuSession {
  Pool& pool;
  Simd simd = Simd::baseline;
  /// Whether the budget lets the pieces of a tile share a copy of an input: see GatherPlan.
  bool may_share = true;
  /// Keeps the largest scratch memory of one piece for the next. It may be null.
  Pool* large_scratch = nullptr;
};

/// The memory that a computation takes for one tile, besides the tiles that it reads and writes.
struct WorkingMemory {
  /// The bytes that the task takes once, and the size of the largest single buffer among them.
  double bytes = 0, largest_buffer = 0;
  /// The further bytes that each thread takes while it computes a piece.
  double bytes_per_thread = 0;
};

/// How the jobs of an op may lie over its blocks.
enum class BlockRule : std::uint8_t {
  /// A forced tile cuts blocks, and so does a short budget, along z.
  may_be_cut,
  /// Only the side of a region cuts them.
  kept_whole,
  /// Each job is exactly one block, on a device too.
  one_per_job,
};

/// Something that computes stored pixels from stored pixels, on either device: an area op with its conversions, fused
/// point ops, a part of a reduction, or a repeat.
class Computation {
public:
  /// The figures from which the planner estimates a computation's time and memory.
  struct Traits {
    /// Whether a piece on the CPU may have more than one slice.
    bool volumetric = false;
    /// Arithmetic operations per pixel of the first output.
    double work = 1;
    /// The axes along which a tile, and each piece of it, covers the whole of the first output.
    std::array<bool, 3> uncut{};
    /// The first of the blocks that it computes whole, or empty if it has none: see `AreaLayout::block`.
    Region first_block{};
    BlockRule block_rule = BlockRule::may_be_cut;
    /// Whether each tile is one piece, and must wait for the tile before it.
    bool in_order = false;
    /// The most channels that any input or output has.
    int channels = 1;
    /// Whether a pixel may depend on input pixels at other positions. Only then is `working_memory` called.
    bool reads_areas = false;
    /// For the first stage of a reduction: the 32-bit words of the one buffer that all its tiles write to.
    std::int64_t accumulator_words = 0;
    /// The host memory that the result of `new_object` is expected to take.
    std::size_t object_bytes = 0;

    /// Whether no budget can make its pieces smaller than whole lines or whole blocks.
    bool has_whole_jobs() const { return has_uncut_axis(uncut) || block_rule != BlockRule::may_be_cut; }
  };

  virtual ~Computation() = default;

  const Traits& traits() const { return traits_; }
  /// A hash that is equal for computations that most likely need the same kernels.
  virtual std::uint64_t signature() const = 0;
  /// How many of its inputs, counted from the first, decide the size of its pieces. The others are constants, or
  /// images for the point ops that are fused after an area op.
  virtual std::size_t sizing_inputs() const = 0;

  /// The region of an input that a part of the first output depends on. It may reach outside the input's bounds.
  virtual Region needs(std::size_t input, const Region& output) const = 0;
  /// The stored pixels that are read for that region, once the edge rule is applied. See `edge_footprint`.
  virtual Region footprint(std::size_t input, const Region& output) const = 0;
  /// `may_share` is that of the CpuSession.
  virtual WorkingMemory working_memory(const Region& /*tile*/, bool /*on_device*/, bool /*may_share*/) const {
    return {};
  }

  /// For a computation whose output is an object on the host rather than pixels: makes that object, to be the `memory`
  /// of its tile.
  virtual std::shared_ptr<void> new_object() const { return nullptr; }

  /// Cuts the work into pieces, and runs them on all threads.
  virtual void run_on_cpu(const TileWork& work, const CpuSession& session) const = 0;
  /// Returns when the device is done, unless the session runs ahead. Calls never overlap.
  virtual void run_on_device(const TileWork& work, DeviceSession& session) const = 0;

protected:
  Traits traits_;
};

}  // namespace kiln
