#include "bench/check.hpp"

#include <fmt/format.h>

#include <algorithm>
#include <cmath>

namespace kiln::bench {
namespace {

/// Few pixels are looked at where each is worked out from a definition.
std::vector<Region> windows_on(const Region& all, bool small) {
  const Region size = intersection(all, {all.x, all.y, all.z, small ? 3 : 200, small ? 2 : 100, small ? 2 : 3});
  std::vector<Region> windows;
  for (const int halves : {0, 1, 2}) {
    Region& window = windows.emplace_back(size);
    window.x += (all.width - size.width) * halves / 2;
    window.y += (all.height - size.height) * halves / 2;
    window.z += (all.depth - size.depth) * halves / 2;
  }
  return windows;
}

Image from_definition(const Work& work, const Image& input, const ImageInfo& window) {
  Image exact{window};
  auto* sample = reinterpret_cast<float*>(exact.pixels().data);
  const Region& part = window.bounds;
  for (std::int64_t i = 0; i < part.pixels(); ++i) {
    const Exact pixel = work.reference(input.pixels(), part.x + i % part.width, part.y + i / part.width % part.height,
                                       part.z + i / part.width / part.height);
    sample = std::copy_n(pixel.begin(), window.format.channels(), sample);
  }
  return exact;
}

/// It is infinite where there is a NaN.
double largest_error(const Image& found, const Image& wanted) {
  const auto* a = reinterpret_cast<const float*>(found.pixels().data);
  const auto* b = reinterpret_cast<const float*>(wanted.pixels().data);
  double worst = 0;
  for (std::int64_t i = 0; i < found.info().bounds.pixels() * found.info().format.channels(); ++i) {
    const double error = std::abs(a[i] - b[i]) / std::max(1.0f, std::abs(b[i]));
    if (!(error <= worst)) worst = std::isnan(error) ? HUGE_VAL : error;
  }
  return worst;
}

}  // namespace

void check_result(const Work& work, const std::optional<Image>& input, std::size_t level, Engine& engine,
                  const Node& result) {
  const Format stored = work.result_format.value_or(work.input_format);
  const Format floats = stored.working(stored.light, stored.alpha);
  const double tolerance = stored.type == SampleType::u8 ? 1.01 / 255 : work.tolerance;

  Engine baseline{{.device = "cpu", .simd = Simd::baseline}};
  const Graph graph;
  Node expected = work.build(graph, input ? std::optional{graph.source(*input)} : std::nullopt);
  if (level > 0 && !work.reference)
    expected = graph.source(baseline.render_levels(expected, {.format = stored})[level]);

  for (const Region& window : windows_on(engine.describe(result).bounds, work.reference != nullptr)) {
    const RenderOptions options{.region = window, .format = floats};
    const Image found = engine.render(result, options);
    const Image wanted = work.reference
                             ? from_definition(work, *input, found.info())
                             : baseline.render(graph.source(baseline.render(expected, {window, stored})), options);
    const double error = largest_error(found, wanted);
    if (error > tolerance) throw Error(fmt::format("{}: the result is wrong by {}", work.name, error));
  }
}

const float* clamped_pixel(const ConstPixels& floats, std::int64_t x, std::int64_t y, std::int64_t z) {
  const Region& all = floats.region;
  return reinterpret_cast<const float*>(floats.at(std::clamp(x, all.x, all.right() - 1),
                                                  std::clamp(y, all.y, all.bottom() - 1),
                                                  std::clamp(z, all.z, all.back() - 1)));
}

}  // namespace kiln::bench
