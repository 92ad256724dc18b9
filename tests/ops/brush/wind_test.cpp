#include "tests/support/catch.hpp"
#include "tests/support/testing.hpp"

// The expected values are worked by hand. For seed 0 at the origin, GEGL's first two random numbers are 3292583454 and
// 3158192.

namespace kiln::test {
namespace {

/// A row of nine pixels, of which only the first is lit, after the op.
std::vector<float> blown_spark(float light, std::vector<Argument> arguments) {
  const Image spark = make_image({0, 0, 0, 9, 1}, grey, [&](auto x, auto...) { return x == 0 ? light : 0; });
  arguments.insert(arguments.end(), {{"direction", "right"}, {"strength", 2}});
  return values(cpu().render(Graph{}.source(spark).then("wind", arguments)));
}

TEST_CASE("wind draws a fading streak from an edge, and keeps light above white", "[brush]") {
  // The streak is two pixels long. Its colour falls to 1/3 and then 2/9, and each pixel takes two thirds of that.
  CHECK_THAT(blown_spark(27, {}), Catch::Matchers::Approx(std::vector<float>{27, 0, 0, 6, 4, 0, 0, 0, 0}));
}

TEST_CASE("wind starts only at edges of the right kind and contrast", "[brush]") {
  // Grey counts three times towards the threshold of 0.2.
  CHECK(blown_spark(0.06f, {})[3] == 0);
  CHECK(blown_spark(0.07f, {})[3] > 0);
  CHECK(blown_spark(1, {{"edge", "trailing"}})[3] == 0);
}

TEST_CASE("blast repeats the pixel before an edge", "[brush]") {
  CHECK(blown_spark(1, {{"style", "blast"}}) == std::vector<float>{1, 1, 1, 1, 1, 1, 0, 0, 0});
}

TEST_CASE("the lines that blast spares do not depend on the region", "[brush]") {
  const auto backend = GENERATE(from_range(backends()));
  const char* direction = GENERATE("left", "bottom");
  CAPTURE(backend, direction);
  // It spans several blocks of lines.
  const Node blast = Graph{}
                         .source(random_image({-7, 5, 0, 140, 150}, grey))
                         .then("wind", {{"style", "blast"}, {"direction", direction}});
  CHECK(difference(backend.render(blast, {.region = Region{40, 60, 0, 90, 85}}), cpu().render(blast)) == 0);
}

}  // namespace
}  // namespace kiln::test
