#pragma once

// Images of 32-bit labels, which the helpers of testing.hpp would round to floats.

#include "tests/support/testing.hpp"

#include <algorithm>

namespace kiln::test {

inline const Format exact_label_format{.colours = 1, .light = Light::data, .type = SampleType::u32};

/// In the labels, x runs fastest.
inline Image exact_label_image(const Region& bounds, const std::vector<std::uint32_t>& labels) {
  Image image{{bounds, exact_label_format, {.labels = true}}};
  std::ranges::copy(labels, reinterpret_cast<std::uint32_t*>(image.pixels().data));
  return image;
}

inline std::vector<std::uint32_t> exact_labels_in(const Image& image) {
  const auto* first = reinterpret_cast<const std::uint32_t*>(image.pixels().data);
  return {first, first + image.info().bounds.pixels()};
}

}  // namespace kiln::test
