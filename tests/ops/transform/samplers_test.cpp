#include "tests/support/catch.hpp"
#include "tests/support/testing.hpp"

namespace kiln::test {
namespace {

/// The picture from which GEGL 0.4.42 made the expected values, there with its corner at 0, 0.
Node picture_of_tenths(std::int64_t corner = 0) {
  return Graph{}.source(make_image({corner, corner, 0, 16, 12, 1}, grey, [=](auto at_x, auto at_y, auto...) {
    const std::int64_t x = at_x - corner, y = at_y - corner;
    return static_cast<double>((x * x + 3 * y * x + y) % 10) / 10;
  }));
}

const Format premultiplied_grey{.colours = 1, .alpha = Alpha::premultiplied};

}  // namespace

TEST_CASE("nohalo and lohalo give GEGL's pixels, however far out", "[transform]") {
  const Backend backend = GENERATE(from_range(backends()));
  const std::int64_t corner = GENERATE(0, 500'000'000);
  const auto [sampler, enlarged, reduced, at_edge, alpha_at_edge] =
      GENERATE(table<std::string, double, double, double, double>(
          {{"nohalo", 0.899233, 0.559385, 0.242284, 0.740174}, {"lohalo", 0.860193, 0.550621, 0.238453, 0.694413}}));
  CAPTURE(backend, corner, sampler);
  const auto scaled = [&, sampler = sampler](double factor) {
    const Node node = picture_of_tenths(corner).then(
        "scale-ratio",
        {{"x", factor}, {"y", factor}, {"origin-x", corner}, {"origin-y", corner}, {"sampler", sampler}});
    return backend.render(node, {.format = premultiplied_grey});
  };
  CHECK(sample(scaled(2.3), corner + 17, corner + 12, 0, 0) == Approx(enlarged).margin(1e-5));
  const Image smaller = scaled(0.4);
  CHECK(sample(smaller, corner + 3, corner + 2, 0, 0) == Approx(reduced).margin(1e-5));
  CHECK(sample(smaller, corner, corner + 4, 0, 0) == Approx(at_edge).margin(1e-5));
  CHECK(sample(smaller, corner, corner + 4, 0, 1) == Approx(alpha_at_edge).margin(1e-5));
}

TEST_CASE("nohalo and lohalo give GEGL's pixels under perspective, in any tile", "[transform]") {
  const auto [sampler, expected] = GENERATE(table<std::string, double>({{"nohalo", 0.552847}, {"lohalo", 0.533855}}));
  const Node node = picture_of_tenths().then(
      "transform", {{"transform", "matrix(0.6,0.1,0.02,-0.1,0.7,0.01,2,1,1)"}, {"sampler", sampler}});
  const Image whole = cpu().render(node);
  CHECK(sample(whole, 5, 4, 0, 0) == Approx(expected).margin(1e-5));
  CHECK(difference(cpu().render(node, {}, 2), whole) == 0);
  CHECK(difference(backends().back().render(node), whole) < 1e-5);
}

TEST_CASE("neighbouring transforms with lohalo resample once", "[transform]") {
  const auto scaled = [](const Node& node, double factor) {
    return node.then("scale-ratio", {{"x", factor}, {"y", factor}, {"sampler", "lohalo"}});
  };
  const Node input = picture_of_tenths();
  CHECK(difference(cpu().render(scaled(scaled(input, 0.25), 6)), cpu().render(scaled(input, 1.5))) == 0);
}

TEST_CASE("lohalo keeps black exact, and draws no dark ring around a highlight", "[transform]") {
  const Image star =
      make_image({0, 0, 0, 9, 9, 1}, grey, [](auto x, auto y, auto...) { return x == 4 && y == 4 ? 100 : 0; });
  const Image result =
      cpu().render(Graph{}.source(star).then("scale-ratio", {{"x", 3}, {"y", 3}, {"sampler", "lohalo"}}),
                   {.format = premultiplied_grey});
  CHECK(sample(result, 1, 1, 0, 0) == 0);
  CHECK(sample(result, 9, 13, 0, 0) == 0);
}

TEST_CASE("reflect has GEGL's bounds where a corner lands on a whole number", "[transform]") {
  const auto bounds = [](std::int64_t width, std::int64_t height, double scale = 1) {
    const Node input = Graph{}.source(ImageInfo{{0, 0, 0, width, height, 1}, grey}, {});
    return cpu().engine().describe(input.then("reflect", {{"x", scale}, {"y", 0.4 * scale}})).bounds;
  };
  CHECK(bounds(1, 12) == Region{0, -9, 0, 9, 10});
  CHECK(bounds(1, 29) == Region{0, -21, 0, 21, 22});
  CHECK(bounds(1, 41) == Region{0, -30, 0, 30, 31});
  CHECK(bounds(29, 58, 0x1p900) == Region{0, -42, 0, 61, 62});
}

}  // namespace kiln::test
