#include "tests/support/catch.hpp"
#include "tests/support/testing.hpp"

#include <algorithm>
#include <cmath>

namespace kiln::test {
namespace {

double voxel_number(std::int64_t x, std::int64_t y, std::int64_t z, int /*channel*/ = 0) {
  return static_cast<double>(x + 20 * y - 400 * z);
}

Node line_along_z(const std::vector<double>& numbers) {
  return Graph{}.source(make_image({0, 0, 0, 1, 1, std::ssize(numbers)}, scalar_data,
                                   [&](auto, auto, auto z, int) { return numbers[z]; }));
}

TEST_CASE("slice takes a plane, whose other axes keep their order and coordinates", "[volume][slice]") {
  const auto backend = GENERATE(from_range(backends()));
  CAPTURE(backend);
  const Node volume = Graph{}.source(make_image({2, -3, 10, 5, 6, 7}, scalar_data, voxel_number));
  const auto check = [&](const std::vector<Argument>& arguments, const Region& bounds, const Pattern& expected) {
    const Image picture = backend.render(volume.then("slice", arguments));
    CHECK(picture.info().bounds == bounds);
    CHECK(difference(picture, expected) == 0);
  };
  check({}, {2, -3, 0, 5, 6}, [](auto x, auto y, auto, int) { return voxel_number(x, y, 13); });
  check({{"axis", "y"}, {"index", -3}}, {2, 10, 0, 5, 7},
        [](auto x, auto z, auto, int) { return voxel_number(x, -3, z); });
  check({{"axis", "x"}, {"index", 6}}, {-3, 10, 0, 6, 7},
        [](auto y, auto z, auto, int) { return voxel_number(6, y, z); });
  CHECK_THROWS_WITH(backend.render(volume.then("slice", {{"index", 17}})), Mentions("z runs from 10 to 16"));
}

TEST_CASE("a slice keeps its samples' type and its place in the world", "[volume][slice]") {
  const Format scaled{.colours = 1, .light = Light::data, .type = SampleType::i16, .scale = 0.5, .offset = 100};
  const Image voxels = make_image({0, 0, 0, 5, 6, 7}, scaled, voxel_number);
  const Metadata placed{.spacing = {{1, 2, 3}}, .to_world = {{-1, 0, 0, 10, 0, 2, 0, 20, 0, 0, 3, 30}}};
  const Node picture = Graph{}.source(voxels.pixels(), placed).then("slice", {{"axis", "x"}, {"index", 4}});
  const ImageInfo info = cpu().engine().describe(picture);
  CHECK(info.format == scaled);
  CHECK(info.metadata.spacing == std::array<double, 3>{2, 3, 1});
  CHECK(info.metadata.to_world == std::array<double, 12>{0, 0, -1, 6, 2, 0, 0, 20, 0, 3, 0, 30});
  CHECK(difference(cpu().render(picture), [](auto y, auto z, auto, int) { return voxel_number(4, y, z); }) == 0);
}

TEST_CASE("project combines the voxels along each axis", "[volume][project]") {
  const auto backend = GENERATE(from_range(backends()));
  CAPTURE(backend);
  // x runs from 2 to 18, y from -3 to 29, and z from 10 to 269, which takes three folds.
  const Node volume = Graph{}.source(make_image({2, -3, 10, 17, 33, 260}, scalar_data, voxel_number));
  const auto error = [&](const char* axis, const char* mode, const std::function<double(int, int)>& expected) {
    return difference(backend.render(volume.then("project", {{"axis", axis}, {"mode", mode}})),
                      [&](auto across, auto down, auto, int) { return expected(across, down); });
  };
  CHECK(error("z", "max", [](int x, int y) { return voxel_number(x, y, 10); }) == 0);
  CHECK(error("z", "min", [](int x, int y) { return voxel_number(x, y, 269); }) == 0);
  CHECK(error("z", "mean", [](int x, int y) { return x + 20 * y - 400 * 139.5; }) < 1e-6);
  CHECK(error("y", "sum", [](int x, int z) { return 33 * voxel_number(x, 13, z); }) == 0);
  CHECK(error("y", "max", [](int x, int z) { return voxel_number(x, 29, z); }) == 0);
  CHECK(error("x", "max", [](int y, int z) { return voxel_number(18, y, z); }) == 0);
  CHECK(error("x", "mean", [](int y, int z) { return voxel_number(10, y, z); }) < 1e-6);
}

TEST_CASE("project passes over NaN for max and min only", "[volume][project]") {
  const auto backend = GENERATE(from_range(backends()));
  CAPTURE(backend);
  const auto projected = [&](const char* mode) {
    return values(backend.render(line_along_z({NAN, -2, -7, NAN}).then("project", {{"mode", mode}}))).front();
  };
  CHECK(projected("max") == -2);
  CHECK(projected("min") == -7);
  CHECK(std::isnan(projected("sum")));
}

TEST_CASE("a view of a compressed volume holds few of its slices at a time", "[volume][slice][project]") {
  const TemporaryFolder folder;
  Image zeros{{{0, 0, 0, 256, 256, 512}, {.colours = 1, .light = Light::data, .type = SampleType::u8}}};
  std::fill_n(zeros.pixels().data, zeros.info().bounds.pixels(), std::byte{});
  cpu().engine().save(Graph{}.source(zeros), folder / "deep.nii.gz");

  Engine frugal{{.device = "cpu", .memory = 8 << 20}};
  for (const char* op : {"slice", "project"}) {
    for (const char* axis : {"x", "y", "z"}) {
      CAPTURE(op, axis);
      const Image view = frugal.render(Graph{}.load(folder / "deep.nii.gz").then(op, {{"axis", axis}}));
      CHECK(difference(view, [](auto...) { return 0; }) == 0);
    }
  }
}

TEST_CASE("window maps a range of data onto encoded grey", "[volume][window]") {
  const auto backend = GENERATE(from_range(backends()));
  CAPTURE(backend);
  const Node data = line_along_z({-1000, -200, 1000, 3000, NAN, INFINITY});
  const auto shown = [&](const Node& node, const std::vector<Argument>& range) {
    const Format bytes{.colours = 1, .light = Light::encoded, .type = SampleType::u8};
    const Image image = cpu().render(Graph{}.source(backend.render(node.then("window", range))), {.format = bytes});
    std::vector<int> levels;
    for (const float level : values(image)) levels.push_back(static_cast<int>(std::lround(level * 255)));
    return levels;
  };
  CHECK(shown(data, {{"low", -400}, {"high", 600}}) == std::vector{0, 51, 255, 255, 0, 255});
  CHECK(shown(data, {{"low", 600}, {"high", -400}}) == std::vector{255, 204, 0, 0, 0, 0});
  CHECK(shown(data, {{"low", 500}}) == std::vector{0, 0, 51, 255, 0, 255});
  CHECK(shown(line_along_z({-1000, -200, 3000, NAN, -INFINITY}), {}) == std::vector{0, 51, 255, 0, 0});
  CHECK(shown(line_along_z({7, 7}), {}) == std::vector{0, 0});
  CHECK_THROWS_WITH(shown(data, {{"low", 1}, {"high", 1}}), Mentions("threshold"));
}

TEST_CASE("window takes its range from the whole input, whatever part is asked for", "[volume][window]") {
  const Format two{.colours = 2, .light = Light::data};
  const Image ramps = make_image({3, -5, 0, 2, 151, 1}, two, [](auto, auto y, auto, int c) { return y + 5 + 50 * c; });
  const Image part = cpu().render(Graph{}.source(ramps).then("window"),
                                  {.region = {3, 45, 0, 1, 1}, .format = Format{.light = Light::encoded}});
  CHECK(values(part) == std::vector<float>{0.25f, 0.5f, 0});
}

TEST_CASE("window shows three channels as a picture of bytes, from the least value up to a given one",
          "[volume][window]") {
  const Image ramps = make_image({0, 0, 0, 9, 1, 1}, {.colours = 3, .light = Light::data},
                                 [](auto x, auto, auto, int c) { return 100 + x + 3 * c; });
  const Image shown =
      cpu().render(Graph{}.source(ramps).then("window", {{"high", 110}}), {.format = Format{.light = Light::encoded}});
  CHECK(difference(shown, [](auto x, auto, auto, int c) { return std::min((x + 3 * c) / 10.0, 1.0); }) < 1e-6);
  CHECK(shown.info().metadata.file_type == SampleType::u8);
}

}  // namespace
}  // namespace kiln::test
