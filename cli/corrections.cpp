#include "cli/corrections.hpp"

#include "cli/flags.hpp"
#include "cli/job.hpp"
#include "cli/ops.hpp"

#include <fmt/format.h>
#include <kiln/engine/equivalents.hpp>
#include <kiln/support/words.hpp>

#include <algorithm>
#include <cctype>

namespace kiln::cli {
namespace {

/// Other tools' words for what kiln does unasked.
constexpr std::string_view needless_words = "convert magick copy autorot -auto-orient +repage";

std::string_view without_dashes(std::string_view word) {
  return word.substr(std::min(word.find_first_not_of('-'), word.size()));
}

std::string shell_quoted(std::string_view word) {
  const auto is_plain = [](unsigned char letter) {
    return std::isalnum(letter) != 0 || std::string_view{"%+,-./:=@_"}.find(letter) != std::string_view::npos;
  };
  const bool is_bracket = word == "]" || word == "aux=[";
  if (is_bracket || (!word.empty() && std::ranges::all_of(word, is_plain))) return std::string{word};
  std::string quoted = "'";
  for (const char letter : word) quoted += letter == '\'' ? std::string{"'\\''"} : std::string{letter};
  return quoted + "'";
}

/// The chain for a word with its value, as `resize` with `50%`.
std::optional<Equivalent> equivalent_with_value(std::string_view word, std::string_view value) {
  return value.empty() ? std::nullopt : find_equivalent(word, value);
}

bool accepts(const Flag& flag, const std::string& value) try {
  Call scratch;
  flag.read(scratch, value);
  return flag.value == nullptr || !value.empty();
} catch (const UsageError&) {
  return false;
}

/// The arguments of a command line, sorted by what they are, whatever their order.
struct SortedArguments {
  std::vector<std::string> graphs, images, outputs;
  /// Each with its value, and ready for a shell.
  std::vector<std::string> flags;
  std::vector<std::string> others;
  /// The value of `--background`, if that is among the flags.
  std::string background;
};

SortedArguments sorted_arguments(std::span<const std::string> arguments) {
  SortedArguments sorted;
  for (std::size_t i = 0; i < arguments.size(); ++i) {
    const std::string& word = arguments[i];
    const std::string next = i + 1 < arguments.size() ? arguments[i + 1] : "";
    // ImageMagick spells long options with one dash.
    const Flag* flag = find_flag(word) != nullptr ? find_flag(word) : find_flag('-' + word);
    if (flag != nullptr && word.starts_with('-') && !equivalent_with_value(word, next) && accepts(*flag, next)) {
      const std::string name{long_name(*flag)};
      if (flag->value != nullptr) ++i;
      if (name == "--background") sorted.background = next;
      if (name == "--output") {
        sorted.outputs.push_back(next);
      } else {
        sorted.flags.push_back(flag->value != nullptr ? name + ' ' + shell_quoted(next) : name);
      }
    } else if (looks_like_file(word)) {
      (is_graph_file(word) ? sorted.graphs : sorted.images).push_back(word);
    } else if (word != "--" && std::ranges::count(words_of(needless_words), word) == 0) {
      sorted.others.push_back(word);
    }
  }
  return sorted;
}

/// The pieces of the chain that the words mean, ready for a shell. It is empty if one of them is not understood.
std::optional<std::vector<std::string>> translated_chain(std::span<const std::string> words) {
  std::vector<std::string> chain;
  for (std::size_t i = 0; i < words.size(); ++i) {
    const std::string& word = words[i];
    const std::string next = i + 1 < words.size() ? words[i + 1] : "";
    const bool is_setting =
        !chain.empty() && !word.starts_with('-') && (word.find('=') != std::string::npos || word == "]");
    if (const auto equivalent = equivalent_with_value(word, next)) {
      chain.push_back(equivalent->chain);
      ++i;
    } else if (is_setting || op_named(without_dashes(word)) != nullptr) {
      chain.push_back(shell_quoted(without_dashes(word)));
    } else if (const auto example = find_equivalent(word); example && !example->chain.empty()) {
      // The user's settings would be those of another op than the example's.
      if (next.find('=') != std::string::npos) return std::nullopt;
      chain.push_back(example->chain);
    } else {
      return std::nullopt;
    }
  }
  return chain;
}

/// ImageMagick's background is also the colour of its `-flatten` and `-extent`.
void apply_background(std::vector<std::string>& chain, const std::string& colour) {
  for (std::string& piece : chain) {
    if (piece == "flatten" || piece.starts_with("pad width=")) piece += ' ' + shell_quoted("color=" + colour);
  }
}

}  // namespace

bool looks_like_file(std::string_view word) {
  const std::string extension = std::filesystem::path{word}.extension();
  const auto is_alphanumeric = [](unsigned char letter) { return std::isalnum(letter) != 0; };
  return extension.size() > 2 && std::isalpha(static_cast<unsigned char>(extension[1])) != 0 &&
         std::all_of(extension.begin() + 1, extension.end(), is_alphanumeric) && !word.starts_with('-') &&
         word.find_first_of("=:") == std::string_view::npos;
}

std::optional<std::string> corrected_command(std::span<const std::string> arguments) {
  SortedArguments sorted = sorted_arguments(arguments);
  if (sorted.outputs.empty() && sorted.images.size() == 2) {
    sorted.outputs.push_back(sorted.images.back());
    sorted.images.pop_back();
  }
  auto chain = translated_chain(sorted.others);
  if (!chain || sorted.graphs.size() > 1 || sorted.images.size() != 1 || sorted.outputs.size() != 1)
    return std::nullopt;
  if (!sorted.background.empty()) apply_background(*chain, sorted.background);

  const std::string& output = sorted.outputs.front();
  std::string command = "kiln";
  for (const std::string& graph : sorted.graphs) command += ' ' + shell_quoted(graph);
  command += fmt::format(" {} -o {}", shell_quoted(sorted.images.front()), shell_quoted(output));
  for (const std::string& flag : sorted.flags) command += ' ' + flag;
  if (!chain->empty()) command += fmt::format(" -- {}", fmt::join(*chain, " "));
  std::error_code unreadable;
  const bool replaces = std::filesystem::exists(output, unreadable);
  return fmt::format("; {}try: {}", replaces ? fmt::format("if you mean to replace {}, ", output) : "", command);
}

std::optional<std::string> advice_on_stray_op(std::string_view word, std::string_view next) {
  const OpDefinition* op = op_named(without_dashes(word));
  std::optional<Equivalent> equivalent = equivalent_with_value(word, next);
  if (!equivalent && op != nullptr) {
    return fmt::format("; ops go at the end, after '--'; see 'kiln help {}'", op->info.name);
  }
  if (!equivalent) equivalent = find_equivalent(word);
  if (!equivalent) return std::nullopt;
  if (equivalent->chain.empty()) return advice_from(*equivalent);
  return fmt::format("; ops go at the end, as in: -- {}", equivalent->chain);
}

}  // namespace kiln::cli
