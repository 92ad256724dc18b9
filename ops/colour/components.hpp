#pragma once

#include "ops/colour/models.hpp"

#include <cstdint>

// Steps that take a picture into a colour model and back. They are fused with the formula between them, so no image
// of components is stored, and each conversion is compiled only once.

namespace kiln::colour {

/// The components of each model are in the order of its name, and in GEGL's units.
enum class Model : std::uint8_t {
  /// Of values that are encoded by sRGB's curve. The hue is in turns.
  hsv,
  hsl,
  /// White has a lightness of 100. The hue is in degrees, and a grey has a chroma and a hue of exactly 0.
  lab,
  lch,
  /// Luminance, and CIE's u' and v' of XYZ over that of white.
  yuv,
};

/// The u' and v' of every grey.
inline constexpr float neutral_u = 4.0f / 19, neutral_v = 9.0f / 19;

/// The recipe of a picture that GEGL would hold in Lab or LCh. That decides the model in which `saturation` works.
struct HeldInLab {};

/// The format of an image of components. A formula finds them in red, green and blue, and the picture's alpha in alpha.
inline Format components_format() { return {.colours = 4, .light = Light::data}; }

/// The components of a picture. Throws Error if it is data.
Reading add_components(Expansion& node, const Wire& picture, Model model);

/// The picture that has these components. It is linear, with the channels and the colour space of `like`.
Wire add_picture(Expansion& node, const Wire& components, Model model, const Format& like);

/// What a formula takes after the components. Each is as in PointLayout.
struct FurtherArguments {
  std::vector<Reading> inputs{};
  std::vector<float> constants{}, table{};
  std::optional<Wire> computed_constants{};
};

/// Applies a formula to the components of the node's input, and makes a picture of the result, as `add_picture` does.
/// The input's bounds are kept.
Wire apply_in(Expansion& node, Model model, const Format& like, const Formula& formula,
              const FurtherArguments& further);

/// Multiplies red, green, blue and alpha by `scale`, adds `offset`, and takes the numbers to be of `format`.
Wire add_rescaled(Expansion& node, const Reading& image, const Format& format, const Rgba<Constant>& scale,
                  const Rgba<Constant>& offset = {});

}  // namespace kiln::colour
