#include "tests/support/catch.hpp"
#include "tests/support/exact_labels.hpp"

#include <numeric>

namespace kiln::test {
namespace {

using Labels = std::vector<std::uint32_t>;

TEST_CASE("mode takes the commonest label of a block, and the first of a tie", "[downsample]") {
  const Backend backend = GENERATE(from_range(backends()));
  const std::int64_t tile = GENERATE(0, 1);
  CAPTURE(backend, tile);
  // A float holds neither of the first two, and the third has the bits of a NaN.
  constexpr std::uint32_t a = (1 << 25) + 1, b = a + 1, n = 0x7f800001;
  const auto halved = [&](const Region& bounds, const Labels& labels, const char* axes, int level = 1) {
    const Node node =
        Graph{}.source(exact_label_image(bounds, labels)).then("downsample", {{"axes", axes}, {"level", level}});
    return exact_labels_in(backend.render(node, {.format = exact_label_format}, tile));
  };
  // clang-format off
  const Labels picture{a, b,  0, n,  1, 2,  0, 5,
                       b, b,  n, 7,  3, 4,  5, 0};
  // clang-format on
  CHECK(halved({-3, 5, 0, 8, 2, 1}, picture, "xy") == Labels{b, n, 1, 0});
  CHECK(halved({-3, 5, 0, 8, 2, 1}, picture, "xy", 2) == Labels{b, 1});
  // The middle block of an odd side has three pixels.
  const Labels line{1, 2, 3, 4, 4, 5, 6};
  CHECK(halved({0, 0, 0, 7, 1, 1}, line, "xy") == Labels{1, 4, 5});
  CHECK(halved({0, 0, 2, 1, 1, 7}, line, "xyz") == Labels{1, 4, 5});
  const Labels cube{1, 1, 2, 3, 3, 4, 3, 5};
  CHECK(halved({0, 0, 0, 2, 2, 2}, cube, "xyz") == Labels{3});
  CHECK(halved({0, 0, 0, 2, 2, 2}, cube, "xy") == Labels{1, 3});
}

TEST_CASE("nearest takes the pixel under the centre, at every level", "[downsample]") {
  const Backend backend = GENERATE(from_range(backends()));
  CAPTURE(backend);
  const auto levels_of = [&](const Region& bounds) {
    Labels labels(bounds.pixels());
    std::iota(labels.begin(), labels.end(), 0);
    const Node chain =
        Graph{}.source(exact_label_image(bounds, labels)).then("mipmap", {{"filter", "nearest"}, {"axes", "xyz"}});
    std::vector<Labels> levels;
    for (const Image& level : backend.engine().render_levels(chain, {.format = exact_label_format})) {
      levels.push_back(exact_labels_in(level));
    }
    return std::vector(levels.begin() + 1, levels.end());
  };
  CHECK(levels_of({-3, 0, 0, 8, 1, 1}) == std::vector<Labels>{{1, 3, 5, 7}, {2, 6}, {4}});
  CHECK(levels_of({0, 0, 1, 1, 1, 7}) == std::vector<Labels>{{1, 3, 5}, {3}});
}

TEST_CASE("only picked levels are labels, and all filters put a level in one place", "[downsample]") {
  const Metadata metadata{.spacing = {{1, 2, 3}}, .to_world = {{1, 0, 0, 5, 0, 2, 0, 6, 0, 0, 3, 7}}, .labels = true};
  const Image image{{{1, 2, 3, 9, 8, 7}, exact_label_format, metadata}};
  const auto level = [&](const char* filter) {
    return cpu().engine().describe(
        Graph{}.source(image).then("downsample", {{"filter", filter}, {"level", 2}, {"axes", "xyz"}}));
  };
  const ImageInfo mean = level("mean");
  CHECK_FALSE(mean.metadata.labels);
  const ImageInfo picked = level(GENERATE("auto", "nearest", "mode"));
  CHECK(picked.metadata.labels);
  CHECK(picked.format == exact_label_format);
  CHECK(picked.bounds == mean.bounds);
  for (std::size_t i = 0; i < 12; ++i)
    CHECK(picked.metadata.to_world.value()[i] == Approx(mean.metadata.to_world.value()[i]));
}

TEST_CASE("mode compares whole pixels", "[downsample]") {
  const std::array<std::array<double, 3>, 4> colours{{{1, 0, 0}, {1, 1, 0}, {0, 1, 1}, {0, 1, 1}}};
  const Image image = make_image({.width = 2, .height = 2}, Format::rgb8(),
                                 [&](auto x, auto y, auto, int c) { return colours[2 * y + x][c]; });
  const Node halved = Graph{}.source(image).then("downsample", {{"filter", "mode"}});
  CHECK(values(cpu().render(halved, {.format = Format::rgb8()})) == std::vector<float>{0, 1, 1});
}

}  // namespace
}  // namespace kiln::test
