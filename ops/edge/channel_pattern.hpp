#pragma once

#include <array>
#include <cstddef>

namespace kiln::edge {

/// A yes or no for each channel, laid out for vectors that run along interleaved pixels.
class ChannelPattern {
public:
  template <class Test>
  ChannelPattern(int channels, const Test& test) {
    for (std::size_t i = 0; i < lanes_.size(); ++i) lanes_[i] = test(static_cast<int>(i) % channels) ? 1 : 0;
  }

  /// For the vector that starts this many floats into a row.
  template <class F>
  typename F::Mask at(std::size_t i) const {
    return F::load(&lanes_[i % period]) != 0;
  }

private:
  /// Every number of channels divides it.
  static constexpr std::size_t period = 12, widest_vector = 16;
  std::array<float, period + widest_vector> lanes_{};
};

}  // namespace kiln::edge
