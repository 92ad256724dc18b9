#include "tests/support/catch.hpp"
#include "tests/support/exact_labels.hpp"

#include <cmath>
#include <numeric>
#include <set>

namespace kiln::test {
namespace {

using Bytes = std::array<std::uint8_t, 4>;

std::vector<Bytes> colours_of(const Backend& backend, const Image& labels,
                              const std::vector<Argument>& arguments = {}) {
  const Image image =
      backend.render(Graph{}.source(labels).then("label-colors", arguments), {.format = Format::rgba8()});
  const auto* first = reinterpret_cast<const Bytes*>(image.pixels().data);
  return {first, first + image.info().bounds.pixels()};
}

TEST_CASE("close labels get colours that are far apart, on every device alike", "[label-colors]") {
  const Backend backend = GENERATE(from_range(backends()));
  const std::uint32_t first = GENERATE(1U, 0x7f800000U, 0xfffff000U);
  CAPTURE(backend, first);
  std::vector<std::uint32_t> labels(1000);
  std::iota(labels.begin(), labels.end(), first);
  const Image image = exact_label_image({0, 0, 0, 10, 10, 10}, labels);
  const std::vector<Bytes> colours = colours_of(backend, image);

  CHECK(colours == colours_of(cpu(), image));
  CHECK(std::set(colours.begin(), colours.end()).size() == colours.size());
  double closest = HUGE_VAL;
  int darkest = 255;
  for (std::size_t i = 2; i < colours.size(); ++i) {
    const Bytes& a = colours[i];
    for (const Bytes& b : {colours[i - 1], colours[i - 2]}) {
      closest = std::min(closest, std::hypot(a[0] - b[0], a[1] - b[1], a[2] - b[2]));
    }
    darkest = std::min<int>(darkest, std::max({a[0], a[1], a[2]}));
  }
  CHECK(closest > 60);
  CHECK(darkest > 127);
}

TEST_CASE("a label has one colour in every sample type, and 0 is the background", "[label-colors]") {
  const Region bounds{.width = 3, .height = 1};
  const Image labels = exact_label_image(bounds, {0, 1, 100});
  const std::vector<Bytes> colours = colours_of(cpu(), labels);
  CHECK(colours[0] == Bytes{0, 0, 0, 255});
  CHECK(colours_of(cpu(), labels, {{"background", "transparent"}}) == std::vector{Bytes{}, colours[1], colours[2]});

  Format format = exact_label_format;
  format.type = GENERATE(SampleType::u8, SampleType::i16, SampleType::i32, SampleType::f32, SampleType::f64);
  Image other{{bounds, format}};
  convert(labels.pixels(), other.pixels());
  CHECK(colours_of(cpu(), other) == colours);
  CHECK_THROWS_WITH(colours_of(cpu(), random_image(bounds, rgb)), Mentions("load labels=true"));
}

}  // namespace
}  // namespace kiln::test
