#include "engine/gegl_names.hpp"
#include "graph/text/chain_words.hpp"
#include "graph/text/reading.hpp"
#include "graph/text/unknown_ops.hpp"

#include <fmt/format.h>
#include <kiln/engine/equivalents.hpp>
#include <kiln/support/locations.hpp>
#include <kiln/support/words.hpp>

#include <algorithm>
#include <cmath>
#include <locale>

namespace kiln {
namespace {

/// Whether the first word of a command line is a whole chain that was pasted between quotes, although it starts as a
/// single word could.
bool is_pasted_chain(std::string_view word, bool is_only_word) {
  const bool holds_more = word.find('\n') != std::string_view::npos || std::ranges::count(word, '=') > 1;
  return (trimmed(word).starts_with("id=") || trimmed(word).starts_with('#')) && (is_only_word || holds_more);
}

/// The words that stand for ops, as far as their form tells.
std::vector<OpMention> mentioned_ops(const std::vector<ChainWord>& words) {
  std::vector<OpMention> mentions;
  for (const ChainWord& whole : words) {
    const bool is_text = whole.origin.empty() && words_of(whole.text.substr(0, whole.text.find('='))).size() > 1;
    for (const ChainWord& word : is_text ? split_chain(whole.text, nullptr) : std::vector{whole}) {
      std::string_view name = word.text;
      if (const auto opening = name.rfind("=["); opening != std::string_view::npos) name.remove_prefix(opening + 2);
      name = name.substr(0, name.find_last_not_of(']') + 1);
      const bool is_name = !name.empty() && name.find('=') == std::string_view::npos &&
                           std::isalpha(name.front(), std::locale::classic());
      if (is_name) mentions.push_back({std::string{name}, word.origin});
    }
  }
  return mentions;
}

/// Whether GEGL would complain of this setting and carry on without it. A published chain may well hold such a one.
bool gegl_would_skip(const Node& node, const std::string& name, std::string_view text) {
  if (!is_gegl_op(node.op()) || name == "id" || name == "device") return false;
  const Param* param = declared_param(node, name);
  if (param == nullptr) return true;
  const std::optional<double> number = read_number(text);
  return number && (*number < param->min || *number > param->max);
}

/// The end of a message about a value in another tool's syntax, as in `resize 800x600`. It is empty for any other.
std::string translation_of(const std::optional<Node>& node, std::string_view value) {
  const auto equivalent = node ? find_equivalent(node->op(), value) : std::nullopt;
  return equivalent ? advice_from(*equivalent) : "";
}

/// Builds a graph from the words of a chain. A chain runs from source to output. The name of an input and a bracket, as
/// in `aux=[`, open an inner chain, whose end feeds that input.
class ChainReader {
public:
  /// `file` is null for a command line.
  ChainReader(Graph graph, std::vector<ChainWord> words, ChainStart start, const std::filesystem::path* file)
      : graph_(std::move(graph)),
        words_(std::move(words)),
        start_(std::move(start)),
        file_(file),
        levels_{{.current = start_.input}} {}

  Node read() {
    const std::size_t first = NodeAccess::dag(graph_).nodes.size();
    for (const ChainWord& word : words_) {
      if (file_ != nullptr || !holds_several_words(word.text)) {
        read_word(word);
      } else {
        for (const ChainWord& piece : split_chain(word.text, nullptr)) read_word(piece);
      }
    }
    while (levels_.size() > 1) close();
    const auto result = levels_.front().current;
    if (!result) refuse_at(file_ != nullptr ? file_->string() : "", "the graph has no nodes");
    if (spare_bracket_) {
      NodeAccess::data(*result).warnings.push_back(message_at(*spare_bracket_, "a ']' closes nothing, and is ignored"));
    }
    connect_frames(graph_, first);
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
    if (levels_.size() == 1) {
      if (!spare_bracket_) spare_bracket_ = origin_;
      return;
    }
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
    if (const std::string meant = translation_of(last, op); read_number(op) || !meant.empty()) {
      refuse_at(origin_, in_quotes(op) + " is not an op; a value is written NAME=VALUE" + meant);
    }
    if (op.starts_with('-')) refuse_at(origin_, in_quotes(op) + " is not an op; flags go before the chain's '--'");
    if (op.starts_with('#')) {
      refuse_at(origin_, "a shell has lost the end of a comment; put the whole chain in quotes, or in a .gegl file");
    }
    const Node node = add_op(op);
    if (last && takes_input(node)) node.set({"input", *last});
    if (!last && levels_.size() == 1) first_op_ = node;
    last = node;
  }

  Node add_op(std::string_view op) const {
    try {
      return add_at(origin_, graph_, op);
    } catch (const Error&) {
      const auto& last = levels_.back().current;
      // After a picture, a word such as `brightness` means another tool's op, though `load` has such a parameter.
      const bool is_meant_as_op = last && !takes_input(*last) && find_equivalent(op);
      if (last && declared_param(*last, op) != nullptr && !is_meant_as_op) {
        refuse_at(origin_, fmt::format("{} needs a value; write {}=VALUE, without spaces", in_quotes(op), op));
      }
      refuse_several_unknown_ops(mentioned_ops(words_));
      refuse_op_with_value(op);
      throw;
    }
  }

