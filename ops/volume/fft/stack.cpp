#include "ops/volume/fft/stack.hpp"

#include <kiln/engine/cancellation.hpp>

#include <algorithm>

#undef HWY_TARGET_INCLUDE
#define HWY_TARGET_INCLUDE "ops/volume/fft/stack.cpp"
#include <hwy/foreach_target.h>
#include <hwy/highway.h>

#include "ops/volume/fft/transform_loops.hpp"

#include <kiln/engine/highway.hpp>

HWY_BEFORE_NAMESPACE();
namespace kiln::volume::fft::HWY_NAMESPACE {

/// The sums along z that are made at once, and the weights that are added to them at once. They fill 16 registers.
constexpr int sum_step_length = 11, weight_run_length = 3, column_padding = sum_step_length + weight_run_length;

// The spectra lie in strips, each of which has a vector's worth of frequencies along y. A strip has one line of Complex
// along x for each slice.

/// The floats from a line to that of the next slice. The one spare point spreads the slices over the cache's sets.
std::ptrdiff_t line_pitch(const Stack::Parts& stack) { return (stack.blocks.rows.length + 1) * Complex::floats; }

/// The line of the strip that starts at a frequency along y.
float* line_at(const Stack::Parts& stack, std::ptrdiff_t y, std::ptrdiff_t slice) {
  return stack.spectra + (y / lanes * stack.slices + slice) * line_pitch(stack);
}

/// The real parts of the first point of that strip, in an image of spectra.
template <class Float>
Float* strip_at(const BasicFloats<Float>& spectra, std::ptrdiff_t y) {
  return spectra.row(y / Transform::granule) + y % Transform::granule;
}
constexpr std::ptrdiff_t spectrum_point_floats = std::ptrdiff_t{2} * Transform::granule;

/// Transposes a square of floats whose rows are the real parts, or the imaginary parts, of consecutive Complex.
HWY_INLINE void transpose(const float* from, float* to) {
  Vector rows[lanes];
#pragma GCC unroll 16
  for (std::ptrdiff_t i = 0; i < lanes; ++i) rows[i] = hn::LoadU(tag, from + i * Complex::floats);
#if HWY_TARGET == HWY_AVX2
  // Shuffles across the halves of a vector are slow here. So squares of four are transposed within the halves first.
  for (int round = 0; round < 2; ++round) {
    Vector woven[lanes];
#pragma GCC unroll 4
    for (const int i : {0, 1, 4, 5}) {
      woven[i + i % 2] = hn::InterleaveLower(tag, rows[i], rows[i + 2]);
      woven[i + i % 2 + 1] = hn::InterleaveUpper(tag, rows[i], rows[i + 2]);
    }
#pragma GCC unroll 8
    for (std::ptrdiff_t i = 0; i < lanes; ++i) rows[i] = woven[i];
  }
#pragma GCC unroll 4
  for (int i = 0; i < 4; ++i) {
    const Vector upper = rows[i], lower = rows[i + 4];
    rows[i] = hn::ConcatLowerLower(tag, lower, upper);
    rows[i + 4] = hn::ConcatUpperUpper(tag, lower, upper);
  }
#elif HWY_TARGET != HWY_SCALAR
    // Each round rotates the bits of an element's index by one.
#pragma GCC unroll 4
  for (std::ptrdiff_t done = 1; done < lanes; done *= 2) {
    Vector dealt[lanes];
#pragma GCC unroll 8
    for (std::ptrdiff_t i = 0; i < lanes / 2; ++i) {
      dealt[i] = hn::ConcatEven(tag, rows[2 * i + 1], rows[2 * i]);
      dealt[i + lanes / 2] = hn::ConcatOdd(tag, rows[2 * i + 1], rows[2 * i]);
    }
#pragma GCC unroll 16
    for (std::ptrdiff_t i = 0; i < lanes; ++i) rows[i] = dealt[i];
  }
#endif
#pragma GCC unroll 16
  for (std::ptrdiff_t i = 0; i < lanes; ++i) hn::StoreU(rows[i], tag, to + i * Complex::floats);
}

void transpose_points(const float* from, float* to) {
  transpose(from, to);
  transpose(from + lanes, to + lanes);
}

/// Starts to fetch a point into the second-level cache. Its imaginary parts lie `apart` from its real ones.
HWY_INLINE void prefetch_point(const float* point, std::ptrdiff_t apart = lanes) {
  __builtin_prefetch(point, 0, 2);
  if (apart == Transform::granule) __builtin_prefetch(point + apart, 0, 2);
}

/// The point of a slice that a transposition reads or writes together with row `y` of the columns from `x` on.
const float* point_for(const Stack::Parts& stack, int slice, std::ptrdiff_t x, std::ptrdiff_t y) {
  return line_at(stack, y, slice) + (x + y % lanes) * Complex::floats;
}

void put_columns(const Stack::Parts& stack, const Floats& window, int slice) {
  const Blocks& blocks = stack.blocks;
  const std::ptrdiff_t height = blocks.columns.length, stride = window.row_stride;
  const std::complex<float>* twist = blocks.twist.data();
  float* const column = stack.column;
  for (std::ptrdiff_t x = 0; x < blocks.rows.length; x += lanes) {
    const float *upper = window.data + x, *lower = upper + height * stride;
    for (std::ptrdiff_t y = 0; y < height; ++y) {
      prefetch_point(point_for(stack, slice, x, y));
      const Complex folded{hn::LoadU(tag, upper + y * stride), hn::LoadU(tag, lower + y * stride)};
      (folded * Complex::all(twist[y])).store(column + y * Complex::floats);
    }
    forward(blocks.columns, column);
    for (std::ptrdiff_t y = 0; y < height; y += lanes) {
      transpose_points(column + y * Complex::floats, line_at(stack, y, slice) + x * Complex::floats);
    }
  }
}

void take_columns(const Stack::Parts& stack, const Floats& window, int slice, Interval columns) {
  const Blocks& blocks = stack.blocks;
  const std::ptrdiff_t height = blocks.columns.length, stride = window.row_stride;
  const std::complex<float>* twist = blocks.twist.data();
  float* const column = stack.column;
  for (std::ptrdiff_t x = columns.start / lanes * lanes; x < columns.end(); x += lanes) {
    for (std::ptrdiff_t y = 0; y < height; y += lanes) {
      transpose_points(line_at(stack, y, slice) + x * Complex::floats, column + y * Complex::floats);
    }
    inverse(blocks.columns, column);
    float *upper = window.data + x, *lower = upper + height * stride;
    for (std::ptrdiff_t y = 0; y < height; ++y) {
      if (x + lanes < columns.end()) prefetch_point(point_for(stack, slice, x + lanes, y));
      const Complex folded = Complex::load(column + y * Complex::floats) * Complex::all(std::conj(twist[y]));
      hn::StoreU(folded.re, tag, upper + y * stride);
      hn::StoreU(folded.im, tag, lower + y * stride);
    }
  }
}

// Along z each frequency is a complex convolution. It is made from three real ones, rather than four:
//
//     (a + b i) (c + d i)  =  (a + b) c - b (c + d)  +  ((a + b) c + a (d - c)) i
//
// Each of them works on a column of vectors, which is padded with zeros to whole steps and runs.

/// Sets a step's worth of `sums` to the weighted sums of the vectors from each of `points` on.
void sum_step(const float* points, const float* weights, std::ptrdiff_t depth, float* sums) {
  Vector totals[sum_step_length];
#pragma GCC unroll 16
  for (Vector& total : totals) total = hn::Zero(tag);
  for (std::ptrdiff_t done = 0; done < depth; done += weight_run_length, points += weight_run_length * lanes) {
    // This hides the pointer from GCC, which would keep the points for the next turn and spill the totals instead.
    asm("" : "+r"(points));
    Vector run[weight_run_length];
#pragma GCC unroll 4
    for (int k = 0; k < weight_run_length; ++k) run[k] = hn::LoadU(tag, weights + (done + k) * lanes);
#pragma GCC unroll 16
    for (int z = 0; z < sum_step_length + weight_run_length - 1; ++z) {
      const Vector point = hn::LoadU(tag, points + z * lanes);
#pragma GCC unroll 4
      for (int k = 0; k < weight_run_length; ++k) {
        if (z >= k && z - k < sum_step_length) totals[z - k] = hn::MulAdd(point, run[k], totals[z - k]);
      }
    }
  }
#pragma GCC unroll 16
  for (int i = 0; i < sum_step_length; ++i) hn::StoreU(totals[i], tag, sums + i * lanes);
}

/// Three columns of vectors, one for each real convolution.
struct Thirds {
  float* at(int third, std::ptrdiff_t z) const { return first + (third * length + z) * lanes; }

