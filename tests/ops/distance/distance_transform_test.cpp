#include "tests/ops/area_model.hpp"
#include "tests/support/catch.hpp"

#include <cmath>

namespace kiln::test {
namespace {

double length_by(const std::string& metric, std::int64_t dx, std::int64_t dy) {
  if (metric == "euclidean") return std::hypot(dx, dy);
  return static_cast<double>(metric == "manhattan" ? std::abs(dx) + std::abs(dy)
                                                   : std::max(std::abs(dx), std::abs(dy)));
}

}  // namespace

TEST_CASE("distance-transform finds the nearest dark pixel by each metric", "[distance]") {
  const std::string metric = GENERATE("euclidean", "manhattan", "chebyshev");
  const double threshold = GENERATE(0.001, 0.05);
  const Backend backend = GENERATE(cpu(), backends().back());
  CAPTURE(metric, threshold, backend);
  // Columns of over 64 pixels take three rounds of a device's search.
  const Region bounds{-4, 3, 0, 37, 75, 1};
  const Image noise = random_image(bounds, grey);
  std::vector<std::array<std::int64_t, 2>> dark;
  for (std::int64_t y = bounds.y; y < bounds.bottom(); ++y) {
    for (std::int64_t x = bounds.x; x < bounds.right(); ++x) {
      if (sample(noise, x, y, 0, 0) <= threshold) dark.push_back({x, y});
    }
  }
  REQUIRE(!dark.empty());
  const Image distances =
      filtered(backend, noise, "distance-transform",
               {{"metric", metric}, {"threshold-lo", threshold}, {"edge-handling", "above"}, {"normalize", false}});
  CHECK(difference(distances, [&](std::int64_t x, std::int64_t y, auto...) {
          double least = HUGE_VAL;
          for (const auto& [u, v] : dark) least = std::min(least, length_by(metric, x - u, y - v));
          return least;
        }) < 1e-7);
}

TEST_CASE("distance-transform gives values worked by hand at the edges, and for several thresholds", "[distance]") {
  const auto row_for = [](const std::vector<Argument>& arguments) {
    const Image ramp = make_image({2, 1, 3, 4, 1, 1}, grey, [](std::int64_t x, auto...) { return 0.25 * x - 0.375; });
    return values(filtered(cpu(), ramp, "distance-transform", arguments));
  };
  CHECK(row_for({{"normalize", false}}) == std::vector<float>{1, 1, 1, 1});
  // Without any dark pixel, the distance is the width plus the height.
  CHECK(row_for({{"normalize", false}, {"edge-handling", "above"}}) == std::vector<float>{5, 5, 5, 5});
  // The thresholds are 1/4, 1/2 and 3/4, and the sums of their distances are 0, 1, 3 and 6.
  CHECK_THAT(row_for({{"normalize", false}, {"edge-handling", "above"}, {"averaging", 3}}),
             Catch::Matchers::Approx(std::vector<float>{0, 1.0f / 3, 1, 2}));
  CHECK_THAT(row_for({{"edge-handling", "above"}, {"averaging", 3}}),
             Catch::Matchers::Approx(std::vector<float>{0, 1.0f / 6, 0.5f, 1}));
}

TEST_CASE("distance-transform measures and normalises each slice by itself", "[distance]") {
  // The zero is at the start of the first slice, and in the middle of the second.
  const Image volume =
      make_image({0, 0, 5, 5, 1, 2}, scalar_data,
                 [](std::int64_t x, std::int64_t, std::int64_t z, int) { return x == 2 * (z - 5) ? 0 : 1; });
  CHECK(values(filtered(cpu(), volume, "distance-transform", {{"edge-handling", "above"}})) ==
        std::vector<float>{0, 0.25, 0.5, 0.75, 1, 1, 0.5, 0, 0.5, 1});
  CHECK_THROWS_WITH(described(volume, "distance-transform", {{"averaging", 2}}), Mentions("needs a picture"));
}

}  // namespace kiln::test
