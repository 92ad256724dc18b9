#pragma once

#include "ops/volume/fft/purpose.hpp"
#include "ops/volume/kernel.hpp"

#include <kiln/engine/region.hpp>

#include <complex>
#include <span>
#include <vector>

namespace kiln::volume::fft {

/// A complex FFT of one length. It works in place, so it leaves the frequencies in digit-reversed order, and its
/// inverse takes them in that order. A convolution never needs to know which is which.
struct Transform {
  /// Every length is a multiple of this, the lanes of the widest vector.
  static constexpr int granule = 16;
  /// A line of this many complex numbers fits the local memory of any OpenCL device.
  static constexpr int longest = 3072;

  explicit Transform(int length);

  int length;
  /// The radix of each stage of the forward transform: 3, 4, 5 or 8.
  std::vector<int> radices;
  /// The powers of exp(-2 pi i / length).
  std::vector<std::complex<float>> twiddles;
};

/// How the slices of an image are cut into blocks for overlap-save. A block of results comes from a window of the input
/// that is larger by the kernel's size less one. The blocks lie side by side from the corner of the image.
///
/// A window is real, so it is folded to half its height: the upper half becomes the real part and the lower half the
/// imaginary part, and row y is multiplied by `twist[y]`. That is the right-angle convolution. It differs from a cyclic
/// one only in the sign of the terms that wrap round, and those are discarded anyway.
class Blocks {
public:
  /// Whether any window is large enough for a kernel of this size.
  static bool can_hold(const Kernel::Size& kernel);

  /// Chooses the window that covers an image with the least work.
  Blocks(const Kernel::Size& kernel, const Region& bounds, Purpose purpose)
      : Blocks(kernel, bounds, best_window(kernel, bounds, purpose)) {}

  int window_width() const { return rows.length; }
  int window_height() const { return 2 * columns.length; }
  int window_samples() const { return window_width() * window_height(); }
  int block_width() const { return window_width() - kernel[0] + 1; }
  int block_height() const { return window_height() - kernel[1] + 1; }

  /// A region of results, grown along x and y to whole blocks.
  Region covering(const Region& results) const;
  /// The input that those blocks read.
  Region windows_of(const Region& results) const;

  Kernel::Size kernel;
  Region bounds;
  /// The transforms along x, and along y of the folded window.
  Transform rows, columns;
  /// The first powers of exp(pi i / window_height()).
  std::vector<std::complex<float>> twist;

private:
  using Window = std::array<int, 2>;

  static Window best_window(const Kernel::Size& kernel, const Region& bounds, Purpose purpose);
  Blocks(const Kernel::Size& kernel, const Region& bounds, const Window& window);
};

}  // namespace kiln::volume::fft
