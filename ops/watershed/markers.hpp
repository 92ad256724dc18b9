#pragma once

#include <kiln/engine/op.hpp>

#include <bit>
#include <cstdint>

namespace kiln::watershed {

/// How to get the label from a sample of the markers. kernels/watershed.cl has the same.
struct MarkerCoding {
  enum class Samples : std::int32_t { floats, bits_of_i32, bits_of_u32 };

  Samples samples = Samples::floats;
  /// What a float is multiplied by, before it is rounded.
  float scale = 1;

  /// It is 0, for no marker, if the sample is negative or NaN.
  std::uint32_t label_of(float sample) const;

  /// Whether that is not 0. A loop over this vectorises.
  bool is_marker(float sample) const {
    if (samples == Samples::floats) return sample * scale > 0.5f;
    return samples == Samples::bits_of_i32 ? std::bit_cast<std::int32_t>(sample) > 0
                                           : std::bit_cast<std::uint32_t>(sample) > 0;
  }
};

/// An image of markers, read so that every label arrives exactly.
struct Markers {
  Reading reading;
  MarkerCoding coding;
};

/// The image must have one channel. The labels of a grey picture are its stored codes.
Markers markers_of(Expansion& node, const Wire& image);

}  // namespace kiln::watershed
