// The files that a pattern names, loaded as the slices of one volume.

#include "tests/ops/io/picture_files.hpp"

namespace kiln::test {

TEST_CASE("a stack refuses a file whose samples mean something else", "[io]") {
  const TemporaryFolder folder;
  folder.write("a.pnm", "P2 2 1 4095 1 2\n");
  const auto [second, cause] = GENERATE(table<std::string, std::string>(
      {{"P2 2 1 1023 1 2\n", "b.pnm: its colour space or scaling"}, {"P3 2 1 4095 1 2 3 4 5 6\n", "must be alike"}}));
  folder.write("b.pnm", second);
  CHECK_THROWS_WITH(cpu().engine().describe(load_node(folder / "*.pnm")), Mentions(cause));
}

TEST_CASE("volumes are not stacked", "[io]") {
  const TemporaryFolder folder;
  for (const char* name : {"a.nrrd", "b.nrrd"})
    save_image(noise_image({0, 0, 0, 5, 3, 2}, data_of(SampleType::u8)), folder / name);
  CHECK_THROWS_WITH(load_image(folder / "*.nrrd"), Mentions("a.nrrd: it has several slices"));
}

TEST_CASE("a stack is not saved over its files if their own notes would be lost", "[io]") {
  const TemporaryFolder folder;
  const Image image = noise_image({.width = 5, .height = 3}, encoded(3));
  for (const std::string number : {"0", "1"}) {
    save_image(image, folder / (number + ".png"), {{"keep-metadata", true}}, {.text = {{"Title", "Slice " + number}}});
  }
  CHECK_THROWS_WITH(save_node(load_node(folder / "*.png"), folder / "{z}.png"), Mentions("files of the stack differ"));
  CHECK(metadata_in(folder / "1.png").text == Notes{{"Title", "Slice 1"}});
}

TEST_CASE("files that are too large to be tiles are stacked band by band", "[io]") {
  const TemporaryFolder folder;
  constexpr std::size_t width = 4096, height = 2100;
  std::string all;
  for (std::size_t z = 0; z < 2; ++z) {
    std::string slice;
    for (std::size_t y = 0; y < height; ++y) slice.append(width, static_cast<char>((y + 100 * z) % 251));
    folder.write(std::to_string(z) + ".pgm", "P5 4096 2100 255\n" + slice);
    all += slice;
  }
  const Image stack = Engine{{.device = "cpu", .memory = 4 << 20}}.render(load_node(folder / "*.pgm"),
                                                                          {.format = data_of(SampleType::u8)});
  REQUIRE(stack.info().bounds == Region{0, 0, 0, width, height, 2});
  CHECK(std::memcmp(stack.pixels().data, all.data(), all.size()) == 0);
}

}  // namespace kiln::test
