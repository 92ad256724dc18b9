#pragma once

#include "ops/expression/parser.hpp"

#include <kiln/engine/op.hpp>

#include <optional>

namespace kiln::expression {

/// What an expression reads, and the shape of its result.
struct Layout {
  /// How each input is read. An input that has no bearing on the result is left empty.
  std::vector<std::optional<Reading>> inputs;
  /// The first input that is connected. The result has its bounds, kind and metadata.
  std::optional<std::size_t> model;
  Region bounds;
  Format format;
};

/// Throws Error, with the column, if the formulas name an input or a channel that is not there.
Layout layout_for(const Expansion& node, const std::vector<Postfix>& formulas);

/// The place of alpha in a formula's `Rgba`.
inline constexpr int alpha_component = 3;

/// The place in a formula's `Rgba` of the channel that a format stores at this index.
int component_at(const Format& format, int index);

/// The place in an input's `Rgba` of the channel that a sample names. `channel` is the index of the result's channel
/// that is being computed. Empty if the input has no such channel.
std::optional<int> component_for(const Layout& layout, const Sample& sample, int channel);

}  // namespace kiln::expression
