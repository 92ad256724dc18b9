// Known answers. python/tests/resample_test.py compares random volumes with nibabel.

#include "tests/support/catch.hpp"
#include "tests/support/exact_labels.hpp"

#include <cmath>

namespace kiln::test {
namespace {

Node placed(const Image& pixels, const Metadata& metadata, const Graph& graph = {}) {
  Image image{{pixels.info().bounds, pixels.info().format, metadata}};
  convert(pixels.pixels(), image.pixels());
  return graph.source(image);
}

Image line_of(const std::vector<double>& samples) {
  return make_image({.width = std::ssize(samples), .height = 1}, scalar_data,
                    [&](auto x, auto, auto, int) { return samples[x]; });
}

std::vector<double> moved_by(double x, double y = 0, double z = 0) {
  return {1, 0, 0, x, 0, 1, 0, y, 0, 0, 1, z, 0, 0, 0, 1};
}

TEST_CASE("resample gives SciPy's values along a line, and zero outside it", "[regrid]") {
  const Backend backend = GENERATE(from_range(backends()));
  const std::int64_t tile = GENERATE(0, 2);
  CAPTURE(backend, tile);
  const auto shifted = [&](const char* sampler) {
    const Node line = Graph{}.source(line_of({1, 5, 2, 8, 3}));
    return backend.render(line.then("resample", {{"transform", moved_by(0.5)}, {"sampler", sampler}}), {}, tile);
  };
  CHECK(values(shifted("nearest")) == std::vector<float>{0, 5, 2, 8, 3});
  CHECK(values(shifted("linear")) == std::vector<float>{0, 3, 3.5, 5, 5.5});
  CHECK(difference(shifted("cubic"), line_of({0, 2.97321429, 3.25892857, 5.24107143, 5.52678571})) < 1e-5);
}

TEST_CASE("resample keeps a ramp where it is in the world, through oblique grids in other units", "[regrid]") {
  const Backend backend = GENERATE(from_range(backends()));
  const std::int64_t tile = GENERATE(0, 3);
  CAPTURE(backend, tile);
  using Matrix = std::array<double, 12>;
  const auto ramp = [](const Matrix& m, double unit, double moved) {
    return [=](auto x, auto y, auto z, int) {
      const auto world = [&](int row) { return unit * (m[row] * x + m[row + 1] * y + m[row + 2] * z + m[row + 3]); };
      return world(0) + 2 * world(4) - 3 * (world(8) - moved);
    };
  };
  const Matrix in_mm{0.8, -0.6, 0, 1, 0.6, 0.8, 0, -2, 0, 0, -2, 0};
  const Matrix in_um{300, 0, 0, 500, 0, 240, 180, -1000, 0, -180, 240, 0};
  const Graph graph;
  const Node input = placed(make_image({-9, -8, -7, 19, 18, 17}, scalar_data, ramp(in_mm, 1, 0)),
                            {.unit = "mm", .to_world = in_mm}, graph);
  const Node aux = placed(random_image({-2, 1, 0, 7, 6, 5}, rgba), {.unit = "um", .to_world = in_um}, graph);

  const Image result =
      backend.render(input.then("resample", {{"aux", aux}, {"transform", moved_by(0, 0, 1.5)}}), {}, tile);
  CHECK(result.info().bounds == Region{-2, 1, 0, 7, 6, 5});
  CHECK(result.info().metadata.to_world == in_um);
  CHECK(result.info().metadata.unit == "um");
  CHECK(difference(result, ramp(in_um, 1e-3, 1.5)) < 1e-5);
}

TEST_CASE("a new spacing starts at the first voxel, and labels keep every bit", "[regrid]") {
  const Backend backend = GENERATE(from_range(backends()));
  const std::int64_t tile = GENERATE(0, 2);
  CAPTURE(backend, tile);
  // As floats, these would be signalling NaNs and a subnormal.
  constexpr std::uint32_t a = 0x7f800001, b = 0xff800002, c = 3;
  const Image labels = exact_label_image({0, 0, 4, 1, 1, 3}, {a, b, c});
  const Metadata metadata{.spacing = {{1, 1, 3}}, .to_world = {{1, 0, 0, 0, 0, 1, 0, 0, 0, 0, 3, 7}}, .labels = true};
  const Node finer = placed(labels, metadata).then("resample", {{"spacing", 0.5}});

  const Image result = backend.render(finer, {.format = exact_label_format}, tile);
  CHECK(exact_labels_in(result) == std::vector{a, a, a, b, b, b, b, b, b, c, c, c, c});
  CHECK(result.info().bounds == Region{0, 0, 24, 1, 1, 13});
  CHECK(result.info().metadata.spacing == std::array{0.5, 0.5, 0.5});
  CHECK(result.info().metadata.to_world.value()[11] == Approx(7));
  CHECK(cpu().engine().describe(finer).metadata.labels);
  CHECK_FALSE(cpu().engine().describe(finer.then("resample", {{"sampler", "linear"}})).metadata.labels);
}

TEST_CASE("ties stay ties along a long line", "[regrid]") {
  const Backend backend = GENERATE(from_range(backends()));
  CAPTURE(backend);
  const Image line = make_image({.width = 20000, .height = 1}, scalar_data, [](auto x, auto, auto, int) { return x; });
  const Node finer =
      placed(line, {.spacing = {{0.6, 1, 1}}}).then("resample", {{"spacing", "0.1 1"}, {"sampler", "nearest"}});
  CHECK(difference(backend.render(finer), [](auto x, auto, auto, int) { return (x + 3) / 6; }) == 0);
}

TEST_CASE("a voxel that keeps its place keeps its value beside NaN, also at the border", "[regrid]") {
  const Backend backend = GENERATE(from_range(backends()));
  CAPTURE(backend);
  const Image line = line_of({1, NAN, 2, INFINITY, 3});
  const Node same =
      placed(line, {.to_world = {{0.3, 0.1, 0, 17.1, -0.1, 0.3, 0.2, 3, 0, 0.7, 1.1, -9}}}).then("resample");
  CHECK(difference(backend.render(same), line) == 0);
  const Node nudged = Graph{}.source(line_of({4, 4})).then("resample", {{"transform", moved_by(1e-4, -1e-4, 1e-4)}});
  CHECK(values(backend.render(nudged)) == std::vector<float>{4, 4});
}

TEST_CASE("pages are resampled one by one", "[regrid]") {
  const Image pages =
      make_image({0, 0, 0, 3, 3, 2}, scalar_data, [](auto, auto, auto z, int) { return z == 0 ? NAN : 7; });
  const Node input = placed(pages, {.spacing = {{2, 2, 1}}, .paged = true});
  const Image result = cpu().render(input.then("resample", {{"spacing", "1 1"}, {"sampler", "cubic"}}));
  CHECK(result.info().bounds == Region{0, 0, 0, 5, 5, 2});
  CHECK(difference(result, [](auto, auto, auto z, int) { return z == 0 ? NAN : 7; }) < 1e-6);
}

TEST_CASE("resample says what it lacks", "[regrid]") {
  const Graph graph;
  const auto volume = [&](const Metadata& metadata) {
    return placed(random_image({0, 0, 0, 3, 3, 3}, scalar_data), metadata, graph);
  };
  const Node plain = volume({}), spaced = volume({.spacing = {{1, 1, 1}}, .unit = "mm"});
  const Node pages = volume({.spacing = {{1, 1, 1}}, .paged = true});
  const auto refuses = [](const Node& input, const std::vector<Argument>& arguments, const char* message) {
    CHECK_THROWS_WITH(cpu().engine().describe(input.then("resample", arguments)), Mentions(message));
  };
  refuses(plain, {{"spacing", 2}}, "the input has none: give `load` a spacing");
  refuses(spaced, {{"aux", plain}}, "aux has none");
  refuses(pages, {{"spacing", 2}}, "the distance between slices");
  refuses(pages, {{"aux", spaced}}, "the distance between slices");
  refuses(pages, {{"transform", moved_by(0, 0, 1)}}, "the distance between slices");
  refuses(spaced, {{"aux", volume({.spacing = {{1, 1, 1}}, .unit = "furlong"})}}, "do not convert");
  refuses(spaced, {{"aux", spaced}, {"spacing", 2}}, "two grids");
  refuses(spaced, {{"spacing", 0}}, "positive sizes");
  refuses(spaced, {{"spacing", 1e-12}}, "more than 2^30 voxels");
  refuses(spaced, {{"transform", "1 0 0 1"}}, "16 numbers");
  refuses(spaced, {{"transform", "1 0 0 0  0 1 0 0  0 0 1 0  5 0 0 1"}}, "row by row");
  refuses(spaced, {{"transform", ".1 .2 .3 0  .4 .5 .6 0  .7 .8 .9 0  0 0 0 1"}}, "singular");
  refuses(spaced, {{"transform", moved_by(1e12)}}, "voxels away");
  refuses(volume({.to_world = {{1, 1, 0, 0, 1, 1, 0, 0, 0, 0, 1, 0}}}), {}, "singular");
  refuses(graph.add("color"), {}, "unbounded");

  Report report;
  cpu().render(spaced.then("resample", {{"transform", moved_by(10)}}), {.report = &report});
  REQUIRE(report.warnings.size() == 1);
  CHECK_THAT(report.warnings.front(), Mentions("wholly outside"));
}

}  // namespace
}  // namespace kiln::test
