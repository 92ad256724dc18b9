#include "tests/ops/io/tiff_fixture.hpp"

namespace kiln::test {

TEST_CASE("each TIFF page is turned by its own orientation", "[io][tiff]") {
  // One picture, of the rows 1 2 3 and 4 5 6, as each orientation stores it.
  const std::vector<Bytes> stored{{1, 2, 3, 4, 5, 6}, {3, 2, 1, 6, 5, 4}, {6, 5, 4, 3, 2, 1}, {4, 5, 6, 1, 2, 3},
                                  {1, 4, 2, 5, 3, 6}, {3, 6, 2, 5, 1, 4}, {6, 3, 5, 2, 4, 1}, {4, 1, 5, 2, 6, 3}};
  std::vector<PageFixture> pages;
  pages.reserve(8);
  for (int i = 0; i < 8; ++i)
    pages.push_back({.width = i < 4 ? 3 : 2,
                     .height = i < 4 ? 2 : 3,
                     .tags = {{TIFFTAG_ORIENTATION, i + 1}},
                     .chunks = {stored[i]}});
  std::rotate(pages.begin(), pages.begin() + GENERATE(0, 5), pages.end());
  const Image volume = load_pages(pages);
  REQUIRE(volume.info().bounds == Region{.width = 3, .height = 2, .depth = 8});
  CHECK(difference(volume, [](auto x, auto y, auto, int) { return 1 + x + 3 * y; }) == 0);
}

TEST_CASE("each TIFF page has its own palette", "[io][tiff]") {
  const auto page_of = [](std::uint16_t red) {
    return PageFixture{.bits = 1, .photometric = PHOTOMETRIC_PALETTE, .chunks = {{0}}, .set_more = [red](TIFF* tiff) {
                         Words reds{red, 0xffff}, others{0, 0};
                         TIFFSetField(tiff, TIFFTAG_COLORMAP, reds.data(), others.data(), others.data());
                       }};
  };
  CHECK(samples<std::uint8_t>(
            load_pages({page_of(0x1111), page_of(0x2222), row_page(PHOTOMETRIC_RGB, 3, Bytes{7, 8, 9})})) ==
        Bytes{0x11, 0, 0, 0x22, 0, 0, 7, 8, 9});
}

TEST_CASE("TIFF pages that are no slices of one image are counted", "[io][tiff]") {
  const auto at_resolution = [](double dpi) {
    PageFixture page = flat_page(1, 1, 5);
    page.set_more = [dpi](TIFF* tiff) {
      TIFFSetField(tiff, TIFFTAG_XRESOLUTION, dpi);
      TIFFSetField(tiff, TIFFTAG_YRESOLUTION, dpi);
    };
    return page;
  };
  const PageFixture first = at_resolution(300), wider = flat_page(2, 1, 3);
  CHECK(contents_of_pages({first, flat_page(1, 1, 6)}).unlike_pages == 0);
  for (const auto& other : {wider, at_resolution(200), row_page(PHOTOMETRIC_RGB, 3, Bytes{1, 2, 3}),
                            PageFixture{.bits = 1, .chunks = {{0}}}}) {
    CHECK(contents_of_pages({first, first, other}).unlike_pages == 3);
  }

  const PageFixture thumbnail = flat_page(1, 1, 9, {{TIFFTAG_SUBFILETYPE, FILETYPE_REDUCEDIMAGE}});
  CHECK(contents_of_pages({first, thumbnail, wider}).unlike_pages == 2);
  CHECK(samples<std::uint8_t>(load_pages({first, thumbnail, wider}, {{"page", 1}})) == Bytes{3, 3});
  CHECK(samples<std::uint8_t>(load_pages({first, wider}, {{"level", 1}})) == Bytes{3, 3});
  CHECK_THROWS_WITH(load_pages({first, wider}, {{"axes", "zyx"}}), Mentions("no volume"));
}

TEST_CASE("unlike pages are saved to a file each, and are refused as one image", "[io][tiff]") {
  const TemporaryFolder folder;
  write_pages(folder / "document.tif", {flat_page(3, 2, 50), flat_page(2, 4, 200)});
  const Node inverted = load_node(folder / "document.tif").then("invert-gamma");
  save_node(inverted, folder / "p{z:02}.png");
  CHECK(samples<std::uint8_t>(load_image(folder / "p00.png")) == Bytes(6, 205));
  CHECK(samples<std::uint8_t>(load_image(folder / "p01.png")) == Bytes(8, 55));
  CHECK(cpu().engine().describe(inverted).bounds == Region{.width = 3, .height = 2});
  CHECK_THROWS_WITH(save_node(inverted, folder / "all.tif"), Mentions("{z}") && Mentions("page=N"));
}

TEST_CASE("a TIFF with metadata that cannot be written again is saved over only when stripped", "[io][tiff]") {
  const TemporaryFolder folder;
  const auto file = folder / "a.tif";
  auto pages = numbered_pages(2, "The first page");
  if (GENERATE(true, false)) {
    pages.back().description = "The second page";
  } else {
    pages.front().description = R"(<OME xmlns="http://www.openmicroscopy.org/Schemas/OME/2016-06"><Image>)"
                                R"(<Pixels DimensionOrder="XYZCT" SizeX="1" SizeY="1" SizeZ="2" SizeC="1" )"
                                R"(SizeT="1"><Channel Name="DAPI"/><TiffData/></Pixels></Image></OME>)";
  }
  write_pages(file, pages);
  CHECK_THROWS_WITH(save_node(load_node(file), file), Mentions("would lose") && Mentions("--strip"));
  CHECK_THAT(save_node(load_node(file), folder / "b.tif", {{"keep-metadata", true}}), Mentions("cannot keep"));
  save_node(load_node(file), file, {{"strip", true}});
  CHECK(samples<std::uint8_t>(load_image(file)) == Bytes{0, 1});
}

TEST_CASE("a stack of grey files holds their own numbers, and paper stays white", "[io][tiff]") {
  const TemporaryFolder folder;
  for (const std::string name : {"a", "b"}) {
    folder.write(name + ".pgm", "P2 1 1 4095 1000\n");
    write_pages(folder / (name + ".tif"), {row_page(PHOTOMETRIC_MINISWHITE, 1, Bytes{0})});
  }
  CHECK(samples<std::uint16_t>(load_image(folder / "*.pgm")) == Words{1000, 1000});
  CHECK(samples<std::uint8_t>(load_image(folder / "*.tif")) == Bytes{255, 255});
}

TEST_CASE("a TIFF's picture is found after or below its thumbnail", "[io][tiff]") {
  PageFixture thumbnail = flat_page(2, 1, 9, {{TIFFTAG_SUBFILETYPE, FILETYPE_REDUCEDIMAGE}});
  if (GENERATE(false, true))
    thumbnail.set_more = [](TIFF* tiff) {
      TIFFSetField(tiff, TIFFTAG_SUBIFD, 1, std::array<std::uint64_t, 1>{}.data());
    };
  const std::vector pages{thumbnail, flat_page(16, 8, 1)};
  CHECK(samples<std::uint8_t>(load_pages(pages)) == Bytes(128, 1));
  CHECK(samples<std::uint8_t>(load_pages(pages, {{"page", 0}})) == Bytes(128, 1));
  CHECK(samples<std::uint8_t>(load_pages(pages, {{"level", 1}})) == Bytes{9, 9});
  CHECK(contents_of_pages(pages).levels == 1);
  CHECK(contents_of_pages(pages).unread.empty());
}

TEST_CASE("the TIFF reader tells what it leaves out", "[io][tiff]") {
  const auto hyperstack = numbered_pages(6, "ImageJ=1.53c\nchannels=3\nframes=2\n");
  CHECK(contents_of_pages(hyperstack, {{"channel", 0}, {"time", 0}}).unread ==
        "its other 2 channels and its other time point");
  CHECK(contents_of_pages(hyperstack, {{"page", 0}}).unread == "its other 5 pages");
  CHECK(contents_of_pages(hyperstack, {{"axes", "zyx"}}).unread.empty());

  const PageFixture picture = flat_page(8, 8, 1),
                    half = flat_page(4, 4, 2, {{TIFFTAG_SUBFILETYPE, FILETYPE_REDUCEDIMAGE}});
  CHECK(contents_of_pages({picture, half}).levels == 2);
  CHECK(contents_of_pages({picture, half}).unread.empty());
  CHECK_THAT(contents_of_pages({picture, half}, {{"level", 1}}).unread, Mentions("larger levels"));
  CHECK_THAT(contents_of_pages({picture, flat_page(8, 8, 0, {{TIFFTAG_SUBFILETYPE, FILETYPE_MASK}})}).unread,
             Mentions("masks"));
}

TEST_CASE("a TIFF that lacks any of its last bytes is an error", "[io][tiff]") {
  const TemporaryFolder folder;
  const auto set_tags = [](TIFF* tiff) {
    Words map(256, 0x1111);
    TIFFSetField(tiff, TIFFTAG_COLORMAP, map.data(), map.data(), map.data());
    TIFFSetField(tiff, TIFFTAG_ARTIST, "Somebody");
  };
  const PageFixture indexed{.photometric = PHOTOMETRIC_PALETTE, .chunks = {{0}}, .set_more = set_tags};
  write_pages(folder / "a.tif",
              GENERATE_COPY(std::vector{indexed}, std::vector{indexed, indexed}, std::vector{flat_page(9, 9, 0)}),
              GENERATE("w", "w8b"));
  const std::string whole = read_file(folder / "a.tif");
  for (const std::size_t missing : {2, 4, 20, 100})
    CHECK_THROWS_WITH(load_image(folder.write("cut.tif", whole.substr(0, whole.size() - missing))),
                      Mentions("truncated"));
}

}  // namespace kiln::test
