// The expected values were worked by hand, or follow from an op's definition by brute force.

#include "tests/ops/area_model.hpp"
#include "tests/support/catch.hpp"

#include <cmath>

namespace kiln::test {

TEST_CASE("lens-blur spreads a highlight evenly over a disc, and not at all beyond it", "[defocus]") {
  // 21 pixels lie within 2.5 of the middle.
  const Image star =
      make_image({-7, -7, 0, 15, 15, 1}, grey, [](auto x, auto y, auto...) { return x == 0 && y == 0 ? 21e9 : 1e-3; });
  const Image result = filtered(cpu(), star, "lens-blur", {{"radius", 2}});
  CHECK(difference(result, [](auto x, auto y, auto...) { return x * x + y * y <= 6 ? 1e9 : 1e-3; }) < 1e-6);
}

TEST_CASE("lens-blur is the weighted mean of the pixels whose own discs reach a place", "[defocus]") {
  const bool clips = GENERATE(true, false), is_masked = GENERATE(true, false);
  const double radius = GENERATE(3.2, 9.0);
  CAPTURE(clips, is_masked, radius);
  // It is wider than the columns that the CPU takes at once, and lower than the larger discs.
  const Region box{-4, 3, 0, 70, 5, 1};
  const Image picture = random_image(box, grey_alpha), mask = random_image(box, grey, 2);
  const Graph graph;
  std::vector<Argument> arguments{
      {"radius", radius}, {"clip", clips}, {"highlight-factor", 0.3}, {"linear-mask", true}};
  if (is_masked) arguments.emplace_back("aux", graph.source(mask));
  const Image result = cpu().render(graph.source(picture).then("lens-blur", arguments),
                                    {.format = Format{.colours = 1, .alpha = Alpha::premultiplied}});
  const auto reach = static_cast<int>(std::lround(radius));
  CHECK(result.info().bounds == (clips ? box : box.grown(reach, reach)));

  const Pattern pixels = extended(picture, "none"), shares = extended(mask, "none");
  const auto by_definition = [&](std::int64_t x, std::int64_t y, std::int64_t /*z*/, int channel) {
    double sum = 0, total = 0;
    for (std::int64_t v = y - reach; v <= y + reach; ++v) {
      for (std::int64_t u = x - reach; u <= x + reach; ++u) {
        if (clips && !box.contains({u, v, 0, 1, 1, 1})) continue;
        const double own = (is_masked ? shares(u, v, 0, 0) : 1) * radius + 0.5;
        if (std::hypot(u - x, v - y) > own) continue;
        const double light = pixels(u, v, 0, 0), weight = std::exp2(3 * light) / (own * own);
        sum += weight * pixels(u, v, 0, 1) * (channel == 0 ? light : 1);
        total += weight;
      }
    }
    return sum / total;
  };
  CHECK(difference(result, by_definition) < 1e-5);
}

TEST_CASE("piecewise-blend interpolates between levels that gamma spaces, and extrapolates", "[defocus]") {
  const Region row{2, 1, 0, 6, 1, 1};
  const std::vector<double> mask{-0.25, 0, 0.125, 0.25, 0.625, 1.75};
  const Graph graph;
  const auto level = [&](float value) { return graph.source(flat_image(row, grey, {value})); };
  const auto blended = [&](int levels, double gamma) {
    const Node node =
        graph.source(make_image(row, grey, [&](auto x, auto...) { return mask.at(x - 2); }))
            .then("piecewise-blend",
                  {{"levels", levels}, {"gamma", gamma}, {"aux1", level(4)}, {"aux2", level(6)}, {"aux3", level(2)}});
    return values(cpu().render(node, {.format = grey}));
  };
  CHECK(blended(3, 2) == std::vector<float>{2, 4, 5, 6, 4, -2});
  CHECK(blended(2, 0) == std::vector<float>{3.5, 4, 4.25, 4.5, 5.25, 7.5});
  CHECK(blended(3, 0) == std::vector<float>(6, 2));
  CHECK(blended(1, 1) == std::vector<float>(6, 4));
}

TEST_CASE("variable-blur goes from the input to its Gaussian, within the input's bounds", "[defocus]") {
  const Region box{-3, 2, 0, 12, 9, 1};
  const Image picture = random_image(box, premultiplied_rgba);
  // A radius of 0.5 has only those two levels. The mask covers the columns from 0 on, and is black outside.
  const Graph graph;
  const Node mask = graph.source(flat_image({0, -5, 0, 30, 30, 1}, grey, {0.25}));
  const Node node =
      graph.source(picture).then("variable-blur", {{"radius", 0.5}, {"linear-mask", true}, {"aux", mask}});
  const Image result = cpu().render(node, {.format = premultiplied_rgba});
  const Image blurred = filtered(cpu(), picture, "gaussian-blur", {{"std-dev", 0.5}});
  CHECK(result.info().bounds == box);
  CHECK(difference(result, [&](auto x, auto y, auto z, int channel) {
          return std::lerp(sample(picture, x, y, z, channel), sample(blurred, x, y, z, channel), x < 0 ? 0 : 0.25);
        }) < 1e-6);
  CHECK(difference(filtered(cpu(), picture, "variable-blur", {{"radius", 0.5}}), blurred) == 0);
}

TEST_CASE("focus-blur keeps its shape sharp, and blurs fully outside it", "[defocus]") {
  const bool is_lens = GENERATE(false, true);
  const Image picture = random_image({10, 20, 0, 40, 40, 1}, rgb);
  // The band is sharp within 4 rows of row 40, and fully blurred from 8 rows on.
  const Image result = filtered(cpu(), picture, "focus-blur",
                                {{"blur-type", is_lens ? "lens" : "gaussian"},
                                 {"blur-radius", 2},
                                 {"shape", "horizontal"},
                                 {"radius", 0.8},
                                 {"aspect-ratio", 0.5},
                                 {"focus", 0.5}});
  const Image blurred = filtered(cpu(), picture, is_lens ? "lens-blur" : "variable-blur", {{"radius", 2}});
  for (const int x : {10, 25, 49}) {
    for (const int y : {37, 40, 43}) CHECK(std::abs(sample(result, x, y, 0, 1) - sample(picture, x, y, 0, 1)) < 1e-6);
    for (const int y : {20, 30, 50}) CHECK(std::abs(sample(result, x, y, 0, 1) - sample(blurred, x, y, 0, 1)) < 1e-6);
  }
}

}  // namespace kiln::test
