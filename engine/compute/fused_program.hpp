#pragma once

#include "engine/pixels/interpreter.hpp"
#include "engine/tiles/tiled_image.hpp"

#include <span>
#include <vector>

namespace kiln {

class DeviceJob;
class OutputWriter;

/// The region that a point op reads of an input with these bounds: the same pixels, except that a picture repeats along
/// z.
Region point_needs(Region output, const Region& bounds);

/// A small image of floats whose samples become constants of a program, from the index `first` on.
struct ComputedConstants {
  Region bounds;
  Format format;
  std::size_t first = 0;
};

/// The program of some fused point ops, with the inputs that it reads: first its images, and then its computed
/// constants. The program itself must discard whatever it reads outside the bounds of its images.
class FusedProgram {
public:
  FusedProgram(PixelProgram program, std::vector<Region> image_bounds, std::vector<ComputedConstants> computed = {});

  const SlottedProgram& slotted() const { return slotted_; }
  const PixelProgram& program() const { return slotted_.program(); }
  std::size_t image_count() const { return image_bounds_.size(); }

  /// See Computation.
  Region needs(std::size_t input, const Region& output) const;
  Region footprint(std::size_t input, const Region& output) const;

  /// The constants to give to `run`, with the computed ones filled in from the inputs.
  std::vector<float> constants(std::span<const TiledImage> inputs) const;
  /// Computes a region on this thread.
  void run(std::span<const TiledImage> inputs, std::span<const float> constants, const Pixels& output,
           const Region& region, Simd simd) const;

  /// Gives a job the inputs from the index `first` on, which are all that `inputs` holds.
  void bind(DeviceJob& job, std::size_t first, std::span<const TiledImage> inputs, const Region& region) const;

private:
  SlottedProgram slotted_;
  std::vector<Region> image_bounds_;
  std::vector<ComputedConstants> computed_;
};

/// Runs a FusedProgram on one thread, a row at a time. All that it is given must outlive it.
class ProgramRunner {
public:
  ProgramRunner(const FusedProgram& fused, std::span<const TiledImage> inputs, std::span<const float> constants,
                OutputWriter& writer, Simd simd, Scratch& scratch);

  /// Computes a part of a row. If `first_image` is set, it holds that part of the program's first image.
  void run(const Region& row, const std::byte* first_image = nullptr);

private:
  /// One of the program's images.
  struct Source {
    const TiledImage* image;
    std::size_t pixel_bytes;
    /// Room for a run that no single tile holds.
    std::byte* spare;
    /// The tile of the last run. It is remembered because searching for it costs as much as a short formula.
    const Tile* tile = nullptr;

    const std::byte* fetch(const Region& wanted);
    /// The start of a later run if it lies in `tile`, or else null.
    const std::byte* peek(const Region& later) const;
  };

  Interpreter interpreter_;
  OutputWriter& writer_;
  std::vector<Source> sources_;
  /// Where each image's pixels for the current run and the next are.
  std::vector<const std::byte*> runs_, next_runs_;
};

}  // namespace kiln