  /// Refuses another tool's op that is followed by its value, as `blur 3` is, with a chain that has that value.
  void refuse_op_with_value(std::string_view op) const {
    const auto word = std::ranges::find_if(words_, [&](const ChainWord& each) { return each.text == op; });
    if (words_.end() - word < 2 || word[1].text.empty()) return;
    if (const auto equivalent = find_equivalent(op, word[1].text)) {
      refuse_at(origin_, "unknown op " + in_quotes(op) + advice_from(*equivalent));
    }
  }

  /// Adds the node that stands for the picture that the chain is yet to be given.
  Node add_input() const {
    Node input = add_at(origin_, graph_, "nop");
    input.set({"id", "input"});
    if (first_op_ && takes_input(*first_op_)) first_op_->set({"input", input});
    return input;
  }

  /// The id `input` needs no declaration, unless the chain loads its own picture.
  Node referred_to(std::string_view id) const {
    const bool loads_picture = first_op_ && first_op_->op().ends_with("load");
    if (trimmed(id) != "input" || graph_.find("input") || loads_picture) return find_at(origin_, graph_, id);
    return start_.input ? *start_.input : add_input();
  }

  void assign(const std::string& name, std::string_view text) {
    // An id before any op names the chain's input.
    if (name == "id" && levels_.size() == 1 && !levels_.back().current) levels_.back().current = add_input();
    if (name == "ref") {
      levels_.back().current = referred_to(text);
    } else if (means_no_input(name, text)) {
      if (takes_input(current(name))) NodeAccess::data(current(name)).inputs.front().reset();
    } else if (is_input_name(name)) {
      refuse_at(origin_, fmt::format("'{0}' takes a chain, as in {0}=[ load path=FILE ] or {0}=[ ref=ID ]", name));
    } else {
      set_parameter(current(name), name, text);
    }
  }

  void set_parameter(const Node& node, const std::string& name, std::string_view text) {
    const Param* param = declared_param(node, name);
    if (param != nullptr && param->type == ParamType::path && !text.empty()) {
      return set_at(origin_, node, {name, located(node, text)});
    }
    if (const std::optional<double> pixels = relative_value(param, text)) return set_at(origin_, node, {name, *pixels});
    try {
      set_written(origin_, node, name, text);
    } catch (const Error& error) {
      if (text.find('(') != std::string_view::npos && text.ends_with(',')) {
        throw Error(fmt::format("{}. Put a value that has spaces in quotes", error.what()));
      }
      if (const std::string meant = text.empty() || read_number(text) ? "" : translation_of(node, text);
          !meant.empty()) {
        throw Error(error.what() + meant);
      }
      // A message that ends in a question has a better remedy.
      if (!gegl_would_skip(node, name, text) || std::string_view{error.what()}.ends_with('?')) throw;
      throw Error(fmt::format("{}. GEGL skips such a setting, so take it out to get GEGL's picture", error.what()));
    }
  }

  /// What a number such as `0.5rel` comes to. It is empty for any other value.
  std::optional<double> relative_value(const Param* param, std::string_view text) {
    if (param == nullptr || (param->type != ParamType::integer && param->type != ParamType::number)) return {};
    const auto spelling = canonical_name(text);
    const auto fraction =
        spelling.ends_with("rel") ? read_number(trimmed(text).substr(0, spelling.size() - 3)) : std::nullopt;
    if (!fraction) return {};
    if (!start_.height) {
      refuse_at(origin_, in_quotes(text) + " is a fraction of the input file's height, but there is no input file");
    }
    if (!height_) height_ = start_.height();
    // Without a picture to measure, the value need only be valid.
    const double pixels =
        *height_ == 0 ? std::clamp(0.0, param->min, param->max) : *fraction * static_cast<double>(*height_);
    return param->type == ParamType::integer ? std::trunc(pixels) : pixels;
  }

  std::filesystem::path located(const Node& node, std::string_view location) const {
    if (file_ != nullptr) return located_beside(*file_, node, location);
    if (is_save(NodeAccess::data(node))) return location;
    const std::filesystem::path beside_input = located_in(start_.folder, location);
    std::error_code unreadable;
    return exists(beside_input, unreadable) ? beside_input : location;
  }

  Graph graph_;
  std::vector<ChainWord> words_;
  ChainStart start_;
  const std::filesystem::path* file_;
  std::vector<Level> levels_;
  std::string origin_;
  /// The op that the outermost chain starts with, if it was given no input.
  std::optional<Node> first_op_;
  /// The answer of `start_.height`, once it has been asked.
  std::optional<std::int64_t> height_;
  /// The origin of the first `]` that closed nothing.
  std::optional<std::string> spare_bracket_;
};

}  // namespace

Node read_chain_text(const Graph& graph, std::string_view text, const std::filesystem::path& file,
                     const ChainStart& start) {
  return ChainReader{graph, split_chain(without_byte_order_mark(text), &file), start, &file}.read();
}

Node read_chain(const Graph& graph, const std::vector<std::string>& words, const ChainStart& start) {
  std::vector<ChainWord> chain;
  for (const std::string& word : words) {
    const std::string_view text = without_byte_order_mark(word);
    if (&word == words.data() && is_pasted_chain(text, words.size() == 1)) {
      chain = split_chain(text, nullptr);
    } else {
      chain.push_back({std::string{text}});
    }
  }
  return ChainReader{graph, std::move(chain), start, nullptr}.read();
}

}  // namespace kiln
