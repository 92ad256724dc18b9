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
  double work() const { return is_copy() ? 0 : program_->program().work() * greys_per_pixel_; }

private:
  friend class Converter;

  Format from_, to_;
  /// If all channels are treated alike, a pixel is converted as this many grey pixels, and needs no deinterleaving.
  std::size_t greys_per_pixel_;
  /// None for a copy.
  std::optional<SlottedProgram> program_;
};

/// Runs a Conversion, and holds the working memory that one thread needs for that.
class Converter {
public:
  Converter(const Conversion& conversion, Simd simd, Scratch& scratch);

  const Conversion& conversion() const { return conversion_; }
  void operator()(const std::byte* from, std::byte* to, std::size_t pixels);

private:
  const Conversion& conversion_;
  SampleLoops loops_;
  std::optional<Interpreter> interpreter_;
};

}  // namespace kiln
