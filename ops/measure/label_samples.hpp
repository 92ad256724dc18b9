#pragma once

#include "ops/label/label_image.hpp"

#include <cstdint>

namespace kiln::measure {

using label::LabelSamples;

/// The label that a sample stands for. Throws Error unless that is a whole number from 0 to 2^32 - 1.
/// kernels/measure.cl has the same rules.
std::uint32_t label_of(std::uint32_t bits, LabelSamples samples);

}  // namespace kiln::measure
