#include "tests/ops/io/tiff_fixture.hpp"

namespace kiln::test {
namespace {

using Doubles = std::vector<double>;
constexpr std::uint32_t model_pixel_scale = 33550, model_tie_points = 33922, model_transformation = 34264,
                        geo_key_directory = 34735, gdal_nodata = 42113;

/// Writes a GeoTIFF of 8x8 pixels in UTM zone 33 north, with these tags for its place.
void write_geotiff(const std::filesystem::path& file, const std::map<std::uint32_t, Doubles>& place,
                   bool pixel_is_point) {
  PageFixture page = flat_page(8, 8, 1);
  page.set_more = [&](TIFF* tiff) {
    static std::string name = "GeoTIFF";
    const auto declare = [&](std::uint32_t tag, TIFFDataType type) {
      const TIFFFieldInfo field{tag,
                                TIFF_VARIABLE,
                                TIFF_VARIABLE,
                                type,
                                FIELD_CUSTOM,
                                1,
                                static_cast<unsigned char>(type != TIFF_ASCII),
                                name.data()};
      TIFFMergeFieldInfo(tiff, &field, 1);
    };
    for (const auto& [tag, numbers] : place) {
      declare(tag, TIFF_DOUBLE);
      TIFFSetField(tiff, tag, static_cast<int>(numbers.size()), numbers.data());
    }
    const Words keys{1, 1, 0, 2, 1025, 0, 1, static_cast<std::uint16_t>(pixel_is_point ? 2 : 1), 3072, 0, 1, 32633};
    declare(geo_key_directory, TIFF_SHORT);
    TIFFSetField(tiff, geo_key_directory, static_cast<int>(keys.size()), keys.data());
    declare(gdal_nodata, TIFF_ASCII);
    TIFFSetField(tiff, gdal_nodata, "-9999");
  };
  write_pages(file, {page}, "wb");
}

}  // namespace

TEST_CASE("a GeoTIFF keeps its place on the map", "[io][tiff]") {
  const TemporaryFolder folder;
  const auto in = folder / "in.tif", out = folder / "out.tif";
  const bool pixel_is_point = GENERATE(false, true);
  const Doubles scale{30, 20, 0}, tie{1, 2, 0, 500000.1, 4000000, 0};
  write_geotiff(in, {{model_pixel_scale, scale}, {model_tie_points, tie}}, pixel_is_point);
  const double half = pixel_is_point ? 0.5 : 0, left = 500000.1 - 30 * (1 + half), top = 4000000 + 20 * (2 + half);
  const Image read = load_image(in);
  CHECK(read.info().metadata.to_map == std::array{30.0, 0.0, left, 0.0, -20.0, top});

  SECTION("untouched") {
    CHECK(save_node(load_node(in), out, {{"keep-metadata", true}}).empty());
    const PeerTiff saved{out};
    CHECK(saved.list<double>(model_pixel_scale) == scale);
    CHECK(saved.list<double>(model_tie_points) == tie);
    CHECK(saved.list<std::uint16_t>(geo_key_directory) == PeerTiff{in}.list<std::uint16_t>(geo_key_directory));
    CHECK_THAT(read_file(out), Mentions("-9999"));
  }
  SECTION("cropped") {
    save_node(load_node(in).then("crop", {{"x", 3}, {"y", 2}, {"width", 2}, {"height", 2}}), out,
              {{"keep-metadata", true}});
    CHECK(PeerTiff{out}.list<double>(model_tie_points) == Doubles{0, 0, 0, 500060.1, 4000000, 0});
  }
  SECTION("turned") {
    Metadata turned = read.info().metadata;
    turned.to_map = {0, 30, 100, 20, 0, 200};
    save_image(read, out, {{"keep-metadata", true}}, turned);
    CHECK(PeerTiff{out}.list<double>(model_transformation) ==
          Doubles{0, 30, 0, 100 + 30 * half, 20, 0, 0, 200 + 20 * half, 0, 0, 0, 0, 0, 0, 0, 1});
    CHECK(PeerTiff{out}.list<double>(model_tie_points).empty());
    CHECK(load_image(out).info().metadata.to_map == turned.to_map);
  }
  SECTION("without metadata") {
    save_node(load_node(in), out);
    CHECK(PeerTiff{out}.list<std::uint16_t>(geo_key_directory).empty());
    CHECK_FALSE(load_image(out).info().metadata.to_map);
  }
}

TEST_CASE("a warped grid of tie points lasts only while the pixels stay", "[io][tiff]") {
  const TemporaryFolder folder;
  const auto in = folder / "in.tif", out = folder / "out.tif";
  const bool warped = GENERATE(false, true);
  const Doubles grid{0, 0, 0, 0, 80, 0, 8, 0, 0, 80, 80, 0, 0, 8, 0, 0, 0, 0, 8, 8, 0, warped ? 90.0 : 80.0, 0, 0};
  write_geotiff(in, {{model_tie_points, grid}}, false);
  CHECK(save_node(load_node(in).then("invert-linear"), out, {{"keep-metadata", true}}).empty());
  CHECK(PeerTiff{out}.list<double>(model_tie_points) == grid);

  const auto warnings =
      save_node(load_node(in).then("crop", {{"x", 1}, {"width", 2}, {"height", 2}}), out, {{"keep-metadata", true}});
  CHECK((warnings.find("GeoTIFF") != std::string::npos) == warped);
  CHECK(PeerTiff{out}.list<double>(model_tie_points) == (warped ? Doubles{} : Doubles{0, 0, 0, 10, 80, 0}));
}

TEST_CASE("TIFF's text, IPTC and shape of a pixel are read and written", "[io][tiff]") {
  const TemporaryFolder folder;
  const std::string caption{"\x1c\x02\x78\x00\x04grey", 9};
  PageFixture page = flat_page(1, 1, 0, {{TIFFTAG_RESOLUTIONUNIT, RESUNIT_NONE}});
  page.description = "First line\nslices=7";
  page.set_more = [padded = caption + std::string(3, 0)](TIFF* tiff) {
    TIFFSetField(tiff, TIFFTAG_ARTIST, "Ren\xe9");
    TIFFSetField(tiff, TIFFTAG_RICHTIFFIPTC, static_cast<std::uint32_t>(padded.size()), padded.data());
    TIFFSetField(tiff, TIFFTAG_XRESOLUTION, 1.0);
    TIFFSetField(tiff, TIFFTAG_YRESOLUTION, 2.0);
  };
  write_pages(folder / "a.tif", {page});
  save_node(load_node(folder / "a.tif"), folder / "b.tif", {{"keep-metadata", true}});
  save_node(load_node(folder / "a.tif", {{"spacing", "2"}}), folder / "c.tif", {{"keep-metadata", true}});
  save_node(load_node(folder / "a.tif"), folder / "d.ome.tif", {{"keep-metadata", true}});
  CHECK(PeerTiff{folder / "b.tif"}.tag<const char*>(TIFFTAG_IMAGEDESCRIPTION) == page.description);
  CHECK(load_image(folder / "b.tif").info().metadata.pixel_aspect == 2);

  for (const auto* name : {"a.tif", "b.tif", "c.tif", "d.ome.tif"}) {
    CAPTURE(name);
    Metadata metadata = load_image(folder / name).info().metadata;
    std::ranges::sort(metadata.text);
    CHECK(metadata.text == decltype(metadata.text){{"Author", "Ren\u00e9"}, {"Description", page.description}});
    REQUIRE(metadata.iptc);
    CHECK(std::ranges::equal(*metadata.iptc, std::as_bytes(std::span{caption})));
  }
}

TEST_CASE("only JPEG compression makes TIFF lossy", "[io][tiff]") {
  Params save{find_op("save").params};
  CHECK_FALSE(tiff_file_format().is_lossy(save));
  save.set("compression", "jpeg");
  CHECK(tiff_file_format().is_lossy(save));
}

}  // namespace kiln::test
