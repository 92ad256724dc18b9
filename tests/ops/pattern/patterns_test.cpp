#include "tests/ops/pattern/generated.hpp"
#include "tests/support/catch.hpp"

namespace kiln::test {
namespace {

std::vector<float> channel_of(const std::vector<float>& samples, std::size_t channel, std::size_t channels) {
  std::vector<float> picked;
  for (std::size_t i = channel; i < samples.size(); i += channels) picked.push_back(samples[i]);
  return picked;
}

/// The steps for which the orbit of a point stays within the circle of radius 2, out of 8. The palette is a ramp.
double steps_of(const char* fractal, double re, double im, double cx = 0, double cy = 0) {
  const Node node = generated("fractal-explorer", {{"fractaltype", fractal},
                                                   {"iter", 8},
                                                   {"ncolors", 9},
                                                   {"redmode", "none"},
                                                   {"zoom", 1},
                                                   {"shiftx", re},
                                                   {"shifty", im},
                                                   {"cx", cx},
                                                   {"cy", cy}});
  return std::round(row_of(node, 0, 0).front() * 9);
}

}  // namespace

TEST_CASE("grid draws its lines from the offsets on, on both sides of the origin", "[pattern]") {
  const Node grid = generated("grid", {{"x", 4}, {"x-offset", 2147483645}, {"line-width", 2}, {"y-offset", -4}});
  CHECK(channel_of(row_of(grid, -4, 0, 8), 3, 4) == std::vector<float>{0, 1, 1, 0, 0, 1, 1, 0});
  CHECK(channel_of(row_of(grid, -4, -1, 4), 3, 4) == std::vector<float>{1, 1, 1, 1});
}

TEST_CASE("bayer-matrix gives Bayer's published matrix", "[pattern]") {
  const auto ranks = [](const std::vector<Argument>& more, std::int64_t x, std::int64_t y) {
    std::vector<Argument> arguments{{"subdivisions", 2}, {"amplitude", 4}, {"offset", -0.5}};
    arguments.insert(arguments.end(), more.begin(), more.end());
    return row_of(generated("bayer-matrix", arguments), x, y, 4);
  };
  CHECK(ranks({}, 0, 0) == std::vector<float>{0, 8, 2, 10});
  CHECK(ranks({}, -4, -3) == std::vector<float>{12, 4, 14, 6});
  CHECK(ranks({{"x-scale", 2}, {"x-offset", 11}}, 11, 3) == std::vector<float>{15, 15, 7, 7});
  CHECK(ranks({{"rotation", "270"}, {"reflect", true}}, 0, 0) == std::vector<float>{0, 12, 3, 15});
  CHECK(largest_gap(ranks({{"exponent", 1}}, 0, 0), {0, 64, 4, 100}) < 1e-4);
}

TEST_CASE("linear-sinusoid adds two waves, as worked by hand", "[pattern]") {
  CHECK(largest_gap(row_of(generated("linear-sinusoid", {{"x-period", 4}}), 0, 0, 3), {0, 0.25, 0.5}) < 1e-6);
  CHECK(largest_gap(row_of(generated("linear-sinusoid", {{"x-period", 4}}), 0, 64, 3), {0.5, 0.75, 1}) < 1e-6);
  // Two samples half a period apart cancel.
  CHECK(largest_gap(row_of(generated("linear-sinusoid", {{"x-period", 1}, {"supersampling", 2}}), 3, 32), {0.5}) <
        1e-6);
  CHECK(row_of(generated("linear-sinusoid", {{"y-period", 0}}), 9, 9).front() == 0.5f);
}

TEST_CASE("sinus and diffraction-patterns give GEGL's pixels", "[pattern]") {
  CHECK(largest_gap(row_of(generated("sinus"), 10, 20), {0.20003, 0.20003, 0.79997, 1}) < 1e-5);
  CHECK(largest_gap(row_of(generated("diffraction-patterns"), 10, 20), {0.015270, 0.035230, 0.132586}) < 5e-6);
}

TEST_CASE("spiral covers each pixel by the length of its bands", "[pattern]") {
  // By hand: right of the centre, black lies within a quarter of a turn of each multiple of the radius.
  const Node linear = generated("spiral", {{"radius", 5}, {"width", 1}, {"height", 1}});
  CHECK(largest_gap(channel_of(row_of(linear, 0, 0, 6), 0, 4), {0.5, 0.25, 1, 1, 0.25, 0}) < 1e-5);
  // These are GEGL's pixels.
  const Node growing =
      generated("spiral", {{"type", "logarithmic"}, {"radius", 10}, {"base", 1.5}, {"width", 100}, {"height", 80}});
  CHECK(largest_gap(channel_of(row_of(growing, 58, 30, 6), 0, 4), {0.590578, 0, 0, 0, 0.281861, 1}) < 2e-5);
  const Node flat = generated("spiral", {{"type", "logarithmic"}, {"base", 1}, {"balance", 0.5}});
  CHECK(row_of(flat, 40, 7).front() == 0.25f);
}

TEST_CASE("fractal-explorer follows each rule, as worked by hand", "[pattern]") {
  CHECK(steps_of("mandelbrot", -1, 0) == 8);           // -1, 0, -1, ...
  CHECK(steps_of("mandelbrot", 0.5, 0) == 4);          // 0.5, 0.75, 1.06, 1.63, 3.15
  CHECK(steps_of("julia", 1.1, 0) == 2);               // 1.21, 1.46, 2.14
  CHECK(steps_of("spider", 0.5, 0) == 2);              // 0.75, 1.56, 4.5
  CHECK(steps_of("man-o-war", 0.5, 0) == 3);           // 0.75, 1.06, 1.88, 4.58
  CHECK(steps_of("lambda", -0.25, 0, 2) == 1);         // -0.625, -2.03
  CHECK(steps_of("barnsley-1", 1.75, 0, 2.5) == 1);    // 1.875, 2.19
  CHECK(steps_of("barnsley-2", 0, -0.25, 1.25) == 1);  // 1.25 - 0.31i, 2.81 - 0.39i
  CHECK(steps_of("barnsley-3", -1, 0, -1.7) == 2);     // 1.7, 1.89, 2.57
  CHECK(steps_of("sierpinski", 1.125, 0) == 2);        // 1.25, 1.5, 2
}

TEST_CASE("fractal-explorer's smoothing stays within the palette", "[pattern]") {
  const Node far_out = generated("fractal-explorer", {{"useloglog", true}, {"zoom", 1}, {"redmode", "none"}});
  CHECK(row_of(far_out, 1000, 0).front() == 0);
}

}  // namespace kiln::test
