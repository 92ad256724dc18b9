// The thresholds of random volumes are compared with scikit-image's in python/tests/histogram_test.py.

#include "tests/support/catch.hpp"
#include "tests/support/testing.hpp"

#include <algorithm>
#include <cmath>

namespace kiln::test {
namespace {

Format data_of(SampleType type, int channels = 1) { return {.colours = channels, .light = Light::data, .type = type}; }

/// A row of pixels, whose channels are interleaved in the list.
Node row_of(const std::vector<double>& samples, const Format& format) {
  const Region row{-3, 2, 0, std::ssize(samples) / format.channels(), 1, 1};
  return Graph{}.source(
      make_image(row, format, [&](auto x, auto, auto, int c) { return samples.at((x + 3) * format.channels() + c); }));
}

Node by_method(const Node& input, const char* method = "otsu") { return input.then("threshold", {{"method", method}}); }

std::vector<double> thresholds(const Node& mask) { return cpu().engine().values(mask)["threshold"]; }

TEST_CASE("threshold finds one level on every device and tiling, and reports it", "[histogram][threshold]") {
  const Backend backend = GENERATE(from_range(backends()));
  const std::int64_t tile = GENERATE(0, 37);
  CAPTURE(backend, tile);
  // The two classes are 4096 apart, so they meet in the slots of a GPU's cache. The volume spans two of its groups.
  const auto sample_at = [](auto x, auto y, auto z, int) { return (x + y + z) % 5 == 0 ? 4196 + x % 3 : 100 + y % 7; };
  const Image scan = make_image({2, 1, 4, 66, 41, 2}, data_of(SampleType::u16), sample_at);
  Report report;
  const Image mask = backend.render(by_method(Graph{}.source(scan)), {.report = &report}, tile);
  CHECK(report.nodes.back().values["threshold"] == std::vector{106.0});
  CHECK(difference(mask, [&](auto x, auto y, auto z, int c) { return sample_at(x, y, z, c) > 106; }) == 0);
  CHECK(mask.info().metadata.full_scale == 1);
}

TEST_CASE("each channel of floats has its own threshold, which only finite samples decide", "[histogram][threshold]") {
  const Backend backend = GENERATE(from_range(backends()));
  CAPTURE(backend);
  // The bins are 1 and 2 wide. A threshold is the middle of the last bin of the background.
  const Node mask = by_method(
      row_of({0, -512, 10, 0, 256, -20, NAN, -500, INFINITY, NAN, 250, -INFINITY}, data_of(SampleType::f32, 2)));
  Report report;
  const Image found = backend.render(mask, {.report = &report});
  CHECK(values(found) == std::vector<float>{0, 0, 0, 1, 1, 1, 0, 0, 1, 0, 1, 0});
  CHECK(report.nodes.back().values["threshold"] == std::vector{10.5, -499.0});
}

TEST_CASE("the methods of threshold follow their definitions", "[histogram][threshold]") {
  const SampleType type = GENERATE(SampleType::u8, SampleType::i8, SampleType::i16, SampleType::u32, SampleType::i32);
  CAPTURE(to_string(type));
  // Li's classes have the means 1 and 9 above the least sample.
  CHECK(thresholds(by_method(row_of({20, 22, 28, 30}, data_of(type)), "li"))[0] == Approx(20 + 8 / std::log(9)));
  // The line falls from 6 at the peak to 0 at the end of the tail, and passes 3 above the count of the third bin.
  const std::vector<double> peak_and_tail{0, 0, 0, 0, 0, 0, 1, 1, 1, 1, 2, 3, 4, 5, 6};
  CHECK(thresholds(by_method(row_of(peak_and_tail, data_of(type)), "triangle")) == std::vector{2.0});
  std::vector<double> mirrored;
  mirrored.reserve(peak_and_tail.size());
  for (const double sample : peak_and_tail) mirrored.push_back(100 - sample);
  CHECK(thresholds(by_method(row_of(mirrored, data_of(type)), "triangle")) == std::vector{98.0});
  CHECK(thresholds(by_method(row_of({1, 2, 3, 9, 10, 11, 12}, data_of(type)))) == std::vector{3.0});
}

TEST_CASE("threshold finds nothing in a flat image, or in one without numbers", "[histogram][threshold]") {
  const char* method = GENERATE("otsu", "li", "triangle");
  const Node flat = by_method(row_of({-2.5, -2.5, NAN}, scalar_data), method);
  CHECK(thresholds(flat) == std::vector{-2.5});
  CHECK(values(cpu().render(flat)) == std::vector<float>{0, 0, 0});
  const Node blank = by_method(row_of({NAN, INFINITY}, scalar_data), method);
  CHECK(std::isnan(thresholds(blank).at(0)));
  CHECK(values(cpu().render(blank)) == std::vector<float>{0, 0});
  CHECK(std::isnan(thresholds(by_method(row_of({}, scalar_data), method)).at(0)));
}

TEST_CASE("threshold splits floats of any size", "[histogram][threshold]") {
  const char* method = GENERATE("otsu", "li", "triangle");
  const double size = GENERATE(3e38, 1e-30);
  CAPTURE(method, size);
  const Node mask = by_method(row_of({-size, -size, -size, size}, scalar_data), method);
  CHECK(values(cpu().render(mask)) == std::vector<float>{0, 0, 0, 1});
}

TEST_CASE("threshold splits a picture between its codes, and does not count clear pixels", "[histogram][threshold]") {
  const Format bytes{.colours = 1, .alpha = Alpha::straight, .light = Light::encoded, .type = SampleType::u8};
  const int code = GENERATE(range(100, 110));
  const Node mask = by_method(row_of({code / 255.0, 1, (code + 1) / 255.0, 1, 0, 0}, bytes));
  CHECK(thresholds(mask).at(0) * 255 == Approx(code));
  CHECK(values(cpu().render(mask)) == std::vector<float>{0, 1, 1, 1, 0, 0});
}

TEST_CASE("threshold refuses a method beside a level, and an input without edges", "[histogram][threshold]") {
  const Node input = row_of({1, 2}, scalar_data);
  CHECK_THROWS_WITH(cpu().render(input.then("threshold", {{"method", "li"}, {"value", 1}})), Mentions("neither value"));
  CHECK_THROWS_WITH(cpu().render(input.then("threshold", {{"method", "li"}, {"aux", input}})), Mentions("nor aux"));
  CHECK_THROWS_WITH(cpu().engine().describe(by_method(input.then("tile"))), Mentions("crop"));
}

TEST_CASE("window goes between percentiles, and reports them", "[histogram][window]") {
  const Backend backend = GENERATE(from_range(backends()));
  const std::int64_t tile = GENERATE(0, 3);
  CAPTURE(backend, tile);
  const Node scan = row_of({60000, 100, 400, 0, 300, 200}, data_of(SampleType::u16));
  Report report;
  const Image shown =
      backend.render(scan.then("window", {{"low-percentile", 20}, {"high-percentile", 70}}),
                     {.format = Format{.colours = 1, .light = Light::encoded}, .report = &report}, tile);
  CHECK(report.nodes.back().values == ValueTable{{{"low", {100}}, {"high", {350}}}});
  CHECK(difference(shown, [](auto x, auto...) { return std::array{1.0, 0.0, 1.0, 0.0, 0.8, 0.4}.at(x + 3); }) < 1e-6);
}

TEST_CASE("window pools its channels, and mixes a percentile with the other kinds of end", "[histogram][window]") {
  const Node scan = row_of({0, 65535, 10, NAN, 20, 30}, data_of(SampleType::f32, 2));
  const auto ends = [&](const std::vector<Argument>& given) {
    return cpu().engine().values(scan.then("window", given));
  };
  CHECK(ends({{"low-percentile", 50}}) == ValueTable{{{"low", {20}}, {"high", {65535}}}});
  CHECK(ends({{"low", -5}, {"high-percentile", 75}}) == ValueTable{{{"low", {-5}}, {"high", {30}}}});
  CHECK_THROWS_WITH(ends({{"low", 1}, {"low-percentile", 1}}), Mentions("not both"));
  CHECK_THROWS_WITH(ends({{"low-percentile", 60}, {"high-percentile", 40}}), Mentions("below"));
}

TEST_CASE("window shows what lies above two equal percentiles", "[histogram][window]") {
  const Node sparse = row_of({0, 0, 9, 0, 0}, scalar_data).then("window", {{"high-percentile", 50}});
  CHECK(values(cpu().render(sparse)) == std::vector<float>{0, 0, 1, 0, 0});
}

}  // namespace
}  // namespace kiln::test
