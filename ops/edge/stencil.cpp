#include "ops/edge/stencil.hpp"

#include "kernels/stencil.hpp"
#include "ops/edge/channel_pattern.hpp"

#include <kiln/engine/vectorised.hpp>

namespace kiln::edge {
namespace {

/// A pixel and its neighbours, by the compass.
template <class F>
struct Around {
  F nw, n, ne, w, centre, e, sw, s, se;

  F ring() const { return (nw + n + ne + e) + (se + s + sw + w); }
  F laplacian() const { return ring() - 8 * centre; }
  F rightward() const { return (ne - nw) + 2 * (e - w) + (se - sw); }
  F upward() const { return (nw - sw) + 2 * (n - s) + (ne - se); }

  F darkest_arc() const {
    const F corners = min(min(w + nw + n, n + ne + e), min(e + se + s, s + sw + w));
    return min(corners, min(min(nw + n + ne, ne + e + se), min(se + s + sw, sw + w + nw)));
  }

  F signed_step() const {
    // 8-bit images are full of Laplacians that are 0 but for rounding.
    constexpr float least_positive = 1e-5f;
    const F step = max(max(abs(n - centre), abs(s - centre)), max(abs(w - centre), abs(e - centre))) * 0.5f;
    return where(laplacian() >= least_positive, step, -step);
  }

  F zero_crossing() const {
    const F least = min(min(min(nw, n), min(ne, w)), min(min(e, sw), min(s, se)));
    return where(centre > 0 && least < 0, centre, 0);
  }

  static F length(const F& a, const F& b) { return sqrt(a * a + b * b); }

  F by(Rule rule) const {
    // clang-format off
    switch (rule) {
      case Rule::sobel:        return length(rightward(), upward());
      case Rule::prewitt:      return max(ring() - 2 * (centre + darkest_arc()), 0);
      case Rule::gradient:     return 4 * length(e - centre, s - centre);
      case Rule::roberts:      return 4 * length(se - centre, e - s);
      case Rule::differential: return 2 * length((e - s) + (se - centre), (s - e) + (se - centre));
      case Rule::laplace:      return laplacian();
      case Rule::rightward:    return rightward();
      case Rule::upward:       return upward();
      case Rule::across:       return abs(rightward());
      case Rule::along:        return abs(upward());
      case Rule::signed_step:  return signed_step();
      default:                 return zero_crossing();
    }
    // clang-format on
  }
};

}  // namespace

AreaLayout Stencil::layout() const {
  return {.inputs = {input_}, .outputs = {{bounds_, input_.format, input_.wire.metadata()}}, .work = 16};
}

void Stencil::process(Job& job) const {
  const ConstFloats& in = job.input();
  const Floats& out = job.output();
  const ChannelPattern is_alpha{out.channels, [&](int channel) { return channel == input_.format.colours; }};
  vectorised(job.simd(), [&]<class F>() {
    for (std::int64_t y = out.region.y; y < out.region.bottom(); ++y) {
      const float* from = in.at(out.region.x, y);
      float* to = out.row(y);
      for_each_vector<F>(out.row_floats(), [&](std::size_t i, std::size_t n) {
        const auto at = [&](int dx, int dy) { return F::load(from + i + dx * in.channels + dy * in.row_stride, n); };
        const Around<F> around{at(-1, -1), at(0, -1), at(1, -1), at(-1, 0), at(0, 0),
                               at(1, 0),   at(-1, 1), at(0, 1),  at(1, 1)};
        where(is_alpha.at<F>(i), around.centre, around.by(rule_) * factor_ + offset_).store(to + i, n);
      });
    }
  });
}

void Stencil::cl_process(ClJob& job) const {
  constexpr int rows = 8;
  const Region out = job.region();
  job.launch({.source = kernels::stencil,
              .kernel = "stencil",
              .defines = {{"ROWS", rows}, {"COLOURS", input_.format.colours}},
              .items = {out.width, (out.height + rows - 1) / rows, out.depth}},
             {static_cast<std::int32_t>(rule_), factor_, offset_});
}

}  // namespace kiln::edge
