// Writing BC1 to BC7 and Zstandard. The encoders have their own tests; these are of what goes in and what is around it.

#include "tests/graph/simulated_gpu.hpp"
#include "tests/ops/io/files.hpp"
#include "tests/ops/io/texture_files.hpp"
#include "tests/support/tools.hpp"

#include <fmt/format.h>
#include <zstd.h>

#include <algorithm>
#include <cmath>
#include <limits>
#include <utility>

namespace kiln::test {
namespace {

using SaveSettings = std::vector<Setting>;

constexpr Region two_blocks{0, 0, 0, 8, 4, 1};
constexpr std::size_t vulkan_format_at = 12, dxgi_format_at = 128, four_cc_at = 84, old_header_bytes = 128;

/// A gentle slope that differs in each channel and slice. It runs from 0.1 to 0.9 times `unit`.
Image slope_image(const Region& bounds, const Format& format, double unit = 1) {
  return make_image(bounds, format, [&](std::int64_t x, std::int64_t y, std::int64_t z, int channel) {
    return unit * (0.5 + 0.4 * std::sin(0.03 * static_cast<double>(x + y + 20 * z) + channel));
  });
}

/// As if it came from a file of its own type.
Node from_file(const Image& image, Metadata metadata = {}) {
  metadata.file_type = image.info().format.type;
  Image described{{image.info().bounds, image.info().format, metadata}};
  convert(image.pixels(), described.pixels());
  return Graph{}.source(described);
}

Node flat_file(const Format& format, const std::vector<float>& pixel) {
  return from_file(flat_image(two_blocks, format, pixel));
}

class BlockFiles : public Textures {
protected:
  std::string saved(const Node& node, const std::string& name, const std::string& compression,
                    SaveSettings settings = {}) {
    settings.push_back({"compression", compression});
    warnings = save_node(node, folder / name, settings);
    return read_file(folder / name);
  }

  std::vector<float> first_pixel(const std::string& name, int level = 0) {
    const Image image = load_level(name, level);
    std::vector<float> all = values(image);
    all.resize(image.info().format.channels());
    return all;
  }

