#pragma once

#include "tests/support/testing.hpp"

#include <algorithm>
#include <string>

namespace kiln::test {

/// A float image continued in every direction by an edge rule other than `black`.
inline Pattern extended(const Image& image, const std::string& edge) {
  return [=](std::int64_t x, std::int64_t y, std::int64_t z, int channel) -> double {
    const Region& box = image.info().bounds;
    if (box.contains({x, y, z, 1, 1, 1})) return sample(image, x, y, z, channel);
    if (edge == "none" || edge == "white") return edge == "white" ? 1 : 0;
    const auto source = [&](std::int64_t at, std::int64_t start, std::int64_t n) {
      if (edge == "clamp") return std::clamp(at, start, start + n - 1);
      const std::int64_t phase = ((at - start) % (2 * n) + 2 * n) % (2 * n);
      return start + (edge == "loop" || phase < n ? phase % n : 2 * n - 1 - phase);
    };
    return sample(image, source(x, box.x, box.width), source(y, box.y, box.height), source(z, box.z, box.depth),
                  channel);
  };
}

/// One op on a float image, with the result in the image's own format.
inline Image filtered(const Backend& backend, const Image& image, const std::string& op,
                      const std::vector<Argument>& arguments = {}) {
  return backend.render(Graph{}.source(image).then(op, arguments), {.format = image.info().format});
}

inline ImageInfo described(const Image& image, const std::string& op, const std::vector<Argument>& arguments = {}) {
  return cpu().engine().describe(Graph{}.source(image).then(op, arguments));
}

}  // namespace kiln::test
