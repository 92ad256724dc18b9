// What becomes of data, its full scale and its range on the way into a file and back.

#include "tests/ops/io/files.hpp"

#include <bit>
#include <cmath>

namespace kiln::test {
namespace {

using Values = std::vector<float>;

template <class Sample>
Node row_of(SampleType type, const std::vector<Sample>& all, const Graph& graph = {}) {
  return graph.source(image_of({.width = std::ssize(all), .height = 1}, data_of(type), all));
}

Node scan_row(const Graph& graph = {}) { return row_of(SampleType::u16, Words{0, 16448, 32896, 65535}, graph); }

/// The samples of a file as any viewer would read them.
template <class Sample>
std::vector<Sample> shown_samples(const std::filesystem::path& file) {
  return samples<Sample>(load_image(file, {{"data", false}}));
}

}  // namespace

TEST_CASE("an array is colour only with three or four channels", "[io]") {
  const TemporaryFolder folder;
  for (const SampleType type : {SampleType::u8, SampleType::f32}) {
    for (const int channels : {1, 2, 3, 4}) {
      save_image(Image{{{.width = 6, .height = 5}, data_of(type, channels)}}, folder / "a.npy");
      CHECK(load_image(folder / "a.npy").info().format.is_data() == (channels < 3));
    }
  }
}

TEST_CASE("a flow field stays within its range when it is blurred", "[io]") {
  const TemporaryFolder folder;
  const auto waves = [](auto x, auto y, auto, int c) { return c == 0 ? std::sin(x * 0.9) : std::cos(y * 0.7); };
  save_image(make_image({.width = 40, .height = 40}, data_of(SampleType::f32, 2), waves), folder / "flow.npy");
  for (const float value : values(cpu().render(load_node(folder / "flow.npy").then("gaussian-blur")))) {
    REQUIRE(std::abs(value) <= 1);
  }
}

TEST_CASE("a saved mask is black and white, and multiplies as 0 and 1", "[io]") {
  const TemporaryFolder folder;
  const auto file = folder / GENERATE("mask.png", "mask.pgm", "mask.ppm", "mask.webp", "mask.hdr", "mask.tif",
                                      "mask.nii", "mask.nrrd", "mask.npy");
  CAPTURE(file);
  const Graph graph;
  const Node scan = row_of(SampleType::u16, Words{3, 182}, graph);
  save_node(scan.then("threshold", {{"value", 100}}), file);
  CHECK(values(cpu().render(scan.then("multiply", {{"aux", graph.add("load", {{"path", file}})}}))) == Values{0, 182});
  save_node(load_node(file), folder / "again.png");
  CHECK(values(cpu().render(load_node(folder / "again.png", {{"data", false}}), {.format = grey})) == Values{0, 1});
}

TEST_CASE("computed data reads back as data, with its numbers and its full scale", "[io]") {
  const TemporaryFolder folder;
  const auto file = folder / GENERATE("a.png", "a.tif", "a.pgm", "a.exr", "a.nii", "a.nrrd", "a.ktx2", "a.dds");
  CAPTURE(file);
  save_node(scan_row().then("add", {{"value", 0}}), file);
  const Image again = load_image(file);
  CHECK(again.info().format.is_data());
  CHECK(again.info().metadata.full_scale == 65535);
  CHECK(values(again) == Values{0, 16448, 32896, 65535});
}

TEST_CASE("a format that lacks the type maps the full scale onto its own", "[io]") {
  const TemporaryFolder folder;
  save_node(scan_row(), folder / "a.webp", {{"quality", 100}});
  CHECK(shown_samples<std::uint8_t>(folder / "a.webp") == Bytes{0, 64, 128, 255});

  save_node(row_of(SampleType::u16, Words(8, 32896)), folder / "a.jpg");
  CHECK(shown_samples<std::uint8_t>(folder / "a.jpg") == Bytes(8, 128));
  CHECK(values(load_image(folder / "a.jpg")) == Values(8, 32896));

  save_node(scan_row(), folder / "a.exr");
  CHECK(shown_samples<float>(folder / "a.exr").back() == 1);
  CHECK(std::abs(values(load_image(folder / "a.exr"))[1] - 16448) < 0.01);

  save_node(row_of(SampleType::f32, Values{0, 0.2f, 1}), folder / "a.png");
  CHECK(shown_samples<std::uint16_t>(folder / "a.png") == Words{0, 13107, 65535});
}

TEST_CASE("GEGL's savers treat data as a picture of their depth", "[io]") {
  const TemporaryFolder folder;
  const Graph graph;
  scan_row(graph).then("png-save", {{"path", folder / "a.png"}, {"bitdepth", "8"}});
  cpu().engine().run(graph);
  CHECK(shown_samples<std::uint8_t>(folder / "a.png") == Bytes{0, 64, 128, 255});
}

TEST_CASE("a texture keeps the type of its input", "[io]") {
  const TemporaryFolder folder;
  const Node normals = Graph{}.source(noise_image({.width = 16, .height = 16}, data_of(SampleType::u8, 3)));
  for (const char* name : {"a.ktx2", "a.dds"}) {
    save_node(normals.then("resize", {{"scale", 0.5}}), folder / name);
    CHECK(load_image(folder / name).info().format.type == SampleType::u8);
  }
}

TEST_CASE("data that does not fit the type that kiln chose is refused", "[io]") {
  const TemporaryFolder folder;
  const auto advice = Mentions("`window`, or a format and a --type");
  CHECK_THROWS_WITH(save_node(row_of(SampleType::i16, std::vector<std::int16_t>{-1000, 40}), folder / "a.png"), advice);
  CHECK_THROWS_WITH(save_node(row_of(SampleType::f32, Values{0.5f, 1000}), folder / "a.png"), advice);
  CHECK_THROWS_WITH(save_node(row_of(SampleType::f32, Values{0.5f, NAN}), folder / "a.png"), advice);
  CHECK_THROWS_WITH(save_node(scan_row().then("add", {{"value", 1}}), folder / "a.png"), advice);
  CHECK_THROWS_WITH(save_node(row_of(SampleType::i32, std::vector{16777217}), folder / "a.exr"), advice);
  CHECK_THROWS_WITH(save_node(row_of(SampleType::f64, std::vector{1e300}), folder / "a.exr"), advice);
  const Node halves = row_of(SampleType::f16, Words{0x7bff});
  CHECK_THROWS_WITH(save_node(halves.then("multiply", {{"value", 2}}), folder / "a.ktx2"), advice);
  CHECK(names_in(folder).empty());
}

TEST_CASE("a filter's overshoot is clipped in silence, but not a derivative", "[io]") {
  const TemporaryFolder folder;
  const Node edge = row_of(SampleType::u8, Bytes{0, 0, 0, 255, 255, 255});
  const auto convolved = [&](const char* weights) {
    return edge.then("convolve3d", {{"size", "3x1x1"}, {"weights", weights}});
  };
  for (const Node& sharp : {edge.then("unsharp-mask", {{"scale", 3}}), convolved("-1 3 -1")}) {
    CHECK(save_node(sharp, folder / "a.png").empty());
    CHECK(values(load_image(folder / "a.png")) == Values{0, 0, 0, 255, 255, 255});
  }
  CHECK_THROWS_WITH(save_node(convolved("-1 0 1"), folder / "b.png"), Mentions("`window`"));
  CHECK_THROWS_WITH(save_node(convolved("-1 3 -1").then("add", {{"value", 9}}), folder / "b.png"),
                    Mentions("`window`"));
}

TEST_CASE("a type that the user gives keeps the numbers", "[io]") {
  const TemporaryFolder folder;
  save_node(row_of(SampleType::u16, Words{1, 200}), folder / "a.png", {{"type", "u8"}});
  CHECK(shown_samples<std::uint8_t>(folder / "a.png") == Bytes{1, 200});
  CHECK_THROWS_WITH(save_node(scan_row(), folder / "a.png", {{"type", "u8"}}), Mentions("`window`"));

  const Node labels = row_of(SampleType::i32, std::vector{16777217, 2147483647});
  save_node(labels, folder / "a.npy", {{"type", "u32"}});
  CHECK(samples<std::uint32_t>(load_image(folder / "a.npy")) == std::vector<std::uint32_t>{16777217, 2147483647});
  save_node(labels, folder / "a.npy", {{"type", "f64"}});
  CHECK(samples<double>(load_image(folder / "a.npy")) == std::vector<double>{16777217, 2147483647});
  CHECK_THROWS_WITH(save_node(row_of(SampleType::i32, std::vector{-1}), folder / "a.npy", {{"type", "u32"}}),
                    Mentions("`window`"));
}

TEST_CASE("integers that the user asks for have their own full scale, unless the data's still holds", "[io]") {
  const TemporaryFolder folder;
  const auto full_scale_as = [&](const char* type, const Node& data) {
    save_node(data, folder / "a.png", {{"type", type}});
    save_node(load_node(folder / "a.png"), folder / "b.tif");
    CHECK(same_samples(load_image(folder / "b.tif"), load_image(folder / "a.png")));
    return load_image(folder / "a.png").info().metadata.full_scale.value_or(-1);
  };
  CHECK(full_scale_as("u8", scan_row().then("divide", {{"value", 300}})) == 255);
  CHECK(full_scale_as("u16", row_of(SampleType::f32, Values{100, 1000})) == 65535);
  CHECK(full_scale_as("u16", row_of(SampleType::u8, Bytes{9}).then("multiply", {{"value", 257}})) == 65535);
  CHECK(full_scale_as("u16", row_of(SampleType::u8, Bytes{9})) == 255);
  CHECK(full_scale_as("u8", scan_row().then("threshold")) == 1);
}

TEST_CASE("a 64-bit integer that a double would change is refused", "[io]") {
  const TemporaryFolder folder;
  save_node(row_of(SampleType::f64, std::vector{std::bit_cast<double>((std::int64_t{1} << 53) + 1)}), folder / "a.npy");
  std::string bytes = read_file(folder / "a.npy");
  CHECK_THROWS_WITH(load_image(folder.write("a.npy", bytes.replace(bytes.find("f8"), 2, "i8"))),
                    Mentions("9007199254740993"));
}

TEST_CASE("half floats that the user asks for are clamped, with a warning", "[io]") {
  const TemporaryFolder folder;
  const Image sun = image_of({.width = 2, .height = 1}, GENERATE(grey, scalar_data), Values{1e5, INFINITY});
  CHECK_THAT(save_image(sun, folder / "a.exr", {{"type", "f16"}}), Mentions("1 values were clamped"));
  CHECK(values(load_image(folder / "a.exr")) == Values{65504, INFINITY});
}

TEST_CASE("doubles are copied whole, and refused where they are too large to compute with", "[io]") {
  const TemporaryFolder folder;
  const std::vector doubles{1e300, 0.1};
  save_node(row_of(SampleType::f64, doubles), folder / "a.npy");
  save_node(load_node(folder / "a.npy").then("crop", {{"width", 3}, {"height", 1}}), folder / "b.npy");
  CHECK(samples<double>(load_image(folder / "b.npy")) == std::vector{1e300, 0.1, 0.0});
  CHECK_THROWS_WITH(save_node(load_node(folder / "a.npy").then("add"), folder / "c.npy"), Mentions("3.4e38"));
}

TEST_CASE("a fourth channel that is no alpha weights nothing", "[io]") {
  const TemporaryFolder folder;
  const auto save_array = [&](float last) {
    save_image(flat_image({.width = 6, .height = 6}, data_of(SampleType::f32, 4), {1, 1, 1, last}), folder / "a.npy");
    return load_node(folder / "a.npy");
  };
  const Node array = save_array(GENERATE(-0.2f, 1.6f));
  CHECK_THROWS_WITH(cpu().render(array.then("gaussian-blur")), Mentions("data=true"));
  CHECK_THROWS_WITH(cpu().render(array.then("levels").then("resize", {{"scale", 0.5}})), Mentions("data=true"));
  CHECK_THROWS_WITH(cpu().render(array.then("median-blur")), Mentions("data=true"));
  for (const char* name : {"a.jpg", "a.png", "a.nii", "a.ktx2"})
    CHECK_THROWS_WITH(save_node(array, folder / name), Mentions("data=true"));
  CHECK_NOTHROW(save_node(array.then("add"), folder / "b.npy"));
  CHECK_NOTHROW(cpu().render(load_node(folder / "a.npy", {{"data", true}}).then("gaussian-blur")));

  const Node computed = save_array(1).then("opacity", {{"value", 3}}).then("gaussian-blur");
  CHECK(std::abs(values(cpu().render(computed))[3] - 3) < 1e-5);
}

TEST_CASE("a mask from a picture file counts over its full scale, and one from an array raw", "[io]") {
  const TemporaryFolder folder;
  const std::string op = GENERATE("multiply", "opacity");
  const auto masked = [&](const char* name, float divisor) {
    save_node(row_of(SampleType::u16, Words{13107}), folder / name);
    const Graph graph;
    Node mask = graph.add("load", {{"path", folder / name}});
    if (divisor != 1) mask = mask.then("divide", {{"value", divisor}});
    const Node white = graph.source(flat_image({.width = 1, .height = 1}, rgb, {1, 1, 1}));
    return values(cpu().render(white.then(op, {{"aux", mask}}))).back();
  };
  CHECK(masked("a.png", 1) == 0.2f);
  CHECK(masked("a.tif", 1) == 0.2f);
  CHECK(masked("a.tif", 65535) == 0.2f);
  CHECK(masked("a.npy", 1) == 13107);
}

}  // namespace kiln::test