  HWY_INLINE void set(std::ptrdiff_t z, Vector shared, Vector for_re, Vector for_im) const {
    hn::StoreU(shared, tag, at(0, z));
    hn::StoreU(for_re, tag, at(1, z));
    hn::StoreU(for_im, tag, at(2, z));
  }
  HWY_INLINE Complex combined(std::ptrdiff_t z) const {
    const Vector shared = hn::LoadU(tag, at(0, z));
    return {hn::Sub(shared, hn::LoadU(tag, at(1, z))), hn::Add(shared, hn::LoadU(tag, at(2, z)))};
  }

  float* first;
  std::ptrdiff_t length;
};

HWY_INLINE Complex load_weight(const float* from) {
  return {hn::LoadU(tag, from), hn::LoadU(tag, from + Transform::granule)};
}

/// Convolves each frequency of a strip along z. `spectrum` is the same strip of the first of the spectra.
void convolve_depth(const Stack::Parts& stack, float* strip, const float* spectrum, const ConstFloats& spectra) {
  const std::ptrdiff_t pitch = line_pitch(stack), slices = stack.slices, width = stack.blocks.rows.length;
  const std::ptrdiff_t depth = spectra.region.depth, results = slices - depth + 1, slice_stride = spectra.slice_stride;
  const Thirds points{stack.column, slices + column_padding}, weights{points.at(3, 0), depth + weight_run_length};
  const Thirds sums{weights.at(3, 0), sum_step_length};
  std::fill(points.first, sums.first, 0.0f);

  const std::ptrdiff_t fetched_each_step = divide_up(slices, divide_up(results, sum_step_length));
  for (std::ptrdiff_t x = 0; x < width; ++x, strip += Complex::floats, spectrum += spectrum_point_floats) {
    for (std::ptrdiff_t z = 0; z < slices; ++z) {
      const auto [a, b] = Complex::load(strip + z * pitch);
      points.set(z, hn::Add(a, b), b, a);
    }
    for (std::ptrdiff_t z = 0; z < depth; ++z) {
      const auto [c, d] = load_weight(spectrum + z * slice_stride);
      weights.set(z, c, hn::Add(c, d), hn::Sub(d, c));
    }
    for (std::ptrdiff_t z = 0, fetched = 0; z < results; z += sum_step_length) {
      // The processor cannot follow so many streams by itself. So the next frequency is fetched, a little at a time.
      for (const auto end = std::min(fetched + fetched_each_step, slices); fetched < end && x + 1 < width; ++fetched) {
        prefetch_point(strip + fetched * pitch + Complex::floats);
        if (fetched < depth)
          prefetch_point(spectrum + fetched * slice_stride + spectrum_point_floats, Transform::granule);
      }
      for (int third = 0; third < 3; ++third)
        sum_step(points.at(third, z), weights.at(third, 0), depth, sums.at(third, 0));
      for (std::ptrdiff_t i = 0; i < std::min<std::ptrdiff_t>(sum_step_length, results - z); ++i) {
        sums.combined(i).store(strip + (z + i) * pitch);
      }
    }
  }
}

/// The same for a kernel of one slice, and one line.
void multiply(float* line, const float* spectrum, std::ptrdiff_t width) {
  for (std::ptrdiff_t x = 0; x < width; ++x, line += Complex::floats, spectrum += spectrum_point_floats) {
    (Complex::load(line) * load_weight(spectrum)).store(line);
  }
}

void convolve_rows(const Stack::Parts& stack, const ConstFloats& spectra) {
  const Transform& rows = stack.blocks.rows;
  const std::ptrdiff_t results = stack.slices - spectra.region.depth + 1;
  for (std::ptrdiff_t y = 0; y < stack.blocks.columns.length; y += lanes) {
    throw_if_cancelled();
    for (std::ptrdiff_t z = 0; z < stack.slices; ++z) forward(rows, line_at(stack, y, z));
    if (spectra.region.depth > 1) {
      convolve_depth(stack, line_at(stack, y, 0), strip_at(spectra, y), spectra);
    } else {
      for (std::ptrdiff_t z = 0; z < results; ++z) multiply(line_at(stack, y, z), strip_at(spectra, y), rows.length);
    }
    for (std::ptrdiff_t z = 0; z < results; ++z) inverse(rows, line_at(stack, y, z));
  }
}

void write_rows(const Stack::Parts& stack, const Floats& spectrum) {
  for (std::ptrdiff_t y = 0; y < stack.blocks.columns.length; y += lanes) {
    float *line = line_at(stack, y, 0), *to = strip_at(spectrum, y);
    forward(stack.blocks.rows, line);
    for (std::ptrdiff_t x = 0; x < stack.blocks.rows.length; ++x, to += spectrum_point_floats) {
      const Complex point = Complex::load(line + x * Complex::floats);
      hn::StoreU(point.re, tag, to);
      hn::StoreU(point.im, tag, to + Transform::granule);
    }
  }
}

}  // namespace kiln::volume::fft::HWY_NAMESPACE
HWY_AFTER_NAMESPACE();

