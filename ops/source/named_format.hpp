#pragma once

#include <kiln/engine/op.hpp>

namespace kiln {

/// The parameter `format` of GEGL's sources.
inline constexpr Param format_param{.name = "format",
                                    .type = ParamType::text,
                                    .initial = "RGBA float",
                                    .example = "Y'A u8",
                                    .doc = "The pixel format, by its name in GEGL."};

/// Stores a picture in the format that GEGL names so, such as "RGBA float", "Y'A u8" or "CIE Lab alpha float". Throws
/// Error for one that kiln lacks.
///
/// A Format is always grey or RGB. For another model the result is linear, and has lost whatever that format would
/// lose.
Wire add_conversion(Expansion& node, const Wire& picture, std::string_view name);

/// Stores a picture in one such format, and takes the samples to be of another with the same layout.
Wire add_cast(Expansion& node, const Wire& picture, std::string_view from, std::string_view to);

/// Adds a formula without inputs, whose colours are linear RGBA, and stores it in the node's `format`.
Wire add_source(Expansion& node, const Formula& formula, std::vector<float> constants);

}  // namespace kiln
