#include "tests/ops/io/picture_files.hpp"
#include "tests/support/tools.hpp"

#include <kiln/formats/icc.hpp>
#include <kiln/formats/primaries.hpp>

#include <algorithm>
#include <cmath>
#include <limits>
#include <numeric>

namespace kiln::test {
namespace {

// cjxl cannot make these files, so they were made with libjxl's encoder.

/// Two pixels, of full magenta and of full black.
constexpr std::string_view cmyk_jxl = "ff0a0070300a4002080810005c004b12c582852416818d0b00000068fa00e80740fdcdf9f5";
/// The pixels 10 20 30 and 40 50 60, with the 12-bit depths 1000 and 4095.
constexpr std::string_view depth_jxl = "ff0a0070301124080810005c004b12c582852496040fd9a375a604cd01084a5f30e8bb00";
/// The greys 10 20 30, then a frame that covers only the second with 77, and one that covers the third with 88.
constexpr std::string_view animation_jxl =
    "ff0a000004089a004050dc12080209000028004b12c582852452441c000822020010400025000028004b12c582852412071f0d0822040010"
    "4000150028004b12c582852452471f08";
/// A grey pixel of 9, in each of two layers.
constexpr std::string_view layers_jxl =
    "ff0a0010101437020802000028004b12c582852412041c010802010028004b12c582852412041c01";

std::string jxl_box(const std::string& type, const std::string& contents) {
  return big_endian(contents.size() + 8, 4) + type + contents;
}

std::string jxl_container(const std::string& boxes) {
  return jxl_box("JXL ", "\r\n\x87\n") + jxl_box("ftyp", {"jxl \0\0\0\0jxl ", 12}) + boxes;
}

std::string turning_exif(int orientation) {
  return "MM" + big_endian(42, 2) + big_endian(8, 4) + big_endian(1, 2) +
         tiff_field(0x112, 3, 1, big_endian(orientation << 16, 4)) + big_endian(0, 4);
}

/// A smooth picture, whose green lies outside sRGB's gamut if the space is wider.
Image smooth_picture(const Format& format, std::int64_t width = 48, std::int64_t height = 40) {
  return make_image({.width = width, .height = height}, format, [&](auto x, auto y, auto, int channel) {
    return channel == 1 ? 0.9 - 0.1 * y / height : 0.3 + 0.1 * x / width;
  });
}

class JxlFiles {
protected:
  std::filesystem::path cjxl(const std::string& input, const std::string& options) const {
    run_tool(folder, "cjxl " + input + " made.jxl --num_threads=0 -e 3 " + options);
    return folder / "made.jxl";
  }

  Image djxl(const std::string& input, const std::string& output) const {
    run_tool(folder, "djxl " + input + " " + output + " --num_threads=1");
    return load_image(folder / output, {{"data", false}});
  }

  std::string jxlinfo(const std::string& input) const { return run_tool(folder, "jxlinfo -v " + input); }

  std::filesystem::path from_hex(std::string_view digits) const {
    std::string bytes;
    for (std::size_t i = 0; i < digits.size(); i += 2) {
      bytes += static_cast<char>(std::stoi(std::string{digits.substr(i, 2)}, nullptr, 16));
    }
    return folder.write("made.jxl", bytes);
  }

