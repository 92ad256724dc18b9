#pragma once

#include "bench/bench.hpp"

namespace kiln::bench {

/// The work that both the usual figures and the scaling figures are of, each with its reference.
Work blur(std::string name, const Region& bounds, const Format& format, double sigma);
Work six_point_ops(std::string name, const Region& bounds, const Format& format);
Work mip_chain(std::string name, const Region& bounds, const Format& format);
Work cube_convolution(std::string name, const Region& bounds, int side);
/// Arithmetic that waits for nothing, and so shows what the processors themselves can do.
Work multiply_adds(std::string name, const Bench& bench);

}  // namespace kiln::bench
