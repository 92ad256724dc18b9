// A plugin with a point op and an area op. docs/plugins.md walks through it.

#include <kiln/plugin.hpp>

#include <algorithm>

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

const RegisterPointOp<Midtones> midtones;

class Dilate final : public AreaOp {
public:
  static constexpr OpInfo info{.name = "acme:dilate", .summary = "Takes the greatest value in a square."};
  static constexpr Param params[]{{.name = "radius",
                                   .type = ParamType::integer,
                                   .initial = 1,
                                   .min = 0,
                                   .max = 100,
                                   .unit = "pixels",
                                   .example = 3,
                                   .doc = "How far the square reaches from its centre."}};

  explicit Dilate(const Expansion& node)
      : input_{node.input(), node.input().format().working(Light::linear, Alpha::premultiplied), Edge::clamp},
        radius_(static_cast<int>(node.params().integer("radius"))) {}

  AreaLayout layout() const override {
    const ImageInfo output{input_.wire.bounds(), input_.format, input_.wire.metadata()};
    return {.inputs = {input_}, .outputs = {output}, .work = (2.0 * radius_ + 1) * (2.0 * radius_ + 1)};
  }

  Region needs(std::size_t /*input*/, const Region& output) const override { return output.grown(radius_, radius_); }

  void process(Job& job) const override {
    const ConstFloats& in = job.input();
    const Floats& out = job.output();
    for (std::int64_t y = out.region.y; y < out.region.bottom(); ++y) {
      float* row = out.row(y);
      std::copy_n(in.at(out.region.x, y), out.row_floats(), row);
      for (int dy = -radius_; dy <= radius_; ++dy) {
        for (int dx = -radius_; dx <= radius_; ++dx) {
          const float* shifted = in.at(out.region.x + dx, y + dy);
          for (std::size_t i = 0; i < out.row_floats(); ++i) row[i] = std::max(row[i], shifted[i]);
        }
      }
    }
  }

  void cl_process(ClJob& job) const override {
    constexpr std::string_view source = R"(
      __kernel void dilate(IMAGES, int radius) {
        const int x = JOB.x + get_global_id(0), y = JOB.y + get_global_id(1), z = JOB.z + get_global_id(2);
        pixel greatest = load(x, y, z);
        for (int dy = -radius; dy <= radius; ++dy) {
          for (int dx = -radius; dx <= radius; ++dx) greatest = max(greatest, load(x + dx, y + dy, z));
        }
        store(x, y, z, greatest);
      })";
    const Region out = job.region();
    job.launch({.source = source, .kernel = "dilate", .items = {out.width, out.height, out.depth}}, {radius_});
  }

private:
  Reading input_;
  int radius_;
};

const RegisterOp<Dilate> dilate;

}  // namespace
