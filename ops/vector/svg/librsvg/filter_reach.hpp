#pragma once

#include "ops/vector/svg/document.hpp"

#include <optional>

namespace kiln::svg {

/// At least the distance from which filters bring paint to a pixel, in pixels of the natural size. Empty if it cannot
/// be told. A tile is right if it is painted with so much around it, and a few pixels more for kernels that count in
/// pixels. The root must have its width and height as lengths, and each `feDropShadow` be written out.
std::optional<double> filter_reach(Document& document);

}  // namespace kiln::svg
