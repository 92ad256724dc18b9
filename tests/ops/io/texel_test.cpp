// Each texel is put together from the bit layout that Vulkan's or Direct3D's specification gives for its format.

#include "tests/ops/io/texture_files.hpp"

namespace kiln::test {
namespace {

struct TexelCase {
  /// 0 where the format has no such code.
  std::uint32_t vulkan, dxgi, bytes;
  std::uint64_t word;
  SampleType type;
  std::vector<float> samples;
};

TEST_CASE_METHOD(Textures, "packed texels unpack to the values that a GPU reads", "[texture]") {
  using enum SampleType;
  static const std::vector<TexelCase> cases{
      // Floats of 11, 11 and 10 bits, with an exponent that is biased by 15.
      {122, 26, 4, 15U << 6 | (14U << 6) << 11 | (17U << 5) << 22, f16, {1, 0.5, 4}},
      {122, 26, 4, 1U | (30U << 6 | 63) << 11 | (15U << 5 | 1) << 22, f16, {0x1p-20f, 65024, 1.03125f}},
      // Three numbers times 2^(exponent - 24).
      {123, 67, 4, 256U | 3U << 9 | 0U << 18 | 16U << 27, f16, {1, 3 / 256.0f, 0}},
      {123, 67, 4, 511U | 1U << 9 | 2U << 18 | 31U << 27, f16, {65408, 128, 256}},
      {123, 67, 4, 511U | 1U << 9 | 2U << 18 | 1U << 27, f16, {511 * 0x1p-23f, 0x1p-23f, 0x1p-22f}},
      {68, 25, 4, 1000U | 2U << 10 | 3U << 20 | 1U << 30, u16, {1000, 2, 3, 1}},
      {63, 0, 4, 1023U | 2U << 10 | 512U << 20 | 2U << 30, i16, {-512, 2, -1, -2}},
      {65, 0, 4, 511U | 512U << 10 | 0U << 20 | 1U << 30, i16, {32767, -32767, 0, 32767}},
      {1, 0, 1, 0xf1, u8, {255, 17}},
      {2, 191, 2, 0x1234, u8, {17, 34, 51, 68}},
      {1000340000, 115, 2, 0x1234, u8, {34, 51, 68, 17}},
      {1000340001, 0, 2, 0x1234, u8, {68, 51, 34, 17}},
      {1000470000, 0, 2, 0x801f, u8, {255, 0, 0, 255}},
      {1000470001, 65, 1, 7, u8, {7}},
      {45, 0, 4, 0x04ff0201, i8, {-1, 2, 1, 4}},
      {34, 0, 3, 0x030201, u8, {3, 2, 1}},
      {11, 60, 1, 200, u8, {200}},
      {124, 55, 2, 40000, u16, {40000}},
      {125, 46, 4, 0x12ffffff, f32, {1}},
      {0, 45, 4, 0x12ffffff, f32, {1, 0x12}},
      {0, 20, 8, 0x073f000000, f32, {0.5, 7}},
      {1000156007, 0, 2, 0xffc0, u16, {65535}},
      {111, 0, 8, UINT64_MAX, f64, {-1}},
      {112, 0, 8, 0x4004000000000000, f64, {2.5}},
  };
  for (const auto& [vulkan, dxgi, bytes, word, type, samples] : cases) {
    CAPTURE(vulkan, dxgi, word);
    const std::string texel{reinterpret_cast<const char*>(&word), bytes};
    std::vector<Image> images;
    if (vulkan != 0) images.push_back(load_bytes("t.ktx2", Ktx2File{vulkan, bytes, texel}.bytes()));
    if (dxgi != 0) images.push_back(load_bytes("t.dds", dxgi_dds(dxgi, texel)));
    for (const Image& image : images) {
      CHECK(image.info().format.type == type);
      CHECK(image.info().format.light == (type == f16 ? Light::linear : Light::data));
      CHECK(values(image) == samples);
    }
  }
  CHECK_THROWS_WITH(load_bytes("t.dds", dxgi_dds(53, "ab")), Mentions("typeless"));
}

TEST_CASE_METHOD(Textures, "the old DDS header's bump maps and odd masks are read", "[texture]") {
  const auto samples = [&](const HeaderWords& format, const std::string& pixel) {
    return values(load_bytes("t.dds", legacy_dds(format, pixel)));
  };
  CHECK(samples({0x80000, 0, 16, 0xff, 0xff00}, "\xfe\x7f") == std::vector<float>{-2, 127});
  CHECK(samples({0x80000, 0, 32, 0xffff, 0xffff0000}, "\xfe\xff\x01\x01") == std::vector<float>{-2, 257});
  CHECK(samples({0x40000, 0, 32, 0xff, 0xff00, 0xff0000}, "\x81\x7f\xffx") == std::vector<float>{-1, 1, 1});
  CHECK(samples({0x40, 0, 32, 0xffffffff}, std::string("\0\0\x20\x40", 4)) == std::vector{2.5f});
  CHECK(bytes_in(load_bytes("t.dds", legacy_dds({0x41, 0, 16, 0xff, 0, 0, 0xff00}, "la"))) == "la");
}

}  // namespace
}  // namespace kiln::test