  TemporaryFolder folder;
};

}  // namespace

TEST_CASE_METHOD(JxlFiles, "lossless JPEG XL agrees exactly with cjxl and djxl", "[io][jxl]") {
  const Format format = encoded(GENERATE(1, 2, 3, 4), GENERATE(SampleType::u8, SampleType::u16));
  CAPTURE(to_string(format));
  // cjxl 0.7 keeps only 8 bits of alpha.
  const Image image = make_image({.width = 31, .height = 17}, format, [&](auto x, auto y, auto, int channel) {
    return channel == format.colours ? x * y % 256 / 255.0 : std::fmod(0.377 * x + 0.613 * y * channel, 1);
  });
  save_image(image, folder / "in.png");
  const Image loaded = load_image(cjxl("in.png", "-d 0"));
  CHECK(loaded.info().format == format);
  CHECK(same_samples(loaded, image));

  // A copy of a lossless file is lossless by default.
  save_node(load_node(folder / "made.jxl"), folder / "ours.jxl", {{"effort", 2}});
  CHECK(same_samples(djxl("ours.jxl", "back.png"), image));
}

TEST_CASE_METHOD(JxlFiles, "lossy JPEG XL agrees with djxl", "[io][jxl]") {
  save_image(smooth_picture(encoded(GENERATE(1, 3, 4)), 300, 270), folder / "in.png");
  const Image loaded = load_image(cjxl("in.png", GENERATE("-d 2", "-d 2 -p --container=1")));
  CHECK(difference(loaded, djxl("made.jxl", "back.png")) < 1.5 / 255);
}

TEST_CASE_METHOD(JxlFiles, "JPEG XL of few bits is stretched as colour, and keeps its numbers as data", "[io][jxl]") {
  folder.write("deep.pgm", "P5 2 1 65535\n" + big_endian(16004, 2) + big_endian(65535, 2));
  CHECK(samples<std::uint16_t>(load_image(cjxl("deep.pgm", "-d 0 --override_bitdepth=12"))) == Words{16004, 65535});
  CHECK(samples<std::uint16_t>(load_image(folder / "made.jxl", {{"data", true}})) == Words{1000, 4095});
  CHECK(metadata_in(folder / "made.jxl", {{"data", true}}).full_scale == 4095);

  folder.write("bits.pgm", "P5 2 1 255\n" + big_endian(255, 2));
  CHECK(samples<std::uint8_t>(load_image(cjxl("bits.pgm", "-d 0 --override_bitdepth=1"))) == Bytes{0, 255});
  CHECK(samples<std::uint8_t>(load_image(folder / "made.jxl", {{"data", true}})) == Bytes{0, 1});
}

TEST_CASE_METHOD(JxlFiles, "lossy JPEG XL is read in its declared space, with its whole gamut", "[io][jxl]") {
  Format format = encoded(3, GENERATE(SampleType::u8, SampleType::u16));
  // cjxl stores the numbers of the first space, and the profiles of the others. libjxl cannot compute the last curve.
  const ToneCurve odd_curve{.gamma = 2, .a = 0.8f, .b = 0.2f, .c = 0.64f, .d = 0.25f};
  const int space = GENERATE(0, 1, 2);
  format.space = std::array{io::named_space("Display-P3"), io::named_space("ProPhoto"),
                            io::space_of(io::chromaticities_named("Rec2020"), odd_curve, "odd")}[space];
  CAPTURE(space);
  const Image image = smooth_picture(format);
  save_image(image, folder / "in.png");
  save_image(image, folder / "ours.jxl", {{"quality", 98}});
  for (const auto& file : {cjxl("in.png", "-d 0.3"), folder / "ours.jxl"}) {
    CAPTURE(file);
    const Image loaded = load_image(file);
    CHECK(loaded.info().format.type == format.type);
    CHECK(loaded.info().format.colour_space().to_xyz[0] == Approx(format.space->to_xyz[0]).margin(1e-3));
    CHECK(difference(loaded, image) < 0.02);
  }
  if (space == 0) CHECK_THAT(jxlinfo("ours.jxl"), Mentions("lossy") && Mentions("D65, P3 primaries"));
  if (space > 0) CHECK(load_image(folder / "made.jxl").info().format.colour_space().icc == io::profile_of(format));
}

TEST_CASE_METHOD(JxlFiles, "the curves that JPEG XL names are read, and PQ and HLG only as data", "[io][jxl]") {
  folder.write("in.ppm", "P6 1 1 255\n\x80\x80\x80");
  const auto declaring = [&](const std::string& curve) {
    return cjxl("in.ppm", "-d 0 -x color_space=RGB_D65_SRG_Rel_" + curve);
  };
  const auto light = [&](const std::string& curve) { return values(cpu().render(load_node(declaring(curve))))[0]; };
  const double code = 128 / 255.0;
  CHECK(light("Lin") == Approx(code).margin(1e-4));
  CHECK(light("g0.5") == Approx(code * code).margin(1e-4));
  CHECK(light("DCI") == Approx(std::pow(code, 2.6)).margin(1e-4));
  CHECK(light("709") == Approx(std::pow((code + 0.099) / 1.099, 1 / 0.45)).margin(1e-4));
  CHECK_THROWS_WITH(light("HLG"), Mentions("HLG") && Mentions("data=true"));
  CHECK_THROWS_WITH(light("PeQ"), Mentions("PQ") && Mentions("data=true"));
  CHECK(samples<std::uint8_t>(load_image(folder / "made.jxl", {{"data", true}})) == Bytes{128, 128, 128});
}

TEST_CASE_METHOD(JxlFiles, "an intensity target changes no sample, and is saved again", "[io][jxl]") {
  const Image image = smooth_picture(encoded(3));
  save_image(image, folder / "in.png");
  save_node(load_node(cjxl("in.png", "-d 0.3 --intensity_target=1000")), folder / "ours.jxl", {{"quality", 98}});
  CHECK(difference(load_image(folder / "ours.jxl"), image) < 0.02);
  CHECK_THAT(jxlinfo("ours.jxl"), Mentions("intensity_target: 1000"));
}

TEST_CASE_METHOD(JxlFiles, "a JPEG that became JPEG XL is turned once, and keeps its EXIF", "[io][jxl]") {
  const int orientation = GENERATE(range(1, 9));
  CAPTURE(orientation);
  save_image(smooth_picture(encoded(3)), folder / "plain.jpg", {{"quality", 98}});
  const auto exif = jpeg_marker(0xe1, std::string{"Exif\0\0", 6} + turning_exif(orientation));
  const auto jpeg = folder.write("in.jpg", read_file(folder / "plain.jpg").insert(2, exif));
  const auto file = cjxl("in.jpg", "-j 1");
  for (const bool orient : {true, false}) {
    const Image loaded = load_image(file, {{"orient", orient}}), expected = load_image(jpeg, {{"orient", orient}});
    REQUIRE(loaded.info().bounds == expected.info().bounds);
    CHECK(difference(loaded, expected) < 3.5 / 255);
  }
  CHECK_THAT(read_file(file), Mentions("brob"));
  CHECK(metadata_in(file).exif->size() == turning_exif(orientation).size());
}

TEST_CASE_METHOD(JxlFiles, "boxes after the pixels are read, and EXIF does not turn JPEG XL", "[io][jxl]") {
  const std::string xmp = "<x>" + std::string(200'000, 'a') + "</x>";
  const auto file = folder.write(
      "boxed.jxl", jxl_container(jxl_box("jxlc", read_file(from_hex(depth_jxl))) +
                                 jxl_box("Exif", big_endian(2, 4) + "ab" + turning_exif(6)) + jxl_box("xml ", xmp)) +
                       "\r\n");
  CHECK(load_image(file).info().bounds == Region{.width = 2, .height = 1});
  CHECK(metadata_in(file).exif->size() == turning_exif(6).size());
  CHECK(metadata_in(file).xmp->size() == xmp.size());
}

TEST_CASE_METHOD(JxlFiles, "frames of JPEG XL are read as a viewer shows them", "[io][jxl]") {
  const auto file = from_hex(animation_jxl);
  CHECK(samples<std::uint8_t>(load_image(file)) == Bytes{10, 20, 30});
  CHECK(samples<std::uint8_t>(load_image(file, {{"page", 2}})) == Bytes{10, 77, 88});
  CHECK_THAT(load_warnings(file), Mentions("first of its 3 frames"));
  CHECK_THROWS_WITH(load_image(file, {{"page", 3}}), Mentions("page=2"));
  CHECK_THROWS_WITH(save_node(load_node(file), file), Mentions("its other 2 frames"));

  CHECK(samples<std::uint8_t>(load_image(from_hex(layers_jxl))) == Bytes{9});
  CHECK(load_warnings(file).empty());
  CHECK(contents_in(file).unread == "its separate layers");
}

TEST_CASE_METHOD(JxlFiles, "the extra channels of JPEG XL are read on request", "[io][jxl]") {
  const auto file = from_hex(depth_jxl);
  CHECK(samples<std::uint8_t>(load_image(file)) == Bytes{10, 20, 30, 40, 50, 60});
  CHECK_THAT(load_warnings(file), Mentions("channel=N") && Mentions("left out: 3"));
  CHECK(contents_in(file).unread == "its other channel");
  CHECK(samples<std::uint8_t>(load_image(file, {{"channel", 1}})) == Bytes{20, 50});
  CHECK(samples<std::uint16_t>(load_image(file, {{"channel", 3}})) == Words{1000, 4095});
}

TEST_CASE_METHOD(JxlFiles, "CMYK in JPEG XL is converted, or read as inks", "[io][jxl]") {
  const auto file = from_hex(cmyk_jxl);
  CHECK(samples<std::uint8_t>(load_image(file)) == Bytes{255, 0, 255, 0, 0, 0});
  CHECK(samples<std::uint8_t>(load_image(file, {{"data", true}})) == Bytes{0, 255, 0, 0, 0, 0, 0, 255});
}

TEST_CASE_METHOD(JxlFiles, "premultiplied alpha stays so in JPEG XL", "[io][jxl]") {
  Format format = encoded(4);
  format.alpha = Alpha::premultiplied;
  const Image image = image_of({.width = 1, .height = 1}, format, Bytes{50, 20, 10, 100});
  save_image(image, folder / "a.jxl", {{"lossless", true}});
  CHECK_THAT(jxlinfo("a.jxl"), Mentions("alpha_premultiplied: 1"));
  CHECK(load_image(folder / "a.jxl").info().format == format);
  CHECK(same_samples(load_image(folder / "a.jxl"), image));
}

TEST_CASE_METHOD(JxlFiles, "lossless JPEG XL keeps every float and half", "[io][jxl]") {
  const Image floats = noise_image({.width = 20, .height = 20}, data_of(SampleType::f32, GENERATE(1, 4)));
  save_image(floats, folder / "a.jxl", {{"effort", 3}});
  CHECK(same_samples(load_image(folder / "a.jxl"), floats));

  // The normal halves, and then all of them.
  for (const int first : {0x400, 0}) {
    Words bits(first == 0 ? 0x10000 : 0x7800);
    std::iota(bits.begin(), bits.end(), first);
    const Image halves = image_of({.width = 256, .height = std::ssize(bits) / 256}, data_of(SampleType::f16), bits);
    save_image(halves, folder / "a.jxl", {{"effort", 1}});
    CHECK(load_image(folder / "a.jxl").info().format == data_of(first == 0 ? SampleType::f32 : SampleType::f16));
    CHECK(std::ranges::equal(values(load_image(folder / "a.jxl")), values(halves),
                             [](float a, float b) { return a == b || (std::isnan(a) && std::isnan(b)); }));
  }
}

TEST_CASE_METHOD(JxlFiles, "lossy JPEG XL keeps light above white, and refuses what is not finite", "[io][jxl]") {
  const auto saved = [&](float value) {
    save_image(flat_image({.width = 9, .height = 9}, rgb, {value, value, value}), folder / "a.jxl");
    return values(load_image(folder / "a.jxl"))[0];
  };
  CHECK(saved(40) == Approx(40).epsilon(0.02));
  for (const float value : {1e10f, std::numeric_limits<float>::infinity(), std::numeric_limits<float>::quiet_NaN()}) {
    CHECK_THROWS_WITH(saved(value), Mentions("--lossless"));
  }
}

TEST_CASE_METHOD(JxlFiles, "lossy JPEG XL of halves keeps the edges of alpha", "[io][jxl]") {
  const Format halves{.alpha = Alpha::straight, .type = SampleType::f16};
  const auto disc = [](auto x, auto y, auto, int channel) {
    return channel < 3 ? 0.5 : x * x + y * y < 900 ? 1.0 : 0.0;
  };
  const auto [quality, tolerance] = GENERATE(table<int, double>({{90, 0.05}, {1, 0.8}}));
  save_image(make_image({.width = 40, .height = 40}, halves, disc), folder / "a.jxl", {{"quality", quality}});
  const Image loaded = load_image(folder / "a.jxl");
  for (int x = 0; x < 40; ++x) REQUIRE(sample(loaded, x, 20, 0, 3) == Approx(disc(x, 20, 0, 3)).margin(tolerance));
}

TEST_CASE_METHOD(JxlFiles, "quality means for JPEG XL what it means to cjxl", "[io][jxl]") {
  const int quality = GENERATE(40, 90);
  save_image(noise_image({.width = 40, .height = 40}, encoded(3)), folder / "in.png");
  save_node(load_node(folder / "in.png"), folder / "ours.jxl", {{"quality", quality}, {"effort", 3}});
  const double size = file_size(cjxl("in.png", "-q " + std::to_string(quality)));
  CHECK(file_size(folder / "ours.jxl") == Approx(size).epsilon(0.02));
  CHECK(difference(djxl("ours.jxl", "ours.png"), djxl("made.jxl", "made.png")) < 1.5 / 255);
}

TEST_CASE_METHOD(JxlFiles, "lossy JPEG XL keeps alpha by default, and a narrow image at any effort", "[io][jxl]") {
  const Image image = noise_image({.width = 5, .height = 64}, encoded(2));
  save_image(image, folder / "usual.jxl");
  save_image(image, folder / "slow.jxl", {{"effort", 9}});
  CHECK(same_samples(load_image(folder / "slow.jxl"), load_image(folder / "usual.jxl")));
  const Bytes before = samples<std::uint8_t>(image), after = samples<std::uint8_t>(djxl("usual.jxl", "back.png"));
  CHECK(before != after);
  for (std::size_t i = 1; i < before.size(); i += 2) REQUIRE(after.at(i) == before[i]);
}

TEST_CASE_METHOD(JxlFiles, "a JPEG XL file has the same bytes for any number of threads", "[io][jxl]") {
  const Node picture = Graph{}.source(smooth_picture(encoded(3), 530, 20));
  const auto bytes = [&, lossless = GENERATE(false, true)](int threads) {
    Engine{{.device = "cpu", .threads = threads}}.save(picture, folder / "a.jxl", {{"lossless", lossless}});
    return read_file(folder / "a.jxl");
  };
  CHECK(bytes(1) == bytes(3));
}

TEST_CASE_METHOD(JxlFiles, "a JPEG XL file that is cut anywhere is an error", "[io][jxl]") {
  save_image(noise_image({.width = 20, .height = 20}, encoded(3)), folder / "in.png");
  const std::string whole = read_file(cjxl("in.png", GENERATE("-d 1", "-d 0 --container=1")));
  for (std::size_t size = 13; size < whole.size(); size += 1 + std::min(size, whole.size() - size) / 4) {
    CAPTURE(size);
    CHECK_THROWS_WITH(load_image(folder.write("cut.jxl", whole.substr(0, size))), Mentions("truncated"));
  }
}

TEST_CASE_METHOD(JxlFiles, "a JPEG XL header that claims a vast image is refused", "[io][jxl]") {
  // A height of 2^30, and the same width.
  const auto file = from_hex("ff0afeffffff3300000000000000000000000000");
  CHECK_THROWS_WITH(load_image(file), Mentions("1073741824x1073741824") && Mentions("limit"));
}

}  // namespace kiln::test
