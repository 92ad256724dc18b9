#include "cli/graph_input.hpp"

#include "cli/job.hpp"

#include <kiln/engine/registry.hpp>

#include <algorithm>

namespace kiln::cli {
namespace {

Pad main_input_of(const Node& node) { return find_op(node.op()).info.input; }

Node start_of_main_chain(Node node) {
  while (const std::optional<Node> earlier = node.input()) node = *earlier;
  return node;
}

}  // namespace

bool is_loader(const Node& node) { return node.op().ends_with("load"); }

std::optional<Node> open_start_of(const Node& result) {
  const Node first = result.graph().nodes().front();
  if (first.input() || main_input_of(first) != Pad::required) return std::nullopt;
  return std::ranges::count(with_all_inputs({result}), first) > 0 ? std::optional{first} : std::nullopt;
}

std::pair<Node, Node> with_input_file(const Node& result, const std::filesystem::path& file, bool is_chain) {
  const std::optional<Node> named = result.graph().find("input");
  const Node old = named ? *named : open_start_of(result).value_or(start_of_main_chain(result));
  if (is_loader(old)) {
    // It keeps its other parameters, such as `data`.
    const Params params = old.params();
    if (std::ranges::count(params.declared(), "uri", &Param::name) > 0) old.set({"uri", ""});
    old.set({"path", file});
    return {result, old};
  }
  const bool starts_with_source = !named && main_input_of(old) == Pad::absent;
  if (starts_with_source && !is_chain) {
    throw Error("the graph has no input to replace: end its main chain with a load node, or give one id=\"input\"");
  }
  const Node loader = result.graph().add("load", {{"path", file}, {"id", "input"}});
  if (starts_with_source) return {result, loader};
  // A chain that starts with an id has a `nop` there, which must stay so that the id can be referred to.
  if (!named || (old.op() == "nop" && !old.input())) {
    old.set({"input", loader});
    return {result, loader};
  }
  read_instead(old, loader);
  return {result == old ? loader : result, loader};
}

void read_instead(const Node& old, const Node& replacement) {
  for (const Node& reader : old.graph().nodes()) {
    for (const auto& [name, source] : reader.inputs()) {
      if (source == old) reader.set({std::string{name}, replacement});
    }
  }
}

}  // namespace kiln::cli
