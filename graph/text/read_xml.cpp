#include "engine/inputs.hpp"
#include "graph/text/curve.hpp"
#include "graph/text/reading.hpp"
#include "graph/text/unknown_ops.hpp"

#include <fmt/format.h>
#include <kiln/support/words.hpp>
#include <pugixml.hpp>

#include <algorithm>
#include <set>
#include <utility>

namespace kiln {
namespace {

bool is_root_tag(const std::string& tag) { return tag == "gegl" || tag == "kiln" || tag == "image"; }

/// Whether an element only groups others. Its children are read as if they stood in its place.
bool is_group_tag(const std::string& tag) { return is_root_tag(tag) || tag == "stack" || tag == "graph"; }

bool is_param_tag(const std::string& tag) { return tag == "params" || tag == "param"; }

/// Whether an attribute is one that has no effect on pixels.
bool is_annotation(const std::string& name) {
  return name == "name" || name == "opi" || name == "version" || name.starts_with("xml") || name.starts_with("xsi:");
}

/// The attribute that names an element's op. It is empty if the tag itself does.
std::string_view op_attribute_of(const std::string& tag) {
  return tag == "node" ? "operation" : tag == "filter" ? "type" : "";
}

/// The name of an element's op, or nothing if the attribute for that is missing.
std::string_view op_of(pugi::xml_node element, const std::string& tag) {
  if (op_attribute_of(tag).empty()) return element.name();
  const auto names_op = [&](pugi::xml_attribute each) { return canonical_name(each.name()) == op_attribute_of(tag); };
  return element.find_attribute(names_op).value();
}

/// Builds a graph from GEGL's XML. Siblings form a chain from output to source, and an element's children are the chain
/// that feeds its aux. A child `<input name="NAME">` holds the chain that feeds any other input.
class XmlReader {
public:
  XmlReader(Graph graph, std::string_view text, std::filesystem::path file)
      : graph_(std::move(graph)), file_(std::move(file)), text_(text) {
    for (std::size_t i = 0; i < text.size(); ++i) {
      if (ends_line(text, i)) line_ends_.push_back(i);
    }
  }

  Node read() {
    const std::size_t first = NodeAccess::dag(graph_).nodes.size();
    const auto root = parse();
    Target top{.open = true};
    read_link(root, top, 0);
    // A clone may come before the node that it refers to.
    for (const Clone& clone : clones_) plug(clone.target, find_at(clone.origin, graph_, clone.ref), clone.origin);
    if (!result_) refuse_at(origin(root), "the graph has no nodes");
    connect_frames(graph_, first);
    warn_of_unused(*result_, first);
    return *result_;
  }

private:
  /// Where the next element's output goes: to a node's input, or to the file's result when there is no node.
  struct Target {
    std::optional<Node> node;
    std::string input = "input";
    /// False after a source.
    bool open = false;
  };
  /// A reference to a node by its id, which is resolved once the whole file is read.
  struct Clone {
    Target target;
    std::string ref, origin;
  };

  std::string origin_at(std::size_t offset) const {
    return origin_of(file_, std::ranges::lower_bound(line_ends_, offset) - line_ends_.begin() + 1);
  }
  std::string origin(pugi::xml_attribute attribute) const { return origin_at(attribute.name() - text_.data()); }
  std::string origin(pugi::xml_node item) const {
    const std::string_view value = item.value();
    return origin_at(item.offset_debug() + std::min(value.find_first_not_of(white_space), value.size()));
  }

  pugi::xml_node parse() {
    // The text is parsed as a fragment, so that text outside the root is kept and can be refused. The parser takes the
    // last byte for a terminator, so one is added.
    text_ += '\n';
    const auto parsed = document_.load_buffer_inplace(text_.data(), text_.size(),
                                                      pugi::parse_default | pugi::parse_fragment, pugi::encoding_utf8);
    if (parsed.status != pugi::status_ok) {
      refuse_at(origin_at(std::min<std::size_t>(parsed.offset, text_.size() - 2)),
                fmt::format("malformed XML: {}", parsed.description()));
    }
    const auto root = document_.first_child();
    if (root.empty()) refuse_at(origin_at(0), "the graph has no nodes");
    if (!is_root_tag(tag_of(root))) {
      refuse_at(origin(root), fmt::format("the root is {}; a graph's is <kiln> or <gegl>", in_quotes(root.name())));
    }
    if (const auto second = root.next_sibling(); !second.empty()) {
      refuse_at(origin(second), fmt::format("there is more after </{}>; a file has one root", root.name()));
    }
    return root;
  }

  std::string tag_of(pugi::xml_node item) const {
    if (item.type() == pugi::node_element) return canonical_name(item.name());
    refuse_at(origin(item), fmt::format("stray text {}; values go in attributes or in <param name='...'>",
                                        in_quotes(trimmed(item.value()))));
  }

