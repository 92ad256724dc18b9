#include "tests/ops/distort/places.hpp"

#include <cmath>
#include <string>

namespace kiln::test {
namespace {

const Format two_numbers{.colours = 2, .light = Light::data};

Image mapped(const Image& image, const std::string& op, const Image& map, std::vector<Argument> arguments = {}) {
  const Graph graph;
  arguments.emplace_back("aux", graph.source(map));
  return cpu().render(graph.source(image).then(op, arguments), {.format = image.info().format});
}

/// A panorama with one pixel for every five degrees. Each holds its direction: right, down and ahead.
Image directions() {
  return make_image({0, 0, 0, 72, 36, 1}, {.colours = 3, .light = Light::data}, [](auto x, auto y, auto, int c) {
    const double longitude = 5 * degree * x, latitude = 5 * degree * (y - 18);
    return c == 1 ? std::sin(latitude) : std::cos(latitude) * (c == 0 ? std::sin(longitude) : std::cos(longitude));
  });
}

bool looks_along(const Image& view, std::int64_t x, std::int64_t y, const std::array<double, 3>& direction) {
  double error = 0;
  for (int c = 0; c < 3; ++c) error += std::abs(sample(view, x, y, 0, c) - direction.at(c));
  UNSCOPED_INFO("it is off by " << error);
  return error < 0.01;
}

}  // namespace

TEST_CASE("map-absolute reads absolute places, whose pixels have their middles at halves", "[distort]") {
  const Image map = make_image(distorted_bounds, two_numbers,
                               [](auto x, auto y, auto, int c) { return c == 0 ? 45 - x + 0.5 : 0.5 * y + 20; });
  CHECK(misplacement(mapped(places(), "map-absolute", map), [](Place to) {
          return Place{59 - to.real(), 0.5 * to.imag() + 4.5};
        }) < 1e-3);
}

TEST_CASE("map-relative takes the first two channels of a map, or a grey twice", "[distort]") {
  const auto moves_by = [](const Format& format, const std::vector<float>& pixel, Place move) {
    const Image result =
        mapped(places(), "map-relative", flat_image(distorted_bounds, format, pixel), {{"scaling", 4}});
    return misplacement(result, [&](Place to) { return to + move; }) < 1e-3;
  };
  CHECK(moves_by(two_numbers, {-0.3f, 0.5f}, {-1.2, 2}));
  CHECK(moves_by(grey_alpha, {0.3f, 0.5f}, {1.2, 2}));
  CHECK(moves_by(encoded_rgba, {0.3f, 0.5f, 0.7f, 0.1f}, {1.2, 2}));
  CHECK(moves_by(grey, {0.3f}, {1.2, 1.2}));
}

TEST_CASE("a map copies the pixels that it leaves in place, and widens the bounds", "[distort]") {
  const Image image = random_image(distorted_bounds, scalar_data);
  const Image result = mapped(image, "map-relative", flat_image({-10, 40, 0, 20, 40, 1}, two_numbers, {0, 0}));
  CHECK(result.info().bounds == Region{-10, 30, 0, 63, 50, 1});
  CHECK(difference(result, extended(image, "none")) == 0);
}

TEST_CASE("a map that shrinks the picture averages it", "[distort]") {
  const Image stripes =
      make_image({0, 0, 0, 64, 8, 1}, scalar_data, [](auto x, auto...) { return x % 4 == 0 ? 1 : 0; });
  const Image map = make_image(stripes.info().bounds, two_numbers,
                               [](auto x, auto y, auto, int c) { return c == 0 ? 4 * x + 2.0 : y + 0.5; });
  CHECK(sample(mapped(stripes, "map-absolute", map, {{"sampler-type", "linear"}}), 5, 4, 0, 0) == Approx(0.25));
}

TEST_CASE("panorama-projection is a camera that pans, tilts and spins", "[distort]") {
  // By hand. The focal length is 10 pixels, so 10 pixels from the middle are 45 degrees from the axis.
  const double half = std::sqrt(0.5);
  const auto view = [](std::vector<Argument> arguments) {
    arguments.insert(arguments.end(), {{"width", 40}, {"height", 40}, {"zoom", 25}, {"sampler-type", "linear"}});
    return filtered(cpu(), directions(), "panorama-projection", arguments);
  };
  CHECK(looks_along(view({}), 20, 20, {0, 0, 1}));
  CHECK(looks_along(view({}), 10, 20, {-half, 0, half}));
  CHECK(looks_along(view({{"pan", 90}}), 20, 30, {half, half, 0}));
  CHECK(looks_along(view({{"tilt", 45}}), 20, 10, {0, 0, 1}));
  CHECK(looks_along(view({{"spin", 90}}), 30, 20, {0, half, half}));
}

TEST_CASE("a little planet has the ground in its middle, and the horizon around it", "[distort]") {
  // By hand: the horizon lies two focal lengths out.
  const Image planet = filtered(cpu(), directions(), "little-planet", {{"width", 40}, {"height", 40}, {"zoom", 200}});
  CHECK(looks_along(planet, 36, 20, {1, 0, 0}));
  CHECK(looks_along(planet, 20, 4, {0, 0, 1}));

  const Image sky_and_ground =
      make_image({0, 0, 0, 72, 36, 1}, scalar_data, [](auto, auto y, auto...) { return y < 18 ? 1 : 0; });
  const std::string sampler = GENERATE("nearest", "linear", "cubic");
  const Image ground = filtered(cpu(), sky_and_ground, "little-planet", {{"zoom", 1000}, {"sampler-type", sampler}});
  CHECK(difference(ground, [](auto...) { return 0; }) == 0);
}

TEST_CASE("an inverse projection puts a view back in a panorama of the size that is asked for", "[distort]") {
  const std::string op = GENERATE("panorama-projection", "stereographic-projection");
  const auto project = [&](const Image& image, bool is_inverse, int width, int height) {
    return filtered(cpu(), image, op,
                    {{"pan", 130},
                     {"tilt", 20},
                     {"spin", -25},
                     {"zoom", op == "panorama-projection" ? 70 : 600},
                     {"width", width},
                     {"height", height},
                     {"inverse", is_inverse},
                     {"sampler-type", "linear"}});
  };
  const Image sphere = directions(), back = project(project(sphere, false, 30, 24), true, 72, 36);
  const auto direction = [&](int c) { return sample(sphere, 29, 20, 0, c); };
  CHECK(looks_along(back, 29, 20, {direction(0), direction(1), direction(2)}));
  CHECK(looks_along(back, 62, 14, {0, 0, 0}));
}

TEST_CASE("fractal-trace samples where the iteration leads", "[distort]") {
  const bool is_julia = GENERATE(false, true);
  const Image result = filtered(cpu(), places(), "fractal-trace",
                                {{"fractal", is_julia ? "julia" : "mandelbrot"},
                                 {"X1", -0.6},
                                 {"X2", 0.6},
                                 {"Y1", -0.4},
                                 {"Y2", 0.4},
                                 {"JX", 0.1},
                                 {"JY", -0.05},
                                 {"depth", 3},
                                 {"bailout", 0.31}});
  // A footprint that spans a jump in the number of steps is averaged over the whole jump, so those are left out.
  const auto traced = [&](Place to, int& steps) {
    Place z = Place{-0.6, -0.4} + to / 50.0;
    const Place c = is_julia ? Place{0.1, -0.05} : z;
    for (bool is_last = false; !is_last && steps < 3; ++steps) {
      is_last = std::abs(z) > 0.31;
      z = z * z + c;
    }
    return (z - Place{-0.6, -0.4}) * 50.0 - Place{0.5, 0.5};
  };
  CHECK(misplacement(result, [&](Place to) {
          int steps = 0;
          const Place source = traced(to, steps);
          for (const Place side : {Place{0.5, 0}, Place{-0.5, 0}, Place{0, 0.5}, Place{0, -0.5}}) {
            int steps_beside = 0;
            traced(to + side, steps_beside);
            if (steps_beside != steps) return Place{};
          }
          return source;
        }) < 1e-3);
}

TEST_CASE("fractal-trace leaves no holes where its numbers escape", "[distort]") {
  const Image white = flat_image({0, 0, 0, 24, 16, 1}, rgba, {1, 1, 1, 1});
  const Image result = filtered(cpu(), white, "fractal-trace", {{"depth", 40}, {"bailout", 1e300}});
  CHECK(difference(result, white) < 1e-5);
}

TEST_CASE("recursive-transform stacks fading copies", "[distort]") {
  // By hand. Each copy covers the right half of the one before.
  const Image bar = flat_image({0, 0, 0, 2, 1, 1}, rgb, {1, 1, 1});
  const auto stacked = [&](const std::vector<Argument>& arguments) {
    return values(cpu().render(Graph{}.source(bar).then("recursive-transform", arguments), {.format = grey_alpha}));
  };
  const auto channel = [](const std::vector<float>& samples, std::size_t pixel, std::size_t c) {
    return samples.at(2 * pixel + c);
  };
  const std::vector<float> faded =
      stacked({{"transform", "translate(1, 0)"}, {"first-iteration", 1}, {"iterations", 1}, {"fade-opacity", 0.5}});
  REQUIRE(faded.size() == 2 * 3);
  CHECK(channel(faded, 0, 1) == Approx(0.5));
  CHECK(channel(faded, 1, 1) == Approx(0.625));
  CHECK(channel(faded, 2, 1) == Approx(0.25));

  const bool goes_below = GENERATE(false, true);
  const std::vector<float> tinted = stacked(
      {{"transform", "translate(1, 0)"}, {"iterations", 1}, {"fade-color", "black"}, {"paste-below", goes_below}});
  CHECK(channel(tinted, 1, 0) == Approx(goes_below ? 1 : 0));
}

TEST_CASE("recursive-transform with several transforms takes every path", "[distort]") {
  // By hand: two steps of 1 or 10 lead to 2, 11 and 20.
  const Image dot = flat_image({0, 0, 0, 1, 1, 1}, grey_alpha, {1, 1});
  const Image result =
      filtered(cpu(), dot, "recursive-transform",
               {{"transform", "translate(1, 0); translate(10, 0);"}, {"first-iteration", 2}, {"iterations", 0}});
  CHECK(result.info().bounds == Region{2, 0, 0, 19, 1, 1});
  for (int x = 2; x <= 20; ++x) CHECK(sample(result, x, 0, 0, 1) == (x % 9 == 2 ? 1 : 0));
}

TEST_CASE("recursive-transform refuses copies that spread without end", "[distort]") {
  const Image image = random_image({0, 0, 0, 8, 8, 1}, rgba);
  const auto plan = [&](const std::string& transform, int count) {
    std::string list;
    for (int i = 0; i < count; ++i) list += transform + ';';
    return described(image, "recursive-transform", {{"transform", list}, {"iterations", 20}});
  };
  CHECK(plan("scale(0.5)", 10).bounds == image.info().bounds);
  CHECK_THROWS_WITH(plan("scale(2)", 10), Mentions("fewer iterations"));
  CHECK_THROWS_WITH(plan("scale(0.5)", 11), Mentions("the limit is 10"));
}

}  // namespace kiln::test
