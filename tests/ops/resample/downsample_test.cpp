#include "tests/ops/resample/mip_model.hpp"
#include "tests/support/catch.hpp"

namespace kiln::test {
namespace {

Node downsampled(const Image& image, const std::vector<Argument>& arguments = {}) {
  return Graph{}.source(image).then("downsample", arguments);
}

TEST_CASE("downsample drops no pixel of an odd line", "[downsample]") {
  const auto backend = GENERATE(from_range(backends_but_plain()));
  const auto bounds = GENERATE(Region{.width = 5, .height = 1}, Region{.width = 1, .height = 5},
                               Region{.width = 1, .height = 1, .depth = 5});
  CAPTURE(backend, to_string(bounds));
  const Image line = make_image(bounds, scalar_data, [](auto x, auto y, auto z, int) { return x + y + z == 4; });

  const std::vector<float> halved = values(backend.render(downsampled(line, {{"axes", "xyz"}})));
  REQUIRE(halved.size() == 2);
  CHECK(halved[0] == 0);
  CHECK(halved[1] == Approx(0.4));
}

TEST_CASE("downsample gives the model's level for any number of channels", "[downsample]") {
  const auto backend = GENERATE(from_range(backends()));
  const int channels = GENERATE(1, 2, 3, 4);
  const auto bounds = GENERATE(Region{-7, 3, 2, 139, 71, 2}, Region{0, 0, 0, 192, 64, 1});
  const Image image = random_image(bounds, {.colours = channels, .light = Light::data});

  MipModel model{image};
  for (int level = 1; level <= 7; ++level) {
    CAPTURE(backend, channels, to_string(bounds), level);
    model.halve(false);
    const Image result = backend.render(downsampled(image, {{"level", level}}));
    REQUIRE(result.info().bounds == model.bounds());
    CHECK(difference(result, model.pattern()) < 1e-6);
  }
}

TEST_CASE("a black and white checkerboard averages to 188, in linear light", "[downsample]") {
  const auto backend = GENERATE(from_range(backends_but_plain()));
  CAPTURE(backend);
  const Format srgb{.light = Light::encoded, .type = SampleType::u8};
  const Image board =
      make_image({.width = 16, .height = 8}, srgb, [](auto x, auto y, auto, int) { return (x + y) % 2; });

  const Image halved = backend.render(downsampled(board), {.format = srgb});
  CHECK(difference(halved, [](auto...) { return 188 / 255.0; }) < 1e-6);
}

TEST_CASE("downsample weights colour by alpha", "[downsample]") {
  const auto backend = GENERATE(from_range(backends_but_plain()));
  CAPTURE(backend);
  const std::array<std::array<double, 4>, 2> pair{{{1, 0, 0, 0.75}, {0, 1, 0, 0.25}}};
  const Image image =
      make_image({.width = 2, .height = 1}, rgba, [&](auto x, auto, auto, int c) { return pair[x][c]; });

  const Image expected = flat_image({.width = 1, .height = 1}, rgba, {0.75f, 0.25f, 0, 0.5f});
  CHECK(difference(backend.render(downsampled(image)), expected) < 1e-6);
}

TEST_CASE("the largest floats and infinity survive averaging", "[downsample]") {
  const auto backend = GENERATE(from_range(backends_but_plain()));
  const float value = GENERATE(std::numeric_limits<float>::lowest(), std::numeric_limits<float>::infinity());
  CAPTURE(backend);
  const Image image = flat_image({.width = 2, .height = 2}, scalar_data, {value});
  CHECK(values(backend.render(downsampled(image))) == std::vector{value});
}

TEST_CASE("a downsampled volume stays where it was in the world", "[downsample]") {
  const Image volume = random_image({2, 0, 0, 10, 7, 4}, scalar_data);
  const Metadata metadata{
      .resolution = {{300, 70}}, .spacing = {{1, 3, 2}}, .to_world = {{0, 3, 0, 100, -1, 0, 0, 50, 0, 0, 2, -8}}};
  const Node node = Graph{}.source(volume.pixels(), metadata).then("downsample", {{"axes", "xyz"}});

  const ImageInfo result = cpu().engine().describe(node);
  CHECK(result.bounds == Region{2, 0, 0, 5, 3, 2});
  CHECK(result.metadata.spacing == std::array<double, 3>{2, 7, 4});
  CHECK(result.metadata.resolution == std::array<double, 2>{300, 70});
  // The corner at (1.5, -0.5, -0.5) lies at (98.5, 48.5, -9) before and after.
  const std::array<double, 12> to_world{0, 7, 0, 102, -2, 0, 0, 51.5, 0, 0, 4, -7};
  for (std::size_t i = 0; i < to_world.size(); ++i) CHECK(result.metadata.to_world.value()[i] == Approx(to_world[i]));
}

TEST_CASE("downsample stops at one pixel", "[downsample]") {
  Engine& engine = cpu().engine();
  const Image image = random_image({.width = 9, .height = 2}, grey);
  CHECK(values(engine.render(downsampled(image, {{"level", 0}}))) == values(image));
  CHECK(engine.describe(downsampled(image, {{"level", 3}})).bounds == Region{.width = 1, .height = 1});
  CHECK_THROWS_WITH(engine.render(downsampled(image, {{"level", 4}, {"id", "tiny"}})),
                    Mentions("tiny") && Mentions("levels 0 to 3"));

  const Image pixel = random_image({.width = 1, .height = 1}, grey);
  CHECK(values(engine.render(downsampled(pixel))) == values(pixel));
}

TEST_CASE("downsample refuses an unbounded input", "[downsample]") {
  CHECK_THROWS_WITH(cpu().engine().describe(Graph{}.add("checkerboard").then("downsample")), Mentions("crop"));
}

}  // namespace
}  // namespace kiln::test
