#include "ops/measure/label_samples.hpp"

#include <fmt/format.h>
#include <kiln/engine/error.hpp>

#include <bit>

namespace kiln::measure {
namespace {

[[noreturn]] void refuse_sample(const std::string& sample) {
  throw Error(fmt::format(
      "the input holds {}, but labels are whole numbers from 0 to {}; put `threshold` and `label` before this op, and "
      "give the intensities as aux",
      sample, UINT32_MAX));
}

}  // namespace

std::uint32_t label_of(std::uint32_t bits, LabelSamples samples) {
  if (samples == LabelSamples::floats) {
    constexpr float end_of_labels = 0x1p32f;
    const auto value = std::bit_cast<float>(bits);
    const std::uint32_t label = value >= 0 && value < end_of_labels ? static_cast<std::uint32_t>(value) : 0;
    if (static_cast<float>(label) != value) refuse_sample(fmt::to_string(value));
    return label;
  }
  const auto with_sign = static_cast<std::int32_t>(bits);
  if (samples == LabelSamples::bits_of_i32 && with_sign < 0) refuse_sample(fmt::to_string(with_sign));
  return bits;
}

}  // namespace kiln::measure
