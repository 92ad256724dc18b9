#include "ops/noise/gegl_random.hpp"
#include "tests/ops/noise/reference_random.hpp"
#include "tests/support/catch.hpp"
#include "tests/support/flat.hpp"

namespace kiln::test {
namespace {

/// Hurls a flat 0.25 with seed 0.
Pattern reference_hurl(const Region& bounds, int colours, double percent, int repeat) {
  return [=](std::int64_t x, std::int64_t y, std::int64_t z, int channel) {
    const std::int64_t row = y + bounds.height * z;
    for (int t = repeat - 1; t >= 0 && channel < colours; --t) {
      const auto n = static_cast<std::uint32_t>(4 * (x + bounds.width * row + t * bounds.pixels()));
      if (100 * reference_fraction(x, row, n) <= percent)
        return reference_fraction(x, row, n + (colours == 1 ? 3 : channel + 1));
    }
    return 0.25f;
  };
}

}  // namespace

TEST_CASE("the random numbers are GEGL's", "[hurl]") {
  const auto bits = [](std::uint32_t seed, int x, int y, int n) {
    std::uint16_t number = 0;
    GeglRandom{seed, 4}.fill_row(x, y, n, {&number, 1});
    return number;
  };
  CHECK(bits(0, 0, 0, 0) == 3292583454U % 65536);
  CHECK(bits(0, 1, 0, 0) == 1549132344U % 65536);
  CHECK(bits(0, 0, 1, 0) == 2604739018U % 65536);
  CHECK(bits(0, 0, 0, 1) == 3158192U % 65536);
  CHECK(bits(1, 10, 20, 3) == 3675761821U % 65536);
  CHECK(bits(170, 5, 5, 5) == 2080162586U % 65536);
  CHECK(bits(12345, -7, -3, 2) == 2195785042U % 65536);
  CHECK(bits(4294967295U, 100, 200, -1) == 2331076700U % 65536);
}

TEST_CASE("noise-hurl starts with GEGL's pixels", "[hurl]") {
  const Backend backend = GENERATE(from_range(backends()));
  const Node hurl = Graph{}
                        .source(flat_image({0, 0, 0, 2, 1, 1}, encoded_rgba, {0, 0, 0, 0.5f}))
                        .then("noise-hurl", {{"pct-random", 100}});
  const std::vector<float> expected{12464.0f / 65535, 55785.0f / 65535, 60959.0f / 65535, 0.5f,
                                    17172.0f / 65535, 57543.0f / 65535, 48965.0f / 65535, 0.5f};
  CHECK(values(backend.render(hurl, {.format = encoded_rgba})) == expected);
}

TEST_CASE("noise-hurl follows its definition bit for bit", "[hurl]") {
  // Rows long enough for the hash to wrap; a counter that wraps within a row; a volume; four channels of data.
  const auto [bounds, format, repeat] = GENERATE(table<Region, Format, int>({
      {{-40, -3, 0, 9001, 5, 1}, encoded_rgba, 1},
      {{0, 536870, 0, 1000, 2, 1}, encoded_rgba, 3},
      {{3, 1, 2, 21, 6, 4}, scalar_data, 2},
      {{0, 536870, 0, 1000, 1, 1}, {.colours = 4, .light = Light::data}, 1},
  }));
  const Node hurl = Graph{}
                        .source(flat_image(bounds, format, {0.25f, 0.25f, 0.25f, 0.25f}))
                        .then("noise-hurl", {{"pct-random", 37.5}, {"repeat", repeat}});
  const Pattern expected = reference_hurl(bounds, format.colours, 37.5, repeat);
  const RenderOptions options{.format = format};
  for (const Backend& backend : backends()) {
    CAPTURE(backend);
    CHECK(difference(backend.render(hurl, options), expected) == 0);
  }
}

TEST_CASE("noise-hurl refuses an unbounded input", "[hurl]") {
  CHECK_THROWS_WITH(cpu().render(Graph{}.add("color").then("noise-hurl")),
                    Mentions("noise-hurl") && Mentions("unbounded"));
}

}  // namespace kiln::test
