#pragma once

#include <kiln/engine/formula.hpp>

#include <cstddef>
#include <span>
#include <string_view>
#include <vector>

namespace kiln::expression {

/// A formula, and values for its constants.
struct BoundFormula {
  const Formula& formula;
  std::vector<float> constants;
};

/// An operator or a function of the expression language.
struct Operation {
  /// A function's name, or an operator's symbol.
  std::string_view name;
  std::size_t operands = 0;
  /// Its result is always 0 or 1.
  bool is_test = false;
  /// The formula that applies it to each channel of some images.
  const Formula& (*formula)() = nullptr;
  /// Applies it to plain numbers.
  double (*compute)(std::span<const double> numbers) = nullptr;
  /// If set, it gives a quicker formula over the other operands, for when the last one is a number.
  BoundFormula (*with_last_number)(double number) = nullptr;
};

/// Every operation. A name may come twice, with different numbers of operands, as `-` does.
const std::vector<Operation>& operations();

/// Null if there is none of this name that takes so many operands.
const Operation* find_operation(std::string_view name, std::size_t operands);

}  // namespace kiln::expression
