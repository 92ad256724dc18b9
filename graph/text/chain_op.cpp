// The op `gegl`. It lives here and not with the other ops, because it needs the reader of chains.

#include "graph/text/chain_op.hpp"

#include "graph/node_error.hpp"
#include "graph/text/reading.hpp"

#include <array>
#include <map>

namespace kiln {
namespace {

/// Stands for the op's input while its chain is read.
Node add_placeholder(const Graph& graph) { return graph.source(ConstPixels{}); }

std::vector<Setting> given_settings(const Params& params) {
  std::vector<Setting> settings;
  for (const Param& param : params.declared()) {
    if (params.is_set(param.name)) settings.push_back({std::string{param.name}, params.spelled(param.name)});
  }
  return settings;
}

void refuse_what_needs_a_node(const DagNode& link) {
  if (is_save(link)) throw Error(link.label() + ": a chain in a string cannot save; put this op after it");
  if (link.pin != Pin::none) throw Error(link.label() + ": a chain in a string is pinned whole; set device on gegl");
}

struct ChainInString {
  static constexpr OpInfo info{.name = "gegl",
                               .summary = "Runs a chain that is given as text, as GIMP's filter GEGL Graph does.",
                               .input = Pad::optional};
  // clang-format off
  static constexpr Param params[]{
      {.name = "string", .type = ParamType::text, .initial = "",
       .example = "id=in invert-gamma over aux=[ ref=in opacity value=0.25 ]",
       .doc = "The chain. It starts from the input, whose height `rel` refers to, and its paths from the working folder."}};
  // clang-format on

  static Wire expand(Expansion& node) {
    const Graph graph;
    ChainStart start;
    std::map<std::size_t, Wire> images;
    if (const std::optional<Wire>& input = node.optional_input()) {
      start.input = add_placeholder(graph);
      start.height = [&input] {
        if (!input->bounds().bounded()) throw Error("the input has no height for 'rel' to be a fraction of");
        return input->bounds().height;
      };
      images.emplace(NodeAccess::index(*start.input), *input);
    }
    const std::size_t result = NodeAccess::index(read_chain_text(graph, node.params().text("string"), {}, start));

    const Dag& chain = NodeAccess::dag(graph);
    for (const DagNode& link : chain.nodes) {
      refuse_what_needs_a_node(link);
      for (const std::string& warning : link.warnings) node.warn()(warning);
    }
    for (const std::size_t unread : chain.nodes[result].unread) {
      if (!images.contains(unread)) node.warn()(unread_warning(chain.nodes[unread]));
    }
    for (const std::size_t index : evaluation_order(chain, std::array{result})) {
      if (!images.contains(index)) images.emplace(index, add_link(node, chain.nodes[index], images));
    }
    return images.at(result);
  }

  static Wire add_link(Expansion& node, const DagNode& link, const std::map<std::size_t, Wire>& images) {
    std::vector<NamedWire> inputs;
    for (std::size_t i = 0; i < link.inputs.size(); ++i) {
      if (const auto& source = link.inputs[i]) inputs.push_back({link.op->inputs[i].name, images.at(*source)});
    }
    try {
      return on_behalf_of(link,
                          [&] { return node.add_with_inputs(link.op_name(), inputs, given_settings(link.params)); });
    } catch (const NodeError& error) {
      throw Error(error.what());  // so that the message also names the node that holds the string
    }
  }
};

const RegisterOp<ChainInString> chain_in_string;

}  // namespace

std::vector<Node> nodes_in_string(const Params& params) {
  if (params.declared().data() != std::data(ChainInString::params)) return {};
  const Graph graph;
  try {
    read_chain_text(graph, params.text("string"), {}, {.input = add_placeholder(graph), .height = [] { return 0; }});
  } catch (const Error&) {
    return graph.nodes();  // A render reports the mistake.
  }
  return graph.nodes();
}

}  // namespace kiln
