#include "tests/ops/io/picture_files.hpp"

namespace kiln::test {
namespace {

using namespace std::string_literals;

Image radiance_image(const std::string& size, const std::string& pixels) {
  const TemporaryFolder folder;
  return load_image(
      folder.write("light", "#?RGBE\r\n# made by hand\nFORMAT=32-bit_rle_rgbe\n\n" + size + '\n' + pixels));
}

std::vector<float> reds_of(const Image& image) {
  std::vector<float> reds;
  const auto all = samples<float>(image);
  for (std::size_t i = 0; i < all.size(); i += 3) reds.push_back(all[i]);
  return reds;
}

}  // namespace

TEST_CASE("Radiance rows are read flat, and in both kinds of runs", "[io][radiance]") {
  CHECK(samples<float>(radiance_image("-Y 1 +X 2", "\x80\x40\0\x81\xff\xff\xff\0"s)) ==
        std::vector<float>{1, 0.5f, 0, 0, 0, 0});
  CHECK(reds_of(radiance_image("-Y 1 +X 259", "\x80\0\0\x82\1\1\1\2\1\1\1\1"s)) == std::vector<float>(259, 2));
  CHECK(reds_of(radiance_image("-Y 1 +X 8", "\2\2\0\x08\x86\x80\2\x40\x20\x88\0\x88\0\x88\x81"s)) ==
        std::vector<float>{1, 1, 1, 1, 1, 1, 0.5f, 0.25f});
}

TEST_CASE("a Radiance picture is turned as its axes say", "[io][radiance]") {
  const auto pixels = "\1\0\0\x88\2\0\0\x88\3\0\0\x88\4\0\0\x88"s;
  CHECK(reds_of(radiance_image("+Y 2 +X 2", pixels)) == std::vector<float>{3, 4, 1, 2});
  CHECK(reds_of(radiance_image("+X 2 +Y 2", pixels)) == std::vector<float>{2, 4, 1, 3});
  CHECK(reds_of(radiance_image("-X 2 -Y 2", pixels)) == std::vector<float>{3, 1, 4, 2});
}

TEST_CASE("Radiance keeps a pixel to half a step of its largest channel, and then exactly", "[io][radiance]") {
  const TemporaryFolder folder;
  const Image image = make_image({.width = GENERATE(5, 400), .height = 3}, rgb, [](auto x, auto y, auto, int) {
    return std::exp2(x < 150 ? 0.999 * y : (x - 150) / 9.0);
  });
  save_image(image, folder / "a.hdr");
  const Image once = load_image(folder / "a.hdr");
  CHECK(difference(once, image) < 1.0 / 255);
  save_image(once, folder / "b.hdr");
  CHECK(read_file(folder / "b.hdr") == read_file(folder / "a.hdr"));
}

TEST_CASE("Radiance takes the nearest for numbers that it lacks", "[io][radiance]") {
  const TemporaryFolder folder;
  const float infinity = std::numeric_limits<float>::infinity();
  save_image(image_of({.width = 1, .height = 1}, rgb, std::vector{-1.0f, std::nanf(""), infinity}), folder / "a.hdr");
  CHECK(read_file(folder / "a.hdr").ends_with("\0\0\xff\xff"s));
}

TEST_CASE("a wrong Radiance file is refused with the reason", "[io][radiance]") {
  CHECK_THROWS_WITH(radiance_image("-Y 90000 +X 90000", "abcd"), Mentions("too short"));
  CHECK_THROWS_WITH(radiance_image("-Y 1 +X 8", "\2\2\0\x08\x89\1"s), Mentions("wrong length"));
  CHECK_THROWS_WITH(radiance_image("640 480", "abcd"), Mentions("'640 480'"));
  CHECK_THROWS_WITH(radiance_image("-Y 1 +X 1.5", "abcd"), Mentions("where its size belongs"));
}

TEST_CASE("Radiance's factors leave the pixels alone, and are saved again with its view", "[io][radiance]") {
  const TemporaryFolder folder;
  const auto file = folder.write("a.hdr",
                                 "#?RADIANCE\nEXPOSURE=2\n\tEXPOSURE=7\nEXPOSURE= 3\nCOLORCORR=1 2 4\nPIXASPECT=2\n"
                                 "PIXASPECT=2\nVIEW= -vta\nFORMAT=32-bit_rle_rgbe\n\n-Y 1 +X 1\n\x80\x80\x80\x81");
  CHECK(reds_of(load_image(file)) == std::vector<float>{1});
  CHECK(metadata_in(file).pixel_aspect == 0.25);
  save_node(load_node(file), folder / "b.hdr", {{"keep-metadata", true}});
  CHECK_THAT(read_file(folder / "b.hdr"), Mentions("\nEXPOSURE=6\n") && Mentions("\nCOLORCORR=1 2 4\n") &&
                                              Mentions("\nPIXASPECT=4\n") && Mentions("\nVIEW= -vta\n"));
}

TEST_CASE("Radiance refuses data that it would have to clamp", "[io][radiance]") {
  const TemporaryFolder folder;
  CHECK_THROWS_WITH(save_image(flat_image({.width = 1, .height = 1}, scalar_data, {-3}), folder / "a.hdr"),
                    Mentions("-3"));
}

}  // namespace kiln::test
