#pragma once

#include <filesystem>
#include <string>
#include <string_view>
#include <vector>

namespace kiln {

/// One word of a chain, without its quotes, and the file and line that it came from.
struct ChainWord {
  std::string text;
  std::string origin;
  /// The length of the text up to its last closing quote. A `]` in that part does not close an inner chain.
  std::size_t quoted = 0;
};

/// Splits at white space. Quotes of either kind keep text together, with no escapes, and a word that starts with `#`
/// begins a comment. Given no file, the words have no origin.
std::vector<ChainWord> split_chain(std::string_view text, const std::filesystem::path* file);

/// A value as it must be written for `split_chain` to give it back.
std::string chain_quoted(std::string_view value);

}  // namespace kiln
