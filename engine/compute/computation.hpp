#pragma once

#include "engine/tiles/tiled_image.hpp"

#include <kiln/engine/devices.hpp>
#include <kiln/engine/simd.hpp>

#include <span>
#include <vector>

namespace kiln {

struct DeviceSession;

/// The tiles around one piece of work.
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
  struct Traits {
    bool volumetric = false;
    /// Arithmetic operations per pixel of the first output.
    double work = 1;
    /// See AreaLayout.
    std::size_t device_scratch_bytes = 0;
    /// The most that any input or output has.
    int channels = 1;
  };

  virtual ~Computation() = default;

  const Traits& traits() const { return traits_; }
  /// Equal for computations that most likely need the same kernels.
  virtual std::uint64_t signature() const = 0;
  virtual std::size_t input_count() const = 0;

  /// What a part of the first output asks of an input, before the edge rule.
  virtual Region needs(std::size_t input, const Region& output) const = 0;
  /// What it then reads: see `edge_footprint`.
  virtual Region footprint(std::size_t input, const Region& output) const = 0;

  virtual void run_on_cpu(const Piece& piece, Simd simd) const = 0;
  /// Returns when the device is done. Calls never overlap.
  virtual void run_on_device(const Piece& piece, DeviceSession& session) const = 0;

protected:
  Traits traits_;
};

/// Cuts a tile into pieces for one thread each, whose inputs fit its cache.
Grid cpu_pieces(const Computation& computation, const Region& tile);

/// Cuts a tile into pieces whose kernels end long before a display's watchdog would end them, and soon
/// enough for a cancelled render to stop between them.
Grid device_pieces(const Computation& computation, const Region& tile, const DeviceInfo& device);

}  // namespace kiln
