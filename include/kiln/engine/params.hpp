#pragma once

#include <kiln/engine/colour.hpp>
#include <kiln/engine/error.hpp>

#include <cstdint>
#include <filesystem>
#include <limits>
#include <span>
#include <string>
#include <string_view>
#include <type_traits>
#include <variant>
#include <vector>

namespace kiln {

/// `numbers` is a list of any length. A `path` in a graph file starts from that file's folder, and a Sandbox checks it.
enum class ParamType : std::uint8_t { number, integer, boolean, choice, colour, text, path, numbers };

/// A number, or a value of any type spelled as in a graph file. It can be made at compile time.
struct Literal {
  constexpr Literal() = default;
  template <class Number>
  requires std::is_arithmetic_v<Number>
  constexpr Literal(Number number) : value(static_cast<double>(number)) {}
  constexpr Literal(const char* text) : value(std::string_view{text}) {}

  std::variant<std::monostate, double, std::string_view> value;
};

/// The one declaration of a parameter, from which come validation, help and the graph file syntax.
struct Param {
  /// In lower case with hyphens. Every node has `id`, `device`, `input`, `aux` and `ref`, so those are taken.
  std::string_view name;
  ParamType type = ParamType::number;
  /// Left out, the parameter has no value until it is set: see `Params::has`.
  Literal initial{};
  /// The range of a number or an integer, with both ends.
  double min = std::numeric_limits<double>::lowest(), max = std::numeric_limits<double>::max();
  /// For help, as "pixels".
  std::string_view unit{};
  /// For a choice: the names, separated by spaces.
  std::string_view choices{};
  /// For a shorthand that has no value of its own: the parameters that it sets, separated by spaces.
  std::string_view sets{};
  /// A graph that does not set it is refused.
  bool required = false;
  /// A typical value other than the initial one, for help and for checking the op.
  Literal example{};
  /// A sentence, for help.
  std::string_view doc{};
  /// For a parameter of a file format: it promises nothing, so other formats ignore it where they would refuse it.
  bool advisory = false;
};

/// A value for a parameter. Text suits every type, and is read as in a graph file.
class Value {
public:
  template <class Number>
  requires std::is_arithmetic_v<Number> Value(Number number) : held_(static_cast<double>(number)) {}
  Value(const char* text) : held_(std::string{text}) {}
  Value(std::string_view text) : held_(std::string{text}) {}
  Value(std::string text) : held_(std::move(text)) {}
  Value(const std::filesystem::path& path) : held_(path.string()) {}
  Value(Colour colour) : held_(colour) {}
  Value(std::vector<double> numbers) : held_(std::move(numbers)) {}

  friend bool operator==(const Value&, const Value&) = default;

private:
  friend class Params;
  std::variant<double, std::string, Colour, std::vector<double>> held_;
};

/// A parameter's name, and a value for it.
struct Setting {
  std::string name;
  Value value;
};

/// The checked values of one node's parameters. Names ignore letter case, and `_` equals `-`.
/// The getters are for parameters that are declared with that type, and throw Error if there is no value.
class KILN_API Params {
public:
  /// At their initial values. The declarations must outlive it.
  explicit Params(std::span<const Param> declared);

  /// Throws Error, naming the parameter and what would do, and then changes nothing.
  /// A value that is valid but probably not what was meant is told to `warn`.
  void set(std::string_view name, const Value& value, const Warn& warn = {});

  /// The declaration of that name. Throws Error, with a suggestion, when there is none.
  const Param& declaration(std::string_view name) const;
  std::span<const Param> declared() const { return declared_; }

  /// Whether it was set or has an initial value.
  bool has(std::string_view name) const;
  /// Whether it was set.
  bool is_set(std::string_view name) const;

  double number(std::string_view name) const;
  std::int64_t integer(std::string_view name) const;
  bool boolean(std::string_view name) const;
  Colour colour(std::string_view name) const;
  /// Of a text, a path, or a choice in its declared spelling.
  const std::string& text(std::string_view name) const;
  const std::vector<double>& numbers(std::string_view name) const;

  /// The enumerator at the place that the value has among the declared choices.
  template <class Enum>
  Enum choice(std::string_view name) const {
    return static_cast<Enum>(choice_index(name));
  }

  /// The value of any type, as text that `set` reads back exactly.
  std::string spelled(std::string_view name) const;

private:
  struct Slot {
    bool has_value = false, is_set = false;
    Value value = 0;
  };

  std::size_t choice_index(std::string_view name) const;
  const Slot& slot(std::string_view name) const;

  std::span<const Param> declared_;
  std::vector<Slot> slots_;
};

}  // namespace kiln
