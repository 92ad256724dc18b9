#pragma once

#include <kiln/engine/format.hpp>

#include <optional>
#include <vector>

// A ColourSpace's matrix and curve only approximate an RGB profile that is made of lookup tables, or that has a curve
// for each channel. That is enough to filter in linear light, since the way back undoes the error, but pixels that
// leave or enter such a space go through the profile itself.

namespace kiln {

struct Formula;

/// A formula with a table, which takes pixels in one format to a format from which ordinary conversions are exact.
struct TableConversion {
  const Formula* formula = nullptr;
  Format input, output;
  std::vector<float> table;
};

/// Nothing if ordinary conversions are exact all the way. Colours outside the gamut of either space are clipped.
std::optional<TableConversion> table_conversion(const Format& from, const Format& to);

}  // namespace kiln
