#pragma once

#include "ops/label/label_image.hpp"

#include <kiln/engine/op.hpp>

#include <cstdint>

namespace kiln::watershed {

/// How to get the label from a sample of the markers. kernels/watershed.cl has the same.
struct MarkerCoding {
  using Samples = label::LabelSamples;

  Samples samples = Samples::floats;
  /// What a float is multiplied by, before it is rounded.
  float scale = 1;

  /// It is 0, for no marker, if the sample is negative or NaN.
  std::uint32_t label_of(float sample) const;

  /// For a vector of samples: `yes` where that is not 0, and else `no`.
  template <class F>
  typename F::Uint where_marked(const F& sample, const typename F::Uint& yes, const typename F::Uint& no) const {
    if (samples == Samples::floats) return where(sample * scale > 0.5f, yes, no);
    if (samples == Samples::bits_of_i32) return where(typename F::Int{bits_of(sample)} > 0, yes, no);
    return where(bits_of(sample) == 0, no, yes);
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
