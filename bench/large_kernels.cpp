// Convolutions that kiln computes by FFT. peers/large_kernels.py has the same for SciPy and CuPy.

#include "bench/core_ops.hpp"

#include <fmt/format.h>

namespace kiln::bench {
namespace {

void time_large_kernels(Bench& bench) {
  const Region scan{0, 0, 0, 512, 512, 256};
  for (const int side : {15, 31, 63}) {
    Work work = cube_convolution(fmt::format("large kernel {}^3", side), scan, side);
    work.tolerance = 1e-5;
    work.multiply_adds = 0;  // Those of the direct sum set no limit here.
    bench.time(work);
  }
}

const RegisterSuite large_kernels{time_large_kernels};

}  // namespace
}  // namespace kiln::bench
