#include "formats/raw/metadata.hpp"
#include "tests/ops/io/picture_files.hpp"
#include "tests/ops/io/raw_fixture.hpp"
#include "tests/support/tools.hpp"

#include <fmt/format.h>

namespace kiln::test {
namespace {

using namespace std::string_literals;

/// Gentle slopes, which any demosaicing gets right away from the border.
double slopes(std::int64_t x, std::int64_t y, std::int64_t /*z*/, int channel) {
  return std::array{0.1 + x / 400.0, 0.5 - y / 300.0, 0.2 + (x + y) / 900.0}.at(channel);
}

double speckles(std::int64_t x, std::int64_t y, std::int64_t /*z*/, int channel) {
  return 0.1 + static_cast<double>((x * x * 7 + y * y * 13 + x * y + channel * 29) % 61) / 100;
}

Pattern one_colour(const std::array<double, 3>& colour) {
  return [colour](auto /*x*/, auto /*y*/, auto /*z*/, int channel) { return colour.at(channel); };
}

Image middle_of(const Node& node) {
  return cpu().engine().render(node, {.region = Region{.x = 12, .y = 12, .width = 72, .height = 40}, .format = rgb});
}

std::shared_ptr<ByteSource> raw_source(std::string_view bytes) {
  return memory_source({io::bytes_of(bytes).begin(), io::bytes_of(bytes).end()});
}

std::string_view format_name_of(std::string_view bytes) { return io::format_for_loading(*raw_source(bytes)).name; }

std::string iso_box(const std::string& type, const std::string& contents) {
  return big_endian(8 + contents.size(), 4) + type + contents;
}

/// A big-endian TIFF file with one tag, which holds three letters.
std::string tiff_with_word(int tag, const std::string& word) {
  return "MM\0*"s + big_endian(8, 4) + big_endian(1, 2) + tiff_field(tag, TIFF_ASCII, 4, word + '\0') +
         big_endian(0, 4);
}

/// Some of the tags that exiftool finds in a file.
std::string tags_in(const TemporaryFolder& folder, const std::string& file, const std::string& tags) {
  return run_tool(folder, fmt::format("exiftool -s3 -n {} {}", tags, file));
}

}  // namespace

TEST_CASE("a raw photo shows the colours of its scene", "[io][raw]") {
  const TemporaryFolder folder;
  const RawPhoto photo =
      GENERATE(RawPhoto{}, RawPhoto{.filter = {"12", "01"}, .has_preview = true}, RawPhoto{.filter = {}, .black = 0});
  CAPTURE(photo.filter);
  const auto file = folder.write("photo", photograph(slopes, photo));
  CHECK(difference(middle_of(load_node(file, {{"brightness", 1}})), slopes) < 0.005);
  CHECK(load_warnings(file).empty());
}

TEST_CASE("a raw photo is developed as by dcraw_emu", "[io][raw]") {
  const auto choice = GENERATE(table<const char*, const char*, const char*>({{"demosaic", "ahd", "-w"},
                                                                             {"demosaic", "linear", "-w -q 0"},
                                                                             {"demosaic", "vng", "-w -q 1"},
                                                                             {"demosaic", "ppg", "-w -q 2"},
                                                                             {"demosaic", "dcb", "-w -q 4"},
                                                                             {"demosaic", "dht", "-w -q 11"},
                                                                             {"demosaic", "aahd", "-w -q 12"},
                                                                             {"white-balance", "auto", "-a"},
                                                                             {"white-balance", "daylight", ""},
                                                                             {"camera-matrix", "false", "-w -o 0"},
                                                                             {"shrink", "2", "-w -h"}}));
  CAPTURE(std::get<2>(choice));
  const TemporaryFolder folder;
  const auto file = folder.write("a.dng", photograph(speckles));
  run_tool(folder, fmt::format("OMP_NUM_THREADS=1 dcraw_emu -4 {} -Z a.ppm a.dng", std::get<2>(choice)));
  const auto theirs = values(load_image(folder / "a.ppm"));
  const auto ours = values(load_image(file, {{"brightness", 1}, {std::get<0>(choice), std::get<1>(choice)}}));
  REQUIRE(ours.size() == theirs.size());
  float most = 0;
  for (std::size_t i = 0; i < ours.size(); ++i) {
    most = std::max(most, std::abs(std::clamp(ours[i], 0.0f, 1.0f) - theirs[i]));
  }
  CHECK(most < 2.0 / 65535);
}

TEST_CASE("a raw photo's highlights are raised to white, but a night stays dark", "[io][raw]") {
  const TemporaryFolder folder;
  const auto shown = [&](double light, const RawPhoto& photo = {}) {
    const auto file = folder.write("a.dng", photograph(one_colour({light, light, light}), photo));
    return sample(load_image(file), 40, 30, 0, 1);
  };
  CHECK(shown(0.4) == Approx(1).margin(0.005));
  CHECK(shown(0.05) == Approx(0.2).margin(0.005));
  CHECK(shown(0.05, {.tags = {{TIFFTAG_BASELINEEXPOSURE, fractions(TIFF_SRATIONAL, {1})}}}) ==
        Approx(0.4).margin(0.005));
}

TEST_CASE("light that saturates the sensor is white", "[io][raw]") {
  const TemporaryFolder folder;
  // At 1.3 only the green pixels are saturated.
  const double light = GENERATE(1.3, 5.0);
  const auto file = folder.write("a.dng", photograph(one_colour({light, light, light})));
  CHECK(difference(middle_of(load_node(file)), one_colour({1, 1, 1})) < 0.001);
}

TEST_CASE("a raw photo keeps colours outside sRGB, and is saved in 16 bits of sRGB", "[io][raw]") {
  const TemporaryFolder folder;
  const Pattern emerald = one_colour({-0.1, 0.5, 0.1});
  const Node photo = load_node(folder.write("a.dng", photograph(emerald)), {{"brightness", 1}});
  CHECK(difference(middle_of(photo), emerald) < 0.002);
  for (const auto* name : {"a.tif", "a.png"}) {
    CHECK(save_node(photo, folder / name).empty());
    CHECK(load_image(folder / name).info().format == encoded(3, SampleType::u16));
    CHECK(difference(middle_of(load_node(folder / name)), one_colour({0, 0.5, 0.1})) < 0.002);
  }
}

TEST_CASE("a raw photo is turned upright once, as dcraw_emu turns it", "[io][raw]") {
  const TemporaryFolder folder;
  const std::uint16_t orientation = GENERATE(range(2, 9));
  const auto file =
      folder.write("a.dng", photograph(slopes, {.tags = {{TIFFTAG_ORIENTATION, short_field({orientation})}}}));
  run_tool(folder, "dcraw_emu -4 -w -Z a.ppm a.dng");
  const Image theirs = load_image(folder / "a.ppm"), ours = load_image(file, {{"brightness", 1}});
  REQUIRE(ours.info().bounds == theirs.info().bounds);
  CHECK(difference(ours, theirs) < 2.0 / 65535);
  CHECK(difference(middle_of(load_node(file, {{"brightness", 1}, {"orient", false}})), slopes) < 0.005);
}

TEST_CASE("shrink averages a raw photo, and rounds its size up", "[io][raw]") {
  const TemporaryFolder folder;
  const int shrink = GENERATE(2, 4, 8);
  RawPhoto photo = GENERATE(RawPhoto{}, RawPhoto{.filter = {}, .black = 0});
  photo.width = 97;
  photo.height = 65;
  const auto file = folder.write("a.dng", photograph(slopes, photo));
  const Image small = load_image(file, {{"brightness", 1}, {"shrink", std::to_string(shrink)}});
  CHECK(small.info().bounds == Region{.width = 96 / shrink + 1, .height = 64 / shrink + 1});
  const auto centre = [&](std::int64_t index, std::int64_t last) {
    return std::min(index * shrink + shrink / 2, last);
  };
  CHECK(difference(small, [&](auto x, auto y, auto z, int c) { return slopes(centre(x, 96), centre(y, 64), z, c); }) <
        0.015);
}

TEST_CASE("a raw photo has the same pixels on any number of threads", "[io][raw]") {
  const TemporaryFolder folder;
  // LibRaw shares out strips of about 500 rows, and needs a whole such square of Fujifilm's X-Trans filter.
  const RawPhoto x_trans{516, 600, {"110112", "112110", "201021", "112110", "110112", "021201"}};
  const std::string demosaic = GENERATE("ahd", "dht", "ppg");
  const auto file = folder.write("a.dng", photograph(speckles, demosaic == "ppg" ? x_trans : RawPhoto{.height = 1080}));
  const Node node = load_node(file, {{"demosaic", demosaic}});
  CHECK(same_samples(Engine{{.device = "cpu", .threads = 1}}.render(node),
                     Engine{{.device = "cpu", .threads = 3}}.render(node)));
}

TEST_CASE("as data, a raw file gives the sensor's numbers", "[io][raw]") {
  const TemporaryFolder folder;
  const RawPhoto photo = GENERATE(RawPhoto{}, RawPhoto{.filter = {}});
  const Image image = load_image(folder.write("a.dng", photograph(speckles, photo)), {{"data", true}});
  CHECK(image.info().format == data_of(SampleType::u16, photo.filter.empty() ? 3 : 1));
  CHECK(samples<std::uint16_t>(image) == sensor_samples(photo, speckles));
}

TEST_CASE("a camera without a colour filter gives grey", "[io][raw]") {
  const TemporaryFolder folder;
  const RawPhoto photo{.filter = {},
                       .tags = {{TIFFTAG_SAMPLESPERPIXEL, short_field({1})},
                                {TIFFTAG_BITSPERSAMPLE, short_field({16})},
                                {TIFFTAG_BLACKLEVEL, short_field({0})},
                                {TIFFTAG_WHITELEVEL, short_field({0x4040})},
                                {TIFFTAG_COLORMATRIX1, {}},
                                {TIFFTAG_ASSHOTNEUTRAL, {}}}};
  const auto file = folder.write("a.dng", raw_file(photo, std::string(2 * photo.width * photo.height, 0x10)));
  const Image image = load_image(file, {{"brightness", 1}});
  CHECK(image.info().format == grey);
  CHECK(sample(image, 40, 30, 0, 0) == Approx(0.25).margin(0.001));
}

TEST_CASE("a camera whose colours are unknown gets a warning", "[io][raw]") {
  const TemporaryFolder folder;
  const auto file = folder.write("a.dng", photograph(slopes, {.tags = {{TIFFTAG_COLORMATRIX1, {}}}}));
  CHECK_THAT(load_warnings(file), Mentions("does not know the colours of the Acme One"));
}

TEST_CASE("raw files are recognised by their content", "[io][raw]") {
  for (const auto& start : {"FUJIFILMCCD-RAW "s, "IIRO\x08\0\0\0"s, "MMOR\0\0\0\x08"s, "IIU\0\x18\0\0\0"s,
                            "\0MRM\0\0\0\0"s, "II\x1a\0\0\0HEAPCCDR"s, iso_box("ftyp", "crx \0\0\0\1crx isom"s)}) {
    CHECK(format_name_of(start) == "camera raw");
  }

  // Like a NEF or an ARW file.
  const io::TiffFields not_dng{{TIFFTAG_DNGVERSION, {}}};
  const std::string nef = photograph(slopes, {.tags = not_dng, .has_preview = true});
  CHECK(format_name_of(nef) == "camera raw");

  // Like a camera's or a scanner's finished picture.
  RawPhoto finished{.filter = {}, .tags = not_dng, .has_preview = GENERATE(false, true)};
  finished.tags[TIFFTAG_PHOTOMETRIC] = short_field({PHOTOMETRIC_RGB});
  std::string tiff = photograph(slopes, finished);
  CHECK(format_name_of(tiff) == "TIFF");
  const TemporaryFolder folder;
  CHECK(io::format_for_loading(*file_source(folder.write("a.tif", tiff))).name == "TIFF");
  CHECK(io::format_for_loading(*file_source(folder.write("A.NEF", tiff))).name == "camera raw");
  CHECK(format_name_of(tiff.replace(8, 4, "CR\2\0"s)) == "camera raw");

  finished.tags[TIFFTAG_COMPRESSION] = short_field({34713});
  CHECK(format_name_of(photograph(slopes, finished)) == "camera raw");
}

TEST_CASE("a raw file that is cut short is an error, and never its preview", "[io][raw]") {
  const TemporaryFolder folder;
  const std::string dng = photograph(slopes, {.has_preview = true});
  for (const std::size_t size : {dng.size() - 1, dng.size() / 2, std::size_t{8000}}) {
    CHECK_THROWS_WITH(load_image(folder.write("a", dng.substr(0, size))), Mentions("the raw file is truncated"));
  }

  // The directory below the preview's is lost.
  const std::string lost = photograph(slopes, {.tags = {{TIFFTAG_SUBIFD, one_long(1 << 20)}}, .has_preview = true});
  CHECK_THROWS_WITH(load_image(folder.write("a", lost)), Mentions("truncated"));

  // LibRaw's decoder of packed bits does not notice the end of a file.
  const RawPhoto packed{.tags = {{TIFFTAG_DNGVERSION, {}}, {TIFFTAG_BITSPERSAMPLE, short_field({12})}}};
  const std::string nef = raw_file(packed, std::string(packed.width * packed.height * 12 / 8, 0x20));
  CHECK(load_image(folder.write("a", nef)).info().bounds.width == packed.width);
  CHECK_THROWS_WITH(load_image(folder.write("a", nef.substr(0, nef.size() - 100))), Mentions("truncated"));

  const std::string cr3 = iso_box("ftyp", "crx ") + iso_box("mdat", "pixels");
  CHECK_THROWS_WITH(load_image(folder.write("a", cr3.substr(0, cr3.size() - 1))), Mentions("truncated"));
}

TEST_CASE("a raw file that claims a vast picture is refused when it is opened", "[io][raw]") {
  const RawPhoto vast{.width = 30000, .height = 30000};
  CHECK_THROWS_WITH(open_reader(raw_source(raw_file(vast, "little"))), Mentions("too short for 30000x30000"));
}

TEST_CASE("corrupt JPEG data in a DNG file is an error", "[io][raw]") {
  const TemporaryFolder folder;
  save_image(make_image({.width = 96, .height = 64}, encoded(3), speckles), folder / "a.jpg");
  const RawPhoto lossy{.filter = {},
                       .tags = {{TIFFTAG_COMPRESSION, short_field({34892})},
                                {TIFFTAG_BITSPERSAMPLE, short_field({8, 8, 8})},
                                {TIFFTAG_BLACKLEVEL, short_field({0, 0, 0})},
                                {TIFFTAG_WHITELEVEL, short_field({255, 255, 255})}}};
  std::string jpeg = read_file(folder / "a.jpg");
  CHECK(load_image(folder.write("a.dng", raw_file(lossy, jpeg))).info().bounds.width == 96);
  jpeg.replace(GENERATE(0, 2000), 2, "\xff\xd9");
  CHECK_THROWS_WITH(load_image(folder.write("a.dng", raw_file(lossy, jpeg))), Mentions("damaged"));
}

TEST_CASE("a raw file's metadata is saved only on request", "[io][raw]") {
  const TemporaryFolder folder;
  const auto file = folder.write("a.dng", photograph(slopes));
  run_tool(folder,
           "exiftool -m -n -Orientation=6 -ExposureTime=0.004 -LensModel=Fifty -GPSLatitude=48.5 -XMP:Rating=4 "
           "'-DateTimeOriginal=2024:05:06 07:08:09' a.dng");
  save_node(load_node(file), folder / "kept.jpg", {{"keep-metadata", true}});
  CHECK(tags_in(folder, "kept.jpg",
                "-Model -LensModel -ExposureTime -DateTimeOriginal -GPS:GPSLatitude -Rating "
                "-ImageWidth -Orientation") == "One\nFifty\n0.004\n2024:05:06 07:08:09\n48.5\n4\n64\n");
  save_node(load_node(file), folder / "plain.jpg");
  CHECK(metadata_in(folder / "plain.jpg").exif == nullptr);
  CHECK(metadata_in(folder / "plain.jpg").xmp == nullptr);
}

TEST_CASE("EXIF is found in each maker's container", "[io][raw]") {
  const std::string make = tiff_with_word(TIFFTAG_MAKE, "Abc"),
                    jpeg = "\xff\xd8" + jpeg_marker(0xe1, "Exif\0\0"s + make);
  const auto exif_in = [](const std::string& file) {
    Metadata metadata;
    io::read_raw_metadata(raw_source(file), metadata, [](const std::string& warning) { FAIL(warning); });
    REQUIRE(metadata.exif != nullptr);
    return std::string{io::text_of(*metadata.exif)};
  };

  const std::string raf = "FUJIFILM" + std::string(76, 0) + big_endian(92, 4) + big_endian(jpeg.size(), 4) + jpeg;
  const std::string mrw =
      "\0MRM"s + big_endian(16 + make.size(), 4) + "\0PAD\0\0\0\0\0TTW"s + big_endian(make.size(), 4) + make;
  const std::string rw2 =
      "IIU\0\x08\0\0\0\x01\0\x2e\0\x07\0"s + static_cast<char>(jpeg.size()) + "\0\0\0\x1a\0\0\0\0\0\0\0"s + jpeg;
  for (const std::string& file : {raf, mrw, rw2, "MMOR" + make.substr(4)}) CHECK_THAT(exif_in(file), Mentions("Abc"));

  constexpr int lens_model = 0xa434, map_datum = 0x12;
  const std::string canon = std::string(16, 'u') + iso_box("CMT1", make) +
                            iso_box("CMT2", tiff_with_word(lens_model, "Def")) +
                            iso_box("CMT4", tiff_with_word(map_datum, "Ghi"));
  const TemporaryFolder folder;
  folder.write("a.exif", exif_in(iso_box("ftyp", "crx ") + iso_box("moov", iso_box("uuid", canon))));
  CHECK(tags_in(folder, "a.exif", "-IFD0:Make -ExifIFD:LensModel -GPS:GPSMapDatum") == "Abc\nDef\nGhi\n");
}

TEST_CASE("a raw file is never saved over", "[io][raw]") {
  const TemporaryFolder folder;
  const auto file = folder.write("raw.tif", photograph(slopes));
  CHECK_THROWS_WITH(save_node(load_node(file), file, {{"strip", true}}), Mentions("the sensor's raw data"));
}

TEST_CASE("raw-load gives linear light as it is stored, in the space that is asked for", "[io][raw]") {
  const auto choice = GENERATE(table<const char*, int, const char*>({{"camera", 10, "-o 0"},
                                                                     {"sRGB", 0, "-o 1 -q 0"},
                                                                     {"Adobish", 2, "-o 2 -q 2"},
                                                                     {"wide-gamut", 12, "-o 3 -q 12"},
                                                                     {"ProPhoto", 3, "-o 4"}}));
  CAPTURE(std::get<0>(choice));
  const TemporaryFolder folder;
  const auto file = folder.write("a.dng", photograph(speckles, {.tags = {{TIFFTAG_ORIENTATION, short_field({6})}}}));
  run_tool(folder, fmt::format("dcraw_emu -4 -w -t 0 {} -Z a.ppm a.dng", std::get<2>(choice)));
  const Node node =
      Graph{}.add("raw-load", {{"path", file}, {"color-space", std::get<0>(choice)}, {"quality", std::get<1>(choice)}});
  const Format format = cpu().engine().describe(node).format;
  CHECK(format.light == Light::linear);
  const Image ours = cpu().engine().render(node, {.format = format}), theirs = load_image(folder / "a.ppm");
  REQUIRE(ours.info().bounds == theirs.info().bounds);
  CHECK(difference(ours, theirs) < 0.002);
}

}  // namespace kiln::test
