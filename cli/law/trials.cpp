#include "cli/law/trials.hpp"

#include <fmt/format.h>
#include <kiln/support/words.hpp>

#include <algorithm>
#include <cmath>
#include <random>

namespace kiln::law {
namespace {

std::optional<Value> value_of(const Literal& literal) {
  if (const auto* number = std::get_if<double>(&literal.value)) return *number;
  if (const auto* text = std::get_if<std::string_view>(&literal.value)) return *text;
  return std::nullopt;
}

/// The declared example; for a number without one, a value near its default.
std::optional<Value> example_of(const Param& param) {
  if (auto declared = value_of(param.example)) return declared;
  const auto* initial = std::get_if<double>(&param.initial.value);
  if (initial == nullptr || (param.type != ParamType::number && param.type != ParamType::integer)) return std::nullopt;
  const double farthest = param.max > *initial ? std::min(param.max, *initial + 4) : std::max(param.min, *initial - 4);
  return param.type == ParamType::integer ? farthest : (*initial + farthest) / 2;
}

bool is_switch(const Param& param) { return param.type == ParamType::boolean || param.type == ParamType::choice; }

/// The values that a parameter takes in turn.
std::vector<Value> other_values(const Param& param) {
  std::vector<Value> values;
  if (param.required || param.type == ParamType::path) return values;
  const Params initial{{&param, 1}};
  const std::string usual = initial.has(param.name) ? initial.spelled(param.name) : "";
  for (const auto choice : words_of(param.type == ParamType::boolean ? "false true" : param.choices)) {
    if (choice != usual) values.emplace_back(choice);
  }
  if (const auto example = example_of(param); example && !is_switch(param)) values.push_back(*example);
  return values;
}

/// It overhangs the input on one side.
Region small_aux(const Region& input) { return {input.x - 2, input.y + 4, 0, 9, 5, 1}; }

Node noise_source(const Graph& graph, const Region& bounds, const Format& format, unsigned seed) {
  Image floats{{bounds, format.working(format.light, format.alpha)}};
  std::mt19937 random{seed};
  std::generate_n(reinterpret_cast<float*>(floats.pixels().data), bounds.pixels() * format.channels(),
                  [&] { return static_cast<float>(static_cast<double>(random()) / std::mt19937::max()); });
  Image image{{bounds, format, {.spacing = {{0.5, 1, 2}}}}};
  convert(floats.pixels(), image.pixels());
  return graph.source(image);
}

Node node_for(const OpDefinition& op, const Trial& trial) {
  const Graph graph;
  std::vector<Argument> arguments;
  for (const Param& param : op.params) {
    if (!param.required) continue;
    const std::optional<Value> example = example_of(param);
    if (!example) throw Error(fmt::format("the parameter '{}' is required, and has no example to try", param.name));
    arguments.emplace_back(std::string{param.name}, *example);
  }
  for (const auto& [name, value] : trial.settings) arguments.emplace_back(name, value);
  if (op.info.input != Pad::absent) arguments.emplace_back("input", noise_source(graph, trial.bounds, trial.format, 1));
  if (!trial.aux_bounds.empty()) arguments.emplace_back("aux", noise_source(graph, trial.aux_bounds, trial.format, 2));
  return graph.add(op.info.name, arguments);
}

}  // namespace

std::vector<Alternatives> trials_for(const OpDefinition& op) {
  const Region picture{-5, 3, 0, 37, 23, 1}, pixel{0, 0, 0, 1, 1, 1}, volume{2, -1, 0, 19, 11, 7};
  const Format rgba{.alpha = Alpha::straight}, grey{.colours = 1}, grey_alpha{.colours = 1, .alpha = Alpha::straight},
      data{.colours = 1, .light = Light::data};

  std::vector<Alternatives> trials{{{picture, rgba},
                                    {pixel, rgba},
                                    {picture, Format::rgb8()},
                                    {picture, grey_alpha},
                                    {volume, grey},
                                    {volume, data}}};
  if (op.info.input == Pad::absent) trials.front().resize(1);
  if (op.info.aux == Pad::optional) {
    trials.push_back(
        {{picture, rgba, small_aux(picture)}, {volume, grey, small_aux(volume)}, {volume, data, small_aux(volume)}});
  }
  for (const Param& param : op.params) {
    for (const Value& value : other_values(param)) {
      const std::vector<Setting> settings{{std::string{param.name}, value}};
      Alternatives& alternatives = trials.emplace_back(Alternatives{{picture, rgba, {}, settings}});
      if (op.info.input != Pad::absent) alternatives.push_back({volume, data, {}, settings});
      if (op.info.aux == Pad::optional) alternatives.push_back({picture, rgba, small_aux(picture), settings});
    }
  }
  for (Alternatives& alternatives : trials) {
    for (Trial& trial : alternatives) {
      if (op.info.aux == Pad::required) trial.aux_bounds = small_aux(trial.bounds);
    }
  }
  return trials;
}

Trial with_examples(const OpDefinition& op, Trial trial) {
  std::vector<Setting> examples;
  for (const Param& param : op.params) {
    if (is_switch(param) || !param.sets.empty()) continue;
    for (const Value& value : other_values(param)) examples.push_back({std::string{param.name}, value});
  }
  trial.settings.insert(trial.settings.begin(), examples.begin(), examples.end());
  return trial;
}

Accepted accept(Engine& engine, const OpDefinition& op, const Trial& trial) {
  const Node node = node_for(op, trial);
  const ImageInfo info = engine.describe(node);
  if (info.bounds.empty()) throw Error("the result is empty");
  const Region window = info.bounds.bounded() ? info.bounds : intersection(info.bounds, trial.bounds);
  return {trial, node, {.region = window, .format = info.format.working(info.format.light, info.format.alpha)}};
}

std::string to_string(const Accepted& accepted) {
  const Params params = accepted.node.params();
  std::string text;
  for (const Param& param : params.declared()) {
    if (params.is_set(param.name)) text += fmt::format("{}={} ", param.name, params.spelled(param.name));
  }
  if (text.empty()) text = "the defaults ";
  const Trial& trial = accepted.trial;
  if (!accepted.node.input()) return text + "over " + to_string(accepted.whole.region);
  return fmt::format("{}on {} {}{}", text,
                     to_string(Region{0, 0, 0, trial.bounds.width, trial.bounds.height, trial.bounds.depth}),
                     to_string(trial.format), accepted.node.aux() ? " with aux" : "");
}

}  // namespace kiln::law
