#include "tests/ops/io/files.hpp"

namespace kiln::test {
namespace {

constexpr Region small_picture{.width = 19, .height = 7};

Image flat_bytes(std::int64_t width, std::uint8_t value) {
  return image_of({.width = width, .height = 1}, encoded(1), Bytes(width, value));
}

}  // namespace

TEST_CASE("loading and saving changes no sample, even under zero alpha", "[io]") {
  const TemporaryFolder folder;
  const Format format = encoded(GENERATE(1, 2, 3, 4), GENERATE(SampleType::u8, SampleType::u16));
  CAPTURE(to_string(format));
  Image image = noise_image(small_picture, format);
  std::memset(image.pixels().at(1, 0) - size_of(format.type), 0, size_of(format.type));

  save_image(image, folder / "a.png");
  save_node(load_node(folder / "a.png"), folder / "b.tif");
  save_node(load_node(folder / "b.tif"), folder / "c.png");
  const Image again = load_image(folder / "c.png");
  CHECK(again.info().format.type == format.type);
  CHECK_FALSE(again.info().format.is_data());
  CHECK(same_samples(again, image));
}

TEST_CASE("the content tells the format, whatever the extension", "[io]") {
  const TemporaryFolder folder;
  save_image(flat_bytes(1, 9), folder / "a.PNG");
  CHECK(samples<std::uint8_t>(load_image(folder.write("a[1].jpg", read_file(folder / "a.PNG")))) == Bytes{9});
}

TEST_CASE("colour is saved in its input's type, and computed data as floats", "[io]") {
  const TemporaryFolder folder;
  const auto type_saved = [&](const Node& node, const std::string& name, const std::vector<Setting>& settings = {}) {
    save_node(node, folder / name, settings);
    return to_string(load_image(folder / name).info().format.type);
  };
  save_image(noise_image(small_picture, encoded(3, SampleType::u16)), folder / "deep.png");
  const Node colour = load_node(folder / "deep.png").then("invert-linear");
  CHECK(type_saved(colour, "out.tif") == "u16");
  CHECK(type_saved(colour, "out.jpg") == "u8");
  CHECK(type_saved(colour, "out.npy") == "f32");
  CHECK(type_saved(colour, "out.tif", {{"type", "f16"}}) == "f16");
  CHECK_THROWS_WITH(type_saved(colour, "out.png", {{"type", "f32"}}), Mentions("PNG cannot hold f32"));

  save_image(flat_bytes(3, 9), folder / "mask.png");
  const Node data = load_node(folder / "mask.png", {{"data", true}});
  CHECK(type_saved(data, "out.tif") == "u8");
  CHECK(type_saved(data.then("gaussian-blur"), "out.tif") == "f32");
  CHECK(type_saved(data.then("gaussian-blur"), "out.png") == "u8");
}

TEST_CASE("scaled data keeps its values in a file that has no scaling", "[io]") {
  const TemporaryFolder folder;
  Format scaled = data_of(SampleType::i16);
  scaled.scale = 0.5;
  scaled.offset = -1024;
  save_image(image_of({.width = 2, .height = 1}, scaled, Words{0, 3}), folder / "a.tif");
  CHECK(values(load_image(folder / "a.tif")) == std::vector{-1024.0f, -1022.5f});
}

TEST_CASE("data that is saved as integers is rounded, with a warning if it clamps", "[io]") {
  const TemporaryFolder folder;
  const auto save_bytes = [&](const std::vector<float>& data) {
    return save_image(image_of({.width = 3, .height = 1}, scalar_data, data), folder / "a.npy", {{"type", "u8"}});
  };
  CHECK(save_bytes({-0.4f, 1.6f, 255.4f}).empty());
  CHECK(samples<std::uint8_t>(load_image(folder / "a.npy")) == Bytes{0, 2, 255});
  CHECK_THAT(save_bytes({-3, 7, 300}), Mentions("a.npy") && Mentions("2 values were clamped"));
  CHECK(samples<std::uint8_t>(load_image(folder / "a.npy")) == Bytes{0, 7, 255});
}

TEST_CASE("GEGL's savers keep their format and defaults", "[io]") {
  const TemporaryFolder folder;
  const Graph graph;
  graph.source(flat_bytes(1, 1))
      .then("png-save", {{"path", folder / "deep"}})
      .then("png-save", {{"path", folder / "plain"}, {"bitdepth", "8"}, {"compression", 9}})
      .then("jpg-save", {{"path", folder / "lossy"}, {"quality", 50}})
      .then("npy-save", {{"path", folder / "array"}});
  cpu().engine().run(graph);
  CHECK(samples<std::uint16_t>(load_image(folder / "deep")) == Words{257});
  CHECK(samples<std::uint8_t>(load_image(folder / "plain")) == Bytes{1});
  CHECK_THAT(read_file(folder / "lossy"), Mentions("JFIF"));
  CHECK_THAT(read_file(folder / "array"), Mentions("NUMPY"));
}

TEST_CASE("tiff-save takes a depth, and tiff-load one page", "[io]") {
  const TemporaryFolder folder;
  const Graph graph;
  graph.source(image_of({.width = 1, .height = 1, .depth = 3}, encoded(1), Bytes{1, 2, 3}))
      .then("tiff-save", {{"path", folder / "deep"}, {"bitdepth", "16"}})
      .then("tiff-save", {{"path", folder / "real"}, {"fp", 1}});
  cpu().engine().run(graph);
  const Node page = graph.add("tiff-load", {{"path", folder / "deep"}, {"directory", 2}});
  CHECK(samples<std::uint16_t>(cpu().engine().render(page, {.format = encoded(1, SampleType::u16)})) == Words{514});
  CHECK(load_image(folder / "real").info().format.type == SampleType::f32);
  CHECK_THROWS_WITH(load_image(folder / "deep", {{"page", 3}}), Mentions("3 pages"));
}

TEST_CASE("a truncated file is named, and the run leaves the output as it was", "[io]") {
  const TemporaryFolder folder;
  const std::string name = GENERATE("cut.png", "cut.jpg", "cut.npy", "cut.tif", "cut.exr", "cut.webp", "cut.ppm",
                                    "cut.hdr", "cut.avif", "cut.jxl", "cut.gif");
  save_image(noise_image({.width = 64, .height = 64}, encoded(3)), folder / name);
  const auto whole = read_file(folder / name);
  folder.write("out.png", "as it was");
  for (const std::size_t size :
       {std::size_t{0}, std::size_t{9}, std::size_t{40}, whole.size() / 2, whole.size() - 20}) {
    CAPTURE(name, size);
    CHECK_THROWS_WITH(save_node(load_node(folder.write(name, whole.substr(0, size))), folder / "out.png"),
                      Mentions(name));
    CHECK(names_in(folder) == std::vector<std::string>{name, "out.png"});
    CHECK(read_file(folder / "out.png") == "as it was");
  }
}

TEST_CASE("saving over the input is safe, and keeps its permissions and links", "[io]") {
  namespace fs = std::filesystem;
  const TemporaryFolder folder;
  save_image(flat_bytes(2, 55), folder / "a.png");
  fs::permissions(folder / "a.png", fs::perms::owner_read | fs::perms::owner_write);
  fs::create_symlink("a.png", folder / "link.png");
  save_node(load_node(folder / "link.png").then("invert-gamma"), folder / "link.png");
  CHECK(samples<std::uint8_t>(load_image(folder / "a.png")) == Bytes{200, 200});
  CHECK(fs::status(folder / "a.png").permissions() == (fs::perms::owner_read | fs::perms::owner_write));
}

TEST_CASE("a wrong path or request says what would do", "[io]") {
  const TemporaryFolder folder;
  CHECK_THROWS_WITH(load_image(folder / "missing.png"), Mentions("missing.png") && Mentions("No such file"));
  CHECK_THROWS_WITH(load_image(folder.path()), Mentions("folder"));
  CHECK_THROWS_WITH(load_image(folder / "*.png"), Mentions("no file matches"));
  CHECK_THROWS_WITH(load_image(folder.write("notes.txt", "words")), Mentions("PNG"));
  CHECK_THROWS_WITH(save_image(flat_bytes(1, 0), folder / "a.xyz"), Mentions(".png"));
  CHECK_THROWS_WITH(save_image(flat_bytes(1, 0), folder / "nowhere/a.png"), Mentions("folder does not exist"));
  CHECK_THROWS_WITH(save_image(noise_image({.width = 1, .height = 1, .depth = 2}, encoded(1)), folder / "a.png"),
                    Mentions("{z}") && Mentions(".tif"));
  save_image(flat_bytes(1, 0), folder / "a.png");
  CHECK_THROWS_WITH(load_image(folder / "a.png", {{"level", 1}}), Mentions("level=1"));
  CHECK_THROWS_WITH(load_image(folder / "a.png", {{"width", 9}}), Mentions("only to SVG"));
  CHECK_THROWS_WITH(load_image(folder / "a.png", {{"spacing", "1 0 1"}}), Mentions("positive"));
}

TEST_CASE("slices are saved as numbered files, and a glob stacks them in natural order", "[io]") {
  const TemporaryFolder folder;
  const Image volume = noise_image({.width = 5, .height = 3, .depth = 12}, data_of(SampleType::u16));
  save_image(volume, folder / "s{z}.png");
  save_image(volume, folder / "t{z:03}.png");
  CHECK(exists(folder / "s10.png"));
  CHECK(exists(folder / "t007.png"));

  const Image stack = load_image(folder / "s*.png", {{"spacing", "0.5 0.5 2"}, {"unit", "mm"}});
  CHECK(same_samples(stack, volume));
  CHECK(stack.info().format == volume.info().format);
  CHECK(stack.info().metadata.spacing == std::array{0.5, 0.5, 2.0});
  CHECK(stack.info().metadata.unit == "mm");
  CHECK_FALSE(stack.info().metadata.layered);
  CHECK(load_image(folder / "t???.png").info().metadata.layered);

  save_image(flat_bytes(4, 0), folder / "s6.png");
  CHECK_THROWS_WITH(load_image(folder / "s*.png"), Mentions("s6.png: it is 4x1"));
}

TEST_CASE("a mip chain is saved as numbered files", "[io]") {
  const TemporaryFolder folder;
  const Node chain = Graph{}.source(flat_bytes(4, 70)).then("mipmap");
  CHECK_THROWS_WITH(save_node(chain, folder / "mip.png"), Mentions("{level}"));
  save_node(chain, folder / "mip{level}.png");
  CHECK(names_in(folder) == std::vector<std::string>{"mip0.png", "mip1.png", "mip2.png"});
  CHECK(samples<std::uint8_t>(load_image(folder / "mip1.png")) == Bytes{70, 70});
}

}  // namespace kiln::test
