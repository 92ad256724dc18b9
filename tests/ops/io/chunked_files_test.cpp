#include "tests/ops/io/tiff_fixture.hpp"

#include <ImfRgbaFile.h>
#include <ImfTiledRgbaFile.h>
#include <png.h>
#include <zlib.h>

// Files of several chunks, which kiln encodes apart, as their formats' own libraries read them.

namespace kiln::test {
namespace {

/// Three strips of 8-bit RGB, the last of them short. No side is a multiple of a tile's.
constexpr Region several_chunks{.width = 531, .height = 370};

/// Ramps that compress, beside a block of noise that does not.
Image chunked_picture(const Format& format) {
  return make_image(several_chunks, format, [](auto x, auto y, auto, int channel) {
    const std::int64_t noise = y < 64 ? (x * x * 31 + y * y * 17 + x * y * (channel + 3)) / 7 : 0;
    return static_cast<double>((x / 3 + y / 2 + channel * 40 + noise) % 256) / 255;
  });
}

/// Saves with many threads and small tiles, and checks that one thread writes the same bytes.
void save_on_any_threads(const Node& node, const std::filesystem::path& file, const std::vector<Setting>& settings) {
  Engine{{.device = "cpu", .threads = 1}}.save(node, file, settings);
  const std::string on_one_thread = read_file(file);
  Engine{{.device = "cpu", .threads = 4, .tile = 50}}.save(node, file, settings);
  CHECK((read_file(file) == on_one_thread));
}

Node source_of(const Image& image) { return Graph{}.source(image.pixels(), {.file_type = image.info().format.type}); }

/// The largest difference between OpenEXR's pixels and those of an image of halves.
float exr_difference(const std::vector<Imf::Rgba>& read, const Image& image) {
  const std::vector<float> wanted = values(image);
  REQUIRE(wanted.size() == 3 * read.size());
  float largest = 0;
  for (std::size_t i = 0; i < read.size(); ++i) {
    largest = std::max({largest, std::abs(read[i].r - wanted[3 * i]), std::abs(read[i].g - wanted[3 * i + 1]),
                        std::abs(read[i].b - wanted[3 * i + 2])});
  }
  return largest;
}

}  // namespace

TEST_CASE("libtiff reads the strips of each compression", "[io][chunks][tiff]") {
  const std::string compression = GENERATE("none", "deflate", "lzw", "zstd", "packbits");
  CAPTURE(compression);
  const TemporaryFolder folder;
  const Image image = chunked_picture(encoded(3));
  save_on_any_threads(source_of(image), folder / "a.tif", {{"compression", compression}});

  const PeerTiff peer{folder / "a.tif"};
  REQUIRE(TIFFNumberOfStrips(peer) == 3);
  Bytes read(3 * several_chunks.pixels());
  for (tmsize_t strip = 0, at = 0; strip < 3; ++strip)
    at += TIFFReadEncodedStrip(peer, strip, &read.at(at), std::ssize(read) - at);
  CHECK((read == samples<std::uint8_t>(image)));
}

TEST_CASE("libtiff reads a pyramid whose JPEG tiles share their tables", "[io][chunks][tiff]") {
  const TemporaryFolder folder;
  const auto ramp = [](auto x, auto y, auto, int channel) { return (channel == 1 ? x : y) / 600.0; };
  const Image image = make_image(several_chunks, encoded(3), ramp);
  save_on_any_threads(source_of(image).then("mipmap"), folder / "a.tif", {{"compression", "jpeg"}});

  const PeerTiff peer{folder / "a.tif"};
  Image read{{several_chunks, encoded(4)}};
  REQUIRE(TIFFReadRGBAImageOriented(peer, several_chunks.width, several_chunks.height,
                                    reinterpret_cast<std::uint32_t*>(read.pixels().data), ORIENTATION_TOPLEFT, 1));
  const auto opaque = [&](auto x, auto y, auto z, int channel) { return channel < 3 ? ramp(x, y, z, channel) : 1; };
  CHECK(difference(read, opaque) < 5.0 / 255);
}

TEST_CASE("OpenEXR reads the scanlines and tiles of each compression", "[io][chunks][exr]") {
  using Choice = std::pair<std::string, int>;
  const Choice choice = GENERATE(Choice{"deflate", 0}, Choice{"deflate", 100}, Choice{"piz", 0}, Choice{"piz", 100},
                                 Choice{"packbits", 0}, Choice{"none", 0});
  CAPTURE(choice.first, choice.second);
  const TemporaryFolder folder;
  const Image image = chunked_picture({.type = SampleType::f16});
  save_on_any_threads(source_of(image), folder / "a.exr", {{"compression", choice.first}, {"tile", choice.second}});

  Imf::RgbaInputFile peer{(folder / "a.exr").c_str()};
  std::vector<Imf::Rgba> read(several_chunks.pixels());
  peer.setFrameBuffer(read.data(), 1, several_chunks.width);
  peer.readPixels(0, several_chunks.height - 1);
  CHECK(exr_difference(read, image) == 0);
}

TEST_CASE("OpenEXR reads a level of a mip chain that is the same for any tiles", "[io][chunks][exr]") {
  const TemporaryFolder folder;
  const auto ramp = [](auto x, auto y, auto, int channel) { return channel == 1 ? x : y; };
  const Image image = make_image({.width = 256, .height = 256}, {.type = SampleType::f16}, ramp);
  save_on_any_threads(source_of(image).then("mipmap"), folder / "a.exr", {});

  Imf::TiledRgbaInputFile peer{(folder / "a.exr").c_str()};
  const Image means = make_image({.width = 128, .height = 128}, {.type = SampleType::f16},
                                 [&](auto x, auto y, auto z, int channel) { return 2 * ramp(x, y, z, channel) + 0.5; });
  std::vector<Imf::Rgba> read(means.info().bounds.pixels());
  peer.setFrameBuffer(read.data(), 1, 128);
  peer.readTiles(0, 1, 0, 1, 1);
  CHECK(exr_difference(read, means) == 0);
}

TEST_CASE("libpng reads the strips of a PNG as one stream", "[io][chunks][png]") {
  const TemporaryFolder folder;
  const Image image = chunked_picture(encoded(3));
  save_on_any_threads(source_of(image), folder / "a.png", {});

  png_image peer{.version = PNG_IMAGE_VERSION};
  REQUIRE(png_image_begin_read_from_file(&peer, (folder / "a.png").c_str()));
  Bytes read(3 * several_chunks.pixels());
  REQUIRE(png_image_finish_read(&peer, nullptr, read.data(), 0, nullptr));
  CHECK((read == samples<std::uint8_t>(image)));
  CHECK(same_samples(load_image(folder / "a.png"), image));
}

TEST_CASE("zlib reads the pieces of a gzip file as one member", "[io][chunks][nifti]") {
  const TemporaryFolder folder;
  const Image volume = noise_image({.width = 90, .height = 70, .depth = 50}, data_of(SampleType::u16));
  save_on_any_threads(source_of(volume), folder / "a.nii.gz", {});
  save_image(volume, folder / "a.nii");

  const std::string plain = read_file(folder / "a.nii");
  std::string read(plain.size() + 1, '\0');
  gzFile peer = gzopen((folder / "a.nii.gz").c_str(), "rb");
  read.resize(std::max(gzread(peer, read.data(), read.size()), 0));
  CHECK(gzclose(peer) == Z_OK);
  CHECK((read == plain));
}

TEST_CASE("the strips of Radiance and PNM files are stored in their places", "[io][chunks]") {
  const std::string name = GENERATE("a.hdr", "a.pfm", "a.ppm");
  const TemporaryFolder folder;
  const Image image = chunked_picture(name == "a.ppm" ? encoded(3, SampleType::u16) : Format{});
  save_on_any_threads(source_of(image), folder / name, {});
  CHECK(difference(load_image(folder / name), image) <= (name == "a.hdr" ? 1.0 / 255 : 0));
}

}  // namespace kiln::test
