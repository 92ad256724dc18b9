#include "engine/inputs.hpp"
#include "graph/text/chain_words.hpp"
#include "graph/text/curve.hpp"
#include "graph/text/reading.hpp"

#include <fmt/format.h>
#include <kiln/support/locations.hpp>
#include <kiln/support/words.hpp>
#include <pugixml.hpp>

#include <algorithm>
#include <sstream>

namespace kiln {
namespace {

/// A graph cut into the chains that both syntaxes are made of, with the ids and settings to write for each node.
class Outline {
public:
  /// One chain, listed from its output back towards its source.
  struct Run {
    std::vector<std::size_t> nodes;
    /// The id of the node that feeds the last one, when that is written elsewhere.
    std::optional<std::string> ref;
  };

  Outline(const Node& result, std::filesystem::path folder)
      : dag_(NodeAccess::dag(result)),
        folder_(std::move(folder)),
        ends_{NodeAccess::index(result)},
        ids_(dag_.nodes.size()),
        taken_(dag_.nodes.size()) {
    for (std::size_t i = 0; i < dag_.nodes.size(); ++i) {
      if (is_save(dag_.nodes[i]) && i != ends_.front()) ends_.push_back(i);
    }
    name_nodes();
  }

  const DagNode& operator[](std::size_t index) const { return dag_.nodes[index]; }

  /// The result, then the save nodes that nothing reads.
  const std::vector<std::size_t>& ends() const { return ends_; }

  /// Follows main inputs from `end` as far as they are not in an earlier run.
  Run take_run(std::size_t end) {
    Run run;
    std::optional<std::size_t> next = end;
    for (; next && !taken_[*next]; next = dag_.nodes[*next].input()) {
      taken_[*next] = true;
      run.nodes.push_back(*next);
    }
    if (next) run.ref = ids_[*next];
    return run;
  }

  /// The name of each connected input other than the main one, and the node that feeds it.
  std::vector<std::pair<std::string, std::size_t>> branches(std::size_t index) const {
    const DagNode& node = dag_.nodes[index];
    std::vector<std::pair<std::string, std::size_t>> branches;
    for (std::size_t i = has_main_input(*node.op) ? 1 : 0; i < node.inputs.size(); ++i) {
      if (const auto& source = node.inputs[i]) branches.emplace_back(node.op->inputs[i].name, *source);
    }
    return branches;
  }

  std::vector<std::pair<std::string, std::string>> settings(std::size_t index) const {
    const DagNode& node = dag_.nodes[index];
    std::vector<std::pair<std::string, std::string>> settings;
    if (!ids_[index].empty()) settings.emplace_back("id", ids_[index]);
    for (const Param& param : node.params.declared()) {
      if (node.params.is_set(param.name)) settings.emplace_back(param.name, spelled(node.params, param));
    }
    if (node.pin != Pin::none) settings.emplace_back("device", node.pin == Pin::cpu ? "cpu" : "opencl");
    // `input=none` is needed only if there is another chain, whose end could be mistaken for the input.
    if (!node.input() && has_main_input(*node.op) && ends_.size() > 1) settings.emplace_back("input", "none");
    return settings;
  }

private:
  /// Keeps the ids that still find their node, and makes one up for each other node that is read twice.
  void name_nodes() {
    const auto order = evaluation_order(dag_, ends_);
    std::vector<int> readers(dag_.nodes.size());
    readers[ends_.front()] = 1;
    for (const std::size_t i : order) {
      const DagNode& node = dag_.nodes[i];
      if (node.op == nullptr) throw Error("a graph with pixels in memory cannot be written as text");
      for (const std::size_t source : node.connected_inputs()) ++readers[source];
    }
    ends_.erase(std::remove_if(ends_.begin() + 1, ends_.end(), [&](auto end) { return readers[end] > 0; }),
                ends_.end());
    std::size_t count = 0;
    for (const std::size_t i : order) {
      const auto& id = dag_.nodes[i].id;
      if (!id.empty() && dag_.ids.at(id) == i) ids_[i] = id;
      while (ids_[i].empty() && readers[i] > 1) {
        if (auto fresh = fmt::format("n{}", ++count); !dag_.ids.contains(fresh)) ids_[i] = std::move(fresh);
      }
    }
  }

  std::string spelled(const Params& params, const Param& param) const {
    auto text = params.spelled(param.name);
    if (param.type != ParamType::path || folder_.empty() || text.empty() || !is_file_name(text)) return text;
    return std::filesystem::absolute(text).lexically_normal().lexically_proximate(
        std::filesystem::absolute(folder_).lexically_normal());
  }

