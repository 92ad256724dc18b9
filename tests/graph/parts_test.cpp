#include "tests/support/catch.hpp"
#include "tests/support/testing.hpp"

namespace kiln::test {
namespace {

const Region whole_volume{0, 0, 0, 40, 30, 20};

Node wrapping_mean(const Node& source) {
  return source.then("convolve3d", {{"size", "3x1x3"}, {"weights", "1 2 3 4 5 6 7 8 0"}, {"abyss-policy", "loop"}});
}

}  // namespace

TEST_CASE("a region needs its halo, and under loop the far sides but not what lies between", "[parts]") {
  const Node source = Graph{}.source({whole_volume, scalar_data}, {});
  const auto needs =
      Engine{}.needs(wrapping_mean(source), source, {{8, 8, 8, 4, 4, 4}, {0, 0, 8, 4, 4, 4}, {99, 0, 0, 1, 1}});
  CHECK(needs.at(0) == std::vector<Region>{{7, 8, 7, 6, 4, 6}});
  CHECK(needs.at(1) == std::vector<Region>{{39, 0, 7, 1, 4, 6}, {0, 0, 7, 5, 4, 6}});
  CHECK(needs.at(2).empty());
}

TEST_CASE("the parts that a region needs give the pixels that the whole gives", "[parts]") {
  const auto backend = GENERATE(cpu(), backends().back());
  const Region region = GENERATE(Region{0, 0, 0, 4, 4, 4}, Region{9, 7, 3, 11, 8, 7});
  CAPTURE(backend, to_string(region));
  const auto graph_over = [](const Node& source) {
    return wrapping_mean(source.then("noise-hurl").then("downsample", {{"axes", "xyz"}}));
  };
  const Image image = random_image(whole_volume, scalar_data);
  const Node outline = Graph{}.source(image.info(), {});
  const auto needs = backend.engine().needs(graph_over(outline), outline, {region});
  std::vector<ConstPixels> parts;
  for (const Region& box : needs.front()) parts.push_back(image.pixels().part(box));

  const Image from_parts = backend.render(graph_over(Graph{}.source(image.info(), parts)), {.region = region});
  CHECK(difference(from_parts, backend.render(graph_over(Graph{}.source(image)))) == 0);
}

TEST_CASE("what no part holds is zero, and no op may look at all of it", "[parts]") {
  const Image ones = flat_image(whole_volume, scalar_data, {1});
  const Node half = Graph{}.source(ones.info(), {ones.pixels().part({0, 0, 0, 40, 30, 10})});
  CHECK(difference(cpu().render(half), [](auto, auto, auto z, int) { return z < 10 ? 1 : 0; }) == 0);
  CHECK_THROWS_WITH(cpu().render(half.then("window")), Mentions("window: it looks at all of an input"));
  CHECK_NOTHROW(cpu().render(Graph{}.source(ones.info(), {ones.pixels()}).then("window")));
  CHECK_THROWS_WITH(Graph{}.source({{0, 0, 0, 8, 8}, scalar_data}, {ones.pixels()}), Mentions("is no part of 8x8"));
}

}  // namespace kiln::test
