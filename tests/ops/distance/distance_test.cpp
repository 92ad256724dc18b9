#include "tests/support/catch.hpp"
#include "tests/support/testing.hpp"

#include <cmath>

namespace kiln::test {
namespace {

using Point = std::array<std::int64_t, 3>;
using Steps = std::array<double, 3>;

/// Ones, but for these zeros.
Image mask_with(const Region& bounds, const std::vector<Point>& zeros) {
  Image mask = flat_image(bounds, scalar_data, {1});
  for (const auto& [x, y, z] : zeros) *reinterpret_cast<float*>(mask.pixels().at(x, y, z)) = 0;
  return mask;
}

/// The definition, which tries every zero.
Pattern distance_to(const std::vector<Point>& zeros, const Steps& steps = {1, 1, 1}) {
  return [=](std::int64_t x, std::int64_t y, std::int64_t z, int /*channel*/) {
    double least = HUGE_VAL;
    for (const Point& zero : zeros) {
      const double dx = (x - zero[0]) * steps[0], dy = (y - zero[1]) * steps[1], dz = (z - zero[2]) * steps[2];
      least = std::min(least, dx * dx + dy * dy + dz * dz);
    }
    return static_cast<float>(std::sqrt(least));
  };
}

std::vector<Point> scattered_in(const Region& bounds, double share) {
  const Image noise = random_image(bounds, scalar_data);
  std::vector<Point> points;
  for (std::int64_t z = bounds.z; z < bounds.back(); ++z) {
    for (std::int64_t y = bounds.y; y < bounds.bottom(); ++y) {
      for (std::int64_t x = bounds.x; x < bounds.right(); ++x) {
        if (sample(noise, x, y, z, 0) < share) points.push_back({x, y, z});
      }
    }
  }
  return points;
}

Node physical_distance(const Image& mask, const Metadata& metadata) {
  Image described{{mask.info().bounds, mask.info().format, metadata}};
  convert(mask.pixels(), described.pixels());
  return Graph{}.source(described).then("distance", {{"units", "physical"}});
}

}  // namespace

TEST_CASE("distance is the rounded root of the least square, in any tiles", "[distance]") {
  // Each axis comes first once. Lines of over 64 voxels take three rounds of a device's search.
  const auto [bounds, share] = GENERATE(table<Region, double>({{{-3, 2, 1, 70, 9, 11}, 0.002},
                                                               {{0, -40, 0, 67, 75, 1}, 0.001},
                                                               {{5, 0, -9, 9, 1, 80}, 0.01},
                                                               {{0, 0, 0, 13, 12, 7}, 0.4},
                                                               {{4, 4, 0, 1, 100, 1}, 0.03}}));
  CAPTURE(to_string(bounds));
  const std::vector<Point> zeros = scattered_in(bounds, share);
  REQUIRE_FALSE(zeros.empty());
  const Node node = Graph{}.source(mask_with(bounds, zeros)).then("distance");
  const Image expected = make_image(bounds, scalar_data, distance_to(zeros));
  for (const Backend& backend : backends()) {
    CAPTURE(backend);
    CHECK(difference(backend.render(node), expected) == 0);
    CHECK(difference(backend.render(node, {}, 16), expected) == 0);
    const Region corner{bounds.right() - 1, bounds.bottom() - 3, bounds.back() - 1, 1, 3, 1};
    CHECK(difference(backend.render(node, {.region = corner}), expected) == 0);
  }
}

TEST_CASE("distance stays exact where squares outgrow a float, and one word", "[distance]") {
  const Region bounds = GENERATE(Region{0, 0, 0, 12000, 5, 1}, Region{0, 0, 0, 3, 40000, 1});
  const std::vector<Point> zeros{{0, 0, 0}, {bounds.width * 9 / 10, bounds.height * 9 / 10, 0}};
  const Node node = Graph{}.source(mask_with(bounds, zeros)).then("distance");
  const Image expected = make_image(bounds, scalar_data, distance_to(zeros));
  for (const Backend& backend : {cpu(), backends().back()}) {
    CAPTURE(to_string(bounds), backend);
    CHECK(difference(backend.render(node), expected) == 0);
  }
}

TEST_CASE("distance is infinite without a zero, and NaN is no zero", "[distance]") {
  const Backend backend = GENERATE(cpu(), backends().back());
  const auto distances = [&](const Region& bounds, const std::vector<float>& samples) {
    const Image mask = make_image(bounds, scalar_data, [&](auto x, auto...) { return samples[x]; });
    return values(backend.render(Graph{}.source(mask).then("distance")));
  };
  CHECK(distances({0, 0, 0, 1, 1, 1}, {0}) == std::vector<float>{0});
  CHECK(distances({0, 0, 0, 1, 1, 1}, {5}) == std::vector<float>{INFINITY});
  CHECK(distances({0, 0, 0, 2, 10, 9}, {1, -1}) == std::vector<float>(180, INFINITY));
  CHECK(distances({0, 0, 0, 5, 1, 1}, {NAN, -INFINITY, -0.0f, 1e-30f, -2}) == std::vector<float>{2, 1, 0, 1, 2});
}

TEST_CASE("physical distances follow the spacing, and are identical on both devices", "[distance]") {
  const Steps steps = GENERATE(Steps{0.5, 0.5, 2}, Steps{0.1083, 0.1083, 0.29}, Steps{3e-7, -1.1e-7, 2e-5});
  const Region bounds{1, -2, 3, 40, 21, 10};
  const std::vector<Point> zeros = scattered_in(bounds, 0.003);
  const Node node = physical_distance(mask_with(bounds, zeros), {.spacing = steps});
  const Image result = cpu().render(node);
  const Pattern exact = distance_to(zeros, steps);
  const auto error = [&](auto... at) {
    return exact(at...) == 0 ? sample(result, at...) : sample(result, at...) / exact(at...) - 1;
  };
  CHECK(difference(make_image(bounds, scalar_data, error), [](auto...) { return 0; }) < 3e-7);
  CHECK(values(backends().back().render(node)) == values(result));
}

TEST_CASE("distance takes a pixel for zero if it is black or transparent, and gives data", "[distance]") {
  // Black, red, blue, and a white that is transparent.
  const std::vector<std::array<double, 4>> pixels{{0, 0, 0, 1}, {1, 0, 0, 1}, {0, 0, 1, 0.5}, {1, 1, 1, 0}};
  const Image picture = make_image({0, 0, 0, 4, 1, 1}, rgba, [&](auto x, auto, auto, int c) { return pixels[x][c]; });
  const Backend backend = GENERATE(cpu(), backends().back());
  const Image result = backend.render(Graph{}.source(picture).then("distance"));
  CHECK(values(result) == std::vector<float>{0, 1, 1, 0});
  CHECK(result.info().format == scalar_data);
  CHECK(full_scale_of(result.info()) == 0);
}

TEST_CASE("distance says what its input lacks", "[distance]") {
  const auto described = [](const Node& node) { return cpu().engine().describe(node); };
  const Image volume = mask_with({0, 0, 0, 4, 3, 2}, {}), picture = mask_with({0, 0, 0, 4, 3, 1}, {});
  const Metadata pages{.spacing = {{2, 2, 1}}, .paged = true};
  CHECK_THROWS_WITH(described(physical_distance(volume, {.resolution = {{72, 72}}})), Mentions("size of a voxel"));
  CHECK_THROWS_WITH(described(physical_distance(volume, pages)), Mentions("distance between slices"));
  const Metadata layers{.spacing = {{2, 2, 7}}, .layered = true};
  CHECK_THROWS_WITH(described(physical_distance(volume, layers)), Mentions("distance between slices"));
  CHECK(described(physical_distance(picture, pages)).bounds == picture.info().bounds);
  CHECK_THROWS_WITH(described(physical_distance(volume, {.spacing = {{1e-9, 1, 1e3}}})), Mentions("to be exact"));
  CHECK_THROWS_WITH(described(Graph{}.add("color").then("distance")), Mentions("crop it first"));
}

TEST_CASE("distance goes from file to file in less memory than the volume takes", "[distance]") {
  constexpr std::size_t budget = 200 << 10;
  const TemporaryFolder folder;
  const Region bounds{0, 0, 0, 64, 60, 50};
  const std::vector<Point> zeros{{3, 50, 1}, {60, 2, 47}};
  cpu().engine().save(Graph{}.source(mask_with(bounds, zeros)), folder / "in.npy");
  Report report;
  Engine{{.device = "cpu", .memory = budget}}.save(Graph{}.load(folder / "in.npy").then("distance"), folder / "out.npy",
                                                   {}, {.report = &report});
  CHECK(report.peak_host_bytes <= budget);
  CHECK(difference(cpu().render(Graph{}.load(folder / "out.npy")), distance_to(zeros)) == 0);
}

}  // namespace kiln::test
