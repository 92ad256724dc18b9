#pragma once

#include "ops/expression/operations.hpp"

#include <array>
#include <cstdint>
#include <string_view>
#include <variant>
#include <vector>

namespace kiln::expression {

/// What a formula calls the op's inputs, in the order of their declaration.
inline constexpr std::array<std::string_view, 3> image_names{"in", "aux", "aux2"};

/// The most channels that an image has, and so the most formulas.
inline constexpr int most_channels = 4;

/// The value of one of the inputs at the pixel that is being computed.
struct Sample {
  /// How the channel is chosen: `in`, `in.g` or `in[1]`.
  enum class Choice : std::uint8_t { same_channel, by_letter, by_index };

  std::size_t input = 0;
  Choice choice = Choice::same_channel;
  /// The index, or the letter's place in `rgba`.
  int channel = 0;
  /// Where it stands in the text.
  std::size_t offset = 0;
};

/// One of the pixel's coordinates.
enum class Coordinate : std::uint8_t { x, y, z };

using Term = std::variant<double, Coordinate, Sample, const Operation*>;

/// One formula, in which each operation follows its operands.
using Postfix = std::vector<Term>;

/// The formulas of a text, which are separated by `;`. Throws Error, with the column, if it has a mistake.
std::vector<Postfix> parse(std::string_view text);

}  // namespace kiln::expression
