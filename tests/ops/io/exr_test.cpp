#include "tests/ops/io/picture_files.hpp"

#include <ImfChannelList.h>
#include <ImfFrameBuffer.h>
#include <ImfMultiPartOutputFile.h>
#include <ImfOutputFile.h>
#include <ImfOutputPart.h>
#include <ImfPartType.h>
#include <ImfPreviewImage.h>
#include <ImfRgbaFile.h>
#include <ImfStandardAttributes.h>
#include <ImfTiledRgbaFile.h>

namespace kiln::test {
namespace {

/// A flat image, written by OpenEXR alone.
void write_flat_exr(const std::filesystem::path& file, const Imf::Header& header, Imf::RgbaChannels channels,
                    const Imf::Rgba& pixel) {
  const auto& window = header.dataWindow();
  const std::vector<Imf::Rgba> row(window.max.x + 1, pixel);
  Imf::RgbaOutputFile out{file.c_str(), header, channels};
  out.setFrameBuffer(row.data(), 1, 0);
  out.writePixels(window.size().y + 1);
}

/// One pixel, whose channels hold 1, 2, 3 and so on.
void write_exr_channels(const std::filesystem::path& file, const std::vector<std::string>& names) {
  Imf::Header header{1, 1};
  Imf::FrameBuffer frame;
  std::vector<float> numbers(names.size());
  for (std::size_t i = 0; i < names.size(); ++i) {
    numbers[i] = static_cast<float>(i + 1);
    header.channels().insert(names[i], Imf::Channel{Imf::FLOAT});
    frame.insert(names[i], Imf::Slice{Imf::FLOAT, reinterpret_cast<char*>(&numbers[i]), 4, 4});
  }
  Imf::OutputFile out{file.c_str(), header};
  out.setFrameBuffer(frame);
  out.writePixels(1);
}

}  // namespace

TEST_CASE("OpenEXR's data window is the bounds, and both windows are saved again", "[io][exr]") {
  const TemporaryFolder folder;
  const Imath::Box2i shown{{-4, -4}, {50, 50}}, data{{6, -2}, {13, 37}};
  write_flat_exr(folder / "a.exr", {shown, data}, Imf::WRITE_RGBA, {0.25f, 1, 4, 0.5f});
  const Image straight = cpu().render(load_node(folder / "a.exr"));
  CHECK(straight.info().bounds == Region{6, -2, 0, 8, 40});
  CHECK(difference(straight, flat_image(straight.info().bounds, rgba, {0.5f, 2, 8, 0.5f})) == 0);

  CHECK(metadata_in(folder / "a.exr").display_window == Region{-4, -4, 0, 55, 55});
  save_node(load_node(folder / "a.exr"), folder / "b.exr");
  const Imf::RgbaInputFile saved{(folder / "b.exr").c_str()};
  CHECK(saved.dataWindow() == data);
  CHECK(saved.displayWindow() == shown);
}

TEST_CASE("OpenEXR gives back every bit, in scanlines or tiles", "[io][exr]") {
  const TemporaryFolder folder;
  const Format format = GENERATE(Format{.alpha = Alpha::premultiplied, .type = SampleType::f16}, grey, rgb,
                                 data_of(SampleType::u32), data_of(SampleType::f32, 2), data_of(SampleType::f16, 4));
  const auto [tile, compression] = GENERATE(table<int, std::string>({{0, "deflate"}, {16, "piz"}}));
  CAPTURE(to_string(format), tile);
  const Image image = noise_image({-3, 5, 0, 37, 41}, format);
  save_image(image, folder / "a.exr", {{"tile", tile}, {"compression", compression}});
  const Node node = load_node(folder / "a.exr");
  CHECK(cpu().engine().describe(node).format == format);
  CHECK(same_samples(cpu().render(node, {.format = format}, 7), image));
}

TEST_CASE("straight colour is saved to OpenEXR linear and premultiplied", "[io][exr]") {
  const TemporaryFolder folder;
  save_image(image_of({.width = 1, .height = 1}, encoded(4), Bytes{255, 188, 0, 51}), folder / "a.exr");
  Imf::Rgba pixel{};
  Imf::RgbaInputFile saved{(folder / "a.exr").c_str()};
  saved.setFrameBuffer(&pixel, 1, 1);
  saved.readPixels(0);
  CHECK(static_cast<float>(pixel.r) == Approx(0.2).margin(1e-4));
  CHECK(static_cast<float>(pixel.g) == Approx(0.2 * 0.50289).margin(1e-4));
}

TEST_CASE("luminance and chroma become RGB", "[io][exr]") {
  const TemporaryFolder folder;
  write_flat_exr(folder / "a.exr", Imf::Header{8, 6}, Imf::WRITE_YC, {0.8f, 0.4f, 0.2f});
  const Image image = cpu().render(load_node(folder / "a.exr"));
  CHECK(difference(image, flat_image(image.info().bounds, rgb, {0.8f, 0.4f, 0.2f})) < 0.02);
}

TEST_CASE("chromaticities are honoured and kept", "[io][exr]") {
  const TemporaryFolder folder;
  const Imf::Chromaticities rec2020{{0.708f, 0.292f}, {0.17f, 0.797f}, {0.131f, 0.046f}, {0.3127f, 0.329f}};
  Imf::Header header{1, 1};
  Imf::addChromaticities(header, rec2020);
  write_flat_exr(folder / "a.exr", header, Imf::WRITE_RGB, {1, 0, 0});
  // The first column of the matrix from Rec. 2020 to Rec. 709.
  const Image image = cpu().render(load_node(folder / "a.exr"), {.format = rgb});
  CHECK(difference(image, flat_image(image.info().bounds, rgb, {1.6605f, -0.1246f, -0.0182f})) < 5e-4);

  save_node(load_node(folder / "a.exr"), folder / "b.tif");
  save_node(load_node(folder / "b.tif"), folder / "c.exr");
  CHECK(Imf::chromaticities(Imf::RgbaInputFile{(folder / "c.exr").c_str()}.header()) == rec2020);
}

TEST_CASE("the picture is found among an OpenEXR file's channels", "[io][exr]") {
  const TemporaryFolder folder;
  const auto file = folder / "a.exr";
  write_exr_channels(file, {"L.Albedo.R", "L.Combined.R", "L.Combined.G", "L.Combined.B", "L.Depth.Z"});
  CHECK(samples<float>(load_image(file)) == std::vector<float>{2, 3, 4});
  CHECK_THAT(save_node(load_node(file), folder / "b.exr"), Mentions("4 is 'L.Depth.Z'"));
  CHECK(contents_in(file).unread == "its other 2 channels");
  CHECK(samples<float>(load_image(file, {{"channel", 4}})) == std::vector<float>{5});
  write_exr_channels(file, {"X", "Y", "Z"});
  CHECK(load_image(file).info().format == data_of(SampleType::f32, 3));
}

TEST_CASE("a level of a tiled OpenEXR file can be read", "[io][exr]") {
  const TemporaryFolder folder;
  {
    Imf::TiledRgbaOutputFile out{(folder / "a.exr").c_str(), Imf::Header{4, 4}, Imf::WRITE_RGB, 4, 4,
                                 Imf::MIPMAP_LEVELS};
    for (int level = 0; level < 3; ++level) {
      const std::vector<Imf::Rgba> pixels(16, {static_cast<float>(level), 0, 0});
      out.setFrameBuffer(pixels.data(), 1, 4);
      out.writeTile(0, 0, level);
    }
  }
  const Image image = cpu().render(load_node(folder / "a.exr", {{"level", 1}}));
  CHECK(image.info().bounds == Region{.width = 2, .height = 2});
  CHECK(sample(image, 1, 1, 0, 0) == 1);
  CHECK(contents_in(folder / "a.exr").levels == 3);
}

TEST_CASE("an OpenEXR header that claims too much is refused", "[io][exr]") {
  const TemporaryFolder folder;
  write_exr_channels(folder / "a.exr", {"Y"});
  auto bytes = read_file(folder / "a.exr");
  const std::size_t size = bytes.find("box2i") + 6, right = size + 12;
  const bool in_window = GENERATE(true, false);
  bytes.at((in_window ? right : size) + 3) = 0x20;
  CHECK_THROWS_WITH(load_image(folder.write("b.exr", bytes)), Mentions("truncated"));
}

TEST_CASE("a mip chain is saved as OpenEXR's levels", "[io][exr]") {
  const TemporaryFolder folder;
  const Node image = Graph{}.source(random_image({.width = 70, .height = 37}, rgb));
  save_node(image.then("mipmap"), folder / "all.exr", {{"tile", 16}});
  save_node(image.then("mipmap"), folder / "{level}.exr");
  const int levels = Imf::TiledRgbaInputFile{(folder / "all.exr").c_str()}.numLevels();
  CHECK(levels == 7);
  for (int level = 0; level < levels; ++level) {
    CHECK(same_samples(load_image(folder / "all.exr", {{"level", level}}),
                       load_image(folder / (std::to_string(level) + ".exr"))));
  }
  CHECK_THROWS_WITH(save_node(image.then("mipmap", {{"levels", 2}}), folder / "few.exr"), Mentions("{level}"));
}

TEST_CASE("the parts of an OpenEXR file are pages", "[io][exr]") {
  const TemporaryFolder folder;
  const auto file = folder / "a.exr";
  {
    std::vector<Imf::Header> headers(2, Imf::Header{1, 1});
    for (int part = 0; part < 2; ++part) {
      headers[part].setName(std::to_string(part));
      headers[part].setType(Imf::SCANLINEIMAGE);
      headers[part].channels().insert("Y", Imf::Channel{Imf::FLOAT});
    }
    Imf::MultiPartOutputFile out{file.c_str(), headers.data(), 2};
    for (int part = 0; part < 2; ++part) {
      auto number = static_cast<float>(part + 5);
      Imf::FrameBuffer frame;
      frame.insert("Y", Imf::Slice{Imf::FLOAT, reinterpret_cast<char*>(&number), 4, 4});
      Imf::OutputPart pixels{out, part};
      pixels.setFrameBuffer(frame);
      pixels.writePixels(1);
    }
  }
  CHECK(samples<float>(load_image(file)) == std::vector<float>{5});
  CHECK(samples<float>(load_image(file, {{"page", 1}})) == std::vector<float>{6});
  CHECK(contents_in(file).unread == "its other part");
}

TEST_CASE("OpenEXR's colour space may be given by its ID", "[io][exr]") {
  const TemporaryFolder folder;
  const auto half_red_in = [&](const std::string& id) {
    Imf::Header header{1, 1};
    header.insert("colorInteropID", Imf::StringAttribute{id});
    write_flat_exr(folder / "a.exr", header, Imf::WRITE_RGB, {0.5f, 0, 0});
    return values(cpu().render(load_node(folder / "a.exr"), {.format = rgb})).front();
  };
  CHECK(half_red_in("lin_rec2020_scene") == Approx(1.6605 / 2).margin(5e-4));
  CHECK(half_red_in("srgb_rec709_scene") == Approx(0.21404).margin(1e-4));
  CHECK(half_red_in("unknown") == 0.5f);
  CHECK_THROWS_WITH(half_red_in("pq_rec2020_display"), Mentions("pq_rec2020_display"));
}

TEST_CASE("OpenEXR's attributes are kept on request, without the preview", "[io][exr]") {
  const TemporaryFolder folder;
  Imf::Header header{1, 1};
  Imf::addOwner(header, "Zoë");
  Imf::addWhiteLuminance(header, 203);
  header.setPreviewImage(Imf::PreviewImage{1, 1});
  write_flat_exr(folder / "a.exr", header, Imf::WRITE_RGB, {1, 0, 0});
  CHECK(metadata_in(folder / "a.exr").text == Notes{{"Copyright", "Zoë"}});
  CHECK(!metadata_in(folder / "a.exr").display_window);

  const bool keep = GENERATE(false, true);
  save_node(load_node(folder / "a.exr"), folder / "b.exr", {{"keep-metadata", keep}});
  const Imf::Header saved = Imf::RgbaInputFile{(folder / "b.exr").c_str()}.header();
  CHECK(Imf::hasOwner(saved) == keep);
  CHECK((Imf::hasWhiteLuminance(saved) && Imf::whiteLuminance(saved) == 203) == keep);
  CHECK(!saved.hasPreviewImage());
}

}  // namespace kiln::test
