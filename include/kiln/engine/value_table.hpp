#pragma once

#include <kiln/engine/export.hpp>

#include <cstddef>
#include <string>
#include <string_view>
#include <vector>

namespace kiln {

/// Numbers that an op has found, in named columns of one length. A single value is a table of one row.
struct KILN_API ValueTable {
  /// One quantity, with a value for each row.
  struct Column {
    std::string name;
    std::vector<double> values;
    /// The values are whole numbers, such as counts, and are shown and saved as integers.
    bool integers = false;

    friend bool operator==(const Column&, const Column&) = default;
  };

  std::vector<Column> columns;

  /// The length of the columns, or 0 if there are none.
  std::size_t rows() const;
  /// The values in the column of this name. Throws Error if there is no such column.
  const std::vector<double>& operator[](std::string_view column) const;

  friend bool operator==(const ValueTable&, const ValueTable&) = default;
};

}  // namespace kiln
