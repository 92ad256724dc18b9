#include "ops/effect/silhouette.hpp"
#include "ops/style/bevel.hpp"
#include "ops/transform/moved_metadata.hpp"

namespace kiln::style {
namespace {

constexpr const char* bevel_blends = "multiply add hardlight darken colordodge";

/// Adds the effects of `styles`, each to the picture that the one before has made.
class Stylist {
public:
  explicit Stylist(Expansion& node) : node_(node), params_(node.params()) {}

  Wire styled() const {
    Wire picture = node_.input();
    if (params_.boolean("enableimage")) picture = with_image(picture);
    picture = filled(picture);
    if (params_.boolean("enablebevel")) {
      const char* type = params_.text("bevel-type") == "bumpbevel" ? "bump" : "chamfer";
      picture = bevelled(picture, picture, "bevel-", type);
    }
    if (params_.boolean("enableinnerglow")) picture = with_glow(picture);
    if (params_.boolean("enableoutline")) picture = node_.add("dst-over", {picture, outline_of(picture)});
    if (number("shadow-opacity") > 0) picture = with_shadow(picture);
    return node_.add("alpha-clip", {picture});
  }

private:
  double number(const std::string& name) const { return params_.number(name); }

  Wire faded(const Wire& picture, const std::string& name) const {
    return node_.add("opacity", {picture}, {{"value", number(name)}});
  }

  /// Lays a cover on the shapes of a picture, and keeps the picture's bounds.
  Wire covered(const Wire& picture, const Wire& cover) const {
    const Wire result = node_.add("src-atop", {picture, cover});
    return node_.add_copy(result, result.format(), picture.bounds());
  }

  /// The file becomes a part of the input, wherever in the world it came from.
  Wire loaded(const std::string& name) const {
    const Wire file = node_.add("load", {}, {{"path", params_.text(name)}});
    return file.with_metadata(transform::without_place(file.metadata()));
  }

  Wire with_image(const Wire& picture) const {
    if (params_.text("image-src").empty()) return picture;
    Wire image = node_.add("hue-chroma", {loaded("image-src")}, {{"lightness", number("image-lightness")}});
    image = node_.add("saturation", {image}, {{"scale", number("image-saturation")}});
    return covered(picture, faded(image, "image-opacity"));
  }

  Wire filled(const Wire& picture) const {
    const std::string& policy = params_.text("color-policy");
    const Colour colour = params_.colour("color-fill");
    if (policy == "nocolor" || (policy == "multiply" && colour == Colour{1, 1, 1})) return picture;
    const Wire fill = node_.add("color", {}, {{"value", colour}});
    return covered(picture, policy == "multiply" ? node_.add("multiply", {picture, fill}) : fill);
  }

  /// Lights a picture as a bevel of `shapes`. The names of the parameters for that start with `prefix`.
  Wire bevelled(const Wire& picture, const Wire& shapes, const std::string& prefix, const char* type) const {
    std::vector<Setting> settings{{"type", type}, {"blendmode", "gimpblend"}};
    for (const char* name : {"depth", "elevation", "azimuth", "radius"})
      settings.push_back({name, number(prefix + name)});
    Wire light = node_.add("bevel", {node_.add("levels", {shapes}, {{"out-low", number(prefix + "dark")}})}, settings);
    light = node_.add("levels", {light},
                      {{"out-low", number(prefix + "outlow")}, {"out-high", number(prefix + "outhigh")}});
    const Wire lit = blended(node_, params_.text(prefix + "blend"), picture, without_fringe(node_, light));
    return node_.add("src-in", {picture, lit});
  }

  Wire with_glow(const Wire& picture) const {
    const Wire glow = node_.add("inner-glow", {picture},
                                {{"radius", number("ig-radius")},
                                 {"grow-radius", number("ig-grow-radius")},
                                 {"opacity", number("ig-opacity")},
                                 {"value", params_.colour("ig-value")},
                                 {"cover", number("ig-treatment")}});
    return blended(node_, params_.text("ig-blend"), picture, glow);
  }

  Wire outline_of(const Wire& picture) const {
    Wire shape = effect::grown(node_, effect::silhouette_of(node_, picture), number("outline"),
                               params_.text("outline-grow-shape"));
    shape = effect::softened_and_moved(node_, shape, number("outline-blur"), number("outline-x"), number("outline-y"));
    const Wire plain = effect::painted(node_, shape, params_.colour("outline-color"), 1, picture);
    if (!params_.boolean("enablespecialoutline")) return faded(plain, "outline-opacity");

    const bool has_image = params_.boolean("enableimageoutline") && !params_.text("os-src").empty();
    const Wire outline = has_image ? covered(plain, faded(loaded("os-src"), "os-src-opacity")) : plain;
    return faded(params_.boolean("enableoutlinebevel") ? bevelled(outline, plain, "os-", "bump") : outline,
                 "outline-opacity");
  }

