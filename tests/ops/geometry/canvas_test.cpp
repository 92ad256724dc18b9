// pad, join, flip and flop. The values are worked by hand.

#include "tests/ops/io/files.hpp"

namespace kiln::test {
namespace {

using Ids = std::vector<std::uint32_t>;

/// 1 2 3 above 4 5 6, away from the origin.
Node six_greys(const Graph& graph = {}, const Metadata& metadata = {}) {
  Image image{{{5, -3, 0, 3, 2, 1}, Format::grey8(), metadata}};
  convert(image_of(image.info().bounds, Format::grey8(), Bytes{1, 2, 3, 4, 5, 6}).pixels(), image.pixels());
  return graph.source(image);
}

ImageInfo info_of_result(const Node& node) { return cpu().engine().describe(node); }

template <class Sample = std::uint8_t>
std::vector<Sample> stored_samples(const Node& node, const Backend& backend = cpu()) {
  return samples<Sample>(backend.render(node, {.format = info_of_result(node).format}));
}

}  // namespace

TEST_CASE("flip and flop mirror an image in place", "[geometry]") {
  CHECK(stored_samples(six_greys().then("flip")) == Bytes{4, 5, 6, 1, 2, 3});
  CHECK(stored_samples(six_greys().then("flop")) == Bytes{3, 2, 1, 6, 5, 4});
  CHECK(info_of_result(six_greys().then("flip").then("flop")).bounds == Region{5, -3, 0, 3, 2, 1});

  const Region window{0, -4, 0, 10, 10, 1};
  const ImageInfo framed = info_of_result(six_greys({}, {.display_window = window}).then("flop"));
  CHECK(framed.bounds == Region{2, -3, 0, 3, 2, 1});
  CHECK(framed.metadata.display_window == window);
}

TEST_CASE("pad adds margins, and starts at the origin", "[geometry]") {
  const Node padded = six_greys().then("pad", {{"left", 2}, {"all", 1}, {"bottom", 0}, {"color", "#090909"}});
  CHECK(info_of_result(padded).bounds == Region{0, 0, 0, 6, 3, 1});
  CHECK(stored_samples(padded) == Bytes{9, 9, 9, 9, 9, 9, 9, 9, 1, 2, 3, 9, 9, 9, 4, 5, 6, 9});
  CHECK(stored_samples(six_greys().then("pad", {{"left", -1}, {"top", -1}})) == Bytes{5, 6});
  CHECK_THROWS_WITH(info_of_result(six_greys().then("pad", {{"all", -1}})), Mentions("leave nothing"));
  CHECK_THROWS_WITH(info_of_result(six_greys().then("tile").then("pad")), Mentions("unbounded"));
  CHECK_THROWS_WITH(info_of_result(six_greys().then("pad", {{"all", 1e9}})), Mentions("a side must be less"));
}

TEST_CASE("pad anchors an image on a canvas, which may be smaller", "[geometry]") {
  const auto on_canvas = [](int width, int height, const char* anchor) {
    return stored_samples(
        six_greys().then("pad", {{"width", width}, {"height", height}, {"anchor", anchor}, {"color", "black"}}));
  };
  CHECK(on_canvas(5, 2, "center") == Bytes{0, 1, 2, 3, 0, 0, 4, 5, 6, 0});
  CHECK(on_canvas(1, 4, "center") == Bytes{0, 2, 5, 0});
  CHECK(on_canvas(2, 3, "bottom-right") == Bytes{0, 0, 2, 3, 5, 6});
  CHECK(info_of_result(six_greys().then("pad", {{"width", 7}, {"top", 1}})).bounds == Region{0, 0, 0, 7, 3, 1});
  CHECK_THROWS_WITH(info_of_result(six_greys().then("pad", {{"width", 7}, {"left", 1}})), Mentions("not both"));
}

TEST_CASE("a background adds colour or alpha only if it shows and needs them", "[geometry]") {
  const auto dot_with = [](const char* colour) {
    return stored_samples(six_greys().then("pad", {{"left", -2}, {"top", -1}, {"right", 1}, {"color", colour}}));
  };
  CHECK(dot_with("white") == Bytes{6, 255});
  CHECK(dot_with("transparent") == Bytes{6, 255, 0, 0});
  CHECK(dot_with("#ff8000") == Bytes{6, 6, 6, 255, 128, 0});
  CHECK(dot_with("#ff800040") == Bytes{6, 6, 6, 255, 255, 128, 0, 64});
  CHECK(info_of_result(six_greys().then("pad", {{"width", 2}, {"color", "#ff800040"}})).format == Format::grey8());
}

TEST_CASE("pad and join keep every sample of a picture", "[geometry]") {
  const Backend backend = GENERATE(from_range(backends()));
  const Image image = noise_image({0, 0, 0, 40, 9, 1}, encoded(4, SampleType::u16));
  const Node source = Graph{}.source(image);
  const Node both = source.then("join", {{"aux", source}, {"gap", 3}}).then("pad", {{"all", 2}, {"color", "red"}});
  CHECK_FALSE(info_of_result(both).metadata.computed);
  for (const std::int64_t x : {2, 45}) {
    const Image part = backend.render(both, {.region = {x, 2, 0, 40, 9, 1}, .format = image.info().format}, 16);
    CHECK(samples<std::uint16_t>(part) == samples<std::uint16_t>(image));
  }
}

TEST_CASE("pad and join keep labels and doubles bit for bit", "[geometry]") {
  const Backend backend = GENERATE(from_range(backends()));
  Image labels{{{0, 0, 0, 2, 1, 1}, data_of(SampleType::u32), {.labels = true}}};
  std::ranges::copy(Ids{0x7f800001, 16777217}, reinterpret_cast<std::uint32_t*>(labels.pixels().data));
  const Node source = Graph{}.source(labels);
  const Node row = source.then("join", {{"aux", source.then("flop")}, {"gap", 1}})
                       .then("pad", {{"left", 1}, {"color", "rgb(300,300,300)"}});
  CHECK(stored_samples<std::uint32_t>(row, backend) == Ids{300, 0x7f800001, 16777217, 0, 16777217, 0x7f800001});
  CHECK(info_of_result(row).metadata.labels);

  const Node tenth = source.graph().source(image_of({0, 0, 0, 1, 1, 1}, data_of(SampleType::f64), std::vector{0.1}));
  CHECK(stored_samples<double>(source.then("join", {{"aux", tenth}})) ==
        std::vector<double>{0x7f800001, 16777217, 0.1});
}

TEST_CASE("join gives data the narrowest type that holds both images", "[geometry]") {
  using enum SampleType;
  const auto [first, second, both] = GENERATE(table<SampleType, SampleType, SampleType>({{u8, u16, u16},
                                                                                         {i8, u8, i16},
                                                                                         {u16, i16, i32},
                                                                                         {u32, u8, u32},
                                                                                         {u32, i8, f64},
                                                                                         {f16, u8, f32},
                                                                                         {i32, f32, f64}}));
  const Graph graph;
  const auto dot = [&](SampleType type) { return graph.source(Image{{{0, 0, 0, 1, 1, 1}, data_of(type)}}); };
  CHECK(info_of_result(dot(first).then("join", {{"aux", dot(second)}})).format.type == both);
}

TEST_CASE("a background in data is 0, a share of the full scale, or the data's own number", "[geometry]") {
  const auto padded = [](SampleType type, const char* colour) {
    const Node dot = Graph{}.source(image_of({0, 0, 0, 1, 1, 1}, data_of(type), Words{1000}));
    return dot.then("pad", {{"right", 1}, {"color", colour}});
  };
  CHECK(stored_samples<std::uint16_t>(padded(SampleType::u16, "transparent")) == Words{1000, 0});
  CHECK(stored_samples<std::uint16_t>(padded(SampleType::u16, "#808080")) == Words{1000, 128 * 257});
  CHECK(values(cpu().render(padded(SampleType::i16, "rgb(-1024,-1024,-1024)"))) == std::vector<float>{1000, -1024});
  CHECK(info_of_result(padded(SampleType::u16, "red")).format.colours == 3);
  CHECK_THROWS_WITH(info_of_result(padded(SampleType::u16, "rgb(-5,-5,-5)")), Mentions("u16, which cannot hold -5"));
}

TEST_CASE("pad, join and trim keep the input's place in the world", "[geometry]") {
  const Graph graph;
  const Node map = six_greys(graph, {.resolution = {{300, 150}}, .to_map = {{2, 0, 100, 0, -2, 500}}});
  // The first pixel's corner is at 5,-3, which is 110,506 on the map.
  const auto corner = [](const Node& node) {
    const Metadata metadata = info_of_result(node).metadata;
    CHECK(metadata.resolution == std::array<double, 2>{300, 150});
    return std::pair{metadata.to_map.value()[2], metadata.to_map.value()[5]};
  };
  CHECK(corner(map.then("pad", {{"left", 4}, {"top", 1}})) == std::pair{102.0, 508.0});
  CHECK(corner(map.then("pad", {{"all", 4}}).then("trim")) == std::pair{110.0, 506.0});
  CHECK(corner(map.then("join", {{"aux", six_greys(graph)}})) == std::pair{110.0, 506.0});
}

TEST_CASE("join lines up images of unequal size", "[geometry]") {
  const Graph graph;
  const Node dot = graph.source(image_of({-7, 9, 0, 1, 1, 1}, Format::grey8(), Bytes{7}));
  const auto joined = [&](const char* direction, const char* anchor, int gap) {
    return stored_samples(six_greys(graph).then(
        "join", {{"aux", dot}, {"direction", direction}, {"anchor", anchor}, {"gap", gap}, {"color", "black"}}));
  };
  CHECK(joined("right", "top-left", 0) == Bytes{1, 2, 3, 7, 4, 5, 6, 0});
  CHECK(joined("right", "bottom", 1) == Bytes{1, 2, 3, 0, 0, 4, 5, 6, 0, 7});
  CHECK(joined("down", "center", 0) == Bytes{1, 2, 3, 4, 5, 6, 0, 7, 0});
  CHECK(info_of_result(dot.then("join", {{"aux", dot}})).format == Format::grey8());
  CHECK(info_of_result(dot.then("join", {{"aux", six_greys(graph)}})).format.has_alpha());
}

TEST_CASE("join makes room for the colours and the depth of both images", "[geometry]") {
  const TemporaryFolder folder;
  save_image(image_of({0, 0, 0, 1, 1, 1}, Format::grey8(), Bytes{7}), folder / "grey.png");
  save_image(image_of({0, 0, 0, 1, 1, 1}, encoded(3, SampleType::u16), Words{1, 1000, 65534}), folder / "deep.png");
  const Graph graph;
  save_node(graph.load(folder / "grey.png").then("join", {{"aux", graph.load(folder / "deep.png")}}), folder / "2.png");
  CHECK(samples<std::uint16_t>(load_image(folder / "2.png")) == Words{1799, 1799, 1799, 1, 1000, 65534});

  // The red of sRGB is 234, 51, 35 in Display P3.
  const Node red = graph.source(image_of({0, 0, 0, 1, 1, 1}, Format::rgb8(), Bytes{255, 0, 0}));
  save_node(red.then("cast-space", {{"space-name", "Display-P3"}}).then("join", {{"aux", red}}), folder / "p3.png");
  CHECK(samples<std::uint8_t>(load_image(folder / "p3.png")) == Bytes{255, 0, 0, 234, 51, 35});
}

TEST_CASE("join pairs the slices of volumes, and repeats a picture", "[geometry]") {
  const Graph graph;
  const auto column = [&](std::int64_t z, const Bytes& slices) {
    return graph.source(image_of({0, 0, z, 1, 1, std::ssize(slices)}, data_of(SampleType::u8), slices));
  };
  CHECK(stored_samples(column(4, {1, 2}).then("join", {{"aux", column(0, {3, 4})}})) == Bytes{1, 3, 2, 4});
  CHECK(stored_samples(column(0, {9}).then("join", {{"aux", column(4, {3, 4})}})) == Bytes{9, 3, 9, 4});
  CHECK_THROWS_WITH(info_of_result(column(0, {1, 2}).then("join", {{"aux", column(0, {1, 2, 3})}})),
                    Mentions("2 slices and aux has 3"));
}

}  // namespace kiln::test
