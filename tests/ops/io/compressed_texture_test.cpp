// Reading BC1 to BC7. Pixels are compared with those of other decoders, or worked out from the specification.

#include "formats/texture/dds_legacy.hpp"
#include "formats/texture/ktx2_descriptor.hpp"
#include "formats/texture/texel_codes.hpp"
#include "tests/ops/io/texture_files.hpp"
#include "tests/support/tools.hpp"

#include <zlib.h>
#include <kiln/formats/compression.hpp>

namespace kiln::test {
namespace {

constexpr std::uint32_t by_four_cc = 0x4, normal_map_flag = 0x80000000;

std::uint32_t four_cc(const std::string& code) { return words_at(code, 0, 1).front(); }

std::string sized(const std::string& dds, std::uint32_t width, std::uint32_t height) {
  return with_words(dds, 12, {height, width});
}

std::string block_of(const HeaderWords& words) { return with_words(std::string(4 * words.size(), '\0'), 0, words); }

/// The blocks of BC4 whose texels all have one of these values.
std::string flat_bc4(std::string_view values) {
  std::string blocks;
  for (const char value : values) blocks += std::string(2, value) + std::string(6, '\0');
  return blocks;
}

TEST_CASE_METHOD(Textures, "random blocks decode to the pixels that Pillow gives", "[texture]") {
  struct Case {
    std::string name;
    std::uint32_t vulkan, dxgi, bytes;
  };
  const std::vector<Case> cases{{"DXT1", 134, 72, 8}, {"DXT3", 136, 75, 16}, {"DXT5", 138, 78, 16},
                                {"ATI1", 139, 80, 8}, {"ATI2", 141, 83, 16}, {"BC7", 146, 99, 16}};
  // Neither side is a multiple of 4, and there are enough blocks for every partition of every mode.
  constexpr std::uint32_t width = 381, height = 382, count = 96 * 96;
  for (const auto& [name, vulkan, dxgi, bytes] : cases) {
    std::string blocks = random_blocks(count * bytes);
    if (name == "BC7") {
      for (std::size_t i = 0; i < count; ++i) blocks[16 * i] = static_cast<char>((blocks[16 * i] | 1) << i % 8);
    }
    const std::string modern = dxgi_dds(dxgi, blocks), old = legacy_dds({by_four_cc, four_cc(name + " ")}, blocks);
    folder.write(name + ".dds", sized(name == "BC7" ? modern : old, width, height));
    folder.write(name + ".dx10", sized(modern, width, height));
    folder.write(name + ".ktx2", Ktx2File{vulkan, bytes, blocks, width, height}.of_blocks().bytes());
  }
  folder.write("decode.py", R"(
import pathlib, PIL.Image
for path in pathlib.Path().glob('*.dds'):
    image = PIL.Image.open(path)
    if path.stem == 'ATI2':
        image = PIL.Image.merge('LA', image.split()[:2])
    path.with_suffix('.pixels').write_bytes(image.tobytes())
)");
  run_tool(folder, "/usr/bin/python3 decode.py");
  for (const Case& each : cases) {
    for (const char* extension : {".dds", ".dx10", ".ktx2"}) {
      CAPTURE(each.name, extension);
      CHECK((bytes_in(load_level(each.name + extension)) == read_file(folder / (each.name + ".pixels"))));
    }
  }
}

// Pillow cuts BC6H to 8 bits. The checksums are of the half floats that `glGetTexImage` gives in Mesa 22.3.
TEST_CASE_METHOD(Textures, "random blocks of BC6H decode to the half floats that Mesa gives", "[texture]") {
  const auto checksum = [&](const std::string& file) {
    const std::string halves = bytes_in(load_bytes("texture", file));
    return crc32(0, reinterpret_cast<const Bytef*>(halves.data()), halves.size());
  };
  constexpr std::uint32_t side = 256, without_sign = 0x989d21dc, with_sign = 0x6fc8d486;
  const std::string blocks = random_blocks(side * side);
  CHECK(checksum(sized(dxgi_dds(95, blocks), side, side)) == without_sign);
  CHECK(checksum(sized(dxgi_dds(96, blocks), side, side)) == with_sign);
  CHECK(checksum(Ktx2File{143, 16, blocks, side, side}.of_blocks().bytes()) == without_sign);
  CHECK(checksum(Ktx2File{144, 16, blocks, side, side}.of_blocks().bytes()) == with_sign);
}

TEST_CASE_METHOD(Textures, "a block of a reserved mode is zero", "[texture]") {
  const std::string rest(15, '\xff');
  CHECK(bytes_in(load_bytes("t.dds", dxgi_dds(99, '\0' + rest))) == std::string(4, '\0'));
  for (const char mode : {'\x13', '\x17', '\x1b', '\x1f'}) {
    CHECK(values(load_bytes("t.dds", dxgi_dds(96, mode + rest))) == std::vector<float>{0, 0, 0});
  }
}

TEST_CASE_METHOD(Textures, "signed BC4 and BC5 run from -127 to 127", "[texture]") {
  // The eight texels have the indices 0 to 7.
  const std::string indices("\x88\xc6\xfa\0\0\0", 6);
  const std::string sevenths = "\x46\xba" + indices, fifths = std::string("\x80\0", 2) + indices;
  const auto read = [&](const std::string& dds) { return values(load_bytes("t.dds", sized(dds, 4, 2))); };
  CHECK(read(dxgi_dds(81, sevenths)) == std::vector<float>{70, -70, 50, 30, 10, -10, -30, -50});
  CHECK(read(legacy_dds({by_four_cc, four_cc("BC4S")}, fifths)) ==
        std::vector<float>{-127, 0, -102, -77, -51, -26, -127, 127});

  const std::string both = sevenths + fifths;
  for (const std::string& file : {dxgi_dds(84, both), legacy_dds({by_four_cc, four_cc("BC5S")}, both),
                                  Ktx2File{142, 16, both}.of_blocks().bytes()}) {
    CHECK(values(load_bytes("texture", file)) == std::vector<float>{70, -127});
    constexpr std::uint32_t r8g8_snorm = 51;
    CHECK(words_at(copy_of(file, "copy.dds", {{"compression", "none"}}), 128, 1).front() == r8g8_snorm);
  }
}

TEST_CASE_METHOD(Textures, "BC1 is black where it would be transparent, if the file says it is opaque", "[texture]") {
  const std::string transparent = block_of({0xffff8000, 3});
  CHECK(bytes_in(load_bytes("t.dds", dxgi_dds(72, transparent))) == std::string(4, '\0'));
  CHECK(bytes_in(load_bytes("t.dds", dxgi_dds(72, transparent, 3))) == std::string(3, '\0'));
  CHECK(bytes_in(load_bytes("t.ktx2", Ktx2File{132, 8, transparent}.of_blocks().bytes())) == std::string(3, '\0'));
}

TEST_CASE_METHOD(Textures, "a compressed texture is colour or data by the rules for any other", "[texture]") {
  const std::string block(16, '\1'), half_block(8, '\1');
  const auto format_in = [&](const std::string& file) { return load_bytes("texture", file).info().format; };
  const auto old = [&](const std::string& code) { return format_in(legacy_dds({by_four_cc, four_cc(code)}, block)); };
  CHECK(old("DXT3") == texture_srgba);
  CHECK(old("DXT5") == texture_srgba);
  CHECK(old("DXT2").alpha == Alpha::premultiplied);
  CHECK(old("DXT4").alpha == Alpha::premultiplied);
  CHECK(old("BC5U") == texture_data(2, SampleType::u8));

  CHECK(format_in(dxgi_dds(99, block)) == texture_srgba);
  CHECK(format_in(dxgi_dds(99, block, 3)) == texture_srgb);
  CHECK(format_in(dxgi_dds(99, block, 4)) == texture_data(4, SampleType::u8));
  for (const std::uint32_t code : {73, 74, 76, 77, 97, 98}) {
    CHECK(format_in(dxgi_dds(code, block)) == texture_data(4, SampleType::u8));
  }
  CHECK(format_in(dxgi_dds(70, half_block)) == texture_data(4, SampleType::u8));
  CHECK(format_in(dxgi_dds(79, half_block)) == texture_data(1, SampleType::u8));
  CHECK(format_in(dxgi_dds(82, block)) == texture_data(2, SampleType::u8));
  for (const std::uint32_t code : {94, 95, 96})
    CHECK(format_in(dxgi_dds(code, block)) == Format{.type = SampleType::f16});

  const auto khronos = [&](std::uint32_t format, std::uint32_t model, std::uint32_t primaries) {
    return format_in(
        Ktx2File{.format = format, .texel_bytes = 16, .level = block, .primaries = primaries, .model = model}
            .of_blocks()
            .bytes());
  };
  CHECK(khronos(146, 134, 1) == texture_srgba);
  CHECK(khronos(145, 134, 0) == texture_data(4, SampleType::u8));
  CHECK(khronos(141, 132, 1) == texture_data(2, SampleType::u8));
  CHECK(khronos(143, 133, 0) == Format{.type = SampleType::f16});
  CHECK(khronos(144, 133, 1) == Format{.type = SampleType::f16});
}

TEST_CASE_METHOD(Textures, "a normal map that was compressed as colour is read as its own channels", "[texture]") {
  // Red is 8, green 20, blue 24 and alpha 200.
  const std::string colours = block_of({1 << 11 | 5 << 5 | 3, 0}), block = flat_bc4("\xc8") + colours;
  const auto read = [&](const HeaderWords& format, const std::string& blocks) {
    const Image image = load_bytes("t.dds", legacy_dds(format, blocks));
    CHECK(image.info().format.is_data());
    return values(image);
  };
  using Samples = std::vector<float>;
  CHECK(read({by_four_cc, four_cc("RXGB")}, block) == Samples{200, 20, 24});
  CHECK(read({by_four_cc, four_cc("DXT5"), four_cc("xRBG")}, block) == Samples{20, 200, 24});
  CHECK(read({by_four_cc, four_cc("DXT5"), four_cc("A2D5")}, block) == Samples{200, 20});
  CHECK(read({by_four_cc | normal_map_flag, four_cc("DXT5")}, block) == Samples{200, 20});
  CHECK(read({by_four_cc | normal_map_flag, four_cc("DXT1")}, colours) == Samples{8, 20, 24});
  CHECK(read({by_four_cc | normal_map_flag, four_cc("ATI2"), four_cc("A2XY")}, flat_bc4("\1\2")) == Samples{1, 2});
}

TEST_CASE_METHOD(Textures, "each level, layer and face of a compressed DDS file is found", "[texture]") {
  // A chain of 5x1, 2x1 and 1x1 has two blocks, then one and one.
  const auto chains = [](std::string_view blocks) {
    return with_words(sized(dxgi_dds(80, flat_bc4(blocks)), 5, 1), 28, {3});
  };
  const auto levels = [&](const std::string& file) {
    folder.write("t.dds", file);
    return std::vector{bytes_in(load_level("t.dds")), bytes_in(load_level("t.dds", 1)),
                       bytes_in(load_level("t.dds", 2))};
  };
  using Levels = std::vector<std::string>;
  CHECK(levels(with_words(chains("abcdABCD"), 140, {2})) == Levels{"aaaabAAAAB", "ccCC", "dD"});
  CHECK(levels(with_words(with_words(chains("abABcd"), 24, {2}), 132, {4})) == Levels{"aaaabAAAAB", "cc", "d"});

  const Image cube = load_bytes("t.dds", with_words(dxgi_dds(80, flat_bc4("abcdef")), 136, {4}));
  CHECK(bytes_in(cube) == "abcdef");
  CHECK(cube.info().metadata.cube);
  CHECK(cube.info().metadata.extra.at(io::compression_key) == "BC4");
}

TEST_CASE_METHOD(Textures, "a compressed DDS file is measured by its blocks, whatever its pitch says", "[texture]") {
  const std::string file = sized(dxgi_dds(80, flat_bc4("ab")), 5, 1);
  for (const std::uint32_t flags : {0x100f, 0x81007}) {
    CHECK(bytes_in(load_bytes("t.dds", with_words(file + "rest", 8, {flags, 1, 5, 12345}))) == "aaaab");
  }
  for (const std::string& cut : {file.substr(0, file.size() - 1), sized(file, 5, 5), sized(file, 1 << 20, 1 << 20),
                                 with_words(file, 28, {2}), with_words(file, 140, {1 << 24})}) {
    CHECK_THROWS_WITH(engine.describe(Graph{}.load(folder.write("cut.dds", cut))), Mentions("truncated"));
  }
}

TEST_CASE("a compressed block has the codes and the descriptor that the specifications give", "[texture]") {
  using enum io::BlockFormat;
  using enum io::Coding;
  using io::Texel;
  struct Case {
    Texel texel;
    std::uint32_t vulkan, dxgi, model;
    std::string code;
    HeaderWords samples;
  };
  constexpr std::uint32_t all = UINT32_MAX, least = 0x80000000, most = 0x7fffffff, one = 0x3f800000;
  const std::vector<Case> cases{
      {Texel::opaque_bc1(srgb), 132, 72, 128, "DXT1", {0x003f0000, 0, 0, all}},
      {Texel::of(bc1, unorm), 133, 71, 128, "", {0x013f0000, 0, 0, all}},
      {Texel::of(bc3, srgb), 138, 78, 130, "DXT5", {0x1f3f0000, 0, 0, all, 0x003f0040, 0, 0, all}},
      {Texel::of(bc4, unorm), 139, 80, 131, "ATI1", {0x003f0000, 0, 0, all}},
      {Texel::of(bc5, snorm), 142, 84, 132, "BC5S", {0x403f0000, 0, least, most, 0x413f0040, 0, least, most}},
      {Texel::of(bc6h, ufloat), 143, 95, 133, "", {0x807f0000, 0, 0, one}},
      {Texel::of(bc6h, sfloat), 144, 96, 133, "", {0xc07f0000, 0, least | one, one}},
      {Texel::of(bc7, srgb), 146, 99, 134, "", {0x007f0000, 0, 0, all}},
  };
  for (const auto& [texel, vulkan, dxgi, model, code, samples] : cases) {
    CAPTURE(vulkan);
    CHECK(io::code_of(io::Api::vulkan, texel) == vulkan);
    CHECK(io::code_of(io::Api::dxgi, texel) == dxgi);
    const auto found = io::dds::four_cc_of(texel);
    CHECK((found ? std::string{found->begin(), found->end()} : "") == code);
    const std::string descriptor = io::ktx2::descriptor_for(texel, texture_data(texel.channels(), texel.type()));
    CHECK((words_at(descriptor, 12, 1).front() & 0xff) == model);
    CHECK(words_at(descriptor, 16, 2) == HeaderWords{0x0303, static_cast<std::uint32_t>(texel.bytes())});
    CHECK(words_at(descriptor, 28, (descriptor.size() - 28) / 4) == samples);
  }
}

}  // namespace
}  // namespace kiln::test
