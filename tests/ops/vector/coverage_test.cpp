#include "tests/ops/vector/coverage.hpp"
#include "tests/support/catch.hpp"

#include <fmt/format.h>
#include <kiln/engine/registry.hpp>

#include <algorithm>
#include <cmath>
#include <numbers>
#include <random>

namespace kiln::test {
namespace {

constexpr Region across_tiles{-7, -19, 0, 45, 39};

/// A star around the middle of `across_tiles`, which never crosses itself.
Outline jagged_star(int corners, unsigned seed) {
  std::mt19937 random{seed};
  Outline star;
  for (int i = 0; i < corners; ++i) {
    const double angle = 2 * std::numbers::pi * i / corners + seed, radius = 4 + 24 * std::ldexp(random(), -32);
    star.push_back({15 + radius * std::cos(angle), radius * std::sin(angle)});
  }
  return star;
}

void check_on_all_backends(const Node& node, const Image& expected, double bound) {
  for (const Backend& backend : backends()) {
    CAPTURE(backend);
    CHECK(difference(backend.render(node), expected) <= bound);
  }
}

TEST_CASE("coverage is the area of each pixel within a polygon", "[vector]") {
  const int corners = GENERATE(3, 4, 7, 40, 600);
  const char* rule = GENERATE("nonzero", "evenodd");
  CAPTURE(corners, rule);
  const Outline star = jagged_star(corners, corners);
  check_on_all_backends(white_on_black(across_tiles, path_data({star}), {{"fill-rule", rule}}),
                        exact_coverage(across_tiles, star), 1e-5);
}

TEST_CASE("contours that cross and overlap have their true coverage", "[vector]") {
  const unsigned seed = GENERATE(range(1U, 9U));
  const bool even_odd = GENERATE(false, true);
  CAPTURE(seed, even_odd);
  std::vector<Outline> outlines{random_outline(5 * seed, across_tiles, seed),
                                random_outline(6, across_tiles, seed + 100)};
  // On a coarse grid, edges coincide, lie level, follow the sides of tiles and meet many at a point.
  if (seed % 2 == 0) {
    for (Corner& corner : outlines[0]) corner = {std::round(corner[0] / 8) * 8, std::round(corner[1] / 8) * 8};
  }
  const Node node =
      white_on_black(across_tiles, path_data(outlines), {{"fill-rule", even_odd ? "evenodd" : "nonzero"}});
  check_on_all_backends(node, sampled_coverage(across_tiles, outlines, even_odd), 0.003);
}

TEST_CASE("a few edges may cross, touch and coincide anywhere in a tile", "[vector]") {
  const Region region{0, 0, 0, 34, 34};
  for (unsigned seed = 0; seed < 60; ++seed) {
    const bool even_odd = seed % 2 == 1, invert = seed % 5 == 0;
    const double grid = std::array{16.0, 4.0, 0.125}.at(seed % 3);
    std::vector<Outline> outlines{random_outline(6, region, seed), random_outline(4, region, seed + 1000),
                                  random_outline(4, {19, 3, 0, 10, 10}, seed + 2000)};
    for (Outline& outline : outlines) {
      for (Corner& corner : outline)
        corner = {std::round(corner[0] / grid) * grid, std::round(corner[1] / grid) * grid};
    }
    CAPTURE(path_data(outlines), even_odd, invert);
    const Image inside = sampled_coverage(region, outlines, even_odd);
    const Node node = white_on_black(region, path_data(outlines),
                                     {{"fill-rule", even_odd ? "evenodd" : "nonzero"}, {"invert", invert}});
    CHECK(difference(cpu().render(node), [&](auto x, auto y, auto z, int) {
            return invert ? 1 - sample(inside, x, y, z, 0) : sample(inside, x, y, z, 0);
          }) <= 0.003);
  }
}

TEST_CASE("a contour within one band is exact, wherever it starts", "[vector]") {
  Outline outline{{3.3, -14.2}, {9.1, -11.7}, {35.4, -15.1}, {36.2, -2.6}, {17.5, -6.25}, {-4.8, -1.9}};
  std::rotate(outline.begin(), outline.begin() + GENERATE(range(0, 6)), outline.end());
  CHECK(difference(cpu().render(white_on_black(across_tiles, path_data({outline}))),
                   exact_coverage(across_tiles, outline)) <= 1e-5);
}

TEST_CASE("a path that would take gigabytes is refused", "[vector]") {
  std::string d = "M0 0";
  for (int i = 0; i < 4000; ++i) d += " 250000 250000 0 0";
  CHECK_THROWS_WITH(cpu().engine().describe(Graph{}.add("contour-fill", {{"d", d}})), Mentions("3000 million pixels"));
}

TEST_CASE("a dense tangle is within 0.01, inverted or not", "[vector]") {
  const Region region{10, 14, 0, 24, 3};
  const int corners = GENERATE(120, 700);
  const bool even_odd = GENERATE(false, true);
  CAPTURE(corners, even_odd);
  const std::vector<Outline> outlines{random_outline(corners, region, 5)};
  const Image expected = sampled_coverage(region, outlines, even_odd, 512);
  const Node node = white_on_black(region, path_data(outlines), {{"fill-rule", even_odd ? "evenodd" : "nonzero"}});
  check_on_all_backends(node, expected, 0.01);

  node.set({"invert", true});
  CHECK(difference(cpu().render(node), [&](auto x, auto y, auto z, int) { return 1 - sample(expected, x, y, z, 0); }) <=
        0.01);
}

TEST_CASE("fine hatching does not alias, and leaves a shape beside it exact", "[vector]") {
  const Outline triangle{{20.3, 1.2}, {39.1, 2.9}, {27.7, 7.4}};
  std::vector<Outline> outlines{triangle};
  for (int i = 0; i < 8 * 32; ++i) {
    const double a = i / 32.0 + 0.003, b = a + 0.3 / 32;
    outlines.push_back({{-1, a}, {9, a}, {9, b}, {-1, b}});
    outlines.push_back({{a, -1}, {b, -1}, {b, 9}, {a, 9}});
  }
  const Node node = white_on_black({0, 0, 0, 40, 8}, path_data(outlines));
  const Region hatched{0, 0, 0, 8, 7}, beside{16, 0, 0, 24, 8};
  CHECK(difference(cpu().render(node, {.region = hatched}), flat_image(hatched, grey, {1 - 0.7f * 0.7f})) <= 0.01);
  CHECK(difference(cpu().render(node, {.region = beside}), exact_coverage(beside, triangle)) <= 1e-5);
}

TEST_CASE("a contour given twice is no darker, and cancels under evenodd", "[vector]") {
  const Outline box{{1.25, 1.5}, {20.5, 1.5}, {20.5, 17.25}, {1.25, 17.25}};
  const std::string twice = path_data({box, box});
  check_on_all_backends(white_on_black(across_tiles, twice), exact_coverage(across_tiles, box), 1e-6);
  check_on_all_backends(white_on_black(across_tiles, twice, {{"fill-rule", "evenodd"}}),
                        flat_image(across_tiles, grey, {0}), 0);
}

TEST_CASE("triangles that share an edge leave no seam, whichever way they wind", "[vector]") {
  const Corner a{0.3, -9.1}, b{30.2, -4.4}, c{33.7, 18.6}, d{-2.9, 11.5};
  const Outline second = GENERATE_COPY(Outline{a, c, d}, Outline{d, c, a});
  check_on_all_backends(white_on_black(across_tiles, path_data({{a, b, c}, second})),
                        exact_coverage(across_tiles, {a, b, c, d}), 1e-5);
}

TEST_CASE("shapes far smaller than a pixel keep their area", "[vector]") {
  const auto backend = GENERATE(from_range(backends()));
  CAPTURE(backend);
  const auto area = [&](const char* d) { return area_of(backend.render(white_on_black(across_tiles, d))); };
  CHECK(area("M13.3 14.6 h.002 v.001 h-.002z") == Approx(2e-6).epsilon(0.005));
  CHECK(area("M15.99 -.01 l.02 0 0 .02z") == Approx(2e-4).epsilon(0.001));
  CHECK(area("M3.5 3.5 a.01 .01 0 0 0 .02 0 a.01 .01 0 0 0 -.02 0") == Approx(std::numbers::pi * 1e-4).epsilon(0.005));
  // The lobes of a bow tie wind opposite ways, and must not cancel.
  CHECK(area("M5.2 5.2 l.1 .1 v-.1 l-.1 .1z") == Approx(0.005).epsilon(0.001));
}

TEST_CASE("far vertices overflow nothing", "[vector]") {
  const double far = GENERATE(1e3, 1e9, 1e15, 1e38, 1e300);
  CAPTURE(far);
  const Region region{-5, 21, 0, 40, 20};
  check_on_all_backends(white_on_black(region, path_data({{{-far, -far}, {far, far}, {-far, far}}})),
                        exact_coverage(region, {{-99, -99}, {99, 99}, {-99, 99}}), 1e-5);
  check_on_all_backends(white_on_black(region, fmt::format("M0 25.5 H{0} V{0} H0", far)),
                        exact_coverage(region, {{0, 25.5}, {99, 25.5}, {99, 99}, {0, 99}}), 1e-5);
  check_on_all_backends(white_on_black(region, fmt::format("M{0} 0 A{0} {0} 0 0 0 -{0} 0 A{0} {0} 0 0 0 {0} 0", far)),
                        flat_image(region, grey, {1}), 0);
}

TEST_CASE("a part of a vast shape is painted without preparing the rest", "[vector]") {
  const auto backend = GENERATE(from_range(backends()));
  CAPTURE(backend);
  const Node vast = Graph{}.add("contour-fill", {{"d", "M-9e8 -9e8 L9e8 9e8 H-9e8"}});
  const std::int64_t corner = 4096 * 100'000 - 20;
  const Image part = backend.render(vast, {.region = {corner, corner, 0, 40, 40}});
  CHECK(difference(part, [](auto x, auto y, auto, int channel) {
          return channel < 3 || x > y ? 0 : 1 - 0.5 * (x == y);
        }) <= 1e-5);
}

TEST_CASE("coverage is the same for any tiling and region", "[vector]") {
  const auto backend = GENERATE(from_range(backends()));
  CAPTURE(backend);
  const Node node =
      white_on_black(across_tiles, path_data({random_outline(150, across_tiles, 3)}), {{"fill-rule", "evenodd"}});
  const Image whole = backend.render(node);
  CHECK(difference(backend.render(node, {}, 13), whole) == 0);
  CHECK(difference(backend.render(node, {.region = {3, -2, 0, 17, 5}}), whole) == 0);
  CHECK(difference(whole, cpu().render(node)) <= find_op("contour-fill").info.tolerance);
}

}  // namespace
}  // namespace kiln::test
