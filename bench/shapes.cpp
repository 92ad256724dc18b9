// What an op that is written once costs: a remap and a stencil beside a copy, fused point ops, a reduction and an
// expression. Each runs on 4096x4096 floats on any device, and the reduction on a volume too.

#include "bench/bench.hpp"

#include <kiln/plugin.hpp>

#include <numbers>

namespace kiln::bench {
namespace {

struct Copy {
  static constexpr OpInfo info{.name = "bench:copy", .summary = "Reads and writes each pixel once."};

  template <class F>
  static F channel(F in) {
    return in;
  }
};

struct Whirl {
  static constexpr OpInfo info{.name = "bench:whirl", .summary = "Twists the picture about its middle."};

  template <class F>
  static Position<F> source(Position<F> to, Frame<F> frame) {
    const Position<F> offset = to - frame.middle;
    const F nearness = max(1 - length(offset) / frame.radius, 0);
    return frame.middle + rotated(offset, std::numbers::pi / 2 * nearness * nearness);
  }
};

struct Sharpen {
  static constexpr OpInfo info{.name = "bench:sharpen", .summary = "Weighs all of 3x3 pixels."};

  template <class F>
  static F channel(Window<F> in) {
    const F sides = (in(-1, 0) + in(1, 0)) + (in(0, -1) + in(0, 1));
    const F corners = (in(-1, -1) + in(1, -1)) + (in(-1, 1) + in(1, 1));
    return 2.5f * in(0, 0) - 0.25f * sides - 0.125f * corners;
  }
};

const RegisterPointOp<Copy> copy_op;
const RegisterRemapOp<Whirl> whirl_op;
const RegisterStencilOp<Sharpen> sharpen_op;

void time_shapes(Bench& bench) {
  const Region picture{.width = 4096, .height = 4096};
  const auto time = [&](const std::string& name, const Format& format, std::function<Node(const Node&)> ops) {
    bench.time(chain_of("shapes: " + name, picture, format, std::move(ops)));
  };
  for (const auto& [kind, format] : {std::pair{", RGBA", premultiplied}, {", one channel", voxels}}) {
    time(std::string{"copy"} + kind, format.is_data() ? format : straight,
         [](const Node& in) { return in.then("bench:copy"); });
    time(std::string{"remap"} + kind, format, [](const Node& in) { return in.then("bench:whirl"); });
    time(std::string{"3x3 stencil"} + kind, format, [](const Node& in) { return in.then("bench:sharpen"); });
  }

  const auto blurred = [](const Node& in) { return in.then("gaussian-blur", {{"std-dev", 2}}); };
  time("blur", straight, blurred);
  time("blur and three point ops", straight, [&](const Node& in) {
    return blurred(in)
        .then("exposure", {{"exposure", 0.5}})
        .then("brightness-contrast", {{"contrast", 1.2}})
        .then("invert-linear");
  });

  const Region volume{.width = 512, .height = 512, .depth = 256};
  for (const auto& [name, bounds] : {std::pair{"shapes: window", picture}, {"shapes: window of a volume", volume}}) {
    Work window = chain_of(name, bounds, voxels, [](const Node& in) { return in.then("window"); });
    window.result_format = {.colours = 1, .light = Light::encoded};
    bench.time(window);
  }
  // peers/cpu_numpy.py has the same.
  time("expression of ten operations", voxels, [](const Node& in) {
    return in.then("expression", {{"formula", "sqrt(abs(in * 2 - 1)) * 0.5 + min(in * in, 0.7) / (in + 3)"}});
  });
}

const RegisterSuite shapes{time_shapes};

}  // namespace
}  // namespace kiln::bench
