#pragma once

#include "engine/tiles/tiled_image.hpp"

#include <kiln/engine/devices.hpp>
#include <kiln/engine/simd.hpp>

#include <span>
#include <vector>

namespace kiln {

struct DeviceSession;

/// One piece of work: the images to read, the tiles to write, and the region to compute.
struct Piece {
  std::span<const TiledImage> inputs;
  std::span<const Tile> outputs;
  /// The part of the first output to fill.
  Region region;
};

/// Something that computes stored pixels from stored pixels, on either device: an area op with its conversions, or
/// fused point ops.
class Computation {
public:
  /// The figures from which the planner estimates a computation's time and memory.
  struct Traits {
    /// Whether a piece on the CPU may have more than one slice.
    bool volumetric = false;
    /// Arithmetic operations per pixel of the first output.
    double work = 1;
    /// See AreaLayout.
    std::size_t device_scratch_bytes = 0;
    /// The most channels that any input or output has.
    int channels = 1;
  };

  virtual ~Computation() = default;

  const Traits& traits() const { return traits_; }
  /// A hash that is equal for computations that most likely need the same kernels.
  virtual std::uint64_t signature() const = 0;
  virtual std::size_t input_count() const = 0;

  /// The region of an input that a part of the first output depends on. It may reach outside the input's bounds.
  virtual Region needs(std::size_t input, const Region& output) const = 0;
  /// The stored pixels that are read for that region, once the edge rule is applied. See `edge_footprint`.
  virtual Region footprint(std::size_t input, const Region& output) const = 0;

  virtual void run_on_cpu(const Piece& piece, Simd simd) const = 0;
  /// Returns when the device is done, unless the session runs ahead. Calls never overlap.
  virtual void run_on_device(const Piece& piece, DeviceSession& session) const = 0;

protected:
  Traits traits_;
};

/// Cuts a tile into pieces for one thread each, so that the inputs of a piece fit in a core's cache.
Grid cpu_pieces(const Computation& computation, const Region& tile);

/// Cuts a tile into pieces whose kernels end long before a display's watchdog would end them, and soon
/// enough for a cancelled render to stop between them.
Grid device_pieces(const Computation& computation, const Region& tile, const DeviceInfo& device);

}  // namespace kiln
