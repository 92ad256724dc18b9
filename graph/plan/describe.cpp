#include "graph/plan/describe.hpp"

#include "engine/hash.hpp"
#include "engine/inputs.hpp"
#include "graph/node_error.hpp"
#include "graph/plan/file_version.hpp"
#include "graph/plan/node_expansion.hpp"

#include <fmt/format.h>

#include <algorithm>
#include <array>
#include <unordered_map>

namespace kiln {
namespace {

/// A value as text. A list may hold millions of numbers, which would take longer to spell than to use. So its hash
/// stands for it, and equal hashes are trusted, as in the caches.
std::string fingerprint_of(const Params& params, const Param& param) {
  if (param.type != ParamType::numbers) return params.spelled(param.name);
  const auto bytes = std::as_bytes(std::span{params.numbers(param.name)});
  return std::to_string(hashed(0, std::string_view{reinterpret_cast<const char*>(bytes.data()), bytes.size()}));
}

/// A node's op and parameters as text. Two nodes with the same text are taken to have the same settings.
std::string settings_of(const DagNode& node) {
  std::string settings{node.op_name()};
  for (const Param& param : node.params.declared()) {
    if (!param.sets.empty() || !node.params.is_set(param.name)) continue;
    const std::string value = fingerprint_of(node.params, param);
    settings += fmt::format(" {} {}:{}", param.name, value.size(), value);
  }
  for (const auto& file : files_named_by(node.params)) settings += fmt::format(" {}", file_version(file));
  return settings;
}

/// For each node, whether its recipe is withheld from its readers. As in GEGL, that is so for a transform whose own
/// pixels some op needs. This looks at the whole graph, so that a node's pixels are the same whichever nodes are
/// rendered.
std::vector<bool> unabsorbable_nodes(const Dag& dag) {
  const auto absorbs = [](const DagNode& node) { return node.op != nullptr && node.op->info.absorbs; };
  std::vector<bool> unabsorbable(dag.nodes.size());
  for (const DagNode& reader : dag.nodes) {
    for (std::size_t i = 0; i < reader.inputs.size(); ++i) {
      const std::optional<std::size_t>& source = reader.inputs[i];
      const bool is_absorbed = i == 0 && has_main_input(*reader.op) && absorbs(reader);
      if (source && !is_absorbed) unabsorbable[*source] = absorbs(dag.nodes[*source]);
    }
  }
  return unabsorbable;
}

/// Adds a node's steps, and returns its result and its `DescribedNode::key`.
std::pair<Wire, std::uint64_t> expand_afresh(NodeScope& scope, const DagNode& node, InputWires inputs) {
  Wire result = expand_node(scope, node, std::move(inputs));
  return {std::move(result), scope.builder.key()};
}

/// The same for an engine with a cache, which keeps the steps of a node that has to scan.
std::pair<Wire, std::uint64_t> expand_or_reuse(NodeScope& scope, const DagNode& node, const InputWires& inputs) {
  ExpansionCache& cache = *scope.context.expansions;
  const std::uint64_t identity = hashed(hashed(scope.builder.key(), scope.last_change), static_cast<int>(node.pin));
  if (const std::optional<ExpandedNode> kept = cache.append(identity, scope.node, inputs, scope.steps)) {
    for (const std::string& warning : kept->warnings) scope.warn(warning);
    return {kept->result, kept->key};
  }

  /// The warnings that the op gives, which are repeated whenever its steps are reused.
  struct Warnings {
    std::mutex mutex;
    std::vector<std::string> all;
  };
  const auto warnings = std::make_shared<Warnings>();
  scope.warn = [warnings, tell = scope.warn](const std::string& message) {
    tell(message);
    const std::scoped_lock lock{warnings->mutex};
    warnings->all.push_back(message);
  };
  const auto owners = warnings.use_count();
  const std::size_t first_step = scope.steps.all.size();
  auto [result, key] = expand_afresh(scope, node, inputs);
  // An op that has kept a copy of the callback would send later warnings to this render, so its steps are not cached.
  if (scope.has_scanned && warnings.use_count() == owners) {
    cache.keep(identity, {inputs, first_step, result, key, warnings->all}, scope.steps);
  }
  return {std::move(result), key};
}

/// Builds a Description, one node at a time. Each node is added after its inputs.
class Describer {
public:
  Describer(const Dag& dag, const DescribeContext& context)
      : dag_(dag), context_(context), unabsorbable_(unabsorbable_nodes(dag)) {}

