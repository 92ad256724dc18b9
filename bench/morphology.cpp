// Distances, local maxima and morphology on a scan of blobs. The peers are in peers/morphology.py.

#include "bench/bench.hpp"
#include "bench/blobs.hpp"

#include <fmt/format.h>

#include <cstring>

namespace kiln::bench {
namespace {

/// A mask whose only zero is in a corner, so that no search for the nearest ends early.
Image mask_with_one_zero() {
  Image mask{{blobs_bounds, {.colours = 1, .light = Light::data, .type = SampleType::u8}}};
  std::memset(mask.pixels().data, 1, blobs_bounds.pixels());
  *mask.pixels().data = std::byte{0};
  return mask;
}

void time_morphology(Bench& bench) {
  if (!bench.was_asked_for("measuring")) return;
  const auto time = [&](const std::string& op, const std::string& variant, const std::function<Image()>& input,
                        const std::vector<Argument>& arguments) {
    const std::string name = fmt::format("measuring: {}, {}", op, variant);
    if (!bench.wants(name)) return;
    Work work = chain_of(name, input(), [&](const Node& in) { return in.then(op, arguments); });
    work.result_format = voxels;
    bench.time(work);
  };
  std::optional<Image> scan;
  const auto shared_scan = [&] { return scan ? *scan : scan.emplace(blobs()); };

  time("distance", "blobs", [] { return blobs_mask(); }, {});
  time("distance", "one zero", mask_with_one_zero, {});
  time("local-maxima", "9^3", shared_scan, {{"size", "9"}, {"above", blobs_threshold}});
  for (const auto& [op, side] : {std::pair{"open", 5}, {"close", 5}, {"top-hat", 25}, {"top-hat", 51}}) {
    time(op, fmt::format("{}^3", side), shared_scan, {{"size", std::to_string(side)}});
  }
}

const RegisterSuite morphology{time_morphology};

}  // namespace
}  // namespace kiln::bench
