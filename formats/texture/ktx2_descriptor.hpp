#pragma once

// The data format descriptor of a KTX2 file, which says what its texels mean.

#include "formats/texture/ktx2_colour.hpp"
#include "formats/texture/texel.hpp"

namespace kiln::io::ktx2 {

/// Its start. A description of each channel follows.
struct Descriptor {
  /// The models of BC2 to BC7 follow that of BC1.
  enum Model : std::uint8_t { no_model, rgba, bc1 = 128, etc1s = 163, uastc = 166 };
  enum Flag : std::uint8_t { straight, premultiplied };

  std::uint32_t total_bytes = 0, vendor_and_type = 0;
  std::uint16_t version = 2, block_bytes = 0;
  std::uint8_t model = rgba, primaries = ColourCodes::no_primaries, transfer = ColourCodes::no_transfer;
  std::uint8_t flags = straight;
  std::array<std::uint8_t, 4> block_sides{};
  std::array<std::uint8_t, 8> plane_bytes{};
};

/// The format of the `channels` that are read of a texel. `grey` says that the first is shown as red, green and blue.
Format format_of(const Texel& texel, const Descriptor& descriptor, int channels, bool grey);

/// The whole descriptor for texels that hold this format.
std::string descriptor_for(const Texel& texel, const Format& format);

}  // namespace kiln::io::ktx2
