#include <kiln/engine/value_table.hpp>

#include <fmt/format.h>
#include <kiln/engine/error.hpp>

namespace kiln {

std::size_t ValueTable::rows() const { return columns.empty() ? 0 : columns.front().values.size(); }

const std::vector<double>& ValueTable::operator[](std::string_view column) const {
  std::vector<std::string_view> names;
  for (const Column& candidate : columns) {
    if (candidate.name == column) return candidate.values;
    names.push_back(candidate.name);
  }
  if (names.empty()) throw Error(fmt::format("the table has no column '{}', nor any other", column));
  throw Error(fmt::format("the table has no column '{}'; it has {}", column, fmt::join(names, ", ")));
}

}  // namespace kiln
