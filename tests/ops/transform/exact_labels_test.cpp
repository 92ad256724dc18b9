#include "tests/support/catch.hpp"
#include "tests/support/testing.hpp"

#include <algorithm>
#include <cstring>
#include <set>

namespace kiln::test {
namespace {

/// Taken for floats, these are a subnormal, a rounded integer, quiet and signalling NaNs, and minus zero.
constexpr std::array<std::uint32_t, 7> awkward_labels{1,          0x01000001, 0x7FC00001, 0xFFFFFFFF,
                                                      0x7F800001, 0x80000000, 0xFFFFFFFE};

constexpr Region label_bounds{0, 0, 0, 6, 4, 18};

std::uint32_t label_at(std::int64_t x, std::int64_t y, std::int64_t z) {
  return awkward_labels.at(static_cast<std::size_t>(x + 2 * y + 3 * z) % awkward_labels.size());
}

/// Labels, in which every channel of a voxel has the same one.
Node label_volume(const Format& format) {
  Image image{{label_bounds, format}};
  std::vector<std::uint32_t> samples;
  for (std::int64_t i = 0; i < label_bounds.pixels(); ++i) {
    samples.insert(samples.end(), format.channels(), label_at(i % 6, i / 6 % 4, i / 24));
  }
  std::memcpy(image.pixels().data, samples.data(), samples.size() * sizeof samples[0]);
  return Graph{}.source(image);
}

std::vector<std::uint32_t> labels_of(const Backend& backend, const Node& node, const Format& format) {
  CHECK(cpu().engine().describe(node).format == format);
  const Image image = backend.render(node, {.format = format});
  std::vector<std::uint32_t> samples(image.info().bounds.pixels() * format.channels());
  std::memcpy(samples.data(), image.pixels().data, samples.size() * sizeof samples[0]);
  return samples;
}

using LabelAt = std::function<std::uint32_t(std::int64_t x, std::int64_t y, std::int64_t z)>;

void check_labels(const Backend& backend, const Node& node, const Format& format, const LabelAt& expected_at) {
  CAPTURE(node.op());
  const Region bounds = cpu().engine().describe(node).bounds;
  std::vector<std::uint32_t> expected;
  for (std::int64_t z = bounds.z; z < bounds.back(); ++z) {
    for (std::int64_t y = bounds.y; y < bounds.bottom(); ++y) {
      for (std::int64_t x = bounds.x; x < bounds.right(); ++x) {
        expected.insert(expected.end(), format.channels(), expected_at(x, y, z));
      }
    }
  }
  CHECK(labels_of(backend, node, format) == expected);
}

Format label_format(bool is_signed) {
  return {.colours = is_signed ? 3 : 1, .light = Light::data, .type = is_signed ? SampleType::i32 : SampleType::u32};
}

}  // namespace

TEST_CASE("ops that move or pick samples keep 32-bit labels bit for bit", "[transform]") {
  const Backend backend = GENERATE(from_range(backends()));
  const Format format = label_format(GENERATE(false, true));
  CAPTURE(backend, to_string(format));
  const Node labels = label_volume(format);
  const auto check = [&](const Node& node, const LabelAt& expected) { check_labels(backend, node, format, expected); };

  check(labels.then("translate", {{"x", 3}, {"y", -1}}),
        [](auto x, auto y, auto z) { return label_at(x - 3, y + 1, z); });
  check(labels.then("reflect", {{"y", 1}}), [](auto x, auto y, auto z) { return label_at(-1 - x, y, z); });
  check(labels.then("rotate", {{"degrees", 90}, {"sampler", "cubic"}}),
        [](auto x, auto y, auto z) { return label_at(-1 - y, x, z); });
  check(labels.then("tile").then("crop", {{"width", 14}, {"height", 9}}),
        [](auto x, auto y, auto z) { return label_at(x % 6, y % 4, z); });
  check(labels.then("scale-ratio", {{"x", 2}, {"y", 3}, {"sampler", "nearest"}}),
        [](auto x, auto y, auto z) { return label_at(x / 2, y / 3, z); });
  check(labels.then("resize", {{"width", 2}, {"height", 8}, {"filter", "nearest"}}),
        [](auto x, auto y, auto z) { return label_at(3 * x + 1, y / 2, z); });
  check(labels.then("slice", {{"axis", "x"}, {"index", 2}}), [](auto x, auto y, auto) { return label_at(2, x, y); });
  check(labels.then("slice", {{"axis", "y"}, {"index", 1}}), [](auto x, auto y, auto) { return label_at(x, 1, y); });
  check(labels.then("slice", {{"axis", "z"}, {"index", 5}}), [](auto x, auto y, auto) { return label_at(x, y, 5); });

  // Under perspective there are the same labels, and zero around them.
  const Node leaning = labels.then("transform", {{"transform", "matrix(3,0,.02,0,3,0,0,0,1)"}, {"sampler", "nearest"}});
  const std::vector<std::uint32_t> seen = labels_of(backend, leaning, format);
  std::set<std::uint32_t> wanted{awkward_labels.begin(), awkward_labels.end()};
  wanted.insert(0);
  CHECK(std::set(seen.begin(), seen.end()) == wanted);
}

TEST_CASE("the greatest and the least of 32-bit labels are exact", "[transform]") {
  const Backend backend = GENERATE(from_range(backends()));
  const bool is_signed = GENERATE(false, true);
  CAPTURE(backend, is_signed);
  const Format format = label_format(is_signed);
  const auto check = [&](const char* mode, std::uint32_t expected) {
    // Every line along z holds all the labels.
    check_labels(backend, label_volume(format).then("project", {{"mode", mode}}), format,
                 [&](auto, auto, auto) { return expected; });
  };
  check("max", is_signed ? 0x7FC00001 : 0xFFFFFFFF);
  check("min", is_signed ? 0x80000000 : 1);
}

}  // namespace kiln::test
