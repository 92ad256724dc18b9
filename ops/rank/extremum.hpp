#pragma once

#include "ops/rank/neighbourhood.hpp"

#include <kiln/engine/op.hpp>

namespace kiln::rank {

enum class Extreme : std::uint8_t { least, greatest };

/// A filter that gives each channel the least or the greatest of its values in a neighbourhood. It passes over NaN.
struct Extremum {
  Extreme extreme = Extreme::least;
  Shape shape = Shape::box;
  Triple size{1, 1, 1};
  /// As in `Neighbourhood::around`.
  bool reflected = false;
};

/// The narrowest format that is sure to hold an extremum of an input exactly. For plain integers of data it is their
/// own, and otherwise that of the floats in which the input is read.
Format format_of_extremum(const Reading& input);

/// Plans an extremum. The result has these bounds, and is stored in `format`, which differs from the input's reading
/// at most in its type. A box costs about the same at any size, and any other shape costs its cross-section.
Wire add_extremum(Expansion& node, Reading input, const Extremum& filter, const Region& bounds, const Format& format);

}  // namespace kiln::rank
