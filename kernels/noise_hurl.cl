// GEGL's noise-hurl, bit for bit. COLOURS is the number of channels that it replaces.

// For each channel, how far its entries lie past those of the pick, unless h wraps on the way.
typedef struct {
  uint in_part[4][3];
} Steps;

// bits / 65535, correctly rounded, which OpenCL's division need not be: 1 / 65535 = 2^-16 + 2^-32 + 2^-48 + ...
static inline float fraction(uint bits) { return fma((float)bits, 0x1.0001p-32f, bits * 0x1p-16f); }

// The colours of a picked pixel, whose pick had the counter n, the hash h, and these places.
static inline float4 random_colours(Parts parts, Steps steps, __global const ushort* restrict entries, uint n, ulong h,
                                    uint3 pick) {
  float colours[4] = {0};
  // Since n is a multiple of 4, only a fourth channel's counter can wrap.
  if (h < -4 * H_PER_N && (COLOURS < 4 || (int)n < INT_MAX - 3)) {
#pragma unroll
    for (int c = 0; c < COLOURS; ++c) {
      const uint3 step = (uint3)(steps.in_part[c][0], steps.in_part[c][1], steps.in_part[c][2]);
      colours[c] = fraction(bits_at(entries, pick + step));
    }
  } else {
#pragma unroll
    for (int c = 0; c < COLOURS; ++c) {
      const long counted = (long)(int)(n + (COLOURS == 1 ? 3 : c + 1)) - (int)n;
      colours[c] = fraction(bits_at(entries, places_of(parts, h + H_PER_N * counted)));
    }
  }
  return (float4)(colours[0], colours[1], colours[2], colours[3]);
}

// A work-item takes ROWS pixels of a column, and has them all on their way from memory while it draws its numbers.
__kernel void noise_hurl(IMAGES, Parts parts, Steps steps, __global const ushort* restrict entries, int last_picked,
                         int repeat, uint width, uint height, uint n_per_repeat) {
  const int x = JOB.x + get_global_id(0), top = JOB.y + get_global_id(1) * ROWS, z = JOB.z + get_global_id(2);
  if (x >= JOB.x + JOB.width || top >= JOB.y + JOB.height) return;

  union {
    pixel whole;
    float channels[4];
  } values[ROWS];
#pragma unroll
  for (int j = 0; j < ROWS; ++j) values[j].whole = load(x, top + j, z);

#pragma unroll
  for (int j = 0; j < ROWS; ++j) {
    const int row = top + j + height * z;
    bool picked = false;
    float4 colours = 0;
    for (int t = repeat - 1; t >= 0 && !picked; --t) {
      const uint n = 4 * (x + width * row) + t * n_per_repeat;
      const ulong h = position_hash(x, row, n);
      const uint3 pick = places_of(parts, h);
      picked = (int)bits_at(entries, pick) <= last_picked;
      if (picked) colours = random_colours(parts, steps, entries, n, h, pick);
    }
    const float hurled[4] = {colours.x, colours.y, colours.z, colours.w};
#pragma unroll
    for (int c = 0; c < COLOURS; ++c) values[j].channels[c] = picked ? hurled[c] : values[j].channels[c];
    store(x, top + j, z, values[j].whole);
  }
}
