// A plugin with three effects of the printing press. docs/tutorials/plugins.md walks through it.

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

struct Emboss {
  static constexpr OpInfo info{
      .name = "press:emboss", .summary = "Shows the picture as a relief.", .light = Light::encoded};
  static constexpr Param params[]{
      {.name = "depth", .initial = 1, .min = 0, .max = 10, .example = 2, .doc = "How strong the relief is."}};
  static constexpr Alpha alpha = Alpha::straight;

  template <class F>
  static F channel(Window<F> in, F depth) {
    return 0.5f + depth * (in(1, 1) - in(-1, -1));
  }
};

const RegisterStencilOp<Emboss> emboss;

struct Cockle {
  static constexpr OpInfo info{.name = "press:cockle", .summary = "Ripples the picture, like damp paper."};
  static constexpr Param params[]{
      {.name = "height", .initial = 3, .min = 0, .max = 100, .example = 8, .doc = "Of a ripple, in pixels."}};

  template <class F>
  static Position<F> source(Position<F> to, F height) {
    return {to.x + height * sin(to.y / 7), to.y + height * sin(to.x / 11)};
  }
};

const RegisterRemapOp<Cockle> cockle;

}  // namespace
