// A plugin with two effects of the printing press. docs/tutorials/plugins.md walks through it.

#include <kiln/plugin.hpp>

namespace {

using namespace kiln;

struct Duotone {
  static constexpr OpInfo info{
      .name = "press:duotone", .summary = "Prints the picture in one ink on paper.", .light = Light::encoded};
  static constexpr Param params[]{
      {.name = "ink", .type = ParamType::colour, .initial = "navy", .doc = "What black becomes."},
      {.name = "paper", .type = ParamType::colour, .initial = "ivory", .doc = "What white becomes."}};

  template <class F>
  static Rgba<F> pixel(Rgba<F> in, Rgba<F> ink, Rgba<F> paper) {
    const F brightness = (in.r + in.g + in.b) / 3;
    return {mix(ink.r, paper.r, brightness), mix(ink.g, paper.g, brightness), mix(ink.b, paper.b, brightness), in.a};
  }
};

const RegisterPointOp<Duotone> duotone;

class Emboss final : public AreaOp {
public:
  static constexpr OpInfo info{.name = "press:emboss", .summary = "Shows the picture as a relief."};
  static constexpr Param params[]{
      {.name = "depth", .initial = 1, .min = 0, .max = 10, .example = 2, .doc = "How strong the relief is."}};

  explicit Emboss(const Expansion& node)
      : input_{node.input(), Format{.colours = 1, .light = Light::encoded}, Edge::clamp},
        depth_(static_cast<float>(node.params().number("depth"))) {}

  AreaLayout layout() const override {
    const ImageInfo output{input_.wire.bounds(), input_.format, input_.wire.metadata()};
    return {.inputs = {input_}, .outputs = {output}};
  }

  Region needs(std::size_t /*input*/, const Region& output) const override { return output.grown(1, 1); }

  void process(Job& job) const override {
    const ConstFloats& in = job.input();
    const Floats& out = job.output();
    for (std::int64_t y = out.region.y; y < out.region.bottom(); ++y) {
      for (std::int64_t x = out.region.x; x < out.region.right(); ++x) {
        const float slope = *in.at(x + 1, y + 1) - *in.at(x - 1, y - 1);
        *out.at(x, y) = 0.5f + depth_ * slope;
      }
    }
  }

  void cl_process(ClJob& job) const override {
    constexpr std::string_view source = R"(
      __kernel void emboss(IMAGES, float depth) {
        const int x = JOB.x + get_global_id(0), y = JOB.y + get_global_id(1), z = JOB.z + get_global_id(2);
        const pixel slope = load(x + 1, y + 1, z) - load(x - 1, y - 1, z);
        store(x, y, z, 0.5f + depth * slope);
      })";
    const Region out = job.region();
    job.launch({.source = source, .kernel = "emboss", .items = {out.width, out.height, out.depth}}, {depth_});
  }

private:
  Reading input_;
  float depth_;
};

const RegisterOp<Emboss> emboss;

}  // namespace
