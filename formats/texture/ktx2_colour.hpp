#pragma once

// The colour spaces that a KTX2 file can name, by the numbers of the Khronos Data Format Specification.

#include <kiln/engine/colour.hpp>

#include <cstdint>
#include <memory>
#include <optional>

namespace kiln::io::ktx2 {

struct ColourCodes {
  enum Primaries : std::uint8_t { no_primaries, srgb_primaries };
  enum Transfer : std::uint8_t { no_transfer, linear, srgb };

  std::uint8_t primaries = no_primaries, transfer = no_transfer;
};

/// The space's name tells the codes, so that they can be written again. Without a curve of its own it has sRGB's, for
/// other formats to encode it with. Throws Error for codes that kiln has no space for, such as the curves of HDR video.
std::shared_ptr<const ColourSpace> space_of(const ColourCodes& codes);

/// The codes of a space that `space_of` made. Empty for any other.
std::optional<ColourCodes> codes_of(const std::shared_ptr<const ColourSpace>& space);

}  // namespace kiln::io::ktx2
