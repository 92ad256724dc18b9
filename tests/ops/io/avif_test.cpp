#include "tests/ops/io/heif_fixture.hpp"

#include <kiln/formats/bytes.hpp>
#include <kiln/formats/exif.hpp>
#include <kiln/formats/icc.hpp>
#include <kiln/formats/primaries.hpp>

namespace kiln::test {
namespace {

/// Has avifenc make a file of a picture, with little loss.
std::filesystem::path avif_of(const TemporaryFolder& folder, const Image& picture, const std::string& options = "") {
  save_image(picture, folder / "source.png");
  run_tool(folder, "avifenc -s 10 --min 0 --max 0 " + options + " source.png made.avif");
  return folder / "made.avif";
}

Image decoded_by_avifdec(const TemporaryFolder& folder, const std::string& name) {
  run_tool(folder, "avifdec " + name + " decoded.png");
  return load_image(folder / "decoded.png", {{"data", false}});
}

/// Noise that has only this many bits, stretched to 16.
Image deep_noise(const Format& format, int bits) {
  const Region bounds{.width = 19, .height = 11};
  Words words = samples<std::uint16_t>(noise_image(bounds, format));
  for (auto& word : words) word = std::lround((word >> (16 - bits)) * 65535.0 / ((1 << bits) - 1));
  return image_of(bounds, format, words);
}

}  // namespace

TEST_CASE("the AVIF files of avifenc are read", "[io][avif]") {
  const auto [channels, type, options] = GENERATE(table<int, SampleType, std::string>({
      {3, SampleType::u8, "-y 444"},
      {3, SampleType::u8, "-y 420 -g 2x1"},
      {3, SampleType::u8, "-y 422 -r limited --cicp 1/13/1"},
      {3, SampleType::u8, "--cicp 1/13/0"},
      {3, SampleType::u8, "--cicp 1/13/8"},
      {3, SampleType::u8, "--cicp 12/13/12"},
      {4, SampleType::u8, "-y 420"},
      {1, SampleType::u8, "-y 400 -r limited"},
      {2, SampleType::u8, "-y 400"},
      {3, SampleType::u16, "-d 10 -y 420 -r limited --cicp 9/13/9"},
      {4, SampleType::u16, "-d 12"},
  }));
  CAPTURE(channels, options);
  const TemporaryFolder folder;
  const bool is_grid = options.find("-g") != std::string::npos;
  const Image source = sloped_picture(is_grid ? 128 : 127, is_grid ? 90 : 91, encoded(channels, type));
  const Image image = load_image(avif_of(folder, source, options));
  CHECK(image.info().format.type == type);
  CHECK(steps_between(image, source) <= 2);
}

TEST_CASE("an AVIF file's premultiplied alpha is undone", "[io][avif]") {
  const TemporaryFolder folder;
  const Image source = sloped_picture(20, 20, encoded(4));
  save_node(load_node(avif_of(folder, source, "--premultiply")), folder / "straight.png");
  CHECK(steps_between(load_image(folder / "straight.png"), source) <= 3);
}

TEST_CASE("an AVIF file is cropped, turned and mirrored by its boxes, and not by its EXIF", "[io][avif]") {
  const TemporaryFolder folder;
  folder.write("exif", sideways_exif());
  const Image source = image_of({.width = 4, .height = 2}, encoded(1), Bytes{1, 2, 3, 9, 4, 5, 6, 9});
  const auto shown = [&](const std::string& options, const std::vector<Argument>& arguments = {}) {
    return samples<std::uint8_t>(load_image(avif_of(folder, source, "-y 400 --crop 0,0,3,2 " + options), arguments));
  };
  CHECK(shown("") == Bytes{1, 2, 3, 4, 5, 6});
  CHECK(shown("--irot 1") == Bytes{3, 6, 2, 5, 1, 4});
  CHECK(shown("--imir 0") == Bytes{4, 5, 6, 1, 2, 3});
  CHECK(shown("--imir 1") == Bytes{3, 2, 1, 6, 5, 4});
  CHECK(shown("--irot 1 --imir 0") == Bytes{1, 4, 2, 5, 3, 6});
  CHECK(shown("--irot 3 --exif exif") == Bytes{4, 1, 5, 2, 6, 3});
  CHECK(shown("--irot 0 --exif exif") == Bytes{1, 2, 3, 4, 5, 6});
  CHECK(shown("--irot 3", {{"orient", false}}) == Bytes{1, 2, 3, 4, 5, 6});
}

TEST_CASE("an AVIF file's code points give its colour space, and HDR is refused", "[io][avif]") {
  const TemporaryFolder folder;
  const Image source = sloped_picture(8, 8, encoded(3));
  // The luminance of red in Apple's profile.
  CHECK(load_image(avif_of(folder, source, "--cicp 12/13/6")).info().format.colour_space().to_xyz[3] ==
        Approx(0.2412).margin(1e-3));
  const auto pq = avif_of(folder, source, "--cicp 9/16/9");
  CHECK_THROWS_WITH(load_image(pq), Mentions("PQ"));
  CHECK(steps_between(load_image(pq, {{"data", true}}), source) <= 1);
}

TEST_CASE("the frames and the pictures of an AVIF file are pages", "[io][avif]") {
  const auto [command, noun] = GENERATE(table<std::string, std::string>({
      {"avifenc -s 10 --min 0 --max 0 a.png b.png several.avif", "frame"},
      {"heif-enc -A -q 100 -p speed=9 a.png b.png -o several.avif", "picture"},
  }));
  const TemporaryFolder folder;
  const Image first = flat_image({.width = 64, .height = 64}, encoded(4), {1, 0, 0, 0.6f});
  const Image second = sloped_picture(64, 64, encoded(4));
  save_image(first, folder / "a.png");
  save_image(second, folder / "b.png");
  run_tool(folder, command);
  const auto file = folder / "several.avif";
  CHECK_THAT(load_warnings(file), Mentions("first of its 2 " + noun));
  CHECK(steps_between(load_image(file), first) <= 4);
  CHECK(steps_between(load_image(file, {{"page", 1}}), second) <= 4);
  CHECK_THROWS_WITH(save_node(load_node(file), file), Mentions("its other " + noun));
}

TEST_CASE("a damaged AVIF file is an error", "[io][avif]") {
  const TemporaryFolder folder;
  const std::string whole = read_file(avif_of(folder, noise_image({.width = 16, .height = 16}, encoded(3))));
  for (std::size_t size = 1; size < whole.size(); size += 13) {
    CAPTURE(size);
    CHECK_THROWS_WITH(load_image(folder.write("cut.avif", whole.substr(0, size))), Mentions("truncated"));
  }
  const auto changed = [&](std::size_t offset, const std::string& bytes) {
    return folder.write("bad.avif", std::string{whole}.replace(offset, bytes.size(), bytes));
  };
  CHECK_THROWS_WITH(load_image(changed(whole.size() - 300, std::string(300, 0))), Mentions("damaged"));
  CHECK_THROWS_WITH(load_image(changed(whole.find("ispe") - 4, size_property(30000, 30000))), Mentions("too large"));
  // The sequence header follows a delimiter of two bytes, and two of its own. This one is for a still picture.
  const std::string vast_frames = "\x18\x3f\xff\xff\xff\xff\xc0";
  CHECK_THROWS_WITH(load_image(changed(whole.find("mdat") + 8, vast_frames)), Mentions("65536x65536"));
}

TEST_CASE("both decoders of AVIF give the same pixels, and only one finds a changed byte", "[io][avif]") {
  const TemporaryFolder folder;
  const auto file = avif_of(folder, noise_image({.width = 32, .height = 32}, encoded(4)), "-y 420");
  const Image verified = load_image(file);
  CHECK(same_samples(load_image(file, {{"verify", false}}), verified));

  std::string bytes = read_file(file);
  bytes[bytes.size() - 400] ^= 0x55;
  const Node thumbnail = load_node(folder.write("changed.avif", bytes)).then("resize", {{"width", 8}});
  CHECK_THROWS_WITH(cpu().engine().render(thumbnail), Mentions("damaged"));
  bytes.replace(bytes.size() - 400, 300, 300, 0);
  CHECK_THROWS_WITH(load_image(folder.write("gap.avif", bytes), {{"verify", false}}),
                    Mentions("part of a picture is missing"));
}

TEST_CASE("avifdec reads lossy AVIF files, whose alpha is exact", "[io][avif]") {
  const TemporaryFolder folder;
  const Image source = sloped_picture(75, 67, encoded(4, GENERATE(SampleType::u8, SampleType::u16)));
  const bool is_deep = source.info().format.type == SampleType::u16;
  save_image(source, folder / "usual.avif");
  save_image(source, folder / "fine.avif", {{"quality", 95}, {"effort", 2}});
  CHECK_THAT(run_tool(folder, "avifdec --info usual.avif"),
             Mentions("YUV420") && Mentions(is_deep ? ": 10\n" : ": 8\n"));
  CHECK_THAT(run_tool(folder, "avifdec --info fine.avif"),
             Mentions("YUV444") && Mentions(is_deep ? ": 12\n" : ": 8\n"));
  CHECK(steps_between(decoded_by_avifdec(folder, "usual.avif"), source) <= 10);
  CHECK(steps_between(decoded_by_avifdec(folder, "fine.avif"), source) <= 3);
  if (is_deep) return;
  const Bytes saved = samples<std::uint8_t>(load_image(folder / "usual.avif")), given = samples<std::uint8_t>(source);
  for (std::size_t alpha = 3; alpha < given.size(); alpha += 4) REQUIRE(saved[alpha] == given[alpha]);
}

TEST_CASE("lossless AVIF keeps every sample of up to 12 bits, and stays lossless", "[io][avif]") {
  const TemporaryFolder folder;
  const int channels = GENERATE(1, 2, 3, 4), bits = GENERATE(8, 10, 12);
  CAPTURE(channels, bits);
  const Image source = bits == 8 ? noise_image({.width = 19, .height = 11}, encoded(channels))
                                 : deep_noise(encoded(channels, SampleType::u16), bits);
  save_image(source, folder / "a.avif", {{"lossless", true}});
  CHECK(same_samples(load_image(folder / "a.avif"), source));
  if (channels < 3) return;
  save_node(load_node(folder / "a.avif"), folder / "b.avif");
  CHECK(steps_between(decoded_by_avifdec(folder, "b.avif"), source) < 0.01);
}

TEST_CASE("AVIF refuses what it cannot hold", "[io][avif]") {
  const TemporaryFolder folder;
  const Image deep = deep_noise(encoded(3, SampleType::u16), 16);
  CHECK_THROWS_WITH(save_image(deep, folder / "a.avif", {{"lossless", true}}), Mentions("12 bits"));
  const Image data = noise_image({.width = 9, .height = 9}, data_of(SampleType::u16));
  CHECK_THROWS_WITH(save_image(data, folder / "a.avif", {{"lossless", true}}), Mentions("12 bits"));
  CHECK_THROWS_WITH(save_image(noise_image({.width = 32769, .height = 1}, encoded(1)), folder / "a.avif"),
                    Mentions("32768"));
  CHECK(names_in(folder).empty());
}

TEST_CASE("data reads back from AVIF as it was, even with a last channel that is full", "[io][avif]") {
  const TemporaryFolder folder;
  const int channels = GENERATE(1, 2, 3, 4), last = GENERATE(0, 255);
  const Image data =
      make_image({.width = 3, .height = 2}, data_of(SampleType::u8, channels),
                 [&](auto x, auto, auto, int channel) { return channel == channels - 1 ? last : x + channel; });
  save_image(data, folder / "a.avif");
  CHECK(load_image(folder / "a.avif").info().format == data.info().format);
  CHECK(same_samples(load_image(folder / "a.avif"), data));
  CHECK(decoded_by_avifdec(folder, "a.avif").info().bounds == data.info().bounds);
}

TEST_CASE("AVIF declares a colour space by code points or by a profile", "[io][avif]") {
  const TemporaryFolder folder;
  for (const std::string name : {"Display-P3", "AdobeRGB"}) {
    Format format = encoded(3);
    format.space = io::named_space(name);
    save_image(sloped_picture(8, 8, format), folder / "a.avif");
    const ColourSpace space = load_image(folder / "a.avif").info().format.colour_space();
    CHECK(io::same_colours(space, *format.space));
    CHECK(space.icc.empty() == (name == "Display-P3"));
    if (space.icc.empty()) CHECK_THAT(run_tool(folder, "avifdec --info a.avif"), Mentions("Primaries: 12"));
  }
}

TEST_CASE("AVIF holds EXIF and XMP on request, and a pixel's shape", "[io][avif]") {
  const TemporaryFolder folder;
  Metadata metadata{.exif = io::shared_bytes(io::bytes_of(sideways_exif())),
                    .xmp = io::shared_bytes(io::bytes_of("<x/>"))};
  metadata.pixel_aspect = 2;
  const Image source = sloped_picture(8, 4, encoded(3));
  save_image(source, folder / "bare.avif", {}, metadata);
  CHECK(metadata_in(folder / "bare.avif").exif == nullptr);
  CHECK(metadata_in(folder / "bare.avif").xmp == nullptr);
  CHECK(metadata_in(folder / "bare.avif").pixel_aspect == 2);
  save_image(source, folder / "kept.avif", {{"keep-metadata", true}}, metadata);
  CHECK(load_image(folder / "kept.avif").info().bounds == source.info().bounds);
  CHECK(io::exif_orientation(*metadata_in(folder / "kept.avif").exif) == 1);
  CHECK(io::text_of(*metadata_in(folder / "kept.avif").xmp) == "<x/>");
}

TEST_CASE("an AVIF file has the same bytes for any number of threads", "[io][avif]") {
  const TemporaryFolder folder;
  const Image source = make_image({.width = 1024, .height = 136}, encoded(3), [](auto x, auto y, auto, int channel) {
    return 0.5 + 0.4 * std::sin(0.0007 * static_cast<double>(x * y) + channel);
  });
  for (const int threads : {1, 3}) {
    Engine({.device = "cpu", .threads = threads})
        .save(Graph{}.source(source.pixels()), folder / fmt::format("{}.avif", threads));
  }
  CHECK((read_file(folder / "1.avif") == read_file(folder / "3.avif")));
}

}  // namespace kiln::test
