#pragma once

// Mip levels in float64, straight from their definition: by how much each pixel overlaps those above it.

#include "tests/support/testing.hpp"

#include <algorithm>
#include <array>

namespace kiln::test {

/// For tests that do not turn on the size of a work-group, which is all that tells the plain kernel from the tuned.
inline const std::vector<Backend>& backends_but_plain() {
  static const std::vector<Backend> fewer = [] {
    std::vector<Backend> all = backends();
    std::erase_if(all, [](const Backend& backend) { return backend.options.kernels == Kernels::plain; });
    return all;
  }();
  return fewer;
}

class MipModel {
public:
  /// The image holds floats that need no conversion to be averaged.
  explicit MipModel(const Image& image)
      : bounds_(image.info().bounds),
        sides_{image.info().format.channels(), bounds_.width, bounds_.height, bounds_.depth} {
    for (const float value : values(image)) samples_.push_back(value);
  }

  void halve(bool volume) {
    for (int axis = 1; axis <= (volume ? 3 : 2); ++axis) halve_along(axis);
  }

  Region bounds() const { return {bounds_.x, bounds_.y, bounds_.z, sides_[1], sides_[2], sides_[3]}; }

  Pattern pattern() const {
    return [this](std::int64_t x, std::int64_t y, std::int64_t z, int c) {
      return samples_.at((((z - bounds_.z) * sides_[2] + y - bounds_.y) * sides_[1] + x - bounds_.x) * sides_[0] + c);
    };
  }

private:
  void halve_along(int axis) {
    const std::int64_t n = sides_.at(axis), m = std::max<std::int64_t>(n / 2, 1);
    std::int64_t step = 1;
    for (int inner = 0; inner < axis; ++inner) step *= sides_.at(inner);

    std::vector<double> halved(samples_.size() / n * m);
    for (std::int64_t at = 0; at < std::ssize(halved); ++at) {
      const std::int64_t i = at / step % m, line = at / step / m * n * step + at % step;
      // With a line of n * m units, pixel i spans n of them and pixel j above it spans m.
      for (std::int64_t j = i * n / m; j * m < (i + 1) * n; ++j) {
        const std::int64_t overlap = std::min((i + 1) * n, (j + 1) * m) - std::max(i * n, j * m);
        halved[at] += samples_[line + j * step] * static_cast<double>(overlap) / static_cast<double>(n);
      }
    }
    samples_ = std::move(halved);
    sides_.at(axis) = m;
  }

  Region bounds_;
  /// Channels, width, height and depth.
  std::array<std::int64_t, 4> sides_;
  std::vector<double> samples_;
};

}  // namespace kiln::test
