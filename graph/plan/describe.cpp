#include "graph/plan/describe.hpp"

#include "graph/node_error.hpp"
#include "graph/plan/step_builder.hpp"

#include <fmt/format.h>
#include <kiln/engine/registry.hpp>

#include <algorithm>
#include <unordered_map>

namespace kiln {
namespace {

class LookingWriter final : public Writer {
public:
  explicit LookingWriter(const Expansion::Look& look) : look_(look) {}
  void write(std::size_t level, const ConstPixels& band) override { look_(level, band); }
  void finish() override {}

private:
  const Expansion::Look& look_;
};

/// What all the ops that one node expands into have in common.
struct NodeScope {
  Steps& steps;
  const DescribeContext& context;
  std::size_t node;
  Pin pin;
  Region source_bounds;
  Warn warn;
};

void refuse_mip_chain(const std::optional<Wire>& wire) {
  if (wire && !wire->smaller_levels().empty()) {
    throw Error("a mip chain can only be saved: put this op before the one that makes the chain");
  }
}

class NodeExpansion final : public Expansion {
public:
  NodeExpansion(const NodeScope& scope, const Params& params, std::optional<Wire> input, std::optional<Wire> aux)
      : scope_(scope),
        builder_(scope.steps, scope.node, scope.pin),
        params_(params),
        input_(std::move(input)),
        aux_(std::move(aux)) {}

  Wire expand(const OpDefinition& op) {
    if (!op.info.saves) refuse_mip_chain(input_);
    refuse_mip_chain(aux_);
    return op.expand(*this);
  }

  const Params& params() const override { return params_; }
  const std::optional<Wire>& optional_input() const override { return input_; }
  const std::optional<Wire>& optional_aux() const override { return aux_; }
  Region source_bounds() const override { return scope_.source_bounds; }
  const Warn& warn() const override { return scope_.warn; }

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

  Wire add_reader(std::function<std::unique_ptr<Reader>()> open) override { return builder_.read(std::move(open)); }

  void add_writer(const Wire& wire, const Format& format, OpenWriter open) override {
    const std::span<const std::size_t> saves = scope_.context.saves;
    if (std::ranges::find(saves, scope_.node) == saves.end()) return;
    builder_.write(wire, format, scope_.context.region, std::move(open));
  }

  void scan(const Wire& wire, const Format& format, const Look& look) override {
    if (!wire.bounds().bounded()) throw Error("it looks at all of an input that is unbounded: crop that first");
    if (wire.bounds().empty()) return;
    Steps pass{scope_.steps.all};
    StepBuilder{pass, scope_.node, scope_.pin}.write(wire, format, Region::everywhere(),
                                                     [&](const auto& /*levels*/) { return looking_writer(look); });
    scope_.context.run_now(std::move(pass));
  }

private:
  std::vector<Wire> add_area_op(std::shared_ptr<const AreaOp> op, bool opencl) override {
    return builder_.area(std::move(op), opencl);
  }

  const NodeScope& scope_;
  StepBuilder builder_;
  const Params& params_;
  std::optional<Wire> input_, aux_;
};

class Describer {
public:
  Describer(const Dag& dag, const DescribeContext& context) : dag_(dag), context_(context) {}

  void add(std::size_t index) {
    const DagNode& node = dag_.nodes[index];
    const bool unique = node.op == nullptr || node.op->info.saves;
    const std::size_t first = unique ? index : first_with_.emplace(identity_of(node), index).first->second;
    description_.nodes.emplace(
        index, first != index ? description_.nodes.at(first) : on_behalf_of(node, [&] { return expand(node, index); }));
  }

  Description finish() && { return std::move(description_); }

private:
  const DescribedNode* described(std::optional<std::size_t> index) const {
    return index ? &description_.nodes.at(*index) : nullptr;
  }

  /// Equal for nodes that are sure to compute the same on the same device.
  std::string identity_of(const DagNode& node) const {
    const auto source = [&](std::optional<std::size_t> pad) { return pad ? described(pad)->computed_by + 1 : 0; };
    std::string identity =
        fmt::format("{} {} {} {}", node.op_name(), static_cast<int>(node.pin), source(node.input), source(node.aux));
    for (const Param& param : node.op->params) {
      if (!param.sets.empty() || !node.params.is_set(param.name)) continue;
      const std::string value = node.params.spelled(param.name);
      identity += fmt::format(" {} {}:{}", param.name, value.size(), value);
    }
    return identity;
  }

  DescribedNode expand(const DagNode& node, std::size_t index) {
    if (node.resident) {
      const Wire wire = StepBuilder{description_.steps, index, node.pin}.given(*node.resident);
      return {wire, index, wire.bounds()};
    }
    const DescribedNode* input = described(node.input);
    const Warn warn = [&node, tell = context_.warn](const std::string& message) {
      tell(node.label() + ": " + message);
    };
    for (const std::string& warning : node.warnings) context_.warn(warning);

    const NodeScope scope{
        description_.steps, context_, index, node.pin, input != nullptr ? input->source_bounds : Region{}, warn};
    const auto wire_of = [](const DescribedNode* pad) {
      return pad != nullptr ? std::optional{pad->result} : std::nullopt;
    };
    const Wire result =
        NodeExpansion{scope, node.params, wire_of(input), wire_of(described(node.aux))}.expand(*node.op);
    return {result, index, input != nullptr ? input->source_bounds : result.bounds()};
  }

  const Dag& dag_;
  const DescribeContext& context_;
  Description description_;
  std::unordered_map<std::string, std::size_t> first_with_;
};

}  // namespace

std::unique_ptr<Writer> looking_writer(const Expansion::Look& look) { return std::make_unique<LookingWriter>(look); }

Description describe(const Dag& dag, std::span<const std::size_t> results, const DescribeContext& context) {
  Describer describer{dag, context};
  for (const std::size_t index : evaluation_order(dag, results)) describer.add(index);
  return std::move(describer).finish();
}

}  // namespace kiln
