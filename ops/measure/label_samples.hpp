#pragma once

#include <cstdint>

namespace kiln::measure {

/// What the 32 bits of a job's sample stand for. kernels/measure.cl has the same values and rules.
enum class LabelSamples : std::uint8_t { floats, bits_of_i32, bits_of_u32 };

/// The label that a sample stands for. Throws Error unless that is a whole number from 0 to 2^32 - 1.
std::uint32_t label_of(std::uint32_t bits, LabelSamples samples);

}  // namespace kiln::measure
