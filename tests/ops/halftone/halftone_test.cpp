#include "tests/ops/pattern/generated.hpp"
#include "tests/support/catch.hpp"
#include "tests/support/flat.hpp"

#include <numeric>

namespace kiln::test {
namespace {

const Format encoded_grey{.colours = 1, .light = Light::encoded};

Node plain_grey(const Region& bounds, float value, const Format& format = encoded_grey) {
  return Graph{}.source(flat_image(bounds, format, {value}));
}

Node in_black_and_white(const Node& picture, const char* method) {
  return picture.then("dither",
                      {{"dither-method", method}, {"red-levels", 2}, {"green-levels", 2}, {"blue-levels", 2}});
}

std::vector<float> all_samples(const Node& node) { return values(cpu().render(node)); }

double mean_of(const std::vector<float>& samples) {
  return std::accumulate(samples.begin(), samples.end(), 0.0) / static_cast<double>(samples.size());
}

}  // namespace

TEST_CASE("engrave whitens as many rows of a band as its greys add up to", "[halftone]") {
  // The bands are the rows from -3 to -1, from 0 to 3, and from 4 to 5.
  const auto column = [](float value, bool limit) {
    return all_samples(plain_grey({0, -3, 0, 1, 9, 1}, value).then("engrave", {{"row-height", 4}, {"limit", limit}}));
  };
  CHECK(column(0.6f, false) == std::vector<float>{1, 0, 0, 1, 1, 0, 0, 1, 0});
  CHECK(column(1, false) == std::vector<float>(9, 1));
  CHECK(column(1, true) == std::vector<float>{1, 1, 0, 1, 1, 1, 0, 1, 0});
  CHECK(column(0, true) == std::vector<float>{1, 0, 0, 1, 0, 0, 0, 1, 0});
}

TEST_CASE("newsprint gives GEGL's dots", "[halftone]") {
  const Node printed =
      plain_grey({0, 0, 0, 40, 30, 1}, 0.3f, grey).then("newsprint", {{"pattern", "circle"}, {"period", 6.3}});
  CHECK(largest_gap(row_of(printed, 20, 20, 12), {0, 0.2, 0, 0, 0, 0, 0.2, 1, 1, 1, 0.4, 0}) < 1e-6);
}

TEST_CASE("newsprint's lines cover as much as the tone", "[halftone]") {
  const Node printed = plain_grey({-70, -50, 0, 120, 120, 1}, 0.3f, grey)
                           .then("newsprint", {{"color-model", GENERATE("white-on-black", "black-on-white", "rgb")}});
  CHECK(std::abs(mean_of(all_samples(printed)) - 0.3) < 0.01);
}

TEST_CASE("newsprint needs no black ink for blue, and keeps alpha", "[halftone]") {
  const Node printed = flat(rgba, {0, 0, 1, 0.25f}).then("newsprint", {{"color-model", "cmyk"}});
  CHECK(distance_from(printed, rgba, {0, 0, 1, 0.25}) == 0);
}

TEST_CASE("dither passes the error on to and fro, as worked by hand", "[halftone]") {
  // The first row sees 0.4, 0.55 and 0.231. The second, from the right, sees 0.444, 0.494 and 0.626.
  const Node dithered = in_black_and_white(plain_grey({-1, 5, 0, 3, 2, 1}, 0.4f), "floyd-steinberg");
  CHECK(all_samples(dithered) == std::vector<float>{0, 1, 0, 1, 0, 0});
  CHECK_THROWS_WITH(row_of(generated("color").then("dither"), 0, 0), Mentions("unbounded"));
}

TEST_CASE("dither without grain rounds each channel to its own levels", "[halftone]") {
  const Node rounded =
      flat(encoded_rgba, {0.45f, 0.45f, 1, 0.6f})
          .then("color-reduction", {{"dither-method", "none"}, {"blue-levels", 12}, {"alpha-levels", 3}});
  CHECK(distance_from(rounded, encoded_rgba, {0.4f, 0.5, 1, 0.5}) == 0);
}

TEST_CASE("dither draws GEGL's random numbers", "[halftone]") {
  const Node dithered = in_black_and_white(plain_grey({0, 0, 0, 4, 1, 1}, 128 / 255.0f), "random");
  CHECK(all_samples(dithered) == std::vector<float>{0, 0, 1, 1, 1, 0, 0, 0, 0, 1, 0, 0});
}

TEST_CASE("an ordered dither keeps the mean, and keeps grey if it is covariant", "[halftone]") {
  const std::string method =
      GENERATE("bayer", "add", "add-covariant", "xor", "xor-covariant", "blue-noise", "blue-noise-covariant");
  CAPTURE(method);
  const Node dithered = in_black_and_white(plain_grey({-40, -9, 0, 128, 64, 1}, 0.3f), method.c_str());
  CHECK(std::abs(mean_of(all_samples(dithered)) - 0.3) < 0.015);
  CHECK(channels_of(dithered) == (method == "bayer" || method.ends_with("covariant") ? 1 : 3));
}

TEST_CASE("blue noise spreads its dots evenly", "[halftone]") {
  const float tone = GENERATE(0.1f, 0.5f, 0.9f);
  const Image dots = cpu().render(in_black_and_white(plain_grey({4, 4, 0, 64, 64, 1}, tone), "blue-noise-covariant"));
  std::array<double, 64> counts{};
  for (int y = 0; y < 64; ++y) {
    for (int x = 0; x < 64; ++x) counts.at(y / 8 * 8 + x / 8) += sample(dots, 4 + x, 4 + y, 0, 0);
  }
  double variance = 0;
  for (const double count : counts) variance += std::pow(count - 64 * tone, 2) / 64;
  // The dots of white noise in a block of 64 pixels would be binomial.
  CHECK(variance < 64 * tone * (1 - tone) / 3);
}

}  // namespace kiln::test
