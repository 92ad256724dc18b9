#include "ops/expression/operations.hpp"

#include "ops/expression/arithmetic.hpp"

#include <algorithm>
#include <type_traits>
#include <utility>

namespace kiln::expression {
namespace {

/// Makes a formula of a generic lambda, with an input for each place in the list.
template <class Function, std::size_t... Place>
struct Applied {
  template <class F, std::size_t>
  using Operand = F;

  static constexpr std::size_t inputs = sizeof...(Place);
  static constexpr bool is_test = std::is_same_v<std::invoke_result_t<Function, Operand<double, Place>...>, bool>;

  template <class F>
  static F channel(Operand<F, Place>... operands) {
    if constexpr (is_test) {
      return where(Function{}(operands...), F{1}, F{0});
    } else {
      return Function{}(operands...);
    }
  }

  static double compute(std::span<const double> numbers) { return channel<double>(numbers[Place]...); }
};

template <class Function, std::size_t... Place>
Operation operation_with(std::string_view name, std::index_sequence<Place...> /*operands*/) {
  using Op = Applied<Function, Place...>;
  return {name, Op::inputs, Op::is_test, &formula_of<Op>, &Op::compute};
}

template <std::size_t Operands, class Function>
Operation operation(std::string_view name, Function /*function*/) {
  return operation_with<Function>(name, std::make_index_sequence<Operands>{});
}

/// The formula for a power whose exponent is a number. Its loops pick the quickest way, and as their lengths are
/// constants, every exponent has the same kernel.
struct FixedPower {
  template <class F>
  static F channel(F base, F exponent, Index<F> factors, Index<F> inversions, Index<F> roots, Index<F> logarithms) {
    F result{1};
    for ([[maybe_unused]] const Index<F> turn : range(factors)) result *= base;
    for ([[maybe_unused]] const Index<F> turn : range(inversions)) result = 1 / result;
    for ([[maybe_unused]] const Index<F> turn : range(roots)) result = sqrt(base);
    for ([[maybe_unused]] const Index<F> turn : range(logarithms)) result = power_by_logarithm(base, exponent);
    return result;
  }

  static BoundFormula with_exponent(double number) {
    const double exponent = static_cast<float>(number);
    const bool multiplies = is_small_and_whole(exponent), is_root = exponent == 0.5;
    return {formula_of<FixedPower>(), constants_of(exponent, multiplies ? abs(exponent) : 0, multiplies && exponent < 0,
                                                   is_root, !multiplies && !is_root)};
  }
};

Operation power_operation(std::string_view name) {
  Operation raising = operation<2>(name, [](auto base, auto exponent) { return power(base, exponent); });
  raising.with_last_number = &FixedPower::with_exponent;
  return raising;
}

}  // namespace

const std::vector<Operation>& operations() {
  static const std::vector<Operation> all{
      operation<2>("+", [](auto a, auto b) { return a + b; }),
      operation<2>("-", [](auto a, auto b) { return a - b; }),
      operation<1>("-", [](auto a) { return -a; }),
      operation<2>("*", [](auto a, auto b) { return a * b; }),
      operation<2>("/", [](auto a, auto b) { return a / b; }),
      operation<2>("%", [](auto a, auto b) { return modulo(a, b); }),
      power_operation("^"),
      operation<2>("<", [](auto a, auto b) { return a < b; }),
      operation<2>("<=", [](auto a, auto b) { return a <= b; }),
      operation<2>(">", [](auto a, auto b) { return a > b; }),
      operation<2>(">=", [](auto a, auto b) { return a >= b; }),
      operation<2>("==", [](auto a, auto b) { return a == b; }),
      operation<2>("!=", [](auto a, auto b) { return a != b; }),
      operation<2>("&&", [](auto a, auto b) { return a != 0 && b != 0; }),
      operation<2>("||", [](auto a, auto b) { return a != 0 || b != 0; }),
      operation<1>("!", [](auto a) { return a == 0; }),
      operation<3>("?", [](auto test, auto yes, auto no) { return where(test != 0, yes, no); }),
      operation<2>("min", [](auto a, auto b) { return lesser(a, b); }),
      operation<2>("max", [](auto a, auto b) { return greater(a, b); }),
      operation<3>("clamp", [](auto a, auto low, auto high) { return lesser(greater(a, low), high); }),
      operation<3>("mix", [](auto a, auto b, auto share) { return a * (1 - share) + b * share; }),
      operation<1>("abs", [](auto a) { return abs(a); }),
      operation<1>("floor", [](auto a) { return floor(a); }),
      operation<1>("ceil", [](auto a) { return ceil(a); }),
      operation<1>("round", [](auto a) { return round(a); }),
      operation<1>("sqrt", [](auto a) { return sqrt(a); }),
      operation<1>("exp", [](auto a) { return exp(a); }),
      operation<1>("log", [](auto a) { return log(a); }),
      operation<1>("log2", [](auto a) { return log2(a); }),
      operation<1>("log10", [](auto a) { return common_logarithm(a); }),
      power_operation("pow"),
      operation<1>("sin", [](auto a) { return sin(a); }),
      operation<1>("cos", [](auto a) { return cos(a); }),
      operation<1>("tan", [](auto a) { return tan(a); }),
      operation<2>("atan2", [](auto y, auto x) { return atan2(y, x); }),
      operation<1>("isnan", [](auto a) { return isnan(a); })};
  return all;
}

const Operation* find_operation(std::string_view name, std::size_t operands) {
  const auto found = std::ranges::find_if(
      operations(), [&](const Operation& each) { return each.name == name && each.operands == operands; });
  return found != operations().end() ? &*found : nullptr;
}

}  // namespace kiln::expression
