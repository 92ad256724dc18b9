// Sources that are stored in tiles: see `Reader::tile_size`.

#include "engine/tiles/grid.hpp"
#include "tests/support/catch.hpp"
#include "tests/support/test_op.hpp"
#include "tests/support/testing.hpp"

#include <kiln/engine/host.hpp>

#include <condition_variable>
#include <mutex>

namespace kiln::test {
namespace {

double stored_value(std::int64_t x, std::int64_t y, std::int64_t z, int /*channel*/) {
  return static_cast<double>(x + 7 * y + 1000 * z);
}

/// An imagined file, and the boxes that were read from it.
struct TiledFile {
  ImageInfo info;
  Extent tile;
  /// If set, the first read waits until a second has begun.
  bool waits_for_company = false;

  std::mutex mutex;
  std::condition_variable read_began;
  std::vector<Region> reads;
  bool had_company = false;

  Node node();

  std::int64_t pixels_read() const {
    std::int64_t pixels = 0;
    for (const Region& box : reads) pixels += box.pixels();
    return pixels;
  }

  bool is_whole_tiles(const Region& box) const {
    for (std::size_t axis = 0; axis < 3; ++axis) {
      const Interval side = axes_of(box).at(axis), all = axes_of(info.bounds).at(axis);
      const auto is_cut = [&](std::int64_t at) { return (at - all.start) % tile.at(axis) == 0 || at == all.end(); };
      if (!is_cut(side.start) || !is_cut(side.end())) return false;
    }
    return info.bounds.contains(box);
  }
};

class TiledFileReader final : public Reader {
public:
  explicit TiledFileReader(TiledFile& file) : file_(file) {}

  const ImageInfo& info() const override { return file_.info; }
  std::optional<Extent> tile_size() const override { return file_.tile; }

  void read(const Pixels& box) override {
    convert(make_image(box.region, box.format, stored_value).pixels(), box);
    std::unique_lock lock{file_.mutex};
    file_.reads.push_back(box.region);
    file_.read_began.notify_all();
    if (!file_.waits_for_company || file_.reads.size() > 1) return;
    file_.had_company =
        file_.read_began.wait_for(lock, std::chrono::minutes{1}, [&] { return file_.reads.size() > 1; });
  }

private:
  TiledFile& file_;
};

Node TiledFile::node() {
  return then_test_op(Graph{}.add("color"), [this](Expansion& node) {
    return node.add_reader([this] { return std::make_unique<TiledFileReader>(*this); });
  });
}

}  // namespace

TEST_CASE("only the tiles of a file that a region touches are read, once each", "[file-tiles]") {
  TiledFile file{{{-5, 3, 2, 100, 70, 9}, scalar_data}, {16, 8, 4}};
  const EngineOptions options = GENERATE(EngineOptions{.device = "cpu"}, EngineOptions{.device = "cpu", .tile = 5},
                                         EngineOptions{.device = "cpu", .cache = 1 << 20});
  const auto [region, tiles] = GENERATE(table<Region, Region>({{{12, 10, 5, 16, 2, 2}, {11, 3, 2, 32, 16, 8}},
                                                               {{94, 72, 10, 1, 1, 1}, {91, 67, 10, 4, 6, 1}},
                                                               {Region::everywhere(), {-5, 3, 2, 100, 70, 9}}}));
  CHECK(difference(Engine{options}.render(file.node(), {.region = region}), stored_value) == 0);
  CHECK(file.pixels_read() == tiles.pixels());
  CHECK(std::ranges::all_of(
      file.reads, [&, tiles = tiles](const Region& box) { return file.is_whole_tiles(box) && tiles.contains(box); }));
}

TEST_CASE("the tiles of a file are read on several threads at once", "[file-tiles]") {
  // The first comes to one tile of the engine's, and the second to several.
  const auto [side, tile] = GENERATE(table<std::int64_t, std::int64_t>({{512, 64}, {2048, 1024}}));
  TiledFile file{{{0, 0, 0, side, side, 1}, scalar_data}, {tile, tile, 1}, available_cores() > 1};
  CHECK(difference(Engine{{.device = "cpu"}}.render(file.node()), stored_value) == 0);
  CHECK(file.had_company == file.waits_for_company);
}

TEST_CASE("tiny tiles of a file are read many at a time", "[file-tiles]") {
  TiledFile file{{{0, 0, 0, 600, 500, 1}, scalar_data}, {1, 1, 1}};
  CHECK(difference(cpu().render(file.node()), stored_value) == 0);
  CHECK(file.reads.size() < 20);
}

TEST_CASE("large tiles of a file stay within the budget, or it is refused", "[file-tiles]") {
  // A row of these tiles takes 4 MiB.
  TiledFile file{{{0, 0, 0, 2048, 1024, 1}, scalar_data}, {256, 512, 1}};
  const auto scan_within = [&](std::uint64_t budget) {
    Report report;
    double error = 0;
    const auto check = [&](const ConstPixels& band) {
      const auto last = *reinterpret_cast<const float*>(band.at(2047, band.region.y));
      error += std::abs(last - stored_value(2047, band.region.y, 0, 0));
    };
    Engine{{.device = "cpu", .memory = budget}}.scan(file.node(), check, {.report = &report});
    CHECK(error == 0);
    CHECK(report.peak_host_bytes <= budget);
    return report.spilled_bytes;
  };
  CHECK(scan_within(6 << 20) == 0);
  CHECK(scan_within(2 << 20) > 0);
  CHECK(file.pixels_read() == 2 * file.info.bounds.pixels());

  file.tile = {1 << 30, 1 << 30, 1 << 30};
  CHECK_THROWS_WITH(scan_within(2 << 20), Mentions("--memory 9M"));
  CHECK(scan_within(9 << 20) == 0);
  file.tile = {256, 0, 1};
  CHECK_THROWS_WITH(scan_within(9 << 20), Mentions("tiles with a side of less than 1"));
}

}  // namespace kiln::test
