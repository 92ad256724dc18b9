#include "tests/ops/resample/mip_model.hpp"
#include "tests/support/catch.hpp"

#include <cmath>

namespace kiln::test {
namespace {

/// The levels as floats in the image's own light and alpha.
std::vector<Image> chain_of(const Backend& backend, const Image& image, const std::vector<Argument>& arguments = {},
                            std::int64_t tile = 0) {
  const Format& format = image.info().format;
  Report report;
  auto levels =
      backend.engine(tile).render_levels(Graph{}.source(image).then("mipmap", arguments),
                                         {.format = format.working(format.light, format.alpha), .report = &report});
  if (backend.is_opencl() && levels.size() > 1) REQUIRE(report.kernel_launches > 0);
  return levels;
}

void check_chain(const std::vector<Image>& levels, const Image& image, bool volume) {
  CHECK(values(levels.front()) == values(image));
  MipModel model{image};
  for (std::size_t level = 1; level < levels.size(); ++level) {
    CAPTURE(level);
    model.halve(volume);
    REQUIRE(levels[level].info().bounds == model.bounds());
    CHECK(difference(levels[level], model.pattern()) < 1e-6);
  }
  CHECK(model.bounds().pixels() == (volume ? 1 : image.info().bounds.depth));
}

TEST_CASE("every level of a chain matches the model, at even, odd and one-pixel sizes", "[mipmap]") {
  const auto backend = GENERATE(from_range(backends()));
  const auto bounds =
      GENERATE(Region{0, 0, 0, 128, 192}, Region{0, 0, 0, 128, 2}, Region{-5, 9, 0, 127, 255}, Region{0, 0, 0, 1, 300},
               Region{0, 0, 0, 4097, 3}, Region{0, 0, 0, 1, 1}, Region{0, 0, 4, 70, 67, 3});
  CAPTURE(backend, to_string(bounds));
  const Image image = random_image(bounds, premultiplied_rgba);
  check_chain(chain_of(backend, image), image, false);
}

TEST_CASE("a volume's chain halves all three axes", "[mipmap]") {
  const auto backend = GENERATE(from_range(backends_but_plain()));
  const auto bounds = GENERATE(Region{0, 0, 0, 16, 16, 16}, Region{3, -2, 5, 37, 10, 7}, Region{0, 0, 0, 1, 3, 29});
  CAPTURE(backend, to_string(bounds));
  const Image volume = random_image(bounds, scalar_data);
  check_chain(chain_of(backend, volume, {{"axes", "xyz"}}), volume, true);
}

TEST_CASE("no level depends on the tiling", "[mipmap]") {
  const auto backend = GENERATE(from_range(backends()));
  const auto bounds = GENERATE(Region{0, 0, 0, 192, 128}, Region{-5, 9, 0, 127, 255});
  const std::int64_t tile = GENERATE(2, 11);
  CAPTURE(backend, to_string(bounds), tile);
  const Image image = random_image(bounds, premultiplied_rgba);

  const auto whole = chain_of(backend, image), tiled = chain_of(backend, image, {}, tile);
  REQUIRE(tiled.size() == whole.size());
  for (std::size_t level = 0; level < whole.size(); ++level) CHECK(difference(tiled[level], whole[level]) == 0);
}

TEST_CASE("an opaque image stays exactly opaque, and mirroring it mirrors each level", "[mipmap]") {
  const auto backend = GENERATE(from_range(backends_but_plain()));
  CAPTURE(backend);
  const Region bounds{.width = 127, .height = 91};
  const Image noise = random_image(bounds, rgb);
  const auto opaque = [&](bool mirrored) {
    return make_image(bounds, premultiplied_rgba, [&](auto x, auto y, auto, int c) {
      return c == 3 ? 1 : sample(noise, mirrored ? 126 - x : x, mirrored ? 90 - y : y, 0, c);
    });
  };

  const auto levels = chain_of(backend, opaque(false)), mirrored = chain_of(backend, opaque(true));
  for (std::size_t level = 0; level < levels.size(); ++level) {
    const Image& image = levels[level];
    const Region size = image.info().bounds;
    const auto turned = [&](auto x, auto y, auto, int c) {
      return sample(image, size.width - 1 - x, size.height - 1 - y, 0, c);
    };
    const auto with_full_alpha = [&](auto x, auto y, auto, int c) { return c == 3 ? 1 : sample(image, x, y, 0, c); };
    CHECK(difference(mirrored[level], turned) < 1e-6);
    CHECK(difference(image, with_full_alpha) == 0);
  }
}

TEST_CASE("twelve levels take two launches", "[mipmap]") {
  const Backend& device = backends().back();
  Engine& engine = device.engine();
  const Image image = random_image({.width = 4096, .height = 2}, premultiplied_rgba);
  const Node resident = Graph{}.source(engine.render_on_device(Graph{}.source(image), {.format = premultiplied_rgba}));

  Report report;
  CHECK(engine.render_levels_on_device(resident.then("mipmap"), {.format = premultiplied_rgba, .report = &report})
            .size() == 13);
  CHECK(report.kernel_launches == 2);
}

TEST_CASE("a chain can be cut short, but not made longer or processed further", "[mipmap]") {
  const Image image = random_image({.width = 20, .height = 9}, rgb);
  CHECK(chain_of(cpu(), image, {{"levels", 1}}).size() == 1);
  CHECK(chain_of(cpu(), image, {{"levels", 3}}).back().info().bounds == Region{.width = 5, .height = 2});
  CHECK(chain_of(cpu(), image, {{"levels", 5}}).size() == 5);
  CHECK_THROWS_WITH(chain_of(cpu(), image, {{"levels", 6}}), Mentions("mipmap") && Mentions("has 5"));
  CHECK_THROWS_WITH(cpu().engine().describe(Graph{}.source(image).then("mipmap").then("downsample")),
                    Mentions("mip chain"));
}

double coverage(const Image& image, std::int64_t z, float cutoff) {
  const Region& bounds = image.info().bounds;
  double passing = 0;
  for (std::int64_t y = 0; y < bounds.height; ++y) {
    for (std::int64_t x = 0; x < bounds.width; ++x) passing += sample(image, x, y, z, 3) >= cutoff ? 1 : 0;
  }
  return passing / static_cast<double>(bounds.width * bounds.height);
}

TEST_CASE("alpha-cutoff keeps each layer's coverage and colour", "[mipmap]") {
  const auto backend = GENERATE(from_range(backends_but_plain()));
  CAPTURE(backend);
  // A sparse layer, a dense one and an opaque one.
  const Region bounds{.width = 56, .height = 63, .depth = 3};
  const Image noise = random_image(bounds, grey);
  const Image foliage = make_image(bounds, rgba, [&](auto x, auto y, auto z, int c) {
    return c < 3 ? 0.25 * c : std::pow(sample(noise, x, y, z, 0), std::array{3.0, 0.3, 0.0}[z]);
  });

  const auto levels = chain_of(backend, foliage, {{"alpha-cutoff", 0.6}, {"levels", 4}});
  CHECK(values(levels[0]) == values(foliage));
  CHECK(coverage(chain_of(cpu(), foliage)[3], 0, 0.6f) == 0);
  for (std::size_t level = 1; level < levels.size(); ++level) {
    CAPTURE(level);
    for (int z = 0; z < 3; ++z) {
      CHECK(coverage(levels[level], z, 0.6f) == Approx(coverage(foliage, z, 0.6f)).margin(0.02));
      CHECK(sample(levels[level], 1, 2, z, 2) == Approx(0.5));
    }
    CHECK(coverage(levels[level], 2, 1) == 1);
  }
}

TEST_CASE("renormalize gives unit normals in the range of the samples", "[mipmap]") {
  const auto backend = GENERATE(from_range(backends_but_plain()));
  struct Coding {
    SampleType type;
    double zero, unit;
    std::vector<Argument> arguments;
  };
  const auto coding = GENERATE(Coding{SampleType::u8, 127.5, 127.5, {{"renormalize", true}}},
                               Coding{SampleType::f32, 0, 1, {{"renormalize", true}}},
                               Coding{SampleType::f32, 0.5, 0.5, {{"renormalize", true}, {"normal-range", "0 1"}}});
  CAPTURE(backend, coding.zero);
  // The two sides of a ridge, and then two normals that cancel out.
  const std::array<std::array<double, 3>, 4> normals{{{0.6, 0.6, 0.2}, {-0.6, 0.6, 0.6}, {1, -1, 1}, {-1, 1, -1}}};
  const Image map = make_image({.width = 4, .height = 1}, {.light = Light::data, .type = coding.type},
                               [&](auto x, auto, auto, int c) { return coding.zero + coding.unit * normals[x][c]; });

  const Node chain = Graph{}.source(map.pixels(), {.file_type = coding.type}).then("mipmap", coding.arguments);
  const std::vector<float> halved = values(backend.engine().render_levels(chain).at(1));
  const std::array<double, 6> expected{0, 0.6 / std::sqrt(0.52), 0.4 / std::sqrt(0.52), 0, 0, 1};
  for (std::size_t i = 0; i < expected.size(); ++i) {
    CHECK((halved.at(i) - coding.zero) / coding.unit == Approx(expected[i]).margin(1e-5));
  }
}

TEST_CASE("a picture of normals becomes data, with the same samples", "[mipmap]") {
  const Image flat = flat_image({.width = 2, .height = 2}, Format::rgb8(), {0.5, 0.5, 1});
  const auto levels = cpu().engine().render_levels(Graph{}.source(flat).then("mipmap", {{"renormalize", true}}));
  for (const Image& level : levels) {
    CHECK(level.info().format.is_data());
    CHECK(values(level)[0] == Approx(128).margin(0.01));
    CHECK(values(level)[2] == Approx(255).margin(0.01));
  }
}

TEST_CASE("mipmap warns of a setting that its input has no use for", "[mipmap]") {
  const auto argument = GENERATE(Argument{"alpha-cutoff", 0.5}, Argument{"renormalize", true});
  Report report;
  const Node chain = Graph{}.source(random_image({.width = 4, .height = 4}, grey)).then("mipmap", {argument});
  cpu().engine().render_levels(chain, {.report = &report});
  REQUIRE(report.warnings.size() == 1);
  CHECK_THAT(report.warnings[0], Mentions(argument.name + " does nothing"));
}

}  // namespace
}  // namespace kiln::test
