// Connected components of blobs, and of noise, which has the most to join. The peers are in peers/components.py.

#include "bench/blobs.hpp"

#include "bench/bench.hpp"

namespace kiln::bench {
namespace {

/// About the share of voxels at which the objects of noise grow together into one.
constexpr std::uint32_t speckles_in_256 = 80;

Image speckles() {
  Image mask{{blobs_bounds, {.colours = 1, .light = Light::data, .type = SampleType::u8}}};
  auto* const samples = reinterpret_cast<std::uint8_t*>(mask.pixels().data);
  for (std::uint32_t i = 0; i < blobs_bounds.pixels(); ++i) {
    std::uint32_t hash = i * 0x9e3779b1U;
    hash = (hash ^ hash >> 15U) * 0x85ebca77U;
    hash = (hash ^ hash >> 13U) * 0xc2b2ae3dU;
    samples[i] = hash >> 24U < speckles_in_256 ? 1 : 0;
  }
  return mask;
}

void time_components(Bench& bench) {
  if (!bench.was_asked_for("measuring")) return;
  const auto time = [&](const std::string& name, const std::function<Image()>& mask, const std::string& op,
                        int connectivity) {
    if (!bench.wants(name)) return;
    Work work = chain_of(name, mask(), [&](const Node& in) { return in.then(op, {{"connectivity", connectivity}}); });
    work.result_format = op == "label" ? Format{.colours = 1, .light = Light::data, .type = SampleType::u32} : voxels;
    work.tolerance = 0;
    bench.time(work);
  };
  const auto of_blobs = [] { return blobs_mask(); };
  time("measuring: label, blobs", of_blobs, "label", 1);
  time("measuring: label, blobs, 26 neighbours", of_blobs, "label", 3);
  time("measuring: label, noise", speckles, "label", 1);
  time("measuring: fill-holes, blobs", of_blobs, "fill-holes", 1);
}

const RegisterSuite components{time_components};

}  // namespace
}  // namespace kiln::bench
