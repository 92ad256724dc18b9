// A plugin with an op of each shape. docs/plugins.md and docs/formulas.md walk through it.

#include <kiln/plugin.hpp>

#include <algorithm>
#include <numbers>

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

struct Grain {
  static constexpr OpInfo info{.name = "acme:grain", .summary = "Adds film grain.", .light = Light::encoded};
  static constexpr Param params[]{
      {.name = "amount", .initial = 0.05, .min = 0, .max = 1, .example = 0.2, .doc = "The standard deviation."},
      seed_param};

  template <class F>
  struct Settings {
    Index<F> draws;
    F gain;
  };

  static Settings<Constant> prepare(const Expansion& node) {
    // The sum of three uniform numbers is nearly Gaussian, and has a standard deviation of 1/2.
    return {.draws = 3, .gain = 2 * node.params().number("amount")};
  }

  template <class F>
  static F channel(F in, Position<F> at, Settings<F> settings, Random<F> random) {
    F sum = 0;
    for (const Index<F> n : range(settings.draws)) sum += random.uniform(at, n) - 0.5f;
    return in + sum * settings.gain;
  }
};

const RegisterPointOp<Grain> grain;

struct LocalRange {
  static constexpr OpInfo info{.name = "acme:local-range", .summary = "Shows how much the values nearby differ."};
  static constexpr Param params[]{
      {.name = "radius", .type = ParamType::integer, .initial = 1, .min = 0, .max = 50, .example = 3, .doc = "Reach."}};
  static constexpr Alpha alpha = Alpha::straight;

  template <class F>
  static F channel(Window<F> in, Index<F> radius) {
    F least = in(0, 0), greatest = least;
    for (const Index<F> dy : offsets(radius)) {
      for (const Index<F> dx : offsets(radius)) {
        least = min(least, in(dx, dy));
        greatest = max(greatest, in(dx, dy));
      }
    }
    return greatest - least;
  }
};

const RegisterStencilOp<LocalRange> local_range;

struct Whirl {
  static constexpr OpInfo info{.name = "acme:whirl", .summary = "Twists the picture about its middle."};
  static constexpr Param params[]{
      {.name = "turns", .initial = 0.25, .min = -4, .max = 4, .example = -1.5, .doc = "The twist at the middle."}};

  template <class F>
  static Position<F> source(Position<F> to, Frame<F> frame, F turns) {
    const Position<F> offset = to - frame.middle;
    const F nearness = max(1 - length(offset) / frame.radius, 0);
    return frame.middle + rotated(offset, turns * 2 * std::numbers::pi * nearness * nearness);
  }
};

const RegisterRemapOp<Whirl> whirl;

struct Fringes {
  static constexpr OpInfo info{.name = "acme:fringes", .summary = "Pulls red and blue apart, as a cheap lens does."};
  static constexpr Param params[]{
      {.name = "amount", .initial = 0.01, .min = -1, .max = 1, .example = 0.05, .doc = "The difference in scale."}};

  template <class F>
  static Rgba<F> pixel(Texture<F> in, Position<F> to, Frame<F> frame, F amount) {
    const Position<F> step = (to - frame.middle) * amount;
    const Rgba<F> own = in(to);
    return {in(to - step).r, own.g, in(to + step).b, own.a};
  }
};

const RegisterRemapOp<Fringes> fringes;

struct DivideByMean {
  static constexpr OpInfo info{.name = "acme:divide-by-mean", .summary = "Scales grey so that its mean is 1."};

  // A sum comes as the nearest float, and what that lacks.
  template <class F>
  static F channel(F in, F pixels, F sum, F rest) {
    return in * pixels / (sum + rest);
  }

  static Wire expand(Expansion& node) {
    const Reading grey{node.input(), {.colours = 1}};
    const Wire sum = node.add_reduction({.fold = Reduction::Fold::sum, .values = grey});
    return node.add_point(formula_of<DivideByMean>(), {.inputs = {grey},
                                                       .format = grey.format,
                                                       .constants = constants_of(grey.wire.bounds().pixels()),
                                                       .computed_constants = sum});
  }
};

const RegisterOp<DivideByMean> divide_by_mean;

struct Flood {
  static constexpr OpInfo info{.name = "acme:flood", .summary = "Spreads bright seeds as far as a mask allows."};
  static constexpr NamedInput inputs[]{{.name = "input", .doc = "The seeds."},
                                       {.name = "mask", .doc = "The most that each pixel can become."}};

  template <class F>
  static F channel(Window<F> in, Window<F> mask) {
    const F beside = max(max(in(-1, 0), in(1, 0)), max(in(0, -1), in(0, 1)));
    return min(max(in(0, 0), beside), mask(0, 0));
  }

  static Wire expand(Expansion& node) {
    const Format grey{.colours = 1};
    const Wire seeds = node.add_copy(node.input(), grey, node.input().bounds());
    return node.add_repeat(seeds, seeds.bounds().pixels() + 2, [&](const Wire& state) {
      return add_stencil(node, stencil_of<Flood>(), {{{state, grey}, {node.input("mask"), grey}}, grey});
    });
  }
};

const RegisterOp<Flood> flood;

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
