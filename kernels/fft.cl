// Transforms of a strip of columns or rows in local memory. ops/volume/fft/blocks.hpp explains the method.
//
// WIDTH, HEIGHT                the complex points of a folded window, which is half as high as the real one
// ROW_RADICES, COLUMN_RADICES  the radix of each stage as a hexadecimal digit, with the first as the lowest
// GROUP                        the work-items of a group
// COLUMNS, ROWS                the lines of a strip
//
// Between the two axes a window lies in global memory as float2 [WIDTH][HEIGHT], so both are read across a strip.

// The results must not depend on what a driver chooses to fuse.
#pragma OPENCL FP_CONTRACT OFF

#define UNROLLED _Pragma("unroll")
// As in accumulate.cl, a function that takes local memory must be inlined. Oclgrind fails if such a function
// takes a `restrict` pointer or returns a struct, so none does.
#define INLINED static inline __attribute__((always_inline))
#define GROUPED __attribute__((reqd_work_group_size(GROUP, 1, 1)))

// Shares the indices below `count` among the items of a group.
#define FOR_GROUP(i, count) for (uint i = get_local_id(0); i < (count); i += GROUP)

// The same for a constant count, unrolled so that all of an item's loads from global memory are under way at once.
#if GROUP > 1
#define FOR_STRIP(i, count)                                                                          \
  UNROLLED for (uint first_ = 0, i = get_local_id(0); first_ < (count); first_ += GROUP, i += GROUP) \
    if (first_ + GROUP <= (count) || i < (count))
#else
#define FOR_STRIP FOR_GROUP
#endif

#define WINDOW_POINTS (WIDTH * HEIGHT)
#define MOST_RADIX 8
#define MOST_STAGES 5
// The frequencies along y in a row of the image of spectra.
#define GRANULE 16

// Point p of line l of a strip is at p * PITCH + l. The padding lets items also run along a line, in different banks.
#define COLUMN_PITCH (COLUMNS > 1 ? COLUMNS + 1 : 1)
#define ROW_PITCH ROWS

// The parts of the table of rotations.
#define ROW_TWIDDLES(rotations) (rotations)
#define COLUMN_TWIDDLES(rotations) ((rotations) + WIDTH)
#define TWIST(rotations) ((rotations) + WIDTH + HEIGHT)

typedef __global const float2* Rotations;

static inline float2 times(float2 a, float2 b) { return (float2)(fma(-a.y, b.y, a.x * b.x), fma(a.y, b.x, a.x * b.y)); }
static inline float2 times_i(float2 a) { return (float2)(-a.y, a.x); }
static inline float2 plus(float2 sum, float2 a, float k) { return (float2)(fma(a.x, k, sum.x), fma(a.y, k, sum.y)); }

// The discrete Fourier transforms of 3, 4, 5 and 8 points, in place.

static inline void butterfly3(float2* v) {
  const float sin_third = 0.86602540378443865f;
  const float2 sum = v[1] + v[2], across = times_i(v[1] - v[2]), middle = plus(v[0], sum, -0.5f);
  v[0] += sum;
  v[1] = plus(middle, across, -sin_third);
  v[2] = plus(middle, across, sin_third);
}

static inline void butterfly4(float2* v) {
  const float2 even_sum = v[0] + v[2], even_step = v[0] - v[2], odd_sum = v[1] + v[3], odd_step = times_i(v[1] - v[3]);
  v[0] = even_sum + odd_sum;
  v[1] = even_step - odd_step;
  v[2] = even_sum - odd_sum;
  v[3] = even_step + odd_step;
}

static inline void butterfly5(float2* v) {
  // Of one and two fifths of a turn.
  const float cos1 = 0.30901699437494742f, cos2 = -0.80901699437494742f;
  const float sin1 = 0.95105651629515357f, sin2 = 0.58778525229247313f;
  const float2 sum1 = v[1] + v[4], step1 = times_i(v[1] - v[4]), sum2 = v[2] + v[3], step2 = times_i(v[2] - v[3]);
  const float2 middle1 = plus(plus(v[0], sum1, cos1), sum2, cos2), across1 = plus(step1 * sin1, step2, sin2);
  const float2 middle2 = plus(plus(v[0], sum1, cos2), sum2, cos1), across2 = plus(step1 * sin2, step2, -sin1);
  v[0] += sum1 + sum2;
  v[1] = middle1 - across1;
  v[2] = middle2 - across2;
  v[3] = middle2 + across2;
  v[4] = middle1 + across1;
}

