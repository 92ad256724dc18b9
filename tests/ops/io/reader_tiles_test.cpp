#include "ops/io/stack.hpp"
#include "tests/ops/io/format_calls.hpp"
#include "tests/ops/io/tiff_fixture.hpp"

#include <ImfRgbaFile.h>
#include <ImfTiledRgbaFile.h>

#include <atomic>
#include <future>

namespace kiln::test {
namespace {

using TileSides = std::array<std::int64_t, 3>;

/// A pattern of whole numbers below 256, in which no two tiles are alike.
double tile_pattern(std::int64_t x, std::int64_t y, std::int64_t z, int channel) {
  return static_cast<double>(((x + 100) * 7 + (y + 100) * 13 + z * 29 + channel * 50) % 251);
}

/// Counts the bytes that are read.
class CountingSource final : public ByteSource {
public:
  explicit CountingSource(const std::filesystem::path& file) : file_(file_source(file)) {}

  std::uint64_t size() const override { return file_->size(); }
  std::size_t read_some(std::uint64_t offset, std::span<std::byte> bytes) override {
    count += bytes.size();
    return file_->read_some(offset, bytes);
  }

  std::atomic<std::size_t> count = 0;

private:
  std::shared_ptr<ByteSource> file_;
};

/// Reads boxes of this size into one image that has a gap after each row, from the last box to the first.
void check_boxes(Reader& reader, std::int64_t width, std::int64_t height, std::size_t threads) {
  CAPTURE(width, height, threads);
  const Region bounds = reader.info().bounds;
  std::vector<Region> boxes;
  for (auto z = bounds.z; z < bounds.back(); ++z) {
    for (auto y = bounds.y; y < bounds.bottom(); y += height) {
      for (auto x = bounds.x; x < bounds.right(); x += width)
        boxes.insert(boxes.begin(), intersection(bounds, {x, y, z, width, height}));
    }
  }
  Image padded{{bounds.grown(3, 0), reader.info().format}};
  const Pixels all = padded.pixels();
  std::atomic<std::size_t> next = 0;
  std::vector<std::future<void>> workers;
  while (workers.size() < threads) {
    workers.push_back(std::async(std::launch::async, [&] {
      for (std::size_t i = next++; i < boxes.size(); i = next++) reader.read(all.part(boxes[i]));
    }));
  }
  for (auto& worker : workers) worker.get();
  Image numbers{{bounds, data_of(SampleType::f32, all.format.channels())}};
  ConstPixels read = all.part(bounds);
  read.format = data_of(all.format.type, all.format.channels());
  convert(read, numbers.pixels());
  CHECK(difference(numbers, tile_pattern) == 0);
}

void check_any_box(Reader& reader, const TileSides& tile) {
  REQUIRE(reader.tile_size() == tile);
  check_boxes(reader, tile[0], tile[1], 4);
  check_boxes(reader, 2 * tile[0], 3 * tile[1], 4);
  check_boxes(reader, 21, 5, 1);
}

/// A page of the pattern with three samples, in tiles or else in strips of 16 rows.
PageFixture patterned_page(int width, int height, int z, bool tiled, bool planar) {
  const int across = tiled ? 32 : width, down = 16;
  PageFixture page{.width = width, .height = height, .samples = 3, .photometric = PHOTOMETRIC_RGB};
  page.tags = {{tiled ? TIFFTAG_TILELENGTH : TIFFTAG_ROWSPERSTRIP, down},
               {TIFFTAG_PLANARCONFIG, planar ? PLANARCONFIG_SEPARATE : PLANARCONFIG_CONTIG},
               {TIFFTAG_COMPRESSION, COMPRESSION_LZW}};
  if (tiled) page.tags[TIFFTAG_TILEWIDTH] = across;
  const int in_chunk = planar ? 1 : 3;
  for (int plane = 0; plane < 3; plane += in_chunk) {
    for (int top = 0; top < height; top += down) {
      for (int left = 0; left < width; left += across) {
        Bytes& chunk = page.chunks.emplace_back();
        for (int i = 0; i < across * down * in_chunk; ++i) {
          const int pixel = i / in_chunk;
          chunk.push_back(tile_pattern(left + pixel % across, top + pixel / across, z, plane + i % in_chunk));
        }
      }
    }
  }
  return page;
}

}  // namespace

TEST_CASE("TIFF serves any box of its tiles or strips, from many threads", "[io][tiff]") {
  const bool tiled = GENERATE(false, true), planar = GENERATE(false, true);
  CAPTURE(tiled, planar);
  const TemporaryFolder folder;
  write_pages(folder / "a.tif", {patterned_page(100, 70, 0, tiled, planar), patterned_page(100, 70, 1, tiled, planar)});
  check_any_box(*open_reader(file_source(folder / "a.tif")), {tiled ? 32 : 100, 16, 1});
}

TEST_CASE("one tile of a TIFF file is read without the others", "[io][tiff]") {
  const TemporaryFolder folder;
  write_pages(folder / "a.tif", {patterned_page(640, 64, 0, true, false)});
  const auto source = std::make_shared<CountingSource>(folder / "a.tif");
  const auto reader = open_reader(source);
  source->count = 0;
  Image tile{{{320, 32, 0, 32, 16}, reader->info().format}};
  reader->read(tile.pixels());
  const PeerTiff peer{folder / "a.tif"};
  CHECK(source->count == TIFFGetStrileByteCount(peer, TIFFComputeTile(peer, 320, 32, 0, 0)));
}

TEST_CASE("OpenEXR serves any box of its tiles or scanlines, from many threads", "[io][exr]") {
  constexpr int left = -7, top = 5, width = 100, height = 70;
  const TemporaryFolder folder;
  std::vector<Imf::Rgba> pixels;
  for (int i = 0; i < width * height; ++i) {
    const auto at = [&](int channel) {
      return static_cast<float>(tile_pattern(left + i % width, top + i / width, 0, channel));
    };
    pixels.emplace_back(at(0), at(1), at(2));
  }
  const Imath::Box2i window{{left, top}, {left + width - 1, top + height - 1}};
  const Imf::Header header{window, window};
  const Imf::Rgba* origin = pixels.data() - left - top * width;
  {
    Imf::TiledRgbaOutputFile tiles{(folder / "tiles.exr").c_str(), header, Imf::WRITE_RGB, 24, 10, Imf::ONE_LEVEL};
    tiles.setFrameBuffer(origin, 1, width);
    tiles.writeTiles(0, tiles.numXTiles() - 1, 0, tiles.numYTiles() - 1);
    Imf::RgbaOutputFile lines{(folder / "lines.exr").c_str(), header, Imf::WRITE_RGB};
    lines.setFrameBuffer(origin, 1, width);
    lines.writePixels(height);
  }
  check_any_box(*open_reader(file_source(folder / "tiles.exr")), {24, 10, 1});
  check_any_box(*open_reader(file_source(folder / "lines.exr")), {width, 16, 1});
}

TEST_CASE("the files of a stack are its tiles", "[io]") {
  const TemporaryFolder folder;
  for (int z = 0; z < 5; ++z) {
    const auto slice = [&](auto x, auto y, auto, int channel) { return tile_pattern(x, y, z, channel) / 255; };
    save_image(make_image({.width = 30, .height = 20}, encoded(3), slice), folder / (std::to_string(z) + ".png"));
  }
  const auto stack = io::open_stack({.path = folder / "*.png", .params = params_of_op("load")});
  REQUIRE(stack->tile_size() == TileSides{30, 20, 1});
  check_boxes(*stack, 30, 20, 3);
}

}  // namespace kiln::test
