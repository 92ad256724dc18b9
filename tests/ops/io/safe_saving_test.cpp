// What a saved file must keep, and what it must not give away.

#include "tests/ops/io/files.hpp"

namespace kiln::test {
namespace {

constexpr Region small_square{.width = 8, .height = 8};

Metadata with_caption() { return {.text = {{"Comment", "A grey square"}}}; }

}  // namespace

TEST_CASE("what a mask hides is not in the file", "[io]") {
  const TemporaryFolder folder;
  const auto file = folder / GENERATE("a.png", "a.tif", "a.pam", "a.exr", "a.npy", "a.ktx2", "a.nrrd");
  CAPTURE(file);
  const Graph graph;
  const Node secret = graph.source(image_of({.width = 2, .height = 1}, encoded(3), Bytes{9, 99, 200, 255, 255, 255}));
  // The first value is too faint for 8 bits of alpha, and stays in floats.
  const float hidden = file.extension() == ".exr" || file.extension() == ".npy" ? 0 : GENERATE(0.001f, 0.0f);
  const Node mask = graph.source(image_of({.width = 2, .height = 1}, scalar_data, std::vector{hidden, 1.0f}));
  save_node(secret.then("opacity", {{"aux", mask}}), file);
  const std::vector<float> stored = values(load_image(file));
  CHECK(std::vector(stored.begin(), stored.begin() + 4) == std::vector<float>(4, 0));
  CHECK(stored[4] > 0.999);
}

TEST_CASE("only an untouched copy keeps colour under zero alpha", "[io]") {
  const TemporaryFolder folder;
  const Bytes hidden{9, 99, 200, 0};
  save_image(image_of({.width = 1, .height = 1}, encoded(4), hidden), folder / "a.png");
  save_node(load_node(folder / "a.png").then("crop", {{"width", 1}, {"height", 1}}), folder / "b.png");
  CHECK(samples<std::uint8_t>(load_image(folder / "b.png")) == hidden);
  save_node(load_node(folder / "a.png").then("invert-gamma"), folder / "b.png");
  CHECK(samples<std::uint8_t>(load_image(folder / "b.png")) == Bytes(4, 0));
}

TEST_CASE("a glow without alpha survives in OpenEXR, unless it is masked out", "[io]") {
  const TemporaryFolder folder;
  save_image(flat_image({.width = 1, .height = 1}, premultiplied_rgba, {0.25, 0.5, 1, 0}), folder / "a.exr");
  save_node(load_node(folder / "a.exr").then("exposure", {{"exposure", 1}}), folder / "b.exr");
  CHECK(values(load_image(folder / "b.exr")) == std::vector<float>{0.5, 1, 2, 0});
  save_node(load_node(folder / "a.exr").then("opacity", {{"value", 0}}), folder / "b.exr");
  CHECK(values(load_image(folder / "b.exr")) == std::vector<float>(4, 0));
}

TEST_CASE("a file that is saved over keeps its metadata, unless it is stripped", "[io]") {
  const TemporaryFolder folder;
  const auto file = folder / GENERATE("a.png", "a.jpg");
  save_image(noise_image(small_square, encoded(3)), file, {{"keep-metadata", true}}, with_caption());

  save_node(load_node(file).then("invert-gamma"), folder / "other.png");
  CHECK(load_image(folder / "other.png").info().metadata.text.empty());
  save_node(load_node(file).then("invert-gamma"), folder.path() / "." / file.filename());
  CHECK(load_image(file).info().metadata.text == with_caption().text);

  const Graph graph;
  const Node above = graph.add("load", {{"path", file}});
  save_node(graph.add("load", {{"path", folder / "other.png"}}).then("over", {{"aux", above}}), file);
  CHECK(load_image(file).info().metadata.text == with_caption().text);

  save_node(load_node(file), file, {{"strip", true}});
  CHECK(load_image(file).info().metadata.text.empty());
}

TEST_CASE("a file is not saved over if pixels that were not read would be lost", "[io]") {
  const TemporaryFolder folder;
  save_image(noise_image({.width = 4, .height = 4, .depth = 3}, encoded(3)), folder / "pages.tif");
  save_node(Graph{}.source(noise_image(small_square, encoded(4))).then("mipmap"), folder / "mips.dds");
  const std::string pages = read_file(folder / "pages.tif"), mips = read_file(folder / "mips.dds");
  CHECK_THROWS_WITH(save_node(load_node(folder / "pages.tif", {{"page", 1}}), folder / "pages.tif"),
                    Mentions("would lose"));
  CHECK_THROWS_WITH(save_node(load_node(folder / "mips.dds").then("invert-gamma"), folder / "mips.dds"),
                    Mentions("its other levels"));
  CHECK_THROWS_WITH(
      cpu().engine().save(load_node(folder / "pages.tif"), folder / "pages.tif", {}, {.region = {0, 0, 0, 4, 4, 1}}),
      Mentions("slices outside"));
  CHECK(read_file(folder / "pages.tif") == pages);
  CHECK(read_file(folder / "mips.dds") == mips);
}

TEST_CASE("a volume's header and a motion photo are not saved over", "[io]") {
  const TemporaryFolder folder;
  save_image(noise_image(small_square, data_of(SampleType::u8)), folder / "scan.nii");
  const auto header = folder.write("scan.hdr", read_file(folder / "scan.nii"));
  CHECK_THROWS_WITH(save_node(load_node(header), header), Mentions("NIfTI header"));

  const std::string xmp = R"(<x:xmpmeta xmlns:x="adobe:ns:meta/"><d xmlns:C="c" C:MotionPhoto="1"/></x:xmpmeta>)";
  save_image(noise_image(small_square, encoded(3)), folder / "a.jpg");
  const std::string marker = std::string{"http://ns.adobe.com/xap/1.0/"} + '\0' + xmp;
  const auto photo = folder.write(
      "a.jpg", read_file(folder / "a.jpg").insert(2, "\xff\xe1" + big_endian(marker.size() + 2, 2) + marker));
  CHECK_THROWS_WITH(save_node(load_node(photo), photo), Mentions("its video"));
}

TEST_CASE("an untouched copy keeps every level", "[io]") {
  const TemporaryFolder folder;
  const auto [from, to] =
      GENERATE(std::pair{"a.dds", "b.ktx2"}, std::pair{"a.ktx2", "a.ktx2"}, std::pair{"a.tif", "b.tif"});
  save_node(Graph{}.source(noise_image(small_square, encoded(4))).then("mipmap"), folder / from);
  const Image level = load_image(folder / from, {{"level", 2}});
  save_node(load_node(folder / from), folder / to);
  CHECK(same_samples(load_image(folder / to, {{"level", 2}}), level));

  const auto part = (folder / "part").replace_extension((folder / to).extension());
  cpu().engine().save(load_node(folder / from), part, {}, {.region = {.width = 3, .height = 2}});
  CHECK(load_image(part).info().bounds == Region{.width = 3, .height = 2});
}

TEST_CASE("a format without windows gets the display window", "[io]") {
  const TemporaryFolder folder;
  const Image image = noise_image({-1, -1, 0, 5, 4}, encoded(1));
  save_image(image, folder / "a.png", {}, {.display_window = Region{.width = 3, .height = 2}});
  const Bytes all = samples<std::uint8_t>(image);
  CHECK(samples<std::uint8_t>(load_image(folder / "a.png")) ==
        Bytes{all[6], all[7], all[8], all[11], all[12], all[13]});
}

TEST_CASE("an option that the format cannot honour is refused by name", "[io]") {
  const TemporaryFolder folder;
  const Image image = noise_image(small_square, encoded(3));
  const auto [name, option, value] =
      GENERATE(table<const char*, const char*, const char*>({{"a.jpg", "lossless", "true"},
                                                             {"a.hdr", "lossless", "true"},
                                                             {"a.png", "progressive", "true"},
                                                             {"a.png", "compression", "jpeg"},
                                                             {"a.npy", "compression", "zstd"},
                                                             {"a.png", "tile", "64"},
                                                             {"a.tif", "ascii", "true"},
                                                             {"a.npy", "keep-metadata", "true"}}));
  CHECK_THROWS_WITH(save_image(image, folder / name, {{option, value}}, with_caption()), Mentions(option));
  CHECK(names_in(folder).empty());
}

TEST_CASE("lossless refuses fewer bits, and options that only tune an encoder are harmless", "[io]") {
  const TemporaryFolder folder;
  const Image deep = noise_image(small_square, encoded(3, SampleType::u16));
  CHECK_THROWS_WITH(save_image(deep, folder / "a.webp", {{"lossless", true}}), Mentions("lossless") && Mentions("u16"));
  CHECK_THROWS_WITH(save_image(deep, folder / "a.pgm", {{"lossless", true}}),
                    Mentions("lossless") && Mentions("channels"));
  CHECK(save_image(deep, folder / "a.png", {{"quality", 10}, {"lossless", true}, {"optimize", true}}).empty());
  CHECK(same_samples(load_image(folder / "a.png"), deep));
}

}  // namespace kiln::test