  /// Shows each attribute and its canonical name to `visit`.
  template <class Visit>
  void for_attributes(pugi::xml_node element, const Visit& visit) const {
    std::set<std::string> seen;
    for (const auto attribute : element.attributes()) {
      const auto name = canonical_name(attribute.name());
      if (!seen.insert(name).second) refuse_at(origin(attribute), in_quotes(attribute.name()) + " is given twice");
      visit(attribute, name);
    }
  }

  /// The value of the one attribute that an element takes, which must be there. An empty name stands for none.
  std::string only_attribute(pugi::xml_node element, std::string_view wanted) const {
    std::string value;
    for_attributes(element, [&](pugi::xml_attribute attribute, const std::string& name) {
      if (name == wanted) {
        value = trimmed(attribute.value());
      } else if (!is_annotation(name)) {
        refuse_at(origin(attribute), fmt::format("<{}> has no attribute {}{}", element.name(), in_quotes(name),
                                                 wanted.empty() ? "" : fmt::format("; it takes '{}'", wanted)));
      }
    });
    if (value.empty() && !wanted.empty()) refuse_missing(element, wanted);
    return value;
  }

  [[noreturn]] void refuse_missing(pugi::xml_node element, std::string_view attribute) const {
    refuse_at(origin(element), fmt::format("<{}> needs the attribute '{}'", element.name(), attribute));
  }

  void plug(const Target& target, const Node& source, const std::string& where) {
    if (!target.open) return;
    if (target.node) {
      set_at(where, *target.node, {target.input, source});
    } else {
      result_ = source;
    }
  }

  /// Connects one element of a chain to `target`, and then makes the element's own input the target.
  void read_link(pugi::xml_node element, Target& target, std::size_t depth) {
    const auto tag = tag_of(element);
    const auto where = origin(element);
    require_nesting(where, depth);
    if (is_param_tag(tag) || tag == "input") refuse_at(where, fmt::format("<{}> belongs inside a node", tag));
    if (is_group_tag(tag)) {
      only_attribute(element, {});
      for (const auto child : element.children()) read_link(child, target, depth + 1);
    } else if (tag == "clone") {
      if (!element.first_child().empty()) refuse_at(where, "<clone> holds nothing; close it with '/>'");
      clones_.push_back({std::exchange(target, {}), only_attribute(element, "ref"), where});
    } else {
      const auto [node, continues] = read_op(element, tag);
      plug(target, node, where);
      const bool main_input_is_fed = read_children(element, node, depth);
      target = {node, "input", continues && !main_input_is_fed};
    }
  }

  /// The node, and whether the next sibling is its input.
  std::pair<Node, bool> read_op(pugi::xml_node element, const std::string& tag) {
    const std::string_view op_attribute = op_attribute_of(tag), op = op_of(element, tag);
    if (op.empty()) refuse_missing(element, op_attribute);

    const Node node = add_op(element, op);
    bool continues = takes_input(node);
    for_attributes(element, [&](pugi::xml_attribute attribute, const std::string& name) {
      if (name == op_attribute || (is_annotation(name) && declared_param(node, name) == nullptr)) return;
      if (means_no_input(name, attribute.value())) {
        continues = false;
      } else {
        assign(node, attribute.name(), attribute.value(), origin(attribute));
      }
    });
    return {node, continues};
  }

  Node add_op(pugi::xml_node element, std::string_view op) const {
    try {
      return add_at(origin(element), graph_, op);
    } catch (const Error&) {
      refuse_several_unknown_ops(mentioned_ops());
      throw;
    }
  }

  std::vector<OpMention> mentioned_ops() const {
    std::vector<OpMention> mentions;
    // This search goes through the whole document in order, and without recursion.
    document_.find_node([&](pugi::xml_node item) {
      const std::string tag = canonical_name(item.name());
      const bool is_syntax = is_group_tag(tag) || is_param_tag(tag) || tag == "input" || tag.starts_with("curve");
      if (const auto op = op_of(item, tag); !is_syntax && !op.empty())
        mentions.push_back({std::string{op}, origin(item)});
      return false;
    });
    return mentions;
  }

