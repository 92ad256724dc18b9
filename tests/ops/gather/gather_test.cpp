#include "tests/ops/area_model.hpp"
#include "tests/support/catch.hpp"

#include <numeric>

namespace kiln::test {
namespace {

/// The picture from which GEGL 0.4.42 made the expected values, there with its corner at 0, 0.
Image tenths(std::int64_t left = 0, std::int64_t top = 0) {
  return make_image({left, top, 0, 16, 12, 1}, {.colours = 1, .alpha = Alpha::premultiplied},
                    [=](auto at_x, auto at_y, auto, int c) {
                      const std::int64_t x = at_x - left, y = at_y - top;
                      return c == 1 ? 1 : static_cast<double>((x * x + 3 * y * x + y) % 10) / 10;
                    });
}

auto close_to(double value) { return Approx(value).margin(1e-5); }

}  // namespace

TEST_CASE("the radial blurs give GEGL's pixels and bounds, wherever the input lies", "[gather]") {
  const std::int64_t left = GENERATE(0, -70000);
  const Image turned = filtered(cpu(), tenths(left), "motion-blur-circular", {{"angle", 50}, {"center-x", 0.6}});
  CHECK(turned.info().bounds == Region{left - 4, -6, 0, 24, 24});
  CHECK(sample(turned, left + 3, 4, 0, 0) == close_to(0.701938));
  // In GEGL the samples just past the last column make this pixel translucent.
  CHECK(sample(turned, left + 15, 10, 0, 1) == close_to(1));
  CHECK(sample(turned, left - 4, -6, 0, 1) == 0);

  const Image zoomed = filtered(cpu(), tenths(left), "motion-blur-zoom", {{"factor", 0.45}, {"center-x", 0.6}});
  CHECK(zoomed.info().bounds == Region{left - 5, -3, 0, 26, 18});
  CHECK(sample(zoomed, left + 3, 4, 0, 0) == close_to(0.661952));
  CHECK(sample(zoomed, left + 16, 9, 0, 0) == close_to(0.280238));
  CHECK(sample(zoomed, left + 16, 9, 0, 1) == close_to(0.7152));
}

TEST_CASE("a long streak has fewer samples than pixels", "[gather]") {
  // The path from x = 1000 to 0 would take 1001 steps, so it has 100 + floor(sqrt(901)) = 130, and ends one short of 0.
  const Image ramp = make_image({0, 0, 0, 1001, 1, 1}, scalar_data, [](auto x, auto...) { return x; });
  const Node node = Graph{}.source(ramp).then("motion-blur-zoom", {{"factor", 1}, {"center-x", 0}, {"center-y", 0}});
  const Image end = cpu().render(node, {.region = Region{1000, 0, 0, 1, 1, 1}});
  CHECK(sample(end, 1000, 0, 0, 0) == Approx(500 + 500.0 / 130));
}

TEST_CASE("illusion gives GEGL's colours, and keeps an opaque picture opaque", "[gather]") {
  // GEGL's results have half of these values, and an alpha of one half.
  const Image first = filtered(cpu(), tenths(5, -9), "illusion", {{"division", 3}});
  CHECK(sample(first, 8, -5, 0, 0) == close_to(2 * 0.265153));
  CHECK(sample(first, 8, -5, 0, 1) == 1);
  const Image second = filtered(cpu(), tenths(), "illusion", {{"division", 3}, {"illusion-type", "type2"}});
  CHECK(sample(second, 13, 9, 0, 0) == close_to(2 * 0.45));
  CHECK(difference(filtered(cpu(), tenths(), "illusion", {{"division", 0}}), tenths()) < 1e-5);
}

TEST_CASE("tile-seamless gives GEGL's pixels, and makes opposite sides meet", "[gather]") {
  CHECK(sample(filtered(cpu(), tenths(-7, 2), "tile-seamless"), -4, 6, 0, 0) == close_to(0.419295));

  const Image ramp = make_image({0, 0, 0, 201, 20, 1}, scalar_data, [](auto x, auto...) { return x; });
  const Image tile = filtered(cpu(), ramp, "tile-seamless");
  CHECK(sample(tile, 200, 4, 0, 0) == Approx(99));
  CHECK(sample(tile, 0, 4, 0, 0) == Approx(100));
}

TEST_CASE("tile-seamless keeps a volume's place in the world", "[gather]") {
  const Image volume = random_image({0, 0, 0, 10, 7, 4}, scalar_data);
  const Metadata metadata{.spacing = {{1, 3, 2}}, .to_world = {{0, 3, 0, 100, -1, 0, 0, 50, 0, 0, 2, -8}}};
  const Node node = Graph{}.source(volume.pixels(), metadata).then("tile-seamless");
  CHECK(cpu().engine().describe(node).metadata.to_world == metadata.to_world);
}

TEST_CASE("c2g and stress take the envelopes of two colours as black and white", "[gather]") {
  // Sprays of 200 pixels meet both colours of a checkerboard, so the results can be worked out by hand.
  constexpr std::array dark{0.1, 0.2, 0.6}, light{0.5, 0.4, 0.3};
  const Image board = make_image({3, 4, 0, 9, 9, 1}, rgba, [&](auto x, auto y, auto, int c) {
    return c == 3 ? 0.5 : ((x + y) % 2 == 0 ? dark : light).at(c);
  });
  const auto at_dark_pixel = [&](const char* op, bool enhances) {
    const Node node =
        Graph{}.source(board).then(op, {{"samples", 200}, {"iterations", 2}, {"enhance-shadows", enhances}});
    return values(cpu().render(node, {.region = Region{4, 4, 0, 1, 1, 1}}));
  };
  const auto matches = [](const std::vector<float>& pixel) { return Catch::Matchers::Approx(pixel).margin(1e-5); };
  CHECK_THAT(at_dark_pixel("stress", false), matches({0.2f, 0.5f, 1, 0.5f}));
  CHECK_THAT(at_dark_pixel("stress", true), matches({0, 0, 1, 0.5f}));
  const float to_white = std::hypot(0.4f, 0.2f), to_zero = std::hypot(0.1f, 0.2f, 0.6f);
  CHECK_THAT(at_dark_pixel("c2g", false), matches({to_zero / (to_zero + to_white), 0.5f}));
  CHECK_THAT(at_dark_pixel("c2g", true), matches({0.3f / (0.3f + to_white), 0.5f}));
}

TEST_CASE("a spray's distances are the squares of uniform numbers, and follow its seed", "[gather]") {
  // With one sample and one iteration, stress gives a pixel the ratio of its own value to the greater of the two. In a
  // picture whose value is its distance from one pixel, plus 1, that tells how far the sample lay.
  const Image cone =
      make_image({-60, -60, 0, 121, 121, 1}, grey, [](auto x, auto y, auto...) { return 1 + std::hypot(x, y); });
  const Node source = Graph{}.source(cone);
  std::vector<double> distances;
  for (int seed = 0; seed < 100; ++seed) {
    const Node node = source.then("stress", {{"radius", 60}, {"samples", 1}, {"iterations", 1}, {"seed", seed}});
    distances.push_back(1 / values(cpu().render(node, {.region = Region{0, 0, 0, 1, 1, 1}})).front() - 1);
  }
  // The mean of such a square is 1/3, and that of 100 of them has a standard deviation of 0.03.
  CHECK(std::reduce(distances.begin(), distances.end()) / 100 == Approx(60.0 / 3).margin(60 * 0.09));
}

TEST_CASE("c2g passes over clear pixels, and refuses endless work", "[gather]") {
  const Image speck = make_image({0, 0, 0, 5, 5, 1}, grey_alpha, [](auto x, auto, auto, int c) {
    return c == 0 ? (x == 2 ? 0.2 : 0.9) : (x == 2 ? 1 : 0);
  });
  CHECK(sample(filtered(cpu(), speck, "c2g"), 2, 2, 0, 0) == 1);
  CHECK_THROWS_WITH(described(speck, "c2g", {{"samples", 1000}, {"iterations", 11}}), Mentions("at most 10000"));
}

}  // namespace kiln::test
