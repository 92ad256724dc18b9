#include "tests/ops/distort/places.hpp"

#include <algorithm>
#include <array>
#include <cmath>

namespace kiln::test {
namespace {

/// The column and the row that a pixel of a distortion of `places()` shows. Both count from the input's corner.
Place shown_at(const Image& result, std::int64_t x, std::int64_t y) {
  const auto at = [&](int c) { return 100.0 * sample(result, distorted_bounds.x + x, distorted_bounds.y + y, 0, c); };
  return {at(0), at(1)};
}

bool shows(const Image& result, std::int64_t x, std::int64_t y, Place expected) {
  UNSCOPED_INFO("it shows " << shown_at(result, x, y));
  return std::abs(shown_at(result, x, y) - expected) < 1e-3;
}

Image distorted(const std::string& op, const std::vector<Argument>& arguments = {}) {
  return filtered(cpu(), places(), op, arguments);
}

/// Whether an opaque white picture comes out so in a region.
bool stays_white(const std::string& op, const std::vector<Argument>& arguments, const Region& region) {
  const Node node = Graph{}.source(flat_image({0, 0, 0, 40, 40, 1}, rgba, {1, 1, 1, 1})).then(op, arguments);
  return difference(cpu().render(node, {.region = region}), [](auto...) { return 1; }) < 1e-6;
}

}  // namespace

TEST_CASE("ripple moves pixels across its waves, which keep their place on the plane", "[distort]") {
  // By hand. Column 7 is at x = 0, and column 12 a quarter of a period further.
  const auto rippled = [](const char* shape) {
    return distorted("ripple", {{"amplitude", 4}, {"period", 20}, {"wave-type", shape}});
  };
  CHECK(rippled("sine").info().bounds == distorted_bounds.grown(4, 4));
  CHECK(shows(rippled("sine"), 7, 20, {7, 20}));
  CHECK(shows(rippled("sine"), 12, 20, {12, 24}));
  CHECK(shows(rippled("triangle"), 9, 20, {9, 21.6}));
  CHECK(shows(rippled("sawtooth"), 12, 20, {12, 22}));

  const Image slanted = distorted("ripple", {{"amplitude", 3}, {"period", 23}, {"angle", 35}, {"phi", 0.3}});
  CHECK(misplacement(slanted, [](Place to) {
          const double along = (to.real() - 7) * std::cos(35 * degree) - (to.imag() + 30) * std::sin(35 * degree);
          return to + std::polar(3.0, 55 * degree) * std::sin(360 * degree * (along / 23 + 0.3));
        }) < 1e-3);
}

TEST_CASE("a tileable ripple repeats after the input's size", "[distort]") {
  const Image result = distorted("ripple", {{"amplitude", 5},
                                            {"period", 17},
                                            {"angle", 50},
                                            {"tileable", true},
                                            {"abyss-policy", "loop"},
                                            {"sampler-type", "linear"}});
  for (const int i : {-3, 0, 4}) {
    CHECK(shows(result, 60 + i, 20, shown_at(result, i, 20)));
    CHECK(shows(result, 30, 40 + i, shown_at(result, 30, i)));
  }
}

TEST_CASE("waves moves its rings along the diagonal", "[distort]") {
  const Image result =
      distorted("waves", {{"x", 0.3}, {"y", 0.6}, {"amplitude", 3}, {"period", 17}, {"phi", 0.2}, {"aspect", 2}});
  CHECK(result.info().bounds == distorted_bounds.grown(3, 3));
  CHECK(misplacement(result, [](Place to) {
          const Place d{to.real() - 17.5, 2 * (to.imag() - 23.5)};
          const Place move = d / std::abs(d) + Place{3, 3} * std::sin(360 * degree * (std::abs(d) / 17 + 0.2));
          return to + Place{move.real(), move.imag() / 2};
        }) < 1e-3);
}

TEST_CASE("shift slides lines by GEGL's random numbers", "[distort]") {
  // GEGL's numbers for lines 0 and 1 are 3292583454 and 1549132344, which leave 6 and 1 after dividing by 11.
  const Image image = random_image({-4, -3, 0, 20, 16, 1}, rgb);
  const Image rows = filtered(cpu(), image, "shift"),
              columns = filtered(cpu(), image, "shift", {{"direction", "vertical"}});
  CHECK(rows.info().bounds == image.info().bounds.grown(5, 0));
  CHECK(columns.info().bounds == image.info().bounds.grown(0, 5));
  CHECK(sample(rows, 6, 0, 0, 1) == sample(image, 6 + 6 - 5, 0, 0, 1));
  CHECK(sample(rows, 6, 1, 0, 1) == sample(image, 6 + 1 - 5, 1, 0, 1));
  CHECK(sample(columns, 1, 6, 0, 1) == sample(image, 1, 6 + 1 - 5, 0, 1));
}

TEST_CASE("each brick of tile-glass shows every other pixel around it", "[distort]") {
  // By hand: within a brick the source runs twice as fast, and then it jumps back.
  const Image result = distorted("tile-glass", {{"tile-width", 8}, {"tile-height", 5}});
  CHECK(shows(result, 8, 5, {8, 5}));
  CHECK(shows(result, 11, 6, {14, 7}));
  CHECK(shows(result, 12, 7, {8, 4}));
  CHECK(shows(result, 57, 0, {58, 0}));
  CHECK(shows(result, 58, 0, {58, 0}));
}

TEST_CASE("spherize follows the geometry of a camera and a cap", "[distort]") {
  const double view = GENERATE(1e-3, 70, 170), curvature = GENERATE(1.0, 0.4, 1e-3), amount = GENERATE(0.7, -1.0);
  CAPTURE(view, curvature, amount);
  const Image result = distorted("spherize", {{"angle-of-view", view}, {"curvature", curvature}, {"amount", amount}});
  CHECK(misplacement(result, [&](Place to) {
          const Place offset = to - Place{29.5, 19.5};
          const double d = std::hypot(offset.real() / 29.5, offset.imag() / 19.5);
          if (d >= 1) return to;
          const double f = std::tan((180 - view) / 2 * degree), t = curvature * (180 - view) / 2 * degree;
          const double r = 1 / std::sin(t), h = f + r * std::cos(t);
          const double hit = d * (f * h - std::sqrt(r * r * (d * d + f * f) - h * h * d * d)) / (d * d + f * f);
          const double moved =
              amount > 0 ? std::asin(hit / r) / t : f * r * std::sin(t * d) / (h - r * std::cos(t * d));
          return to + std::abs(amount) * (moved / d - 1) * offset;
        }) < 1e-3);
}

TEST_CASE("spherize wraps a cylinder, and copies what lies beside its ball", "[distort]") {
  // By hand: halfway out in the view is 30 degrees around, which is a third of the way along the surface.
  const Image ramp = make_image({0, 0, 0, 13, 3, 1}, scalar_data, [](auto x, auto...) { return x; });
  CHECK(sample(filtered(cpu(), ramp, "spherize", {{"mode", "horizontal"}}), 9, 0, 0, 0) == Approx(8));
  const Image image = random_image(distorted_bounds, rgb);
  const Node node = Graph{}.source(image).then("spherize", {{"sampler-type", "cubic"}});
  CHECK(difference(cpu().render(node, {.region = Region{-7, 30, 0, 8, 5, 1}}), image) == 0);
}

TEST_CASE("apply-lens obeys Snell's law", "[distort]") {
  const Image result = distorted("apply-lens", {{"refraction-index", 2.2}, {"keep-surroundings", true}});
  CHECK(misplacement(result, [](Place to) {
          const Place d = to - Place{29.5, 19.5};
          const double q = 1 - std::norm(Place{d.real() / 30, d.imag() / 20});
          const auto bend = [&](double offset) {
            const double z = 20 * std::sqrt(q), incidence = std::atan(offset / z);
            return z * std::tan(incidence - std::asin(std::sin(incidence) / 2.2));
          };
          return q > 0 ? to - Place{bend(d.real()), bend(d.imag())} : to;
        }) < 1e-3);
}

TEST_CASE("apply-lens gains only the channels that its background needs", "[distort]") {
  const Image image = flat_image(distorted_bounds, grey, {3});
  const Image red = cpu().render(Graph{}.source(image).then("apply-lens", {{"background-color", "red"}}));
  REQUIRE(red.info().format == rgb);
  CHECK(sample(red, -7, 30, 0, 0) == 1);
  CHECK(sample(red, -7, 30, 0, 1) == 0);
  CHECK(sample(red, 20, 50, 0, 1) == Approx(3));
  CHECK(described(image, "apply-lens").format.channels() == 2);
  CHECK(described(image, "apply-lens", {{"keep-surroundings", true}}).format == grey);
}

TEST_CASE("polar-coordinates rolls up and unrolls", "[distort]") {
  // By hand. The pole is at 30, 20 and the radius is 20. Straight to the right is a quarter of the way around.
  CHECK(shows(distorted("polar-coordinates"), 40, 20, {59 * 0.25 - 0.5, 19.5}));
  CHECK(shows(distorted("polar-coordinates", {{"bw", true}, {"top", false}}), 35, 20, {59 * 0.75 - 0.5, 29.5}));
  CHECK(shows(distorted("polar-coordinates", {{"depth", 0}, {"angle", 90}}), 45, 20, {59 * 0.5 - 0.5, 19.5}));
  CHECK(shows(distorted("polar-coordinates", {{"middle", false}, {"pole-x", 10}, {"pole-y", 16}}), 10, 21, {29, 19.5}));
  CHECK(shows(distorted("polar-coordinates"), 5, 20, {0, 0}));
  CHECK(shows(distorted("polar-coordinates", {{"polar", false}}), 15, 20, {39.5, 19.5}));
}

TEST_CASE("mirrors reflects a wedge around the middle", "[distort]") {
  // By hand. Two segments are mirrors at a right angle, and the wedge's tip is at 15, 10.
  const Image result = distorted("mirrors", {{"n-segs", 2}, {"o-x", 0.25}, {"o-y", 0.25}, {"input-scale", 50}});
  CHECK(shows(result, 34, 23, {14.5 + 2 * 4.01, 9.5 + 2 * 2.99}));
  CHECK(shows(result, 26, 17, {14.5 + 2 * 3.99, 9.5 + 2 * 3.01}));
  // Beyond the input's right side, at 15 + 2 * 27.01, it turns back.
  CHECK(shows(result, 57, 23, {120 - 69.02 - 0.5, 9.5 + 2 * 2.99}));
  CHECK(described(places(), "mirrors", {{"clip", false}, {"output-scale", 0.5}}).bounds ==
        Region{-7, 30, 0, 72, 72, 1});
}

TEST_CASE("polar-coordinates and mirrors leave no translucent seams", "[distort]") {
  CHECK(stays_white("polar-coordinates", {}, {10, 10, 0, 20, 20, 1}));
  CHECK(stays_white("polar-coordinates", {{"top", false}}, {10, 10, 0, 20, 20, 1}));
  CHECK(stays_white("mirrors", {{"o-x", -0.7}, {"o-y", -0.3}}, {0, 0, 0, 40, 40, 1}));
}

}  // namespace kiln::test
