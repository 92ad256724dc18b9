#include "tests/support/catch.hpp"
#include "tests/support/testing.hpp"

namespace kiln::test {

TEST_CASE("a result of too many pixels is refused before any is made", "[engine]") {
  CHECK_THROWS_WITH(cpu().render(Graph{}.add("color"), {.region = {0, 0, 0, 1 << 24, 1 << 24, 1}}),
                    Mentions("2^42 pixels"));
}

TEST_CASE("a region of a computed mip chain is refused, and does not lose the levels in silence", "[engine]") {
  const Node chain = Graph{}.source(random_image({0, 0, 0, 8, 8, 1}, rgb)).then("mipmap");
  CHECK_THROWS_WITH(cpu().engine().render_levels(chain, {.region = {0, 0, 0, 4, 4, 1}}), Mentions("computed whole"));
}

}  // namespace kiln::test
