#pragma once

#include <kiln/formats/palette.hpp>

#include <array>
#include <bit>
#include <cstddef>
#include <cstdint>

namespace kiln::io {

/// A number of `bits` bits that is spread evenly, however close the colours are. This is Fibonacci hashing.
inline std::size_t hash_of(PaletteColour colour, int bits) {
  constexpr std::uint32_t golden_ratio = 0x9e3779b1;
  return std::bit_cast<std::uint32_t>(colour) * golden_ratio >> (32 - bits);
}

/// A palette in which an exact colour is found quickly.
class ColourIndex {
public:
  static constexpr int absent = -1;

  explicit ColourIndex(const Palette& palette = {}) {
    slots_.fill(absent);
    for (const PaletteColour colour : palette) add(colour);
  }

  const Palette& palette() const { return palette_; }

  /// The first place of the colour in the palette, or `absent`.
  int find(PaletteColour colour) const { return slots_[slot_of(colour)]; }

  /// Appends a colour to a palette that is not yet full.
  void add(PaletteColour colour) {
    if (std::int16_t& slot = slots_[slot_of(colour)]; slot == absent) slot = static_cast<std::int16_t>(palette_.size());
    palette_.push_back(colour);
  }

private:
  /// Most slots stay empty, so that a search for a colour that is absent ends at once.
  static constexpr int slot_bits = 13;

  std::size_t slot_of(PaletteColour colour) const {
    std::size_t slot = hash_of(colour, slot_bits);
    while (slots_[slot] != absent && palette_[slots_[slot]] != colour) slot = (slot + 1) % slots_.size();
    return slot;
  }

  Palette palette_;
  std::array<std::int16_t, 1 << slot_bits> slots_{};
};

}  // namespace kiln::io
