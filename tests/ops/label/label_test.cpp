#include "tests/support/catch.hpp"

#include "tests/support/testing.hpp"

#include <algorithm>
#include <cmath>
#include <random>

namespace kiln::test {
namespace {

const Format mask_bytes{.colours = 1, .light = Light::data, .type = SampleType::u8};

/// A picture of digits, where a dot is 0.
Image drawn(const std::vector<std::string>& rows) {
  return make_image({0, 0, 0, std::ssize(rows.front()), std::ssize(rows), 1}, mask_bytes,
                    [&](auto x, auto y, auto, int) { return rows[y][x] == '.' ? 0 : rows[y][x] - '0'; });
}

Image speckled(const Region& bounds, double share) {
  std::mt19937 random{7};
  return make_image(bounds, mask_bytes,
                    [&](auto, auto, auto, int) { return random() < share * std::mt19937::max() ? 1 : 0; });
}

/// A line one pixel wide that winds inwards from the corner of a square, with a gap of one pixel between its turns.
bool is_on_spiral(std::int64_t x, std::int64_t y, std::int64_t side) {
  const std::int64_t ring = std::min({x, y, side - 1 - x, side - 1 - y});
  const bool is_at_step = x == ring && y == ring + 1;
  return (ring % 2 == 0) != is_at_step;
}

/// Labels by flooding from each voxel in turn.
std::vector<float> flooded(const Image& image, int connectivity, std::size_t least_size = 1) {
  const Region& all = image.info().bounds;
  const Region box{0, 0, 0, all.width, all.height, all.depth};
  std::vector<float> unseen = values(image), labels(unseen.size());
  float count = 0;
  for (std::int64_t seed = 0; seed < std::ssize(unseen); ++seed) {
    if (std::exchange(unseen[seed], 0) == 0) continue;
    std::vector<std::int64_t> object{seed};
    for (std::size_t i = 0; i < object.size(); ++i) {
      for (int step = 0; step < 27; ++step) {
        const int dx = step % 3 - 1, dy = step / 3 % 3 - 1, dz = step / 9 - 1;
        const std::int64_t x = object[i] % box.width + dx, y = object[i] / box.width % box.height + dy,
                           z = object[i] / box.width / box.height + dz, next = (z * box.height + y) * box.width + x;
        if (dx * dx + dy * dy + dz * dz > connectivity || !box.contains({x, y, z, 1, 1, 1})) continue;
        if (std::exchange(unseen[next], 0) != 0) object.push_back(next);
      }
    }
    if (object.size() < least_size) continue;
    ++count;
    for (const std::int64_t voxel : object) labels[voxel] = count;
  }
  return labels;
}

Node applied(const Image& image, std::string_view op, const std::vector<Argument>& arguments = {}) {
  return Graph{}.source(image).then(op, arguments);
}

/// Renders in the op's own format.
Image rendered(const Backend& backend, const Node& node, std::int64_t tile = 0,
               const std::optional<Region>& region = {}) {
  const ImageInfo result = backend.engine().describe(node);
  return backend.render(node, {.region = region.value_or(result.bounds), .format = result.format}, tile);
}

}  // namespace

TEST_CASE("label numbers objects by their first pixels", "[label]") {
  const Backend backend = GENERATE(from_range(backends()));
  const std::int64_t tile = GENERATE(0, 2);
  const Image mask = drawn({"..5.1.1.9",  //
                            "1.7.111..",  //
                            ".1......1",  //
                            "...11.111"});
  const auto labels = [&](const std::vector<Argument>& arguments) {
    return values(rendered(backend, applied(mask, "label", arguments), tile));
  };
  CHECK(labels({}) == values(drawn({"..1.2.2.3", "4.1.222..", ".5......6", "...77.666"})));
  CHECK(labels({{"min-size", 3}}) == values(drawn({"....1.1..", "....111..", "........2", "......222"})));
  for (const int connectivity : {2, 3}) {
    CHECK(labels({{"connectivity", connectivity}}) ==
          values(drawn({"..1.2.2.3", "1.1.222..", ".1......4", "...55.444"})));
  }
}

TEST_CASE("a spiral is one object, and so is the gap between its turns", "[label]") {
  const Backend backend = GENERATE(from_range(backends()));
  const std::int64_t tile = GENERATE(0, 24);
  constexpr std::int64_t side = 71;
  for (const bool line : {true, false}) {
    const Image mask = make_image({0, 0, 0, side, side, 1}, mask_bytes,
                                  [&](auto x, auto y, auto, int) { return is_on_spiral(x, y, side) == line ? 1 : 0; });
    CHECK(values(rendered(backend, applied(mask, "label"), tile)) == values(mask));
    // Every turn lies open to the border.
    CHECK(values(rendered(backend, applied(mask, "fill-holes"), tile)) == values(mask));
  }
}

TEST_CASE("the cells of a checkerboard touch only at their edges", "[label]") {
  const Backend backend = GENERATE(from_range(backends()));
  const std::int64_t tile = GENERATE(0, 23);
  const Region bounds = GENERATE(Region{0, 0, 0, 67, 13, 1}, Region{0, 0, 0, 35, 7, 9});
  const Image board = make_image(bounds, mask_bytes, [](auto x, auto y, auto z, int) { return (x + y + z + 1) % 2; });
  std::vector<float> counted = values(board);
  float count = 0;
  for (float& cell : counted) cell = cell == 0 ? 0 : ++count;
  CHECK(values(rendered(backend, applied(board, "label"), tile)) == counted);
  CHECK(values(rendered(backend, applied(board, "label", {{"connectivity", 2}}), tile)) == values(board));
}

TEST_CASE("label agrees with a flood on noise, in any slabs and for any region", "[label]") {
  const Backend backend = GENERATE(from_range(backends()));
  const auto [bounds, connectivity, share] = GENERATE(table<Region, int, double>({{{-40, 7, 0, 97, 31, 1}, 1, 0.58},
                                                                                  {{3, -9, 2, 64, 30, 1}, 2, 0.4},
                                                                                  {{-5, 2, -3, 37, 9, 14}, 1, 0.32},
                                                                                  {{0, 0, 0, 33, 8, 13}, 2, 0.14},
                                                                                  {{0, 0, 0, 66, 7, 12}, 3, 0.1},
                                                                                  {{0, 0, 0, 1, 5, 17}, 2, 0.4}}));
  const Image mask = speckled(bounds, share);
  CAPTURE(to_string(bounds), connectivity);
  for (const auto& [tile, least_size] : {std::pair{0, 0}, {0, 5}, {4, 5}, {30, 0}, {36, 5}}) {
    CAPTURE(tile, least_size);
    const Node node = applied(mask, "label", {{"connectivity", connectivity}, {"min-size", least_size}});
    const Image whole = rendered(backend, node, tile);
    CHECK(values(whole) == flooded(mask, connectivity, least_size));
    const Region part = intersection(bounds, {bounds.x + bounds.width / 2, bounds.y + 3, bounds.back() - 5, 9, 4, 5});
    CHECK(values(rendered(backend, node, tile, part)) == values(rendered(cpu(), Graph{}.source(whole), 0, part)));
  }
}

TEST_CASE("label counts more runs than one work-group sums", "[label]") {
  const Backend backend = GENERATE(from_range(backends()));
  const Image mask = speckled({0, 0, 0, 161, 400, 1}, 0.5);
  CHECK(values(rendered(backend, applied(mask, "label"))) == flooded(mask, 1));
}

TEST_CASE("fill-holes fills the background that does not reach the border", "[label]") {
  const Backend backend = GENERATE(from_range(backends()));
  const std::int64_t tile = GENERATE(0, 2);
  const Image rings = drawn({"111..7..1.1",  //
                             "1.1.7.7.1.1",  //
                             "111..7..111"});
  CHECK(values(rendered(backend, applied(rings, "fill-holes"), tile)) ==
        values(drawn({"111..1..1.1", "111.111.1.1", "111..1..111"})));
  CHECK(values(rendered(backend, applied(rings, "fill-holes", {{"connectivity", 2}}), tile)) ==
        values(drawn({"111..1..1.1", "111.1.1.1.1", "111..1..111"})));

  // Seven tunnels in a block: one opens on each of its sides, and only the last is closed.
  const Region block{-3, 1, 2, 34, 7, 8};
  const std::vector<Region> open{{-3, 2, 3, 3, 1, 1}, {28, 2, 3, 3, 1, 1}, {4, 1, 4, 1, 4, 1},
                                 {6, 4, 4, 1, 4, 1},  {8, 3, 2, 1, 1, 7},  {10, 3, 3, 1, 1, 7}};
  const auto without = [&](const std::vector<Region>& tunnels) {
    return make_image(block, mask_bytes, [&](auto x, auto y, auto z, int) {
      return std::ranges::none_of(tunnels, [&](const Region& tunnel) { return tunnel.contains({x, y, z, 1, 1, 1}); });
    });
  };
  std::vector<Region> all = open;
  all.push_back({12, 2, 5, 18, 5, 4});
  CHECK(values(rendered(backend, applied(without(all), "fill-holes"), tile)) == values(without(open)));
}

TEST_CASE("label takes any voxel that is not zero for an object", "[label]") {
  const Backend backend = GENERATE(from_range(backends()));
  const std::vector<double> samples{NAN, 0, -1, -0.0, HUGE_VAL, 0, 1e-30};
  const Image data = make_image({0, 0, 0, 7, 1, 1}, scalar_data, [&](auto x, auto, auto, int) { return samples[x]; });
  CHECK(values(rendered(backend, applied(data, "label"))) == std::vector<float>{1, 0, 2, 0, 3, 0, 4});

  // Blue, opaque black, red, transparent white and faint green.
  const std::vector<std::array<float, 4>> pixels{
      {0, 0, 1, 1}, {0, 0, 0, 1}, {1, 0, 0, 1}, {1, 1, 1, 0}, {0, 1, 0, 0.1f}};
  const Image picture = make_image({0, 0, 0, 5, 1, 1}, rgba, [&](auto x, auto, auto, int c) { return pixels[x][c]; });
  CHECK(values(rendered(backend, applied(picture, "label"))) == std::vector<float>{1, 0, 2, 0, 3});
}

TEST_CASE("labels are 32-bit data on the input's grid", "[label]") {
  const Image scan{{{1, 2, 3, 4, 5, 6}, mask_bytes, {.spacing = {{0.5, 0.5, 2}}}}};
  const ImageInfo labels = cpu().engine().describe(applied(scan, "label"));
  CHECK(labels.bounds == scan.info().bounds);
  CHECK(labels.format == Format{.colours = 1, .light = Light::data, .type = SampleType::u32});
  CHECK(labels.metadata.labels);
  CHECK(labels.metadata.spacing == scan.info().metadata.spacing);
  CHECK_FALSE(cpu().engine().describe(applied(scan, "label").then("fill-holes")).metadata.labels);

  CHECK_THROWS_WITH(cpu().engine().describe(Graph{}.add("color").then("label")),
                    Catch::Matchers::Contains("unbounded"));
}

}  // namespace kiln::test
