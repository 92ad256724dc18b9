#include "tests/ops/io/heif_fixture.hpp"

#include <kiln/formats/bytes.hpp>
#include <kiln/formats/icc.hpp>
#include <kiln/formats/primaries.hpp>

namespace kiln::test {
namespace {

using HeicItem = HeicFixture::Item;

constexpr int heic_side = 64;

/// Has heif-enc make a file of a picture.
std::filesystem::path heic_of(const TemporaryFolder& folder, const Image& picture, const std::string& options = "") {
  save_image(picture, folder / "source.png");
  run_tool(folder, "heif-enc -q 100 -p preset=ultrafast " + options + " source.png -o made.heic");
  return folder / "made.heic";
}

/// A lossless square in 4:2:0, whose planes have these samples.
HeicItem coded_square(const std::function<int(int x, int y, int plane)>& sample_at, const std::string& options = "",
                      int side = heic_side) {
  std::string frame = fmt::format("YUV4MPEG2 W{0} H{0} F1:1 Ip A1:1 C420jpeg\nFRAME\n", side);
  for (int plane = 0; plane < 3; ++plane) {
    const int length = plane == 0 ? side : side / 2;
    for (int i = 0; i < length * length; ++i) frame += static_cast<char>(sample_at(i % length, i / length, plane));
  }
  const TemporaryFolder folder;
  folder.write("a.y4m", frame);
  run_tool(folder, "heif-enc -L -p preset=ultrafast " + options + " a.y4m -o a.heic");
  const std::string file = read_file(folder / "a.heic");
  return {"hvc1", heif_box_in(file, "mdat").substr(8), {heif_box_in(file, "hvcC"), size_property(side, side)}};
}

HeicItem flat_square(int luma, int blue = 128, int red = 128, const std::string& options = "", int side = heic_side) {
  return coded_square(
      [&](int /*x*/, int /*y*/, int plane) {
        return std::array{luma, blue, red}[plane];
      },
      options, side);
}

HeicItem having(HeicItem item, const std::vector<std::string>& properties) {
  item.properties.insert(item.properties.end(), properties.begin(), properties.end());
  return item;
}

std::string code_point_property(int primaries, int transfer, int matrix, bool is_full_range) {
  return heif_box("colr", "nclx" + big_endian(primaries, 2) + big_endian(transfer, 2) + big_endian(matrix, 2) +
                              (is_full_range ? '\x80' : '\0'));
}

std::string map_property(const std::string& kind) { return heif_box("auxC", big_endian(0, 4) + kind + '\0'); }

HeicItem grid_item(int rows, int columns, int width, int height) {
  const std::string shape = big_endian(rows - 1, 1) + big_endian(columns - 1, 1);
  return {
      "grid", big_endian(0, 2) + shape + big_endian(width, 2) + big_endian(height, 2), {size_property(width, height)}};
}

Image load_heic(const HeicFixture& file, const std::vector<Argument>& arguments = {}) {
  const TemporaryFolder folder;
  return load_image(folder.write("a.heic", file.bytes()), arguments);
}

Bytes heic_pixel(const Image& image, std::int64_t x, std::int64_t y) {
  const auto* first = reinterpret_cast<const std::uint8_t*>(image.pixels().at(x, y));
  return {first, first + image.info().format.channels()};
}

}  // namespace

TEST_CASE("the HEIC files of heif-enc are read", "[io][heic]") {
  const auto [width, height, channels, type, options] = GENERATE(table<int, int, int, SampleType, std::string>({
      {96, 64, 3, SampleType::u8, ""},
      {75, 67, 4, SampleType::u8, ""},
      {75, 33, 1, SampleType::u8, ""},
      {70, 65, 3, SampleType::u8, "-p chroma=422"},
      {70, 65, 3, SampleType::u16, "-b 10"},
      {70, 65, 4, SampleType::u16, "-b 12 -p chroma=444"},
  }));
  CAPTURE(width, height, channels, options);
  const TemporaryFolder folder;
  const Image source = sloped_picture(width, height, encoded(channels, type));
  const auto file = heic_of(folder, source, options);
  const Image image = load_image(file);
  CHECK(image.info().format.type == type);
  CHECK(steps_between(image, source) <= 4);
  CHECK(load_warnings(file).empty());
  if (channels == 1) return;
  run_tool(folder, "heif-convert made.heic converted.png");
  CHECK(steps_between(image, load_image(folder / "converted.png")) <= 4);
}

TEST_CASE("a HEIC file's matrix and range come from its boxes, or else from its HEVC header", "[io][heic]") {
  // The red of 75% colour bars, in each standard's own numbers.
  const HeicItem bt709 = flat_square(51, 109, 212, "-p x265:colormatrix=bt709 -p x265:range=limited");
  const auto is_red = [](const Image& image) {
    const Bytes pixel = heic_pixel(image, 9, 9);
    return std::abs(pixel[0] - 191) <= 1 && pixel[1] <= 1 && pixel[2] <= 1;
  };
  CHECK(is_red(load_heic({{bt709}})));
  const HeicItem bt601 = flat_square(65, 100, 212, "-p x265:colormatrix=bt709 -p x265:range=full");
  const std::string narrow_bt601 = code_point_property(1, 13, 6, false);
  CHECK(is_red(load_heic({{having(bt601, {narrow_bt601})}})));
  CHECK(is_red(load_heic({{having(grid_item(1, 1, 60, 60), {narrow_bt601}), bt601}, {{"dimg", 1, {2}}}})));
  CHECK(heic_pixel(load_heic({{having(bt601, {code_point_property(1, 13, 0, true)})}}), 9, 9) == Bytes{212, 65, 100});
  CHECK_THROWS_WITH(load_heic({{having(bt601, {code_point_property(1, 13, 14, true)})}}), Mentions("coefficients 14"));
}

TEST_CASE("a HEIC file's chroma is interpolated", "[io][heic]") {
  const HeicItem step = coded_square([](int x, int y, int plane) { return (plane == 1 ? x : y) < 8 ? 40 : 200; });
  const Image image = load_heic({{having(step, {code_point_property(1, 13, 0, true)})}});
  for (const auto& [at, value] : {std::pair{14, 40}, {15, 80}, {16, 160}, {17, 200}}) {
    CHECK(heic_pixel(image, at, 0)[2] == value);
    CHECK(heic_pixel(image, 0, at)[0] == value);
  }
}

TEST_CASE("a HEIC file's colour space is its profile's, or that of its code points", "[io][heic]") {
  const auto red_luminance = [](const Image& image) { return image.info().format.colour_space().to_xyz[3]; };
  const HeicItem in_header = flat_square(90, 128, 128, "-p x265:colorprim=smpte432 -p x265:transfer=bt709");
  const Image p3 = load_heic({{in_header}});
  // The number is that of Apple's profile.
  CHECK(red_luminance(p3) == Approx(0.2412).margin(1e-3));
  CHECK(p3.info().format.colour_space().curve == ToneCurve{});

  const std::vector<std::byte> adobe = io::profile_of({.light = Light::encoded, .space = io::named_space("AdobeRGB")});
  const std::string profile = heif_box("colr", "prof" + std::string{io::text_of(adobe)});
  CHECK(load_heic({{having(in_header, {profile})}}).info().format.colour_space().icc == adobe);

  const HeicFixture pq{{having(in_header, {profile, code_point_property(9, 16, 9, true)})}};
  CHECK_THROWS_WITH(load_heic(pq), Mentions("PQ") && Mentions("data=true"));
  CHECK(heic_pixel(load_heic(pq, {{"data", true}}), 0, 0) == Bytes{90, 90, 90});
  CHECK_THROWS_WITH(load_heic({{flat_square(90, 128, 128, "-p x265:transfer=arib-std-b67")}}), Mentions("HLG"));
}

TEST_CASE("a HEIC file is cropped, turned and mirrored as libheif does it, in any order", "[io][heic]") {
  const HeicItem square = having(coded_square([](int x, int y, int plane) { return plane == 0 ? 3 * x + y : 128; }),
                                 {code_point_property(1, 13, 6, true)});
  const auto turn = [](int quarters) { return heif_box("irot", big_endian(quarters, 1)); };
  const auto mirror = [](int axis) { return heif_box("imir", big_endian(axis, 1)); };
  std::string aperture;
  for (const int number : {40, 1, 24, 1, -4, 1, 12, 2}) aperture += big_endian(number, 4);
  const std::string crop = heif_box("clap", aperture);
  const TemporaryFolder folder;
  for (const auto& steps : std::vector<std::vector<std::string>>{{crop},
                                                                 {crop, turn(1)},
                                                                 {turn(2)},
                                                                 {turn(3), crop},
                                                                 {mirror(0)},
                                                                 {mirror(1), crop},
                                                                 {crop, turn(1), mirror(0)},
                                                                 {mirror(0), turn(1), crop}}) {
    const auto file = folder.write("a.heic", HeicFixture{{having(square, steps)}}.bytes());
    run_tool(folder, "heif-convert a.heic a.png");
    CHECK(steps_between(load_image(file), load_image(folder / "a.png")) == 0);
  }
}

TEST_CASE("a phone's photo is put together from its tiles, and turned once", "[io][heic]") {
  const std::string full_range = code_point_property(1, 13, 6, true), upright = heif_box("irot", "\3");
  const HeicItem gain = having(flat_square(1), {map_property("urn:com:apple:photo:2020:aux:hdrgainmap")});
  // Since iOS 18, maps and metadata refer both to the photo and to an item that applies the gain map.
  const HeicFixture photo{
      {having(grid_item(2, 2, 101, 71), {full_range, upright}),
       flat_square(10),
       flat_square(20),
       flat_square(30),
       flat_square(40),
       gain,
       {"tmap", "?", {size_property(101, 71)}},
       {"Exif", big_endian(6, 4) + std::string{"Exif\0\0", 6} + sideways_exif()},
       {std::string{"mime\0application/rdf+xml", 24}, "<x/>"}},
      {{"dimg", 1, {2, 3, 4, 5}}, {"dimg", 7, {1, 6}}, {"auxl", 6, {1, 7}}, {"cdsc", 8, {1, 7}}, {"cdsc", 9, {1, 7}}}};
  const TemporaryFolder folder;
  const auto file = folder.write("IMG_0001.HEIC", photo.bytes());
  const Image image = load_image(file);
  REQUIRE(image.info().bounds == Region{.width = 71, .height = 101});
  CHECK(heic_pixel(image, 6, 63) == Bytes(3, 30));
  CHECK(heic_pixel(image, 7, 63) == Bytes(3, 10));
  CHECK(heic_pixel(image, 6, 64) == Bytes(3, 40));
  CHECK(heic_pixel(image, 70, 100) == Bytes(3, 20));
  CHECK(load_image(file, {{"orient", false}}).info().bounds == Region{.width = 101, .height = 71});
  CHECK(io::text_of(*metadata_in(file).exif) == sideways_exif());
  CHECK(io::text_of(*metadata_in(file).xmp) == "<x/>");
  CHECK(contents_in(file).unread.empty());

  CHECK(save_node(load_node(file), folder / "copy.png", {{"keep-metadata", true}}).empty());
  CHECK(same_samples(load_image(folder / "copy.png"), image));
}

TEST_CASE("a HEIC file's alpha may be premultiplied, or come with each tile", "[io][heic]") {
  const HeicItem colour = having(flat_square(50), {code_point_property(1, 13, 6, true)});
  const HeicItem alpha = having(flat_square(100), {map_property("urn:mpeg:hevc:2015:auxid:1")});
  const Image straight = load_heic({{grid_item(1, 1, 9, 9), colour, alpha}, {{"dimg", 1, {2}}, {"auxl", 3, {2}}}});
  CHECK(straight.info().format.alpha == Alpha::straight);
  CHECK(heic_pixel(straight, 8, 8) == Bytes{50, 50, 50, 100});
  const Image multiplied = load_heic({{colour, alpha}, {{"auxl", 2, {1}}, {"prem", 1, {2}}}});
  CHECK(multiplied.info().format.alpha == Alpha::premultiplied);
  CHECK(heic_pixel(multiplied, 8, 8) == Bytes{50, 50, 50, 100});
}

TEST_CASE("a HEIC file with an endless list of tiles is refused", "[io][heic]") {
  CHECK_THROWS_WITH(load_heic({{grid_item(1, 1, 9, 9), flat_square(0)}, {{"dimg", 1, std::vector(65535, 2)}}}),
                    Mentions("limit"));
}

TEST_CASE("the pictures of a HEIC file are pages", "[io][heic]") {
  const TemporaryFolder folder;
  const auto file = folder.write("a.heif", HeicFixture{{flat_square(0), flat_square(255)}}.bytes());
  CHECK_THAT(load_warnings(file), Mentions("first of its 2 pictures"));
  CHECK(heic_pixel(load_image(file, {{"page", 1}}), 0, 0) == Bytes(3, 255));
  CHECK_THROWS_WITH(load_image(file, {{"page", 2}}), Mentions("page=1"));
  CHECK_THROWS_WITH(save_node(load_node(file), file, {{"format", "png"}}), Mentions("its other picture"));
}

TEST_CASE("resize takes a HEIC file's thumbnail only where that gives the same picture, sharply", "[io][heic]") {
  const HeicItem black = flat_square(0, 128, 128, "", 128), white_thumbnail = flat_square(255);
  const TemporaryFolder folder;
  const auto takes = [&](const HeicItem& thumbnail, const std::vector<Argument>& resize) {
    const auto file = folder.write("a.heic", HeicFixture{{black, thumbnail}, {{"thmb", 2, {1}}}}.bytes());
    return heic_pixel(cpu().engine().render(load_node(file).then("resize", resize), {.format = encoded(3)}), 0, 0)[0] >
           0;
  };
  CHECK(takes(white_thumbnail, {{"width", 51}}));
  CHECK(load_image(folder / "a.heic", {{"embedded-thumbnail", 64}}).info().bounds.width == 64);
  CHECK_FALSE(takes(white_thumbnail, {{"width", 52}}));
  CHECK_FALSE(takes(white_thumbnail, {{"width", 10}, {"height", 60}}));
  CHECK_FALSE(takes(white_thumbnail, {{"width", 20}, {"shrink-on-load", false}}));
  CHECK_FALSE(takes(having(white_thumbnail, {heif_box("irot", "\2")}), {{"width", 20}}));
  CHECK_FALSE(takes(having(white_thumbnail, {code_point_property(12, 13, 6, true)}), {{"width", 20}}));
  CHECK_FALSE(
      takes({"hvc1", white_thumbnail.data, {white_thumbnail.properties[0], size_property(64, 48)}}, {{"width", 20}}));
  CHECK_FALSE(takes({"jpeg", "?", {size_property(64, 64)}}, {{"width", 20}}));
}

TEST_CASE("a damaged HEIC file is an error", "[io][heic]") {
  const TemporaryFolder folder;
  const std::string whole = read_file(heic_of(folder, sloped_picture(64, 64, encoded(3))));
  for (std::size_t size = 1; size < whole.size(); size += 7) {
    CAPTURE(size);
    CHECK_THROWS_WITH(load_image(folder.write("cut.heic", whole.substr(0, size))), Mentions("truncated"));
  }
  const HeicItem tile = flat_square(9);
  CHECK_THROWS_WITH(load_heic({{{"hvc1", std::string(99, 0), tile.properties}}}), Mentions("damaged"));
  HeicItem with_gap = coded_square([](int x, int y, int /*plane*/) { return x * y * 37 % 251; });
  with_gap.data.replace(with_gap.data.size() - 600, 512, 512, '\0');
  CHECK_THROWS_WITH(load_heic({{with_gap}}), Mentions("part of a picture is missing"));
  CHECK_THROWS_WITH(load_heic({{grid_item(1, 2, 99, 9), tile}, {{"dimg", 1, {2}}}}), Mentions("do not fill"));
  CHECK_THROWS_WITH(load_heic({{grid_item(1, 1, 9000, 9), tile}, {{"dimg", 1, {2}}}}), Mentions("do not fill"));
  CHECK_THROWS_WITH(load_heic({{grid_item(1, 1, 60000, 60000), tile}, {{"dimg", 1, {2}}}}), Mentions("limit"));
  CHECK_THROWS_WITH(load_heic({{grid_item(1, 1, 9, 9)}, {{"dimg", 1, {1}}}}), Mentions("from itself"));
  CHECK_THROWS_WITH(load_heic({{{"vvc1", tile.data, tile.properties}}}), Mentions("'vvc1'"));
}

TEST_CASE("saving as HEIC suggests AVIF", "[io][heic]") {
  const TemporaryFolder folder;
  CHECK_THROWS_WITH(save_image(sloped_picture(2, 2, encoded(3)), folder / "a.HEIC"), Mentions("save as AVIF"));
}

}  // namespace kiln::test
