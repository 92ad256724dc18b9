#include "tests/ops/vector/coverage.hpp"
#include "tests/support/catch.hpp"

#include <fmt/format.h>

#include <cmath>
#include <numbers>

namespace kiln::test {
namespace {

constexpr Region sheet{0, 0, 0, 48, 40};

Image filled(const std::string& d, const std::string& transform = "") {
  return cpu().render(white_on_black(sheet, d, {{"transform", transform}}));
}

Region bounds_of_fill(const std::string& d) {
  return cpu().engine().describe(Graph{}.add("contour-fill", {{"d", d}})).bounds;
}

TEST_CASE("contour-fill lays its colour over the input", "[vector]") {
  const auto backend = GENERATE(from_range(backends()));
  const Format format = GENERATE(grey, grey_alpha, rgb, rgba);
  const Colour colour = GENERATE(Colour{0.3f, 0.3f, 0.3f, 0.8f}, Colour{0.9f, 0.2f, 0.1f, 0.8f});
  CAPTURE(backend, to_string(format), colour.r);
  const Outline triangle{{-9, -6}, {70.5, 3.25}, {4.75, 55}};
  const Image input = random_image(sheet, format), coverage = exact_coverage(sheet, triangle);
  const Image result = backend.render(
      Graph{}.source(input).then("fill-path", {{"d", path_data({triangle})}, {"color", colour}, {"opacity", 0.5}}));

  const int colours = colour.is_grey() ? format.colours : 3;
  REQUIRE(result.info().bounds == sheet);
  REQUIRE(result.info().format.colours == colours);
  REQUIRE(result.info().format.has_alpha() == format.has_alpha());
  CHECK(difference(result, [&](auto x, auto y, auto z, int c) {
          const double above = sample(coverage, x, y, z, 0) * 0.4;
          const double below = (1 - above) * (format.has_alpha() ? sample(input, x, y, z, format.colours) : 1);
          if (c == colours) return above + below;
          const double paint = std::array{colour.r, colour.g, colour.b}.at(c);
          return (above * paint + below * sample(input, x, y, z, std::min(c, format.colours - 1))) / (above + below);
        }) <= 1e-4);
}

TEST_CASE("contour-fill paints a value into each slice of data, even over NaN", "[vector]") {
  const auto backend = GENERATE(from_range(backends()));
  CAPTURE(backend);
  const auto before = [](auto x, auto /*y*/, auto z, int /*channel*/) { return x == 5 ? NAN : 100.0 * z; };
  const Image volume = make_image({0, 0, 2, 20, 6, 3}, {.colours = GENERATE(1, 4), .light = Light::data}, before);
  const Image result = backend.render(Graph{}.source(volume).then(
      "contour-fill", {{"d", "M2.5 0 H9 V6 H2.5"}, {"color", Colour{-1000, -1000, -1000}}}));
  REQUIRE(result.info().format.is_data());
  CHECK(difference(result, [&](auto x, auto y, auto z, int c) {
          if (x == 2) return (before(x, y, z, c) - 1000) / 2;
          return x > 2 && x < 9 ? -1000 : before(x, y, z, c);
        }) <= 1e-6);
}

TEST_CASE("invert paints the rest of the input", "[vector]") {
  const auto backend = GENERATE(from_range(backends()));
  CAPTURE(backend);
  const Outline triangle{{18.5, 17}, {30, 19.5}, {22.25, 29}};
  const Image inside = exact_coverage(sheet, triangle);
  CHECK(difference(backend.render(white_on_black(sheet, path_data({triangle}), {{"invert", true}})),
                   [&](auto x, auto y, auto z, int) { return 1 - sample(inside, x, y, z, 0); }) <= 1e-5);
  CHECK(area_of(backend.render(white_on_black(sheet, "", {{"invert", true}}))) == sheet.pixels());
  CHECK(area_of(backend.render(white_on_black(sheet, "M100 100 h5 v5z"))) == 0);
}

TEST_CASE("without an input the bounds are the path's, rounded outward", "[vector]") {
  CHECK(bounds_of_fill("M1.25 -1.25 L5.5 4.6 H1.25") == Region{1, -2, 0, 5, 7});
  CHECK(bounds_of_fill("M0 10 a10 10 0 0 0 20 0 a10 10 0 0 0 -20 0") == Region{0, 0, 0, 20, 20});
  CHECK(bounds_of_fill("M0 0 C0 40 10 40 10 0 M99 99") == Region{0, 0, 0, 10, 30});
  CHECK_THROWS_WITH(bounds_of_fill("M3 3"), Mentions("no area"));
}

TEST_CASE("curves stay within 0.02 pixel", "[vector]") {
  const auto traced = [](const auto& point_at) {
    Outline outline;
    for (int i = 0; i <= 400; ++i) outline.push_back(point_at(i / 400.0));
    return sampled_coverage(sheet, {outline}, false, 32);
  };
  const auto ellipse = [](double t) {
    const double u = 20 * std::cos(t * 1.5 * std::numbers::pi), v = 10 * std::sin(t * 1.5 * std::numbers::pi);
    return Corner{24 + 0.8 * u - 0.6 * v, 20 + 0.6 * u + 0.8 * v};
  };
  CHECK(difference(filled("M40 32 A20 10 36.86989765 1 1 30 12"), traced(ellipse)) <= 0.02);
  CHECK(difference(filled("M4 2 Q24 70 44 2"), traced([](double t) {
                     return Corner{4 + 40 * t, 2 + 136 * t * (1 - t)};
                   })) <= 0.02);
  CHECK(difference(filled("M3 2 C17 2 31 2 45 38"), traced([](double t) {
                     return Corner{3 + 42 * t, 2 + 36 * t * t * t};
                   })) <= 0.02);
}

TEST_CASE("curves with loops, cusps and uneven speed stay within 0.02 pixel", "[vector]") {
  const unsigned seed = GENERATE(range(0U, 12U));
  Outline controls = random_outline(4, {-20, -20, 0, 88, 80}, seed);
  if (seed % 3 == 0) controls[1] = controls[0];
  if (seed == 1) controls = {{2, 38}, {46, -8}, {2, -8}, {46, 38}};
  Outline traced;
  for (int i = 0; i <= 600; ++i) {
    const double t = i / 600.0, u = 1 - t;
    const auto along = [&](std::size_t axis) {
      return u * u * u * controls[0][axis] + 3 * u * t * (u * controls[1][axis] + t * controls[2][axis]) +
             t * t * t * controls[3][axis];
    };
    traced.push_back({along(0), along(1)});
  }
  std::string d;
  for (std::size_t i = 0; i < 4; ++i) d += fmt::format("{}{} {}", "MC  "[i], controls[i][0], controls[i][1]);
  CAPTURE(d);
  // Both sides of a narrow part can pass through one pixel, so this compares twice the bound, and the whole area.
  const Image expected = sampled_coverage(sheet, {traced}, false, 64);
  CHECK(difference(filled(d), expected) <= 2 * 0.02);
  CHECK(area_of(filled(d)) == Approx(area_of(expected)).margin(0.5));
}

TEST_CASE("every spelling of a path means the same", "[vector]") {
  const auto [plain, other] = GENERATE(table<const char*, const char*>({
      {"M2 3 L30 3 L30 20 L9 25 Z", "m2,3h28v17l-21,5z"},
      {"M2 3 L30 3 L30 20 L9 25 Z", "\r\n\tM 2,3 30,3,30 , 20\r\n+9e0 .25E2"},
      {"M0.5 0.5 L20.5 0.25 L10 19.5", "M.5.5l20-.25-10.5 19.25"},
      {"M2 2 L12 2 L12 9 Z M2 2 L2 30 L9 30 Z M20 20 L30 20 L30 30", "M2 2h10v7zv28h7zm18 18 10 0 0 10"},
      {"M2 20 C5 0 15 0 20 20 C25 40 40 30 45 20", "M2 20c3-20 13-20 18 0s20 10 25 0"},
      {"M2 20 Q10 0 20 20 Q30 40 45 20", "M2 20q8-20 18 0t25 0"},
      {"M2 20 Q10 0 20 20 C20 20 40 39 45 20", "M2 20 Q10 0 20 20 S40 39 45 20"},
      {"M10 20 A12 12 0 1 0 30 20", "M10 20a12 12 0 1020 0"},
      {"M10 20 A10 10 0 0 1 30 20", "M10 20 A1 -1 0 0 1 30 20"},
      {"M5 5 L30 9 L9 30", "M5 5 A0 4 0 0 1 30 9 A4 4 0 0 1 30 9 L9 30"},
  }));
  CAPTURE(other);
  REQUIRE(area_of(filled(plain)) > 100);
  CHECK(difference(filled(other), filled(plain)) <= 1e-5);
}

TEST_CASE("transforms apply from right to left", "[vector]") {
  const auto [transform, moved] = GENERATE(table<const char*, const char*>({
      {"translate(5) scale(2, 3)", "M7 3 L25 3 L7 18"},
      {"rotate(90 10 10)", "M19 1 L19 10 L14 1"},
      {"skewX(45),skewY(45)", "M3 2 L21 11 L8 7"},
      {" MATRIX(0 2 3 0 1 -1) ", "M4 1 L4 19 L19 1"},
      {"translate(20px, 0) rotate(0.25turn)", "M19 1 L19 10 L14 1"},
  }));
  CAPTURE(transform);
  CHECK(difference(filled("M1 1 L10 1 L1 6", transform), filled(moved)) <= 1e-5);
}

TEST_CASE("bad path data is refused with its node and position", "[vector]") {
  const auto [d, position] = GENERATE(table<const char*, const char*>({
      {"L1 1", "character 1 "},
      {"M0 0 L5", "character 8 "},
      {"M0 0 L NaN 5", "character 8 "},
      {"M0 0 L 5 -inf", "character 10 "},
      {"M0 0 L 1e999 5", "character 8 "},
      {"M0 0 X 1 1", "character 6 "},
      {"M0 0 A5 5 0 2 0 1 1", "character 13 "},
      {"M0 0 h5 v5 z 3 3", "character 14 "},
      {"M1e308 0 l1e308 0", "character 11 "},
  }));
  CAPTURE(d);
  CHECK_THROWS_WITH(cpu().render(white_on_black(sheet, d, {{"id", "mask"}})), Mentions("mask") && Mentions(position));
  CHECK_THROWS_WITH(filled("M0 0 h5 v5", "scale(2) twist(3)"), Mentions("transform at character 10"));
  CHECK_THROWS_WITH(filled("M0 0 h1e200 v5", "scale(1e200)"), Mentions("too large"));
}

}  // namespace
}  // namespace kiln::test
