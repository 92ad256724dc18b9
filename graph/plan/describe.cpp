#include "graph/plan/describe.hpp"

#include "engine/hash.hpp"
#include "engine/needs_colour.hpp"
#include "graph/chunked_source.hpp"
#include "graph/node_error.hpp"
#include "graph/plan/file_version.hpp"
#include "graph/plan/full_scale.hpp"
#include "graph/plan/needs.hpp"
#include "graph/plan/step_builder.hpp"

#include <fmt/format.h>
#include <kiln/engine/registry.hpp>
#include <kiln/support/locations.hpp>

#include <algorithm>
#include <unordered_map>

namespace kiln {
namespace {

/// Hands each band to a callback.
class CallbackWriter final : public Writer {
public:
  explicit CallbackWriter(const Expansion::Look& look) : look_(look) {}
  void write(std::size_t level, const ConstPixels& band) override { look_(level, band); }
  void finish() override {}

private:
  const Expansion::Look& look_;
};

/// The state that is shared by a node's op and by the other ops that it adds while it expands.
struct NodeScope {
  Steps& steps;
  const DescribeContext& context;
  std::size_t node;
  StepBuilder& builder;
  Region source_bounds;
  std::uint64_t last_change;
  Warn warn;
};

void refuse_mip_chain(const std::optional<Wire>& wire) {
  if (wire && !wire->smaller_levels().empty()) {
    throw Error("a mip chain can only be saved: put this op before the one that makes the chain");
  }
}

bool is_source_with_gaps(const Step& step) {
  const auto* external = step.as<ExternalStep>();
  return external != nullptr && external->pixels.chunks && external->pixels.chunks->has_gaps();
}

void check_paths(const Params& params, const Sandbox& sandbox) {
  if (!sandbox.confines()) return;
  for (const Param& param : params.declared()) {
    if (param.type != ParamType::path || !params.has(param.name)) continue;
    const std::string& location = params.text(param.name);
    if (location.empty() || uri_scheme(location) == "data") continue;
    const auto file = local_file(location);
    if (!file) throw Error(fmt::format("'{}' is not a file, and a sandbox allows nothing else", location));
    sandbox.check(*file);
  }
}

/// The engine's side of `Expansion`: it turns what one op asks for into steps.
class NodeExpansion final : public Expansion {
public:
  NodeExpansion(const NodeScope& scope, const Params& params, std::optional<Wire> input, std::optional<Wire> aux)
      : scope_(scope), builder_(scope.builder), params_(params), input_(std::move(input)), aux_(std::move(aux)) {}

  Wire expand(const OpDefinition& op) {
    if (!op.info.saves) refuse_mip_chain(input_);
    refuse_mip_chain(aux_);
    check_paths(params_, sandbox());
    if (input_ && !op.info.absorbs) input_ = input_->with_recipe({});
    if (aux_) aux_ = aux_->with_recipe({});

    const std::optional<Wire> original = input_;
    if (op.info.unit_range && original && has_full_scale(*original)) {
      input_ = normalised(builder_, *original);
      input_is_normalised_ = true;
    }
    const Wire result = expand_offering_grey(op);
    return builder_.described(input_is_normalised_ ? in_units_of(builder_, *original, result) : result);
  }

  const Params& params() const override { return params_; }
  const std::optional<Wire>& optional_input() const override { return input_; }
  const std::optional<Wire>& optional_aux() const override { return aux_; }
  Region source_bounds() const override { return scope_.source_bounds; }
  const Warn& warn() const override { return scope_.warn; }
  const Sandbox& sandbox() const override { return scope_.context.sandbox; }
  std::shared_ptr<const std::vector<InputFile>> input_files() const override { return scope_.steps.input_files; }

  Wire add(std::string_view name, const std::vector<Wire>& inputs, const std::vector<Setting>& settings) override {
    const OpDefinition& op = find_op(name);
    Params params{op.params};
    for (const Setting& setting : settings) params.set(setting.name, setting.value, scope_.warn);
    const auto pad = [&](std::size_t i) { return i < inputs.size() ? std::optional{inputs[i]} : std::nullopt; };
    return NodeExpansion{scope_, params, pad(0), pad(1)}.expand(op);
  }

