#include "cli/law/trials.hpp"

#include <fmt/format.h>
#include <kiln/support/words.hpp>

#include <algorithm>
#include <array>
#include <cmath>
#include <random>
#include <span>

namespace kiln::law {
namespace {

/// The most that is compared of a result that reaches from the origin to an input far from it.
constexpr std::int64_t most_compared_pixels = 1 << 16;

std::optional<Value> value_of(const Literal& literal) {
  if (const auto* number = std::get_if<double>(&literal.value)) return *number;
  if (const auto* text = std::get_if<std::string_view>(&literal.value)) return *text;
  return std::nullopt;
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

/// Whether one of the settings is for this parameter. Their names are spelled as they are declared.
bool is_among(const Param& param, const std::vector<Setting>& settings) {
  return std::ranges::any_of(settings, [&](const Setting& setting) { return setting.name == param.name; });
}

/// Whether the settings decide a parameter, by its own name or through a shorthand.
bool is_decided(const OpDefinition& op, const Param& param, const std::vector<Setting>& settings) {
  Params params{op.params};
  for (const auto& [name, value] : settings) params.set(name, value);
  return is_among(param, settings) || params.is_set(param.name);
}

/// It overhangs the input on one side.
Region small_aux(const Region& input) { return {input.x - 2, input.y + 4, 0, 9, 5, 1}; }

/// The inputs other than the main one.
std::span<const NamedInput> further_inputs(const OpDefinition& op) {
  return op.inputs.subspan(op.info.input == Pad::absent ? 0 : 1);
}

float random_sample(std::mt19937& random, Samples samples, std::int64_t row) {
  // Each row has one denominator, so that neighbours are often equal.
  constexpr std::array denominators{2U, 10U, 20U, 100U, 255U, 510U};
  constexpr unsigned spread_of_counts = 4;
  switch (samples) {
    case Samples::fractions: {
      const unsigned denominator = denominators.at(row % denominators.size());
      return static_cast<float>(random() % (denominator + 1)) / static_cast<float>(denominator);
    }
    case Samples::counts:
      return static_cast<float>(largest_count - random() % spread_of_counts);
    case Samples::noise:
      break;
  }
  return static_cast<float>(static_cast<double>(random()) / std::mt19937::max());
}

/// The number of the object at an offset from an image's corner, or 0. Objects are small boxes, of which many touch, so
/// they form shapes with bends and holes. The box at the corner is filled, so that even one pixel has an object.
float object_at(std::int64_t x, std::int64_t y, std::int64_t z, unsigned seed) {
  constexpr unsigned numbers = 40, in_use = 18;
  constexpr std::int64_t cells_a_side = 4096;
  constexpr std::uint64_t golden_ratio = 0x9e3779b97f4a7c15U;
  const std::uint64_t cell = (z / 2 * cells_a_side + y / 2) * cells_a_side + x / 3;
  std::uint64_t hash = cell * (2 * seed + 1) * golden_ratio;
  hash = (hash ^ hash >> 32U) * golden_ratio >> 32U;
  return hash % numbers < in_use ? static_cast<float>(1 + hash % numbers) : 0;
}

Node random_source(const Graph& graph, const Region& bounds, const Format& format, Samples samples, Contents contents,
                   unsigned seed) {
  Image floats{{bounds, format.working(format.light, format.alpha)}};
  std::mt19937 random{seed};
  auto* sample = reinterpret_cast<float*>(floats.pixels().data);
  for (std::int64_t row = 0; row < bounds.height * bounds.depth; ++row) {
    for (std::int64_t x = 0; x < bounds.width; ++x) {
      sample = std::generate_n(sample, format.channels(), [&] {
        if (contents == Contents::samples) return random_sample(random, samples, row);
        if (contents == Contents::weights) return random_sample(random, Samples::noise, row);
        const float object = object_at(x, row % bounds.height, row / bounds.height, seed);
        return format.is_data() ? object : std::min(object, 1.0f);
      });
    }
  }
  Image image{{bounds, format, {.spacing = {{0.5, 1, 2}}}}};
  convert(floats.pixels(), image.pixels());
  return graph.source(image);
}

Node node_for(const OpDefinition& op, const Trial& trial) {
  const Graph graph;
  std::vector<Argument> arguments;
  for (const Param& param : op.params) {
    if (!param.required || is_among(param, trial.settings)) continue;
    const std::optional<Value> example = example_of(param);
    if (!example)
      throw Error(fmt::format("the parameter '{0}' is required, and has no example to try; give it, as in {0}=VALUE",
                              param.name));
    arguments.emplace_back(std::string{param.name}, *example);
  }
  for (const auto& [name, value] : trial.settings) arguments.emplace_back(name, value);
  unsigned seed = 1;
  if (op.info.input != Pad::absent) {
    arguments.emplace_back("input",
                           random_source(graph, trial.bounds, trial.format, trial.samples, trial.contents, seed));
  }
  const Format aux_format =
      trial.aux_contents == Contents::samples ? trial.format : Format{.colours = 1, .light = Light::data};
  for (const NamedInput& input : further_inputs(op)) {
    if (input.optional && trial.aux_bounds.empty()) continue;
    arguments.emplace_back(std::string{input.name}, random_source(graph, with_all_inputs(trial).aux_bounds, aux_format,
                                                                  trial.samples, trial.aux_contents, ++seed));
  }
  return graph.add(op.info.name, arguments);
}

}  // namespace

std::optional<Value> example_of(const Param& param) {
  if (auto declared = value_of(param.example)) return declared;
  const auto* initial = std::get_if<double>(&param.initial.value);
  if (initial == nullptr || (param.type != ParamType::number && param.type != ParamType::integer)) return std::nullopt;
  const double farthest = param.max > *initial ? std::min(param.max, *initial + 4) : std::max(param.min, *initial - 4);
  return param.type == ParamType::integer ? farthest : (*initial + farthest) / 2;
}

std::vector<Alternatives> trials_for(const OpDefinition& op, const std::vector<Setting>& given) {
  const Region picture{-5, 3, 0, 37, 23, 1}, pixel{0, 0, 0, 1, 1, 1}, volume{2, -1, 0, 19, 11, 7};
  const Format rgba{.alpha = Alpha::straight}, grey{.colours = 1}, grey_alpha{.colours = 1, .alpha = Alpha::straight},
      data{.colours = 1, .light = Light::data};

  std::vector<Alternatives> trials{{{picture, rgba},
                                    {pixel, rgba},
                                    {picture, Format::rgb8()},
                                    {picture, grey_alpha},
                                    {volume, grey},
                                    {volume, data}}};
  if (op.inputs.empty()) trials.front().resize(1);
  const bool has_optional_input = std::ranges::any_of(further_inputs(op), &NamedInput::optional);
  if (has_optional_input) {
    trials.push_back(
        {{picture, rgba, small_aux(picture)}, {volume, grey, small_aux(volume)}, {volume, data, small_aux(volume)}});
  }
  for (const Param& param : op.params) {
    if (is_decided(op, param, given)) continue;
    for (const Value& value : other_values(param)) {
      const std::vector<Setting> settings{{std::string{param.name}, value}};
      Alternatives& alternatives = trials.emplace_back(Alternatives{{picture, rgba, {}, settings}});
      if (!op.inputs.empty()) alternatives.push_back({volume, data, {}, settings});
      if (has_optional_input) alternatives.push_back({picture, rgba, small_aux(picture), settings});
    }
  }
  for (Alternatives& alternatives : trials) {
    for (Trial& trial : alternatives) trial.settings.insert(trial.settings.end(), given.begin(), given.end());
  }
  return trials;
}

std::vector<Trial> rounding_trials(const OpDefinition& op, const std::vector<Setting>& given) {
  // The place is that of a far corner of a photo.
  const Region far_picture{5003, 3001, 0, 37, 24, 1}, picture{0, 0, 0, 37, 24, 1};
  const Format linear{.alpha = Alpha::straight}, encoded{.alpha = Alpha::straight, .light = Light::encoded},
      data{.colours = 1, .light = Light::data};
  std::vector<Trial> shapes{{far_picture, data, far_picture, given, Samples::fractions},
                            {picture, data, picture, given, Samples::counts},
                            {far_picture, linear, far_picture, given, Samples::fractions},
                            {picture, encoded, picture, given, Samples::fractions}};
  // An op without inputs sees only the place.
  if (op.inputs.empty()) shapes.resize(1);

  std::vector<Trial> trials;
  for (const Trial& shape : shapes) {
    trials.push_back(shape);
    // Many ops do nothing at their defaults.
    const Trial typical = with_examples(op, shape);
    if (typical.settings.size() > given.size()) trials.push_back(typical);
    // One channel of data is the least work, so it is what each other choice is tried on.
    for (const Param& param : op.params) {
      if (!shape.format.is_data() || !is_switch(param) || is_decided(op, param, given)) continue;
      for (const Value& value : other_values(param)) {
        Trial& trial = trials.emplace_back(typical);
        trial.settings.push_back({std::string{param.name}, value});
        // Where `aux` is a kernel, a large one would cost a build of the FFT for each edge rule.
        if (param.choices == std::string_view{edge_choices}) trial.aux_bounds = small_aux(trial.bounds);
      }
    }
  }
  return trials;
}

std::vector<Trial> stand_ins_for(const OpDefinition& op, const Trial& trial) {
  const auto is_connected = [&](const NamedInput& input) { return !input.optional || !trial.aux_bounds.empty(); };
  std::vector<Trial> stand_ins;
  Trial on_one_grid = trial;
  if (std::ranges::any_of(further_inputs(op), is_connected)) {
    on_one_grid.aux_bounds = trial.bounds;
    stand_ins.push_back(on_one_grid);
    Trial& with_weights = stand_ins.emplace_back(trial);
    with_weights.aux_contents = Contents::weights;
    with_weights.aux_bounds = {0, 0, 0, 5, 3, trial.bounds.depth > 1 ? 3 : 1};
    stand_ins.emplace_back(on_one_grid).aux_contents = Contents::objects;
  }
  if (op.info.input != Pad::absent) stand_ins.emplace_back(on_one_grid).contents = Contents::objects;
  return stand_ins;
}

Trial on_cubes(Trial trial) {
  constexpr std::int64_t side = 13, cubes = 2, faces = 6;
  trial.bounds = {2, -1, 0, side, side, cubes * faces};
  if (!trial.aux_bounds.empty()) trial.aux_bounds = {-3, 4, 0, side, side, cubes};
  return trial;
}

Trial with_all_inputs(Trial trial) {
  if (trial.aux_bounds.empty()) trial.aux_bounds = small_aux(trial.bounds);
  return trial;
}

Trial with_examples(const OpDefinition& op, Trial trial) {
  std::vector<Setting> examples;
  for (const Param& param : op.params) {
    if (is_switch(param) || !param.sets.empty() || is_decided(op, param, trial.settings)) continue;
    for (const Value& value : other_values(param)) examples.push_back({std::string{param.name}, value});
  }
  trial.settings.insert(trial.settings.begin(), examples.begin(), examples.end());
  return trial;
}

Accepted accept(Engine& engine, const OpDefinition& op, const Trial& trial) {
  const Node node = node_for(op, trial);
  const ImageInfo info = engine.describe(node);
  const bool is_vast =
      !info.bounds.bounded() || (trial.samples != Samples::noise && info.bounds.pixels() > most_compared_pixels);
  const Region window = is_vast ? intersection(info.bounds, trial.bounds) : info.bounds;
  if (window.empty()) throw Error("the result is empty");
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
  const std::vector<NamedNode> inputs = accepted.node.inputs();
  if (inputs.empty()) return text + "over " + to_string(accepted.whole.region);
  text +=
      fmt::format("on {} {}", to_string(Region{0, 0, 0, trial.bounds.width, trial.bounds.height, trial.bounds.depth}),
                  to_string(trial.format));
  if (trial.contents == Contents::objects) text += " of objects";
  if (trial.samples == Samples::fractions) text += " of round fractions";
  if (trial.samples == Samples::counts) text += fmt::format(" of whole numbers near {}", largest_count);
  for (std::size_t i = 1; i < inputs.size(); ++i)
    text += fmt::format(" {} {}", i == 1 ? "with" : "and", inputs[i].name);
  if (trial.aux_contents != Contents::samples)
    text += trial.aux_contents == Contents::objects ? " of objects" : " of weights";
  return text;
}

}  // namespace kiln::law