#if HWY_ONCE
namespace kiln::volume::fft {
namespace {

/// The rows of a window are an odd number of cache lines apart, so that a column spreads over the cache's sets.
std::size_t window_stride(const Blocks& blocks) { return blocks.window_width() | Transform::granule; }
std::size_t window_floats(const Blocks& blocks) { return window_stride(blocks) * blocks.window_height(); }

/// Room for a column of Complex along y, or for the three Thirds of `convolve_depth`.
std::size_t column_floats(const Blocks& blocks, int slices) {
  const std::size_t along_z = 3 * (std::size_t{2} * HWY_NAMESPACE::column_padding + slices + blocks.kernel[2]);
  return Transform::granule * std::max(std::size_t{2} * blocks.columns.length, along_z);
}

}  // namespace

std::size_t Stack::floats_for(const Blocks& blocks, int slices) {
  const std::size_t slice_floats = static_cast<std::size_t>(blocks.window_width() + 1) * blocks.window_height();
  return window_floats(blocks) + column_floats(blocks, slices) + slice_floats * slices;
}

Stack::Stack(const Blocks& blocks, int slices, Simd simd, std::span<float> memory)
    : simd_(simd),
      window_{.data = memory.data(),
              .region = {.width = blocks.window_width(), .height = blocks.window_height()},
              .channels = 1,
              .row_stride = static_cast<std::ptrdiff_t>(window_stride(blocks))},
      parts_{.blocks = blocks,
             .slices = slices,
             .spectra = &memory[window_floats(blocks) + column_floats(blocks, slices)],
             .column = &memory[window_floats(blocks)]} {}

void Stack::put(int slice) const { KILN_SIMD(simd_, put_columns)(parts_, window_, slice); }

void Stack::convolve(const ConstFloats& spectra) const { KILN_SIMD(simd_, convolve_rows)(parts_, spectra); }

void Stack::take(int slice, Interval columns) const { KILN_SIMD(simd_, take_columns)(parts_, window_, slice, columns); }

void Stack::write_spectrum(const Floats& spectrum) const { KILN_SIMD(simd_, write_rows)(parts_, spectrum); }

}  // namespace kiln::volume::fft
#endif
