#include "tests/ops/area_model.hpp"
#include "tests/support/catch.hpp"

#include <cmath>

namespace kiln::test {

TEST_CASE("bilateral-filter has no seams between its strips, squares and blocks of neighbours", "[blurs]") {
  // The part is wider than a strip on the CPU, and taller than a square on a GPU, where this radius takes four blocks.
  constexpr int radius = 7;
  const Image data = random_image({-3, 2, 0, 140, 36, 1}, scalar_data);
  const Node node =
      Graph{}.source(data).then("bilateral-filter", {{"blur-radius", radius}, {"edge-preservation", 100}});
  const Region part = GENERATE(Region{-6, 4, 0, 137, 4, 1}, Region{120, 0, 0, 11, 37, 1});
  CAPTURE(part.x);

  const Pattern in = extended(data, "none");
  const Image expected = make_image(part, scalar_data, [&](auto x, auto y, auto z, int) {
    const double centre = in(x, y, z, 0);
    double sum = 0, total = 0;
    for (int v = -radius; v <= radius; ++v) {
      for (int u = -radius; u <= radius; ++u) {
        const double value = in(x + u, y + v, z, 0);
        const double weight = std::exp(-(u * u + v * v) / (2.0 * radius) - 100 * (value - centre) * (value - centre));
        sum += weight * value;
        total += weight;
      }
    }
    return sum / total;
  });
  for (const Backend& backend : backends()) {
    CAPTURE(backend);
    const Image untiled = backend.render(node, {.region = part});
    CHECK(difference(untiled, expected) < 3e-6);
    CHECK(difference(backend.render(node, {.region = part}, 9), untiled) == 0);
  }
}

}  // namespace kiln::test
