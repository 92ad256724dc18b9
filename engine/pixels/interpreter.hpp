#pragma once

#include "engine/pixels/program.hpp"
#include "engine/pixels/samples.hpp"
#include "engine/tiles/scratch.hpp"

#include <kiln/engine/formula.hpp>

#include <array>
#include <optional>
#include <span>
#include <vector>

namespace kiln {

/// A PixelProgram after register allocation: its planes share as few buffers, or slots, as possible, so that a run of
/// pixels stays in the L1 cache.
class SlottedProgram {
public:
  explicit SlottedProgram(PixelProgram program);

  const PixelProgram& program() const { return program_; }
  /// The program that the CPU runs. It may take each pixel as several grey ones, which need no deinterleaving.
  const PixelProgram& interpreted() const { return grey_ ? *grey_ : program_; }
  std::size_t greys_per_pixel() const { return grey_ ? program_.output_planes().size() : 1; }

  std::size_t slot(Plane plane) const { return slots_[plane]; }
  std::size_t slot_count() const { return slot_count_; }
  bool uses_position() const { return uses_position_; }

private:
  PixelProgram program_;
  std::optional<PixelProgram> grey_;
  std::vector<std::size_t> slots_;
  std::size_t slot_count_ = PixelProgram::first_free;
  bool uses_position_ = false;
};

/// Runs a program on one thread, calling each formula in turn on a short run of pixels.
class Interpreter {
public:
  /// Long enough to hide the calls, and short enough that two dozen planes fit 32 KB of cache.
  static constexpr std::size_t run_length = 256;

  /// `constants` stand in for the program's own, and must outlive the interpreter.
  Interpreter(const SlottedProgram& slotted, std::span<const float> constants, Simd simd, Scratch& scratch);
  /// It cannot be copied, because its calls point into its own members.
  Interpreter(Interpreter&&) = default;

  /// Where the pixels of a run are stored, in each input and in the output.
  struct Addresses {
    std::span<const std::byte* const> inputs;
    std::byte* output = nullptr;
  };

  /// Computes at most `run_length` pixels of one row. The processor's own prefetching stops while formulas work on the
  /// planes, so the `next` run is prefetched meanwhile, apart from those of its addresses that are null or missing.
  void run(const Addresses& now, const Addresses& next, const Region& pixels);

private:
  /// An instruction with the addresses of its operands, since looking them up would cost as much as a short formula.
  struct Call {
    /// Null for a mask.
    Formula::Span span;
    const float* const* in;
    float* const* out;
    const float* constants;
  };

  /// How an input or the output is stored, and the planes that hold its channels.
  struct StoredImage {
    std::array<float*, 4> planes{};
    int channels = 0;
    bool is_plain_float = false;
    std::size_t pixel_bytes = 0;
    /// How much of the next run is prefetched beside each instruction, in whole cache lines.
    std::size_t prefetch_bytes = 0;
  };

  float* plane(Plane plane) const { return planes_ + slotted_.slot(plane) * run_length; }
  StoredImage stored(const Format& format, std::span<const Plane> planes) const;
  /// Computes at most `run_length` pixels of the interpreted program, which come after `skipped` ones in memory.
  void run_part(const Addresses& now, const Addresses& next, std::size_t skipped, const Region& pixels);
  void read(std::size_t index, const std::byte* from, std::size_t count);
  void mask(const PixelProgram::Instruction& mask, const Region& run) const;
  void write(std::byte* to, std::size_t count);

  const SlottedProgram& slotted_;
  SampleLoops loops_;
  float* planes_;
  float* interleaved_;
  std::vector<StoredImage> inputs_;
  StoredImage output_;
  /// Whether the last instruction has no Call, because `write` encodes and stores in one loop.
  bool encodes_output_ = false;
  std::vector<float*> operands_;
  std::vector<Call> calls_;
};

/// Reads an input's samples as interleaved floats.
void read_samples(const PixelProgram& program, const PixelProgram::Input& input, const SampleLoops& loops,
                  const std::byte* from, float* to, std::size_t pixels);

/// Whether a program's last instruction encodes its one output channel as 8-bit sRGB.
bool ends_by_encoding_greys(const PixelProgram& program);

/// Whether samples of this format are already the floats that they stand for.
bool is_plain_float(const Format& format);

}  // namespace kiln
