#include <kiln/formats/primaries.hpp>

#include <lcms2.h>

#include <algorithm>
#include <cmath>

namespace kiln::io {
namespace {

using ToXyz = std::array<float, 9>;

struct KnownSpace {
  std::string_view name;
  Chromaticities xy;
  /// 0 stands for sRGB's curve.
  float gamma = 0;
};

// The names and curves are GEGL's, where it has the space.
constexpr KnownSpace known_spaces[]{
    {"sRGB", {0.3127, 0.329, 0.64, 0.33, 0.3, 0.6, 0.15, 0.06}},
    {"scRGB", {0.3127, 0.329, 0.64, 0.33, 0.3, 0.6, 0.15, 0.06}, 1},
    {"Display-P3", {0.3127, 0.329, 0.68, 0.32, 0.265, 0.69, 0.15, 0.06}},
    {"AdobeRGB", {0.3127, 0.329, 0.64, 0.33, 0.21, 0.71, 0.15, 0.06}, 563 / 256.0f},
    {"Adobish", {0.3127, 0.329, 0.64, 0.33, 0.21, 0.71, 0.15, 0.06}, 2.2f},
    {"Rec2020", {0.3127, 0.329, 0.708, 0.292, 0.17, 0.797, 0.131, 0.046}},
    {"ProPhoto", {0.34567, 0.3585, 0.7347, 0.2653, 0.1596, 0.8404, 0.0366, 0.0001}, 1.8f},
    {"Apple", {0.3127, 0.329, 0.625, 0.34, 0.28, 0.595, 0.155, 0.07}, 1.8f},
    {"ACEScg", {0.32168, 0.33767, 0.713, 0.293, 0.165, 0.83, 0.128, 0.044}, 1},
    {"ACES2065-1", {0.32168, 0.33767, 0.7347, 0.2653, 0, 1, 0.0001, -0.077}, 1},
};

bool nearly_equal(const ToXyz& a, const ToXyz& b) {
  return std::ranges::equal(a, b, [](float x, float y) { return std::abs(x - y) < 1e-3f; });
}

const KnownSpace* known_by_matrix(const ToXyz& to_xyz) {
  for (const KnownSpace& known : known_spaces) {
    if (nearly_equal(matrix_of_chromaticities(known.xy), to_xyz)) return &known;
  }
  return nullptr;
}

}  // namespace

ToXyz snapped_to_srgb(const ToXyz& to_xyz) {
  const ToXyz srgb = ColourSpace{}.to_xyz;
  return nearly_equal(to_xyz, srgb) ? srgb : to_xyz;
}

ToXyz matrix_of_chromaticities(const Chromaticities& xy) {
  constexpr std::array tags{cmsSigRedColorantTag, cmsSigGreenColorantTag, cmsSigBlueColorantTag};
  const cmsCIExyY white{xy[0], xy[1], 1};
  const cmsCIExyYTRIPLE primaries{{xy[2], xy[3], 1}, {xy[4], xy[5], 1}, {xy[6], xy[7], 1}};
  const std::unique_ptr<void, decltype(&cmsCloseProfile)> profile{cmsCreateRGBProfile(&white, &primaries, nullptr),
                                                                  &cmsCloseProfile};
  ToXyz matrix{};
  for (int primary = 0; profile && primary < 3; ++primary) {
    const auto* xyz = static_cast<const cmsCIEXYZ*>(cmsReadTag(profile.get(), tags[primary]));
    matrix[primary] = static_cast<float>(xyz->X);
    matrix[3 + primary] = static_cast<float>(xyz->Y);
    matrix[6 + primary] = static_cast<float>(xyz->Z);
  }
  const bool usable = profile && std::ranges::all_of(matrix, [](float entry) { return std::isfinite(entry); });
  return usable ? snapped_to_srgb(matrix) : ColourSpace{}.to_xyz;
}

Chromaticities chromaticities_of(const ToXyz& to_xyz) {
  if (const KnownSpace* known = known_by_matrix(to_xyz)) return known->xy;
  Chromaticities xy = known_spaces[0].xy;
  const cmsCIEXYZ d65{xy[0] / xy[1], 1, (1 - xy[0] - xy[1]) / xy[1]};
  for (int primary = 0; primary < 3; ++primary) {
    const cmsCIEXYZ under_d50{to_xyz[primary], to_xyz[3 + primary], to_xyz[6 + primary]};
    cmsCIEXYZ adapted{};
    cmsAdaptToIlluminant(&adapted, cmsD50_XYZ(), &d65, &under_d50);
    const double sum = adapted.X + adapted.Y + adapted.Z;
    xy[2 + 2 * primary] = adapted.X / sum;
    xy[3 + 2 * primary] = adapted.Y / sum;
  }
  return xy;
}

std::shared_ptr<const ColourSpace> space_of_chromaticities(const Chromaticities& xy) {
  const ToXyz to_xyz = matrix_of_chromaticities(xy);
  if (to_xyz == ColourSpace{}.to_xyz) return nullptr;
  const KnownSpace* known = known_by_matrix(to_xyz);
  const std::string name{known != nullptr ? known->name : "its own"};
  return std::make_shared<const ColourSpace>(ColourSpace{.name = name + " primaries", .to_xyz = to_xyz});
}

std::shared_ptr<const ColourSpace> space_of(const Chromaticities& xy, const ToneCurve& curve, std::string name) {
  return std::make_shared<const ColourSpace>(
      ColourSpace{.name = std::move(name), .to_xyz = matrix_of_chromaticities(xy), .curve = curve});
}

Chromaticities chromaticities_named(std::string_view name) {
  return std::ranges::find(known_spaces, name, &KnownSpace::name)->xy;
}

bool same_colours(const ColourSpace& a, const ColourSpace& b) {
  const auto is_power = [](const ToneCurve& curve) { return curve == ToneCurve::power(curve.gamma); };
  const bool same_power = is_power(a.curve) && is_power(b.curve) && std::abs(a.curve.gamma - b.curve.gamma) < 2e-3f;
  return nearly_equal(a.to_xyz, b.to_xyz) && (same_power || a.curve == b.curve);
}

std::shared_ptr<const ColourSpace> named_space(std::string_view name) {
  if (name == "sRGB") return nullptr;
  const KnownSpace& known = *std::ranges::find(known_spaces, name, &KnownSpace::name);
  return space_of(known.xy, known.gamma > 0 ? ToneCurve::power(known.gamma) : ToneCurve{}, std::string{name});
}

}  // namespace kiln::io
