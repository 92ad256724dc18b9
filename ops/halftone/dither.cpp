#include "ops/colour/models.hpp"
#include "ops/colour/saturate.hpp"
#include "ops/halftone/error_diffusion.hpp"
#include "ops/halftone/masks.hpp"

#include <kiln/engine/point_op.hpp>

namespace kiln::halftone {
namespace {

// The next three formulas make offsets, in steps between levels, which Quantise adds before it rounds.

/// The first `count` channels get an offset of their own from `offset_of(channel)`, and the others repeat the last.
template <class F, class Offset>
Rgba<F> offsets_for_channels(const Index<F>& count, const Offset& offset_of) {
  Rgba<F> all{0, 0, 0, 0};
  for (const Index<F> index : range(count)) {
    const Int<F> channel = index;
    const F offset = offset_of(channel);
    all = {where(channel < 1, offset, all.r), where(channel < 2, offset, all.g), where(channel < 3, offset, all.b),
           offset};
  }
  return all;
}

struct MaskOffsets {
  /// Each channel reads the mask at another place, far enough away to be unrelated.
  template <class F>
  static Rgba<F> pixel(Position<F> at, Index<F> channels, F mask_side, Table<F> mask) {
    const Int<F> x = to_int(at.x), y = to_int(at.y), side = to_int_in_range(mask_side);
    return offsets_for_channels<F>(channels, [&](const Int<F>& channel) {
      return mask[to_float(((y + 37 * channel) & (side - 1)) * side + ((x + 23 * channel) & (side - 1)))];
    });
  }
};

/// Two patterns that take a few operations on the coordinates. The factors are those of GEGL.
struct ArithmeticOffsets {
  template <class F>
  static Rgba<F> pixel(Position<F> at, Index<F> channels, F adds) {
    const Int<F> x = to_int(at.x), y = to_int(at.y);
    return offsets_for_channels<F>(channels, [&](const Int<F>& channel) {
      const Int<F> by_sum = 2 * ((119 * (x + 67 * channel + 236 * y)) & 255) - 256;
      const Int<F> by_xor = ((1234 * ((x + 17 * channel) ^ (149 * y))) & 511) - 257;
      return to_float(where(adds != 0, by_sum, by_xor)) * (1.0f / 512);
    });
  }
};

struct RandomOffsets {
  template <class F>
  static Rgba<F> pixel(Position<F> at, Index<F> channels, Random<F> random) {
    return offsets_for_channels<F>(channels, [&](const Int<F>& channel) {
      return to_float(Int<F>{random.bits(to_int(at.x), to_int(at.y), channel) & 0x1ffff}) * 0x1p-16f - 1.5f;
    });
  }
};

struct Quantise {
  static constexpr int inputs = 2;

  template <class F>
  static Rgba<F> pixel(Rgba<F> in, Rgba<F> offsets, Levels<F> red, Levels<F> green, Levels<F> blue, Levels<F> alpha) {
    const auto reduced = [](const F& value, const F& offset, const Levels<F>& levels) {
      // Nothing here is negative or large, so converting to an integer rounds down. That is quicker than `floor`.
      const auto whole = [](const F& number) { return to_float(to_int_in_range(number)); };
      const F sample = whole(colour::saturate(value) * white_sample + 0.5f);
      const F moved = clamp(sample + offset * (2 * half_range / levels.steps), 0, white_sample);
      // Half a step is added as a whole part and a fraction, because a float would round the sum.
      const F half_step = whole(half_range / levels.steps),
              rest = (half_range - half_step * levels.steps) / levels.steps;
      const F raised = whole(moved) + half_step + whole(moved - whole(moved) + rest);
      return whole(raised / levels.step) / levels.steps;
    };
    // Some methods would take even full alpha down a level, and so make holes in an opaque picture.
    return {reduced(in.r, offsets.r, red), reduced(in.g, offsets.g, green), reduced(in.b, offsets.b, blue),
            where(in.a >= 1, 1, reduced(in.a, offsets.a, alpha))};
  }
};

struct Dither {
  static constexpr OpInfo info{
      .name = "dither",
      .aliases = "color-reduction",
      .summary =
          "Reduces each channel to a few levels, and hides the steps in fine grain. The method floyd-steinberg "
          "is sequential and stays on the CPU; all the others run on OpenCL too.",
      .opencl = false,
      .discontinuous = true};
  // clang-format off
  static constexpr Param params[]{
      {.name = "red-levels", .type = ParamType::integer, .initial = 6, .min = 2, .max = 65536, .example = 2,
       .doc = "The number of levels of encoded red, with black and white."},
      {.name = "green-levels", .type = ParamType::integer, .initial = 7, .min = 2, .max = 65536, .example = 3,
       .doc = "The same for green."},
      {.name = "blue-levels", .type = ParamType::integer, .initial = 6, .min = 2, .max = 65536, .example = 4,
       .doc = "The same for blue."},
      {.name = "alpha-levels", .type = ParamType::integer, .initial = 256, .min = 2, .max = 65536, .example = 5,
       .doc = "The same for alpha."},
      {.name = "dither-method", .type = ParamType::choice, .initial = "floyd-steinberg",
       .choices = "none floyd-steinberg bayer random random-covariant add add-covariant xor xor-covariant blue-noise "
                  "blue-noise-covariant",
       .doc = "The grain. A covariant method gives all channels the same. The method floyd-steinberg holds the whole "
              "picture in memory, at 8 bytes for each sample. The method blue-noise looks much like it, and streams."},
      seed_param};
  // clang-format on