  Wire add_point(const Formula& formula, PointLayout layout) override {
    return builder_.point(formula, std::move(layout));
  }

  Wire add_copy(const Wire& wire, const Format& format, const Region& bounds) override {
    return builder_.copy(wire, format, bounds);
  }

  Wire add_reader(std::function<std::unique_ptr<Reader>()> open) override {
    return builder_.read(std::move(open), files_named_by(params_));
  }

  void add_writer(const Wire& wire, const Format& format, OpenWriter open) override {
    if (!std::ranges::binary_search(scope_.context.saves, scope_.node)) return;
    builder_.write(wire, format, scope_.context.region, std::move(open));
  }

  void scan(const Wire& wire, const Format& format, const Look& look) override {
    if (!wire.bounds().bounded()) throw Error("it looks at all of an input that is unbounded: crop that first");
    if (wire.bounds().empty()) return;
    Steps pass = steps_for_scan(wire, format, look);
    if (std::ranges::any_of(pass.all, is_source_with_gaps)) {
      throw Error("it looks at all of an input, and that is held in parts, of which only some are here");
    }
    // Any pixel that the op makes may depend on what it sees here, so a change anywhere in a source must change its
    // cache key.
    builder_.depend_on(scope_.last_change);
    scope_.context.run_now(std::move(pass));
  }

private:
  /// An op that finds data where it needs colour is expanded again, with that data as grey. Nothing reads the steps
  /// of the first try, so they do not run.
  Wire expand_offering_grey(const OpDefinition& op) {
    for (;;) {
      try {
        return op.expand(*this);
      } catch (const NeedsColour& refusal) {
        const Wire& data = refusal.data();
        const auto holds_it = [&](const std::optional<Wire>& pad) {
          return pad && WireAccess::port(*pad) == WireAccess::port(data);
        };
        std::optional<Wire>& pad = holds_it(input_) ? input_ : aux_;
        if (!holds_it(pad) || !has_full_scale(data) || data.format().colours != 1) throw;
        pad = as_grey(builder_, data);
        input_is_normalised_ |= &pad == &input_;
      }
    }
  }

  /// The steps of a separate pass that shows an image to a callback. The render's own steps are left as they were.
  Steps steps_for_scan(const Wire& wire, const Format& format, const Look& look) const {
    Steps& steps = scope_.steps;
    const std::size_t steps_before = steps.all.size(), goals_before = steps.goals.size();
    StepBuilder{steps, scope_.node, Pin::none}.write(wire, format, Region::everywhere(),
                                                     [&](const auto& /*levels*/) { return callback_writer(look); });
    Steps pass = steps_needed(steps, std::span{steps.goals}.subspan(goals_before));
    steps.all.resize(steps_before);
    steps.goals.resize(goals_before);
    return pass;
  }

  std::vector<Wire> add_area_op(std::shared_ptr<const AreaOp> op, bool opencl) override {
    return builder_.area(std::move(op), opencl);
  }

  const NodeScope& scope_;
  StepBuilder& builder_;
  const Params& params_;
  std::optional<Wire> input_, aux_;
  bool input_is_normalised_ = false;
};

/// A node's op and parameters as text. Two nodes get the same text only if their settings are the same.
std::string settings_of(const DagNode& node) {
  std::string settings{node.op_name()};
  for (const Param& param : node.params.declared()) {
    if (!param.sets.empty() || !node.params.is_set(param.name)) continue;
    const std::string value = node.params.spelled(param.name);
    settings += fmt::format(" {} {}:{}", param.name, value.size(), value);
    if (param.type == ParamType::path) settings += fmt::format(" {}", file_version(local_file(value).value_or("")));
  }
  return settings;
}

/// The nodes that a transform must not fuse with, as in GEGL: other transforms whose own pixels some op needs. This
/// looks at the whole graph, so that a node's pixels are the same whichever nodes are rendered.
std::vector<bool> nodes_kept_whole(const Dag& dag) {
  const auto absorbs = [](const DagNode& node) { return node.op != nullptr && node.op->info.absorbs; };
  std::vector<bool> kept(dag.nodes.size());
  for (const DagNode& reader : dag.nodes) {
    if (reader.input && !absorbs(reader)) kept[*reader.input] = absorbs(dag.nodes[*reader.input]);
    if (reader.aux) kept[*reader.aux] = absorbs(dag.nodes[*reader.aux]);
  }
  return kept;
}

/// Builds a Description, one node at a time. Each node is added after its inputs.
class Describer {
public:
  Describer(const Dag& dag, const DescribeContext& context)
      : dag_(dag), context_(context), kept_whole_(nodes_kept_whole(dag)) {}

