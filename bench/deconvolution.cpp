// Richardson-Lucy on a scan of blobs. peers/deconvolution.py has the same for SciPy and CuPy.

#include "bench/bench.hpp"
#include "bench/blobs.hpp"
#include "bench/check.hpp"

#include <cmath>

namespace kiln::bench {
namespace {

/// A beam that widens away from its focus, and leans. So it is no outer product, and is not symmetric.
Image leaning_beam(int side) {
  Image psf{{{0, 0, 0, side, side, side}, voxels}};
  auto* weight = reinterpret_cast<float*>(psf.pixels().data);
  for (int z = -side / 2; z <= side / 2; ++z) {
    const double variance = 2 + z * z / 8.0, lean = z * z / 100.0;
    for (int y = -side / 2; y <= side / 2; ++y) {
      for (int x = -side / 2; x <= side / 2; ++x) {
        *weight++ = static_cast<float>(std::exp(-((x - lean) * (x - lean) + y * y) / (2 * variance)) / variance);
      }
    }
  }
  return psf;
}

void time_deconvolution(Bench& bench) {
  const std::string name = "measuring: deconvolve, 10 iterations of 31^3";
  if (!bench.was_asked_for("measuring") || !bench.wants(name)) return;
  const Image scan = blobs(), psf = leaning_beam(31);
  const auto deconvolved = [&](const Node& in) { return in.then("deconvolve", {{"aux", in.graph().source(psf)}}); };
  Work work = chain_of(name, scan, deconvolved);

  // Every voxel of the result depends on most of the scan, so the baseline CPU code computes them all, once.
  std::optional<Image> expected;
  work.reference = [&](const ConstPixels& /*input*/, std::int64_t x, std::int64_t y, std::int64_t z) {
    if (!expected)
      expected = Engine{{.device = "cpu", .simd = Simd::baseline}}.render(deconvolved(Graph{}.source(scan)));
    return Exact{*clamped_pixel(expected->pixels(), x, y, z)};
  };
  work.prints_preparation = true;
  bench.time(work);
}

const RegisterSuite deconvolution{time_deconvolution};

}  // namespace
}  // namespace kiln::bench
