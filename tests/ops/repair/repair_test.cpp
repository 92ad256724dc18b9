#include "tests/ops/area_model.hpp"
#include "tests/support/catch.hpp"

// The values in these tests are worked by hand.

namespace kiln::test {

TEST_CASE("antialias softens the steps of a diagonal, and leaves a straight edge alone", "[repair]") {
  const Format encoded{.colours = 1, .light = Light::encoded};
  const Region bounds{0, 0, 0, 8, 8, 1};
  const auto smoothed = [&](const Pattern& pattern) {
    return filtered(cpu(), make_image(bounds, encoded, pattern), "antialias");
  };
  // An edge at 45 degrees cuts one corner of each pixel beside it.
  const Image steep = smoothed([](std::int64_t x, std::int64_t y, auto...) { return x > y; });
  CHECK(sample(steep, 3, 3, 0, 0) == Approx(3.0 / 38));
  CHECK(sample(steep, 4, 3, 0, 0) == Approx(35.0 / 38));
  // One that falls by a row in two columns takes a side too.
  const Image shallow = smoothed([](std::int64_t x, std::int64_t y, auto...) { return x / 2 > y; });
  CHECK(sample(shallow, 5, 2, 0, 0) == Approx(8.0 / 38));
  CHECK(sample(shallow, 4, 2, 0, 0) == 0);
  const Pattern straight = [](std::int64_t x, auto...) { return x > 3; };
  CHECK(difference(smoothed(straight), straight) == 0);
}

TEST_CASE("deinterlace rebuilds one field from the other alone", "[repair]") {
  const bool has_rows = GENERATE(true, false);
  const std::vector<float> lines{8, 100, 2, 200, 4, 300, 16, 400};
  const Image comb = make_image(has_rows ? Region{0, -3, 0, 1, 8, 1} : Region{-3, 0, 0, 8, 1, 1}, scalar_data,
                                [&](std::int64_t x, std::int64_t y, auto...) { return lines.at(x + y + 3); });
  const auto rebuilt = [&](const char* keep, int size) {
    return values(filtered(cpu(), comb, "deinterlace",
                           {{"keep", keep}, {"size", size}, {"orientation", has_rows ? "horizontal" : "vertical"}}));
  };
  CHECK(rebuilt("odd", 1) == std::vector<float>{8, 5, 2, 3, 4, 10, 16, 16});
  CHECK(rebuilt("even", 1) == std::vector<float>{100, 100, 150, 200, 250, 300, 350, 400});
  CHECK(rebuilt("odd", 3).at(3) == Approx((8 + 2 * 2 + 2 * 4 + 16) / 6.0));
  CHECK(rebuilt("odd", 0) == lines);
}

TEST_CASE("deinterlace weights colours by alpha", "[repair]") {
  const std::vector<float> rows{1, 0.75, 9, 1, 0, 0.25};
  const Image comb =
      make_image({0, 0, 0, 1, 3, 1}, grey_alpha,
                 [&](std::int64_t, std::int64_t y, std::int64_t, int channel) { return rows.at(2 * y + channel); });
  CHECK(values(filtered(cpu(), comb, "deinterlace", {{"keep", "odd"}})) ==
        std::vector<float>{1, 0.75, 0.75, 0.5, 0, 0.25});
}

}  // namespace kiln::test
