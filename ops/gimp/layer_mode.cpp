#include "ops/arithmetic/operands.hpp"
#include "ops/colour/models.hpp"
#include "ops/composite/layers.hpp"
#include "ops/gimp/blends.hpp"

#include <limits>

namespace kiln::gimp {
namespace {

/// In the order of `space_choices`.
enum class Space : std::uint8_t { automatic, linear, perceptual, non_linear, lab };
constexpr const char* space_choices = "auto rgb-linear rgb-perceptual rgb-non-linear lab";

enum class Extent : std::uint8_t { automatic, either, backdrop, layer, both };

struct ToLab {
  template <class F>
  static Rgba<F> pixel(Rgba<F> xyz) {
    const colour::Lab<F> lab = colour::lab_of(xyz);
    return {lab.lightness, lab.a, lab.b, xyz.a};
  }
};

struct FromLab {
  template <class F>
  static Rgba<F> pixel(Rgba<F> lab) {
    return colour::xyz_of(colour::Lab<F>{lab.r, lab.g, lab.b}, lab.a);
  }
};

/// Takes images into one of the spaces in which layers are blended and composited, and out again.
class Workspace {
public:
  /// `linear` is the format that suits both images.
  Workspace(Expansion& node, Space space, const Format& linear) : node_(node), space_(space), format_(linear) {
    if (space == Space::perceptual) format_ = colour::with_srgb_curve(linear);
    if (space == Space::non_linear) format_.light = Light::encoded;
    // Lab has no format of its own, so its numbers travel under that of the XYZ that they come from.
    if (space == Space::lab) format_ = colour::relative_xyz(linear);
  }

  const Format& format() const { return format_; }

  Reading enter(const Wire& image) const {
    if (space_ != Space::lab) return {image, format_};
    return {node_.add_point(formula_of<ToLab>(), {{{image, format_}}, format_}), format_};
  }

  Wire leave(const Wire& image) const {
    if (space_ != Space::lab) return image;
    return node_.add_point(formula_of<FromLab>(), {{{image, image.format()}}, image.format()});
  }

private:
  Expansion& node_;
  Space space_;
  Format format_;
};

template <class F>
struct Compositing {
  F opacity;
  /// Whether the result shows the backdrop where it is alone, the layer where it is alone, and their blend where they
  /// overlap. Each is 0 or 1.
  F keeps_backdrop, keeps_layer, keeps_overlap;
  /// Whether the mode is one that shares out the pixel in a way of its own. Each is 0 or 1.
  F splits, replaces, is_legacy;
  /// The limits of the result's channels.
  F darkest, lightest;
};

/// Finds how much of a pixel each of the backdrop, the layer and their blend covers, and averages them by that.
struct Composite {
  static constexpr int inputs = 4;

  template <class F>
  static Rgba<F> pixel(Rgba<F> below, Rgba<F> above, Rgba<F> blend, Rgba<F> mask, Compositing<F> how) {
    const F opacity = how.opacity * clamp(mask.r, 0, 1), cover = above.a * opacity;
    const F legacy_cover = min(below.a, above.a) * opacity, legacy_alpha = below.a + (1 - below.a) * legacy_cover;
    const F overlap = where(how.is_legacy > 0, where(legacy_alpha > 0, below.a * legacy_cover / legacy_alpha, 0),
                            where(how.splits > 0, min(below.a, cover), below.a * cover));

    const F backdrop = (below.a - where(how.replaces > 0, below.a * opacity, overlap)) * how.keeps_backdrop;
    const F layer = (cover - where(how.replaces > 0, 0, overlap)) * how.keeps_layer;
    const F blended = overlap * blend.a * how.keeps_overlap;
    const F alpha = backdrop + layer + blended;
    const Rgba<F> mean = (below * backdrop + above * layer + blend * blended) * (1 / alpha);
    Rgba<F> result =
        map_rgb(where(alpha != 0, mean, below), [&](const F& c) { return clamp(c, how.darkest, how.lightest); });
    result.a = alpha;
    return result;
  }
};

struct LayerMode {
  static constexpr OpInfo info{.name = "gimp:layer-mode",
                               .summary = "Lays aux over the input in one of GIMP's layer modes.",
                               .tolerance = 2e-4,  // the modes that divide magnify the error of the inputs' conversion
                               .discontinuous = true};
  static constexpr NamedInput inputs[]{
      {.name = "input", .optional = true, .doc = "The backdrop."},
      {.name = "aux", .doc = "The layer."},
      {.name = "aux2", .optional = true, .doc = "A mask, whose luminance multiplies the opacity."}};
  // clang-format off
  static constexpr Param params[]{
      {.name = "layer-mode", .type = ParamType::choice, .initial = "normal", .choices = mode_choices,
       .doc = "How the layer's colour combines with the backdrop's. The lch modes need blend-space=lab."},
      {.name = "opacity", .initial = 1, .min = 0, .max = 1, .example = 0.6, .doc = "Multiplies the layer's alpha."},
      {.name = "blend-space", .type = ParamType::choice, .initial = "rgb-linear", .choices = space_choices,
       .doc = "Where the mode combines colours: in linear light, encoded by sRGB's curve or the image's own, or in CIE Lab. "
              "With auto it is the composite space."},
      {.name = "composite-space", .type = ParamType::choice, .initial = "rgb-linear", .choices = space_choices,
       .doc = "Where colours are mixed by their alphas. With auto that is linear light, or encoded for a legacy mode."},
      {.name = "composite-mode", .type = ParamType::choice, .initial = "union",
       .choices = "auto union clip-to-backdrop clip-to-layer intersection",
       .doc = "What the result covers. With auto it is the union for normal, behind and replace, and else the backdrop."}};
  // clang-format on

