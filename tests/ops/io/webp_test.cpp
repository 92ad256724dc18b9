#include "tests/ops/io/picture_files.hpp"

#include <webp/decode.h>
#include <webp/encode.h>
#include <webp/mux.h>

namespace kiln::test {
namespace {

bool is_lossless_webp(const std::filesystem::path& file) { return read_file(file).find("VP8L") != std::string::npos; }

}  // namespace

TEST_CASE("a WebP file of libwebp's own is read", "[io][webp]") {
  const Bytes pixels{10, 20, 30, 255, 40, 50, 60, 70};
  std::uint8_t* bytes = nullptr;
  const auto size = WebPEncodeLosslessRGBA(pixels.data(), 2, 1, 8, &bytes);
  const TemporaryFolder folder;
  const auto file = folder.write("wrong.png", {reinterpret_cast<const char*>(bytes), size});
  WebPFree(bytes);
  CHECK(samples<std::uint8_t>(load_image(file)) == pixels);
}

TEST_CASE("lossless WebP keeps every sample, and stays lossless", "[io][webp]") {
  const TemporaryFolder folder;
  const Image image = noise_image({.width = 61, .height = 47}, encoded(GENERATE(3, 4)));
  save_image(image, folder / "a.webp", {GENERATE(Setting{"lossless", true}, Setting{"quality", 100})});
  save_node(load_node(folder / "a.webp"), folder / "b.webp");
  CHECK(same_samples(load_image(folder / "b.webp"), image));
  save_node(load_node(folder / "a.webp"), folder / "c.webp", {{"quality", 90}});
  CHECK(!is_lossless_webp(folder / "c.webp"));
}

TEST_CASE("lossy WebP is close, and keeps alpha exactly", "[io][webp]") {
  const TemporaryFolder folder;
  const auto ramp = [](auto x, auto y, auto, int channel) { return (channel == 1 ? 40 + 5 * y : 60 + 2 * x) / 255.0; };
  save_image(make_image({.width = 40, .height = 30}, encoded(2), ramp), folder / "a.webp");
  CHECK(!is_lossless_webp(folder / "a.webp"));
  const Image image = load_image(folder / "a.webp");
  CHECK(difference(image, [&](auto x, auto y, auto z, int c) { return ramp(x, y, z, c / 3); }) < 4.0 / 255);
  CHECK(samples<std::uint8_t>(image).back() == 40 + 5 * 29);
}

TEST_CASE("an image that is too wide for WebP is refused", "[io][webp]") {
  const TemporaryFolder folder;
  CHECK_THROWS_WITH(save_image(noise_image({.width = 16384, .height = 1}, encoded(3)), folder / "a.webp"),
                    Mentions("16383"));
}

TEST_CASE("the frames of an animated WebP are pages", "[io][webp]") {
  const std::unique_ptr<WebPMux, decltype(&WebPMuxDelete)> chunks{WebPMuxNew(), &WebPMuxDelete};
  // The second frame covers only the first pixel.
  for (const Bytes& row : {Bytes{1, 2, 3, 4, 5, 6}, Bytes{7, 8, 9}}) {
    std::uint8_t* bytes = nullptr;
    const auto size = WebPEncodeLosslessRGB(row.data(), static_cast<int>(row.size() / 3), 1, 6, &bytes);
    const WebPMuxFrameInfo frame{.bitstream = {bytes, size}, .duration = 100, .id = WEBP_CHUNK_ANMF};
    WebPMuxPushFrame(chunks.get(), &frame, 1);
    WebPFree(bytes);
  }
  const WebPMuxAnimParams animation{};
  WebPMuxSetAnimationParams(chunks.get(), &animation);
  WebPData whole{};
  REQUIRE(WebPMuxAssemble(chunks.get(), &whole) == WEBP_MUX_OK);
  const TemporaryFolder folder;
  const auto file = folder.write("a.webp", {reinterpret_cast<const char*>(whole.bytes), whole.size});
  WebPDataClear(&whole);

  CHECK(samples<std::uint8_t>(load_image(file, {{"page", 1}})) == Bytes{7, 8, 9, 255, 4, 5, 6, 255});
  CHECK_THAT(load_warnings(file), Mentions("first of its 2 frames"));
  CHECK(contents_in(file).unread == "its other frame");
}

TEST_CASE("WebP keeps a fourth channel of data that is all zero or all full", "[io][webp]") {
  const TemporaryFolder folder;
  const Bytes pixel{1, 2, 3, static_cast<std::uint8_t>(GENERATE(0, 255))};
  save_image(image_of({.width = 1, .height = 1}, data_of(SampleType::u8, 4), pixel), folder / "a.webp");
  CHECK(load_image(folder / "a.webp").info().format == data_of(SampleType::u8, 4));
  CHECK(samples<std::uint8_t>(load_image(folder / "a.webp")) == pixel);
}

}  // namespace kiln::test
