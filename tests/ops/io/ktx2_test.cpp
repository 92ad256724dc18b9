#include "tests/ops/io/texture_files.hpp"
#include "tests/ops/io/volume_files.hpp"

namespace kiln::test {
namespace {

std::string null_ended(const std::string& text) { return text + '\0'; }

/// A frame of Zstandard (RFC 8878) with one block that holds up to 255 bytes as they are.
std::string zstandard_frame(const std::string& bytes) {
  const auto size = static_cast<std::uint32_t>(bytes.size());
  return "\x28\xb5\x2f\xfd\x20" + std::string(1, static_cast<char>(size)) +
         with_words("word", 0, {size << 3 | 1}).substr(0, 3) + bytes;
}

std::string zlib_stream(const std::string& bytes) {
  uLongf size = compressBound(bytes.size());
  std::string packed(size, '\0');
  compress(reinterpret_cast<Bytef*>(packed.data()), &size, reinterpret_cast<const Bytef*>(bytes.data()), bytes.size());
  return packed.substr(0, size);
}

TEST_CASE_METHOD(Textures, "KTX2 is read in any orientation, with or without supercompression", "[texture]") {
  const std::uint32_t scheme = GENERATE(0, 2, 3);
  const auto [orientation, expected] = GENERATE(std::pair{"rdi", "abcdefgh"}, std::pair{"ldi", "badcfehg"},
                                                std::pair{"rui", "cdabghef"}, std::pair{"rdo", "efghabcd"});
  const std::string plain = "abcdefgh";
  const Ktx2File file{.format = 9,
                      .texel_bytes = 1,
                      .level = std::array{plain, plain, zstandard_frame(plain), zlib_stream(plain)}.at(scheme),
                      .width = 2,
                      .height = 2,
                      .depth = 2,
                      .scheme = scheme,
                      .keys = {{"KTXorientation", null_ended(orientation)}}};
  CHECK(bytes_in(load_bytes("t.ktx2", file.bytes())) == expected);
}

TEST_CASE_METHOD(Textures, "KTX2's blocks are swizzled, turned and supercompressed like its texels", "[texture]") {
  // The blocks of a slice take more than one strip to decode. Each is flat, with the number of its row in its green.
  constexpr std::uint32_t bc5 = 141, width = 2045, height = 262, columns = 512, rows = 66;
  const auto [orientation, scheme] = GENERATE(std::pair{"rdi", 3U}, std::pair{"ruo", 3U}, std::pair{"rui", 0U});
  std::string blocks, expected;
  for (std::uint32_t row = 0; row < 2 * rows; ++row) {
    const std::string block = std::string(8, '\0') + std::string(2, static_cast<char>(row)) + std::string(6, '\0');
    for (std::uint32_t column = 0; column < columns; ++column) blocks += block;
  }
  for (std::uint32_t z = 0; z < 2; ++z) {
    for (std::uint32_t y = 0; y < height; ++y) {
      const std::uint32_t slice = orientation[2] == 'o' ? 1 - z : z, row = orientation[1] == 'u' ? height - 1 - y : y;
      expected.append(width, static_cast<char>(slice * rows + row / 4));
    }
  }
  Ktx2File file{bc5, 16, scheme == 0 ? blocks : zlib_stream(blocks), width, height, 2};
  file.scheme = scheme;
  file.keys = {{"KTXorientation", null_ended(orientation)}, {"KTXswizzle", null_ended("g001")}};
  CHECK((bytes_in(load_bytes("t.ktx2", file.of_blocks().bytes())) == expected));
}

TEST_CASE_METHOD(Textures, "a level of blocks in Zstandard must be whole", "[texture]") {
  const std::string block = "aa" + std::string(6, '\0');
  const auto read = [&](const std::string& blocks, std::uint32_t side) {
    Ktx2File file{139, 8, zstandard_frame(blocks), side, side};
    file.scheme = 2;
    return bytes_in(load_bytes("t.ktx2", file.of_blocks().bytes()));
  };
  CHECK(read(block, 2) == "aaaa");
  CHECK_THROWS_WITH(read(block, 5), Mentions("fewer"));
  CHECK_THROWS_WITH(read(block, 1 << 15), Mentions("fewer"));
  CHECK_THROWS_WITH(read(block + block, 2), Mentions("more"));
}

TEST_CASE_METHOD(Textures, "a supercompressed level that does not hold its texels is refused", "[texture]") {
  const auto refuses = [&](const Ktx2File& file, const std::string& cause) {
    CHECK_THROWS_WITH(load_bytes("b.ktx2", file.bytes()), Mentions("b.ktx2") && Mentions(cause));
  };
  const std::string sound = zlib_stream("rgba");
  refuses({.level = zstandard_frame("rgb"), .scheme = 2}, "has fewer");
  refuses({.level = zlib_stream(std::string(1 << 20, 'a')), .scheme = 3}, "has more");
  refuses({.level = zstandard_frame("rgba"), .width = 30000, .height = 30000, .scheme = 2}, "has fewer");
  refuses({.level = zstandard_frame("rgba").substr(0, 11), .scheme = 2}, "cut short");
  refuses({.level = sound.substr(0, sound.size() - 4) + "oops", .scheme = 3}, "damaged");
}

TEST_CASE_METHOD(Textures, "KTX2's swizzle is applied", "[texture]") {
  const auto swizzled = [&](std::uint32_t format, const std::string& texel, const std::string& swizzle) {
    const Ktx2File file{.format = format,
                        .texel_bytes = static_cast<std::uint32_t>(texel.size()),
                        .level = texel,
                        .primaries = 1,
                        .keys = {{"KTXswizzle", null_ended(swizzle)}}};
    return load_bytes("t.ktx2", file.bytes());
  };
  CHECK(bytes_in(swizzled(43, "RGBA", "bgra")) == "BGRA");
  CHECK(swizzled(43, "RGBA", "rgb1").info().format == texture_srgb);
  CHECK(bytes_in(swizzled(43, "RGBA", "ggg1")) == "G");
  CHECK(bytes_in(swizzled(37, "RGBA", "ra01")) == "RA");
  CHECK(bytes_in(swizzled(9, "R", "111r")) == "\xff\xff\xffR");
  CHECK_THROWS_WITH(swizzled(43, "RGBA", "xyzw"), Mentions("swizzle"));
}

TEST_CASE_METHOD(Textures, "KTX2's primaries and transfer function are heeded, and written again", "[texture]") {
  const auto linear_srgb = [&](const Ktx2File& file) {
    const std::string copy = copy_of(file.bytes(), "copy.ktx2");
    CHECK(words_at(copy, 12, 1) == HeaderWords{file.format});
    CHECK(words_at(copy, 116, 1) == words_at(file.bytes(), 116, 1));
    CHECK(copy.ends_with(file.level));
    return values(engine.render(Graph{}.load(folder / "original"), {.format = rgb}));
  };
  const auto near = [](const std::vector<float>& expected) { return Catch::Matchers::Approx(expected).margin(2e-3); };
  // The first column of the matrix from BT.2020 to BT.709, in ITU-R BT.2407.
  const std::string red = packed_as<float>({1, 0, 0});
  CHECK_THAT(linear_srgb({.format = 106, .texel_bytes = 12, .level = red, .primaries = 4}),
             near({1.6605, -0.1246, -0.0182}));
  // 0.2 to the power of 2.4, and BT.709's ((0.2 + 0.099) / 1.099) to the power of 1 / 0.45.
  CHECK_THAT(linear_srgb({.level = "333\xff", .primaries = 1, .transfer = 7}), near({0.0210, 0.0210, 0.0210}));
  CHECK_THAT(linear_srgb({.level = "333\xff", .primaries = 1, .transfer = 3}), near({0.0554, 0.0554, 0.0554}));
  CHECK_THAT(linear_srgb({.format = 84, .texel_bytes = 6, .level = "333333", .primaries = 1, .transfer = 2}),
             near({0.0331, 0.0331, 0.0331}));

  const auto hdr = folder.write("pq.ktx2", Ktx2File{.level = "rgba", .primaries = 4, .transfer = 10}.bytes());
  CHECK_THROWS_WITH(voxels_in(hdr), Mentions("PQ") && Mentions("data=true"));
  CHECK(voxels_in(hdr, {{"data", true}}) == std::vector<float>{'r', 'g', 'b', 'a'});
}

TEST_CASE_METHOD(Textures, "a resized normal map that KTX2 calls linear colour is still UNORM", "[texture]") {
  const Ktx2File file{.level = "\x10\x80\xf0\xff\x30\x80\xd0\xff", .width = 2, .primaries = 1};
  const Node halved = Graph{}.load(folder.write("n.ktx2", file.bytes())).then("downsample");
  for (const auto& [name, offset, unorm] : {std::tuple{"o.ktx2", 12, 37U}, {"o.dds", 128, 28U}}) {
    engine.save(halved, folder / name);
    CHECK(words_at(read_file(folder / name), offset, 1) == HeaderWords{unorm});
    CHECK(read_file(folder / name).ends_with("\x20\x80\xe0\xff"));
  }
}

TEST_CASE_METHOD(Textures, "KTX2's notes are written only when metadata is kept", "[texture]") {
  const std::string binary{"\1\0\2\xff", 4};
  const Ktx2File file{.level = "rgba", .keys = {{"Author", null_ended("Zoë")}, {"hash", binary}}};
  CHECK_THAT(copy_of(file.bytes(), "bare.ktx2"), !Mentions("Author") && !Mentions("hash"));
  CHECK_THAT(copy_of(file.bytes(), "kept.ktx2", {{"keep-metadata", true}}),
             Mentions(null_ended("Author") + null_ended("Zoë")) && Mentions(null_ended("hash") + binary));
  CHECK(header_in(folder / "kept.ktx2").metadata.text == decltype(Metadata::text){{"Author", "Zoë"}});
}

}  // namespace
}  // namespace kiln::test
