#include <kiln/engine/formula.hpp>

#include <fmt/format.h>
#include <kiln/engine/error.hpp>

#include <algorithm>
#include <cmath>

namespace kiln::detail {

double FormulaCode::operations(std::span<const float> constant_values) const {
  // Which count a loop has is not known, so each is taken to have the largest.
  double turns = 1;
  for (const std::size_t count : counts) turns = std::max<double>(turns, std::abs(constant_values[count]));
  double sum = 0, repeats = 1;
  for (const int operations : operations_by_depth) {
    sum += repeats * operations;
    repeats *= turns;
  }
  return sum;
}

std::vector<float> FormulaCode::checked_constants(std::size_t given_inputs, std::vector<float> given_constants,
                                                  std::span<const float> table) const {
  // A formula finds an entry by a float, which counts exactly only so far.
  constexpr std::size_t most_floats = 1 << 24;
  if (given_inputs != inputs || given_constants.size() != constants || table.empty() == has_table) {
    throw Error(fmt::format("its formula takes {} inputs, {} constants and {} table, but was given {}, {} and {}",
                            inputs, constants, has_table ? "a" : "no", given_inputs, given_constants.size(),
                            table.empty() ? "none" : "one"));
  }
  if (constants + table.size() >= most_floats) throw Error("its formula's table must have fewer than 2^24 entries");
  if (has_table) {
    given_constants.push_back(static_cast<float>(table.size()));
    given_constants.insert(given_constants.end(), table.begin(), table.end());
  }
  return given_constants;
}

}  // namespace kiln::detail
