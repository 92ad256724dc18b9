#include "cli/ops.hpp"

#include "cli/commands.hpp"

#include <fmt/format.h>
#include <kiln/engine/registry.hpp>
#include <kiln/support/words.hpp>

#include <algorithm>
#include <cmath>

namespace kiln::cli {
namespace {

const char* type_name(ParamType type) {
  constexpr const char* names[]{"number", "integer", "boolean", "choice", "colour", "text", "path", "numbers"};
  return names[static_cast<int>(type)];
}

const char* pad_name(Pad pad) {
  constexpr const char* names[]{"absent", "optional", "required"};
  return names[static_cast<int>(pad)];
}

bool is_main(const OpDefinition& op, const NamedInput& input) {
  return op.info.input != Pad::absent && &input == op.inputs.data();
}

Json input_json(const OpDefinition& op, const NamedInput& input) {
  return {{"name", input.name}, {"main", is_main(op, input)}, {"required", !input.optional}, {"doc", input.doc}};
}

Json literal_json(const Param& param, const Literal& literal) {
  if (const auto* text = std::get_if<std::string_view>(&literal.value)) return *text;
  const auto* number = std::get_if<double>(&literal.value);
  if (number == nullptr) return {};
  if (param.type == ParamType::boolean) return *number != 0;
  if (*number == std::trunc(*number) && std::abs(*number) <= 0x1p53) return static_cast<std::int64_t>(*number);
  return *number;
}

Json limit_json(const Param& param, double limit) {
  return std::abs(limit) >= Param{}.max ? Json() : literal_json(param, limit);
}

Json param_json(const Param& param) {
  return {
      {"name", param.name},
      {"type", type_name(param.type)},
      {"default", literal_json(param, param.initial)},
      {"min", limit_json(param, param.min)},
      {"max", limit_json(param, param.max)},
      {"unit", param.unit},
      {"choices", words_of(param.choices)},
      {"sets", words_of(param.sets)},
      {"required", param.required},
      {"example", literal_json(param, param.example)},
      {"doc", param.doc},
  };
}

/// As "number, 0 to 1500, in pixels, default 1.5".
std::string param_facts(const Param& param) {
  const auto plain = [](const Json& value) { return value.is_string() ? value.get<std::string>() : value.dump(); };
  const Json min = limit_json(param, param.min), max = limit_json(param, param.max);
  std::string facts = param.type == ParamType::choice ? alternatives(words_of(param.choices)) : type_name(param.type);
  if (!min.is_null()) facts += (max.is_null() ? ", at least " : ", ") + plain(min);
  if (!max.is_null()) facts += (min.is_null() ? ", at most " : " to ") + plain(max);
  if (!param.unit.empty()) facts += fmt::format(", in {}", param.unit);
  const Json initial = literal_json(param, param.initial), example = literal_json(param, param.example);
  if (param.required) facts += ", required";
  if (!initial.is_null() && !plain(initial).empty()) return facts + ", default " + plain(initial);
  return example.is_null() ? facts : facts + ", such as " + plain(example);
}

void print_catalogue(const std::vector<const OpDefinition*>& ops) {
  std::size_t width = 0;
  for (const auto* op : ops) width = std::max(width, op->info.name.size());
  for (const auto* op : ops) fmt::print("{:<{}}  {}\n", op->info.name, width, op->info.summary);
}

}  // namespace

const OpDefinition* op_named(std::string_view name) try { return &find_op(name); } catch (const Error&) {
  return nullptr;
}

void print_op(const OpDefinition& op) {
  fmt::print("{}: {}\n", op.info.name, op.info.summary);
  if (!op.info.aliases.empty()) fmt::print("Also called {}.\n", alternatives(words_of(op.info.aliases)));
  fmt::print("{}Runs on the CPU{}.\n", op.inputs.empty() ? "Takes no input. " : "",
             op.info.opencl ? " and on OpenCL" : "");
  for (const NamedInput& input : op.inputs) {
    fmt::print("\n  {} ({}, {})\n      {}\n", input.name, is_main(op, input) ? "main input" : "input",
               input.optional ? "optional" : "required", input.doc);
  }
  for (const Param& param : op.params) fmt::print("\n  {} ({})\n      {}\n", param.name, param_facts(param), param.doc);
}

Json op_json(const OpDefinition& op) {
  auto inputs = Json::array(), params = Json::array();
  for (const NamedInput& input : op.inputs) inputs.push_back(input_json(op, input));
  for (const Param& param : op.params) params.push_back(param_json(param));
  return {
      {"name", op.info.name},         {"aliases", words_of(op.info.aliases)},
      {"summary", op.info.summary},   {"input", pad_name(op.info.input)},
      {"aux", pad_name(op.info.aux)}, {"inputs", inputs},
      {"opencl", op.info.opencl},     {"params", params},
  };
}

void list_ops(const Call& call) {
  const auto ops = call.operands.empty() ? all_ops() : std::vector{&find_op(call.operands.front())};
  if (call.json) {
    auto list = Json::array();
    for (const auto* op : ops) list.push_back(op_json(*op));
    fmt::print("{}", json_text(list));
  } else if (call.operands.empty()) {
    print_catalogue(ops);
  } else {
    print_op(*ops.front());
  }
}

}  // namespace kiln::cli
