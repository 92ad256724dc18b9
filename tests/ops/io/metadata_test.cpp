#include "tests/ops/io/picture_files.hpp"
#include "tests/ops/io/png_fixture.hpp"

#include <lcms2.h>

namespace kiln::test {
namespace {

/// EXIF with an orientation, an artist and a thumbnail.
std::string exif_block(int orientation) {
  const auto main = big_endian(2, 2) + tiff_field(0x112, 3, 1, big_endian(orientation << 16, 4)) +
                    tiff_field(0x13b, 2, 4, {"abc\0", 4}) + big_endian(38, 4);
  const auto small = big_endian(2, 2) + tiff_field(0x201, 4, 1, big_endian(68, 4)) +
                     tiff_field(0x202, 4, 1, big_endian(9, 4)) + big_endian(0, 4);
  return "MM" + big_endian(42, 2) + big_endian(8, 4) + main + small + "THUMBNAIL";
}

/// Holds 1 2 3 over 4 5 6. Its metadata follows the pixels, as ImageMagick puts it.
std::string oriented_png(int orientation, const std::string& xmp = "<x/>") {
  const auto metadata = png_chunk("eXIf", exif_block(orientation)) +
                        png_chunk("iTXt", std::string{"XML:com.adobe.xmp\0\0\0\0\0", 22} + xmp);
  return PngFixture{.width = 3, .height = 2, .rows = {0, 1, 2, 3, 0, 4, 5, 6}, .chunks_after = metadata}.bytes();
}

std::vector<std::byte> profile_bytes(cmsHPROFILE profile) {
  cmsUInt32Number size = 0;
  cmsSaveProfileToMem(profile, nullptr, &size);
  std::vector<std::byte> icc(size);
  cmsSaveProfileToMem(profile, icc.data(), &size);
  cmsCloseProfile(profile);
  return icc;
}

std::vector<std::byte> adobe_rgb_profile() {
  const cmsCIExyY white{0.3127, 0.3290, 1};
  const cmsCIExyYTRIPLE primaries{{0.64, 0.33, 1}, {0.21, 0.71, 1}, {0.15, 0.06, 1}};
  auto* curve = cmsBuildGamma(nullptr, 563 / 256.0);
  cmsToneCurve* const curves[]{curve, curve, curve};
  auto icc = profile_bytes(cmsCreateRGBProfile(&white, &primaries, curves));
  cmsFreeToneCurve(curve);
  return icc;
}

/// EXIF as a camera writes it for Adobe RGB: uncalibrated, with the index R03.
std::string adobe_rgb_exif() {
  const std::string last = big_endian(0, 4);
  return "MM" + big_endian(42, 2) + big_endian(8, 4) + big_endian(1, 2) + tiff_field(0x8769, 4, 1, big_endian(26, 4)) +
         last + big_endian(2, 2) + tiff_field(0xa001, 3, 1, big_endian(0xffff0000, 4)) +
         tiff_field(0xa005, 4, 1, big_endian(56, 4)) + last + big_endian(1, 2) + tiff_field(1, 2, 4, {"R03\0", 4}) +
         last;
}

/// Saves one pixel, whose space has nothing but the profile's bytes.
void save_with_profile(const std::vector<std::byte>& icc, const std::filesystem::path& file) {
  Format format = encoded(3);
  format.space = std::make_shared<ColourSpace>(ColourSpace{.icc = icc});
  save_image(image_of({.width = 1, .height = 1}, format, Bytes{160, 100, 60}), file);
}

}  // namespace

TEST_CASE("all eight orientations are applied on load", "[io][metadata]") {
  const auto backend = GENERATE(from_range(backends()));
  const std::vector<Bytes> upright{{1, 2, 3, 4, 5, 6}, {3, 2, 1, 6, 5, 4}, {6, 5, 4, 3, 2, 1}, {4, 5, 6, 1, 2, 3},
                                   {1, 4, 2, 5, 3, 6}, {4, 1, 5, 2, 6, 3}, {6, 3, 5, 2, 4, 1}, {3, 6, 2, 5, 1, 4}};
  const TemporaryFolder folder;
  for (int orientation = 2; orientation <= 8; ++orientation) {
    const Node node = load_node(folder.write("turned.png", oriented_png(orientation)));
    for (const int tile : {0, 2}) {
      CAPTURE(backend, orientation, tile);
      const Image image = backend.render(node, {.format = encoded(1)}, tile);
      CHECK(image.info().bounds.width == (orientation < 5 ? 3 : 2));
      CHECK(samples<std::uint8_t>(image) == upright[orientation - 1]);
    }
  }
}

TEST_CASE("orient=false and GEGL's jpg-load leave the pixels as they are stored", "[io][metadata]") {
  const TemporaryFolder folder;
  const auto file = folder.write("turned.png", oriented_png(6));
  CHECK(samples<std::uint8_t>(load_image(file, {{"orient", false}})) == Bytes{1, 2, 3, 4, 5, 6});
  const Node doubled = Graph{}.add("jpg-load", {{"path", file}}).then("resize", {{"scale", 2}});
  CHECK(cpu().engine().describe(doubled).bounds == Region{0, 0, 0, 6, 4});
}

TEST_CASE("EXIF and XMP are saved only on request, upright and without other pictures", "[io][metadata]") {
  const TemporaryFolder folder;
  const auto original = folder.write("in.png", oriented_png(6, R"(
    <x:xmpmeta xmlns:x="adobe:ns:meta/"><rdf:RDF xmlns:rdf="http://www.w3.org/1999/02/22-rdf-syntax-ns#">
      <rdf:Description xmlns:xmp="http://ns.adobe.com/xap/1.0/" xmlns:tiff="http://ns.adobe.com/tiff/1.0/"
          xmlns:g="http://ns.google.com/photos/1.0/image/" xmp:Rating="4" tiff:Orientation="6" g:Data="ORIGINAL">
        <xmp:Thumbnails>THUMBNAIL</xmp:Thumbnails>
      </rdf:Description>
    </rdf:RDF></x:xmpmeta>)"));
  const auto saved = folder / GENERATE("out.png", "out.jpg", "out.tif", "out.webp", "out.jxl", "out.avif");
  CAPTURE(saved);

  save_node(load_node(original), saved);
  CHECK(load_image(saved).info().metadata.exif == nullptr);
  CHECK(load_image(saved).info().metadata.xmp == nullptr);

  save_node(load_node(original), saved, {{"keep-metadata", true}});
  CHECK(load_image(saved).info().bounds == Region{.width = 2, .height = 3});
  CHECK(load_image(saved).info().metadata.exif != nullptr);
  CHECK_THAT(read_file(saved), Mentions("abc") && Mentions("xmp:Rating=\"4\""));
  CHECK_THAT(read_file(saved), !Mentions("THUMBNAIL") && !Mentions("ORIGINAL") && !Mentions("Orientation"));
}

TEST_CASE("a profile gives the curve and primaries, and is saved again", "[io][metadata]") {
  const TemporaryFolder folder;
  const auto file = folder / GENERATE("a.png", "a.jpg", "a.tif", "a.webp", "a.avif");
  CAPTURE(file);

  const auto adobe = adobe_rgb_profile();
  save_with_profile(adobe, file);
  const ColourSpace space = load_image(file).info().format.colour_space();
  CHECK(space.icc == adobe);
  CHECK(space.curve.gamma == Approx(2.19922).epsilon(1e-4));
  // The luminances under D50 that Adobe's specification lists.
  CHECK(space.to_xyz[3] == Approx(0.31111).margin(1e-4));
  CHECK(space.to_xyz[4] == Approx(0.62567).margin(1e-4));

  const auto srgb = profile_bytes(cmsCreate_sRGBProfile());
  save_with_profile(srgb, file);
  const ColourSpace usual = load_image(file).info().format.colour_space();
  CHECK(usual.icc == srgb);
  CHECK(usual.curve == ToneCurve{});
  CHECK(usual.to_xyz == ColourSpace{}.to_xyz);
}

TEST_CASE("PNG keeps a profile that rounds its illuminant another way", "[io][metadata]") {
  const TemporaryFolder folder;
  auto profile = adobe_rgb_profile();
  constexpr std::size_t last_byte_of_illuminant = 79;
  profile.at(last_byte_of_illuminant) ^= std::byte{1};
  save_with_profile(profile, folder / "a.png");
  CHECK(load_image(folder / "a.png").info().format.colour_space().icc == profile);
}

TEST_CASE("without a profile to carry it, colour becomes sRGB as Little CMS converts it", "[io][metadata]") {
  const auto adobe = adobe_rgb_profile();
  Bytes expected{160, 100, 60};
  auto *from = cmsOpenProfileFromMem(adobe.data(), adobe.size()), *to = cmsCreate_sRGBProfile();
  auto* transform =
      cmsCreateTransform(from, TYPE_RGB_8, to, TYPE_RGB_8, INTENT_RELATIVE_COLORIMETRIC, cmsFLAGS_NOOPTIMIZE);
  cmsDoTransform(transform, expected.data(), expected.data(), 1);
  cmsDeleteTransform(transform);
  cmsCloseProfile(from);
  cmsCloseProfile(to);

  const TemporaryFolder folder;
  save_with_profile(adobe, folder / "adobe.png");
  save_node(load_node(folder / "adobe.png"), folder / "out.npy", {{"type", "u8"}});
  CHECK(samples<std::uint8_t>(load_image(folder / "out.npy")) == expected);
  save_node(load_node(folder / "adobe.png"), folder / "out.png", {{"strip", true}});
  CHECK(samples<std::uint8_t>(load_image(folder / "out.png")) == expected);
  CHECK_THAT(read_file(folder / "out.png"), !Mentions("iCCP"));
}

TEST_CASE("a curve that no formula fits survives as a table", "[io][metadata]") {
  const TemporaryFolder folder;
  Format format = encoded(1);
  format.space = std::make_shared<ColourSpace>(ColourSpace{.curve = {.table = {0, 0.1f, 1}}});
  save_image(image_of({.width = 2, .height = 1}, format, Bytes{51, 204}), folder / "a.png");
  const auto linear = values(cpu().render(load_node(folder / "a.png")));
  CHECK(linear[0] == Approx(0.04).margin(1e-4));
  CHECK(linear[1] == Approx(0.64).margin(1e-4));
}

TEST_CASE("resolution survives", "[io][metadata]") {
  const TemporaryFolder folder;
  const auto file = folder / GENERATE("a.png", "a.jpg", "a.tif");
  save_image(noise_image({.width = 2, .height = 2}, encoded(3)), file, {}, {.resolution = {{300, 150}}});
  const auto resolution = load_image(file).info().metadata.resolution.value();
  // PNG counts whole pixels per metre.
  CHECK(resolution[0] == Approx(300).margin(0.013));
  CHECK(resolution[1] == Approx(150).margin(0.013));
}

TEST_CASE("EXIF may declare Adobe RGB, and never contradicts the saved pixels", "[io][metadata]") {
  const TemporaryFolder folder;
  const auto exif = png_chunk("eXIf", adobe_rgb_exif());
  const auto png = [&](const std::string& chunks) {
    return folder.write(
        "in.png", PngFixture{.kind = PngFixture::rgb, .rows = {0, 101, 160, 80}, .chunks_before = chunks}.bytes());
  };
  // The luminance of the red primary under D50, in Adobe's specification and in sRGB's.
  const auto red = [](const auto& file) { return load_image(file).info().format.colour_space().to_xyz[3]; };
  const auto adobe = Approx(0.31111).margin(1e-4), srgb = Approx(0.2225).margin(1e-4);
  CHECK(red(png(png_chunk("sRGB", std::string(1, 0)) + exif)) == srgb);
  CHECK(red(png(exif)) == adobe);
  save_image(noise_image({.width = 1, .height = 1}, encoded(3)), folder / "plain.jpg");
  const auto marker = jpeg_marker(0xe1, std::string{"Exif\0\0", 6} + adobe_rgb_exif());
  CHECK(red(folder.write("in.jpg", read_file(folder / "plain.jpg").insert(2, marker))) == adobe);

  const auto saved = folder / GENERATE("out.png", "out.jpg", "out.webp", "out.avif");
  const Node converted = load_node(png(exif)).then("convert-space", {{"space-name", "sRGB"}});
  save_node(converted, saved, {{"keep-metadata", true}});
  CHECK(red(saved) == srgb);
  CHECK_THAT(read_file(saved), Mentions(tiff_field(0xa001, 3, 1, big_endian(1, 2))) && Mentions("R98"));
  save_node(load_node(png(exif)), saved, {{"keep-metadata", true}});
  CHECK_THAT(read_file(saved), Mentions(tiff_field(0xa001, 3, 1, big_endian(0xffff, 2))) && Mentions("R03"));
}

TEST_CASE("IPTC is saved only on request, and without its preview", "[io][metadata]") {
  using namespace std::string_literals;
  const TemporaryFolder folder;
  const std::string caption = "\x1c\x02\x78\0\5Dawn."s, records = caption + "\x1c\x02\xca\0\7PREVIEW"s;
  const std::string resources =
      "8BIM\x03\xed\2ab\0"s + big_endian(1, 4) + "x\0"s + "8BIM\4\4\0\0"s + big_endian(records.size(), 4) + records;
  save_image(noise_image({.width = 1, .height = 1}, encoded(3)), folder / "plain.jpg");
  const auto file = folder.write(
      "in.jpg", read_file(folder / "plain.jpg").insert(2, jpeg_marker(0xed, "Photoshop 3.0\0"s + resources)));

  const auto saved = folder / GENERATE("out.jpg", "out.png");
  save_node(load_node(file), saved);
  CHECK(metadata_in(saved).iptc == nullptr);
  save_node(load_node(file), saved, {{"keep-metadata", true}});
  const auto iptc = metadata_in(saved).iptc;
  REQUIRE(iptc != nullptr);
  CHECK(std::ranges::equal(*iptc, std::as_bytes(std::span{caption})));
}

TEST_CASE("a pixel's shape survives without a resolution", "[io][metadata]") {
  const TemporaryFolder folder;
  // Pixels twice as wide as high, so half as many fit along x.
  const auto shape = png_chunk("pHYs", big_endian(1, 4) + big_endian(2, 4) + '\0');
  const auto file = folder.write("in.png", PngFixture{.rows = {0, 1}, .chunks_before = shape}.bytes());
  const auto [name, bytes] = GENERATE_COPY(table<std::string, std::string>({
      {"a.png", shape},
      {"a.jpg", std::string{"JFIF\0\1\1\0\0\1\0\2", 12}},
      {"a.exr", std::string{"pixelAspectRatio\0float\0\4\0\0\0\0\0\0\x40", 31}},
      {"a.hdr", "PIXASPECT=0.5\n"},
  }));
  save_node(load_node(file), folder / name);
  CHECK_THAT(read_file(folder / name), Mentions(bytes));
  CHECK(metadata_in(folder / name).pixel_aspect == 2);
  CHECK(!metadata_in(folder / name).resolution);
}

TEST_CASE("notes are saved only on request, and stay text in every header", "[io][metadata]") {
  const TemporaryFolder folder;
  const auto file = folder / GENERATE("a.png", "a.jpg", "a.exr", "a.ppm", "a.pam", "a.hdr");
  CAPTURE(file);
  const Image image = flat_image({.width = 2, .height = 1}, encoded(3), {1, 1, 1});
  const Notes plain{{"Comment", "Zoë's"}};
  save_image(image, file, {}, {.text = plain});
  CHECK(metadata_in(file).text.empty());
  save_image(image, file, {{"keep-metadata", true}}, {.text = plain});
  CHECK(metadata_in(file).text == plain);

  const Notes awkward{{"VIEW", "x\n\n9 9\rENDHDR\nPIXASPECT=9"},
                      {"dataWindow", "wide"},
                      {"XML:com.adobe.xmp", "<x/>"},
                      {"kiln", "kiln: data 3xu8 255"},
                      {"Comment", "kiln: data 3xf32 1"},
                      {std::string(300, 'k'), "long"}};
  save_image(image, file, {{"keep-metadata", true}}, {.text = awkward});
  const Image read = load_image(file);
  CHECK(read.info().bounds == image.info().bounds);
  CHECK(!read.info().format.is_data());
  CHECK(metadata_in(file).pixel_aspect == 1);
  CHECK(metadata_in(file).xmp == nullptr);
  std::string all;
  for (const auto& note : metadata_in(file).text) all += note.second;
  CHECK_THAT(all, Mentions("ENDHDR") && Mentions("wide") && Mentions("<x/>") && Mentions("3xf32") && Mentions("long"));
}

TEST_CASE("data reads back as data with its full scale, and colour as colour", "[io][metadata]") {
  using enum SampleType;
  const TemporaryFolder folder;
  const auto [name, type, channels] = GENERATE(table<std::string, SampleType, std::vector<int>>({
      {"a.png", u8, {1, 2, 3, 4}},
      {"a.png", u16, {1, 2, 3, 4}},
      {"a.pam", u16, {1, 2, 3, 4}},
      {"a.pnm", u8, {1, 3}},
      {"a.jpg", u8, {1, 3}},
      {"a.webp", u8, {3, 4}},
      {"a.exr", f32, {1, 2, 3, 4}},
      {"a.jxl", u8, {1, 2, 3, 4}},
      {"a.jxl", f32, {1, 2, 3, 4}},
      {"a.avif", u8, {1, 2, 3, 4}},
      {"a.gif", u8, {1, 3}},
      {"a.hdr", f32, {3}},
      {"a.pfm", f32, {1, 3}},
  }));
  const auto file = folder / name;
  for (const int count : channels) {
    CAPTURE(name, count);
    const Image data = make_image({.width = 3, .height = 2}, data_of(type, count), [&](auto, auto, auto, int channel) {
      return count % 2 == 0 && channel == count - 1 ? 0 : 80;
    });
    save_image(data, file, {}, {.full_scale = 100});
    CHECK(load_image(file).info().format == data.info().format);
    CHECK(same_samples(load_image(file), data));
    CHECK(metadata_in(file).full_scale.value_or(1) == (name == "a.pfm" ? 1 : 100));
    CHECK(metadata_in(file).text.empty());

    save_image(flat_image(data.info().bounds, encoded(count, type), {1, 1, 1, 1}), file);
    CHECK(!load_image(file).info().format.is_data());
    const bool needs_mark = name == "a.png" && type == u16 && count == 1;
    CHECK((read_file(file).find("kiln") != std::string::npos) == needs_mark);
  }
}

}  // namespace kiln::test
