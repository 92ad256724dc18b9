#include "tests/ops/io/texture_files.hpp"
#include "tests/ops/io/volume_files.hpp"

namespace kiln::test {
namespace {

TEST_CASE_METHOD(Textures, "every level of a texture reads back as it was computed", "[texture]") {
  const std::string name = GENERATE("t.ktx2", "t.dds");
  const auto depth = GENERATE(1, 5);
  const std::string axes = GENERATE("xy", "xyz");
  static const std::vector<Format> formats{texture_srgb,
                                           texture_srgba,
                                           {.type = SampleType::u16},
                                           {.type = SampleType::f16},
                                           rgba,
                                           scalar_data,
                                           texture_data(1, SampleType::u8),
                                           texture_data(2, SampleType::i16),
                                           texture_data(3, SampleType::u8),
                                           texture_data(4, SampleType::f16)};
  const Format format = GENERATE(from_range(formats));
  CAPTURE(name, depth, axes, to_string(format));
  const Image image = make_image({3, -2, 0, 13, 6, depth}, format, [&](auto x, auto y, auto z, int c) {
    return static_cast<double>((x * 37 + (y + 2) * 11 + z * 59 + c * 83) % 255) / (format.is_data() ? 1 : 255);
  });
  save_chain(image, name, {{"axes", axes}});

  const auto levels = engine.render_levels(Graph{}.source(image).then("mipmap", {{"axes", axes}}), {.format = format});
  REQUIRE(levels.size() == 4);
  for (int level = 0; level < 4; ++level) {
    const Image loaded = load_level(name, level);
    CHECK(loaded.info().format == format);
    CHECK(loaded.info().bounds.width == levels[level].info().bounds.width);
    CHECK(loaded.info().metadata.layered == (depth > 1 && axes == "xy"));
    CHECK(values(loaded) == values(levels[level]));
  }
  CHECK(contents_of(folder / name, "level").levels == 4);
  CHECK_THROWS_WITH(load_level(name, 4), Mentions(name) && Mentions("4 levels"));
}

TEST_CASE_METHOD(Textures, "a KTX2 file is laid out as its specification says", "[texture]") {
  const Image image = random_image({.width = 5, .height = 2, .depth = 2}, texture_srgb);
  const std::string file = save_chain(image, "t.ktx2");

  CHECK(file.starts_with("\xabKTX 20\xbb\r\n\x1a\n"));
  CHECK(words_at(file, 12, 9) == HeaderWords{29, 1, 5, 2, 0, 2, 1, 3, 0});
  CHECK(words_at(file, 48, 8) == HeaderWords{152, 76, 228, 44, 0, 0, 0, 0});
  // The smallest level comes first, and each starts at a multiple of both 3 and 4.
  CHECK(words_at(file, 80, 18) == HeaderWords{300, 0, 60, 0, 60, 0, 288, 0, 12, 0, 12, 0, 276, 0, 6, 0, 6, 0});
  CHECK(words_at(file, 152, 19) == HeaderWords{76, 0, 0x480002, 0x020101, 0, 3, 0,  //
                                               0x70000, 0, 0, 255, 0x1070008, 0, 0, 255, 0x2070010, 0, 0, 255});
  CHECK(file.substr(228, 22) == std::string("\x12\0\0\0KTXorientation\0rd\0", 22));
  CHECK(file.substr(300) == bytes_in(image));
}

TEST_CASE_METHOD(Textures, "a KTX2 file describes its samples", "[texture]") {
  // The format, the descriptor's model to flags, and the last channel.
  const auto described = [&](const Format& format) {
    const std::string file = save_chain(random_image({.width = 1, .height = 1}, format), "t.ktx2");
    const HeaderWords last = words_at(file, 104 + words_at(file, 104, 1)[0] - 16, 4);
    return HeaderWords{words_at(file, 12, 1)[0], words_at(file, 116, 1)[0], last[0], last[2], last[3]};
  };
  CHECK(described(texture_srgba) == HeaderWords{43, 0x020101, 0x1f070018, 0, 255});
  CHECK(described(rgba) == HeaderWords{109, 0x010101, 0xcf1f0060, 0xbf800000, 0x3f800000});
  CHECK(described(texture_data(1, SampleType::u8)) == HeaderWords{9, 0x010001, 0x00070000, 0, 255});
  CHECK(described(texture_data(1, SampleType::i16)) == HeaderWords{75, 0x000001, 0x400f0000, 0xffffffff, 1});
  CHECK(described(texture_data(1, SampleType::f16)) == HeaderWords{76, 0x010001, 0xc00f0000, 0xbf800000, 0x3f800000});
}

TEST_CASE_METHOD(Textures, "a DDS file is laid out as its specification says", "[texture]") {
  const Image image = random_image({.width = 4, .height = 2, .depth = 2}, texture_srgba);
  const std::string slices = bytes_in(image);

  const std::string array = save_chain(image, "t.dds");
  CHECK(words_at(array, 0, 8) == HeaderWords{0x20534444, 124, 0x2100f, 2, 4, 16, 0, 3});
  CHECK(words_at(array, 76, 10) == HeaderWords{32, 4, 0x30315844, 0, 0, 0, 0, 0, 0x401008, 0});
  CHECK(words_at(array, 128, 5) == HeaderWords{29, 3, 0, 2, 1});
  REQUIRE(array.size() == 148 + 2 * (32 + 8 + 4));
  CHECK(array.substr(148, 32) + array.substr(148 + 44, 32) == slices);

  const std::string volume = save_chain(image, "t.dds", {{"axes", "xyz"}});
  CHECK(words_at(volume, 8, 6) == HeaderWords{0x82100f, 2, 4, 16, 2, 3});
  CHECK(words_at(volume, 108, 2) == HeaderWords{0x401008, 0x200000});
  CHECK(words_at(volume, 128, 5) == HeaderWords{29, 4, 0, 1, 1});
  REQUIRE(volume.size() == 148 + 64 + 8 + 4);
  CHECK(volume.substr(148, 64) == slices);
}

TEST_CASE_METHOD(Textures, "grey is one channel in KTX2, and opaque RGBA in DDS", "[texture]") {
  const Format grey8{.colours = 1, .light = Light::encoded, .type = SampleType::u8};
  const Image image = flat_image({.width = 1, .height = 1}, grey8, {0.2f});
  CHECK_THAT(save_chain(image, "t.ktx2"), Mentions(std::string("KTXswizzle\0rrr1", 15)));
  CHECK(load_level("t.ktx2").info().format == grey8);
  CHECK(words_at(save_chain(image, "t.dds"), 128, 6) == HeaderWords{29, 3, 0, 1, 3, 0xff333333});
}

TEST_CASE_METHOD(Textures, "DDS files with the old header are unpacked by their masks", "[texture]") {
  const auto load_old = [&](const HeaderWords& format, const std::string& pixel) {
    return load_bytes("t.dds", legacy_dds(format, pixel));
  };
  const Image bgra = load_old({0x41, 0, 32, 0xff0000, 0xff00, 0xff, 0xff000000}, "bgra");
  CHECK(bgra.info().format == texture_srgba);
  CHECK(bytes_in(bgra) == "rgba");
  CHECK(bytes_in(load_old({0x40, 0, 32, 0xff0000, 0xff00, 0xff, 0xff000000}, "bgrx")) == "rgb");
  CHECK(bytes_in(load_old({0x40, 0, 24, 0xff0000, 0xff00, 0xff}, "bgr")) == "rgb");
  CHECK(bytes_in(load_old({0x40, 0, 16, 0xf800, 0x7e0, 0x1f}, "\x01\xfc")) == "\xff\x82\x08");
  CHECK(bytes_in(load_old({0x20001, 0, 16, 0xff, 0, 0, 0xff00}, "la")) == "la");
  CHECK(values(load_old({0x4, 111}, "\x80\x40")) == std::vector{2.25f});
  CHECK_THROWS_WITH(load_old({0x40, 0, 16, 0xff0000, 0xff00, 0xff}, "xy"), Mentions("masks"));
}

TEST_CASE_METHOD(Textures, "a cube map is read as six layers, and a KTX2 file that runs upward is turned",
                 "[texture]") {
  const Image faces = random_image({.width = 2, .height = 2, .depth = 6}, texture_srgba);
  CHECK(values(load_bytes("c.dds", with_words(save_chain(faces, "t.dds"), 136, {4, 1}))) == values(faces));
  CHECK(values(load_bytes("c.ktx2", with_words(save_chain(faces, "t.ktx2"), 32, {0, 6}))) == values(faces));

  std::string file = save_chain(
      make_image({.width = 1, .height = 3}, scalar_data, [](auto, auto y, auto, int) { return y; }), "t.ktx2");
  file.at(file.find("KTXorientation") + 16) = 'u';
  CHECK(values(load_bytes("u.ktx2", file)) == std::vector<float>{2, 1, 0});
}

TEST_CASE_METHOD(Textures, "loading and saving a texture of plain integers changes nothing", "[texture]") {
  const Image image = random_image({.width = 3, .height = 3, .depth = 2}, texture_data(2, SampleType::u8));
  const std::string r8g8_uint = with_words(save_chain(image, "t.dds", {{"levels", 1}, {"axes", "xyz"}}), 128, {50});
  engine.save(Graph{}.load(folder.write("in.dds", r8g8_uint)), folder / "out.dds");
  CHECK(read_file(folder / "out.dds") == r8g8_uint);
}

TEST_CASE_METHOD(Textures, "the copy of a chain replaces an earlier copy, which is not its input", "[texture]") {
  const std::string chain = save_chain(random_image({.width = 2, .height = 2}, texture_srgba), "t.dds");
  const std::string first = copy_of(chain, "copy.ktx2");
  CHECK(copy_of(chain, "copy.ktx2") == first);
}

TEST_CASE_METHOD(Textures, "a cube map and an array of them stay so in either container", "[texture]") {
  const std::uint32_t cubes = GENERATE(1, 2);
  const Image faces = random_image({.width = 2, .height = 2, .depth = 6 * cubes}, texture_srgba);
  const bool from_dds = GENERATE(true, false);
  const auto array = folder / (from_dds ? "t.dds" : "t.ktx2");
  engine.save(Graph{}.source(faces.pixels(), {.layered = true}), array);
  const std::string source = from_dds ? with_words(read_file(array), 136, {4, cubes})
                                      : with_words(read_file(array), 32, {cubes > 1 ? cubes : 0, 6});
  const std::string dds = copy_of(source, "c.dds"), ktx2 = copy_of(source, "c.ktx2");
  CHECK(words_at(dds, 108, 2) == HeaderWords{0x1008, 0xfe00});
  CHECK(words_at(dds, 136, 2) == HeaderWords{4, cubes});
  CHECK(words_at(ktx2, 28, 3) == HeaderWords{0, cubes > 1 ? cubes : 0, 6});
  CHECK(dds.ends_with(bytes_in(faces)));
  CHECK(ktx2.ends_with(bytes_in(faces)));

  engine.save(Graph{}.load(folder / "c.dds").then("crop", {{"width", 2}, {"height", 1}}), folder / "strips.ktx2");
  CHECK(words_at(read_file(folder / "strips.ktx2"), 32, 2) == HeaderWords{6 * cubes, 1});
}

TEST_CASE_METHOD(Textures, "a texture reads back as the same kind, with its full scale", "[texture]") {
  const std::string name = GENERATE("t.ktx2", "t.dds");
  const Format format = GENERATE(texture_data(3, SampleType::f32), texture_data(3, SampleType::u16),
                                 texture_data(1, SampleType::f32), Format{.type = SampleType::u8});
  CAPTURE(name, to_string(format));
  const Image image = random_image({.width = 2, .height = 2}, format);
  engine.save(Graph{}.source(image.pixels(), {.full_scale = 4095}), folder / name, {{"type", to_string(format.type)}});
  const ImageInfo saved = engine.describe(Graph{}.load(folder / name));
  CHECK(saved.format.light == format.light);
  CHECK(values(load_level(name)) == values(image));
  if (format.is_data()) CHECK(saved.metadata.full_scale == 4095);
}

TEST_CASE_METHOD(Textures, "integers keep their coding only in the type that they came in", "[texture]") {
  const std::string snorm = dxgi_dds(63, "\x05"), unorm = dxgi_dds(61, "\x05"), sint = dxgi_dds(64, "\x05");
  CHECK(words_at(copy_of(snorm, "t.dds"), 128, 1) == HeaderWords{63});
  CHECK(words_at(copy_of(snorm, "t.ktx2"), 12, 1) == HeaderWords{10});
  CHECK(words_at(copy_of(unorm, "t.dds", {{"type", "i16"}}), 128, 1) == HeaderWords{59});
  CHECK(words_at(copy_of(sint, "t.dds", {{"type", "u16"}}), 128, 1) == HeaderWords{56});
}

TEST_CASE_METHOD(Textures, "a fourth channel that DDS calls custom is no alpha", "[texture]") {
  const std::string file = dxgi_dds(29, "rgbx", 4);
  CHECK(load_bytes("t.dds", file).info().format == texture_data(4, SampleType::u8));
  CHECK(words_at(copy_of(file, "c.dds"), 128, 6) == words_at(file, 128, 6));
  const std::string old = legacy_dds({0x8041, 0, 32, 0xff, 0xff00, 0xff0000, 0xff000000}, "rgbz");
  CHECK(load_bytes("t.dds", old).info().format.alpha == Alpha::premultiplied);
}

TEST_CASE_METHOD(Textures, "a compression that kiln does not decode is refused by its name", "[texture]") {
  const Image image = random_image({.width = 4, .height = 4}, texture_srgba);
  const std::string dds = save_chain(image, "t.dds"), ktx2 = save_chain(image, "t.ktx2");
  CHECK_THROWS_WITH(load_bytes("c.dds", with_words(dds, 84, {0x31435445})), Mentions("c.dds") && Mentions("ETC1"));
  CHECK_THROWS_WITH(load_bytes("c.dds", with_words(dds, 128, {134})), Mentions("ASTC"));
  CHECK_THROWS_WITH(load_bytes("c.ktx2", with_words(ktx2, 12, {158})), Mentions("c.ktx2") && Mentions("ASTC"));
  CHECK_THROWS_WITH(load_bytes("c.ktx2", with_words(ktx2, 44, {1})), Mentions("BasisLZ"));
  CHECK_THROWS_WITH(load_bytes("c.ktx2", with_words(with_words(ktx2, 12, {0}), 164, {166})), Mentions("UASTC"));
}

TEST_CASE_METHOD(Textures, "a header that disagrees with its data is refused", "[texture]") {
  const Image image = random_image({.width = 8, .height = 4}, texture_srgba);
  const std::string dds = save_chain(image, "t.dds"), ktx2 = save_chain(image, "t.ktx2");
  const auto refused = [&](const std::string& name, const std::string& bytes, const std::string& cause) {
    CHECK_THROWS_WITH(load_bytes(name, bytes), Mentions(name) && Mentions(cause));
  };

  refused("b.dds", dds.substr(0, dds.size() - 1), "truncated");
  refused("b.dds", dds.substr(0, 100), "truncated");
  refused("b.dds", with_words(dds, 12, {1 << 20, 1 << 20}), "truncated");
  refused("b.dds", with_words(dds, 12, {8, 2}), "disagrees");
  refused("b.dds", with_words(dds, 12, {0}), "empty");
  refused("b.dds", with_words(dds, 28, {0xffffffff}), "at most 4");
  refused("b.dds", with_words(dds, 140, {2}), "truncated");

  refused("b.ktx2", ktx2.substr(0, ktx2.size() - 1), "truncated");
  refused("b.ktx2", with_words(ktx2, 12, {29}), "format descriptor");
  refused("b.ktx2", with_words(ktx2, 20, {9}), "disagrees");
  refused("b.ktx2", with_words(ktx2, 40, {5}), "at most 4");
  refused("b.ktx2", with_words(ktx2, 60, {0xfffffff0}), "truncated");
  refused("b.ktx2", with_words(ktx2, 80, {0xfffffff0, 0xffffffff}), "truncated");
  refused("b.ktx2", with_words(ktx2, words_at(ktx2, 56, 1)[0], {1000}), "damaged");
  refused("b.ktx2", with_words(ktx2, 4, {0xbb313120}), "version 2");
}

}  // namespace
}  // namespace kiln::test
