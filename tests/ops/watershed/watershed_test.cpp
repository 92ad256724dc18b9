#include "tests/support/catch.hpp"

#include "tests/support/testing.hpp"

#include <algorithm>
#include <cmath>
#include <cstring>
#include <numeric>
#include <queue>
#include <random>

namespace kiln::test {
namespace {

using Labels = std::vector<std::uint32_t>;
using Heights = std::vector<float>;

/// An image of data whose samples are given, with x changing fastest.
template <class Sample>
Image image_of(const Region& bounds, SampleType type, const std::vector<Sample>& samples, Metadata metadata = {}) {
  REQUIRE(std::ssize(samples) == bounds.pixels());
  Image image{{bounds, {.colours = 1, .light = Light::data, .type = type}, std::move(metadata)}};
  std::memcpy(image.pixels().data, samples.data(), samples.size() * sizeof(Sample));
  return image;
}

Labels labels_in(const Image& image) {
  REQUIRE(image.info().format.type == SampleType::u32);
  const auto* first = reinterpret_cast<const std::uint32_t*>(image.pixels().data);
  return {first, first + image.info().bounds.pixels()};
}

Node watershed_of(const Image& surface, const Image& markers, int connectivity = 1) {
  const Graph graph;
  return graph.source(surface).then("watershed", {{"aux", graph.source(markers)}, {"connectivity", connectivity}});
}

Node watershed_of(const Region& bounds, const Heights& heights, const Labels& markers, int connectivity = 1) {
  return watershed_of(image_of(bounds, SampleType::f32, heights), image_of(bounds, SampleType::u32, markers),
                      connectivity);
}

Labels flooded(const Backend& backend, const Node& node, std::int64_t tile = 0) {
  return labels_in(backend.render(node, {.format = backend.engine().describe(node).format}, tile));
}

Region row_of(std::size_t width) { return {.width = static_cast<std::int64_t>(width), .height = 1}; }

Labels flooded_row(const Backend& backend, const Heights& heights, const Labels& markers) {
  return flooded(backend, watershed_of(row_of(heights.size()), heights, markers));
}

/// The textbook's flood, with a priority queue. It does not settle ties.
Labels priority_flood(const Region& bounds, const Heights& heights, Labels labels, int connectivity) {
  using Entry = std::pair<float, std::int64_t>;
  std::priority_queue<Entry, std::vector<Entry>, std::greater<>> queue;
  for (std::int64_t i = 0; i < bounds.pixels(); ++i) {
    if (std::isnan(heights[i])) labels[i] = 0;
    if (labels[i] != 0) queue.emplace(heights[i], i);
  }
  const Region all{0, 0, 0, bounds.width, bounds.height, bounds.depth};
  while (!queue.empty()) {
    const std::int64_t from = queue.top().second;
    queue.pop();
    for (int k = 0; k < 27; ++k) {
      const int dx = k % 3 - 1, dy = k / 3 % 3 - 1, dz = k / 9 - 1;
      const Region at{from % all.width + dx, from / all.width % all.height + dy, from / all.width / all.height + dz, 1,
                      1};
      if (dx * dx + dy * dy + dz * dz > connectivity || !all.contains(at)) continue;
      const std::int64_t to = (at.z * all.height + at.y) * all.width + at.x;
      if (labels[to] != 0 || std::isnan(heights[to])) continue;
      labels[to] = labels[from];
      queue.emplace(heights[to], to);
    }
  }
  return labels;
}

/// About one voxel in `rarity` has a label, which is too large for a float.
Labels scattered_markers(const Region& bounds, unsigned rarity, std::mt19937& random) {
  Labels markers(bounds.pixels());
  std::ranges::generate(markers, [&] { return random() % rarity == 0 ? random() | 0x4000'0001 : 0; });
  return markers;
}

/// The pixels of a corridor that winds into the middle of a square, in order. The side is odd.
std::vector<std::int64_t> spiral_in(std::int64_t side) {
  const std::array<std::int64_t, 4> steps{1, side, -1, -side};
  std::vector<std::int64_t> corridor{0};
  for (std::int64_t leg = 0, length = side - 1; length > 0; ++leg) {
    for (std::int64_t i = 0; i < length; ++i) corridor.push_back(corridor.back() + steps.at(leg % 4));
    if (leg > 0 && leg % 2 == 0) length -= 2;
  }
  return corridor;
}

}  // namespace

TEST_CASE("watershed gives known answers on a row", "[watershed]") {
  const Backend backend = GENERATE(from_range(backends()));
  constexpr float infinity = HUGE_VALF;
  // The top of a ridge goes to the side that rises to it first.
  CHECK(flooded_row(backend, {0, 3, 9, 2, 1}, {1, 0, 0, 0, 2}) == Labels{1, 1, 2, 2, 2});
  // A basin without a marker goes to the water that comes over its lowest pass.
  CHECK(flooded_row(backend, {0, 5, 1, 2, 3, 6, -1}, {1, 0, 0, 0, 0, 0, 2}) == Labels{1, 1, 1, 1, 1, 2, 2});
  // Its shore need not: the 1 is the lowest neighbour of the 9, but is under water only after the 4.
  CHECK(flooded_row(backend, {0, 5, 1, 9, 4, 2}, {1, 0, 0, 0, 0, 2}) == Labels{1, 1, 1, 2, 2, 2});
  // A marker on a slope begins to flood at its own height, and is a dam until then.
  CHECK(flooded_row(backend, {0, 1, 2, 7, 3, 4}, {1, 0, 0, 2, 0, 0}) == Labels{1, 1, 1, 2, 2, 2});
  // Water does not pass NaN, and a marker on it does not count.
  CHECK(flooded_row(backend, {1, 2, NAN, 0, NAN, 3}, {4, 0, 0, 0, 5, 0}) == Labels{4, 4, 0, 0, 0, 0});
  CHECK(flooded_row(backend, {-infinity, 1, infinity, infinity}, {0, 3, 0, 0}) == Labels{3, 3, 3, 3});
  CHECK(flooded_row(backend, {3, 1, 2}, {0, 0, 0}) == Labels{0, 0, 0});
  CHECK(flooded_row(backend, {3}, {0xffff'ffff}) == Labels{0xffff'ffff});
  CHECK(flooded_row(backend, {3}, {0}) == Labels{0});
}

TEST_CASE("watershed splits a plateau by the distance from where water enters it", "[watershed]") {
  const Backend backend = GENERATE(from_range(backends()));
  CHECK(flooded_row(backend, {0, -0.0f, -0.0f, -0.0f, 0, 0}, {1, 0, 0, 0, 0, 2}) == Labels{1, 1, 1, 2, 2, 2});
  CHECK(flooded_row(backend, {0, 1, 2, 5, 5, 5, 5, 3}, {1, 0, 0, 0, 0, 0, 0, 2}) == Labels{1, 1, 1, 1, 1, 2, 2, 2});
  // So it does with a basin that fills from two passes at once.
  CHECK(flooded_row(backend, {0, 5, 1, 2, 3, 4, 5, 0}, {1, 0, 0, 0, 0, 0, 0, 2}) == Labels{1, 1, 1, 1, 2, 2, 2, 2});

  // The fronts in this box grow wider than one work-group takes.
  const Region box{-3, 2, 1, 40, 30, 20};
  Labels markers(box.pixels()), halves(box.pixels());
  const std::int64_t middle_row = (10 * box.height + 15) * box.width;
  markers[middle_row + 4] = 1;
  markers[middle_row + 29] = 2;
  for (std::int64_t i = 0; i < box.pixels(); ++i) halves[i] = i % box.width <= 16 ? 1 : 2;
  CHECK(flooded(backend, watershed_of(box, Heights(box.pixels(), 7), markers)) == halves);
}

TEST_CASE("watershed follows a spiral", "[watershed]") {
  const Backend backend = GENERATE(from_range(backends()));
  constexpr std::int64_t side = 63;
  const Region square{.width = side, .height = side};
  std::vector<std::int64_t> corridor = spiral_in(side);
  corridor.resize(corridor.size() / 2 * 2);
  const std::size_t length = corridor.size();
  // The floor is flat, or a chain of ever deeper basins whose passes fall away from the inner end.
  const bool is_flat = GENERATE(true, false);
  Heights heights(square.pixels(), NAN);
  Labels markers(square.pixels()), expected(square.pixels());
  for (std::size_t i = 0; i < length; ++i) {
    heights[corridor[i]] = is_flat ? 0 : static_cast<float>(i + i % 2 * 4);
    expected[corridor[i]] = i < (is_flat ? length / 2 : length - 1) ? 1 : 2;
  }
  markers[corridor.front()] = 1;
  markers[corridor.back()] = 2;
  CHECK(flooded(backend, watershed_of(square, heights, markers)) == expected);
}

TEST_CASE("watershed equals a priority flood where all heights differ", "[watershed]") {
  const Backend backend = GENERATE(from_range(backends()));
  const Region bounds = GENERATE(Region{-5, 3, 0, 141, 9, 1}, Region{2, -1, 4, 13, 11, 9}, Region{0, 0, 0, 1, 14, 19});
  const int connectivity = GENERATE(1, 2, 3);
  CAPTURE(to_string(bounds), connectivity);
  std::mt19937 random{static_cast<unsigned>(connectivity)};
  Heights heights(bounds.pixels());
  std::iota(heights.begin(), heights.end(), -100.0f);
  std::generate_n(heights.begin(), heights.size() / 4, [] { return NAN; });
  std::ranges::shuffle(heights, random);
  const Labels markers = scattered_markers(bounds, 60, random);
  CHECK(flooded(backend, watershed_of(bounds, heights, markers, connectivity)) ==
        priority_flood(bounds, heights, markers, connectivity));
}

TEST_CASE("watershed settles ties alike on every device and at any tile size", "[watershed]") {
  const Region bounds{1, -2, 0, 33, 21, 10};
  const int connectivity = GENERATE(1, 3);
  std::mt19937 random{7};
  Heights heights(bounds.pixels());
  std::ranges::generate(heights, [&] { return static_cast<float>(random() % 4); });
  const Node node = watershed_of(bounds, heights, scattered_markers(bounds, 200, random), connectivity);
  const Labels expected = flooded(cpu(), node);
  CHECK(std::ranges::count(expected, 0) == 0);
  for (const Backend& backend : backends()) {
    CAPTURE(backend);
    CHECK(flooded(backend, node, 8) == expected);
  }
}

TEST_CASE("watershed stays within its mask", "[watershed]") {
  const Backend backend = GENERATE(from_range(backends()));
  const Region row = row_of(7);
  const Node node = watershed_of(row, {0, 1, 2, 3, 4, 5, 6}, {1, 0, 2, 0, 3, 0, 0});
  node.set({"mask", node.graph().source(image_of(row, SampleType::f32, Heights{1, -2, 0, 0.1f, 1, 0, 1}))});
  CHECK(flooded(backend, node) == Labels{1, 1, 0, 3, 3, 0, 0});
}

TEST_CASE("watershed takes exact labels from markers of any type", "[watershed]") {
  const Region row = row_of(3);
  const Image surface = image_of(row, SampleType::f32, Heights{1, 2, 3});
  const auto from = [&](const Image& markers, const Backend& backend = cpu()) {
    return flooded(backend, watershed_of(surface, markers));
  };
  for (const Backend& backend : {cpu(), backends().back()}) {
    CHECK(from(image_of<std::int32_t>(row, SampleType::i32, {0x7fff'ffff, -4, 16'777'217}), backend) ==
          Labels{0x7fff'ffff, 0x7fff'ffff, 16'777'217});
    CHECK(from(image_of<float>(row, SampleType::f32, {2.9f, NAN, -3}), backend) == Labels{3, 3, 3});
  }
  CHECK(from(image_of<double>(row, SampleType::f64, {4'000'000'001, -1, 5})) ==
        Labels{4'000'000'001, 4'000'000'001, 5});
  CHECK(from(image_of<std::uint16_t>(row, SampleType::u16, {65535, 0, 1})) == Labels{65535, 65535, 1});
  CHECK(from(make_image(row, Format::grey8(), [](auto x, auto...) { return x * 7 / 255.0; })) == Labels{7, 7, 14});
}

TEST_CASE("watershed makes labels on the grid of its input, and refuses other grids", "[watershed]") {
  const Region box{0, 0, 0, 2, 2, 2};
  const auto ones = [](const Region& bounds, double step) {
    return image_of(bounds, SampleType::f32, Heights(bounds.pixels(), 1), {.spacing = {{1, 1, step}}});
  };
  const auto describe = [](const Node& node) { return cpu().engine().describe(node); };
  const ImageInfo labels = describe(watershed_of(ones(box, 2), ones(box.grown(1, 1, 1), 2)));
  CHECK(labels.bounds == box);
  CHECK(labels.metadata.labels);
  CHECK(labels.metadata.spacing == std::array{1.0, 1.0, 2.0});

  CHECK_THROWS_WITH(describe(watershed_of(ones(box, 2), ones(box, 3))), Mentions("spacing"));
  CHECK_THROWS_WITH(describe(watershed_of(ones(box, 2), ones({0, 0, 0, 2, 2, 1}, 2))), Mentions("does not cover"));
  CHECK_THROWS_WITH(describe(watershed_of(ones({0, 0, 0, 2, 2, 1}, 2), ones(box, 2))), Mentions("aux is a volume"));
  CHECK_THROWS_WITH(describe(watershed_of(ones(box, 2), random_image(box, rgb))), Mentions("3 channels"));
  CHECK_THROWS_WITH(describe(watershed_of(random_image(box, {.colours = 2, .light = Light::data}), ones(box, 2))),
                    Mentions("2 channels"));
  const Node masked = watershed_of(ones(box, 2), ones(box, 2));
  masked.set({"mask", masked.graph().source(ones({1, 0, 0, 2, 2, 2}, 2))});
  CHECK_THROWS_WITH(describe(masked), Mentions("mask (2x2x2 at 1,0,0) does not cover"));
}

}  // namespace kiln::test
