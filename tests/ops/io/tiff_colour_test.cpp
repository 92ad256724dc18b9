#include "tests/ops/io/tiff_fixture.hpp"

#include <cmath>

namespace kiln::test {
namespace {

/// The largest difference between a page, as sRGB in bytes, and these samples.
double distance_in_srgb(const PageFixture& page, const Bytes& expected) {
  const TemporaryFolder folder;
  write_pages(folder / "a.tif", {page});
  const auto channels = static_cast<int>(expected.size()) / page.width;
  const auto found =
      samples<std::uint8_t>(cpu().engine().render(load_node(folder / "a.tif"), {.format = encoded(channels)}));
  int largest = 0;
  for (std::size_t i = 0; i < expected.size(); ++i) largest = std::max(largest, std::abs(found.at(i) - expected[i]));
  return largest;
}

}  // namespace

TEST_CASE("a TIFF scan with white as zero is no negative", "[io][tiff]") {
  PageFixture scan = row_page(PHOTOMETRIC_MINISWHITE, 1, Words{0, 10000, 65535});
  CHECK(samples<std::uint16_t>(load_pages({scan})) == Words{65535, 55535, 0});
  CHECK(samples<std::uint16_t>(load_pages({scan}, {{"data", true}})) == Words{0, 10000, 65535});
  CHECK(values(load_pages({row_page(PHOTOMETRIC_MINISWHITE, 1, std::vector{0.25f})}, {{"data", false}})) ==
        std::vector{0.75f});

  // ImageJ writes the tag for an inverted look-up table, and measures the stored numbers.
  const TemporaryFolder folder;
  scan.description = "ImageJ=1.53c\n";
  write_pages(folder / "a.tif", {scan});
  save_node(load_node(folder / "a.tif"), folder / "b.tif");
  CHECK(samples<std::uint16_t>(load_image(folder / "b.tif")) == Words{0, 10000, 65535});
  CHECK(PeerTiff{folder / "b.tif"}.tag<std::uint16_t>(TIFFTAG_PHOTOMETRIC) == PHOTOMETRIC_MINISWHITE);
}

TEST_CASE("TIFF data of few bits has their full scale", "[io][tiff]") {
  const PageFixture black_is_zero{.width = 2, .bits = 1, .chunks = {{0x80}}};
  const PageFixture white_is_zero{.width = 2, .bits = 1, .photometric = PHOTOMETRIC_MINISWHITE, .chunks = {{0x80}}};
  const Image fax = load_pages({black_is_zero, white_is_zero});
  CHECK(samples<std::uint8_t>(fax) == Bytes{1, 0, 0, 1});
  CHECK(full_scale_of(fax.info()) == 1);
  CHECK(full_scale_of(load_pages({{.width = 2, .bits = 12, .chunks = {{0x12, 0x3f, 0xfe}}}}).info()) == 4095);
}

TEST_CASE("each of TIFF's encodings of Lab gives the same colours", "[io][tiff]") {
  // White, L = 50, and (50, 40, -40), under D50.
  const Bytes srgb{255, 255, 255, 119, 119, 119, 159, 93, 189};
  CHECK(distance_in_srgb(row_page(PHOTOMETRIC_CIELAB, 3, Bytes{255, 0, 0, 128, 0, 0, 128, 40, 216}), srgb) <= 1);
  CHECK(distance_in_srgb(row_page(PHOTOMETRIC_CIELAB, 3, Words{65535, 0, 0, 32768, 0, 0, 32768, 10240, 55296}), srgb) <=
        1);
  CHECK(distance_in_srgb(row_page(PHOTOMETRIC_CIELAB, 3, std::vector<float>{100, 0, 0, 50, 0, 0, 50, 40, -40}), srgb) <=
        1);
  CHECK(distance_in_srgb(row_page(PHOTOMETRIC_ICCLAB, 3, Bytes{255, 128, 128, 128, 128, 128, 128, 168, 88}), srgb) <=
        1);
  CHECK(distance_in_srgb(
            row_page(PHOTOMETRIC_ICCLAB, 3, Words{65280, 32768, 32768, 32640, 32768, 32768, 32640, 43008, 22528}),
            srgb) <= 1);
  CHECK(distance_in_srgb(row_page(PHOTOMETRIC_ITULAB, 3, Bytes{255, 128, 96, 128, 128, 96, 128, 188, 45}), srgb) <= 1);
  CHECK(distance_in_srgb(row_page(PHOTOMETRIC_CIELAB, 1, Bytes{255, 128}), {255, 119}) == 0);

  PageFixture page = row_page(PHOTOMETRIC_CIELAB, 4, Bytes{128, 40, 216, 128});
  CHECK(distance_in_srgb(with_extra_samples(page, {EXTRASAMPLE_UNASSALPHA}), {159, 93, 189, 128}) <= 1);
  page = row_page(PHOTOMETRIC_CIELAB, 3, Bytes{255, 0, 0, 128, 40, 216});
  page.set_more = [](TIFF* tiff) { TIFFSetField(tiff, TIFFTAG_WHITEPOINT, std::array{0.3127f, 0.329f}.data()); };
  CHECK(distance_in_srgb(page, {255, 255, 255, 152, 95, 188}) <= 1);
}

TEST_CASE("LogLuv keeps light above white", "[io][tiff]") {
  const bool colour = GENERATE(false, true);
  PageFixture page =
      row_page(colour ? PHOTOMETRIC_LOGLUV : PHOTOMETRIC_LOGL, colour ? 3 : 1, std::vector<float>(colour ? 3 : 1, 50));
  page.tags[TIFFTAG_COMPRESSION] = COMPRESSION_SGILOG;
  page.tags[TIFFTAG_SGILOGDATAFMT] = SGILOGDATAFMT_FLOAT;
  const Image read = load_pages({page});
  CHECK(read.info().format == (colour ? rgb : grey));
  // The encoding has steps of 0.3% in luminance, and of 1/410 in u' and v'.
  for (const float value : values(read)) CHECK(value == Approx(50).epsilon(0.02));
}

TEST_CASE("YCbCr is read with alpha, in 16 bits and in a video range", "[io][tiff]") {
  const auto converted = [](PageFixture page, std::vector<float> codes = {}) {
    page.set_more = [&](TIFF* tiff) {
      TIFFSetField(tiff, TIFFTAG_YCBCRSUBSAMPLING, 1, 1);
      if (!codes.empty()) TIFFSetField(tiff, TIFFTAG_REFERENCEBLACKWHITE, codes.data());
      if (page.samples == 4) TIFFSetField(tiff, TIFFTAG_EXTRASAMPLES, 1, Words{EXTRASAMPLE_UNASSALPHA}.data());
    };
    return load_pages({page});
  };
  // R = Y + 1.402 Cr, G = Y - 0.344136 Cb - 0.714136 Cr, and B = Y + 1.772 Cb.
  const PageFixture planes{.samples = 4,
                           .photometric = PHOTOMETRIC_YCBCR,
                           .tags = {{TIFFTAG_PLANARCONFIG, PLANARCONFIG_SEPARATE}},
                           .chunks = {{100}, {138}, {148}, {7}}};
  CHECK(samples<std::uint8_t>(converted(planes)) == Bytes{128, 82, 118, 7});
  CHECK(samples<std::uint16_t>(converted(row_page(PHOTOMETRIC_YCBCR, 3, Words{10000, 33768, 34768}))) ==
        Words{12804, 8228, 11772});
  CHECK(samples<std::uint8_t>(converted(row_page(PHOTOMETRIC_YCBCR, 3, Bytes{16, 128, 128, 235, 128, 128}),
                                        {16, 235, 128, 240, 128, 240})) == Bytes{0, 0, 0, 255, 255, 255});

  PageFixture subsampled{
      .width = 2, .height = 2, .samples = 3, .photometric = PHOTOMETRIC_YCBCR, .chunks = {{1, 2, 3, 4, 128, 128}}};
  CHECK(page_bytes(subsampled) == Bytes{1, 1, 1, 2, 2, 2, 3, 3, 3, 4, 4, 4});
}

TEST_CASE("a TIFF declares its space by tags or by EXIF", "[io][tiff]") {
  PageFixture page = row_page(PHOTOMETRIC_RGB, 3, Bytes{101, 160, 80});
  const Bytes from_adobe_rgb{56, 161, 73};
  SECTION("primaries and a transfer function") {
    page.set_more = [](TIFF* tiff) {
      Words table(256);
      for (int i = 0; i < 256; ++i) table[i] = std::lround(65535 * std::pow(i / 255.0, 563 / 256.0));
      TIFFSetField(tiff, TIFFTAG_TRANSFERFUNCTION, table.data(), table.data(), table.data());
      TIFFSetField(tiff, TIFFTAG_WHITEPOINT, std::array{0.3127f, 0.329f}.data());
      TIFFSetField(tiff, TIFFTAG_PRIMARYCHROMATICITIES, std::array{0.64f, 0.33f, 0.21f, 0.71f, 0.15f, 0.06f}.data());
    };
    CHECK(distance_in_srgb(page, from_adobe_rgb) <= 2);
  }
  SECTION("EXIF's option file") {
    const auto field = [](int tag, int type, int count, const std::string& value) {
      return big_endian(tag, 2) + big_endian(type, 2) + big_endian(count, 4) + value;
    };
    const auto number = [&](int tag, int value) { return field(tag, TIFF_LONG, 1, big_endian(value, 4)); };
    const auto directory = [](const std::string& fields) {
      return big_endian(fields.size() / 12, 2) + fields + big_endian(0, 4);
    };
    const std::string file = std::string{"MM\0*", 4} + big_endian(60, 4) + big_endian(0x65a05000, 4) +
                             directory(field(1, TIFF_ASCII, 4, std::string{"R03"} + '\0')) +
                             directory(number(EXIFTAG_COLORSPACE, 65535) + number(TIFFTAG_INTEROPERABILITYIFD, 12)) +
                             directory(number(TIFFTAG_IMAGEWIDTH, 1) + number(TIFFTAG_IMAGELENGTH, 1) +
                                       number(TIFFTAG_BITSPERSAMPLE, 8) + number(TIFFTAG_PHOTOMETRIC, PHOTOMETRIC_RGB) +
                                       number(TIFFTAG_STRIPOFFSETS, 8) + number(TIFFTAG_SAMPLESPERPIXEL, 3) +
                                       number(TIFFTAG_STRIPBYTECOUNTS, 3) + number(TIFFTAG_EXIFIFD, 30));
    const TemporaryFolder folder;
    const Image read = load_image(folder.write("a.tif", file));
    CHECK(samples<std::uint8_t>(read) == Bytes{101, 160, 80});
    CHECK(read.info().format.colour_space().name == "AdobeRGB");
  }
}

TEST_CASE("an extra TIFF channel is alpha only if it says so", "[io][tiff]") {
  const auto infrared = with_extra_samples(row_page(PHOTOMETRIC_RGB, 4, Bytes{1, 2, 3, 4}), {EXTRASAMPLE_UNSPECIFIED});
  CHECK(page_bytes(infrared) == Bytes{1, 2, 3});
  CHECK(page_bytes(infrared, {{"data", true}}) == Bytes{1, 2, 3, 4});
  CHECK_THAT(contents_of_pages({infrared}).unread, Mentions("channels"));
  CHECK(page_bytes(with_extra_samples(row_page(PHOTOMETRIC_RGB, 5, Bytes{1, 2, 3, 4, 5}),
                                      {EXTRASAMPLE_UNSPECIFIED, EXTRASAMPLE_UNASSALPHA})) == Bytes{1, 2, 3, 5});
  const auto floats =
      with_extra_samples(row_page(PHOTOMETRIC_RGB, 4, std::vector<float>{1, 2, 3, 4}), {EXTRASAMPLE_UNASSALPHA});
  CHECK(load_pages({floats}).info().metadata.alpha_is_guessed);
}

TEST_CASE("a float plane and a described TIFF are data, unless they are RGB or declare a space", "[io][tiff]") {
  const auto is_data = [](const PageFixture& page) { return load_pages({page}).info().format.is_data(); };
  CHECK(is_data(row_page(PHOTOMETRIC_MINISBLACK, 1, std::vector{0.5f})));
  CHECK_FALSE(is_data(flat_page(1, 1, 9)));

  PageFixture plane = flat_page(1, 1, 9), picture = row_page(PHOTOMETRIC_RGB, 3, Bytes{1, 2, 3});
  plane.description = picture.description =
      GENERATE("ImageJ=1.53c\n",
               R"(<OME xmlns="http://www.openmicroscopy.org/Schemas/OME/2016-06"><Image><Pixels/></Image></OME>)");
  CHECK(is_data(plane));
  CHECK_FALSE(is_data(picture));
  plane.set_more = [](TIFF* tiff) {
    Words table(256);
    for (int i = 0; i < 256; ++i) table[i] = i * 257;
    TIFFSetField(tiff, TIFFTAG_TRANSFERFUNCTION, table.data());
  };
  CHECK_FALSE(is_data(plane));
}

TEST_CASE("TIFF reads back every kind, type and number of channels", "[io][tiff]") {
  const TemporaryFolder folder;
  const auto type = static_cast<SampleType>(GENERATE(range(0, 9)));
  const auto file = folder / (type == SampleType::f16 ? "a.tif" : GENERATE("a.tif", "a.ome.tif"));
  for (const int channels : {1, 2, 3, 4}) {
    Format colour = encoded(channels, type);
    if (!is_integer(type)) colour.light = Light::linear;
    for (const Format& format : {colour, data_of(type, channels)}) {
      for (const int depth : {1, 2}) {
        CAPTURE(to_string(format), depth);
        const Image image = noise_image({.width = 3, .height = 2, .depth = depth}, format);
        save_image(image, file);
        const Image read = load_image(file);
        CHECK(read.info().format == format);
        CHECK(same_samples(read, image));
      }
    }
  }
}

TEST_CASE("TIFF keeps the full scale of data", "[io][tiff]") {
  const TemporaryFolder folder;
  save_image(noise_image({.width = 3, .height = 2}, data_of(SampleType::f32, 2)), folder / "a.tif", {},
             {.full_scale = 4095});
  CHECK(full_scale_of(load_image(folder / "a.tif").info()) == 4095);
  CHECK(full_scale_of(load_image(folder / "a.tif", {{"channel", 1}}).info()) == 4095);
}

TEST_CASE("a copy of a TIFF keeps its CMYK or Lab", "[io][tiff]") {
  const TemporaryFolder folder;
  const Bytes row{0, 0, 0, 255, 153, 102, 102, 255};
  const int photometric = GENERATE(PHOTOMETRIC_SEPARATED, PHOTOMETRIC_CIELAB, PHOTOMETRIC_ICCLAB);
  PageFixture page = row_page(photometric, 4, row);
  if (photometric != PHOTOMETRIC_SEPARATED) page = with_extra_samples(page, {EXTRASAMPLE_UNASSALPHA});
  write_pages(folder / "a.tif", {page});

  const Image stored = load_image(folder / "a.tif", {{"data", true}});
  write_to_sink(file_sink(folder.write("b.tif", "")), "b.tif", stored.info(), stored.pixels());
  const PeerTiff copy{folder / "b.tif"};
  CHECK(copy.tag<std::uint16_t>(TIFFTAG_PHOTOMETRIC) == photometric);
  CHECK(copy.strip() == row);
  CHECK(same_samples(load_image(folder / "b.tif"), load_image(folder / "a.tif")));
}

}  // namespace kiln::test