  std::string warnings;
};

auto close_to(const std::vector<float>& expected, double margin) {
  return Catch::Matchers::Approx(expected).margin(margin);
}

/// Finds each slice of each level by the specifications, and has Pillow decode it.
constexpr const char* pillow_script = R"(
import pathlib, struct, PIL.Image
CODECS = {'bc1': (1, 'RGBA', 8), 'bc3': (3, 'RGBA', 16), 'bc4': (4, 'L', 8), 'bc5': (5, 'RGB', 16),
          'bc7': (7, 'RGBA', 16)}
for path in [*pathlib.Path().glob('*.dds'), *pathlib.Path().glob('*.ktx2')]:
    data = path.read_bytes()
    codec, mode, block = CODECS[path.name[:3]]
    if path.suffix == '.dds':
        flags, height, width, linear_size, depth, levels = struct.unpack_from('<6I', data, 8)
        layers, at = 6 if struct.unpack_from('<I', data, 112)[0] & 0xfe00 == 0xfe00 else 1, 128
        if data[84:88] == b'DX10':
            layers, at = layers * struct.unpack_from('<I', data, 140)[0], 148
    else:
        type_size, width, height, depth, layers, faces, levels = struct.unpack_from('<7I', data, 16)
        layers = max(layers, 1) * faces
        assert type_size == 1
    sizes = [[max(side >> level, 1) for side in (width, height, depth)] for level in range(levels)]
    lengths = [(w + 3) // 4 * ((h + 3) // 4) * block for w, h, _ in sizes]
    starts = [[] for _ in sizes]
    if path.suffix == '.dds':
        assert flags & 0x80008 == 0x80000 and linear_size == lengths[0]
        for level in [*range(levels)] * layers:
            for _ in range(sizes[level][2]):
                starts[level].append(at)
                at += lengths[level]
        assert at == len(data)
    else:
        end = len(data)
        for level in range(levels):
            at, length, plain = struct.unpack_from('<3Q', data, 80 + 24 * level)
            assert at % block == 0 and at + length == end
            assert length == plain == lengths[level] * layers * sizes[level][2]
            starts[level], end = range(at, at + length, lengths[level]), at
    for level, size in enumerate(sizes):
        slices = [PIL.Image.frombytes(mode, size[:2], data[at:], 'bcn', codec) for at in starts[level]]
        if level == 0 and path.suffix == '.dds' and 'array' not in path.name:
            assert PIL.Image.open(path).tobytes() == slices[0].tobytes()
        if codec == 5:
            slices = [PIL.Image.merge('LA', each.split()[:2]) for each in slices]
        pathlib.Path(f'{path}.{level}').write_bytes(b''.join(each.tobytes() for each in slices))
)";

TEST_CASE_METHOD(BlockFiles, "Pillow decodes every level and slice that is written to our pixels", "[texture]") {
  struct Shape {
    std::string name;
    Region bounds;
    Metadata metadata{};
  };
  const std::vector<Shape> shapes{{"picture", {-3, 2, 0, 21, 10, 1}},
                                  {"array", {0, 0, 0, 17, 5, 3}, {.layered = true}},
                                  {"cube", {0, 0, 0, 18, 18, 6}, {.layered = true, .cube = true}},
                                  {"volume", {0, 0, 0, 9, 19, 5}}};
  const std::vector<std::pair<std::string, Format>> kinds{{"bc1", texture_srgba},
                                                          {"bc3", texture_srgba},
                                                          {"bc4", data_of(SampleType::u8)},
                                                          {"bc5", data_of(SampleType::u8, 2)},
                                                          {"bc7", texture_srgba}};
  std::vector<std::string> names;
  for (const Shape& shape : shapes) {
    for (const auto& [compression, format] : kinds) {
      const Image image = slope_image(shape.bounds, format, format.is_data() ? 255 : 1);
      const Node chain =
          from_file(image, shape.metadata).then("mipmap", {{"axes", shape.name == "volume" ? "xyz" : "xy"}});
      for (const char* extension : {".dds", ".ktx2"}) {
        const std::string& name = names.emplace_back(compression + shape.name + extension);
        CAPTURE(name);
        saved(chain, name, compression);
        const Image loaded = load_level(name);
        CHECK(loaded.info().format == format);
        CHECK(loaded.info().metadata.cube == shape.metadata.cube);
        if (compression != "bc1") CHECK_THAT(values(loaded), close_to(values(image), format.is_data() ? 4 : 0.04));
      }
    }
  }
  folder.write("decode.py", pillow_script);
  run_tool(folder, "/usr/bin/python3 decode.py");
  for (const std::string& name : names) {
    for (int level = 0; level < 5; ++level) {
      CAPTURE(name, level);
      CHECK((bytes_in(load_level(name, level)) == read_file(folder / fmt::format("{}.{}", name, level))));
    }
  }
}

TEST_CASE_METHOD(BlockFiles, "colour is sRGB and data UNORM or SNORM, and each reads back as it was", "[texture]") {
  using enum SampleType;
  struct Case {
    Node image;
    std::string compression;
    std::uint32_t vulkan, dxgi;
    Format read_as;
    std::vector<float> expected;
    double margin;
    SaveSettings settings{};
  };
  const auto scaled = [](int channels, double full_scale) {
    return Format{.colours = channels, .light = Light::data, .type = u8, .scale = full_scale / 255};
  };
  const Format half_rgb{.type = f16};
  const std::vector<Case> cases{
      {flat_file(encoded(3), {0.2, 0.4, 0.6}), "bc1", 132, 72, encoded(3), {0.2, 0.4, 0.6}, 0.005},
      {flat_file(encoded(3), {0.2, 0.4, 0.6}), "bc3", 138, 78, encoded(3), {0.2, 0.4, 0.6}, 0.005},
      {flat_file(encoded(4, u16), {0.2, 0.4, 0.6, 0.8}), "bc7", 146, 99, encoded(4), {0.2, 0.4, 0.6, 0.8}, 0.001},
      {flat_file(rgb, {0.5, 0, 1}), "bc7", 146, 99, encoded(3), {188.0 / 255, 0, 1}, 0.001},
      {flat_file(rgb, {9, 0, 1}), "bc7", 146, 99, encoded(3), {1, 0, 1}, 0, {{"type", "u8"}}},
      {flat_file(encoded(1), {0.2}), "bc7", 146, 99, encoded(3), {0.2, 0.2, 0.2}, 0.001},
      {flat_file(data_of(u8, 3), {10, 100, 200}), "bc1", 131, 71, data_of(u8, 3), {10, 100, 200}, 1},
      {flat_file(data_of(u8, 4), {10, 100, 200, 0}), "bc3", 137, 77, data_of(u8, 4), {10, 100, 200, 0}, 1},
      {flat_file(data_of(u8, 4), {10, 100, 200, 0}), "bc7", 145, 98, data_of(u8, 4), {10, 100, 200, 0}, 0},
      {flat_file(data_of(u16), {13107}), "bc7", 145, 98, scaled(1, 65535), {13107}, 0},
      {flat_file(data_of(u16), {13107}), "bc4", 139, 80, scaled(1, 65535), {13107}, 0},
      {flat_file(data_of(f32), {0.2}), "bc4", 139, 80, scaled(1, 1), {0.2}, 1e-6},
      {flat_file(data_of(f32), {77}), "bc4", 139, 80, data_of(u8), {77}, 0, {{"type", "u8"}}},
      {flat_file(encoded(1), {0.2}), "bc4", 139, 80, encoded(1), {0.2}, 1e-6},
      {flat_file(encoded(4), {0.2, 0.2, 0.2, 1}), "bc4", 139, 80, encoded(1), {0.2}, 1e-6},
      {flat_file(encoded(2), {0.2, 0}), "bc4", 139, 80, encoded(1), {1}, 0, {{"background", "white"}}},
      {flat_file(encoded(3), {0.2, 0.4, 0.9}), "bc5", 141, 83, data_of(u8, 2), {51, 102}, 0},
      {flat_file(encoded(4), {0.6, 0.6, 0.98, 1}).then("mipmap", {{"renormalize", true}}),
       "bc5",
       141,
       83,
       data_of(u8, 2),
       {153, 153},
       0},
      {flat_file(data_of(i8), {-100}), "bc4", 140, 81, data_of(i8), {-100}, 0},
      {flat_file(data_of(i16, 3), {-32767, 0, 5}), "bc5", 142, 84, data_of(i8, 2), {-127, 0}, 0},
      {flat_file(data_of(f32, 2), {-1, 1}), "bc5", 142, 84, data_of(i8, 2), {-127, 127}, 0, {{"signed", true}}},
      {flat_file(rgba, {40, 0.5, 0, 1}), "bc6h", 143, 95, half_rgb, {40, 0.5, 0}, 0.01},
      {flat_file(encoded(3), {188.0 / 255, 0, 1}), "bc6h", 143, 95, half_rgb, {0.503, 0, 1}, 0.001},
      {flat_file(rgb, {-2, 0.5, 0}), "bc6h", 144, 96, half_rgb, {-2, 0.5, 0}, 0.01, {{"signed", true}}},
      {flat_file(data_of(f32, 3), {-2, 300, 0}), "bc6h", 144, 96, data_of(f16, 3), {-2, 300, 0}, 0.3},
      {flat_file(data_of(f32, 3), {2, 3, 0}), "bc6h", 143, 95, data_of(f16, 3), {2, 3, 0}, 0.01, {{"signed", false}}},
  };
  for (const Case& each : cases) {
    CAPTURE(&each - cases.data(), each.compression);
    CHECK(words_at(saved(each.image, "t.ktx2", each.compression, each.settings), vulkan_format_at, 1)[0] ==
          each.vulkan);
    saved(each.image, "t.dds", each.compression, each.settings);
    SaveSettings extended = each.settings;
    extended.push_back({"dx10", true});
    CHECK(words_at(saved(each.image, "x.dds", each.compression, extended), dxgi_format_at, 1)[0] == each.dxgi);
    CHECK(warnings.empty());
    for (const std::string name : {"t.ktx2", "t.dds", "x.dds"}) {
      CAPTURE(name);
      CHECK(load_level(name).info().format == each.read_as);
      CHECK_THAT(first_pixel(name), close_to(each.expected, each.margin));
      CHECK((copy_of(read_file(folder / name), "copy-" + name) == read_file(folder / name)));
    }
  }
}

TEST_CASE_METHOD(BlockFiles, "a compression that does not suit is refused, with what would", "[texture]") {
  using enum SampleType;
  struct Case {
    Node image;
    std::string compression, remedy;
    SaveSettings settings{};
    std::string name = "t.ktx2";
  };
  const Node picture = from_file(noise_image(two_blocks, encoded(3)));
  const Node clear = flat_file(encoded(4), {0.5, 0.5, 0.5, 0.5});
  const std::vector<Case> cases{
      {clear, "bc6h", "bc7 or bc3"},
      {clear, "bc4", "--background"},
      {clear, "bc5", "bc7 or bc3"},
      {picture, "bc4", "bc7 or bc1"},
      {picture, "bc5", "no normal map"},
      {flat_file(encoded(1), {0}), "bc5", "use bc4"},
      {flat_file(data_of(u8, 4), {0, 0, 0, 0}), "bc1", "bc7 or bc3"},
      {flat_file(data_of(u8, 4), {0, 0, 0, 0}), "bc6h", "bc7 or bc3"},
      {flat_file(data_of(u8, 2), {0, 0}), "bc7", "use bc5"},
      {flat_file(data_of(i8, 3), {0, 0, 0}), "bc7", "bc5"},
      {flat_file(data_of(u32), {0}), "bc4", "exactly"},
      {from_file(flat_image(two_blocks, data_of(u8), {1}), {.labels = true}), "bc4", "label-colors"},
      {flat_file(rgb, {0, 3, 0}), "bc7", "bc6h"},
      {flat_file(data_of(f32), {1.5}), "bc4", "window"},
      {flat_file(data_of(f32), {std::numeric_limits<float>::quiet_NaN()}), "bc4", "not finite"},
      {flat_file(data_of(f32, 2), {0, -0.5}), "bc5", "signed=true"},
      {flat_file(data_of(u8), {200}).then("multiply", {{"value", 2}}), "bc4", "400"},
      {flat_file(data_of(f32, 3), {0, 1e6, 0}), "bc6h", "compression=none"},
      {flat_file(data_of(u8, 4), {0, 0, 0, 9}), "bc5", "fourth channel"},
      {from_file(flat_image(two_blocks, encoded(1), {0.5}), {.file = {.is_picture = true}}),
       "bc4",
       "no sign",
       {{"signed", true}}},
      {picture, "bc7", "type=u16", {{"type", "u16"}}},
      {picture, "bc7", "zstd=true", {{"lossless", true}}},
      {picture, "bc7", "only to DDS or KTX2", {}, "t.tif"},
      {picture, "bc7", "only to DDS or KTX2", {}, "t.png"},
      {picture, "bc7", "only to KTX2", {{"zstd", true}}, "t.dds"},
  };
  for (const Case& each : cases) {
    CAPTURE(&each - cases.data());
    CHECK_THROWS_WITH(saved(each.image, each.name, each.compression, each.settings), Mentions(each.remedy));
  }
  CHECK(names_in(folder).empty());
}

TEST_CASE_METHOD(BlockFiles, "what blocks change without an error is told once", "[texture]") {
  saved(flat_file(rgb, {1e6, 0, 0}), "t.ktx2", "bc6h");
  CHECK_THAT(warnings, Mentions("65504"));
  CHECK(first_pixel("t.ktx2")[0] == 65504);
  saved(flat_file(rgb, {-1, 0, 0}), "t.ktx2", "bc6h");
  CHECK_THAT(warnings, Mentions("signed=true"));

  const Node odd = from_file(slope_image({0, 0, 0, 6, 4, 1}, encoded(3))).then("mipmap");
  saved(odd, "t.ktx2", "bc1");
  CHECK(warnings.empty());
  warnings = save_node(odd, folder / "t{level}.dds", {{"compression", "bc1"}});
  CHECK_THAT(warnings, Mentions("multiples of 4"));
  CHECK(std::ranges::count(warnings, '\n') == 1);
}

TEST_CASE_METHOD(BlockFiles, "the levels of a picture in BC4 are means of its numbers", "[texture]") {
  const Image stripes =
      make_image(two_blocks, encoded(1), [](std::int64_t x, auto...) { return x % 2 == 0 ? 0 : 0.8; });
  saved(from_file(stripes).then("mipmap", {{"levels", 2}}), "t.dds", "bc4");
  CHECK_THAT(first_pixel("t.dds", 1), close_to({0.4}, 1e-6));
  CHECK_THROWS(load_level("t.dds", 2));
}

TEST_CASE_METHOD(BlockFiles, "blocks keep painted colour under alpha 0, but not what a mask has hidden", "[texture]") {
  saved(flat_file(encoded(4), {1, 0, 1, 0}).then("mipmap"), "t.dds", "bc7");
  for (const int level : {0, 2}) CHECK(first_pixel("t.dds", level) == std::vector<float>{1, 0, 1, 0});
  saved(flat_file(encoded(4), {1, 0, 1, 1}).then("opacity", {{"value", 0.001}}).then("mipmap"), "t.dds", "bc7");
  for (const int level : {0, 2}) CHECK(first_pixel("t.dds", level) == std::vector<float>{0, 0, 0, 0});
}

TEST_CASE_METHOD(BlockFiles, "a region, a level and a slice are encoded as they would be alone", "[texture]") {
  const Node layers = from_file(slope_image({0, 0, 0, 20, 12, 2}, encoded(3)));
  engine.save(layers, folder / "part.ktx2", {{"compression", "bc1"}}, {.region = {3, 2, 1, 9, 6, 1}});
  const Node second = layers.then("slice", {{"index", 1}});
  CHECK(read_file(folder / "part.ktx2") ==
        saved(second.then("crop", {{"x", 3}, {"y", 2}, {"width", 9}, {"height", 6}}), "t.ktx2", "bc1"));

  save_node(layers.then("mipmap"), folder / "t{z}-{level}.ktx2", {{"compression", "bc1"}, {"zstd", true}});
  saved(second.then("mipmap"), "t.ktx2", "bc1");
  for (const int level : {0, 4}) {
    CHECK(bytes_in(load_level(fmt::format("t1-{}.ktx2", level))) == bytes_in(load_level("t.ktx2", level)));
  }
}

TEST_CASE_METHOD(BlockFiles, "an untouched copy keeps its blocks in either container", "[texture]") {
  const auto [dxgi, vulkan, bytes] = GENERATE(table<std::uint32_t, std::uint32_t, std::size_t>(
      {{71, 133, 8}, {75, 136, 16}, {84, 142, 16}, {96, 144, 16}, {98, 145, 16}, {99, 146, 16}}));
  CAPTURE(dxgi);
  // Two layers of 8x4, with four levels and straight alpha.
  const std::string blocks = random_blocks(10 * bytes);
  std::string original = with_words(dxgi_dds(dxgi, blocks, 1), 12, {4, 8, 0, 0, 4});
  original = with_words(original, 140, {2});

  const std::string khronos = copy_of(original, "t.ktx2", {{"zstd", true}, {"lossless", true}});
  CHECK(words_at(khronos, vulkan_format_at, 1)[0] == vulkan);
  const std::string back = copy_of(khronos, "t.dds");
  CHECK(words_at(back, dxgi_format_at, 1)[0] == dxgi);
  CHECK((back.substr(148) == blocks));
  CHECK(load_level("t.dds").info().format == load_bytes("first.dds", original).info().format);
}

TEST_CASE_METHOD(BlockFiles, "compressed files stack into an array, and blocks load as they are encoded", "[texture]") {
  const Node picture = from_file(noise_image(two_blocks, encoded(3)));
  const std::string first = saved(picture, "a1.dds", "bc1").substr(old_header_bytes);
  const std::string second = saved(picture.then("flip"), "a2.dds", "bc1").substr(old_header_bytes);
  save_node(load_node(folder / "a?.dds"), folder / "array.dds");
  CHECK(read_file(folder / "array.dds").substr(148) == first + second);
  saved(picture, "a3.dds", "bc3");
  CHECK_THAT(save_node(load_node(folder / "a?.dds"), folder / "array.dds"), Mentions("uncompressed"));

  CHECK(bytes_in(load_image(folder / "a1.dds", {{"blocks", true}})) == first);
  CHECK(bytes_in(engine.render(picture.then("block-encode"), {.format = data_of(SampleType::u32, 2)})) == first);
}

TEST_CASE_METHOD(BlockFiles, "saving over a compressed file does not change its format unasked", "[texture]") {
  const Node picture = from_file(slope_image(two_blocks, encoded(4)));
  CHECK(saved(picture, "t.dds", "bc3").substr(four_cc_at, 4) == "DXT5");
  const Node edited = load_node(folder / "t.dds").then("flip");
  CHECK_THROWS_WITH(save_node(edited, folder / "t.dds"), Mentions("BC3") && Mentions("--compression"));
  CHECK(saved(edited, "t.dds", "bc3").substr(four_cc_at, 4) == "DXT5");
  constexpr std::uint32_t rgba8_srgb = 29, bc3_unorm = 77;
  CHECK(words_at(saved(load_node(folder / "t.dds"), "t.dds", "none"), dxgi_format_at, 1)[0] == rgba8_srgb);

  folder.write("u.dds", dxgi_dds(bc3_unorm, random_blocks(16), 1));
  CHECK(words_at(saved(load_node(folder / "u.dds").then("invert"), "u.dds", "bc3"), dxgi_format_at, 1)[0] == bc3_unorm);

  constexpr std::size_t scheme_at = 44;
  saved(picture, "t.ktx2", "zstd");
  save_node(load_node(folder / "t.ktx2").then("flip"), folder / "t.ktx2");
  CHECK(words_at(read_file(folder / "t.ktx2"), scheme_at, 1)[0] == 2);
}

TEST_CASE_METHOD(BlockFiles, "another tool's UNORM blocks become a PNG with their own numbers", "[texture]") {
  const std::string block = '\x40' + random_blocks(16).substr(1);
  const std::string numbers = bytes_in(load_bytes("srgb.dds", with_words(dxgi_dds(99, block), 12, {4, 4})));
  const Ktx2File khronos =
      Ktx2File{.format = 145, .texel_bytes = 16, .level = block, .width = 4, .height = 4, .primaries = 1, .model = 134}
          .of_blocks();
  for (const std::string& file : {with_words(dxgi_dds(98, block, 1), 12, {4, 4}), khronos.bytes()}) {
    copy_of(file, "t.png");
    CHECK(bytes_in(load_image(folder / "t.png", {{"data", true}})) == numbers);
  }
}

TEST_CASE_METHOD(BlockFiles, "each level is one Zstandard frame, the same for any threads and tiles", "[texture]") {
  // The first level is just two of the library's jobs.
  const Node chain = from_file(slope_image({0, 0, 0, 1024, 512, 1}, encoded(4))).then("mipmap");
  const std::string compression = GENERATE("none", "bc1");
  const SaveSettings settings{{"compression", compression}, {"quality", 1}, {"zstd", true}};
  Engine{{.device = "cpu", .threads = 1}}.save(chain, folder / "one.ktx2", settings);
  Engine{{.device = "cpu", .threads = 3, .tile = 50}}.save(chain, folder / "three.ktx2", settings);
  const std::string packed = read_file(folder / "one.ktx2"),
                    plain = saved(chain, "t.ktx2", compression, {{"quality", 1}});
  CHECK((packed == read_file(folder / "three.ktx2")));
  CHECK(packed.size() < plain.size() / 2);

  std::size_t end = packed.size();
  for (std::size_t level = 0; level < 11; ++level) {
    const HeaderWords entry = words_at(packed, 80 + 24 * level, 6), plain_entry = words_at(plain, 80 + 24 * level, 6);
    CHECK(entry[0] + entry[2] == std::exchange(end, entry[0]));
    CHECK(ZSTD_findFrameCompressedSize(&packed.at(entry[0]), entry[2]) == entry[2]);
    std::string unpacked(entry[4], '\0');
    CHECK(ZSTD_decompress(unpacked.data(), unpacked.size(), &packed.at(entry[0]), entry[2]) == unpacked.size());
    CHECK((unpacked == plain.substr(plain_entry[0], plain_entry[2])));
  }
  const HeaderWords keys = words_at(packed, 56, 2);
  CHECK(end == keys[0] + keys[1]);
}

TEST_CASE_METHOD(BlockFiles, "from picture to levels to blocks, only blocks come back from a device", "[texture]") {
  const std::string device = GENERATE("opencl", "auto");
  const SimulatedGpu gpu;
  Report report;
  const Node chain = from_file(slope_image({0, 0, 0, 256, 256, 1}, encoded(3))).then("mipmap");
  gpu.engine({.device = device}).save(chain, folder / "t.dds", {{"compression", "bc1"}}, {.report = &report});
  constexpr int room_for_constants = 4096;
  CHECK(report.uploaded_bytes <= 256 * 256 * 3 + room_for_constants);
  CHECK(report.downloaded_bytes == file_size(folder / "t.dds") - old_header_bytes);
  // Two programs make the eight smaller levels, one turns the last of them into bytes, and one encodes all nine.
  CHECK(gpu.counts().builds_ahead + gpu.counts().builds_on_use <= 4);
  saved(chain, "cpu.dds", "bc1");
  CHECK(bytes_in(load_level("t.dds")) == bytes_in(load_level("cpu.dds")));
}

TEST_CASE_METHOD(BlockFiles, "a texture that is larger than the memory budget streams", "[texture]") {
  // As floats, its levels take 64 MiB.
  constexpr std::uint64_t budget = 2 << 20;
  Report report;
  const auto picture = folder.write("tall.ppm", "P6 512 8192 255\n" + std::string(std::size_t{512} * 8192 * 3, 'x'));
  const Node chain = load_node(picture).then("mipmap");
  Engine{{.device = "cpu", .memory = budget}}.save(chain, folder / "t.ktx2", {{"compression", "bc1"}, {"quality", 1}},
                                                   {.report = &report});
  CHECK(report.peak_host_bytes <= budget);
  CHECK(report.spilled_bytes == 0);
}

}  // namespace
}  // namespace kiln::test
