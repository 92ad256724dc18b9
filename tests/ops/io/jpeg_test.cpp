#include "tests/ops/io/picture_files.hpp"

#include <cmath>

// clang-format off
#include <cstdio>
#include <jpeglib.h>
// clang-format on

namespace kiln::test {
namespace {

/// A flat 16x16 image, written by libjpeg alone.
void write_flat_jpeg(const std::filesystem::path& file, J_COLOR_SPACE space, const Bytes& pixel, bool progressive) {
  const std::unique_ptr<std::FILE, int (*)(std::FILE*)> out{std::fopen(file.c_str(), "wb"), &std::fclose};
  jpeg_error_mgr errors{};
  jpeg_compress_struct jpeg{.err = jpeg_std_error(&errors)};
  jpeg_create_compress(&jpeg);
  jpeg_stdio_dest(&jpeg, out.get());
  jpeg.image_width = jpeg.image_height = 16;
  jpeg.input_components = static_cast<int>(pixel.size());
  jpeg.in_color_space = space;
  jpeg_set_defaults(&jpeg);
  jpeg_set_quality(&jpeg, 100, TRUE);
  if (progressive) jpeg_simple_progression(&jpeg);
  jpeg_start_compress(&jpeg, TRUE);
  Bytes row;
  for (int x = 0; x < 16; ++x) row.insert(row.end(), pixel.begin(), pixel.end());
  for (auto* start = row.data(); jpeg.next_scanline < 16;) jpeg_write_scanlines(&jpeg, &start, 1);
  jpeg_finish_compress(&jpeg);
  jpeg_destroy_compress(&jpeg);
}

std::string noisy_jpeg(const TemporaryFolder& folder, bool progressive = false) {
  save_image(noise_image({.width = 128, .height = 128}, encoded(3)), folder / "noise.jpg",
             {{"progressive", progressive}});
  return read_file(folder / "noise.jpg");
}

/// Two pictures, with an index that gives the second this type.
std::string mpo_of(std::string first, const std::string& second, std::uint32_t type) {
  constexpr std::uint32_t marker_size = 66, index_offset = 10;
  const std::uint32_t size = first.size() + marker_size;
  const auto entry = [](std::uint32_t kind, std::uint32_t bytes, std::uint32_t offset) {
    return big_endian(kind, 4) + big_endian(bytes, 4) + big_endian(offset, 4) + big_endian(0, 4);
  };
  const auto index = "MM" + big_endian(42, 2) + big_endian(8, 4) + big_endian(1, 2) +
                     tiff_field(0xb002, 7, 32, big_endian(26, 4)) + big_endian(0, 4) + entry(0x030000, size, 0) +
                     entry(type, second.size(), size - index_offset);
  return first.insert(2, jpeg_marker(0xe2, std::string{"MPF\0", 4} + index)) + second;
}

void check_flat(const Image& image, const Bytes& pixel) {
  REQUIRE(image.info().format == encoded(static_cast<int>(pixel.size())));
  CHECK(difference(image, [&](auto, auto, auto, int channel) { return pixel[channel] / 255.0; }) < 1.5 / 255);
}

}  // namespace

TEST_CASE("grey, colour and CMYK JPEGs are read, baseline or progressive", "[io][jpeg]") {
  const TemporaryFolder folder;
  const auto file = folder / "flat.jpg";
  const bool progressive = GENERATE(false, true);
  write_flat_jpeg(file, JCS_GRAYSCALE, {77}, progressive);
  check_flat(load_image(file), {77});
  write_flat_jpeg(file, JCS_RGB, {200, 100, 50}, progressive);
  check_flat(load_image(file), {200, 100, 50});
  // Stored inverted: no cyan, full magenta, 60% yellow and 20% black.
  write_flat_jpeg(file, JCS_CMYK, {255, 0, 102, 204}, progressive);
  check_flat(load_image(file), {204, 0, 82});
}

TEST_CASE("a higher JPEG quality is larger and more faithful", "[io][jpeg]") {
  const TemporaryFolder folder;
  const Image image = noise_image({.width = 33, .height = 17}, encoded(3));
  save_image(image, folder / "low.jpg", {{"quality", 30}});
  save_image(image, folder / "high.JPEG", {{"quality", 100}});
  CHECK(file_size(folder / "low.jpg") < file_size(folder / "high.JPEG"));
  CHECK(difference(load_image(folder / "high.JPEG"), image) < 5.0 / 255);
}

TEST_CASE("JPEG puts a translucent image on white, and says so", "[io][jpeg]") {
  const TemporaryFolder folder;
  const auto save_pixel = [&](const Bytes& pixel) {
    return save_image(image_of({.width = 1, .height = 1}, encoded(4), pixel), folder / "out.jpg", {{"quality", 100}});
  };
  CHECK(save_pixel({0, 100, 255, 255}).empty());
  check_flat(load_image(folder / "out.jpg"), {0, 100, 255});
  CHECK_THAT(save_pixel({0, 100, 255, 51}), Mentions("on white"));
  check_flat(load_image(folder / "out.jpg"), {204, 224, 255});
}

TEST_CASE("a stated background needs no warning, and colours a grey image", "[io][jpeg]") {
  const TemporaryFolder folder;
  const Image image = image_of({.width = 1, .height = 1}, encoded(2), Bytes{100, 51});
  CHECK(save_image(image, folder / "out.jpg", {{"quality", 100}, {"background", "#ff8000"}}).empty());
  check_flat(load_image(folder / "out.jpg"), {224, 122, 20});
}

TEST_CASE("jpg-save is progressive unless told otherwise, and can keep only luminance", "[io][jpeg]") {
  const TemporaryFolder folder;
  const Graph graph;
  graph.source(image_of({.width = 1, .height = 1}, encoded(3), Bytes{255, 0, 0}))
      .then("jpg-save", {{"path", folder / "grey"}, {"grayscale", true}, {"quality", 100}})
      .then("jpg-save", {{"path", folder / "baseline"}, {"progressive", false}, {"quality", 100}});
  cpu().engine().run(graph);
  check_flat(load_image(folder / "grey"), {130});
  check_flat(load_image(folder / "baseline"), {255, 0, 0});
  CHECK_THAT(read_file(folder / "grey"), Mentions("\xff\xc2"));
  CHECK_THAT(read_file(folder / "baseline"), Mentions("\xff\xc0"));
}

TEST_CASE("a JPEG whose pixels end early is refused, even if it is closed properly", "[io][jpeg]") {
  const TemporaryFolder folder;
  save_image(noise_image({.width = 64, .height = 64}, encoded(3)), folder / "whole.jpg");
  const auto bytes = read_file(folder / "whole.jpg");
  CHECK_THROWS_WITH(load_image(folder.write("cut.jpg", bytes.substr(0, bytes.size() / 2) + "\xff\xd9")),
                    Mentions("premature end"));
}

TEST_CASE("a resize has a JPEG decoded smaller, in any orientation, and the picture stays in place", "[io][jpeg]") {
  const TemporaryFolder folder;
  // Smooth, and with sides that end inside a block.
  const Image waves = make_image({0, 0, 0, 323, 205, 1}, encoded(3), [](auto x, auto y, auto, int channel) {
    return 0.5 + 0.2 * std::sin(static_cast<double>(x) / 15 + channel) + 0.2 * std::cos(static_cast<double>(y) / 11);
  });
  save_image(waves, folder / "waves.jpg", {{"quality", 100}});
  std::string bytes = read_file(folder / "waves.jpg");
  const int orientation = GENERATE(1, 3, 6, 7);
  CAPTURE(orientation);
  const std::string exif = std::string{"Exif\0\0MM", 8} + big_endian(42, 2) + big_endian(8, 4) + big_endian(1, 2) +
                           big_endian(0x112, 2) + big_endian(3, 2) + big_endian(1, 4) +
                           big_endian(orientation << 16, 4) + big_endian(0, 4);
  const auto file = folder.write("turned.jpg", bytes.insert(2, "\xff\xe1" + big_endian(exif.size() + 2, 2) + exif));

  const auto thumbnail = [&](const Node& picture, bool shrinks, std::int64_t pixels_at_least,
                             std::int64_t pixels_at_most) {
    Report report;
    // Unlike Lanczos, this filter has no limit on overshoot, so the order of its two passes does not show.
    const Node small = picture.then(
        "resize", {{"width", 25}, {"height", 25}, {"fit", "cover"}, {"shrink-on-load", shrinks}, {"filter", "linear"}});
    Image image = cpu().render(small, {.format = rgb, .report = &report});
    std::int64_t pixels = 0;
    for (const auto& node : report.nodes) pixels += static_cast<std::int64_t>(node.pixels);
    CHECK((pixels >= pixels_at_least && pixels <= pixels_at_most));
    return image;
  };
  constexpr std::int64_t all = 323 * 205;
  const Image plain = thumbnail(load_node(file).then("nop"), true, all, 3 * all);
  CHECK(difference(thumbnail(load_node(file), false, all, all * 5 / 4), plain) < 1e-5);
  CHECK(difference(thumbnail(load_node(file), true, all / 16, all / 8), plain) < 0.01);

  CHECK(load_image(folder / "waves.jpg", {{"shrink", "8"}}).info().bounds == Region{0, 0, 0, 41, 26});
  save_image(waves, folder / "waves.png");
  CHECK_THROWS_WITH(load_image(folder / "waves.png", {{"shrink", "2"}}), Mentions("only to JPEG"));
}

TEST_CASE("a JPEG header that claims too much is refused", "[io][jpeg]") {
  const TemporaryFolder folder;
  save_image(noise_image({.width = 8, .height = 8}, encoded(3)), folder / "small.jpg", {{"progressive", true}});
  std::string bytes = read_file(folder / "small.jpg");
  bytes.replace(bytes.find("\xff\xc2") + 5, 4, big_endian(30000, 2) + big_endian(30000, 2));
  CHECK_THROWS_WITH(load_image(folder.write("boastful.jpg", bytes)), Mentions("too short for 30000x30000"));
}

TEST_CASE("a JPEG may lack its end marker, but no pixel and no scan", "[io][jpeg]") {
  const TemporaryFolder folder;
  const std::string bytes = noisy_jpeg(folder, GENERATE(false, true));
  const auto cut = [&](std::size_t size) { return load_image(folder.write("cut.jpg", bytes.substr(0, size))); };
  CHECK(same_samples(cut(bytes.size() - 2), cut(bytes.size())));
  CHECK(same_samples(cut(bytes.size() - 1), cut(bytes.size())));
  CHECK_THROWS_WITH(cut(bytes.size() - 4), Mentions("truncated"));
  CHECK_THROWS_WITH(cut(bytes.rfind("\xff\xda")), Mentions("truncated"));
}

TEST_CASE("a JPEG with corrupt codes is refused, and one with padding is not", "[io][jpeg]") {
  const TemporaryFolder folder;
  const std::string bytes = noisy_jpeg(folder);
  const auto with = [&](std::size_t at, const std::string& inserted) {
    return load_image(folder.write("changed.jpg", std::string{bytes}.insert(at, inserted)));
  };
  // No Huffman code is all ones.
  const std::size_t first_code = bytes.find("\xff\xda") + 14, end = bytes.size() - 2;
  CHECK_THROWS_WITH(with(first_code, {"\xff\0\xff\0\xff\0", 6}), Mentions("bad Huffman code"));
  // Valid codes, but more of them than there are blocks.
  CHECK_THROWS_WITH(with(end, bytes.substr(first_code, 500)), Mentions("corrupt"));
  CHECK(same_samples(with(end, std::string(3000, '\0')), with(end, "")));
  CHECK(same_samples(with(end, "abc"), with(end, "")));
  CHECK(same_samples(with(bytes.find("\xff\xdb"), "stray bytes in the header"), with(end, "")));
}

TEST_CASE("the inks of a CMYK JPEG are its data", "[io][jpeg]") {
  const TemporaryFolder folder;
  write_flat_jpeg(folder / "inks.jpg", JCS_CMYK, {255, 0, 102, 204}, false);
  const Image inks = load_image(folder / "inks.jpg", {{"data", true}});
  REQUIRE(inks.info().format == data_of(SampleType::u8, 4));
  CHECK(difference(inks, [](auto, auto, auto, int ink) { return std::array{0, 255, 153, 51}.at(ink); }) == 0);
  CHECK_THROWS_WITH(save_image(inks, folder / "data.jpg"), Mentions("4 channels of data"));

  const ImageInfo image{inks.info().bounds, inks.info().format, metadata_in(folder / "inks.jpg")};
  const auto copy = folder.write("copy.jpg", "");
  write_to_sink(file_sink(copy), copy, image, inks.pixels());
  CHECK(difference(load_image(copy, {{"data", true}}), inks) <= 1);
  check_flat(load_image(copy), {204, 0, 82});
}

TEST_CASE("the pictures of an MPO file are pages, and its previews and gain maps are not", "[io][jpeg]") {
  const TemporaryFolder folder;
  write_flat_jpeg(folder / "left.jpg", JCS_GRAYSCALE, {50}, false);
  write_flat_jpeg(folder / "right.jpg", JCS_GRAYSCALE, {200}, false);
  const std::string left = read_file(folder / "left.jpg"), right = read_file(folder / "right.jpg");

  const auto pair = folder.write("pair.mpo", mpo_of(left, right, GENERATE(0x020002, 0)));
  check_flat(load_image(pair), {50});
  check_flat(load_image(pair, {{"page", 1}}), {200});
  CHECK_THAT(load_warnings(pair), Mentions("first of its 2 pictures"));
  CHECK(contents_in(pair).unread == "its other picture");

  const auto gain_map = std::string{right}.insert(2, jpeg_marker(0xe2, "urn:iso:std:iso:ts:21496:-1"));
  for (const auto& photo : {mpo_of(left, right, 0x010001), mpo_of(left, gain_map, 0), mpo_of(left, "", 0x020002)}) {
    CHECK(contents_in(folder.write("photo.jpg", photo)).unread.empty());
  }
}

}  // namespace kiln::test
