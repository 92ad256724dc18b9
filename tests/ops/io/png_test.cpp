#include "tests/ops/io/png_fixture.hpp"

#include <png.h>

#include <cmath>

namespace kiln::test {
namespace {

Image decoded(const PngFixture& png) {
  const TemporaryFolder folder;
  return load_image(folder.write("fixture.png", png.bytes()));
}

/// Applies one of PNG's five filters to every row, as its specification defines them.
Bytes filtered_rows(const Image& image, int filter) {
  auto raw = samples<std::uint8_t>(image);
  if (image.info().format.type == SampleType::u16) {
    const auto words = samples<std::uint16_t>(image);
    for (std::size_t i = 0; i < raw.size(); ++i) raw[i] = words[i / 2] >> (i % 2 == 0 ? 8 : 0);
  }
  const auto step = static_cast<int>(image.info().format.pixel_bytes()),
             width = static_cast<int>(image.pixels().row_bytes());
  const auto at = [&](int x, int y) { return x < 0 || y < 0 ? 0 : int{raw[y * width + x]}; };
  Bytes rows;
  for (int y = 0; y < image.info().bounds.height; ++y) {
    rows.push_back(filter);
    for (int x = 0; x < width; ++x) {
      const int left = at(x - step, y), up = at(x, y - 1), corner = at(x - step, y - 1), guess = left + up - corner;
      const int paeth =
          std::min({left, up, corner}, [&](int a, int b) { return std::abs(guess - a) < std::abs(guess - b); });
      rows.push_back(at(x, y) - std::array{0, left, up, (left + up) / 2, paeth}.at(filter));
    }
  }
  return rows;
}

}  // namespace

TEST_CASE("PNG's filters are undone for every size of pixel", "[io][png]") {
  const int channels = GENERATE(1, 2, 3, 4), filter = GENERATE(0, 1, 2, 3, 4);
  const auto type = GENERATE(SampleType::u8, SampleType::u16);
  CAPTURE(channels, filter, to_string(type));
  const Image image = noise_image({.width = 37, .height = 9}, encoded(channels, type));
  const std::array kinds{PngFixture::grey, PngFixture::grey_alpha, PngFixture::rgb, PngFixture::rgba};

  const Image read = decoded(
      {37, 9, static_cast<char>(8 * size_of(type)), kinds.at(channels - 1), false, filtered_rows(image, filter)});
  CHECK(read.info().format == image.info().format);
  CHECK(same_samples(read, image));
}

TEST_CASE("small PNG samples, palettes and transparent colours expand to whole bytes", "[io][png]") {
  CHECK(samples<std::uint8_t>(decoded({.width = 4, .bits = 2, .rows = {0, 0b00'01'10'11}})) == Bytes{0, 85, 170, 255});

  const auto palette = png_chunk("PLTE", "\1\2\3\4\5\6") + png_chunk("tRNS", big_endian(64, 1));
  CHECK(samples<std::uint8_t>(decoded(
            {.width = 2, .bits = 1, .kind = PngFixture::palette, .rows = {0, 0x80}, .chunks_before = palette})) ==
        Bytes{4, 5, 6, 255, 1, 2, 3, 64});

  CHECK(samples<std::uint16_t>(
            decoded({.width = 2, .bits = 16, .rows = {0, 1, 2, 3, 4}, .chunks_before = png_chunk("tRNS", "\1\2")})) ==
        Words{0x0102, 0, 0x0304, 0xffff});
}

TEST_CASE("a PNG may have more text than libpng allows by default", "[io][png]") {
  const auto history = png_chunk("tEXt", std::string{"History"} + '\0' + std::string(std::size_t{9} << 20, 'x'));
  CHECK(samples<std::uint8_t>(decoded({.rows = {0, 51}, .chunks_before = history})) == Bytes{51});
}

TEST_CASE("an interlaced PNG is put together", "[io][png]") {
  // Of Adam7's passes, the first, sixth and seventh reach a 2x2 image.
  CHECK(samples<std::uint8_t>(
            decoded({.width = 2, .height = 2, .interlaced = true, .rows = {0, 10, 0, 20, 0, 30, 40}})) ==
        Bytes{10, 20, 30, 40});
}

TEST_CASE("a PNG's gamma is its curve, unless it says sRGB", "[io][png]") {
  const TemporaryFolder folder;
  const auto gamma = png_chunk("gAMA", big_endian(50000, 4));
  const auto bent = folder.write("bent.png", PngFixture{.rows = {0, 51}, .chunks_before = gamma}.bytes());
  const auto linear_value = [](const auto& file) { return values(cpu().render(load_node(file))).front(); };
  CHECK(linear_value(bent) == Approx(0.04).epsilon(1e-4));

  const auto srgb = png_chunk("sRGB", std::string(1, 0)) + png_chunk("gAMA", big_endian(45455, 4));
  CHECK(linear_value(folder.write("srgb.png", PngFixture{.rows = {0, 51}, .chunks_before = srgb}.bytes())) ==
        Approx(0.0331048).epsilon(1e-4));

  save_node(load_node(bent), folder / "again.png");
  CHECK_THAT(read_file(folder / "again.png"), Mentions(gamma));
  save_node(load_node(bent), folder / "again.jpg");
  CHECK(samples<std::uint8_t>(load_image(folder / "again.jpg")) == Bytes{51});
  CHECK(linear_value(folder / "again.jpg") == Approx(0.04).epsilon(1e-3));
}

TEST_CASE("a PNG's chromaticities are its primaries", "[io][png]") {
  std::string display_p3;
  for (const int value : {31270, 32900, 68000, 32000, 26500, 69000, 15000, 6000}) display_p3 += big_endian(value, 4);
  const auto space =
      decoded({.kind = PngFixture::rgb, .rows = {0, 1, 2, 3}, .chunks_before = png_chunk("cHRM", display_p3)})
          .info()
          .format.colour_space();
  // The luminances of Display P3's primaries under D50.
  CHECK(space.to_xyz[3] == Approx(0.2412).margin(2e-4));
  CHECK(space.to_xyz[4] == Approx(0.6922).margin(2e-4));
}

TEST_CASE("libpng reads what is written in parallel strips, and tiling changes no byte", "[io][png]") {
  const TemporaryFolder folder;
  const Image image = noise_image({.width = 1201, .height = 1000}, encoded(4));
  save_image(image, folder / "a.png");
  cpu().engine(100).save(Graph{}.source(image), folder / "b.png");
  CHECK((read_file(folder / "a.png") == read_file(folder / "b.png")));

  png_image png{.version = PNG_IMAGE_VERSION};
  REQUIRE(png_image_begin_read_from_file(&png, (folder / "a.png").c_str()) != 0);
  Bytes pixels(PNG_IMAGE_SIZE(png));
  REQUIRE(png_image_finish_read(&png, nullptr, pixels.data(), 0, nullptr) != 0);
  CHECK(png.warning_or_error == 0);
  CHECK((pixels == samples<std::uint8_t>(image)));
}

TEST_CASE("a damaged PNG is refused", "[io][png]") {
  CHECK_THROWS_WITH(decoded({.width = 900000, .height = 900000, .interlaced = true, .rows = Bytes(99)}),
                    Mentions("claims 900000x900000"));
  CHECK_THROWS_WITH(decoded({.height = 3, .rows = {0, 1, 0, 2}}), Mentions("damaged"));
  CHECK_THROWS_WITH(decoded({.rows = {5, 1}}), Mentions("damaged"));

  const TemporaryFolder folder;
  auto bytes = PngFixture{.width = 3, .rows = {0, 1, 2, 3}}.bytes();
  bytes[bytes.size() - 22] ^= 1;
  CHECK_THROWS_WITH(load_image(folder.write("flipped.png", bytes)), Mentions("flipped.png") && Mentions("damaged"));
}

}  // namespace kiln::test
