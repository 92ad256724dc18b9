#pragma once

#include "ops/volume/fft/blocks.hpp"

#include <kiln/engine/interval.hpp>
#include <kiln/engine/simd.hpp>
#include <kiln/engine/view.hpp>

namespace kiln::volume::fft {

/// The windows of some consecutive slices on the CPU, on their way through the frequency domain. Every lane of a vector
/// belongs to another column or row, so the transforms need no shuffles but for one transposition between the axes.
class Stack {
public:
  /// The floats of memory that it takes.
  static std::size_t floats_for(const Blocks& blocks, int slices);

  Stack(const Blocks& blocks, int slices, Simd simd, std::span<float> memory);

  /// One window of real samples, at the origin. `put` reads it, and `take` writes it.
  const Floats& window() const { return window_; }

  /// Transforms the columns of the window, and keeps them as a slice.
  void put(int slice) const;
  /// Transforms the rows of all slices, convolves along z with some spectra, and transforms the rows back. There is a
  /// result for each place at which all the spectra lie on slices, and the results replace the first slices.
  void convolve(const ConstFloats& spectra) const;
  /// Transforms some columns of a result back into the window.
  void take(int slice, Interval columns) const;

  /// Transforms the rows of the first slice, and writes it as the one slice of `spectrum`: see Filter::spectrum_bounds.
  void write_spectrum(const Floats& spectrum) const;

  /// What the loops for each SIMD level work on.
  struct Parts {
    const Blocks& blocks;
    int slices;
    /// The spectra, and room for the vectors of one column along y or z.
    float *spectra, *column;
  };

private:
  Simd simd_;
  Floats window_;
  Parts parts_;
};

}  // namespace kiln::volume::fft
