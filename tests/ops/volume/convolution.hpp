// What the tests of convolve3d share.

#pragma once

#include "tests/support/testing.hpp"

#include <algorithm>
#include <cmath>

namespace kiln::test {

inline Node convolved(const Image& image, const std::vector<Argument>& arguments) {
  return Graph{}.source(image).then("convolve3d", arguments);
}

inline Node convolved(const Image& image, const Image& kernel, const std::string& edge = "clamp") {
  const Graph graph;
  return graph.source(image).then("convolve3d", {{"aux", graph.source(kernel)}, {"abyss-policy", edge}});
}

/// Weights of both signs, scaled so that results stay near 1.
inline Image random_kernel(std::int64_t width, std::int64_t height, std::int64_t depth) {
  const Region bounds{0, 0, 0, width, height, depth};
  const Image noise = random_image(bounds, scalar_data, 7);
  return make_image(bounds, scalar_data, [&](auto x, auto y, auto z, int) {
    return (sample(noise, x, y, z, 0) - 0.4) / std::sqrt(bounds.pixels());
  });
}

/// The coordinate inside [start, start + size) that an edge rule reads for `at`.
inline std::int64_t folded(std::int64_t at, std::int64_t start, std::int64_t size, const std::string& edge) {
  const std::int64_t period = edge == "mirror" ? 2 * size : size, phase = ((at - start) % period + period) % period;
  if (edge == "loop" || edge == "mirror") return start + std::min(phase, 2 * size - 1 - phase);
  return edge == "clamp" ? std::clamp(at, start, start + size - 1) : at;
}

/// The definition, term by term, in doubles, for a part of the image. Weights of zero are no terms.
inline Image by_definition(const Image& image, const Image& kernel, const std::string& edge = "clamp",
                           const Region& part = Region::everywhere()) {
  const Region all = image.info().bounds, size = kernel.info().bounds;
  const std::vector<float> in = values(image), weights = values(kernel);
  const int channels = image.info().format.channels();
  const auto folds = [&](std::int64_t at, std::int64_t side, std::int64_t start, std::int64_t length) {
    std::vector<std::int64_t> places;
    for (std::int64_t k = 0; k < side; ++k) {
      const std::int64_t place = folded(at + side / 2 - k, start, length, edge) - start;
      places.push_back(place < length ? place : -1);
    }
    return places;
  };
  const double outside = edge == "white" ? 1 : 0;
  return make_image(intersection(all, part), image.info().format, [&](auto x, auto y, auto z, int channel) {
    const auto xs = folds(x, size.width, all.x, all.width), ys = folds(y, size.height, all.y, all.height);
    const float *weight = weights.data(), *samples = in.data();
    double sum = 0;
    for (const auto k : folds(z, size.depth, all.z, all.depth)) {
      for (const auto j : ys) {
        for (const auto i : xs) {
          const bool inside = i >= 0 && j >= 0 && k >= 0;
          const double factor = *weight++;
          if (factor != 0)
            sum += factor * (inside ? samples[((k * all.height + j) * all.width + i) * channels + channel] : outside);
        }
      }
    }
    return sum;
  });
}

}  // namespace kiln::test