  template <class Number>
  static Levels<Number> levels_of(const Params& params, const std::string& channel) {
    const auto steps = static_cast<float>(params.integer(channel + "-levels") - 1);
    return {steps, white_sample / steps};
  }

  /// Whether the method treats all channels alike.
  static bool is_covariant(std::string_view method) {
    return method.ends_with("-covariant") || method == "none" || method == "bayer" || method == "floyd-steinberg";
  }

  static Wire add_offsets(Expansion& node, std::string_view method, int channels) {
    const auto add = [&](const Formula& formula, std::vector<float> constants, std::vector<float> table = {}) {
      return node.add_point(
          formula,
          {.format = {.alpha = Alpha::straight}, .constants = std::move(constants), .table = std::move(table)});
    };
    if (method.starts_with("random"))
      return add(formula_of<RandomOffsets>(), constants_of(channels), random_table(seed_of(node.params())));
    if (method.starts_with("add") || method.starts_with("xor"))
      return add(formula_of<ArithmeticOffsets>(), constants_of(channels, method.starts_with("add")));
    DitherMask mask;
    if (method == "bayer") mask = bayer_mask();
    if (method.starts_with("blue-noise")) mask = blue_noise_mask();
    return add(formula_of<MaskOffsets>(), constants_of(channels, mask.side), std::move(mask.offsets));
  }

  static Wire expand(Expansion& node) {
    const Params& params = node.params();
    const Wire& input = node.input();
    const std::string& method = params.text("dither-method");
    Format format = colour::colour_input(node, Light::encoded);
    if (input.bounds().empty()) return input;
    const auto as_red = [&](const char* name) { return params.integer(name) == params.integer("red-levels"); };
    if (!is_covariant(method) || !as_red("green-levels") || !as_red("blue-levels")) format.colours = 3;

    if (method == "floyd-steinberg") {
      if (!input.bounds().bounded()) throw Error("the input is unbounded: crop it first, or use another dither-method");
      const std::array levels{levels_of<float>(params, "red"),
                              levels_of<float>(params, format.colours == 1 ? "alpha" : "green"),
                              levels_of<float>(params, "blue"), levels_of<float>(params, "alpha")};
      return node.add_area<ErrorDiffusion>(Reading{input, format}, levels);
    }
    const Wire offsets = add_offsets(node, method, is_covariant(method) ? 1 : format.channels());
    return node.add_point(
        formula_of<Quantise>(),
        {.inputs = {{input, format}, {offsets, offsets.format()}},
         .format = format,
         .constants = constants_of(levels_of<Constant>(params, "red"), levels_of<Constant>(params, "green"),
                                   levels_of<Constant>(params, "blue"), levels_of<Constant>(params, "alpha")),
         .bounds = input.bounds()});
  }
};

const RegisterOp<Dither> dither;

}  // namespace
}  // namespace kiln::halftone
