#pragma once

#include "engine/pixels/interpreter.hpp"

#include <optional>

namespace kiln {

/// A conversion between two formats on the CPU, prepared once and shared by all threads.
class Conversion {
public:
  Conversion(const Format& from, const Format& to);

  const Format& from() const { return from_; }
  const Format& to() const { return to_; }
  bool is_copy() const { return !program_; }
  /// Roughly how many arithmetic operations a pixel costs.
  double work() const { return is_copy() ? 0 : program_->program().work(); }

private:
  friend class Converter;

  /// How a row is converted. Where one of the SampleLoops does all that the program does, the interpreter is not
  /// needed.
  enum class Method : std::uint8_t {
    copy,
    doubles,
    to_floats,
    from_floats,
    encode_srgb,
    premultiply,
    unpremultiply,
    interpret
  };

  Method best_method() const;

  Format from_, to_;
  /// None for a copy.
  std::optional<SlottedProgram> program_;
  Method method_ = Method::copy;
};

/// Runs a Conversion, and holds the working memory that one thread needs for that.
class Converter {
public:
  Converter(const Conversion& conversion, Simd simd, Scratch& scratch);

  const Conversion& conversion() const { return conversion_; }
  void operator()(const std::byte* from, std::byte* to, std::size_t pixels);

private:
  void run_program(const std::byte* from, std::byte* to, std::size_t pixels);

  const Conversion& conversion_;
  std::size_t from_bytes_, to_bytes_;
  SampleLoops loops_;
  std::optional<Interpreter> interpreter_;
};

}  // namespace kiln