  void add(std::size_t index) {
    const DagNode& node = dag_.nodes[index];
    if (node.pixels) return add_source(node, index);
    const std::string settings = settings_of(node) + (reads_kept_node(node) ? " unfused" : "");
    const auto source = [&](std::optional<std::size_t> pad) { return pad ? described(pad)->computed_by + 1 : 0; };
    const std::string identity =
        fmt::format("{} {} {} {}", static_cast<int>(node.pin), source(node.input), source(node.aux), settings);
    const std::size_t first = node.op->info.saves ? index : first_with_identity_.emplace(identity, index).first->second;
    description_.nodes.emplace(index, first != index ? description_.nodes.at(first) : on_behalf_of(node, [&] {
                                 return expand(node, index, settings);
                               }));
  }

  Description finish() && { return std::move(description_); }

private:
  bool reads_kept_node(const DagNode& node) const { return node.input && kept_whole_[*node.input]; }

  const DescribedNode* described(std::optional<std::size_t> index) const {
    return index ? &description_.nodes.at(*index) : nullptr;
  }

  void add_source(const DagNode& node, std::size_t index) {
    StepBuilder builder{description_.steps, index, node.pin, node.source_number};
    const Wire wire = on_behalf_of(node, [&] { return builder.external(node); });
    const std::uint64_t last_change = node.changes.empty() ? 0 : node.changes.back().number;
    description_.nodes.emplace(index, DescribedNode{wire, index, wire.bounds(), builder.key(), last_change});
  }

  DescribedNode expand(const DagNode& node, std::size_t index, const std::string& settings) {
    const DescribedNode *input = described(node.input), *aux = described(node.aux);
    StepBuilder builder{description_.steps, index, node.pin, hashed(0, settings)};
    std::uint64_t last_change = 0;
    for (const DescribedNode* pad : {input, aux}) {
      builder.depend_on(pad != nullptr ? pad->key : 0);
      if (pad != nullptr) last_change = std::max(last_change, pad->last_change);
    }
    for (const std::string& warning : node.warnings) context_.warn(warning);
    for (const std::size_t unread : node.unread) {
      if (description_.nodes.contains(unread)) continue;
      context_.warn(dag_.nodes[unread].label() + ": nothing reads its output, so it does not run");
    }
    const Warn warn = [&node, tell = context_.warn](const std::string& message) {
      tell(node.label() + ": " + message);
    };

    const Region source_bounds = input != nullptr ? input->source_bounds : Region{};
    const NodeScope scope{description_.steps, context_, index, builder, source_bounds, last_change, warn};
    const auto wire_of = [](const DescribedNode* pad) {
      return pad != nullptr ? std::optional{pad->result} : std::nullopt;
    };
    const auto main_input = reads_kept_node(node) ? input->result.with_recipe({}) : wire_of(input);
    const Wire result = NodeExpansion{scope, node.params, main_input, wire_of(aux)}.expand(*node.op);
    return {result, index, input != nullptr ? source_bounds : result.bounds(), builder.key(), last_change};
  }

  const Dag& dag_;
  const DescribeContext& context_;
  std::vector<bool> kept_whole_;
  Description description_;
  std::unordered_map<std::string, std::size_t> first_with_identity_;
};

}  // namespace

std::unique_ptr<Writer> callback_writer(const Expansion::Look& look) { return std::make_unique<CallbackWriter>(look); }

Description describe(const Dag& dag, std::span<const std::size_t> results, const DescribeContext& context) {
  const std::vector<std::size_t> order = evaluation_order(dag, results);
  Describer describer{dag, context};
  for (const std::size_t index : order) describer.add(index);
  return std::move(describer).finish();
}

}  // namespace kiln
