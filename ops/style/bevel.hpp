#pragma once

#include <kiln/engine/op.hpp>

namespace kiln::style {

/// Lays the light of a bevel or a glow on a picture. `blend` is a choice of a parameter of `bevel` or `styles`.
Wire blended(Expansion& node, std::string_view blend, const Wire& picture, const Wire& light);

/// Removes the faint fringe that a blur leaves: an alpha below 0.68 becomes 0, and one of 1 stays.
Wire without_fringe(Expansion& node, const Wire& picture);

}  // namespace kiln::style