  Wire with_shadow(const Wire& picture) const {
    std::vector<Setting> settings{{"color", params_.colour("shadow-color")}};
    for (const std::string name : {"opacity", "x", "y", "radius", "grow-radius"}) {
      settings.push_back({name, number("shadow-" + name)});
    }
    return node_.add("dropshadow", {picture}, settings);
  }

  Expansion& node_;
  const Params& params_;
};

struct Styles {
  static constexpr OpInfo info{
      .name = "styles",
      .summary =
          "Gives text or other shapes an image, a colour, a bevel, a glow, an outline and a shadow, in that order.",
      .tolerance = 2e-3,  // as for bevel
      .discontinuous = true};
  // clang-format off
  static constexpr Param params[]{
      {.name = "enableimage", .type = ParamType::boolean, .initial = false, .doc = "Covers the shapes with image-src."},
      {.name = "image-src", .type = ParamType::path, .initial = "", .example = "marble.png",
       .doc = "The file that covers the shapes. It lies at the origin."},
      {.name = "image-opacity", .initial = 1, .min = 0, .max = 1, .example = 0.6, .doc = "Multiplies that file's alpha."},
      {.name = "image-saturation", .initial = 1, .min = 0, .max = 10, .example = 1.4, .doc = "Multiplies its saturation."},
      {.name = "image-lightness", .initial = 0, .min = -100, .max = 100, .example = 8,
       .doc = "Is added to its lightness, on which white is 100."},

      {.name = "color-fill", .type = ParamType::colour, .initial = "white", .example = "#f0b030",
       .doc = "The colour of the shapes."},
      {.name = "color-policy", .type = ParamType::choice, .initial = "multiply", .choices = "nocolor multiply solidcolor",
       .doc = "Whether that colour is ignored, tints the shapes or covers them."},

      {.name = "enablebevel", .type = ParamType::boolean, .initial = false, .doc = "Lights the shapes as a bevel."},
      {.name = "bevel-type", .type = ParamType::choice, .initial = "bumpbevel", .choices = "chamferbevel bumpbevel",
       .doc = "Flat slopes that meet in a ridge, or rounded edges."},
      {.name = "bevel-blend", .type = ParamType::choice, .initial = "multiply", .choices = bevel_blends,
       .doc = "How the bevel's light combines with the shapes."},
      {.name = "bevel-depth", .type = ParamType::integer, .initial = 65, .min = 1, .max = 100, .example = 20,
       .doc = "How steep the bevel is."},
      {.name = "bevel-elevation", .initial = 55, .min = 0, .max = 180, .unit = "degrees", .example = 30,
       .doc = "The light's angle above the picture."},
      {.name = "bevel-azimuth", .initial = 75, .min = 0, .max = 360, .unit = "degrees", .example = 135,
       .doc = "Where the light comes from, anticlockwise from the right."},
      {.name = "bevel-radius", .initial = 5, .min = 0, .max = 100, .unit = "pixels", .example = 2,
       .doc = "The standard deviation of the blur that rounds a bump."},
      {.name = "bevel-dark", .initial = 0, .min = 0, .max = 1, .example = 0.3,
       .doc = "The height that black counts as. Raise it to bevel dark shapes."},
      {.name = "bevel-outlow", .initial = 0, .example = 0.1, .doc = "The bevel's light in full shade."},
      {.name = "bevel-outhigh", .initial = 1, .example = 1.2, .doc = "The bevel's light where a slope faces it."},

      {.name = "enableinnerglow", .type = ParamType::boolean, .initial = false, .doc = "Adds a glow inside the edges."},
      {.name = "ig-blend", .type = ParamType::choice, .initial = "normal",
       .choices = "normal overlay screen hardlight colordodge plus", .doc = "How the glow combines with the shapes."},
      {.name = "ig-radius", .initial = 6, .min = 0, .max = 200, .unit = "pixels", .example = 2,
       .doc = "The standard deviation of the glow's blur."},
      {.name = "ig-grow-radius", .initial = 5, .min = -100, .max = 100, .unit = "pixels", .example = 1,
       .doc = "How far inwards the glow grows before it is blurred."},
      {.name = "ig-opacity", .initial = 1, .min = 0, .max = 2, .example = 0.7, .doc = "Multiplies the glow's alpha."},
      {.name = "ig-value", .type = ParamType::colour, .initial = "#ff8f00", .example = "#3060c0",
       .doc = "The colour of the glow."},
      {.name = "ig-treatment", .initial = 60, .min = 0, .max = 100, .unit = "%", .example = 85,
       .doc = "Above 50, the glow spreads over more of the pixels at the very edge."},

      {.name = "enableoutline", .type = ParamType::boolean, .initial = false, .doc = "Lays an outline under the shapes."},
      {.name = "outline", .initial = 12, .min = 0, .max = 100, .unit = "pixels", .example = 3,
       .doc = "The width of the outline."},
      {.name = "outline-grow-shape", .type = ParamType::choice, .initial = "circle", .choices = effect::grow_shapes,
       .doc = "The pen that draws the outline."},
      {.name = "outline-color", .type = ParamType::colour, .initial = "black", .example = "#802040",
       .doc = "The colour of the outline."},
      {.name = "outline-opacity", .initial = 1, .min = 0, .max = 1, .example = 0.6, .doc = "Multiplies its alpha."},
      {.name = "outline-blur", .initial = 0, .min = 0, .max = 100, .unit = "pixels", .example = 1.5,
       .doc = "The standard deviation of its blur."},
      {.name = "outline-x", .initial = 0, .unit = "pixels", .example = 2, .doc = "How far right it moves."},
      {.name = "outline-y", .initial = 0, .unit = "pixels", .example = -1, .doc = "How far down it moves."},

      {.name = "enablespecialoutline", .type = ParamType::boolean, .initial = false,
       .doc = "Lets the outline have an image and a bevel, by the next two switches."},
      {.name = "enableimageoutline", .type = ParamType::boolean, .initial = false, .doc = "Covers the outline with os-src."},
      {.name = "enableoutlinebevel", .type = ParamType::boolean, .initial = true, .doc = "Lights the outline as a bump."},
      {.name = "os-src", .type = ParamType::path, .initial = "", .example = "gold.png",
       .doc = "The file that covers the outline. It lies at the origin."},
      {.name = "os-src-opacity", .initial = 1, .min = 0, .max = 1, .example = 0.6, .doc = "Multiplies that file's alpha."},
      {.name = "os-blend", .type = ParamType::choice, .initial = "multiply", .choices = bevel_blends,
       .doc = "As bevel-blend, for the outline."},
      {.name = "os-depth", .type = ParamType::integer, .initial = 15, .min = 1, .max = 100, .example = 30,
       .doc = "As bevel-depth, for the outline."},
      {.name = "os-elevation", .initial = 47, .min = 0, .max = 180, .unit = "degrees", .example = 30,
       .doc = "As bevel-elevation, for the outline."},
      {.name = "os-azimuth", .initial = 55, .min = 0, .max = 360, .unit = "degrees", .example = 135,
       .doc = "As bevel-azimuth, for the outline."},
      {.name = "os-radius", .initial = 3, .min = 0, .max = 100, .unit = "pixels", .example = 1.5,
       .doc = "As bevel-radius, for the outline."},
      {.name = "os-dark", .initial = 0, .min = 0, .max = 1, .example = 0.3, .doc = "As bevel-dark, for the outline."},
      {.name = "os-outlow", .initial = 0, .example = 0.1, .doc = "As bevel-outlow, for the outline."},
      {.name = "os-outhigh", .initial = 1, .example = 1.2, .doc = "As bevel-outhigh, for the outline."},

      {.name = "shadow-opacity", .initial = 0, .min = 0, .max = 2, .example = 0.6,
       .doc = "Multiplies the shadow's alpha. At 0 there is no shadow."},
      {.name = "shadow-x", .initial = 10, .unit = "pixels", .example = -3, .doc = "How far right the shadow falls."},
      {.name = "shadow-y", .initial = 10, .unit = "pixels", .example = 4, .doc = "How far down the shadow falls."},
      {.name = "shadow-radius", .initial = 12, .min = 0, .max = 200, .unit = "pixels", .example = 2,
       .doc = "The standard deviation of the shadow's blur."},
      {.name = "shadow-grow-radius", .initial = 0, .min = -100, .max = 100, .unit = "pixels", .example = 2,
       .doc = "How far the shadow grows before it is blurred."},
      {.name = "shadow-color", .type = ParamType::colour, .initial = "black", .example = "#203060",
       .doc = "The colour of the shadow."},

      {.name = "guichange", .type = ParamType::text, .initial = "", .doc = "Has no effect. It picks a page of GIMP's dialog."}};
  // clang-format on

  static Wire expand(Expansion& node) {
    require_colour(node.input());
    return node.input().bounds().empty() ? node.input() : Stylist{node}.styled();
  }
};

const RegisterOp<Styles> styles;

}  // namespace
}  // namespace kiln::style
