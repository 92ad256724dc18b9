#include "tests/ops/io/tiff_fixture.hpp"

#include <lcms2.h>

namespace kiln::test {

TEST_CASE("TIFF is read in either byte order, classic or big", "[io][tiff]") {
  const Image image = noise_image({.width = 3, .height = 2}, data_of(SampleType::u16));
  const Image read = load_pages({{.width = 3, .height = 2, .bits = 16, .chunks = {samples<std::uint8_t>(image)}}}, {},
                                GENERATE("wl", "wb", "w8l", "w8b"));
  CHECK(read.info().format == image.info().format);
  CHECK(same_samples(read, image));
}

TEST_CASE("odd TIFF bit depths fill the range as colour, and stay raw as data", "[io][tiff]") {
  CHECK(page_bytes({.width = 3,
                    .height = 2,
                    .bits = 1,
                    .photometric = PHOTOMETRIC_MINISWHITE,
                    .chunks = {{0b1010'0000, 0b0110'0000}}}) == Bytes{0, 255, 0, 255, 0, 0});
  const PageFixture nibbles{.width = 3, .bits = 4, .chunks = {{0x1f, 0x80}}};
  CHECK(page_bytes(nibbles) == Bytes{17, 255, 136});
  CHECK(page_bytes(nibbles, {{"data", true}}) == Bytes{1, 15, 8});

  PageFixture twelve{.width = 2, .bits = 12, .chunks = {{0x12, 0x3f, 0xfe}}};
  CHECK(samples<std::uint16_t>(load_pages({twelve})) == Words{0x123, 0xffe});
  twelve.tags[TIFFTAG_SAMPLEFORMAT] = SAMPLEFORMAT_INT;
  CHECK(values(load_pages({twelve})) == std::vector<float>{0x123, -2});
  CHECK(values(load_pages({{.bits = 24, .chunks = {{1, 0, 1}}}})) == std::vector<float>{0x010001});
}

TEST_CASE("planar and tiled TIFFs are interleaved", "[io][tiff]") {
  PageFixture page{.width = 17,
                   .height = 18,
                   .samples = 3,
                   .photometric = PHOTOMETRIC_RGB,
                   .tags = {{TIFFTAG_PLANARCONFIG, PLANARCONFIG_SEPARATE},
                            {TIFFTAG_TILEWIDTH, 16},
                            {TIFFTAG_TILELENGTH, 16},
                            {TIFFTAG_COMPRESSION, COMPRESSION_LZW}}};
  for (int tile = 0; tile < 12; ++tile) page.chunks.emplace_back(256, tile);
  const auto tile_number = [](auto x, auto y, auto, int channel) { return x / 16 + y / 16 * 2 + channel * 4; };
  CHECK(difference(load_pages({page}, {{"data", true}}), tile_number) == 0);
  CHECK(difference(load_pages({page}, {{"channel", 2}}),
                   [&](auto x, auto y, auto z, int) { return tile_number(x, y, z, 2); }) == 0);
}

TEST_CASE("one huge compressed strip is read row by row", "[io][tiff]") {
  const Image image = noise_image({.width = 3000, .height = 3000}, encoded(1));
  const PageFixture page{.width = 3000,
                         .height = 3000,
                         .tags = {{TIFFTAG_COMPRESSION, COMPRESSION_PACKBITS}},
                         .chunks = {samples<std::uint8_t>(image)}};
  CHECK(same_samples(load_pages({page}), image));
}

TEST_CASE("TIFF's palettes, inks, YCbCr and orientation give upright RGB", "[io][tiff]") {
  const auto set_palette = [](TIFF* tiff) {
    Words red{0x1111, 0xffff}, green{0x2222, 0}, blue{0x3333, 0};
    TIFFSetField(tiff, TIFFTAG_COLORMAP, red.data(), green.data(), blue.data());
  };
  CHECK(page_bytes(
            {.width = 2, .bits = 1, .photometric = PHOTOMETRIC_PALETTE, .chunks = {{0x80}}, .set_more = set_palette}) ==
        Bytes{255, 0, 0, 0x11, 0x22, 0x33});
  CHECK(page_bytes({.samples = 4, .photometric = PHOTOMETRIC_SEPARATED, .chunks = {{0, 255, 153, 51}}}) ==
        Bytes{204, 0, 82});
  const auto set_full_chroma = [](TIFF* tiff) { TIFFSetField(tiff, TIFFTAG_YCBCRSUBSAMPLING, 1, 1); };
  CHECK(page_bytes({.height = 2,
                    .samples = 3,
                    .photometric = PHOTOMETRIC_YCBCR,
                    .chunks = {{10, 128, 128, 90, 128, 128}},
                    .set_more = set_full_chroma}) == Bytes{10, 10, 10, 90, 90, 90});
  CHECK(page_bytes({.height = 2, .tags = {{TIFFTAG_ORIENTATION, ORIENTATION_BOTLEFT}}, .chunks = {{1, 2}}}) ==
        Bytes{2, 1});
}

TEST_CASE("a TIFF of other inks than CMYK is data", "[io][tiff]") {
  const Image inks = load_pages({{.samples = 4,
                                  .photometric = PHOTOMETRIC_SEPARATED,
                                  .tags = {{TIFFTAG_INKSET, INKSET_MULTIINK}},
                                  .chunks = {{0, 255, 153, 51}}}});
  CHECK(inks.info().format == data_of(SampleType::u8, 4));
  CHECK(samples<std::uint8_t>(inks) == Bytes{0, 255, 153, 51});
}

TEST_CASE("JPEG data that breaks off inside a TIFF is an error", "[io][tiff]") {
  const TemporaryFolder folder;
  save_image(noise_image({.width = 64, .height = 64}, encoded(3)), folder / "whole.tif", {{"compression", "jpeg"}});
  std::string bytes = read_file(folder / "whole.tif");
  bytes.replace(bytes.find("\xff\xda") + 200, 2, "\xff\xd9");  // an end marker, early in the scan
  CHECK_THROWS_WITH(load_image(folder.write("broken.tif", bytes)), Mentions("Corrupt JPEG data"));
}

TEST_CASE("every sample type survives every lossless TIFF compression", "[io][tiff]") {
  const TemporaryFolder folder;
  const auto type = static_cast<SampleType>(GENERATE(range(0, 9)));
  const Image image = noise_image({.width = 21, .height = 5}, data_of(type, 2));
  for (const auto* compression : {"none", "deflate", "lzw", "zstd", "packbits"}) {
    CAPTURE(to_string(type), compression);
    save_image(image, folder / "a.tif", {{"compression", compression}});
    const Image read = load_image(folder / "a.tif");
    CHECK(read.info().format == image.info().format);
    CHECK(same_samples(read, image));
  }
}

TEST_CASE("associated alpha stays associated", "[io][tiff]") {
  const TemporaryFolder folder;
  Format format = encoded(4);
  format.alpha = Alpha::premultiplied;
  save_image(image_of({.width = 1, .height = 1}, format, Bytes{51, 17, 0, 51}), folder / "a.tif");
  CHECK(load_image(folder / "a.tif").info().format == format);
  save_node(load_node(folder / "a.tif"), folder / "a.png");
  CHECK(samples<std::uint8_t>(load_image(folder / "a.png")) == Bytes{255, 85, 0, 51});
}

TEST_CASE("floats with a profile or associated alpha are saved again as they were", "[io][tiff]") {
  const TemporaryFolder folder;
  const Image image = image_of({.width = 1, .height = 1}, rgba, std::vector{0.3f, 0.5f, 2.0f, 0.0f});
  const auto set_tags = [](TIFF* tiff) {
    auto* srgb = cmsCreate_sRGBProfile();
    Bytes icc(4096);
    cmsUInt32Number size = icc.size();
    cmsSaveProfileToMem(srgb, icc.data(), &size);
    cmsCloseProfile(srgb);
    TIFFSetField(tiff, TIFFTAG_ICCPROFILE, size, icc.data());
    TIFFSetField(tiff, TIFFTAG_EXTRASAMPLES, 1, Words{EXTRASAMPLE_ASSOCALPHA}.data());
  };
  write_pages(folder / "a.tif", {{.bits = 32,
                                  .samples = 4,
                                  .photometric = PHOTOMETRIC_RGB,
                                  .tags = {{TIFFTAG_SAMPLEFORMAT, SAMPLEFORMAT_IEEEFP}},
                                  .chunks = {samples<std::uint8_t>(image)},
                                  .set_more = set_tags}});
  save_node(load_node(folder / "a.tif"), folder / "b.tif");
  const Image again = load_image(folder / "b.tif");
  CHECK(same_samples(again, image));
  CHECK(again.info().format.light == Light::encoded);
  CHECK(again.info().format.alpha == Alpha::premultiplied);
}

TEST_CASE("a mip chain becomes a tiled pyramid, whose levels load again", "[io][tiff]") {
  const TemporaryFolder folder;
  const Node chain = Graph{}.source(noise_image({.width = 600, .height = 301}, encoded(3))).then("mipmap");
  cpu().engine(64).save(chain, folder / "pyramid.tif", {{"compression", "deflate"}});
  CHECK(names_in(folder) == std::vector<std::string>{"pyramid.tif"});

  const auto levels = cpu().engine().render_levels(chain, {.format = encoded(3)});
  REQUIRE(levels.size() == 10);
  for (std::size_t level = 0; level < levels.size(); ++level)
    CHECK(same_samples(load_image(folder / "pyramid.tif", {{"level", level}}), levels[level]));
  CHECK_THROWS_WITH(load_image(folder / "pyramid.tif", {{"level", 10}}),
                    Mentions("pyramid.tif") && Mentions("10 levels"));

  const std::unique_ptr<TIFF, decltype(&TIFFClose)> tiff{TIFFOpen((folder / "pyramid.tif").c_str(), "r"), &TIFFClose};
  CHECK(TIFFIsTiled(tiff.get()) != 0);
}

TEST_CASE("a stack keeps its voxels, spacing and unit", "[io][tiff]") {
  const TemporaryFolder folder;
  const auto file = folder / GENERATE("stack.tif", "stack.ome.tif");
  const Format format = GENERATE(data_of(SampleType::u8), data_of(SampleType::f32), encoded(3));
  const Image volume = noise_image({.width = 5, .height = 4, .depth = 3}, format);
  const std::string unit = GENERATE("um", "mm", "");
  save_image(volume, file, {}, {.spacing = {{0.3, 0.4882812, 2.5}}, .unit = unit});

  const Image read = load_image(file);
  CHECK(same_samples(read, volume));
  CHECK(read.info().format == format);
  CHECK(read.info().metadata.spacing == std::array{0.3, 0.4882812, 2.5});
  CHECK(read.info().metadata.unit == unit);
}

TEST_CASE("a channel and a time point are chosen from a hyperstack", "[io][tiff]") {
  const auto chosen = [](const std::string& description,
                         const std::vector<Argument>& arguments = {{"channel", 1}, {"time", 1}}) {
    return samples<std::uint8_t>(load_pages(numbered_pages(12, description), arguments));
  };
  const std::string imagej = "ImageJ=1.53c\r\nimages=12\r\nchannels=2\r\nslices=3\r\nframes=2\r\n";
  CHECK(chosen(imagej) == Bytes{7, 9, 11});
  CHECK(chosen(imagej, {{"axes", "zyx"}}).size() == 12);
  CHECK_THROWS_WITH(chosen(imagej, {}), Mentions("2 channels") && Mentions("channel=0"));
  CHECK_THROWS_WITH(chosen(imagej, {{"channel", 0}, {"time", 2}}), Mentions("2 time points") && Mentions("time=1"));

  CHECK(chosen(R"(<o:OME xmlns:o="http://www.openmicroscopy.org/Schemas/OME/2016-06"><o:Image>
    <o:Pixels DimensionOrder="XYTZC" SizeZ="3" SizeC="2" SizeT="2"><o:TiffData/></o:Pixels></o:Image></o:OME>)") ==
        Bytes{7, 9, 11});
  CHECK(chosen(R"({"shape": [2, 2, 3, 1, 1], "axes": "TCZYX"})") == Bytes{9, 10, 11});
}

TEST_CASE("OME says which page each plane is on, and its units", "[io][tiff]") {
  const Image image =
      load_pages(numbered_pages(2, R"(<OME xmlns="http://www.openmicroscopy.org/Schemas/OME/2016-06"><Image>
    <Pixels DimensionOrder="XYZCT" SizeZ="2" PhysicalSizeX="0.5" PhysicalSizeY="0.25" PhysicalSizeZ="300" PhysicalSizeZUnit="nm">
      <TiffData FirstZ="0" IFD="1"/><TiffData FirstZ="1" IFD="0"/></Pixels></Image></OME>)"));
  CHECK(samples<std::uint8_t>(image) == Bytes{1, 0});
  CHECK(image.info().metadata.spacing == std::array{0.5, 0.25, 0.3});
  CHECK(image.info().metadata.unit == "um");
}

TEST_CASE("the planes of a large ImageJ stack follow its only directory's", "[io][tiff]") {
  const auto append_planes = [](TIFF* tiff) {
    Bytes planes{1, 2, 3, 4, 5, 6};
    TIFFWriteRawStrip(tiff, 0, planes.data(), std::ssize(planes));
  };
  const Image image =
      load_pages({{.width = 2, .description = "ImageJ=1.53c\nimages=3\nunit=micron\n", .set_more = append_planes}});
  CHECK(samples<std::uint8_t>(image) == Bytes{1, 2, 3, 4, 5, 6});
  CHECK(image.info().metadata.unit == "um");

  const std::string note = R"({"shape": [3, 1, 2], "truncated": true})";
  CHECK(same_samples(load_pages({{.width = 2, .description = note, .set_more = append_planes}}), image));
}

TEST_CASE("a TIFF that disagrees with itself is refused", "[io][tiff]") {
  CHECK_THROWS_WITH(load_pages(numbered_pages(3, "ImageJ=1.53c\nslices=5\n")),
                    Mentions("fixture.tif") && Mentions("5 planes"));
  const auto write_little = [](TIFF* tiff) { TIFFWriteRawStrip(tiff, 0, Bytes(9).data(), 9); };
  const PageFixture boastful{
      .width = 900000, .height = 900000, .tags = {{TIFFTAG_COMPRESSION, COMPRESSION_LZW}}, .set_more = write_little};
  CHECK_THROWS_WITH(load_pages({boastful}), Mentions("claims 900000x900000"));
}

}  // namespace kiln::test
