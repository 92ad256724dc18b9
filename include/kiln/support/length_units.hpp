#pragma once

#include <kiln/engine/export.hpp>

#include <optional>
#include <string>
#include <string_view>

namespace kiln {

/// A unit of length as Metadata spells it, such as "um" for "micron". It is empty for pixels.
KILN_API std::string plain_length_unit(std::string_view unit);

/// Converts a length between two units as `plain_length_unit` spells them. Nothing if they differ and one is unknown.
KILN_API std::optional<double> converted_length(double length, std::string_view from, std::string_view to);

/// The spelling that OME's schema has for a unit, if it has one.
KILN_API std::optional<std::string> ome_length_unit(std::string_view unit);

}  // namespace kiln
