#include "tests/ops/area_model.hpp"
#include "tests/support/catch.hpp"

namespace kiln::test {

TEST_CASE("blurs and rank filters keep light that is above white", "[area]") {
  const std::string op = GENERATE("bilateral-filter", "box-blur", "convolution-matrix", "dilate", "erode", "gblur-1d",
                                  "median", "median-blur", "motion-blur-linear", "pixelize");
  const Backend backend = GENERATE(cpu(), backends().back());
  CAPTURE(op, backend);
  const Image bright = filtered(backend, flat_image({0, 0, 0, 32, 32, 1}, rgba, {10, 10, 10, 1}), op);
  CHECK(sample(bright, 16, 16, 0, 0) == Approx(10).epsilon(1e-5));
}

TEST_CASE("parameters that are defined on 0..1 go by data's full scale", "[area]") {
  const auto [op, arguments] =
      GENERATE(table<std::string, std::vector<Argument>>({{"bilateral-filter", {}},
                                                          {"convolution-matrix", {{"b3", -1}}},
                                                          {"edge-sobel", {{"vertical", false}}},
                                                          {"pixelize", {{"size-x", 4}, {"ratio-x", 0.5}}}}));
  CAPTURE(op);
  const Image unit = random_image({0, 0, 0, 12, 9, 1}, scalar_data);
  const Image scaled =
      make_image(unit.info().bounds, scalar_data, [&](auto... at) { return 255 * sample(unit, at...); });
  const Image expected = filtered(cpu(), unit, op, arguments);
  const Image found = cpu().render(Graph{}.source(scaled.pixels(), {.full_scale = 255}).then(op, arguments));
  CHECK(difference(expected, [&](auto... at) { return sample(found, at...) / 255; }) < 1e-5);
}

TEST_CASE("a sharpening matrix says how far it overshoots", "[area]") {
  const Image image = random_image({0, 0, 0, 4, 4, 1}, scalar_data);
  const auto overshoot = [&](const std::vector<Argument>& weights) {
    return described(image, "convolution-matrix", weights).metadata.overshoot;
  };
  // A white pixel between two black ones becomes 3, and a black one between two white ones -2.
  CHECK(overshoot({{"b3", -1}, {"c3", 3}, {"d3", -1}}) == Approx(2));
  CHECK(overshoot({{"b3", 1}, {"d3", 1}}) == Approx(0).margin(1e-12));
  CHECK(overshoot({{"b3", -1}}) == 0);
}

}  // namespace kiln::test
