#pragma once

#include <kiln/engine/op.hpp>

namespace kiln {

/// The parameter `format` of GEGL's sources.
inline constexpr Param format_param{.name = "format",
                                    .type = ParamType::text,
                                    .initial = "RGBA float",
                                    .example = "Y'A u8",
                                    .doc = "The pixel format, by its name in GEGL."};

/// Reads a name such as "RGBA float", "Y'A u8" or "RaGaBaA half". Throws Error for one that kiln lacks.
Format format_named(std::string_view name);

/// Adds a formula without inputs, whose colours are linear RGBA, and stores it in the node's `format`.
Wire add_source(Expansion& node, const Formula& formula, std::vector<float> constants);

}  // namespace kiln
