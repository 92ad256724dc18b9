#pragma once

#include "formats/palette/colour_point.hpp"

#include <array>
#include <cstdint>
#include <vector>

namespace kiln::io {

/// Some pixels of nearly one colour. Either all are opaque or none is.
struct ColourBin {
  ColourPoint mean;
  float pixels;
  /// The colour of the majority, if there is one, and a number of pixels that certainly have it.
  PaletteColour commonest;
  float commonest_pixels;
};

/// Counts up to 2^24 colours in a limited number of bins. They start as single colours, and double their sides whenever
/// there are too many. So a picture with a narrow range of colours gets fine bins.
class ColourHistogram {
public:
  void add(PaletteColour colour);
  std::vector<ColourBin> bins() const;

private:
  struct Tally {
    PaletteColour key, candidate;
    /// The candidate's lead in Boyer and Moore's majority vote.
    std::uint32_t lead, pixels;
    std::array<std::uint32_t, 4> sums;
  };

  static constexpr int slot_bits = 17;
  static constexpr std::size_t most_bins = 1 << (slot_bits - 1);

  void merge(Tally tally);
  void widen_bins();

  /// The bits of each sample that tell bins apart.
  std::uint8_t mask_ = 0xff;
  std::vector<Tally> tallies_;
  /// A hash table of places in `tallies_`, counted from 1.
  std::vector<std::uint32_t> slots_ = std::vector<std::uint32_t>(1 << slot_bits);
};

}  // namespace kiln::io
