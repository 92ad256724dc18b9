// Samples an image through a matrix. TAPS is 1, 2 or 4, for the nearest, linear and cubic samplers. A pixel averages
// at most MOST_SAMPLES along each axis. For any other sampler TAPS is 0, and the engine's `sample` precedes this file.

// A float cannot place a sample well in a large image, and doubles are optional. So a place is the sum of two floats,
// which has 48 bits (Dekker, 1971). Every product is an fma(), so that no compiler can fuse one with a sum.
typedef struct {
  float high, low;
} Wide;

static inline Wide wide(float high, float low) {
  const float sum = high + low, part = sum - high;
  return (Wide){sum, (high - (sum - part)) + (low - part)};
}

static inline Wide plus(Wide a, Wide b) {
  const Wide sum = wide(a.high, b.high);
  return wide(sum.high, sum.low + a.low + b.low);
}

static inline Wide minus(Wide a, Wide b) { return plus(a, (Wide){-b.high, -b.low}); }

static inline Wide times(Wide a, Wide b) {
  const float high = fma(a.high, b.high, 0.0f);
  return (Wide){high, fma(a.low, b.high, fma(a.high, b.low, fma(a.high, b.high, -high)))};
}

static inline Wide over(Wide a, Wide b) {
  const float guess = a.high / b.high;
  return wide(guess, minus(a, times(b, (Wide){guess, 0.0f})).high / b.high);
}

static inline int whole(float value) { return (int)clamp(value, -0x1p30f, 0x1p30f); }

// The pixel at or before a place, and how far past it the place is.
static inline int split(Wide place, float* fraction) {
  const float high = rint(place.high);
  const float rest = (place.high - high) + place.low, low = floor(rest);
  *fraction = rest - low;
  return whole(high) + whole(low);
}

// What the three homogeneous coordinates are at some pixel, or how they change from one to the next.
typedef struct {
  Wide u, v, w;
} Triple;

typedef struct {
  Triple across, down;
} Steps;

// The coordinates in the middle column, and the columns that are sampled.
typedef struct {
  Triple middle;
  int first, end;
} Row;

#if TAPS == 4
static inline float4 cubic_weights(float t) {
  const float4 cubed = (float4)(-4.0f, 12.0f, -12.0f, 4.0f), squared = (float4)(9.0f, -21.0f, 15.0f, -3.0f);
  return (((cubed * t + squared) * t + (float4)(-6.0f, 0.0f, 6.0f, 0.0f)) * t + (float4)(1.0f, 10.0f, 1.0f, 0.0f)) *
         (1.0f / 12);
}

// The weighted sum of four pixels in a line, without a dark ring beside a highlight, as in <kiln/engine/cubic.hpp>.
static inline pixel cubic_sum(pixel a, pixel b, pixel c, pixel d, float4 weights) {
  const pixel sum = a * weights.x + b * weights.y + c * weights.z + d * weights.w;
  const pixel least = fmin(fmin(a, b), fmin(c, d)), most = fmax(fmax(a, b), fmax(c, d));
  const pixel lowest = least - fmax(2.0f - most, 0.0f) * 0.1f;
  return sum < lowest ? lowest : sum;
}

static inline pixel cubic_row(IMAGES, int x, int y, int z, float4 weights) {
  return cubic_sum(load(x - 1, y, z), load(x, y, z), load(x + 1, y, z), load(x + 2, y, z), weights);
}
#endif

#if TAPS > 0
// The image at `s` and `t` past the pixel x, y.
static inline pixel interpolate(IMAGES, int x, int y, int z, float s, float t) {
#if TAPS == 1
  // The nearest pixel is copied, with no arithmetic that could change its bits.
  return load(x, y, z);
#elif TAPS == 2
  return (load(x, y, z) * (1 - s) + load(x + 1, y, z) * s) * (1 - t) +
         (load(x, y + 1, z) * (1 - s) + load(x + 1, y + 1, z) * s) * t;
#else
  const float4 a = cubic_weights(s);
  return cubic_sum(cubic_row(PASS_IMAGES, x, y - 1, z, a), cubic_row(PASS_IMAGES, x, y, z, a),
                   cubic_row(PASS_IMAGES, x, y + 1, z, a), cubic_row(PASS_IMAGES, x, y + 2, z, a), cubic_weights(t));
#endif
}
#endif

// How far one step in the output goes in the input at a place (u, v), and how many samples that calls for.
static inline float2 stride_at(Triple place, Triple step, int* samples) {
  const Wide du = minus(step.u, times(place.u, step.w)), dv = minus(step.v, times(place.v, step.w));
  const Wide squared = plus(times(du, du), times(dv, dv)), unit = times(place.w, place.w);
  *samples = 1;
  for (int more = 2; more <= MOST_SAMPLES; ++more) {
    *samples += minus(squared, times(unit, (Wide){more * more, more * more * -0x1p-26f})).high >= 0;
  }
  return (float2)(du.high, dv.high) / place.w.high;
}

// The pixel that lies `i` columns past the middle of a row.
static inline pixel warped(IMAGES, Row row, int i, int z, Steps steps, int2 input_middle, int2 samples) {
  const Wide column = wide(i & ~255, i & 255);
  Triple place = {plus(row.middle.u, times(steps.across.u, column)), plus(row.middle.v, times(steps.across.v, column))};

  int columns = samples.x, lines = samples.y;
#if PERSPECTIVE
  place.w = plus(row.middle.w, times(steps.across.w, column));
  place.u = over(place.u, place.w);
  place.v = over(place.v, place.w);
  const float2 across = stride_at(place, steps.across, &columns), down = stride_at(place, steps.down, &lines);
#else
  const float2 across = (float2)(steps.across.u.high, steps.across.v.high);
  const float2 down = (float2)(steps.down.u.high, steps.down.v.high);
#endif

  float s, t;
  const int2 from = input_middle + (int2)(split(place.u, &s), split(place.v, &t));
#if TAPS == 0
  return sample(PASS_IMAGES, (int4)(from, z, 0), (float4)(s, t, 0, 0), across, down, (float4)0, (float4)1);
#elif MOST_SAMPLES == 1
  return interpolate(PASS_IMAGES, from.x, from.y, z, s, t);
#else
  const float share_across = 1.0f / columns, share_down = 1.0f / lines;
  pixel sum = 0.0f;
  for (int q = 0; q < lines; ++q) {
    const float2 line = (float2)(s, t) + (q - (lines - 1) * 0.5f) * share_down * down;
    for (int p = 0; p < columns; ++p) {
      const float2 past = line + (p - (columns - 1) * 0.5f) * share_across * across, pixels = floor(past);
      sum += interpolate(PASS_IMAGES, from.x + whole(pixels.x), from.y + whole(pixels.y), z, past.x - pixels.x,
                         past.y - pixels.y);
    }
  }
  return columns * lines > 1 ? sum * (share_across * share_down) : sum;
#endif
}

__kernel void warp(IMAGES, __global const Row* restrict rows, Steps steps, int middle_column, int2 input_middle,
                   int2 samples) {
  const int x = JOB.x + get_global_id(0), y = JOB.y + get_global_id(1), z = JOB.z + get_global_id(2);
  if (x >= JOB.x + JOB.width || y >= JOB.y + JOB.height) return;
  const Row row = rows[y - JOB.y];
  pixel value = 0.0f;
  if (x >= row.first && x < row.end) value = warped(PASS_IMAGES, row, x - middle_column, z, steps, input_middle, samples);
  store(x, y, z, value);
}
