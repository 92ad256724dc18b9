#include "tests/ops/area_model.hpp"
#include "tests/support/catch.hpp"
#include "tests/support/test_op.hpp"

#include <kiln/engine/stencil_op.hpp>

namespace kiln::test {
namespace {

/// It reaches further to the right and upwards than the other ways, and weighs each offset differently.
struct Lopsided {
  static constexpr OpInfo info{.name = "test:lopsided", .summary = "A weighted sum."};
  static constexpr Param params[]{
      {.name = "radius", .type = ParamType::integer, .initial = 1, .example = 2, .doc = "In x and y."},
      {.name = "slices", .type = ParamType::integer, .initial = 0, .example = 1, .doc = "In z."}};
  static constexpr Edge edge = Edge::mirror;

  template <class F>
  static F channel(Window<F> in, Index<F> radius, Index<F> slices) {
    F sum = 0;
    for (const Index<F> dz : offsets(slices)) {
      for (const Index<F> d : range(-1, radius + 1)) sum += in(d, -d, dz) * (0.25f * d + dz);
    }
    return sum;
  }
};

struct KeepsAlpha : Lopsided {
  static constexpr OpInfo info{.name = "test:lopsided-straight", .summary = "The same on straight colours."};
  static constexpr Alpha alpha = Alpha::straight;
};

struct Guided {
  static constexpr OpInfo info{.name = "test:guided", .summary = "Reads two inputs and its position."};
  static constexpr NamedInput inputs[]{{.name = "input", .doc = "One."}, {.name = "guide", .doc = "Two."}};

  template <class F>
  static Rgba<F> pixel(Window<Rgba<F>> in, Window<Rgba<F>> guide, Position<F> at) {
    return {in(1, 0).b * guide(0, -3).g, in(0, 0).a + guide(2, 0).a, at.x + 100 * at.y + 1000 * at.z, 1};
  }
};

const RegisterStencilOp<Lopsided> lopsided;
const RegisterStencilOp<KeepsAlpha> keeps_alpha;
const RegisterStencilOp<Guided> guided;

Pattern lopsided_model(const Image& image, int radius, int slices) {
  return [=, in = extended(image, "mirror")](auto x, auto y, auto z, int c) {
    double sum = 0;
    for (int dz = -slices; dz <= slices; ++dz) {
      for (int d = -1; d <= radius; ++d) sum += in(x + d, y - d, z + dz, c) * (0.25 * d + dz);
    }
    return sum;
  };
}

}  // namespace

TEST_CASE("a stencil reads the offsets that its formula names, in any tiling", "[stencil]") {
  const Backend backend = GENERATE(from_range(backends()));
  const auto [format, radius, slices] = GENERATE(table<Format, int, int>(
      {{premultiplied_rgba, 1, 0}, {rgb, 3, 0}, {scalar_data, 40, 0}, {{.colours = 2, .light = Light::data}, 2, 1}}));
  const std::int64_t tile = GENERATE(0, 16);
  CAPTURE(backend, to_string(format), radius, slices, tile);
  const Image image = random_image({-5, 3, 1, 37, 35, 3}, format);
  const Node node = Graph{}.source(image).then("test:lopsided", {{"radius", radius}, {"slices", slices}});
  CHECK(difference(backend.render(node, {.format = format}, tile), lopsided_model(image, radius, slices)) < 2e-6);
}

TEST_CASE("a stencil on straight colours keeps alpha", "[stencil]") {
  const Backend backend = GENERATE(from_range(backends()));
  const Image image = random_image({0, 0, 0, 21, 6, 1}, grey_alpha);
  CHECK(difference(filtered(backend, image, "test:lopsided-straight"), [&](auto x, auto y, auto z, int c) {
          return c == 1 ? sample(image, x, y, z, c) : lopsided_model(image, 1, 0)(x, y, z, c);
        }) < 1e-6);
}

TEST_CASE("a stencil has a window for each input, and a picture repeats through a volume", "[stencil]") {
  const Backend backend = GENERATE(from_range(backends()));
  CAPTURE(backend);
  const Image volume = random_image({-2, 1, 0, 19, 7, 3}, rgb, 1), picture = random_image({0, 0, 0, 12, 9, 1}, grey, 2);
  const Graph graph;
  const Image result = backend.render(graph.source(volume).then("test:guided", {{"guide", graph.source(picture)}}));
  CHECK(difference(result, [&](auto x, auto y, auto z, int c) {
          const double product = extended(volume, "clamp")(x + 1, y, z, 2) * extended(picture, "clamp")(x, y - 3, 0, 0);
          return std::array{product, 2.0, static_cast<double>(x + 100 * y + 1000 * z)}.at(c);
        }) < 1e-6);
}

TEST_CASE("a stencil that reads without end is refused", "[stencil]") {
  const Node node =
      Graph{}.source(random_image({0, 0, 0, 2, 2, 1}, grey)).then("test:lopsided", {{"radius", 1e6}, {"slices", 1e6}});
  CHECK_THROWS_WITH(cpu().render(node), Mentions("reads more than 2^24 pixels"));
}

TEST_CASE("a stencil refuses two volumes on different grids", "[stencil]") {
  const Image volume = random_image({0, 0, 0, 4, 4, 3}, scalar_data);
  const Graph graph;
  const auto spaced = [&](double z) { return graph.source(volume.pixels(), {.spacing = std::array{1.0, 1.0, z}}); };
  CHECK_THROWS_WITH(cpu().render(spaced(1).then("test:guided", {{"guide", spaced(2)}})), Mentions("spacing"));
}

TEST_CASE("a stencil reads a second picture whichever slice that lies in", "[stencil]") {
  const Image image = random_image({0, 0, 4, 6, 5, 1}, rgb, 1);
  const Node node = then_test_op(Graph{}.source(image), [](Expansion& expansion) {
    const Wire flat = expansion.add("color", {}, {{"value", "white"}});
    const Wire white = expansion.add_copy(flat, grey, {0, -3, 0, 9, 9, 1});
    return add_stencil(expansion, stencil_of<Guided>(), {{as_it_is(expansion.input()), as_it_is(white)}, rgb});
  });
  const Image result = cpu().render(node);
  CHECK(sample(result, 2, 3, 4, 0) == Approx(sample(image, 3, 3, 4, 2)));
}

TEST_CASE("a stencil keeps the metadata of its first input", "[stencil]") {
  const Image image = random_image({0, 0, 0, 4, 4, 1}, scalar_data);
  const Node source = Graph{}.source(image.pixels(), {.unit = "mm", .full_scale = 4095});
  const Metadata metadata = cpu().engine().describe(source.then("test:lopsided")).metadata;
  CHECK(metadata.unit == "mm");
  CHECK(metadata.full_scale == 4095);
}

TEST_CASE("a stencil refuses computed constants", "[stencil]") {
  const Node node = then_test_op(Graph{}.source(random_image({0, 0, 0, 4, 4, 1}, grey)), [](Expansion& expansion) {
    const Reading image = as_it_is(expansion.input());
    return add_stencil(expansion, stencil_of<Lopsided>(),
                       {.inputs = {image},
                        .format = image.format,
                        .constants = {1, 0},
                        .computed_constants = expansion.add_reduction({Reduction::Fold::range, image})});
  });
  CHECK_THROWS_WITH(cpu().render(node), Mentions("cannot take computed constants"));
}

}  // namespace kiln::test
