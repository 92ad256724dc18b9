// The law that every op obeys: a pixel depends on the graph and on its absolute coordinates alone.

#include "tests/support/catch.hpp"
#include "tests/support/testing.hpp"

#include <fmt/format.h>
#include <kiln/engine/registry.hpp>

#include <algorithm>
#include <sstream>

namespace kiln::test {
namespace {

/// An input, and the parameters that are off their defaults.
struct LawCase {
  Region bounds;
  Format format;
  std::vector<Argument> arguments;
  bool with_aux = false;
};

Value value_of(const Literal& literal) {
  if (const auto* number = std::get_if<double>(&literal.value)) return *number;
  return std::get<std::string_view>(literal.value);
}

bool is_given(const Literal& literal) { return literal.value.index() != 0; }

/// The values that a parameter takes in turn.
std::vector<Value> other_values(const Param& param) {
  if (param.type == ParamType::boolean) return {!Params{{&param, 1}}.boolean(param.name)};
  if (param.type != ParamType::choice)
    return is_given(param.example) ? std::vector{value_of(param.example)} : std::vector<Value>{};
  std::vector<Value> choices;
  std::istringstream names{std::string{param.choices}};
  for (std::string name; names >> name;) {
    if (!is_given(param.initial) || !(value_of(param.initial) == Value{name})) choices.emplace_back(name);
  }
  return choices;
}

const Region odd_picture{-5, 3, 0, 37, 23, 1}, odd_volume{2, -1, 0, 19, 11, 7};

/// Every shape of input with the default parameters, then each parameter off its default.
/// The cases of one inner list are alternatives, of which the op must accept at least one.
std::vector<std::vector<LawCase>> cases_for(const OpDefinition& op) {
  const Format srgb8{.light = Light::encoded, .type = SampleType::u8};
  std::vector<std::vector<LawCase>> cases{{{odd_picture, rgba},
                                           {{0, 0, 0, 1, 1, 1}, rgba},
                                           {odd_picture, srgb8},
                                           {odd_picture, grey_alpha},
                                           {odd_volume, grey},
                                           {odd_volume, scalar_data}}};
  if (op.info.input == Pad::absent) cases.front().resize(1);
  if (op.info.aux != Pad::absent) {
    cases.push_back({{odd_picture, rgba, {}, true}, {odd_volume, grey, {}, true}, {odd_volume, scalar_data, {}, true}});
  }
  for (const Param& param : op.params) {
    if (param.required) continue;
    for (const Value& value : other_values(param)) {
      const std::vector<Argument> arguments{{std::string{param.name}, value}};
      cases.push_back({{odd_picture, rgba, arguments}, {odd_volume, scalar_data, arguments}});
      if (op.info.aux != Pad::absent) cases.back().push_back({odd_picture, rgba, arguments, true});
    }
  }
  return cases;
}

Node source_for(const Graph& graph, const Region& bounds, const Format& format, unsigned seed) {
  const Image noise = random_image(bounds, format, seed);
  Image image{{bounds, format, {.spacing = {{0.5, 1, 2}}}}};
  convert(noise.pixels(), image.pixels());
  return graph.source(image);
}

Node node_for(const OpDefinition& op, const LawCase& test, const std::vector<Argument>& needed) {
  const Graph graph;
  std::vector<Argument> arguments;
  for (const Param& param : op.params) {
    if (param.required) arguments.emplace_back(std::string{param.name}, value_of(param.example));
  }
  arguments.insert(arguments.end(), needed.begin(), needed.end());
  arguments.insert(arguments.end(), test.arguments.begin(), test.arguments.end());
  if (op.info.input != Pad::absent) arguments.emplace_back("input", source_for(graph, test.bounds, test.format, 1));
  if (test.with_aux || op.info.aux == Pad::required) {
    // It overhangs the input on one side.
    arguments.emplace_back("aux",
                           source_for(graph, {test.bounds.x - 2, test.bounds.y + 4, 0, 9, 5, 1}, test.format, 2));
  }
  return graph.add(op.info.name, arguments);
}

/// What an op needs beyond its required parameters before it does anything.
std::vector<Argument> needed_by(const OpDefinition& op, const LawCase& test) {
  if (op.info.name == "convolve3d" && !test.with_aux) {
    // As many weights as its examples have. A cube's kernels are unrolled, and take three times as long to build.
    return {{"size", "1x9x3"}, {"weights", "0 .1 0 .1 0 0 0 -.2 0  .3 0 0 0 .4 -.1 0 0 .2  0 0 .1 0 0 0 .1 0 -.1"}};
  }
  if (op.info.name == "crop" && !test.with_aux) return {{"width", 20}, {"height", 30}};
  if (op.info.name == "convolve3d" && !test.with_aux) {
    std::vector<double> weights(27);
    for (std::size_t i = 0; i < weights.size(); ++i) weights[i] = static_cast<double>(i * i % 7) / 50;
    return {{"weights", weights}};
  }
  return {};
}

/// All of the result, or of a window on it when it has no bounds, in the op's own format.
std::optional<RenderOptions> whole_of(const Node& node) {
  try {
    const ImageInfo info = cpu().engine().describe(node);
    if (info.bounds.empty()) return std::nullopt;
    return RenderOptions{.region = info.bounds.bounded() ? info.bounds : odd_picture,
                         .format = info.format.working(info.format.light, info.format.alpha)};
  } catch (const Error&) {
    return std::nullopt;
  }
}

Image premultiplied(const Image& image) {
  const Format& format = image.info().format;
  Image copy{{image.info().bounds, format.working(format.light, Alpha::premultiplied)}};
  convert(image.pixels(), copy.pixels());
  return copy;
}

void check_on_backend(const Backend& backend, const OpDefinition& op, const Node& node, RenderOptions options,
                      const Image& reference, double tolerance) {
  CAPTURE(backend);
  Report report;
  options.report = &report;
  const Image whole = backend.engine().render(node, options);
  const Report::Entry& ran = report.nodes.back();
  REQUIRE(ran.op == op.info.name);
  if (backend.is_opencl() && op.info.opencl && !ran.elided) {
    CHECK(ran.device != "cpu");
    CHECK(report.kernel_launches > 0);
  }
  CHECK(difference(premultiplied(whole), premultiplied(reference)) <= tolerance);
  CHECK(difference(backend.engine(7).render(node, options), whole) == 0);

  const Region all = options.region;
  options.region = {all.x + all.width / 3, all.y + all.height / 2, all.z + all.depth / 4,
                    (all.width + 1) / 2,   (all.height + 2) / 3,   (all.depth + 1) / 2};
  CHECK(difference(backend.engine().render(node, options), whole) == 0);
}

void check_op(const OpDefinition& op) {
  for (const std::vector<LawCase>& alternatives : cases_for(op)) {
    const std::string changed =
        alternatives.front().arguments.empty() ? "nothing" : alternatives.front().arguments.front().name;
    CAPTURE(changed);
    int accepted = 0;
    for (const LawCase& test : alternatives) {
      INFO(fmt::format("{} of {}{}", to_string(test.bounds), to_string(test.format), test.with_aux ? " with aux" : ""));
      const Node node = node_for(op, test, needed_by(op, test));
      const std::optional<RenderOptions> options = whole_of(node);
      if (!options) continue;
      ++accepted;
      // An op's tolerance is for equal input, which it does not get where a curve is applied on the way in.
      const bool converted = test.format.light != options->format->light;
      const double tolerance = converted ? std::max(op.info.tolerance, 1e-6) : op.info.tolerance;
      const Image reference = cpu().engine().render(node, *options);
      for (const Backend& backend : backends()) check_on_backend(backend, op, node, *options, reference, tolerance);
    }
    CHECK(accepted > 0);
  }
}

std::vector<std::string> computing_ops() {
  std::vector<std::string> names;
  for (const OpDefinition* op : all_ops()) {
    // The ops that need a file are held to the law where their files are made.
    const bool needs_file = std::ranges::any_of(op->params, [](const Param& p) { return p.type == ParamType::path; });
    if (!needs_file && op->info.name.find(':') == std::string_view::npos) names.emplace_back(op->info.name);
  }
  return names;
}

}  // namespace

// `kiln-tests [law] -c NAME` checks one op.
TEST_CASE("every op gives the same pixels on any backend, tiling and region", "[law]") {
  for (const std::string& name : computing_ops()) {
    DYNAMIC_SECTION(name) { check_op(find_op(name)); }
  }
}

TEST_CASE("every op and parameter is described, and every number has an example", "[law]") {
  for (const OpDefinition* op : all_ops()) {
    CAPTURE(op->info.name);
    CHECK(op->info.summary.ends_with('.'));
    for (const Param& param : op->params) {
      CAPTURE(param.name);
      CHECK(param.doc.ends_with('.'));
      if (op->info.opencl && (param.type == ParamType::number || param.type == ParamType::integer))
        CHECK(is_given(param.example));
    }
  }
}

}  // namespace kiln::test