  void add(std::size_t index) {
    const DagNode& node = dag_.nodes[index];
    if (description_.nodes.contains(index)) return;
    if (node.pixels) return add_source(node, index);
    const std::string settings = settings_of(node) + (reads_unabsorbable_node(node) ? " unfused" : "");
    std::string identity = fmt::format("{} {}", static_cast<int>(node.pin), settings);
    for (const auto& input : node.inputs) identity += fmt::format(" {}", input ? described(input)->computed_by + 1 : 0);
    const std::size_t first = node.op->info.saves ? index : first_with_identity_.emplace(identity, index).first->second;
    description_.nodes.emplace(index, first != index ? description_.nodes.at(first) : on_behalf_of(node, [&] {
                                 return expand(node, index, settings);
                               }));
  }

  Description finish() && { return std::move(description_); }

private:
  bool reads_unabsorbable_node(const DagNode& node) const { return node.input() && unabsorbable_[*node.input()]; }

  const DescribedNode* described(std::optional<std::size_t> index) const {
    return index ? &description_.nodes.at(*index) : nullptr;
  }

  /// See `NodeScope::frame`. The input is described now if nothing has read it, as in a chain that starts with a
  /// source.
  Region frame_for(const DagNode& node) {
    const DescribedNode* image = described(node.input());
    const auto named = dag_.ids.find("input");
    if (!is_save(node) || image == nullptr || named == dag_.ids.end()) return {};
    if (intersection(image->result.bounds(), context_.region).bounded()) return {};
    const std::vector<std::size_t> order = evaluation_order(dag_, std::array{named->second});
    // An input that comes after a save node might wait for this one.
    if (std::ranges::any_of(order, [&](std::size_t index) { return is_save(dag_.nodes[index]); })) return {};
    for (const std::size_t index : order) add(index);
    return described(named->second)->result.bounds();
  }

  void add_source(const DagNode& node, std::size_t index) {
    StepBuilder builder{description_.steps, index, node.pin, node.source_number};
    const Wire wire = on_behalf_of(node, [&] { return builder.external(node); });
    const std::uint64_t last_change = node.changes.empty() ? 0 : node.changes.back().number;
    description_.nodes.emplace(index, DescribedNode{wire, index, wire.bounds(), builder.key(), last_change});
  }

  DescribedNode expand(const DagNode& node, std::size_t index, const std::string& settings) {
    const Region frame = frame_for(node);
    const DescribedNode* input = described(node.input());
    StepBuilder builder{description_.steps, index, node.pin, hashed(0, settings)};
    std::uint64_t last_change = 0;
    InputWires wires;
    for (const auto& connected : node.inputs) {
      const DescribedNode* source = described(connected);
      builder.depend_on(source != nullptr ? source->key : 0);
      if (source != nullptr) last_change = std::max(last_change, source->last_change);
      wires.push_back(source != nullptr ? std::optional{source->result} : std::nullopt);
    }
    if (reads_unabsorbable_node(node)) wires.front() = input->result.with_recipe({});
    for (const std::string& warning : node.warnings) context_.warn(warning);
    for (const std::size_t unread : node.unread) {
      if (!description_.nodes.contains(unread)) context_.warn(unread_warning(dag_.nodes[unread]));
    }

    const Region source_bounds = input != nullptr ? input->source_bounds : Region{};
    const Warn warn = [&node, tell = context_.warn](const std::string& message) {
      tell(node.label() + ": " + message);
    };
    NodeScope scope{description_.steps, context_, index, node, builder, source_bounds, last_change, warn, frame};
    // A save node adds its writers in some renders and not in others, so its steps suit only this one.
    const bool may_reuse = context_.expansions != nullptr && !is_save(node);
    const auto [result, key] =
        may_reuse ? expand_or_reuse(scope, node, wires) : expand_afresh(scope, node, std::move(wires));
    return {result, index,       input != nullptr ? source_bounds : result.bounds(),
            key,    last_change, std::move(scope.remarks)};
  }

  const Dag& dag_;
  const DescribeContext& context_;
  std::vector<bool> unabsorbable_;
  Description description_;
  std::unordered_map<std::string, std::size_t> first_with_identity_;
};

}  // namespace

Description describe(const Dag& dag, std::span<const std::size_t> results, const DescribeContext& context) {
  const std::vector<std::size_t> order = evaluation_order(dag, results);
  Describer describer{dag, context};
  for (const std::size_t index : order) describer.add(index);
  return std::move(describer).finish();
}

}  // namespace kiln
