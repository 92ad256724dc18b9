#include "tests/support/catch.hpp"
#include "tests/support/testing.hpp"

namespace kiln::test {

TEST_CASE("a crop that lies wholly outside the image is not saved", "[crop]") {
  const TemporaryFolder folder;
  const auto save = [&](const Node& node) { cpu().engine().save(node, folder / "out.npy"); };
  const Node picture = Graph{}.source(random_image({0, 0, 0, 8, 6, 1}, rgb));
  const Node outside = picture.then("crop", {{"x", 8}, {"width", 4}, {"height", 4}});
  CHECK_THROWS_WITH(save(outside), Mentions("crop (4x4 at 8,0") && Mentions("outside the image (8x6)"));
  CHECK_THROWS_WITH(save(outside.then("reset-origin").then("resize", {{"width", 2}})), Mentions("outside"));
  const Node volume = Graph{}.source(random_image({0, 0, 0, 8, 6, 3}, scalar_data));
  CHECK_THROWS_WITH(save(volume.then("crop", {{"z", 3}, {"depth", 2}})), Mentions("outside"));
  CHECK_FALSE(std::filesystem::exists(folder / "out.npy"));

  CHECK_NOTHROW(save(picture.then("crop", {{"x", 7}, {"width", 4}, {"height", 4}})));
  CHECK_NOTHROW(save(picture.then("crop", {{"z", 3}, {"depth", 2}})));
  CHECK_NOTHROW(save(picture.then("over", {{"aux", outside}})));
  CHECK_NOTHROW(save(outside.then("over", {{"aux", picture}})));
}

}  // namespace kiln::test
