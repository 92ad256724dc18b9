#include "tests/support/catch.hpp"
#include "tests/support/testing.hpp"

#include <kiln/graph/text.hpp>

#include <numbers>
#include <numeric>

namespace kiln::test {
namespace {

/// A value inside a box, and another around it.
Pattern box_pattern(const Region& box, double inside, double outside) {
  return [=](std::int64_t x, std::int64_t y, std::int64_t, int) {
    return box.contains({x, y, 0, 1, 1}) ? inside : outside;
  };
}

}  // namespace

TEST_CASE("place puts aux where its anchor, margin and width say", "[geometry]") {
  const Graph graph;
  const Region canvas{5, -3, 0, 40, 30, 1};
  const Node photo = graph.source(flat_image(canvas, grey, {0}));
  const Node mark = graph.source(flat_image({100, 100, 0, 8, 4, 1}, grey, {1}));
  const auto check_placed = [&](std::vector<Argument> arguments, const Region& box, double value = 1) {
    arguments.emplace_back("aux", mark);
    const Image result = cpu().render(photo.then("place", arguments));
    CHECK(result.info().bounds == canvas);
    CHECK_FALSE(result.info().format.has_alpha());
    CHECK(difference(result, box_pattern(box, value, 0)) < 1e-6);
  };
  check_placed({}, {37, 23, 0, 8, 4});
  check_placed({{"anchor", "top-left"}, {"margin", 2}, {"opacity", 0.25}}, {7, -1, 0, 8, 4}, 0.25);
  check_placed({{"anchor", "center"}, {"margin", 2}, {"relative-width", 0.5}}, {15, 7, 0, 20, 10});
  check_placed({{"anchor", "right"}, {"relative-margin", 0.1}}, {33, 10, 0, 8, 4});
  check_placed({{"anchor", "top"}, {"margin", -3}}, {21, -3, 0, 8, 1});
  check_placed({{"margin", 500}}, {});
}

TEST_CASE("layers stack up from the last, and a clone is its original", "[geometry]") {
  const TemporaryFolder folder;
  cpu().engine().save(Graph{}.source(flat_image({0, 0, 0, 4, 4, 1}, grey, {1})), folder / "white.png");
  cpu().engine().save(Graph{}.source(flat_image({0, 0, 0, 8, 8, 1}, grey, {0})), folder / "black.png");
  const auto render = [&](const std::string& xml) {
    return cpu().render(read_graph_file(Graph{}, folder.write("layers.xml", xml)), {.format = grey});
  };
  const Image stack = render(R"(<image><stack>
      <layer src='white.png' x='3' y='1' scale='0.5' opacity='0.25'/> <layer/> <layer src='black.png'/>
    </stack></image>)");
  CHECK(stack.info().bounds == Region{0, 0, 0, 8, 8});
  CHECK(difference(stack, box_pattern({3, 1, 0, 2, 2}, 0.25, 0)) < 1e-6);

  const Image cloned = render(R"(<gegl>
      <gegl:over> <gegl:invert/> <gegl:crop width='2' height='3'/> <gegl:clone ref='base'/> </gegl:over>
      <gegl:layer id='base' composite_op='gegl:over' src='black.png'/>
    </gegl>)");
  CHECK(difference(cloned, box_pattern({0, 0, 0, 2, 3}, 1, 0)) < 1e-6);
  CHECK_THROWS_WITH(render("<gegl><layer src='white.png' composite-op='levels'/></gegl>"), Mentions("two images"));
}

TEST_CASE("a stroke covers all that lies within half its width of the path", "[geometry]") {
  const Backend backend = GENERATE(from_range(backends()));
  CAPTURE(backend);
  const auto area = [&](const std::vector<Argument>& arguments) {
    const std::vector<float> all = values(backend.render(Graph{}.add("vector-stroke", arguments)));
    // Black ink has nothing but alpha.
    return std::accumulate(all.begin(), all.end(), 0.0);
  };
  constexpr double disc = std::numbers::pi * 9;
  CHECK(area({{"d", "M-20.3,-5.6 l30,40"}, {"width", 6}}) == Approx(300 + disc).margin(0.5));
  CHECK(area({{"d", "M5,5 L5,5"}, {"width", 6}}) == Approx(disc).margin(0.5));
  CHECK(area({{"d", "M0,0 L10,0 L0,0"}, {"width", 6}, {"transform", "matrix(3,0,0,0,3,0,1,1,1)"}, {"opacity", 0.5}}) ==
        Approx((180 + disc) / 2).margin(0.5));
  CHECK(area({{"d", "M0,0 H20 V20 H0 z"}, {"width", 6}}) == Approx(480 - 36 + disc).margin(0.5));
}

TEST_CASE("a stroke mixes encoded values, and grows its input", "[geometry]") {
  const Node black = Graph{}.source(flat_image({0, 0, 0, 8, 8, 1}, rgb, {0, 0, 0}));
  const Image drawn =
      cpu().render(black.then("vector-stroke", {{"d", "M2,4 L20,4"}, {"color", "white"}, {"opacity", 0.5}}),
                   {.format = Format{.alpha = Alpha::straight, .light = Light::encoded}});
  CHECK(drawn.info().bounds == Region{0, 0, 0, 22, 8});
  CHECK(sample(drawn, 5, 4, 0, 0) == Approx(0.5).margin(1e-4));
  CHECK(sample(drawn, 15, 4, 0, 3) == Approx(0.5));
  CHECK(sample(drawn, 15, 0, 0, 3) == 0);
}

}  // namespace kiln::test
