// A plugin, built from the public headers alone.

#include <kiln/engine/point_op.hpp>

namespace acme {
namespace {

using namespace kiln;

struct Midtones {
  static constexpr OpInfo info{.name = "acme:midtones", .summary = "Bends the mid-tones."};
  static constexpr Param params[]{
      {.name = "gamma", .initial = 1, .min = 0.1, .max = 10, .example = 2, .doc = "Above 1 brightens."}};

  template <class F>
  static Rgba<F> pixel(Rgba<F> in, F gamma) {
    // Colours outside the gamut have negative channels and no real power: let them through.
    return map_rgb(in, [&](F c) { return where(c > 0, pow(c, 1 / gamma), c); });
  }
};

class Slope final : public AreaOp {
public:
  static constexpr OpInfo info{.name = "acme:slope", .summary = "The pixel to the right, less the one to the left."};

  explicit Slope(const Expansion& node)
      : input_{node.input(), node.input().format().working(Light::linear, Alpha::none), Edge::clamp} {}

  AreaLayout layout() const override { return {{input_}, {{input_.wire.bounds(), input_.format}}}; }

  Region needs(std::size_t /*input*/, const Region& output) const override { return output.grown(1, 0); }

  void process(Job& job) const override {
    const Floats& out = job.output();
    for (std::int64_t y = out.region.y; y < out.region.bottom(); ++y) {
      const float* left = job.input().row(y);
      for (std::size_t i = 0; i < out.row_floats(); ++i) out.row(y)[i] = left[i + 2 * out.channels] - left[i];
    }
  }

  void cl_process(ClJob& job) const override {
    constexpr std::string_view source = R"(
      __kernel void slope(IMAGES) {
        const int x = JOB.x + get_global_id(0), y = JOB.y + get_global_id(1), z = JOB.z + get_global_id(2);
        store(x, y, z, load(x + 1, y, z) - load(x - 1, y, z));
      })";
    const Region out = job.region();
    job.launch({.source = source, .kernel = "slope", .items = {out.width, out.height, out.depth}});
  }

private:
  Reading input_;
};

const RegisterPointOp<Midtones> midtones;
const RegisterOp<Slope> slope;

}  // namespace
}  // namespace acme
