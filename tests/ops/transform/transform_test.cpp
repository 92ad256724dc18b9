#include "tests/support/catch.hpp"
#include "tests/support/testing.hpp"

#include <algorithm>
#include <cmath>

namespace kiln::test {
namespace {

/// Data whose value at each pixel's centre is `plane_at` that centre. Both interpolating samplers reproduce it.
double plane_at(double x, double y) { return 0.2 + 0.01 * x + 0.004 * y; }

Node sloping_plane(const Region& bounds) {
  return Graph{}.source(make_image(bounds, scalar_data, [&](std::int64_t x, std::int64_t y, std::int64_t, int) {
    return plane_at(static_cast<double>(x - bounds.x) + 0.5, static_cast<double>(y - bounds.y) + 0.5);
  }));
}

Region transformed_bounds(const Node& node) { return cpu().engine().describe(node).bounds; }

}  // namespace

TEST_CASE("each transform has the bounds of its four corners", "[transform]") {
  const Node input = Graph{}.source(random_image({3, 5, 0, 20, 10, 1}, rgba));
  const auto bounds = [&](const char* op, const std::vector<Argument>& arguments) {
    return transformed_bounds(input.then(op, arguments));
  };
  CHECK(bounds("translate", {{"x", 1.5}, {"y", -2}}) == Region{4, 3, 0, 21, 10});
  CHECK(bounds("rotate", {{"degrees", 90}}) == Region{5, -23, 0, 10, 20});
  CHECK(bounds("rotate", {{"degrees", 180}, {"origin-x", 13}, {"origin-y", 10}}) == Region{3, 5, 0, 20, 10});
  CHECK(bounds("rotate-on-center", {{"degrees", 90}}) == Region{5, -3, 0, 10, 20});
  CHECK(bounds("reflect", {{"x", 1}}) == Region{3, -15, 0, 20, 10});
  CHECK(bounds("shear", {{"x", 1}}) == Region{8, 5, 0, 30, 10});
  CHECK(bounds("scale-ratio", {{"x", -2}, {"y", 0.5}}) == Region{-46, 2, 0, 40, 6});
  CHECK(bounds("scale-ratio", {{"x", 0}, {"y", 1}}).empty());
  CHECK(bounds("scale-size", {{"x", 40}, {"y", 30}}) == Region{6, 15, 0, 40, 30});
  CHECK(bounds("scale-size-keepaspect", {{"y", 20}}) == Region{6, 10, 0, 40, 20});
  CHECK(bounds("transform", {{"transform", "matrix(2,0,0,0,2,0,5,6,1)"}}) == Region{11, 16, 0, 40, 20});
  CHECK(bounds("transform", {{"transform", "translate(5 6) scale(2)"}}) == Region{11, 16, 0, 40, 20});
  CHECK(bounds("transform", {{"transform", "matrix(1,0,-0.1,0,1,0,0,0,1)"}, {"near-z", 0.5}}) ==
        Region{4, 7, 0, 6, 23});
  CHECK(bounds("reset-origin", {}) == Region{0, 0, 0, 20, 10});
  CHECK(bounds("translate", {{"x", 1e300}}).empty());
}

TEST_CASE("a rotation samples the input where the geometry says, however far out", "[transform]") {
  const Backend backend = GENERATE(from_range(backends()));
  const std::int64_t far = GENERATE(0, 1'000'000'000);
  const char* sampler = GENERATE("linear", "cubic");
  CAPTURE(backend, far, sampler);
  const Node turned =
      sloping_plane({far, -far, 0, 60, 60, 1})
          .then("rotate", {{"degrees", 30}, {"origin-x", far + 30}, {"origin-y", 30 - far}, {"sampler", sampler}});

  const double cosine = std::sqrt(0.75), sine = 0.5;
  const Image middle = backend.render(turned, {.region = {far + 15, 15 - far, 0, 30, 30, 1}});
  CHECK(difference(middle, [&](std::int64_t x, std::int64_t y, std::int64_t, int) {
          const double i = static_cast<double>(x - far) - 29.5, j = static_cast<double>(y + far) - 29.5;
          return plane_at(30 + cosine * i - sine * j, 30 + sine * i + cosine * j);
        }) < 1e-6);
}

TEST_CASE("perspective divides by w", "[transform]") {
  const Backend backend = GENERATE(from_range(backends()));
  CAPTURE(backend);
  // It takes (u, v) to (u, v) / (1 + u / 50), and reduces the far side sixfold.
  const Node leaning =
      sloping_plane({0, 0, 0, 100, 100, 1}).then("transform", {{"transform", "matrix(1,0,.02,0,1,0,0,0,1)"}});
  const Image part = backend.render(leaning, {.region = {2, 2, 0, 29, 25, 1}});
  CHECK(difference(part, [](std::int64_t x, std::int64_t y, std::int64_t, int) {
          const double i = static_cast<double>(x) + 0.5, j = static_cast<double>(y) + 0.5, w = 1 - i / 50;
          return plane_at(i / w, j / w);
        }) < 1e-6);
}

TEST_CASE("the devices agree on noise that is seen up to its horizon, or from far away", "[transform]") {
  const Backend backend = GENERATE(from_range(backends()));
  const char* sampler = GENERATE("nearest", "linear");
  CAPTURE(backend, sampler);
  const Node noise = Graph{}.source(random_image({0, 0, 0, 300, 200, 1}, rgba));
  const Node floor = noise.then("transform", {{"transform", "matrix(1,0,0,.3,1,.1,0,0,1)"}, {"sampler", sampler}});
  CHECK(difference(backend.render(floor, {}, 16), cpu().render(floor)) < 1e-4);

  const Node endless = noise.then("tile").then("rotate", {{"degrees", 33}, {"sampler", sampler}});
  const RenderOptions far{.region = {30'000'000, -20'000'000, 0, 40, 30, 1}};
  CHECK(difference(backend.render(endless, far), cpu().render(endless, far)) < 1e-4);
}

TEST_CASE("whole-pixel moves, flips and tiles keep their samples", "[transform]") {
  const Backend backend = GENERATE(from_range(backends()));
  CAPTURE(backend);
  const Format bytes = Format::rgba8();
  const Image picture = random_image({0, 0, 0, 9, 5, 1}, bytes);
  const Node input = Graph{}.source(picture);
  const Node moved = input.then("translate", {{"x", -4}, {"y", 7}, {"sampler", "cubic"}});
  CHECK(cpu().engine().describe(moved).format == bytes);
  CHECK(values(backend.render(moved, {.format = bytes})) == values(picture));

  const std::vector<float> all = values(picture);
  const auto at = [&](std::int64_t x, std::int64_t y, int channel) { return all.at((y * 9 + x) * 4 + channel); };
  const Image turned = backend.render(input.then("rotate-on-center", {{"degrees", 90}}), {.format = bytes});
  const Image tiled = backend.render(input.then("tile", {{"offset-x", 9002}, {"offset-y", -1}}),
                                     {.region = {-18, 10, 0, 30, 12, 1}, .format = bytes});
  CHECK(difference(turned, [&](std::int64_t x, std::int64_t y, std::int64_t, int c) { return at(8 - y, x, c); }) <
        1e-7);
  CHECK(difference(tiled, [&](std::int64_t x, std::int64_t y, std::int64_t, int c) {
          return at((x + 25) % 9, (y + 1) % 5, c);
        }) < 1e-7);
}

TEST_CASE("edges fade, unless the edge rule says otherwise", "[transform]") {
  const Node white = Graph{}.source(flat_image({0, 0, 0, 4, 4, 1}, rgb, {1, 1, 1}));
  const auto corner_alpha = [&](const char* rule) {
    return sample(cpu().render(white.then("scale-ratio", {{"x", 2}, {"y", 2}, {"abyss-policy", rule}})), 0, 0, 0, 3);
  };
  CHECK(corner_alpha("none") == Approx(0.75 * 0.75));
  CHECK(corner_alpha("clamp") == Approx(1));
}

TEST_CASE("neighbouring transforms resample once", "[transform]") {
  const Image noise = random_image({0, 0, 0, 32, 32, 1}, rgba);
  const auto reduced = [&] { return Graph{}.source(noise).then("scale-ratio", {{"x", 0.25}, {"y", 0.25}}); };
  const std::vector<Argument> enlarge{{"x", 4}, {"y", 4}};
  const auto loss = [&](const Node& node) { return difference(cpu().render(node), noise); };

  CHECK(loss(reduced().then("scale-ratio", enlarge)) == 0);
  CHECK(loss(reduced()
                 .then("rotate", {{"degrees", 40}})
                 .then("scale-ratio", enlarge)
                 .then("rotate", {{"degrees", -40}})) == 0);
  CHECK(loss(reduced().then("nop").then("scale-ratio", enlarge)) > 0.3);
  CHECK(loss(reduced().then("scale-ratio", {{"x", 4}, {"y", 4}, {"sampler", "nearest"}})) > 0.3);
  // As in GEGL, an op that needs the first as it is keeps them apart, whether or not that op is rendered.
  const Node shared = reduced(), enlarged = shared.then("scale-ratio", enlarge);
  shared.then("invert-linear");
  CHECK(loss(enlarged) > 0.3);
  // A size is that of the image as it arrives.
  CHECK(transformed_bounds(reduced().then("scale-size", {{"x", 16}, {"y", 16}})) == Region{0, 0, 0, 16, 16});
}

TEST_CASE("a transform is the same whether or not the one before it is rendered too", "[transform]") {
  const Node first = Graph{}.source(random_image({0, 0, 0, 16, 16, 1}, rgba)).then("rotate", {{"degrees", 20}});
  const Node second = first.then("scale-ratio", {{"x", 1.5}, {"y", 1.5}});
  const std::vector<Image> both = cpu().engine().render_all({first, second});
  CHECK(values(both[0]) == values(cpu().render(first)));
  CHECK(values(both[1]) == values(cpu().render(second)));
}

TEST_CASE("the cubic sampler draws no dark ring around a highlight, and states how far it can overshoot",
          "[transform]") {
  const Backend backend = GENERATE(from_range(backends()));
  CAPTURE(backend);
  const auto enlarged = [](const Pattern& pattern) {
    return Graph{}
        .source(make_image({0, 0, 0, 12, 12, 1}, scalar_data, pattern))
        .then("scale-ratio", {{"x", 3}, {"y", 3}, {"sampler", "cubic"}, {"abyss-policy", "clamp"}});
  };
  const Node sun = enlarged([](auto x, auto y, auto, int) { return x == 5 && y == 5 ? 100000 : 0.18; });
  CHECK(std::ranges::min(values(backend.render(sun))) == Approx(0.18));

  const Node square = enlarged([](auto x, auto y, auto, int) { return x / 2 == 3 && y / 2 == 3; });
  const float most = std::ranges::max(values(backend.render(square)));
  CHECK(most > 1);
  CHECK(most <= 1 + cpu().engine().describe(square).metadata.overshoot);
}

TEST_CASE("a flip or a quarter turn adds no alpha", "[transform]") {
  const Node photo = Graph{}.source(random_image({0, 0, 0, 4, 3, 1}, Format::rgb8()));
  CHECK(cpu().engine().describe(photo.then("reflect", {{"y", 1}})).format == Format::rgb8());
  CHECK(cpu().engine().describe(photo.then("rotate", {{"degrees", -90}})).format == Format::rgb8());
}

TEST_CASE("a great reduction averages the same samples, and needs little memory", "[transform]") {
  const Backend backend = GENERATE(from_range(backends()));
  CAPTURE(backend);
  const Image small = backend.render(sloping_plane({0, 0, 0, 256, 192, 1}).then("scale-size", {{"x", 4}, {"y", 3}}));
  CHECK(difference(small, [](std::int64_t x, std::int64_t y, std::int64_t, int) {
          return plane_at(static_cast<double>(x) * 64 + 32, static_cast<double>(y) * 64 + 32);
        }) < 1e-6);
  if (backend.name != cpu().name) return;

  // As floats the input would take 6 GB.
  const Node vast =
      Graph{}.add("color", {{"value", "rgb(0.5,0.25,1)"}}).then("crop", {{"width", 20000}, {"height", 20000}});
  const Image dot = Engine{{.device = "cpu", .memory = 32 << 20}}.render(vast.then("scale-size", {{"x", 2}, {"y", 2}}));
  CHECK(sample(dot, 1, 1, 0, 1) == Approx(0.25));
}

TEST_CASE("a matrix that flattens the image leaves it clear", "[transform]") {
  const Node input = Graph{}.source(random_image({0, 0, 0, 8, 8, 1}, rgb));
  const std::vector<float> flat = values(cpu().render(input.then("shear", {{"x", 1}, {"y", 1}})));
  CHECK(flat == std::vector<float>(16 * 16 * 4, 0));
  CHECK_THROWS_WITH(cpu().render(input.then("transform", {{"transform", "scale(1e200) scale(1e200)"}})),
                    Mentions("overflows"));
}

TEST_CASE("what GEGL has and kiln lacks is named as such", "[transform]") {
  const Graph graph;
  CHECK_THROWS_WITH(graph.add("gegl:seamless_clone"), Mentions("GEGL op that kiln does not have"));
  CHECK_THROWS_WITH(graph.add("gegl:rotat"), Mentions("did you mean 'rotate'"));
}

TEST_CASE("a shear places each of thousands of rows", "[transform]") {
  // A kernel's rows are prepared in several tasks. The linear sampler is exact on a ramp.
  const Backend backend = GENERATE(from_range(backends()));
  CAPTURE(backend);
  const Image ramp =
      make_image({0, 0, 0, 12, 2100, 1}, rgba, [](auto x, auto, auto, int c) { return c < 3 ? x / 12.0 : 1; });
  const Image sheared =
      backend.render(Graph{}.source(ramp).then("shear", {{"x", 0.002}}), {.region = {6, 1, 0, 3, 2098, 1}});
  CHECK(difference(sheared, [](auto x, auto y, auto, int c) { return c < 3 ? (x - 0.002 * (y + 0.5)) / 12 : 1; }) <
        1e-5);
}

}  // namespace kiln::test
