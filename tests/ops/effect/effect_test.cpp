#include "tests/ops/area_model.hpp"
#include "tests/support/catch.hpp"

#include <cmath>
#include <numbers>

namespace kiln::test {
namespace {

constexpr double ripple_frequency = 2 * std::numbers::pi / 16;

/// A blur only scales a cosine, and these scale it by a known factor.
double ripple_at(std::int64_t x) { return std::cos(ripple_frequency * static_cast<double>(x)); }
double ripple_left(double std_dev) { return std::exp(-std::pow(ripple_frequency * std_dev, 2) / 2); }

/// The error, away from the edges, of an op that should give `mean` and a ripple of `gain` times its input's.
double ripple_error(const Backend& backend, const std::string& op, const std::vector<Argument>& arguments, double mean,
                    double gain) {
  const Image ripple =
      make_image({-40, 0, 0, 112, 3, 1}, scalar_data, [](auto x, auto...) { return 0.5 + 0.1 * ripple_at(x); });
  return difference(backend.render(Graph{}.source(ripple).then(op, arguments), {.region = {0, 0, 0, 32, 3, 1}}),
                    [&](auto x, auto...) { return mean + 0.1 * gain * ripple_at(x); });
}

double decoded(double encoded) { return std::pow((encoded + 0.055) / 1.055, 2.4); }

}  // namespace

TEST_CASE("the ops that compare with a blur have the frequency response of their formulas", "[effect]") {
  const Backend backend = GENERATE(from_range(backends()));
  CAPTURE(backend);
  CHECK(ripple_error(backend, "unsharp-mask", {{"scale", 2}}, 0.5, 1 + 2 * (1 - ripple_left(3))) < 2e-4);
  CHECK(ripple_error(backend, "difference-of-gaussians", {}, 0, ripple_left(1) - ripple_left(2)) < 2e-4);
  CHECK(ripple_error(backend, "high-pass", {{"contrast", 2}}, 0, 2 * (1 - ripple_left(4))) < 2e-4);
}

TEST_CASE("unsharp-mask with a threshold sharpens a large step and spares a small one", "[effect]") {
  const Image steps = make_image({0, 0, 0, 80, 1, 1}, scalar_data, [](auto x, auto...) {
    return x < 20 ? 0 : x < 60 ? 10 : 1000;
  });
  const Image masked = filtered(cpu(), steps, "unsharp-mask", {{"threshold", 20}});
  CHECK(sample(masked, 20, 0, 0, 0) == 10);
  CHECK(sample(masked, 60, 0, 0, 0) == Approx(sample(filtered(cpu(), steps, "unsharp-mask"), 60, 0, 0, 0)));
  CHECK(sample(masked, 60, 0, 0, 0) > 1100);
}

TEST_CASE("high-pass turns a flat colour to middle grey, and raises its alpha", "[effect]") {
  const Region box{0, 0, 0, 9, 4, 1};
  const Image opaque = filtered(cpu(), flat_image(box, rgb, {0.9f, 0.1f, 0.4f}), "high-pass");
  CHECK(difference(opaque, [](auto...) { return std::pow(decoded(0.5), 0.4545 * 2.2); }) < 1e-5);
  CHECK(sample(filtered(cpu(), flat_image(box, grey_alpha, {0.3f, 0.5f}), "high-pass"), 4, 2, 0, 1) == Approx(0.625));
}

TEST_CASE("high-pass raises its contrast under a gamma of 2.2, also past black", "[effect]") {
  const Backend backend = GENERATE(from_range(backends()));
  CAPTURE(backend);
  const Image picture = random_image({0, 0, 0, 23, 5, 1}, grey);
  const Image blur = filtered(cpu(), picture, "gaussian-blur", {{"std-dev", 1}});
  const auto encoded = [](double v) { return v < 0.0031308 ? v * 12.92 : 1.055 * std::pow(v, 1 / 2.4) - 0.055; };
  const Image detail = filtered(backend, picture, "high-pass", {{"std-dev", 1}, {"contrast", 5}});
  CHECK(difference(detail, [&](auto... at) {
          const double mixed = (encoded(sample(picture, at...)) + 1 - encoded(sample(blur, at...))) / 2;
          const double raised = 0.5 + 5 * (std::pow(decoded(mixed), 0.4545) - 0.5);
          return std::copysign(std::pow(std::abs(raised), 2.2), raised);
        }) < 2e-5);
  CHECK(std::ranges::min(values(detail)) < 0);
}

TEST_CASE("bloom adds a share of a flat colour that follows its encoded luminance", "[effect]") {
  const auto [encoded, share] = GENERATE(table<double, double>({{0.2, 0}, {0.6, 0.35}, {0.9, 0.5}}));
  const double light = decoded(encoded), glow = light * share;
  const Image flat = flat_image({0, 0, 0, 9, 4, 1}, grey, {static_cast<float>(light)});
  CHECK(difference(filtered(cpu(), flat, "bloom"), [&](auto...) { return light + glow; }) < 1e-5);
  CHECK(difference(filtered(cpu(), flat, "bloom", {{"limit-exposure", true}}),
                   [&](auto...) { return light + glow - light * glow; }) < 1e-5);
}

TEST_CASE("dropshadow lays the input over its grown, moved and coloured shape", "[effect]") {
  const Backend backend = GENERATE(from_range(backends()));
  CAPTURE(backend);
  const Region box{0, 0, 0, 6, 5, 1}, shadow{3, -4, 0, 8, 7, 1};
  const Image picture = flat_image(box, grey, {0.5});
  const Image result = backend.render(Graph{}.source(picture).then("dropshadow", {{"x", 4},
                                                                                  {"y", -3},
                                                                                  {"radius", 0},
                                                                                  {"grow-radius", 1},
                                                                                  {"grow-shape", "square"},
                                                                                  {"color", "blue"},
                                                                                  {"opacity", 0.25}}),
                                      {.format = premultiplied_rgba});
  CHECK(result.info().bounds == enclosing(box, shadow));
  CHECK(difference(result, [&](auto x, auto y, auto, int channel) {
          if (box.contains({x, y, 0, 1, 1, 1})) return channel == 3 ? 1 : 0.5;
          return shadow.contains({x, y, 0, 1, 1, 1}) && channel >= 2 ? 0.25 : 0;
        }) < 1e-6);
  CHECK(described(picture, "dropshadow").bounds == Region{-12, -12, 0, 70, 69, 1});
}

}  // namespace kiln::test
