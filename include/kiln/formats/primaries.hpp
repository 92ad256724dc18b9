#pragma once

#include <kiln/engine/colour.hpp>

#include <memory>

namespace kiln::io {

/// The x and y of white, red, green and blue.
using Chromaticities = std::array<double, 8>;

/// `ColourSpace::to_xyz` for them; sRGB's if they span no space.
KILN_API std::array<float, 9> matrix_of_chromaticities(const Chromaticities& xy);

/// The reverse. A matrix has lost its white, so that of an unknown space is taken to be D65; the colours are the same.
KILN_API Chromaticities chromaticities_of(const std::array<float, 9>& to_xyz);

/// The matrix, or exactly sRGB's if it differs from that only by rounding.
KILN_API std::array<float, 9> snapped_to_srgb(const std::array<float, 9>& to_xyz);

/// A space with these primaries and sRGB's curve; null if they are sRGB's.
KILN_API std::shared_ptr<const ColourSpace> space_of_chromaticities(const Chromaticities& xy);

/// A space that a file declares without a profile, by its primaries and its curve.
KILN_API std::shared_ptr<const ColourSpace> space_of(const Chromaticities& xy, const ToneCurve& curve,
                                                     std::string name);

/// Those of a well-known space, by one of the names in `space_choices`.
KILN_API Chromaticities chromaticities_named(std::string_view name);

/// Those of CIE XYZ, whose white has equal energy.
inline constexpr Chromaticities xyz_chromaticities{1 / 3.0, 1 / 3.0, 1, 0, 0, 1, 0, 0};

/// Whether the same numbers mean the same colours in both, but for rounding.
KILN_API bool same_colours(const ColourSpace& a, const ColourSpace& b);

/// The `choices` of a parameter that picks a well-known space.
inline constexpr const char* space_choices =
    "sRGB scRGB Display-P3 AdobeRGB Adobish Rec2020 ProPhoto Apple ACEScg ACES2065-1";

/// For one of those names; null for sRGB.
KILN_API std::shared_ptr<const ColourSpace> named_space(std::string_view name);

}  // namespace kiln::io
