#pragma once

#include <kiln/engine/op.hpp>

namespace kiln::histogram {

/// The ways to find a threshold in a histogram.
enum class Method : std::uint8_t { otsu, li, triangle };

/// The `choices` of a parameter that picks a Method.
inline constexpr const char* method_choices = "otsu li triangle";

/// Adds the search for each channel's threshold, above which a sample belongs to the foreground. The summary is a
/// ValueTable with the column `threshold`, and a row for each channel but alpha.
///
/// The threshold of a flat channel is its value, and that of a channel without any finite sample is NaN.
Summary add_thresholds(Expansion& node, const Reading& image, Method method);

}  // namespace kiln::histogram