  static Wire expand(Expansion& node) {
    const Params& params = node.params();
    const Wire mask = node.optional_input("aux2") ? arithmetic::as_mask(node, node.input("aux2"))
                                                  : node.add("color", {}, {{"value", "white"}});
    if (!node.optional_input()) {
      require_colour(node.aux());
      const Wire faded = node.add("opacity", {node.aux(), mask}, {{"value", params.number("opacity")}});
      return node.add_copy(faded, faded.format(), node.aux().bounds());
    }
    const auto mode = params.choice<Mode>("layer-mode");
    const auto [blend_space, composite_space] = spaces_of(params, mode);
    const bool tints = is_lch(mode) || blend_space == Space::lab || composite_space == Space::lab;
    Format linear = colour::coloured_if(tints, composite::layers_of(node, Light::linear, Alpha::straight).format);

    const Workspace mixing{node, composite_space, linear};
    const Reading below = mixing.enter(node.input()), above = mixing.enter(node.aux());
    Reading blend = mode == Mode::behind ? below : above;
    if (!only_covers(mode) && blend_space == composite_space) {
      blend.wire = add_blend(node, mode, below, above);
    } else if (!only_covers(mode)) {
      const Workspace blending{node, blend_space, linear};
      blend =
          mixing.enter(blending.leave(add_blend(node, mode, blending.enter(node.input()), blending.enter(node.aux()))));
    }
    if (mode != Mode::color_erase) blend.format.alpha = Alpha::none;

    const Compositing<Constant> how = compositing_of(params, mode);
    PointLayout layout{{below, above, blend, {mask, {.colours = 1}}}, mixing.format(), constants_of(how)};
    layout.bounds = bounds_of(node, how);
    if (stays_opaque(node, mode, how)) layout.format.alpha = Alpha::none;
    Wire result = mixing.leave(node.add_point(formula_of<Composite>(), layout));
    if (result.format().space == linear.space) return result;
    linear.alpha = result.format().alpha;
    return node.add_copy(result, linear, result.bounds());
  }

  /// The blend space and the composite space. Neither is automatic.
  static std::pair<Space, Space> spaces_of(const Params& params, Mode mode) {
    auto composite = params.choice<Space>("composite-space");
    if (composite == Space::automatic) composite = is_legacy(mode) ? Space::non_linear : Space::linear;
    const auto blend = params.choice<Space>("blend-space");
    return {blend == Space::automatic || is_legacy(mode) || only_covers(mode) ? composite : blend, composite};
  }

  static Compositing<Constant> compositing_of(const Params& params, Mode mode) {
    Extent extent = is_legacy(mode) ? Extent::backdrop : params.choice<Extent>("composite-mode");
    if (extent == Extent::automatic) {
      extent =
          mode == Mode::normal || mode == Mode::behind || mode == Mode::replace ? Extent::either : Extent::backdrop;
    }
    constexpr float unlimited = std::numeric_limits<float>::infinity();
    return {.opacity = params.number("opacity"),
            .keeps_backdrop = extent == Extent::either || extent == Extent::backdrop,
            .keeps_layer = extent == Extent::either || extent == Extent::layer,
            .keeps_overlap = mode != Mode::erase && mode != Mode::split && mode != Mode::replace,
            .splits = mode == Mode::split,
            .replaces = mode == Mode::replace,
            .is_legacy = is_legacy(mode),
            .darkest = mode == Mode::addition_legacy ? 0 : -unlimited,
            .lightest = mode == Mode::addition_legacy ? 1 : unlimited};
  }

  static Region bounds_of(const Expansion& node, const Compositing<Constant>& how) {
    Region backdrop = node.input().bounds(), layer = node.aux().bounds();
    // A picture repeats along z.
    const Region slices = backdrop.depth > 1 || layer.depth == 1 ? backdrop : layer;
    for (Region* each : {&backdrop, &layer}) {
      if (each->depth == 1) *each = {each->x, each->y, slices.z, each->width, each->height, slices.depth};
    }
    const bool is_replaced = how.replaces.value > 0 && how.opacity.value == 1 && !node.optional_input("aux2");
    if (how.keeps_layer.value > 0)
      return how.keeps_backdrop.value > 0 && !is_replaced ? enclosing(backdrop, layer) : layer;
    return how.keeps_backdrop.value > 0 ? backdrop : intersection(backdrop, layer);
  }

  static bool stays_opaque(const Expansion& node, Mode mode, const Compositing<Constant>& how) {
    const bool erases = how.keeps_overlap.value == 0 || mode == Mode::color_erase;
    return !node.input().format().has_alpha() && how.keeps_backdrop.value > 0 && !erases &&
           arithmetic::covers(node.input().bounds(), bounds_of(node, how));
  }
};

const RegisterOp<LayerMode> layer_mode;

}  // namespace
}  // namespace kiln::gimp