  /// Returns whether an <input> among the children feeds the node's main input.
  bool read_children(pugi::xml_node element, const Node& node, std::size_t depth) {
    const OpDefinition& op = *NodeAccess::data(node).op;
    std::set<std::size_t> fed;
    const auto chain_for = [&](const std::string& name, pugi::xml_node child) {
      if (!fed.insert(input_index_at(origin(child), node, name)).second) {
        refuse_at(origin(child), fmt::format("the input {} is given twice", in_quotes(name)));
      }
      return Target{node, name, true};
    };
    std::optional<Target> aux;
    for (const auto child : element.children()) {
      const auto tag = tag_of(child);
      if (tag == "params") {
        only_attribute(child, {});
        for (const auto param : child.children()) read_param(param, node);
      } else if (tag == "param") {
        read_param(child, node);
      } else if (tag == "input") {
        if (child.first_child().empty())
          refuse_at(origin(child), "<input> is empty; put the nodes that feed it inside");
        Target input = chain_for(only_attribute(child, "name"), child);
        for (const auto link : child.children()) read_link(link, input, depth + 1);
      } else {
        if (!aux) aux = find_input(op, "aux") ? chain_for("aux", child) : Target{node, "aux", true};
        read_link(child, *aux, depth + 1);
      }
    }
    return has_main_input(op) && fed.contains(0);
  }

  void read_param(pugi::xml_node param, const Node& node) {
    if (tag_of(param) != "param") {
      refuse_at(origin(param), fmt::format("<params> holds only <param>, not {}", in_quotes(param.name())));
    }
    if (const auto only = param.first_child(); only == param.last_child() && canonical_name(only.name()) == "curve") {
      return read_curve(only, node, only_attribute(param, "name"));
    }
    std::string value;
    for (const auto piece : param.children()) {
      if (piece.type() == pugi::node_element) {
        refuse_at(origin(piece),
                  fmt::format("<param> holds text or one <curve>, not the element {}", in_quotes(piece.name())));
      }
      value += piece.value();
    }
    assign(node, only_attribute(param, "name"), value, origin(param));
  }

  void read_curve(pugi::xml_node curve, const Node& node, const std::string& name) const {
    if (declared_param(node, name) != nullptr && !is_curve(NodeAccess::data(node).params, name)) {
      refuse_at(origin(curve), fmt::format("the parameter {} does not take a <curve>", in_quotes(name)));
    }
    std::vector<double> points;
    for (const auto point : curve.children()) {
      if (tag_of(point) != "curve-point" || !point.first_child().empty()) {
        refuse_at(origin(point), "<curve> holds only elements such as <curve-point x='0.5' y='0.3'/>");
      }
      const auto coordinates = number_attributes(point, {"x", "y"});
      if (!coordinates[0] || !coordinates[1]) refuse_missing(point, coordinates[0] ? "y" : "x");
      points.insert(points.end(), {*coordinates[0], *coordinates[1]});
    }
    set_at(origin(curve), node, {name, points});
    const auto limits = number_attributes(curve, curve_limits);
    for (std::size_t i = 0; i < limits.size(); ++i) {
      if (limits.at(i)) set_at(origin(curve), node, {limit_of_curve(name, curve_limits.at(i)), *limits.at(i)});
    }
  }

  /// The values of the two attributes that an element takes.
  std::array<std::optional<double>, 2> number_attributes(pugi::xml_node element,
                                                         const std::array<std::string_view, 2>& wanted) const {
    std::array<std::optional<double>, 2> numbers;
    for_attributes(element, [&](pugi::xml_attribute attribute, const std::string& name) {
      if (name != wanted[0] && name != wanted[1]) {
        refuse_at(origin(attribute), fmt::format("<{}> has no attribute {}; it takes '{}' and '{}'", element.name(),
                                                 in_quotes(name), wanted[0], wanted[1]));
      }
      std::optional<double>& number = numbers.at(name == wanted[0] ? 0 : 1);
      number = read_number(trimmed(attribute.value()));
      if (number) return;
      refuse_at(origin(attribute),
                fmt::format("{}: {} is not a number such as 0.5", name, in_quotes(attribute.value())));
    });
    return numbers;
  }

  void assign(const Node& node, const std::string& name, std::string_view text, const std::string& where) {
    text = trimmed(text);
    if (node.op() == "clone" && canonical_name(name) == "ref") {
      const Target input{node, "input", true};
      return clones_.push_back({input, std::string{text}, where});
    }
    const Param* param = declared_param(node, name);
    if (param == nullptr || param->type != ParamType::path || text.empty()) return set_written(where, node, name, text);
    set_at(where, node, {name, located_beside(file_, node, text)});
  }

  Graph graph_;
  std::filesystem::path file_;
  /// Parsed in place, so that the address of a name gives its line.
  std::string text_;
  std::vector<std::size_t> line_ends_;
  pugi::xml_document document_;
  std::vector<Clone> clones_;
  std::optional<Node> result_;
};

}  // namespace

Node read_xml_text(const Graph& graph, std::string_view text, const std::filesystem::path& file) {
  return XmlReader{graph, text, file}.read();
}

}  // namespace kiln
