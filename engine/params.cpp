#include <kiln/engine/params.hpp>

#include <fmt/format.h>
#include <kiln/support/words.hpp>

#include <algorithm>
#include <array>
#include <cmath>
#include <stdexcept>

namespace kiln {
namespace {

using Held = std::variant<double, std::string, Colour, std::vector<double>>;

std::string spelling_of(const Held& held) {
  if (const auto* text = std::get_if<std::string>(&held)) return *text;
  if (const auto* number = std::get_if<double>(&held)) return fmt::format("{}", *number);
  if (const auto* c = std::get_if<Colour>(&held)) return fmt::format("rgba({},{},{},{})", c->r, c->g, c->b, c->a);
  return fmt::format("{}", fmt::join(std::get<std::vector<double>>(held), " "));
}

double in_range(const Param& param, double number) {
  if (!std::isfinite(number)) throw Error(fmt::format("{} is not a finite number", number));
  if (number >= param.min && number <= param.max) return number;
  if (param.min > param.max) {
    throw Error(fmt::format("the op declares a `min` of {}, which is above its `max` of {}", param.min, param.max));
  }
  const Param unlimited;
  const auto range = param.max == unlimited.max   ? fmt::format("at least {}", param.min)
                     : param.min == unlimited.min ? fmt::format("at most {}", param.max)
                                                  : fmt::format("from {} to {}", param.min, param.max);
  throw Error(fmt::format("{} is out of range; it must be {}", number, range));
}

double number_from_text(std::string_view text) {
  if (const auto number = read_number(text)) return *number;
  std::string pointed{trimmed(text)};
  std::ranges::replace(pointed, ',', '.');
  const auto remedy = read_number(pointed) ? fmt::format("; write it with a point, as {}", in_quotes(pointed)) : "";
  throw Error(fmt::format("{} is not a number{}", in_quotes(text), remedy));
}

double as_number(const Param& param, const Held& held) {
  const auto* number = std::get_if<double>(&held);
  return in_range(param, number != nullptr ? *number : number_from_text(spelling_of(held)));
}

double as_integer(const Param& param, const Held& held) {
  const double number = as_number(param, held);
  if (std::abs(number) > 0x1p53) throw Error(fmt::format("{} is too large", number));
  if (number != std::trunc(number)) {
    throw Error(fmt::format("{} is not a whole number; use {} or {}", number, std::floor(number), std::ceil(number)));
  }
  return number;
}

bool as_boolean(const std::string& text) {
  const auto word = canonical_name(text);
  for (const auto* yes : {"true", "yes", "y", "on", "1"}) {
    if (word == yes) return true;
  }
  for (const auto* no : {"false", "no", "n", "off", "0"}) {
    if (word == no) return false;
  }
  throw Error(fmt::format("{} is neither true nor false", in_quotes(text)));
}

std::string_view as_choice(const Param& param, const std::string& text) {
  const auto choices = words_of(param.choices);
  if (choices.empty()) throw Error("the op declares no `choices` for it; list their names there, separated by spaces");
  const auto found = std::ranges::find(choices, canonical_name(text), canonical_name);
  if (found != choices.end()) return *found;
  throw Error(
      fmt::format("{} is not one of {}{}", in_quotes(text), alternatives(choices), did_you_mean(text, choices)));
}

bool looks_like_bytes(const Colour& colour) {
  const auto is_byte = [](float channel) { return channel >= 0 && channel <= 255 && channel == std::trunc(channel); };
  return std::max({colour.r, colour.g, colour.b}) > 1 && is_byte(colour.r) && is_byte(colour.g) && is_byte(colour.b);
}

Colour as_colour(const Param& param, const Held& held, const Warn& warn) {
  if (const auto* colour = std::get_if<Colour>(&held)) return *colour;
  auto text = spelling_of(held);
  if (const auto* list = std::get_if<std::vector<double>>(&held)) {
    text = fmt::format("{}({})", list->size() == 4 ? "rgba" : "rgb", text);
  }
  const Colour colour = parse_colour(text);
  if (warn && looks_like_bytes(colour)) {
    warn(fmt::format("{}: {} is linear light with white at 1, not 255; for the CSS colour write '#{:02x}{:02x}{:02x}'",
                     param.name, in_quotes(trimmed(text)), std::lround(colour.r), std::lround(colour.g),
                     std::lround(colour.b)));
  }
  return colour;
}

/// The numbers in a word that is written as a size, such as 0.4x0.4x1. Any other word stays whole.
std::vector<std::string_view> sides_in(std::string_view word) {
  std::vector<std::string_view> sides = words_of(word, "x");
  const bool is_size = std::ssize(sides) == std::ranges::count(word, 'x') + 1 &&
                       std::ranges::all_of(sides, [](std::string_view side) { return read_number(side).has_value(); });
  return is_size ? sides : std::vector{word};
}

std::vector<double> as_numbers(const Param& param, const Held& held) {
  std::vector<double> numbers;
  if (const auto* list = std::get_if<std::vector<double>>(&held)) {
    numbers = *list;
  } else {
    const auto text = spelling_of(held);
    for (const auto word : words_of(text, " \t\r\n,;[]")) {
      for (const auto side : sides_in(word)) numbers.push_back(number_from_text(side));
    }
  }
  for (const double number : numbers) in_range(param, number);
  return numbers;
}

/// The value in the form that is kept for the parameter's type.
Value checked_value(const Param& param, const Held& held, const Warn& warn) try {
  switch (param.type) {
    case ParamType::number:
      return as_number(param, held);
    case ParamType::integer:
      return as_integer(param, held);
    case ParamType::boolean:
      return as_boolean(spelling_of(held));
    case ParamType::choice:
      return as_choice(param, spelling_of(held));
    case ParamType::colour:
      return as_colour(param, held, warn);
    case ParamType::numbers:
      return as_numbers(param, held);
    case ParamType::text:
      return trimmed(spelling_of(held));
    case ParamType::path:
      break;
  }
  return spelling_of(held);
} catch (const Error& error) {
  throw Error(fmt::format("{}: {}", param.name, error.what()));
}

/// The end of a message about an initial value that its parameter refuses.
std::string_view remedy_for_initial(const Param& param) {
  const auto* text = std::get_if<std::string_view>(&param.initial.value);
  if (param.type == ParamType::number && text != nullptr && !read_number(*text)) {
    return "; a parameter is a number unless it sets `.type`, as in `.type = ParamType::choice`";
  }
  if (param.type != ParamType::choice) return {};
  if (param.choices.find(',') != std::string_view::npos) return "; `choices` are separated by spaces alone";
  return text == nullptr ? "; a choice is given by its name" : "";
}

/// Throws Error unless following a shorthand's `sets` leads only to parameters that have values of their own.
void check_shorthand(std::span<const Param> declared, const Param& shorthand, std::size_t depth = 0) {
  if (depth > declared.size()) throw Error(fmt::format("{}: the op's `sets` lead back to it", shorthand.name));
  for (const auto target : words_of(shorthand.sets)) {
    const auto found = std::ranges::find(declared, canonical_name(target),
                                         [](const Param& param) { return canonical_name(param.name); });
    if (found == declared.end()) {
      throw Error(
          fmt::format("{}: its `sets` names {}, which the op does not declare; names there are separated by "
                      "spaces alone",
                      shorthand.name, in_quotes(target)));
    }
    check_shorthand(declared, *found, depth + 1);
  }
}

/// A value as the type that an op asks for. To ask for another than it declares is a mistake of the op's author.
template <class Wanted>
const Wanted& held_as(const Held& held, const Param& param) {
  if (const auto* value = std::get_if<Wanted>(&held)) return *value;
  constexpr std::array getters{"number", "integer", "boolean", "choice<Enum>", "colour", "text", "text", "numbers"};
  throw std::logic_error(
      fmt::format("its code reads the parameter '{0}' as another type than it declares; use "
                  "`{1}(\"{0}\")`, or change its `.type`",
                  param.name, getters.at(static_cast<std::size_t>(param.type))));
}

}  // namespace

Params::Params(std::span<const Param> declared) : declared_(declared), slots_(declared.size()) {
  for (std::size_t i = 0; i < declared.size(); ++i) {
    const auto& initial = declared[i].initial.value;
    if (std::holds_alternative<std::monostate>(initial)) continue;
    const auto* number = std::get_if<double>(&initial);
    const Value value = number != nullptr ? Value{*number} : Value{std::get<std::string_view>(initial)};
    try {
      slots_[i] = {.has_value = true, .value = checked_value(declared[i], value.held_, {})};
    } catch (const Error& error) {
      throw Error(fmt::format("{} (its `initial` value is refused{})", error.what(), remedy_for_initial(declared[i])));
    }
  }
}

void Params::set(std::string_view name, const Value& value, const Warn& warn) {
  const Param& param = declaration(name);
  Value checked = checked_value(param, value.held_, warn);
  if (param.sets.empty()) {
    slots_[&param - declared_.data()] = {.has_value = true, .is_set = true, .value = std::move(checked)};
    return;
  }
  check_shorthand(declared_, param);
  Params changed = *this;
  for (const auto target : words_of(param.sets)) changed.set(target, checked);
  *this = std::move(changed);
}

const Param& Params::declaration(std::string_view name) const {
  const auto found =
      std::ranges::find(declared_, canonical_name(name), [](const Param& param) { return canonical_name(param.name); });
  if (found != declared_.end()) return *found;
  std::vector<std::string_view> names;
  for (const Param& param : declared_) names.push_back(param.name);
  const auto known = names.empty() ? "this op has none" : "use " + alternatives(names);
  throw Error(fmt::format("unknown parameter {}{}", in_quotes(name), did_you_mean(name, names, known)));
}

const Params::Slot& Params::slot(std::string_view name) const {
  const Slot& found = slots_[&declaration(name) - declared_.data()];
  if (found.has_value) return found;
  if (const std::string_view targets = declaration(name).sets; !targets.empty()) {
    throw Error(fmt::format("'{}' is a shorthand and has no value of its own; read what it sets: {}", name, targets));
  }
  throw Error(fmt::format("the parameter '{}' must be set", name));
}

bool Params::has(std::string_view name) const { return slots_[&declaration(name) - declared_.data()].has_value; }

bool Params::is_set(std::string_view name) const { return slots_[&declaration(name) - declared_.data()].is_set; }

double Params::number(std::string_view name) const {
  return held_as<double>(slot(name).value.held_, declaration(name));
}

std::int64_t Params::integer(std::string_view name) const { return static_cast<std::int64_t>(number(name)); }

bool Params::boolean(std::string_view name) const { return number(name) != 0; }

Colour Params::colour(std::string_view name) const {
  return held_as<Colour>(slot(name).value.held_, declaration(name));
}

const std::string& Params::text(std::string_view name) const {
  return held_as<std::string>(slot(name).value.held_, declaration(name));
}

const std::vector<double>& Params::numbers(std::string_view name) const {
  return held_as<std::vector<double>>(slot(name).value.held_, declaration(name));
}

std::size_t Params::choice_index(std::string_view name) const {
  const auto choices = words_of(declaration(name).choices);
  return std::ranges::find(choices, text(name)) - choices.begin();
}

std::string Params::spelled(std::string_view name) const {
  if (declaration(name).type == ParamType::boolean) return boolean(name) ? "true" : "false";
  return spelling_of(slot(name).value.held_);
}

}  // namespace kiln
