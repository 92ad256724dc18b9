#include "tests/ops/io/png_fixture.hpp"

#include <lcms2.h>

namespace kiln::test {
namespace {

/// EXIF with an orientation, an artist and a thumbnail.
std::string exif_block(int orientation) {
  const auto entry = [](int tag, int type, int count, const std::string& value) {
    return big_endian(tag, 2) + big_endian(type, 2) + big_endian(count, 4) + value;
  };
  const auto main = big_endian(2, 2) + entry(0x112, 3, 1, big_endian(orientation << 16, 4)) +
                    entry(0x13b, 2, 4, {"abc\0", 4}) + big_endian(38, 4);
  const auto small = big_endian(2, 2) + entry(0x201, 4, 1, big_endian(68, 4)) + entry(0x202, 4, 1, big_endian(9, 4)) +
                     big_endian(0, 4);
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
  const auto saved = folder / GENERATE("out.png", "out.jpg", "out.tif", "out.webp");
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
  const auto file = folder / GENERATE("a.png", "a.jpg", "a.tif", "a.webp");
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

}  // namespace kiln::test
