#include "tests/ops/area_model.hpp"
#include "tests/support/catch.hpp"
#include "tests/support/test_op.hpp"

#include <kiln/engine/remap_op.hpp>

namespace kiln::test {
namespace {

/// It sums as many pixels to the right as its map says, and keeps alpha.
struct Streak {
  static constexpr OpInfo info{.name = "test:streak", .summary = "A loop of any length.", .aux = Pad::required};
  static constexpr Sampler sampler = Sampler::nearest;

  template <class F>
  static Rgba<F> pixel(Texture<F> in, Rgba<F> lengths, Position<F> to) {
    Rgba<F> sum{};
    for (const Index<F> i : varying_range(lengths.r, 9)) sum = where(i < lengths.r, sum + in({to.x + i, to.y}), sum);
    sum.a = in(to).a;
    return sum;
  }
};

/// Red is the pixel's blue plus its alpha, one and a half slices further on. Alpha is its green.
struct Crossed {
  template <class F>
  static Rgba<F> pixel(Texture<F> in, Position<F> to) {
    const Rgba<F> found = in({to.x, to.y, to.z + 1.5f});
    return {found.b + found.a, 0, 0, found.g};
  }
};

const RegisterRemapOp<Streak> streak;

}  // namespace

TEST_CASE("a Texture is read in a loop whose length differs from pixel to pixel", "[remap]") {
  const Backend backend = GENERATE(from_range(backends()));
  CAPTURE(backend);
  const Region bounds{-5, 3, 0, 37, 4, 1};
  const Image image = random_image(bounds, {.colours = 3, .light = Light::data});
  const auto length = [](auto x, auto y, auto...) { return static_cast<double>((x * x + y) % 13 - 1); };
  const Graph graph;
  const Node node =
      graph.source(image).then("test:streak", {{"aux", graph.source(make_image(bounds, scalar_data, length))}});
  CHECK(difference(backend.render(node, {}, 8), [&, in = extended(image, "clamp")](auto x, auto y, auto z, int c) {
          double sum = 0;
          for (int i = 0; i < std::min(length(x, y), 9.0); ++i) sum += in(x + i, y, z, c);
          return sum;
        }) < 1e-6);
}

TEST_CASE("a part of a remap with a Texture needs only the box around all its samples", "[remap]") {
  const Graph graph;
  const ImageInfo info{{0, 0, 0, 20000, 20000, 1}, scalar_data};
  const Node source = graph.source(info, {});
  const Region part{9000, 5000, 0, 100, 100, 1};
  const auto needed =
      cpu().engine().needs(source.then("test:streak", {{"aux", graph.source(info, {})}}), source, {part});
  REQUIRE(needed.front().size() == 1);
  CHECK(needed.front().front().contains({9000, 5000, 0, 108, 100, 1}));
  CHECK(Region{9000, 5000, 0, 110, 101, 1}.contains(needed.front().front()));
}

TEST_CASE("a Texture shows grey as RGBA, mixes slices, and may give other channels", "[remap]") {
  const Backend backend = GENERATE(from_range(backends()));
  CAPTURE(backend);
  const Image image = random_image({3, -2, 5, 9, 3, 4}, grey);
  const auto crossed = [&](bool averages) {
    return then_test_op(Graph{}.source(image), [averages](Expansion& node) {
      return add_remap(
          node, remap_of<Crossed>(),
          {.image = as_it_is(node.input()), .averages = averages, .volumetric = !averages, .format = grey_alpha});
    });
  };
  CHECK(difference(backend.render(crossed(false)), [in = extended(image, "none")](auto x, auto y, auto z, int c) {
          return (in(x, y, z + 1, 0) + in(x, y, z + 2, 0)) / 2 + (c == 0 ? 1 : 0);
        }) < 1e-6);
  CHECK_THROWS_WITH(cpu().render(crossed(true)), Mentions("only a remap with `source`"));
}

}  // namespace kiln::test
