#pragma once

#include <kiln/engine/export.hpp>

#include <optional>
#include <string>
#include <string_view>
#include <vector>

// What the everyday words of ImageMagick, libvips, Pillow and sharp come to in kiln. They serve only for suggestions.
// They are no names of ops, because the tools disagree on what their values mean.

namespace kiln {

struct Equivalent {
  /// The other tools' words for one job, separated by spaces.
  std::string_view words;
  /// A value that such a word takes there, as "800x600". It may be empty.
  std::string_view value;
  /// The chain that comes nearest. It is empty if the job is not an op's.
  std::string chain;
  /// What else the user must know, as a clause. It may be empty if there is a chain.
  std::string_view note{};
};

/// Each with the chain for its own `value`.
KILN_API std::vector<Equivalent> all_equivalents();

/// The equivalent of a word, whatever its letter case, `-` and `_`. If a value is given, the word must be known with a
/// value of that form, and the chain has its numbers.
KILN_API std::optional<Equivalent> find_equivalent(std::string_view word, std::string_view value = {});

/// The end of a message, as "; did you mean 'flop'?", with any note before that.
KILN_API std::string advice_from(const Equivalent& equivalent);

}  // namespace kiln
