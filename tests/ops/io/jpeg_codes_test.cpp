#include "tests/ops/io/format_calls.hpp"

// clang-format off
#include <cstdio>
#include <jpeglib.h>
// clang-format on

namespace kiln::test {
namespace {

struct JpegLayout {
  int channels;
  /// How many samples of brightness go with one of chroma.
  int across, down;
  unsigned restart_interval;
  int quality = 90;
  bool has_own_tables = false;
};

/// What libjpeg alone makes of an image.
std::string encoded_by_libjpeg(const Image& image, const JpegLayout& layout) {
  jpeg_error_mgr errors{};
  jpeg_compress_struct jpeg{.err = jpeg_std_error(&errors)};
  jpeg_create_compress(&jpeg);
  unsigned char* bytes = nullptr;
  unsigned long size = 0;
  jpeg_mem_dest(&jpeg, &bytes, &size);
  jpeg.image_width = image.info().bounds.width;
  jpeg.image_height = image.info().bounds.height;
  jpeg.input_components = layout.channels;
  jpeg.in_color_space = layout.channels == 1 ? JCS_GRAYSCALE : JCS_RGB;
  jpeg_set_defaults(&jpeg);
  jpeg_set_quality(&jpeg, layout.quality, TRUE);
  jpeg.optimize_coding = static_cast<boolean>(layout.has_own_tables);
  jpeg.comp_info[0].h_samp_factor = layout.across;
  jpeg.comp_info[0].v_samp_factor = layout.down;
  jpeg.restart_interval = layout.restart_interval;
  jpeg_start_compress(&jpeg, TRUE);
  while (jpeg.next_scanline < jpeg.image_height) {
    auto* row = reinterpret_cast<JSAMPROW>(const_cast<std::byte*>(image.pixels().row(jpeg.next_scanline)));
    jpeg_write_scanlines(&jpeg, &row, 1);
  }
  jpeg_finish_compress(&jpeg);
  jpeg_destroy_compress(&jpeg);
  const std::unique_ptr<unsigned char, decltype(&std::free)> owner{bytes, &std::free};
  return {bytes, bytes + size};
}

Bytes decoded_by_libjpeg(const std::string& file, int shrink) {
  jpeg_error_mgr errors{};
  jpeg_decompress_struct jpeg{.err = jpeg_std_error(&errors)};
  jpeg_create_decompress(&jpeg);
  jpeg_mem_src(&jpeg, reinterpret_cast<const unsigned char*>(file.data()), file.size());
  jpeg_read_header(&jpeg, TRUE);
  jpeg.scale_denom = shrink;
  jpeg_start_decompress(&jpeg);
  const std::size_t row_bytes = std::size_t{jpeg.output_width} * jpeg.output_components;
  Bytes pixels(row_bytes * jpeg.output_height);
  while (jpeg.output_scanline < jpeg.output_height) {
    auto* row = &pixels[jpeg.output_scanline * row_bytes];
    jpeg_read_scanlines(&jpeg, &row, 1);
  }
  jpeg_destroy_decompress(&jpeg);
  return pixels;
}

std::unique_ptr<Reader> reader_of_jpeg(const std::string& file, int shrink = 1) {
  const auto bytes = std::as_bytes(std::span{file});
  return open_reader(memory_source({bytes.begin(), bytes.end()}), {{"shrink", std::to_string(shrink)}});
}

/// Reads the bands from the last to the first, so that each needs a decoder of its own.
Bytes bands_upward(Reader& reader) {
  REQUIRE(reader.tile_size());
  const Region bounds = reader.info().bounds;
  const std::int64_t rows = reader.tile_size().value()[1];
  Image image{reader.info()};
  for (auto y = (bounds.height - 1) / rows * rows; y >= 0; y -= rows)
    reader.read(image.pixels().part(intersection(bounds, {0, y, 0, bounds.width, rows})));
  return samples<std::uint8_t>(image);
}

/// A row has 6 coded units of 16 pixels, or 12 of 8.
constexpr Region tall_picture{.width = 91, .height = 603};

}  // namespace

TEST_CASE("the codes of a JPEG give libjpeg's pixels, in bands of any height", "[io][jpeg]") {
  // Noise has the longest codes at the highest quality, and long runs of zeros at a low one.
  const JpegLayout layout = GENERATE(JpegLayout{3, 2, 2, 0}, JpegLayout{3, 1, 1, 0, 100}, JpegLayout{3, 4, 1, 0, 10},
                                     JpegLayout{3, 1, 2, 0, 50, true}, JpegLayout{3, 2, 4, 0},
                                     JpegLayout{1, 2, 2, 0, 100, true}, JpegLayout{3, 2, 2, 7});
  const int shrink = GENERATE(1, 4);
  CAPTURE(layout.channels, layout.across, layout.down, layout.quality, shrink);
  const std::string file =
      encoded_by_libjpeg(noise_image({.width = 301, .height = 603}, encoded(layout.channels)), layout);
  const auto reader = reader_of_jpeg(file, shrink);
  Image image{reader->info()};
  const Region bounds = image.info().bounds;
  for (std::int64_t y = 0, rows = 1; y < bounds.height; y += rows, rows *= 3)
    reader->read(image.pixels().part(intersection(bounds, {0, y, 0, bounds.width, rows})));
  CHECK((samples<std::uint8_t>(image) == decoded_by_libjpeg(file, shrink)));
}

TEST_CASE("a JPEG with restart markers gives libjpeg's pixels in any order of bands", "[io][jpeg]") {
  // The intervals are a row, a part of a row, and a length that meets the start of every second row.
  const JpegLayout layout = GENERATE(JpegLayout{3, 2, 2, 6}, JpegLayout{3, 2, 2, 1}, JpegLayout{3, 2, 2, 4},
                                     JpegLayout{3, 2, 1, 6}, JpegLayout{3, 1, 2, 12}, JpegLayout{1, 2, 2, 12});
  const int shrink = GENERATE(1, 2, 8);
  CAPTURE(layout.channels, layout.across, layout.down, layout.restart_interval, shrink);
  const std::string file = encoded_by_libjpeg(noise_image(tall_picture, encoded(layout.channels)), layout);
  CHECK((bands_upward(*reader_of_jpeg(file, shrink)) == decoded_by_libjpeg(file, shrink)));
}

TEST_CASE("damage between restart markers spoils only the renders that need those rows", "[io][jpeg]") {
  const std::string whole = encoded_by_libjpeg(noise_image(tall_picture, encoded(3)), {3, 2, 2, 6});
  const std::size_t first_marker = whole.find("\xff\xd0", whole.find("\xff\xda"));
  std::string damaged = whole;
  damaged.erase(first_marker - 200, 200);
  const TemporaryFolder folder;
  folder.write("a.jpg", damaged);
  CHECK_THROWS_WITH(load_image(folder / "a.jpg"), Mentions("JPEG"));

  const Image expected = image_of(tall_picture, encoded(3), decoded_by_libjpeg(whole, 1));
  const Node bottom = load_node(folder / "a.jpg").then("crop", {{"y", 500}, {"width", 91}, {"height", 103}});
  CHECK(difference(cpu().engine().render(bottom, {.format = encoded(3)}), expected) == 0);
}

TEST_CASE("a JPEG with restart markers is refused if one is out of order or its end is lost", "[io][jpeg]") {
  std::string file = encoded_by_libjpeg(noise_image(tall_picture, encoded(3)), {3, 2, 2, 6});
  const std::size_t marker = file.find("\xff\xd3", file.find("\xff\xda"));
  SECTION("a wrong number") { file[marker + 1] = '\xd5'; }
  SECTION("half of the file") { file.resize(file.size() / 2); }
  SECTION("the last bytes") { file.resize(file.size() - 100); }
  const TemporaryFolder folder;
  folder.write("a.jpg", file);
  CHECK_THROWS_WITH(load_image(folder / "a.jpg"), Mentions("JPEG"));
}

TEST_CASE("a JPEG that is encoded in strips is the file that libjpeg writes with that interval", "[io][jpeg]") {
  // A strip is 16 rows of 342 coded units, and the restart markers count past their last number.
  const Image image = noise_image({.width = 5467, .height = 150}, encoded(3));
  const TemporaryFolder folder;
  Engine{{.device = "cpu", .threads = GENERATE(1, 4)}}.save(Graph{}.source(image.pixels()), folder / "a.jpg");
  CHECK((read_file(folder / "a.jpg") == encoded_by_libjpeg(image, {3, 2, 2, 342})));
}

}  // namespace kiln::test
