#include "tests/ops/distort/places.hpp"

#include <cmath>

namespace kiln::test {

TEST_CASE("whirl-pinch twists and pinches an ellipse about the middle", "[distort]") {
  const Backend backend = GENERATE(from_range(backends()));
  CAPTURE(backend);
  const Image result = filtered(backend, places(), "whirl-pinch", {{"whirl", 40}, {"pinch", -0.4}, {"radius", 0.7}});
  // Where it shrinks it averages, and a few whole pixels have their mean only near the place.
  CHECK(misplacement(result, [](Place to) {
          Place d{to.real() - 29.5, (to.imag() - 19.5) * 1.5};
          const double q = std::abs(d) / (std::sqrt(0.7) * 30);
          if (q < 1) d *= std::polar(std::pow(std::sin(q * 90 * degree), 0.4), 40 * degree * (1 - q) * (1 - q));
          return Place{29.5 + d.real(), 19.5 + d.imag() / 1.5};
        }) < 0.04);
}

TEST_CASE("whirl-pinch leaves the pixels outside its ellipse as they are", "[distort]") {
  const Backend backend = GENERATE(from_range(backends()));
  const Image image = random_image(distorted_bounds, rgb);
  const Node node = Graph{}.source(image).then("whirl-pinch", {{"radius", 0.25}});
  CHECK(difference(backend.render(node, {.region = Region{-7, 30, 0, 60, 8, 1}}), image) == 0);
}

TEST_CASE("lens-distortion follows its polynomial", "[distort]") {
  const Backend backend = GENERATE(from_range(backends()));
  CAPTURE(backend);
  const Image result = filtered(backend, places(), "lens-distortion",
                                {{"main", 50}, {"edge", -20}, {"zoom", 30}, {"x-shift", 20}, {"y-shift", -10}});
  CHECK(misplacement(result, [](Place to) {
          const Place axis{36, 18};
          const double q = 4 * std::norm(to - axis) / (60 * 60 + 40 * 40);
          return axis + (to - axis) * std::exp2(-0.3) * (1 + (50 * q - 20 * q * q) / 200);
        }) < 1e-4);
}

TEST_CASE("lens-distortion shades, shows its background, and keeps highlights", "[distort]") {
  const Backend backend = GENERATE(from_range(backends()));
  CAPTURE(backend);
  const Image bright = flat_image({0, 0, 0, 60, 40, 1}, grey, {3});
  const Image result = backend.render(Graph{}.source(bright).then(
      "lens-distortion", {{"main", 100}, {"brighten", 5}, {"background", "rgb(0.5, 0.25, 0)"}}));
  REQUIRE(result.info().format == rgb);
  const auto gain = [](double q) { return std::pow(1 - q / 2 * 0.5, 2.4); };
  CHECK(sample(result, 30, 20, 0, 2) == Approx(3));
  CHECK(sample(result, 45, 10, 0, 2) == Approx(3 * gain(0.25)));
  CHECK(sample(result, 0, 0, 0, 1) == Approx(0.25 * gain(1)));
}

TEST_CASE("displace moves by its two maps", "[distort]") {
  const Backend backend = GENERATE(from_range(backends()));
  const bool is_polar = GENERATE(false, true), has_first = GENERATE(false, true);
  CAPTURE(backend, is_polar, has_first);
  const Format encoded_grey{.colours = 1, .alpha = Alpha::straight, .light = Light::encoded};
  const Image first = random_image(distorted_bounds, encoded_grey, 1),
              second = random_image({0, 35, 0, 30, 20, 1}, encoded_grey, 2);
  const Graph graph;
  const Node node = graph.source(places()).then("displace", {{"aux2", graph.source(second)},
                                                             {"amount-x", 3},
                                                             {"amount-y", -8},
                                                             {"displace-mode", is_polar ? "polar" : "cartesian"}});
  if (has_first) node.set({"aux", graph.source(first)});
  CHECK(misplacement(backend.render(node), [&](Place to) {
          const auto by = [&](const Image& map) {
            const auto at = [&](int c) {
              return extended(map, "none")(std::lround(to.real()) - 7, std::lround(to.imag()) + 30, 0, c);
            };
            return (2 * at(0) - 1) * at(1);
          };
          const double e = has_first ? 3 * by(first) : 0, f = -8 * by(second);
          const Place centre{29.5, 19.5};
          return is_polar ? centre + (std::abs(to - centre) + e) * std::polar(1.0, std::arg(to - centre) - f * degree)
                          : to + Place{e, f};
        }) < 1e-4);
}

TEST_CASE("displace can put its map's middle anywhere", "[distort]") {
  const Graph graph;
  const Node white = graph.source(flat_image({100, 200, 0, 5, 3, 1}, grey, {1}));
  const Node node =
      graph.source(places()).then("displace", {{"aux", white}, {"amount-x", 2}, {"center", true}, {"center-x", 0.25}});
  CHECK(misplacement(cpu().render(node), [](Place to) {
          return std::abs(to.real() - 15) <= 2 && std::abs(to.imag() - 20) <= 1 ? to + 2.0 : to;
        }) < 1e-4);
}

TEST_CASE("displace obeys its sampler and edge rule in every slice, with a map beyond black and white", "[distort]") {
  const Image volume = random_image({-7, 30, 2, 20, 16, 3}, rgb);
  const auto steps = [](std::int64_t x, std::int64_t y) { return static_cast<double>((x + y) % 5 - 2); };
  const Image map = make_image({-7, 30, 0, 20, 16, 1}, {.colours = 1, .light = Light::encoded},
                               [&](auto x, auto y, auto...) { return (steps(x, y) + 1) / 2; });
  const Graph graph;
  const Node node = graph.source(volume).then(
      "displace",
      {{"aux2", graph.source(map)}, {"amount-y", 3.3}, {"sampler-type", "nearest"}, {"abyss-policy", "loop"}});
  CHECK(difference(cpu().render(node, {}, 8), [&, in = extended(volume, "loop")](auto x, auto y, auto z, int c) {
          return in(x, y + std::lround(3.3 * steps(x, y)), z, c);
        }) < 1e-6);
}

TEST_CASE("displace turns about center-x and center-y only if center is set", "[distort]") {
  const bool is_centred = GENERATE(false, true);
  const Graph graph;
  const Node white = graph.source(flat_image({-80, -50, 0, 200, 200, 1}, grey, {1}));
  const Node node = graph.source(places()).then("displace", {{"aux2", white},
                                                             {"amount-y", 10},
                                                             {"displace-mode", "polar"},
                                                             {"center", is_centred},
                                                             {"center-x", 0.4},
                                                             {"center-y", 0.6}});
  const Place centre = is_centred ? Place{23.5, 23.5} : Place{29.5, 19.5};
  CHECK(misplacement(cpu().render(node),
                     [&](Place to) { return centre + (to - centre) * std::polar(1.0, -10 * degree); }) < 1e-3);
}

TEST_CASE("lens-distortion shades about its axis wherever the picture lies", "[distort]") {
  const Image result = filtered(cpu(), places(), "lens-distortion", {{"main", -40}, {"brighten", 5}});
  CHECK(difference(result, [](auto x, auto y, auto, int c) {
          const Place axis{30, 20};
          const Place offset =
              Place{static_cast<double>(x - distorted_bounds.x), static_cast<double>(y - distorted_bounds.y)} - axis;
          const double magnification = -0.2 * 4 * std::norm(offset) / (60 * 60 + 40 * 40);
          const Place from = axis + offset * (1 + magnification);
          return (c == 0 ? from.real() : from.imag()) / 100 * std::pow(1 - magnification * 0.5, 2.4);
        }) < 1e-5);
}

TEST_CASE("lens-distortion samples with Catmull-Rom, whose overshoot makes negative data but no negative light",
          "[distort]") {
  const Format format = GENERATE(grey, scalar_data);
  const Image stripes = make_image({0, 0, 0, 16, 16, 1}, format, [](auto x, auto...) { return x / 2 % 2; });
  const Image result = filtered(cpu(), stripes, "lens-distortion", {{"zoom", 100}});
  // These come from 6.5 and 8.5, where the weights are -1, 9, 9 and -1 sixteenths.
  CHECK(sample(result, 5, 8, 0, 0) == Approx(1.125));
  CHECK(sample(result, 9, 8, 0, 0) == Approx(format.is_data() ? -0.125 : 0));
}

TEST_CASE("a translucent background of lens-distortion gives an opaque picture alpha", "[distort]") {
  const Image result =
      cpu().render(Graph{}
                       .source(random_image({0, 0, 0, 60, 40, 1}, rgb))
                       .then("lens-distortion", {{"main", 100}, {"background", "rgba(1, 0, 0, 0.25)"}}));
  REQUIRE(result.info().format == rgba);
  CHECK(sample(result, 0, 0, 0, 0) == Approx(1));
  CHECK(sample(result, 0, 0, 0, 3) == Approx(0.25));
  CHECK(sample(result, 30, 20, 0, 3) == Approx(1));
}

}  // namespace kiln::test
