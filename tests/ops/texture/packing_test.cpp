#include "tests/support/catch.hpp"
#include "tests/support/testing.hpp"

#include <cstdint>
#include <cstring>
#include <string>
#include <vector>

namespace kiln::test {
namespace {

using Numbers = std::vector<float>;

constexpr Region odd_tile{0, 0, 0, 7, 5, 1};
const Format grey16{.colours = 1, .light = Light::encoded, .type = SampleType::u16};

/// A picture whose every pixel has these integers.
Node picture_of(const Graph& graph, const Format& format, Numbers samples, const Region& bounds = odd_tile) {
  for (float& sample : samples) sample /= format.type == SampleType::u8 ? 255 : 65535;
  return graph.source(flat_image(bounds, format, samples));
}

/// The numbers of an image of data, which must be the same in every pixel.
Numbers flat_numbers(const Node& node, SampleType type = SampleType::u8, const Backend& backend = cpu()) {
  const Image image = backend.render(node);
  const Format format = backend.engine().describe(node).format;
  CHECK(format.is_data());
  CHECK(format.type == type);
  const Numbers all = values(image);
  CHECK(Numbers{all.begin() + format.colours, all.end()} == Numbers{all.begin(), all.end() - format.colours});
  return {all.begin(), all.begin() + format.colours};
}

std::filesystem::path saved(const Node& image, const std::filesystem::path& file, std::vector<Argument> options = {}) {
  options.emplace_back("path", file);
  image.then("save", options);
  cpu().engine().run(image.graph());
  return file;
}

Node level_of(const std::filesystem::path& file, int level) {
  return Graph{}.add("load", {{"path", file}, {"level", level}});
}

/// The DXGI_FORMAT of a DDS file, or the VkFormat of a KTX2 file.
std::uint32_t format_code_of(const std::filesystem::path& file) {
  std::uint32_t code = 0;
  std::memcpy(&code, read_file(file).substr(file.extension() == ".dds" ? 128 : 12, sizeof code).data(), sizeof code);
  return code;
}

constexpr std::uint32_t dxgi_rgba8_unorm = 28, dxgi_rgba16_unorm = 11;
constexpr std::uint32_t vulkan_rgb8_unorm = 23, vulkan_rgba8_unorm = 37, vulkan_rgb16_unorm = 84;

/// Its fourth channel is 0.
Node packed_tile() {
  const Graph graph;
  const auto byte = [&](float value) { return picture_of(graph, Format::grey8(), {value}); };
  return graph.add("pack-channels", {{"red", byte(10)}, {"green", byte(128)}, {"blue", byte(200)}, {"alpha", byte(0)}});
}

}  // namespace

TEST_CASE("pack-channels keeps stored values", "[packing]") {
  const Graph graph;
  const Node colour = picture_of(graph, Format::rgba8(), {10, 20, 30, 0}),
             mask = picture_of(graph, Format::grey8(), {77});
  const auto packed = [&](const std::vector<Argument>& arguments) {
    return flat_numbers(graph.add("pack-channels", arguments));
  };
  for (const Backend& backend : backends())
    CHECK(flat_numbers(packed_tile(), SampleType::u8, backend) == Numbers{10, 128, 200, 0});
  CHECK(packed({{"green", mask}}) == Numbers{0, 77, 0});
  CHECK(packed({{"green", mask}, {"channels", 4}}) == Numbers{0, 77, 0, 255});
  CHECK(packed({{"green", mask}, {"fill", "1 0 0.5 0"}}) == Numbers{255, 77, 128});
  CHECK(packed({{"input", mask}, {"green", colour}, {"channels", 2}}) == Numbers{77, 20});
  CHECK(packed({{"input", mask}, {"blue", colour}, {"blue-from", "alpha"}, {"fill", 1}}) == Numbers{77, 255, 0});
  CHECK(packed({{"input", colour}, {"green", mask}}) == Numbers{10, 77, 30, 0});
  CHECK(packed({{"input", colour}, {"red-from", "blue"}, {"blue-from", "red"}, {"alpha", colour}}) ==
        Numbers{30, 20, 10, 10});
  CHECK(packed({{"red", mask.then("invert-gamma")},
                {"green", mask.then("gaussian-blur").then("crop", {{"width", 7}, {"height", 5}})},
                {"blue", graph.add("color", {{"value", "#404040"}})}}) == Numbers{178, 77, 64});
}

TEST_CASE("pack-channels does not uncover what an op has hidden", "[packing]") {
  const Node hidden = picture_of(Graph{}, Format::rgb8(), {10, 20, 30}).then("opacity", {{"value", 0}});
  CHECK(flat_numbers(hidden.then("pack-channels")) == Numbers{0, 0, 0, 0});
}

TEST_CASE("pack-channels takes the widest type of its inputs", "[packing]") {
  const Graph graph;
  const Node byte = picture_of(graph, Format::grey8(), {51});
  CHECK(flat_numbers(byte.then("pack-channels", {{"green", picture_of(graph, grey16, {1234})}}), SampleType::u16) ==
        Numbers{51 * 257, 1234, 0});
  const Node height = graph.source(flat_image(odd_tile, scalar_data, {-7.5}));
  CHECK_THAT(flat_numbers(byte.then("pack-channels", {{"green", height}}), SampleType::f32),
             Catch::Matchers::Approx(Numbers{0.2f, -7.5, 0}));
}

TEST_CASE("pack-channels lays inputs of one size on each other, and refuses others", "[packing]") {
  const Graph graph;
  const auto with_blue_at = [&](const Region& bounds) {
    return picture_of(graph, Format::grey8(), {1})
        .then("pack-channels", {{"blue", picture_of(graph, Format::grey8(), {2}, bounds)}});
  };
  CHECK(flat_numbers(with_blue_at({20, -3, 0, 7, 5, 1})) == Numbers{1, 0, 2});
  CHECK_THROWS_WITH(cpu().render(with_blue_at({0, 0, 0, 8, 5, 1})), Mentions("the input is 7x5, but blue is 8x5"));
  CHECK_THROWS_WITH(cpu().render(graph.add("pack-channels")), Mentions("no channel has an image"));
}

TEST_CASE("no file takes a packed texture's fourth channel for alpha", "[packing]") {
  const std::string name = GENERATE("a.png", "a.tif", "a.webp", "a.dds", "a.ktx2");
  CAPTURE(name);
  const TemporaryFolder folder;
  CHECK(flat_numbers(Graph{}.load(saved(packed_tile(), folder / name))) == Numbers{10, 128, 200, 0});
}

TEST_CASE("filters keep packed channels apart, and textures store them as UNORM", "[packing]") {
  const auto [name, code] = GENERATE(std::pair{"a.dds", dxgi_rgba8_unorm}, std::pair{"a.ktx2", vulkan_rgba8_unorm});
  const TemporaryFolder folder;
  const auto file =
      saved(packed_tile().then("gaussian-blur").then("resize", {{"width", 5}}).then("mipmap"), folder / name);
  CHECK(format_code_of(file) == code);
  for (const int level : {0, 1, 2}) CHECK(flat_numbers(level_of(file, level)) == Numbers{10, 128, 200, 0});

  // Weighted by the fourth channel, or in linear light, the first three would not be the plain mean.
  const Graph graph;
  const Node stripes = graph.source(
      make_image({0, 0, 0, 2, 2, 1}, Format::rgba8(), [](std::int64_t x, auto, auto, int) { return x * 200 / 255.0; }));
  CHECK(flat_numbers(level_of(saved(stripes.then("pack-channels").then("mipmap"), folder / name), 1)) ==
        Numbers(4, 100));
}

TEST_CASE("a flat normal map is 128, 128, 255 in UNORM at every level", "[normals]") {
  const bool is_dds = GENERATE(false, true), renormalize = GENERATE(false, true);
  const TemporaryFolder folder;
  const auto file = folder / (is_dds ? "a.dds" : "a.ktx2");
  const auto normals = [] {
    return picture_of(Graph{}, Format::grey8(), {90}, {0, 0, 0, 37, 23, 1}).then("normal-map");
  };
  const auto first_three = [&](int level, SampleType type) {
    Numbers numbers = flat_numbers(level_of(file, level), type);
    numbers.resize(3);
    return numbers;
  };

  CHECK(format_code_of(saved(normals(), file)) == (is_dds ? dxgi_rgba8_unorm : vulkan_rgb8_unorm));
  CHECK(first_three(0, SampleType::u8) == Numbers{128, 128, 255});
  saved(normals().then("mipmap", {{"renormalize", renormalize}}), file);
  CHECK(format_code_of(file) == (is_dds ? dxgi_rgba8_unorm : vulkan_rgb8_unorm));
  for (int level = 0; level < 6; ++level) CHECK(first_three(level, SampleType::u8) == Numbers{128, 128, 255});
  saved(normals().then("mipmap", {{"renormalize", renormalize}}), file, {{"type", "u16"}});
  CHECK(format_code_of(file) == (is_dds ? dxgi_rgba16_unorm : vulkan_rgb16_unorm));
  for (int level = 0; level < 6; ++level) CHECK(first_three(level, SampleType::u16) == Numbers{32768, 32768, 65535});
}

TEST_CASE("normals that an op has hidden are flat in a texture", "[normals]") {
  const TemporaryFolder folder;
  const auto file = folder / "a.ktx2";
  // The left column is transparent, and has this red.
  const auto stripes = [](double red) {
    return Graph{}.source(
        make_image({0, 0, 0, 2, 2, 1}, Format::rgba8(), [red](std::int64_t x, auto, auto, int channel) {
          if (channel == 3) return static_cast<double>(x);
          return x == 0 && channel == 0 ? red : 0.8;
        }));
  };
  const auto numbers = [&](const Node& picture, int level) {
    return values(cpu().render(level_of(saved(picture.then("mipmap", {{"renormalize", true}}), file), level)));
  };
  for (const int level : {0, 1}) {
    CHECK(numbers(stripes(0).then("invert-gamma"), level) == numbers(stripes(1).then("invert-gamma"), level));
    CHECK(numbers(stripes(0), level) != numbers(stripes(1), level));
  }

  saved(stripes(0).then("normal-map").then("opacity", {{"value", 0}}), file);
  CHECK(flat_numbers(level_of(file, 0)) == Numbers{128, 128, 255, 0});
}

TEST_CASE("opposite slopes cancel when a normal map shrinks", "[normals]") {
  // The heights 0 0 1 1 give normals of (-0.6, 0, 0.8) and (0.6, 0, 0.8) in equal numbers.
  const Image ridges =
      make_image({0, 0, 0, 4, 4, 1}, Format::grey8(), [](std::int64_t x, auto, auto, int) { return x / 2; });
  const Node normals = Graph{}.source(ridges).then("normal-map", {{"scale", 1.5}, {"tileable", true}});
  const RenderOptions encoded{.format = Format{.light = Light::encoded}};
  const auto is = [](const Numbers& expected) { return Catch::Matchers::Approx(expected); };
  CHECK_THAT(values(cpu().render(normals.then("downsample", {{"level", 2}}), encoded)), is({0.5, 0.5, 0.9f}));
  CHECK_THAT(values(cpu().render(normals.then("resize", {{"width", 1}, {"filter", "box"}}), encoded)),
             is({0.5, 0.5, 0.9f}));
  CHECK_THAT(values(cpu().engine().render_levels(normals.then("mipmap"), encoded).back()), is({0.5, 0.5, 0.9f}));
}

TEST_CASE("renormalize takes a resized picture of normals by its file's numbers", "[normals]") {
  const TemporaryFolder folder;
  const auto picture = saved(picture_of(Graph{}, Format::rgb8(), {51, 128, 229}), folder / "a.png");
  const Node chain = Graph{}.load(picture).then("resize", {{"width", 4}}).then("mipmap", {{"renormalize", true}});
  const auto file = saved(chain, folder / "a.ktx2");
  CHECK(flat_numbers(level_of(file, 0)) == Numbers{51, 128, 229});
  CHECK_THAT(flat_numbers(level_of(file, 1)), Catch::Matchers::Approx(Numbers{51, 128, 229}).margin(1));
}

}  // namespace kiln::test
