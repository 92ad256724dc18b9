#include "tests/ops/io/picture_files.hpp"
#include "tests/support/exact_labels.hpp"

#include <tiffio.h>

namespace kiln::test {
namespace {

/// A TIFF file as libtiff reads it.
class FaxFile {
public:
  explicit FaxFile(const std::filesystem::path& file) : tiff_(TIFFOpen(file.c_str(), "r"), &TIFFClose) {
    REQUIRE(tiff_ != nullptr);
  }

  operator TIFF*() const { return tiff_.get(); }

  template <class Value = std::uint16_t>
  Value tag(std::uint32_t id) const {
    Value value{};
    REQUIRE(TIFFGetField(*this, id, &value) == 1);
    return value;
  }

  /// The present page as it is shown, with 0 for black and 255 for white.
  Bytes shown() const {
    const auto width = tag<std::uint32_t>(TIFFTAG_IMAGEWIDTH), height = tag<std::uint32_t>(TIFFTAG_IMAGELENGTH);
    std::vector<std::uint32_t> pixels(std::size_t{width} * height);
    REQUIRE(TIFFReadRGBAImageOriented(*this, width, height, pixels.data(), ORIENTATION_TOPLEFT, 1) == 1);
    return {pixels.begin(), pixels.end()};
  }

private:
  std::unique_ptr<TIFF, decltype(&TIFFClose)> tiff_;
};

Bytes cut_at_mid_grey(const Image& image) {
  Bytes all = samples<std::uint8_t>(image);
  for (auto& sample : all) sample = sample < 128 ? 0 : 255;
  return all;
}

TEST_CASE("libtiff reads a 1-bit TIFF in each compression", "[io][bilevel]") {
  const TemporaryFolder folder;
  const auto [name, code] = GENERATE(table<std::string, int>({{"none", COMPRESSION_NONE},
                                                              {"packbits", COMPRESSION_PACKBITS},
                                                              {"deflate", COMPRESSION_ADOBE_DEFLATE},
                                                              {"group4", COMPRESSION_CCITTFAX4}}));
  const Image scan = noise_image({.width = 1003, .height = 300}, encoded(1));
  save_image(scan, folder / "a.tif", {{"bitdepth", 1}, {"compression", name}}, {.resolution = {{204, 196}}});
  const FaxFile file{folder / "a.tif"};
  CHECK(file.tag(TIFFTAG_BITSPERSAMPLE) == 1);
  CHECK(file.tag(TIFFTAG_COMPRESSION) == code);
  CHECK(file.tag<float>(TIFFTAG_YRESOLUTION) == 196);
  CHECK((file.shown() == cut_at_mid_grey(scan)));
  CHECK((samples<std::uint8_t>(load_image(folder / "a.tif")) == cut_at_mid_grey(scan)));
}

TEST_CASE("grey pages become a fax of numbered pages, and its copy has one bit too", "[io][bilevel]") {
  const TemporaryFolder folder;
  const Image scan = noise_image({.width = 21, .height = 9}, encoded(1));
  for (const auto* name : {"p1.png", "p2.png"}) save_image(scan, folder / name);
  CHECK_THAT(save_node(load_node(folder / "p*.png"), folder / "fax.tif", {{"compression", "group4"}}),
             Mentions("cut at 128"));
  CHECK(save_node(load_node(folder / "fax.tif"), folder / "copy.tif", {{"lossless", true}}).empty());
  CHECK(FaxFile{folder / "fax.tif"}.tag(TIFFTAG_PHOTOMETRIC) == PHOTOMETRIC_MINISWHITE);
  for (const auto* name : {"fax.tif", "copy.tif"}) {
    const FaxFile file{folder / name};
    CHECK_THAT(read_file(folder / name), !Mentions("ImageJ"));
    REQUIRE(TIFFSetDirectory(file, 1) == 1);
    std::array<std::uint16_t, 2> page_and_count{};
    TIFFGetField(file, TIFFTAG_PAGENUMBER, page_and_count.data(), &page_and_count[1]);
    CHECK(page_and_count == std::array<std::uint16_t, 2>{1, 2});
    CHECK(file.tag(TIFFTAG_BITSPERSAMPLE) == 1);
    CHECK(file.tag(TIFFTAG_COMPRESSION) == COMPRESSION_CCITTFAX4);
    CHECK(file.shown() == cut_at_mid_grey(scan));
  }
  save_node(load_node(folder / "fax.tif"), folder / "plain.tif", {{"compression", "none"}});
  CHECK(FaxFile{folder / "plain.tif"}.tag(TIFFTAG_COMPRESSION) == COMPRESSION_NONE);
  save_node(load_node(folder / "p*.png"), folder / "page{z}.pbm");
  CHECK(samples<std::uint8_t>(load_image(folder / "page1.pbm", {{"data", false}})) == cut_at_mid_grey(scan));
  save_node(load_node(folder / "fax.tif"), folder / "wide.tif", {{"bitdepth", 8}});
  CHECK(FaxFile{folder / "wide.tif"}.tag(TIFFTAG_BITSPERSAMPLE) == 8);
}

TEST_CASE("one bit cuts colour as PBM does, and a mask reads back as itself", "[io][bilevel]") {
  const TemporaryFolder folder;
  const auto [name, compression] =
      GENERATE(table<std::string, std::string>({{"a.png", "deflate"}, {"a.tif", "none"}, {"a.tif", "group4"}}));
  const auto file = folder / name;
  const std::vector<Setting> one_bit{{"bitdepth", 1}, {"compression", compression}};
  CAPTURE(name, compression);

  const Image colour = noise_image({.width = 13, .height = 7}, encoded(4));
  save_image(colour, folder / "a.pbm");
  save_image(colour, file, one_bit);
  CHECK(same_samples(load_image(file), load_image(folder / "a.pbm")));
  if (name == "a.png") {
    save_node(load_node(file), folder / "copy.png");
    CHECK(read_file(folder / "copy.png") == read_file(file));
    CHECK(read_file(file).substr(24, 2) == big_endian(0x0100, 2));
  }

  const Region bounds{.width = 2, .height = 2};
  const auto read_back = [&] { return values(cpu().render(load_node(file), {.format = scalar_data})); };
  const std::vector<float> mask{0, 1, 1, 0};
  CHECK(save_image(image_of(bounds, scalar_data, mask), file, one_bit).empty());
  CHECK(read_back() == mask);
  CHECK(metadata_in(file).full_scale == 1);
  CHECK(save_image(image_of(bounds, data_of(SampleType::u8), Bytes{0, 1, 1, 0}), file, one_bit).empty());
  CHECK(read_back() == mask);
  CHECK_THAT(save_node(Graph{}.source(exact_label_image(bounds, {0, 1, 7, 0})), file, one_bit), Mentions("cut at 1"));
  CHECK(read_back() == mask);
  CHECK_FALSE(metadata_in(file).labels);
}

TEST_CASE("options that one bit or a palette cannot honour are refused", "[io][bilevel]") {
  const TemporaryFolder folder;
  const auto save = [&](const char* name, const std::vector<Setting>& settings) {
    save_image(noise_image({.width = 4, .height = 4}, encoded(1)), folder / name, settings);
  };
  CHECK_THROWS_WITH(save("a.tif", {{"bitdepth", 1}, {"lossless", true}}), Mentions("lossless"));
  CHECK_THROWS_WITH(save("a.tif", {{"bitdepth", 1}, {"compression", "jpeg"}}), Mentions("group4"));
  CHECK_THROWS_WITH(save("a.tif", {{"bitdepth", 8}, {"compression", "group4"}}), Mentions("cannot go together"));
  CHECK_THROWS_WITH(save("a.ome.tif", {{"bitdepth", 1}}), Mentions("OME"));
  CHECK_THROWS_WITH(save("a.png", {{"bitdepth", 1}, {"dither", 1}}), Mentions("the op `dither`"));
  CHECK_THROWS_WITH(save("a.png", {{"bitdepth", 1}, {"colors", 2}}), Mentions("colors=2 and bitdepth=1"));
  CHECK_THROWS_WITH(save("a.png", {{"bitdepth", 16}, {"type", "u8"}}), Mentions("cannot go together"));
  CHECK_THROWS_WITH(save("a.jpg", {{"colors", 16}}), Mentions("GIF") && Mentions("PNG"));
  CHECK(names_in(folder).empty());
}

}  // namespace
}  // namespace kiln::test
