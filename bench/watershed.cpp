// Floods the scan of blobs from its peaks. The peer is peers/cpu_skimage_watershed.py.

#include "bench/bench.hpp"
#include "bench/blobs.hpp"

#include <fmt/format.h>

namespace kiln::bench {
namespace {

/// The benchmark keeps one input on the device, so this has the scan in one channel and the markers in another.
Image blobs_with_markers() {
  const Node scan = Graph{}.source(blobs());
  const Node markers = scan.then("local-maxima", {{"size", "9"}, {"above", blobs_threshold}}).then("label");
  return Engine{{.device = "cpu"}}.render(scan.then("expression", {{"formula", "in; aux"}, {"aux", markers}}),
                                          {.format = Format{.colours = 2, .light = Light::data}});
}

void time_watershed(Bench& bench) {
  const std::string within_blobs = "measuring: watershed, within the blobs",
                    everywhere = "measuring: watershed, no mask";
  if (!bench.was_asked_for("measuring") || !(bench.wants(within_blobs) || bench.wants(everywhere))) return;
  const Image input = blobs_with_markers();
  for (const std::string& name : {within_blobs, everywhere}) {
    Work work = chain_of(name, input, [&](const Node& in) {
      const auto computed = [&](const std::string& formula) { return in.then("expression", {{"formula", formula}}); };
      Node labels = computed("-in[0]").then("watershed", {{"aux", computed("in[1]")}});
      if (name == within_blobs) labels.set({"mask", computed(fmt::format("in[0] > {}", blobs_threshold))});
      return labels;
    });
    work.result_format = Format{.colours = 1, .light = Light::data, .type = SampleType::u32};
    work.tolerance = 0;
    bench.time(work);
  }
}

const RegisterSuite watershed{time_watershed};

}  // namespace
}  // namespace kiln::bench
