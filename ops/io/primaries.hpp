#pragma once

#include <kiln/engine/colour.hpp>

#include <memory>

namespace kiln::io {

/// The x and y of white, red, green and blue.
using Chromaticities = std::array<double, 8>;

/// `ColourSpace::to_xyz` for them; sRGB's if they span no space.
std::array<float, 9> matrix_of_chromaticities(const Chromaticities& xy);

/// The reverse. A matrix has lost its white, so that of an unknown space is taken to be D65; the colours are the same.
Chromaticities chromaticities_of(const std::array<float, 9>& to_xyz);

/// The matrix, or exactly sRGB's if it differs from that only by rounding.
std::array<float, 9> snapped_to_srgb(const std::array<float, 9>& to_xyz);

/// A space with these primaries and sRGB's curve; null if they are sRGB's.
std::shared_ptr<const ColourSpace> space_of_chromaticities(const Chromaticities& xy);

/// The `choices` of a parameter that picks a well-known space.
inline constexpr const char* space_choices =
    "sRGB scRGB Display-P3 AdobeRGB Adobish Rec2020 ProPhoto Apple ACEScg ACES2065-1";

/// For one of those names; null for sRGB.
std::shared_ptr<const ColourSpace> named_space(std::string_view name);

}  // namespace kiln::io
