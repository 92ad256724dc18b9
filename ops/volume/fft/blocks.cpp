#include "ops/volume/fft/blocks.hpp"

#include <kiln/engine/interval.hpp>

#include <cmath>
#include <numbers>

namespace kiln::volume::fft {
namespace {

/// Each pair of lengths costs a build on a device, so there are only three to an octave.
constexpr std::array transform_lengths{16,  32,  48,  64,  80,   96,   128,  160,  192,  256, 320,
                                       384, 512, 640, 768, 1024, 1280, 1536, 2048, 2560, 3072};
static_assert(transform_lengths.back() == Transform::longest);

/// These leave room for a kernel around the blocks of an image whose sides are powers of two, but make few and long
/// jobs. A single convolution would end with idle threads. In a deconvolution, they go on to the next.
constexpr std::array deconvolution_lengths{144, 288, 576};

/// The radix of the stage that splits a transform of this length.
int radix_for(int length) {
  if (length % 5 == 0) return 5;
  if (length % 3 == 0) return 3;
  return length == 4 || length == 16 ? 4 : 8;
}

std::vector<std::complex<float>> powers_of_rotation(double angle, int count) {
  std::vector<std::complex<float>> powers(count);
  for (int i = 0; i < count; ++i) powers[i] = std::polar(1.0, angle * i);
  return powers;
}

/// The relative time that windows of a size take to cover an image.
double cost_of_window(int width, int height, const Kernel::Size& kernel, const Region& bounds) {
  // Each window has a fixed cost, which is that of this many samples.
  constexpr double overhead_samples = 1024;
  // Large windows fall out of the caches and take memory. A stack of this many samples counts as twice as slow.
  constexpr double large_stack = 8e6;
  // The memory that goes with any window, counted in slices.
  constexpr double other_slices = 7;

  const double samples = static_cast<double>(width) * height;
  const double windows = static_cast<double>(divide_up(bounds.width, width - kernel[0] + 1)) *
                         static_cast<double>(divide_up(bounds.height, height - kernel[1] + 1));
  return windows * (samples + overhead_samples) * (1 + samples * (kernel[2] + other_slices) / large_stack);
}

/// The whole blocks that cover an interval, if one of them starts at `corner`, which lies before it.
Interval whole_blocks(Interval part, std::int64_t corner, std::int64_t side) {
  return Interval::between(corner + (part.start - corner) / side * side,
                           corner + divide_up(part.end() - corner, side) * side);
}

}  // namespace

Transform::Transform(int length)
    : length(length), twiddles(powers_of_rotation(-2 * std::numbers::pi / length, length)) {
  for (int rest = length; rest > 1; rest /= radices.back()) radices.push_back(radix_for(rest));
}

bool Blocks::can_hold(const Kernel::Size& kernel) {
  // In a window that is hardly larger than the kernel, nearly all the work would be discarded.
  constexpr int widest = Transform::longest * 7 / 8;
  return kernel[0] <= widest && kernel[1] <= 2 * widest;
}

Blocks::Window Blocks::best_window(const Kernel::Size& kernel, const Region& bounds, Purpose purpose) {
  std::vector lengths(transform_lengths.begin(), transform_lengths.end());
  if (purpose == Purpose::deconvolution) {
    lengths.insert(lengths.end(), deconvolution_lengths.begin(), deconvolution_lengths.end());
  }
  Window best{};
  double least_cost = HUGE_VAL;
  for (const int width : lengths) {
    for (const int folded_height : lengths) {
      const int height = 2 * folded_height;
      if (width < kernel[0] || height < kernel[1]) continue;
      if (const double cost = cost_of_window(width, height, kernel, bounds); cost < least_cost) {
        least_cost = cost;
        best = {width, height};
      }
    }
  }
  return best;
}

Blocks::Blocks(const Kernel::Size& kernel, const Region& bounds, const Window& window)
    : kernel(kernel),
      bounds(bounds),
      rows(window[0]),
      columns(window[1] / 2),
      twist(powers_of_rotation(std::numbers::pi / window[1], columns.length)) {}

Region Blocks::covering(const Region& results) const {
  const auto [x, y, z] = axes_of(results);
  return region_of({whole_blocks(x, bounds.x, block_width()), whole_blocks(y, bounds.y, block_height()), z});
}

Region Blocks::windows_of(const Region& results) const { return input_for(kernel, covering(results)); }

}  // namespace kiln::volume::fft
