// What an engine keeps from one render must not show in the next, once the input has changed.

#include "tests/support/catch.hpp"
#include "tests/support/testing.hpp"

#include <kiln/engine/registry.hpp>

namespace kiln::test {
namespace {

struct ScaledByScan {
  static constexpr OpInfo info{.name = "test:scaled-by-scan",
                               .summary = "Multiplies aux by the input's one pixel, and adds a smaller level.",
                               .aux = Pad::required,
                               .opencl = false};

  static Wire expand(Expansion& node) {
    double factor = 0;
    node.scan(node.input(), scalar_data,
              [&](std::size_t, const ConstPixels& band) { factor = *reinterpret_cast<const float*>(band.data); });
    const Wire scaled = node.add("multiply", {node.aux()}, {{"value", factor}});
    return scaled.with_smaller_levels({node.add_copy(scaled, scalar_data, {0, 0, 0, 1, 1, 1})});
  }
};

const RegisterOp<ScaledByScan> scaled_by_scan;

void set_sample(Image& image, std::int64_t x, float value) {
  *reinterpret_cast<float*>(image.pixels().at(x, 0)) = value;
}

}  // namespace

TEST_CASE("an op that scans one input keeps its other input and its levels, and follows a change", "[tile-cache]") {
  Image factor = flat_image({0, 0, 0, 1, 1, 1}, scalar_data, {2});
  const Graph graph;
  const Node source = graph.source(factor);
  const Node ramp = graph.source(make_image({0, 0, 0, 3, 1, 1}, scalar_data, [](auto x, auto...) { return x + 5; }));
  const Node scaled = source.then("test:scaled-by-scan", {{"aux", ramp}});
  Engine engine{{.device = "cpu", .cache = 1 << 20}};
  const auto check_scaled_by = [&](float by) {
    const std::vector<Image> levels = engine.render_levels(scaled);
    REQUIRE(levels.size() == 2);
    CHECK(values(levels.front()) == std::vector{5 * by, 6 * by, 7 * by});
    CHECK(values(levels.back()) == std::vector{5 * by});
  };
  // This keeps the op's steps but makes no tile, so the first render runs the kept steps.
  engine.describe(scaled);
  check_scaled_by(2);
  set_sample(factor, 0, 3);
  source.changed(factor.info().bounds);
  check_scaled_by(3);
}

TEST_CASE("a change reaches a result along each of two paths", "[tile-cache]") {
  Image image = make_image({0, 0, 0, 64, 1, 1}, scalar_data, [](auto x, auto...) { return x; });
  const Node source = Graph{}.source(image);
  const Node sum = source.then("add", {{"aux", source.then("translate", {{"x", 32}})}});
  Engine engine{{.device = "cpu", .tile = 8, .cache = 1 << 20}};
  engine.render(sum);
  set_sample(image, 3, 1000);
  source.changed({3, 0, 0, 1, 1, 1});
  const Image result = engine.render(sum);
  CHECK(sample(result, 3, 0, 0, 0) == 1000);
  CHECK(sample(result, 35, 0, 0, 0) == 1035);
}

TEST_CASE("a frame brings its own metadata, and bare pixels keep the last", "[frames]") {
  const Image image = random_image({0, 0, 0, 4, 3, 1}, scalar_data);
  const auto frame_in = [&](const char* unit) {
    return cpu().render(Graph{}.source(image.pixels(), {.unit = unit}).then("add"));
  };
  const Node input = Graph{}.source(frame_in("m")), result = input.then("multiply");
  Engine engine{{.device = "cpu"}};
  for (const char* unit : {"mm", "um"}) {
    input.rebind(frame_in(unit));
    CHECK(engine.render(result).info().metadata.unit == unit);
  }
  input.rebind(image.pixels());
  CHECK(engine.render(result).info().metadata.unit == "um");
}

}  // namespace kiln::test
