// Gaussian derivatives of a scan of blobs. peers/derivatives.py has the same for SciPy, scikit-image and CuPy.

#include "bench/bench.hpp"
#include "bench/blobs.hpp"

#include <kiln/engine/registry.hpp>

namespace kiln::bench {
namespace {

void time_derivatives(Bench& bench) {
  if (!bench.was_asked_for("measuring")) return;
  const auto time = [&](const std::string& op, const std::string& detail, const Argument& argument) {
    const std::string name = "measuring: " + op + ", " + detail;
    if (!bench.wants(name)) return;
    Work work = chain_of(name, blobs(), [&](const Node& in) { return in.then(op, {argument}); });
    work.tolerance = find_op(op).info.tolerance;
    bench.time(work);
  };
  time("gradient-magnitude", "sigma 2", {"std-dev", 2});
  time("laplacian", "sigma 2", {"std-dev", 2});
  time("ridges", "sigmas 1 2 3", {"std-devs", "1 2 3"});
}

const RegisterSuite derivatives{time_derivatives};

}  // namespace
}  // namespace kiln::bench
