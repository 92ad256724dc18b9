#include "tests/ops/io/picture_files.hpp"
#include "tests/ops/io/png_fixture.hpp"
#include "tests/support/exact_labels.hpp"

#include <kiln/formats/primaries.hpp>

#include <cmath>
#include <set>

namespace kiln::test {
namespace {

/// The bit depth and the colour type in a PNG's header.
std::pair<int, int> png_depth_and_kind(const std::filesystem::path& file) {
  const std::string bytes = read_file(file);
  return {bytes.at(24), bytes.at(25)};
}

std::size_t count_colours(const Image& image) {
  const Bytes all = samples<std::uint8_t>(image);
  const int channels = image.info().format.channels();
  std::set<Bytes> colours;
  for (auto pixel = all.begin(); pixel != all.end(); pixel += channels) colours.emplace(pixel, pixel + channels);
  return colours.size();
}

TEST_CASE("few colours are kept exactly, in as few bits as hold them", "[io][palette]") {
  const TemporaryFolder folder;
  const auto [count, bits] = GENERATE(table<int, int>({{1, 1}, {2, 1}, {3, 2}, {5, 4}, {16, 4}, {17, 8}, {256, 8}}));
  const Image image =
      make_image({.width = 37, .height = 9}, encoded(4), [count = count](auto x, auto y, auto, int channel) {
        const auto number = (x + 37 * y) % count;
        return static_cast<double>(channel == 3 ? 255 - number % 7 * 30 : (number + channel * 50) % 256) / 255;
      });
  save_image(image, folder / "a.png", {{"palette", true}});
  CHECK(png_depth_and_kind(folder / "a.png") == std::pair<int, int>{bits, PngFixture::palette});
  CHECK(samples<std::uint8_t>(cpu().render(load_node(folder / "a.png"), {.format = encoded(4)})) ==
        samples<std::uint8_t>(image));
}

TEST_CASE("a palette's error is near the least possible, and dithering keeps the mean", "[io][palette]") {
  const TemporaryFolder folder;
  const auto file = folder / GENERATE("a.png", "a.gif");
  const Image square = make_image({.width = 256, .height = 256}, encoded(3), [](auto x, auto y, auto, int channel) {
    return static_cast<double>(channel == 1 ? 0 : (channel == 0 ? x : y)) / 255;
  });
  const Bytes exact = samples<std::uint8_t>(square);
  // The root of the mean squared error in red and blue, once blocks of pixels have been averaged.
  const auto error = [&](double dither, std::size_t block) {
    save_image(square, file, {{"colors", 64}, {"dither", dither}});
    const Image read = load_image(file);
    CHECK(count_colours(read) == 64);
    const Bytes got = samples<std::uint8_t>(read);
    std::vector<double> means(got.size());
    for (std::size_t i = 0; i < got.size(); ++i)
      means[(i / 768 / block * 256 + i / 3 % 256 / block) * 3 + i % 3] += (got[i] - exact[i]) / std::pow(block, 2);
    double squares = 0;
    for (const double mean : means) squares += mean * mean;
    return std::sqrt(squares / (2 * std::pow(256 / block, 2)));
  };
  // A grid of 8x8 colours has steps of 32, and so an error of 32 / sqrt(12).
  CHECK(error(0, 1) < 1.05 * 32 / std::sqrt(12));
  CHECK(error(1, 4) < 0.7 * error(0, 4));
}

TEST_CASE("flat, opaque and transparent areas stay so beside noise", "[io][palette]") {
  const TemporaryFolder folder;
  const auto file = folder / GENERATE("a.png", "a.gif");
  const Bytes flat{250, 128, 7, 255};
  Bytes all = samples<std::uint8_t>(noise_image({.width = 40, .height = 60}, encoded(4)));
  // The columns are, in tens: flat, opaque noise, transparent noise and translucent noise.
  const auto part_of_pixel = [](std::size_t i) { return i / 4 % 40 / 10; };
  for (std::size_t i = 0; i < all.size(); i += 4) {
    if (part_of_pixel(i) == 0) std::ranges::copy(flat, &all[i]);
    if (part_of_pixel(i) == 1) all[i + 3] = 255;
    if (part_of_pixel(i) == 2) all[i + 3] = 0;
  }
  save_image(image_of({.width = 40, .height = 60}, encoded(4), all), file, {{"colors", 16}});
  const Bytes got = samples<std::uint8_t>(load_image(file));
  int wrong = 0;
  for (std::size_t i = 0; i < all.size(); i += 4) {
    if (part_of_pixel(i) == 0 && !std::equal(flat.begin(), flat.end(), &got[i])) ++wrong;
    if (part_of_pixel(i) < 3 && got[i + 3] != all[i + 3]) ++wrong;
  }
  CHECK(wrong == 0);
  CHECK(count_colours(load_image(file)) <= 16);
}

TEST_CASE("a file with a palette has the same bytes for any threads and tiles", "[io][palette]") {
  const TemporaryFolder folder;
  const std::string name = GENERATE("a.png", "a.gif");
  const Image image = noise_image({.width = 2100, .height = 140}, encoded(3));
  Engine{{.device = "cpu", .threads = 1}}.save(Graph{}.source(image), folder / name, {{"colors", 8}});
  Engine{{.device = "cpu", .threads = 3, .tile = 50}}.save(Graph{}.source(image), folder / ("b" + name),
                                                           {{"colors", 8}});
  CHECK((read_file(folder / name) == read_file(folder / ("b" + name))));
  CHECK(count_colours(load_image(folder / name)) == 8);
}

TEST_CASE("lossless, data and labels lose no value to a palette", "[io][palette]") {
  const TemporaryFolder folder;
  const auto file = folder / GENERATE("a.png", "a.gif");
  const Region bounds{.width = 2, .height = 2};
  CHECK_THROWS_WITH(save_image(noise_image(bounds, encoded(3)), file, {{"colors", 3}, {"lossless", true}}),
                    Mentions("more than 3 colours"));
  CHECK_THROWS_WITH(save_image(noise_image(bounds, data_of(SampleType::u8, 3)), file, {{"colors", 3}}),
                    Mentions("the data has more than the 3 values"));
  CHECK_THROWS_WITH(save_image(noise_image(bounds, data_of(SampleType::u8, 2)), file, {{"colors", 9}}),
                    Mentions("2 channels of data"));

  const std::vector<std::uint32_t> numbers{0, 1, 2, 200};
  const Node labels = Graph{}.source(exact_label_image(bounds, numbers));
  CHECK_THROWS_WITH(save_node(labels, file, {{"colors", 3}}), Mentions("label-colors"));
  save_node(labels, file, {{"colors", 4}});
  CHECK(metadata_in(file).labels);
  CHECK(exact_labels_in(cpu().render(load_node(file), {.format = exact_label_format})) == numbers);
}

TEST_CASE("an untouched copy of a PNG keeps its palette as it is", "[io][palette]") {
  const TemporaryFolder folder;
  const auto palette = png_chunk("PLTE", "zzzaaammm") + png_chunk("tRNS", big_endian(0xff00, 2));
  const auto file = folder.write(
      "in.png",
      PngFixture{.width = 2, .bits = 2, .kind = PngFixture::palette, .rows = {0, 0x10}, .chunks_before = palette}
          .bytes());
  const auto copy = folder / "copy.png";
  save_node(load_node(file), copy);
  CHECK_THAT(read_file(copy), Mentions(palette));
  CHECK(same_samples(load_image(copy), load_image(file)));

  save_node(load_node(file), copy, {{"palette", false}});
  CHECK(png_depth_and_kind(copy).second == PngFixture::rgba);
  save_node(load_node(file).then("gaussian-blur"), copy);
  CHECK(png_depth_and_kind(copy).second == PngFixture::rgba);
}

TEST_CASE("a PNG's profile comes before its palette", "[io][palette]") {
  const TemporaryFolder folder;
  Format wide = encoded(3);
  wide.space = io::named_space("Display-P3");
  save_image(noise_image({.width = 9, .height = 9}, wide), folder / "a.png", {{"colors", 4}});
  const std::string bytes = read_file(folder / "a.png");
  CHECK(bytes.find("iCCP") < bytes.find("PLTE"));
  CHECK(io::same_colours(load_image(folder / "a.png").info().format.colour_space(), *wide.space));
}

}  // namespace
}  // namespace kiln::test
