#include "tests/support/catch.hpp"
#include "tests/support/testing.hpp"

#include <algorithm>
#include <cmath>
#include <numbers>
#include <tuple>

namespace kiln::test {
namespace {

/// Output `index` of a line that is resized from `pixels` to `outputs` by the manual's clamped Lanczos filter.
double lanczos_output(std::int64_t index, std::int64_t pixels, std::int64_t outputs,
                      const std::function<double(std::int64_t)>& line) {
  const auto sinc = [](double t) { return t == 0 ? 1 : std::sin(std::numbers::pi * t) / (std::numbers::pi * t); };
  const double step = static_cast<double>(pixels) / static_cast<double>(outputs);
  double sum = 0, total = 0, least = HUGE_VAL, most = -HUGE_VAL;
  for (std::int64_t i = 0; i < pixels; ++i) {
    const double t =
        std::abs(static_cast<double>(i) + 0.5 - (static_cast<double>(index) + 0.5) * step) / std::max(step, 1.0);
    if (t >= 3) continue;
    const double value = line(i), weight = sinc(t) * sinc(t / 3);
    sum += weight * value;
    total += weight;
    if (t < 1) std::tie(least, most) = std::pair{std::min(least, value), std::max(most, value)};
  }
  return std::clamp(sum / total, least, most);
}

}  // namespace

TEST_CASE("a moderate reduction of a photograph filters its light down and then across", "[resize]") {
  const Backend backend = GENERATE(from_range(backends()));
  CAPTURE(backend);
  // Each side is longer than what a work-group holds at once, and ends in a part of one. The weights repeat.
  const Region bounds{-5, 3, 1, 170, 150, 2};
  const Image photograph = random_image(bounds, {.colours = 3, .light = Light::encoded, .type = SampleType::u8});
  const auto light = [&](std::int64_t x, std::int64_t y, std::int64_t z, int c) {
    const double code = std::to_integer<int>(photograph.pixels().at(x, y, z)[c]) / 255.0;
    return code < 0.04045 ? code / 12.92 : std::pow((code + 0.055) / 1.055, 2.4);
  };
  const Image lower = make_image({-5, 3, 1, 170, 36, 2}, rgb, [&](auto x, auto y, auto z, int c) {
    return lanczos_output(y - 3, 150, 36, [&](std::int64_t i) { return light(x, 3 + i, z, c); });
  });
  const Node resized = Graph{}.source(photograph).then("resize", {{"width", 40}, {"height", 36}});
  CHECK(difference(backend.render(resized), [&](auto x, auto y, auto z, int c) {
          return lanczos_output(x + 5, 170, 40, [&](std::int64_t i) { return sample(lower, i - 5, y, z, c); });
        }) < 2e-6);
}

TEST_CASE("any other resizing filters across and then down", "[resize]") {
  const Backend backend = GENERATE(from_range(backends()));
  CAPTURE(backend);
  const Image image = random_image({0, 0, 0, 400, 20, 1}, scalar_data);
  const Node resized = Graph{}.source(image).then("resize", {{"width", 6}, {"height", 44}});
  CHECK(difference(backend.render(resized), [&](auto x, auto y, auto, int) {
          return lanczos_output(y, 20, 44, [&](std::int64_t row) {
            return lanczos_output(x, 400, 6, [&](std::int64_t column) { return sample(image, column, row, 0, 0); });
          });
        }) < 2e-6);
}

TEST_CASE("the nearest filter picks the pixel under each centre", "[resize]") {
  const Backend backend = GENERATE(from_range(backends()));
  CAPTURE(backend);
  const Image image = random_image({4, -1, 0, 21, 5, 1}, scalar_data);
  const Node resized = Graph{}.source(image).then("resize", {{"width", 7}, {"height", 15}, {"filter", "nearest"}});
  CHECK(difference(backend.render(resized), [&](auto x, auto y, auto, int) {
          return sample(image, 4 + (x - 4) * 3 + 1, (y + 1) / 3 - 1, 0, 0);
        }) == 0);
}

TEST_CASE("resize takes a size, one side, a scale or a box", "[resize]") {
  const Node input = Graph{}.source(random_image({3, -2, 0, 40, 30, 1}, rgb));
  const auto size = [&](const std::vector<Argument>& arguments) {
    const Region bounds = cpu().engine().describe(input.then("resize", arguments)).bounds;
    CHECK((bounds.x == 3 && bounds.y == -2));
    return std::array{bounds.width, bounds.height};
  };
  using Size = std::array<std::int64_t, 2>;
  CHECK(size({{"width", 11}, {"height", 50}}) == Size{11, 50});
  CHECK(size({{"width", 9}}) == Size{9, 7});
  CHECK(size({{"height", 60}}) == Size{80, 60});
  CHECK(size({{"scale", 0.001}}) == Size{1, 1});
  CHECK(size({{"width", 20}, {"height", 20}, {"fit", "inside"}}) == Size{20, 15});
  CHECK(size({{"width", 20}, {"height", 20}, {"fit", "cover"}}) == Size{20, 20});
  CHECK(size({{"width", 99}, {"height", 99}, {"fit", "inside"}, {"enlarge", false}}) == Size{40, 30});
  CHECK_THROWS_WITH(size({{"width", 5}, {"scale", 2}}), Mentions("not both"));
  CHECK_THROWS_WITH(size({{"scale", 1e6}}), Mentions("limit"));
}

TEST_CASE("an enlarged impulse is the filter's main lobe", "[resize]") {
  const Backend backend = GENERATE(from_range(backends()));
  CAPTURE(backend);
  const Node impulse = Graph{}.source(make_image(
      {0, 0, 0, 15, 1, 1}, scalar_data, [](std::int64_t x, std::int64_t, std::int64_t, int) { return x == 7; }));
  // Pixel 22 of 45 lies on the impulse, and each next one a third of a pixel on.
  const auto at_thirds = [&](const char* filter, int thirds) {
    const Node wide = impulse.then("resize", {{"width", 45}, {"height", 1}, {"filter", filter}});
    return sample(backend.render(wide), 22 + thirds, 0, 0, 0);
  };
  // sinc(t) sinc(t / 3) at t = 1/3 is 0.81030, and the six weights there add up to 0.99571.
  CHECK(at_thirds("lanczos", 1) == Approx(0.8138).margin(3e-4));
  CHECK(at_thirds("lanczos", 4) == 0);
  CHECK(at_thirds("cubic", 1) == Approx(7.0 / 9));
  CHECK(at_thirds("cubic", 4) == 0);
  CHECK(at_thirds("mitchell", 0) == Approx(8.0 / 9));
  CHECK(at_thirds("mitchell", 3) == Approx(1.0 / 18));
  CHECK(at_thirds("linear", 2) == Approx(1.0 / 3));
  CHECK(at_thirds("nearest", 1) == 1);
  CHECK(at_thirds("box", 2) == Approx(0).margin(1e-7));
}

TEST_CASE("resize draws no ring around a sun, and keeps the sun above white", "[resize]") {
  const Backend backend = GENERATE(from_range(backends()));
  const Format format = GENERATE(rgb, scalar_data);
  const char* filter = GENERATE("lanczos", "cubic", "mitchell");
  const double scale = GENERATE(0.5, 0.3, 2.0);
  CAPTURE(backend, to_string(format), filter, scale);
  const Image sky = make_image({0, 0, 0, 32, 32, 1}, format,
                               [](auto x, auto y, auto, int) { return x == 15 && y == 15 ? 100000 : 0.18; });
  const Node resized = Graph{}.source(sky).then("resize", {{"scale", scale}, {"filter", filter}});
  const auto [least, most] = std::ranges::minmax(values(backend.render(resized)));
  CHECK(least == Approx(0.18));
  CHECK(most > 1000);
}

TEST_CASE("a resized edge has no line beside it, and is steeper than under the linear filter", "[resize]") {
  const Backend backend = GENERATE(from_range(backends()));
  const double scale = GENERATE(0.5, 2.0);
  CAPTURE(backend, scale);
  const Node edge =
      Graph{}.source(make_image({0, 0, 0, 24, 1, 1}, grey, [](auto x, auto, auto, int) { return x < 12 ? 0.02 : 1; }));
  const auto row = [&](const char* filter) {
    return values(backend.render(edge.then("resize", {{"width", 24 * scale}, {"height", 1}, {"filter", filter}})));
  };
  const std::vector<float> sharp = row("lanczos"), soft = row("linear");
  CHECK(std::ranges::is_sorted(sharp));
  const std::size_t middle = sharp.size() / 2;
  CHECK(sharp[middle] - sharp[middle - 1] > 1.1 * (soft[middle] - soft[middle - 1]));
}

TEST_CASE("a thumbnail is the same whoever else reads its JPEG", "[resize]") {
  const TemporaryFolder folder;
  cpu().engine().save(Graph{}.source(random_image({0, 0, 0, 96, 64, 1}, rgb)), folder / "photo.jpg");
  const Node photo = Graph{}.load(folder / "photo.jpg"), thumbnail = photo.then("resize", {{"width", 12}});
  const std::vector<Image> both = cpu().engine().render_all({photo, thumbnail});
  CHECK(values(both[0]) == values(cpu().render(photo)));
  CHECK(values(both[1]) == values(cpu().render(thumbnail)));
}

TEST_CASE("a reduction keeps coarse waves and removes fine ones", "[resize]") {
  const Backend backend = GENERATE(from_range(backends()));
  const std::int64_t reduction = GENERATE(3, 250);
  CAPTURE(backend, reduction);
  // In cycles per output pixel.
  const auto wave = [](double frequency, double at) { return std::sin(2 * std::numbers::pi * frequency * at); };
  const Image waves =
      make_image({0, 0, 0, 2, 40 * reduction, 1}, scalar_data, [&](std::int64_t, std::int64_t y, std::int64_t, int) {
        const double at = (static_cast<double>(y) + 0.5) / static_cast<double>(reduction);
        return 0.4 * wave(0.05, at) + 0.4 * wave(0.95, at);
      });
  const Image reduced = backend.render(Graph{}.source(waves).then("resize", {{"width", 1}, {"height", 40}}),
                                       {.region = {0, 3, 0, 1, 34, 1}});
  CHECK(difference(reduced, [&](std::int64_t, std::int64_t y, std::int64_t, int) {
          return 0.4 * wave(0.05, static_cast<double>(y) + 0.5);
        }) < 2e-3);
}

TEST_CASE("resize mixes light, and ignores the colour of what is clear", "[resize]") {
  const Image stripes =
      make_image({0, 0, 0, 12, 3, 1}, Format::rgba8(), [](std::int64_t x, std::int64_t, std::int64_t, int c) {
        constexpr double white_black_clear[3][4]{{1, 1, 1, 1}, {0, 0, 0, 1}, {1, 0, 0, 0}};
        return white_black_clear[x % 3][c];
      });
  const Node mixed = Graph{}.source(stripes).then("resize", {{"width", 4}, {"filter", "box"}});
  // Premultiplying takes an alpha of 0 as 2^-16, so that much of the red remains.
  CHECK(difference(cpu().render(mixed, {.format = rgba}),
                   [](std::int64_t, std::int64_t, std::int64_t, int c) { return c == 3 ? 2.0 / 3 : 0.5; }) < 0x1p-16);
}

TEST_CASE("covering a box keeps the middle, and its place in the world", "[resize]") {
  const Image ramp =
      make_image({0, 0, 0, 12, 4, 1}, scalar_data, [](std::int64_t x, std::int64_t, std::int64_t, int) { return x; });
  const Metadata world{.spacing = {{1, 1, 1}}, .to_world = {{1, 0, 0, 0, 0, 1, 0, 0, 0, 0, 1, 0}}};
  Image placed{{ramp.info().bounds, scalar_data, world}};
  convert(ramp.pixels(), placed.pixels());
  const Node square =
      Graph{}.source(placed).then("resize", {{"width", 2}, {"height", 2}, {"fit", "cover"}, {"filter", "box"}});
  CHECK(values(cpu().render(square)) == std::vector{4.5f, 6.5f, 4.5f, 6.5f});
  const Metadata metadata = cpu().engine().describe(square).metadata;
  CHECK(metadata.spacing == std::array{2.0, 2.0, 1.0});
  CHECK(metadata.to_world.value()[3] == 4.5);
}

}  // namespace kiln::test
