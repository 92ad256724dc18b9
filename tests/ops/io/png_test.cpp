#include "tests/ops/io/picture_files.hpp"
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

std::string deflated_text(const std::string& text) {
  std::string packed(compressBound(text.size()), 0);
  uLongf size = packed.size();
  compress(reinterpret_cast<Bytef*>(packed.data()), &size, reinterpret_cast<const Bytef*>(text.data()), text.size());
  return packed.substr(0, size);
}

/// A frame of one row of grey and alpha. Without pixels, it is the default image.
std::string apng_frame(int x, int width, char disposal, bool blends, const Bytes& row = {}) {
  const auto control = png_chunk("fcTL", big_endian(0, 4) + big_endian(width, 4) + big_endian(1, 4) + big_endian(x, 4) +
                                             std::string(8, 0) + disposal + static_cast<char>(blends));
  return row.empty() ? control
                     : control + png_chunk("fdAT", big_endian(0, 4) + deflated_text({row.begin(), row.end()}));
}

std::string apng_control(int frames) { return png_chunk("acTL", big_endian(frames, 4) + big_endian(0, 4)); }

}  // namespace

TEST_CASE("PNG's filters are undone for every size of pixel", "[io][png]") {
  const int channels = GENERATE(1, 2, 3, 4), filter = GENERATE(0, 1, 2, 3, 4);
  const auto type = GENERATE(SampleType::u8, SampleType::u16);
  CAPTURE(channels, filter, to_string(type));
  const Image image = noise_image({.width = 37, .height = 9}, encoded(channels, type));
  const std::array kinds{PngFixture::grey, PngFixture::grey_alpha, PngFixture::rgb, PngFixture::rgba};

  const Image read = decoded(
      {37, 9, static_cast<char>(8 * size_of(type)), kinds.at(channels - 1), false, filtered_rows(image, filter)});
  CHECK(read.info().format == (channels == 1 && type == SampleType::u16 ? data_of(type) : image.info().format));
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

TEST_CASE("PNG refuses a compression that it lacks", "[io][png]") {
  const TemporaryFolder folder;
  const Image image = noise_image({.width = 1, .height = 1}, encoded(3));
  CHECK_NOTHROW(save_image(image, folder / "a.png", {{"compression", "deflate"}}));
  CHECK_THROWS_WITH(save_image(image, folder / "a.png", {{"compression", "lzw"}}), Mentions("compression"));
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

TEST_CASE("a PNG may lack its last chunk, but no pixel", "[io][png]") {
  const TemporaryFolder folder;
  const std::string bytes = PngFixture{.width = 3, .rows = {0, 1, 2, 3}}.bytes();
  const auto cut = [&](std::size_t size) { return load_image(folder.write("cut.png", bytes.substr(0, size))); };
  for (const std::size_t missing : {1, 5, 12})
    CHECK(samples<std::uint8_t>(cut(bytes.size() - missing)) == Bytes{1, 2, 3});
  CHECK_THROWS_WITH(cut(bytes.size() - 13), Mentions("truncated"));
  CHECK_THROWS_WITH(cut(bytes.rfind("IDAT") - 4), Mentions("truncated"));
}

TEST_CASE("16-bit grey PNG is data unless it declares a colour space", "[io][png]") {
  CHECK(decoded({.bits = 16, .rows = {0, 1, 2}}).info().format == data_of(SampleType::u16));
  const auto declaration = GENERATE(png_chunk("gAMA", big_endian(45455, 4)), png_chunk("sRGB", std::string(1, 0)),
                                    png_chunk("cICP", big_endian(0x010d0001, 4)));
  CHECK(!decoded({.bits = 16, .rows = {0, 1, 2}, .chunks_before = declaration}).info().format.is_data());
}

TEST_CASE("grey of few bits keeps its numbers as data", "[io][png]") {
  const TemporaryFolder folder;
  const auto file = folder.write("a.png", PngFixture{.width = 4, .bits = 2, .rows = {0, 0b00'01'10'11}}.bytes());
  CHECK(samples<std::uint8_t>(load_image(file, {{"data", true}})) == Bytes{0, 1, 2, 3});
  CHECK(metadata_in(file, {{"data", true}}).full_scale == 3);
}

TEST_CASE("cICP outranks PNG's other chunks, and its HDR curves are refused by name", "[io][png]") {
  const TemporaryFolder folder;
  const auto with = [&](std::uint32_t codes) {
    const auto chunks = png_chunk("cICP", big_endian(codes, 4)) + png_chunk("sRGB", std::string(1, 0));
    return folder.write("a.png",
                        PngFixture{.kind = PngFixture::rgb, .rows = {0, 51, 0, 0}, .chunks_before = chunks}.bytes());
  };
  // A fifth of the first column of the matrix from Rec. 2020 to Rec. 709.
  const Image linear = cpu().render(load_node(with(0x09080001)), {.format = rgb});
  CHECK(difference(linear, flat_image(linear.info().bounds, rgb, {0.3321f, -0.02492f, -0.00364f})) < 2e-4);
  CHECK(values(cpu().render(load_node(with(0x01010001)))).front() ==
        Approx(std::pow(0.299 / 1.099, 1 / 0.45)).epsilon(1e-4));
  CHECK_THROWS_WITH(load_image(with(0x09100001)), Mentions("PQ"));
  CHECK_THROWS_WITH(load_image(with(0x09120001)), Mentions("HLG"));
  CHECK_THROWS_WITH(load_image(with(0x01010000)), Mentions("narrow range"));
  CHECK(samples<std::uint8_t>(load_image(with(0x09100001), {{"data", true}})) == Bytes{51, 0, 0});
}

TEST_CASE("the frames of an animated PNG are drawn over one another", "[io][png]") {
  constexpr char keep = 0, clear = 1, restore = 2;
  const TemporaryFolder folder;
  const std::string bytes = PngFixture{.width = 2,
                                       .kind = PngFixture::grey_alpha,
                                       .rows = {0, 10, 255, 100, 255},
                                       .chunks_before = apng_control(4) + apng_frame(0, 2, keep, false),
                                       .chunks_after = apng_frame(1, 1, restore, true, {0, 200, 51}) +
                                                       apng_frame(0, 1, clear, false, {0, 30, 40}) +
                                                       apng_frame(0, 1, keep, true, {0, 70, 80})}
                                .bytes();
  const auto file = folder.write("a.png", bytes);
  const std::vector<Bytes> frames{{10, 255, 100, 255}, {10, 255, 120, 255}, {30, 40, 100, 255}, {70, 80, 100, 255}};
  for (int page = 0; page < 4; ++page) CHECK(samples<std::uint8_t>(load_image(file, {{"page", page}})) == frames[page]);
  CHECK(samples<std::uint8_t>(load_image(file)) == frames[0]);
  CHECK_THAT(load_warnings(file), Mentions("first of its 4 frames"));
  CHECK(contents_in(file).unread == "its other 3 frames");
  CHECK_THROWS_WITH(load_image(folder.write("cut.png", bytes.substr(0, bytes.rfind("fcTL") - 4))),
                    Mentions("truncated"));
}

TEST_CASE("the default image of an animated PNG need not be a frame", "[io][png]") {
  const TemporaryFolder folder;
  const auto with_frame_at = [&](int x) {
    return folder.write("a.png", PngFixture{.width = 2,
                                            .rows = {0, 1, 2},
                                            .chunks_before = apng_control(1),
                                            .chunks_after = apng_frame(x, 1, 0, false, {0, 9})}
                                     .bytes());
  };
  const auto file = with_frame_at(1);
  CHECK(samples<std::uint8_t>(load_image(file)) == Bytes{1, 2});
  CHECK(samples<std::uint8_t>(load_image(file, {{"page", 0}})) == Bytes{0, 0, 9, 255});
  CHECK_THAT(load_warnings(file), Mentions("animation"));
  CHECK(!contents_in(file).unread.empty());
  CHECK_THROWS_WITH(load_image(with_frame_at(2), {{"page", 0}}), Mentions("outside"));
}

TEST_CASE("all three kinds of PNG text are read, and blocks of bytes among them are no notes", "[io][png]") {
  using namespace std::string_literals;
  const TemporaryFolder folder;
  const auto chunks = png_chunk("tEXt", "Author\0Zo\xeb"s) +
                      png_chunk("zTXt", "Title\0\0"s + deflated_text(std::string(999, 'a'))) +
                      png_chunk("iTXt", "Comment\0\1\0de\0Kommentar\0"s + deflated_text("schön")) +
                      png_chunk("iTXt", "XML:com.adobe.xmp\0\1\0\0\0"s + deflated_text("<x/>")) +
                      png_chunk("tEXt", "Raw profile type iptc\0\niptc\n 6\n1c0278\n000141\n"s);
  const Metadata metadata =
      metadata_in(folder.write("a.png", PngFixture{.rows = {0, 1}, .chunks_after = chunks}.bytes()));
  CHECK(metadata.text == Notes{{"Author", "Zoë"}, {"Title", std::string(999, 'a')}, {"Comment", "schön"}});
  CHECK((metadata.xmp && metadata.xmp->size() == 4));
  CHECK((metadata.iptc && metadata.iptc->size() == 6));
}

}  // namespace kiln::test
