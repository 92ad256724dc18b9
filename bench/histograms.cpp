// Ops that go by a histogram, on the scan of blobs. The peers are in peers/{cpu,gpu}_*_histograms.py.

#include "bench/bench.hpp"
#include "bench/blobs.hpp"

#include <fmt/format.h>

#include <algorithm>

namespace kiln::bench {
namespace {

/// As a camera counts it, so that most voxels share a hundred or so of the 65536 values.
Image in_camera_counts(const Image& scan) {
  constexpr float counts_per_unit = 4096;
  Image counts{{scan.info().bounds, {.colours = 1, .light = Light::data, .type = SampleType::u16}}};
  const auto* const samples = reinterpret_cast<const float*>(scan.pixels().data);
  std::transform(samples, samples + scan.info().bounds.pixels(), reinterpret_cast<std::uint16_t*>(counts.pixels().data),
                 [](float sample) { return static_cast<std::uint16_t>(sample * counts_per_unit); });
  return counts;
}

void time_histograms(Bench& bench) {
  if (!bench.was_asked_for("measuring")) return;
  const Format mask{.colours = 1, .light = Light::data, .type = SampleType::u8};
  const Format shown{.colours = 1, .light = Light::encoded};
  const Image floats = blobs(), counts = in_camera_counts(floats);
  for (const Image& scan : {counts, floats}) {
    const auto time = [&](const std::string& name, const char* op, const std::vector<Argument>& arguments,
                          const Format& result) {
      Work work = chain_of(fmt::format("measuring: {}, {}", name, to_string(scan.info().format.type)), scan,
                           [&](const Node& in) { return in.then(op, arguments); });
      work.result_format = result;
      bench.time(work);
    };
    for (const char* method : {"otsu", "li", "triangle"}) {
      time(fmt::format("threshold {}", method), "threshold", {{"method", method}}, mask);
    }
    time("window of percentiles", "window", {{"low-percentile", 1}, {"high-percentile", 99}}, shown);
    time("clahe", "clahe", {}, voxels);
  }
}

const RegisterSuite histograms{time_histograms};

}  // namespace
}  // namespace kiln::bench