static inline void butterfly8(float2* v) {
  const float root_half = 0.70710678118654752f;
  float2 even[4] = {v[0], v[2], v[4], v[6]}, odd[4] = {v[1], v[3], v[5], v[7]};
  butterfly4(even);
  butterfly4(odd);
  const float2 first = odd[1] - times_i(odd[1]), third = odd[3] + times_i(odd[3]);
  v[0] = even[0] + odd[0];
  v[4] = even[0] - odd[0];
  v[1] = plus(even[1], first, root_half);
  v[5] = plus(even[1], first, -root_half);
  v[2] = even[2] - times_i(odd[2]);
  v[6] = even[2] + times_i(odd[2]);
  v[3] = plus(even[3], third, -root_half);
  v[7] = plus(even[3], third, root_half);
}

// The stage that splits each run of `span` points into `radix` shorter ones, or joins them again. The forward transform
// applies its twiddles after the butterfly. The inverse applies them before, with real and imaginary parts swapped.
INLINED void run_stage(__local float2* strip, uint lines, uint pitch, uint length, uint span, uint radix,
                       Rotations twiddles, bool inverse) {
  const uint part = span / radix;
  FOR_GROUP(item, length / radix * lines) {
    const uint butterfly = item / lines, place = butterfly % part, turn = place * (length / span);
    __local float2* first = strip + (butterfly / part * span + place) * pitch + item % lines;
    float2 v[MOST_RADIX];
    UNROLLED for (uint r = 0; r < MOST_RADIX; ++r) {
      if (r >= radix) continue;
      v[r] = inverse ? first[r * part * pitch].yx : first[r * part * pitch];
      if (inverse && r > 0 && part > 1) v[r] = times(v[r], twiddles[r * turn]);
    }
    if (radix == 3) butterfly3(v);
    if (radix == 4) butterfly4(v);
    if (radix == 5) butterfly5(v);
    if (radix == 8) butterfly8(v);
    UNROLLED for (uint r = 0; r < MOST_RADIX; ++r) {
      if (r >= radix) continue;
      if (!inverse && r > 0 && part > 1) v[r] = times(v[r], twiddles[r * turn]);
      first[r * part * pitch] = inverse ? v[r].yx : v[r];
    }
  }
}

// Transforms the lines of a strip in place. It waits for the group before and after. Only the pointers may vary.
INLINED void transform(__local float2* strip, uint lines, uint pitch, uint length, uint radices, Rotations twiddles,
                       bool inverse) {
  uint span = inverse ? 1 : length;
  barrier(CLK_LOCAL_MEM_FENCE);
  UNROLLED for (uint stage = 0; stage < MOST_STAGES; ++stage) {
    const uint radix = radices >> 4 * (inverse ? MOST_STAGES - 1 - stage : stage) & 15;
    if (radix == 0) continue;
    if (inverse) span *= radix;
    run_stage(strip, lines, pitch, length, span, radix, twiddles, inverse);
    barrier(CLK_LOCAL_MEM_FENCE);
    if (!inverse) span /= radix;
  }
}

INLINED void transform_columns(__local float2* strip, Rotations rotations, bool inverse) {
  transform(strip, COLUMNS, COLUMN_PITCH, HEIGHT, COLUMN_RADICES, COLUMN_TWIDDLES(rotations), inverse);
}

INLINED void transform_rows(__local float2* strip, Rotations rotations, bool inverse) {
  transform(strip, ROWS, ROW_PITCH, WIDTH, ROW_RADICES, ROW_TWIDDLES(rotations), inverse);
}

// These copy a strip to or from a window in global memory. The pointer is to the strip's first point there.

INLINED void write_columns(__local const float2* strip, __global float2* to) {
  FOR_GROUP(i, COLUMNS * HEIGHT) to[i] = strip[i % HEIGHT * COLUMN_PITCH + i / HEIGHT];
}

INLINED void read_columns(__global const float2* from, __local float2* strip) {
  FOR_STRIP(i, COLUMNS * HEIGHT) strip[i % HEIGHT * COLUMN_PITCH + i / HEIGHT] = from[i];
}

INLINED void write_rows(__local const float2* strip, __global float2* to) {
  FOR_GROUP(i, ROWS * WIDTH) to[i / ROWS * HEIGHT + i % ROWS] = strip[i];
}

INLINED void read_rows(__global const float2* from, __local float2* strip) {
  FOR_STRIP(i, ROWS * WIDTH) strip[i] = from[i / ROWS * HEIGHT + i % ROWS];
}

// The column and the row of the image of spectra that hold the real part of a frequency. The imaginary part lies
// GRANULE to the right.
static inline int2 place_in_spectrum(uint x, uint y) { return (int2)(2 * GRANULE * x + y % GRANULE, y / GRANULE); }
