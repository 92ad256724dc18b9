#pragma once

// The .cube format for colour lookup tables, in the dialects of Adobe and of DaVinci Resolve.

#include <kiln/engine/error.hpp>

#include <array>
#include <optional>
#include <string_view>
#include <vector>

namespace kiln::grading {

/// The red, green and blue inputs that a table's first and last entries stand for. `low` is less than `high`.
struct Domain {
  std::array<float, 3> low{0, 0, 0}, high{1, 1, 1};

  friend bool operator==(const Domain&, const Domain&) = default;
};

struct LookupTable {
  /// The number of entries along each axis, which is at least 2.
  int size = 0;
  Domain domain{};
  /// Red, green and blue for each entry. In a cube, red changes fastest from one entry to the next.
  std::vector<float> samples{};
};

/// It has at least one of the two tables. With both, the 1-D table is a shaper, which is applied first.
struct CubeFile {
  std::optional<LookupTable> channels, cube;
};

/// Throws an Error that gives the line, if the text is no .cube file. Tables for video range come back as tables for
/// the full range.
CubeFile read_cube_file(std::string_view text, const Warn& warn);

}  // namespace kiln::grading
