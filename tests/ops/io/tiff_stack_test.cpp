#include "tests/ops/io/tiff_fixture.hpp"

#include <cmath>

namespace kiln::test {
namespace {

std::string ome_with(const std::string& images) {
  return R"(<OME xmlns="http://www.openmicroscopy.org/Schemas/OME/2016-06">)" + images + "</OME>";
}

template <class Sample>
PageFixture calibrated_page(const std::vector<Sample>& row, const std::string& entries) {
  PageFixture page = row_page(PHOTOMETRIC_MINISBLACK, 1, row);
  page.description = "ImageJ=1.53c\n" + entries;
  return page;
}

}  // namespace

TEST_CASE("the planes of an uncompressed stack follow one another, as ImageJ expects", "[io][tiff]") {
  const TemporaryFolder folder;
  const std::int64_t height = GENERATE(2, 600), depth = GENERATE(2, 3);
  const Image volume =
      noise_image({.width = 400, .height = height, .depth = depth}, GENERATE(data_of(SampleType::u16), encoded(3)));
  save_image(volume, folder / "a.tif");
  const Bytes voxels = samples<std::uint8_t>(volume);

  const PeerTiff tiff{folder / "a.tif"};
  const auto start = TIFFGetStrileOffset(tiff, 0);
  CHECK_THAT(tiff.tag<const char*>(TIFFTAG_IMAGEDESCRIPTION), Mentions("images=" + std::to_string(depth)));
  CHECK((read_file(folder / "a.tif").substr(start, voxels.size()) == std::string(voxels.begin(), voxels.end())));
  REQUIRE(TIFFNumberOfDirectories(tiff) == depth);
  TIFFSetDirectory(tiff, depth - 1);
  CHECK(TIFFGetStrileOffset(tiff, 0) == start + voxels.size() / depth * (depth - 1));
  CHECK(same_samples(load_image(folder / "a.tif"), volume));

  save_image(volume, folder / "b.tif", {{"compression", "packbits"}});
  CHECK_THAT(PeerTiff{folder / "b.tif"}.tag<const char*>(TIFFTAG_IMAGEDESCRIPTION), !Mentions("images="));
}

TEST_CASE("ImageJ's calibration gives the values", "[io][tiff]") {
  const auto value = [](const auto& row, const std::string& entries) {
    return values(load_pages({calibrated_page(row, entries)})).at(0);
  };
  CHECK(value(Words{32668}, "cf=0\nc0=-32768.0\nc1=1.0\n") == -100);
  CHECK(value(std::vector<std::int16_t>{-100}, "cf=0\nc0=-32768.0\nc1=1.0\n") == -100);
  CHECK(value(Bytes{2}, "cf=0\nc0=-1\nc1=2.5E-1\nzeroclip=true\n") == 0);
  CHECK(value(Words{1000}, "cf=1\nc0=1\nc1=2\nc2=3\n") == 3002001);
  CHECK(value(Bytes{2}, "cf=4\nc0=3\nc1=0.5\n") == Approx(3 * std::exp(1)));
  CHECK(value(Bytes{20}, "cf=7\nc0=1\nc1=2\nc2=10\nc3=6\n") == 5);
  CHECK(value(Bytes{51}, "cf=21\n") == Approx(std::log10(5)));
  CHECK(value(std::vector{7.0f}, "cf=0\nc0=1\nc1=2\n") == 7);
  CHECK_THROWS_WITH(value(Bytes{2}, "cf=99\n"), Mentions("cf='99'"));
  CHECK_THROWS_WITH(value(Bytes{2}, "cf=5\nc0=1\n"), Mentions("power") && Mentions("c1"));

  // Only the first page has the description.
  const std::vector stack{calibrated_page(Bytes{1}, "slices=2\ncf=0\nc0=10\nc1=2\n"), flat_page(1, 1, 2)};
  CHECK(values(load_pages(stack)) == std::vector<float>{12, 14});
  CHECK(values(load_pages(stack, {{"page", 1}})) == std::vector<float>{14});
}

TEST_CASE("ImageJ's calibration is saved with the samples", "[io][tiff]") {
  const TemporaryFolder folder;
  write_pages(folder / "a.tif", {calibrated_page(Words{32668}, "cf=0\nc0=-32768.0\nc1=1.0\nvunit=HU\n")});
  save_node(load_node(folder / "a.tif"), folder / "b.tif");
  CHECK(samples<std::uint16_t>(load_image(folder / "b.tif")) == Words{32668});
  CHECK_THAT(read_file(folder / "b.tif"), Mentions("cf=0\nc0=-32768\nc1=1\nvunit=HU\n"));
  save_node(load_node(folder / "a.tif"), folder / "b.ome.tif");
  CHECK(values(load_image(folder / "b.ome.tif")) == std::vector{-100.0f});
}

TEST_CASE("a stack's units may differ by axis", "[io][tiff]") {
  const auto metadata_of = [](const std::string& description) {
    return load_pages(numbered_pages(1, description)).info().metadata;
  };
  const Metadata ome = metadata_of(ome_with(R"(<Image><Pixels PhysicalSizeX="2" PhysicalSizeXUnit="nm"
      PhysicalSizeY="5" PhysicalSizeYUnit="&#197;" PhysicalSizeZ="0.25"/></Image>)"));
  CHECK(ome.spacing == std::array{2.0, 0.5, 250.0});
  CHECK(ome.unit == "nm");
  const Metadata imagej = metadata_of("ImageJ=1.53c\nunit=\\u00C5\nzunit=microns\nspacing=2\n");
  CHECK(imagej.spacing == std::array{1.0, 1.0, 20000.0});
  CHECK(imagej.unit == "\u00c5");
}

TEST_CASE("OME-TIFF gets only the units of its schema", "[io][tiff]") {
  const TemporaryFolder folder;
  const auto [unit, written] = GENERATE(table<std::string, std::string>(
      {{"inch", "in"}, {"millimeters", "mm"}, {"angstrom", "\u00c5"}, {"cubit", "reference frame"}}));
  const auto warnings = save_image(noise_image({.width = 1, .height = 1}, encoded(1)), folder / "a.ome.tif", {},
                                   {.spacing = {{1, 2, 3}}, .unit = unit});
  CHECK_THAT(read_file(folder / "a.ome.tif"), Mentions("PhysicalSizeYUnit=\"" + written + '"'));
  CHECK(warnings.empty() == (unit != "cubit"));
}

TEST_CASE("the images of an OME file may differ in size", "[io][tiff]") {
  auto pages = numbered_pages(2, ome_with(R"(
      <Image><Pixels SizeZ="2" PhysicalSizeX="1"><TiffData IFD="0" PlaneCount="2"/></Pixels></Image>
      <Image><Pixels PhysicalSizeX="7"><TiffData IFD="2"/></Pixels></Image>)"));
  pages.push_back(flat_page(3, 2, 9));
  CHECK(samples<std::uint8_t>(load_pages(pages)) == Bytes{0, 1});
  CHECK(contents_of_pages(pages).unread == "its other OME image");
  CHECK(load_pages(pages, {{"page", 2}}).info().metadata.spacing.value()[0] == 7);
}

TEST_CASE("pages stay pages, and a volume a volume", "[io][tiff]") {
  CHECK(load_pages(numbered_pages(2, "")).info().metadata.paged);
  CHECK(load_pages(numbered_pages(2, "ImageJ=1.53c\nunit=um\n")).info().metadata.paged);
  CHECK_FALSE(load_pages(numbered_pages(2, "ImageJ=1.53c\nspacing=2\n")).info().metadata.paged);

  const TemporaryFolder folder;
  const auto file = folder / GENERATE("a.tif", "a.ome.tif");
  Metadata metadata{.paged = GENERATE(false, true)};
  if (GENERATE(false, true)) metadata.spacing = {0.5, 0.25, 1};
  save_image(noise_image({.width = 2, .height = 2, .depth = 2}, data_of(SampleType::u8)), file, {}, metadata);
  CHECK(load_image(file).info().metadata.paged == metadata.paged);
  CHECK(load_image(file).info().metadata.spacing == metadata.spacing);
}

TEST_CASE("the levels of a described pyramid hang below its pages", "[io][tiff]") {
  const TemporaryFolder folder;
  const auto file = folder / GENERATE("a.tif", "a.ome.tif");
  const std::int64_t depth = GENERATE(1, 3);
  const Format format = data_of(SampleType::f32);
  const Image image = random_image({.width = 300, .height = 8, .depth = depth}, format);
  const Metadata metadata{.spacing = {{0.5, 0.5, 1}}, .unit = "um", .layered = true};
  const Node chain = Graph{}.source(image.pixels(), metadata).then("mipmap");
  save_node(chain, file, {{"compression", GENERATE("none", "deflate")}});

  CHECK(TIFFNumberOfDirectories(PeerTiff{file}) == depth);
  const auto levels = cpu().engine().render_levels(chain, {.format = format});
  CHECK(tiff_contents(file).levels == std::ssize(levels));
  for (std::size_t level = 0; level < levels.size(); ++level)
    CHECK(same_samples(load_image(file, {{"level", level}}), levels[level]));
  CHECK(load_image(file, {{"level", 1}}).info().metadata.spacing == std::array{1.0, 1.0, 1.0});
}

}  // namespace kiln::test
