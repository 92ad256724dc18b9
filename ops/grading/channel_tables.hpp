#pragma once

#include <kiln/engine/formula_values.hpp>

#include <cstddef>
#include <span>

// A table for each of red, green and blue, held as rows of three floats at even steps from 0 to 1.

namespace kiln::grading {

/// For a formula: maps each channel through its own column, and keeps alpha. Values outside 0 to 1 are clamped, and
/// those between two rows are interpolated linearly.
template <class F>
Rgba<F> look_up_channels(const Rgba<F>& in, const F& rows, const Table<F>& table) {
  const auto channel = [&](const F& value, float column) {
    const F place = clamp(value, 0, 1) * (rows - 1), row = floor(place);
    const F next_row = min(row + 1, rows - 1);
    return mix(table[3 * row + column], table[3 * next_row + column], place - row);
  };
  return {channel(in.r, 0), channel(in.g, 1), channel(in.b, 2), in.a};
}

/// Whether the three columns are the same, so that grey stays grey.
inline bool keeps_grey(std::span<const float> table) {
  for (std::size_t i = 0; i < table.size(); i += 3) {
    if (table[i] != table[i + 1] || table[i] != table[i + 2]) return false;
  }
  return true;
}

}  // namespace kiln::grading
