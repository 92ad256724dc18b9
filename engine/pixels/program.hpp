#pragma once

#include <kiln/engine/format.hpp>
#include <kiln/engine/region.hpp>

#include <array>
#include <optional>
#include <span>
#include <vector>

namespace kiln {

struct Formula;

/// Names a variable of a PixelProgram, which holds one channel of a run of pixels. Each plane is written once.
using Plane = std::size_t;

/// The planes that hold one intermediate image of a program, as floats, and the format that they are in.
struct PlaneSet {
  Format format;
  /// Red, green, blue and alpha, or the channels of data. A single channel stands for all three colours.
  std::array<Plane, 4> planes{};

  /// The planes that the format has: colours, then alpha.
  std::vector<Plane> stored() const;
};

/// Reorders planes from colours-then-alpha to the order in which a format stores them.
std::vector<Plane> in_stored_order(std::vector<Plane> planes, const Format& format);

/// A fused sequence of point formulas and format conversions. It reads stored pixels into planes, computes on those,
/// and stores the result. The CPU interprets it run by run (interpreter.hpp), and OpenCL gets it as text
/// (opencl/codegen.hpp).
class PixelProgram {
public:
  /// Planes that every program has: two constants, and the pixel's coordinates.
  static constexpr Plane zero = 0, one = 1, column = 2, row = 3, slice = 4, first_free = 5;

  /// A stored image that the program reads, and the planes that it is read into.
  struct Input {
    Format format;
    std::vector<Plane> planes;
    /// Set if its 8-bit codes are decoded as they are read: the index in `constants` of their 256 linear values.
    std::optional<std::size_t> decoding_table;

    friend bool operator==(const Input&, const Input&) = default;
  };

  /// One call of a formula, from some planes to others.
  struct Instruction {
    /// Null for a mask, which copies each plane inside `bounds` and is zero outside.
    const Formula* formula = nullptr;
    std::vector<Plane> in, out;
    /// The index of its first constant in the program's `constants`. A mask has six: the bits of its bounds as 32-bit
    /// integers.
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
  /// Whether two programs differ at most in the values of their constants.
  bool has_shape_of(const PixelProgram& other) const;
  /// If every image has the same several channels and the program treats them all alike, this is the program that
  /// does the same to one channel. It can run on interleaved samples as they are.
  std::optional<PixelProgram> for_each_sample() const;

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
double operations_in(const Formula& formula, std::span<const float> constants);

/// How a stored sample becomes a float: it is multiplied by `scale`, and `offset` is added.
struct SampleScale {
  float scale = 1, offset = 0;

  bool is_identity() const { return scale == 1 && offset == 0; }
};

SampleScale reading_scale(const Format& format);
/// How a float becomes a stored sample.
SampleScale writing_scale(const Format& format);

}  // namespace kiln
