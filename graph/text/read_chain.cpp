#include "graph/text/chain_words.hpp"
#include "graph/text/reading.hpp"

#include <fmt/format.h>
#include <kiln/support/locations.hpp>
#include <kiln/support/words.hpp>

#include <algorithm>
#include <cmath>

namespace kiln {
namespace {

/// Builds a graph from the words of a chain. A chain runs from source to output. The name of an input and a bracket, as
/// in `aux=[`, open an inner chain, whose end feeds that input.
class ChainReader {
public:
  /// `file` is null for a command line.
  ChainReader(Graph graph, ChainStart start, const std::filesystem::path* file)
      : graph_(std::move(graph)), start_(std::move(start)), file_(file), levels_{{.current = start_.input}} {}

  Node read(const std::vector<ChainWord>& words) {
    const std::size_t first = NodeAccess::dag(graph_).nodes.size();
    for (const ChainWord& word : words) {
      if (file_ != nullptr || !holds_several_words(word.text)) {
        read_word(word);
      } else {
        for (const ChainWord& piece : split_chain(word.text, nullptr)) read_word(piece);
      }
    }
    while (levels_.size() > 1) close();
    const auto result = levels_.front().current;
    if (!result) refuse_at(file_ != nullptr ? file_->string() : "", "the graph has no nodes");
    warn_of_unused(*result, first, start_.input);
    return *result;
  }

private:
  /// A chain that is still open: the outermost one, or one in brackets.
  struct Level {
    std::optional<Node> current;
    /// The input of the outer level's current node that this chain feeds.
    std::string input;
  };

  /// Whether several words were quoted together on a command line. A space before any `=` is in no name and no value,
  /// and neither is one after the bracket that opens a chain.
  bool holds_several_words(std::string_view word) const {
    const std::size_t opening = opening_length(word);
    return words_of(word.substr(0, word.find('='))).size() > 1 ||
           (opening > 0 && word.substr(opening).starts_with(' '));
  }

  void read_word(const ChainWord& word) {
    origin_ = word.origin;
    std::string_view text = word.text;
    while (const auto length = opening_length(text)) {
      open(canonical_name(text.substr(0, length - 2)));
      text.remove_prefix(length);
    }
    // The brackets of a value, as in `weights=[1,2]`, are balanced.
    auto unmatched = std::ranges::count(text, ']') - std::ranges::count(text, '[');
    std::size_t closings = 0;
    for (; unmatched > 0 && text.ends_with(']') && word.text.size() - closings > word.quoted; --unmatched) {
      text.remove_suffix(1);
      ++closings;
    }
    if (const auto equals = text.find('='); equals != std::string_view::npos) {
      assign(canonical_name(text.substr(0, equals)), text.substr(equals + 1));
    } else if (!trimmed(text).empty()) {
      append(text);
    }
    for (; closings > 0; --closings) close();
  }

  /// The length of the `NAME=[` that the text starts with, if that opens a chain, or else 0. The same letters can also
  /// start a value, as in `weights=[1,2]`.
  std::size_t opening_length(std::string_view text) const {
    const std::size_t equals = text.find('=');
    if (equals == std::string_view::npos || !text.substr(equals).starts_with("=[")) return 0;
    const std::string name = canonical_name(text.substr(0, equals));
    const std::size_t length = equals + 2;
    if (is_input_name(name)) return length;
    // A bracket that stands alone after an unknown name was meant for an input, and is best refused as such.
    const auto& node = levels_.back().current;
    const bool is_unknown = node && declared_param(*node, name) == nullptr && name != "id" && name != "ref";
    return is_unknown && text.size() == length ? length : 0;
  }

  bool is_input_name(const std::string& name) const {
    const auto& node = levels_.back().current;
    return node && NodeAccess::data(*node).is_input_name(name);
  }

  void open(const std::string& input) {
    require_nesting(origin_, levels_.size());
    levels_.push_back({.input = input});
  }

  void close() {
    if (levels_.size() == 1) refuse_at(origin_, "']' closes nothing; a second input starts with 'aux=['");
    const Level inner = std::move(levels_.back());
    levels_.pop_back();
    if (!inner.current) refuse_at(origin_, fmt::format("'{}=[ ]' is empty", inner.input));
    set_at(origin_, current(inner.input), {inner.input, *inner.current});
  }

  const Node& current(std::string_view setting) const {
    if (!levels_.back().current) refuse_at(origin_, in_quotes(setting) + " must follow the op that it belongs to");
    return *levels_.back().current;
  }

  void append(std::string_view op) {
    auto& last = levels_.back().current;
    if (read_number(op)) refuse_at(origin_, in_quotes(op) + " is not an op; a value is written NAME=VALUE");
    if (op.starts_with('-')) refuse_at(origin_, in_quotes(op) + " is not an op; flags go before the chain's '--'");
    const Node node = add_op(op);
    if (last && takes_input(node)) node.set({"input", *last});
    last = node;
  }

  Node add_op(std::string_view op) const {
    try {
      return add_at(origin_, graph_, op);
    } catch (const Error&) {
      const auto& last = levels_.back().current;
      if (!last || declared_param(*last, op) == nullptr) throw;
      refuse_at(origin_, fmt::format("{} needs a value; write {}=VALUE, without spaces", in_quotes(op), op));
    }
  }

  void assign(const std::string& name, std::string_view text) {
    if (name == "ref") {
      levels_.back().current = find_at(origin_, graph_, text);
    } else if (means_no_input(name, text)) {
      if (takes_input(current(name))) NodeAccess::data(current(name)).inputs.front().reset();
    } else if (is_input_name(name)) {
      refuse_at(origin_, fmt::format("'{0}' takes a chain, as in {0}=[ load path=FILE ] or {0}=[ ref=ID ]", name));
    } else {
      const Node& node = current(name);
      set_at(origin_, node, {name, value_for(node, declared_param(node, name), text)});
    }
  }

  Value value_for(const Node& node, const Param* param, std::string_view text) const {
    if (param == nullptr || text.empty()) return text;
    if (param->type == ParamType::path) return located(node, text);
    const bool is_integer = param->type == ParamType::integer;
    const auto spelling = canonical_name(text);
    if ((!is_integer && param->type != ParamType::number) || !spelling.ends_with("rel")) return text;
    const auto fraction = read_number(trimmed(text).substr(0, spelling.size() - 3));
    if (!fraction) return text;
    if (!start_.height) {
      refuse_at(origin_, in_quotes(text) + " is a fraction of the input file's height, but there is no input file");
    }
    const double pixels = *fraction * static_cast<double>(start_.height());
    return is_integer ? std::trunc(pixels) : pixels;
  }

  std::filesystem::path located(const Node& node, std::string_view location) const {
    if (file_ != nullptr) return located_beside(*file_, node, location);
    if (is_save(NodeAccess::data(node))) return location;
    const std::filesystem::path beside_input = located_in(start_.folder, location);
    std::error_code unreadable;
    return exists(beside_input, unreadable) ? beside_input : location;
  }

  Graph graph_;
  ChainStart start_;
  const std::filesystem::path* file_;
  std::vector<Level> levels_;
  std::string origin_;
};

}  // namespace

Node read_chain_text(const Graph& graph, std::string_view text, const std::filesystem::path& file) {
  return ChainReader{graph, {}, &file}.read(split_chain(text, &file));
}

Node read_chain(const Graph& graph, const std::vector<std::string>& words, const ChainStart& start) {
  std::vector<ChainWord> chain;
  chain.reserve(words.size());
  for (const std::string& word : words) chain.push_back({word});
  return ChainReader{graph, start, nullptr}.read(chain);
}

}  // namespace kiln
