#pragma once

#include <cstdint>

namespace kiln::gimp {

// clang-format off
/// GIMP's layer modes, in the order of `mode_choices`. Those on one line share a formula.
enum class Mode : std::uint8_t {
  normal, behind, erase, split, replace,
  multiply, screen, addition, subtract, exclusion, linear_burn, linear_light, grain_merge, grain_extract,
  difference, darken_only, lighten_only, overlay, softlight, hardlight, pin_light, hard_mix,
  divide, dodge, burn, vivid_light,
  hsv_hue, hsv_saturation, hsv_value, hsl_color,
  luminance, luma_darken_only, luma_lighten_only,
  lch_lightness, lch_chroma, lch_hue, lch_color,
  color_erase,
  addition_legacy, hardlight_legacy
};

inline constexpr const char* mode_choices =
    "normal behind erase split replace "
    "multiply screen addition subtract exclusion linear-burn linear-light grain-merge grain-extract "
    "difference darken-only lighten-only overlay softlight hardlight pin-light hard-mix "
    "divide dodge burn vivid-light "
    "hsv-hue hsv-saturation hsv-value hsl-color "
    "luminance luma-darken-only luma-lighten-only "
    "lch-lightness lch-chroma lch-hue lch-color "
    "color-erase "
    "addition-legacy hardlight-legacy";
// clang-format on

/// Whether a mode does without a blend, and shows only the colours of the layer and the backdrop.
constexpr bool only_covers(Mode mode) { return mode <= Mode::replace; }
constexpr bool is_lch(Mode mode) { return mode >= Mode::lch_lightness && mode <= Mode::lch_color; }
constexpr bool is_legacy(Mode mode) { return mode >= Mode::addition_legacy; }

}  // namespace kiln::gimp