  const Dag& dag_;
  std::filesystem::path folder_;
  std::vector<std::size_t> ends_;
  std::vector<std::string> ids_;
  std::vector<bool> taken_;
};

/// Moves a curve and its limits from the element's attributes to the only form that GEGL reads.
void write_curve(const Params& params, std::string_view name, pugi::xml_node element) {
  const auto spelled = [](double number) { return fmt::format("{}", number); };
  const std::vector<double>& points = params.numbers(name);
  const auto limit_is_set = [&](std::string_view limit) { return params.is_set(limit_of_curve(name, limit)); };
  if (points.size() % 2 != 0 || (!params.is_set(name) && std::ranges::none_of(curve_limits, limit_is_set))) return;

  auto param = element.append_child("params").append_child("param");
  param.append_attribute("name") = std::string{name}.c_str();
  element.remove_attribute(param.attribute("name").value());
  auto curve = param.append_child("curve");
  for (const std::string_view limit : curve_limits) {
    const std::string limit_name = limit_of_curve(name, limit);
    element.remove_attribute(limit_name.c_str());
    curve.append_attribute(std::string{limit}.c_str()) = params.spelled(limit_name).c_str();
  }
  for (std::size_t i = 0; i < points.size(); i += 2) {
    auto point = curve.append_child("curve-point");
    point.append_attribute("x") = spelled(points[i]).c_str();
    point.append_attribute("y") = spelled(points[i + 1]).c_str();
  }
}

void write_elements(Outline& outline, std::size_t end, pugi::xml_node parent, std::size_t depth) {
  require_nesting({}, depth);
  const auto run = outline.take_run(end);
  for (const std::size_t i : run.nodes) {
    const std::string op{outline[i].op_name()};
    auto element = parent.append_child("node");
    element.append_attribute("operation") = (op.find(':') == std::string::npos ? "gegl:" + op : op).c_str();
    for (const auto& [name, value] : outline.settings(i)) {
      if (value != trimmed(value)) {
        throw Error(fmt::format("{}: {}: XML would lose the space around {}; write the graph as a chain",
                                outline[i].label(), name, in_quotes(value)));
      }
      element.append_attribute(name.c_str()) = value.c_str();
    }
    for (const Param& param : outline[i].params.declared()) {
      if (is_curve(outline[i].params, param.name)) write_curve(outline[i].params, param.name, element);
    }
    for (const auto& [name, source] : outline.branches(i)) {
      // The chain for aux stands directly inside its node, which is the only form that GEGL reads.
      auto holder = name == "aux" ? element : element.append_child("input");
      if (holder != element) holder.append_attribute("name") = name.c_str();
      write_elements(outline, source, holder, depth + 1);
    }
  }
  if (run.ref) parent.append_child("clone").append_attribute("ref") = run.ref->c_str();
}

/// A chain can refer only to what stands before, so each node is written after all that it depends on.
void write_words(Outline& outline, std::size_t end, std::string& text, std::size_t depth) {
  require_nesting({}, depth);
  const std::string indent(2 * depth, ' ');
  auto run = outline.take_run(end);
  std::ranges::reverse(run.nodes);
  if (run.ref) text += fmt::format("{}ref={}\n", indent, chain_quoted(*run.ref));
  for (const std::size_t i : run.nodes) {
    text += fmt::format("{}{}", indent, outline[i].op_name());
    for (const auto& [name, value] : outline.settings(i)) text += fmt::format(" {}={}", name, chain_quoted(value));
    for (const auto& [name, source] : outline.branches(i)) {
      text += fmt::format(" {}=[\n", name);
      write_words(outline, source, text, depth + 1);
      text += indent + "]";
    }
    text += '\n';
  }
}

}  // namespace

std::string to_xml(const Node& result, const std::filesystem::path& folder) {
  Outline outline{result, folder};
  pugi::xml_document document;
  const auto root = document.append_child("gegl");
  for (const std::size_t end : outline.ends()) write_elements(outline, end, root, 1);
  std::ostringstream text;
  document.save(text, "  ");
  return text.str();
}

std::string to_chain(const Node& result, const std::filesystem::path& folder) {
  Outline outline{result, folder};
  std::string text;
  // The result comes last.
  for (auto end = outline.ends().rbegin(); end != outline.ends().rend(); ++end) write_words(outline, *end, text, 0);
  return text;
}

}  // namespace kiln
