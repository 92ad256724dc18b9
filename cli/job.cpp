#include "cli/job.hpp"

#include <kiln/graph/text.hpp>

#include "engine/words.hpp"
#include "graph/text/reading.hpp"

#include <fmt/format.h>

namespace kiln::cli {
namespace {

Node read_operand(const Graph& graph, const std::filesystem::path& file) {
  const auto extension = canonical_name(file.extension().string());
  if (extension == ".xml" || extension == ".gegl") return read_graph_file(graph, file);
  return graph.add("load", {{"path", file}, {"id", "input"}});
}

ChainStart chain_start(const Graph& graph, const std::filesystem::path& file) {
  const Node input = read_operand(graph, file);
  const auto height = [input, file] {
    const Region bounds = Engine{{.device = "cpu"}}.describe(input).bounds;
    if (!bounds.bounded()) throw Error(file.string() + ": the result has no height for 'rel' to be a fraction of");
    return bounds.height;
  };
  return {input, file.parent_path(), height};
}

std::vector<Node> save_nodes(const Graph& graph) {
  const auto& nodes = NodeAccess::dag(graph).nodes;
  std::vector<Node> saves;
  for (std::size_t i = 0; i < nodes.size(); ++i) {
    if (is_save(nodes[i])) saves.push_back(NodeAccess::node(graph, i));
  }
  return saves;
}

}  // namespace

Job read_job(const Call& call) {
  if (call.operands.empty() && call.chain.empty()) {
    throw UsageError("give a graph file, an image, or a chain after '--'; see 'kiln --help'");
  }
  const Graph graph;
  const auto start = call.operands.empty() ? ChainStart{} : chain_start(graph, call.operands.front());
  const Node result = read_chain(graph, call.chain, start);
  for (const auto& [id, setting] : call.overrides) {
    set_at("--set", find_at("--set", graph, id), {setting.name, setting.value});
  }
  return {graph, result};
}

bool has_save_nodes(const Job& job) { return !save_nodes(job.graph).empty(); }

void add_outputs(const Job& job, const Call& call) {
  const auto saves =
      call.output.empty() ? save_nodes(job.graph) : std::vector{job.result.then("save", {{"path", call.output}})};
  if (saves.empty()) throw UsageError("nothing would be saved; name an output with -o FILE");
  for (const auto& [name, value] : call.save_settings) {
    bool taken = false;
    for (const Node& save : saves) {
      if (declared_param(save, name) == nullptr) continue;
      save.set({name, value});
      taken = true;
    }
    if (!taken) throw UsageError(fmt::format("--{}: none of the graph's save nodes takes it", name));
  }
}

void show_warnings(const Report& report) {
  for (const auto& warning : report.warnings) fmt::print(stderr, "kiln: warning: {}\n", warning);
}

}  // namespace kiln::cli
