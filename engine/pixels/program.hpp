#pragma once

#include <kiln/engine/format.hpp>
#include <kiln/engine/region.hpp>

#include <array>
#include <optional>
#include <span>
#include <vector>

namespace kiln {

struct Formula;

/// One channel of a run of pixels. Each plane is written once.
using Plane = std::size_t;

/// Pixels in the middle of a program: floats, a plane per channel.
struct PlaneSet {
  Format format;
  /// Red, green, blue and alpha, or the channels of data. A single channel stands for all three colours.
  std::array<Plane, 4> planes{};

  /// The planes that the format has: colours, then alpha.
  std::vector<Plane> stored() const;
};

/// Colours and then alpha, put in the order that a format has them in memory.
std::vector<Plane> in_stored_order(std::vector<Plane> planes, const Format& format);

/// Point formulas and format conversions, fused: from stored pixels, through planes, to stored pixels.
/// The CPU interprets it run by run (interpreter.hpp), and OpenCL gets it as text (opencl/codegen.hpp).
class PixelProgram {
public:
  static constexpr Plane zero = 0, one = 1, column = 2, row = 3, first_free = 4;

  struct Input {
    Format format;
    std::vector<Plane> planes;
    /// Where `constants` has the linear value of each of the 256 codes, if it is decoded as it is read.
    std::optional<std::size_t> decoding_table;
  };

  struct Instruction {
    /// Null for a mask, which copies each plane inside `bounds` and is zero outside.
    const Formula* formula = nullptr;
    std::vector<Plane> in, out;
    /// The first of its `constants`. Those of a mask are the bits of its bounds as six 32-bit integers.
    std::size_t constants = 0;
    Region bounds;
  };

  /// The program that only converts.
  static PixelProgram conversion(const Format& from, const Format& to);

  /// Adds an input, and gives its pixels in the channels, light and alpha of `wanted`.
  PlaneSet read(const Format& stored, const Format& wanted);
  PlaneSet convert(PlaneSet pixels, const Format& wanted);
  PlaneSet mask(const PlaneSet& pixels, const Region& bounds);
  PlaneSet apply(const Formula& formula, std::span<const PlaneSet> inputs, std::span<const float> constants,
                 const Format& result);
  /// Ends the program.
  void write(const PlaneSet& pixels, const Format& stored);

  const std::vector<Input>& inputs() const { return inputs_; }
  const std::vector<Instruction>& instructions() const { return instructions_; }
  const std::vector<float>& constants() const { return constants_; }
  const Format& output_format() const { return output_format_; }
  const std::vector<Plane>& output_planes() const { return output_planes_; }
  std::size_t plane_count() const { return plane_count_; }
  /// Roughly how many arithmetic operations a pixel costs.
  double work() const;

private:
  PlaneSet new_planes(const Format& format);
  std::size_t add_constants(std::span<const float> constants);
  std::vector<Plane> emit(const Formula& formula, std::vector<Plane> in, std::size_t constants);
  void map_pixels(PlaneSet& pixels, const Formula& formula);
  void map_colours(PlaneSet& pixels, const Formula& formula, std::span<const float> constants);
  void transform_colours(PlaneSet& pixels, const std::array<float, 9>& matrix, int colours);
  void convert_colours(PlaneSet& pixels, const Format& wanted);

  std::vector<Input> inputs_;
  std::vector<Instruction> instructions_;
  std::vector<float> constants_;
  Format output_format_;
  std::vector<Plane> output_planes_;
  std::size_t plane_count_ = first_free;
};

/// Roughly how many arithmetic operations one call of a formula costs.
double operations_in(const Formula& formula);

/// How a stored sample becomes a float: it is multiplied by `scale`, and `offset` is added.
struct SampleScale {
  float scale = 1, offset = 0;

  bool is_identity() const { return scale == 1 && offset == 0; }
};

SampleScale reading_scale(const Format& format);
/// The way back.
SampleScale writing_scale(const Format& format);

}  // namespace kiln
