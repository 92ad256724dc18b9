#include "tests/support/catch.hpp"

#include "tests/support/testing.hpp"

#include <cmath>

namespace kiln::test {
namespace {

const Region derived_volume{-15, -11, -10, 31, 23, 21}, far_from_edges{-2, -2, -1, 5, 4, 3};
const Metadata uneven_voxels{.spacing = {{0.5, 1, 2}}};

Node source_with(const Metadata& metadata, const Region& bounds, const Pattern& pattern) {
  Image image{{bounds, scalar_data, metadata}};
  convert(make_image(bounds, scalar_data, pattern).pixels(), image.pixels());
  return Graph{}.source(image);
}

Pattern constant_pattern(double value) {
  return [=](auto...) { return value; };
}

TEST_CASE("gradient-magnitude gives the slope of a ramp", "[derivative]") {
  const Backend backend = GENERATE(cpu(), backends().back());
  const std::int64_t tile = GENERATE(0, 3);
  const auto slope = [&](const Metadata& metadata, const std::vector<Argument>& arguments) {
    const Node ramp =
        source_with(metadata, derived_volume, [](auto x, auto y, auto z, int) { return 2 * x - 3 * y + 6 * z; });
    return backend.render(ramp.then("gradient-magnitude", arguments), {.region = far_from_edges}, tile);
  };
  // The filters are cut off at four standard deviations, which costs a little of the slope.
  constexpr double cut_off = 1e-3;
  CHECK(difference(slope({}, {}), constant_pattern(7)) < cut_off);
  CHECK(difference(slope({.paged = true}, {}), constant_pattern(std::hypot(2, 3))) < cut_off);
  CHECK(difference(slope(uneven_voxels, {{"units", "physical"}}), constant_pattern(std::hypot(4, 3, 3))) < cut_off);
}

TEST_CASE("gradient-magnitude of a flat image is exactly zero, and keeps alpha", "[derivative]") {
  const Node flat = Graph{}.source(flat_image({3, 4, 0, 20, 9, 1}, rgba, {0.3f, 0.7f, 900, 0.5f}));
  const Image result = cpu().render(flat.then("gradient-magnitude"), {.format = rgba});
  CHECK(difference(result, [](auto, auto, auto, int channel) { return channel == 3 ? 0.5 : 0; }) == 0);
}

TEST_CASE("laplacian of a point is that of the Gaussian", "[derivative]") {
  const Backend backend = GENERATE(cpu(), backends().back());
  const std::int64_t tile = GENERATE(0, 3);
  const Node point =
      source_with({}, derived_volume, [](auto x, auto y, auto z, int) { return x == 0 && y == 0 && z == 0; });
  const Image result = backend.render(point.then("laplacian", {{"std-dev", 1}}), {.region = far_from_edges}, tile);
  CHECK(difference(result, [](auto x, auto y, auto z, int) {
          const auto square = static_cast<double>(x * x + y * y + z * z);
          return (square - 3) * std::exp(-square / 2) / std::pow(2 * std::numbers::pi, 1.5);
        }) < 1e-5);
}

TEST_CASE("ridges gives the curvature across a tube in any direction, and nothing for a sheet", "[derivative]") {
  const Backend backend = GENERATE(cpu(), backends().back());
  const std::int64_t tile = GENERATE(0, 3);
  const auto strength = [&](const Region& bounds, const Pattern& pattern) {
    const Node node = source_with({}, bounds, pattern).then("ridges", {{"std-devs", "1.5 1"}});
    return backend.render(node, {.region = intersection(bounds, far_from_edges)}, tile);
  };
  // A blur leaves the curvature of a parabola as it is. These two directions are at right angles, and of length 1.
  const auto u = [](auto x, auto y, auto z) { return static_cast<double>(x + 2 * y + 2 * z) / 3; };
  const auto v = [](auto x, auto y, auto z) { return static_cast<double>(2 * x + y - 2 * z) / 3; };
  const auto parabola = [&](double along_u, double along_v) {
    return [=](auto x, auto y, auto z, int) {
      return -(along_u * std::pow(u(x, y, z), 2) + along_v * std::pow(v(x, y, z), 2)) / 2;
    };
  };
  constexpr double variance = 1.5 * 1.5;
  CHECK(difference(strength(derived_volume, parabola(1, 1)), constant_pattern(variance)) < 1e-4);
  CHECK(difference(strength(derived_volume, parabola(4, 1)), constant_pattern(2 * variance)) < 1e-4);
  CHECK(difference(strength(derived_volume, parabola(-1, -1)), constant_pattern(0)) == 0);
  CHECK(difference(strength(derived_volume, parabola(1, 0)), constant_pattern(0)) < 3e-3);
  // In the plane z = 0, the first direction has a squared length of 5/9.
  const Region picture{-12, -11, 0, 25, 23, 1};
  CHECK(difference(strength(picture, parabola(1, 0)), constant_pattern(variance * 5 / 9)) < 1e-4);
  CHECK(difference(strength(picture, parabola(-1, -1)), constant_pattern(0)) == 0);
}

TEST_CASE("the derivatives refuse a scale that they cannot apply", "[derivative]") {
  const auto describe = [](const Metadata& metadata, const char* op, const std::vector<Argument>& arguments) {
    return cpu().engine().describe(source_with(metadata, far_from_edges, constant_pattern(1)).then(op, arguments));
  };
  CHECK_THROWS_WITH(describe({}, "laplacian", {{"std-dev", 0}}), Mentions("std-dev comes to 0 pixels"));
  CHECK_THROWS_WITH(describe({}, "gradient-magnitude", {{"units", "physical"}}), Mentions("size of a voxel"));
  CHECK_THROWS_WITH(describe(uneven_voxels, "laplacian", {{"units", "physical"}, {"std-dev", 200}}),
                    Mentions("400 pixels along x"));
  CHECK_THROWS_WITH(describe({}, "ridges", {{"std-devs", "1 -2"}}), Mentions("-2 pixels"));
  CHECK_THROWS_WITH(describe({}, "ridges", {{"std-devs", ""}}), Mentions("from 1 to 64 numbers"));
}

}  // namespace
}  // namespace kiln::test
