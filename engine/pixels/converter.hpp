#pragma once

#include "engine/pixels/interpreter.hpp"

#include <optional>

namespace kiln {

/// The shortest way from one format to another on the CPU.
class Conversion {
public:
  Conversion(const Format& from, const Format& to);

  const Format& from() const { return from_; }
  const Format& to() const { return to_; }
  bool is_copy() const { return !program_; }
  /// Per pixel.
  double work() const { return is_copy() ? 0 : program_->program().work() * greys_per_pixel_; }

private:
  friend class Converter;

  Format from_, to_;
  /// Where all channels are treated alike, a pixel passes as this many grey ones, and needs no deinterleaving.
  std::size_t greys_per_pixel_;
  /// None for a copy.
  std::optional<SlottedProgram> program_;
};

/// Does a Conversion on one thread.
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
