// Turns the cells of a reduction into its result, as `Cells::result` in engine/compute/cells.cpp does.

#define RANGE 0
#define SUM 1

#if FOLD == RANGE

static inline float value_of_key(uint key) { return as_float(key >> 31 != 0 ? key & 0x7fffffffu : ~key); }

static inline float2 result_of(__global const uint* cell) {
  return cell[0] == 0 ? (float2)(FLT_MAX, -FLT_MAX) : (float2)(value_of_key(~cell[0]), value_of_key(cell[1]));
}

#else

static inline float2 result_of(__global const uint* cell) {
  uint magnitude[WORDS];
  const bool is_negative = cell[WORDS - 1] >> 31 != 0;
  ulong carry = is_negative ? 1 : 0;
  int top = 1;
  for (int i = 0; i < WORDS; ++i) {
    carry += is_negative ? ~cell[i] : cell[i];
    magnitude[i] = (uint)carry;
    carry >>= 32;
    if (magnitude[i] != 0) top = max(top, i);
  }
  // Only the highest 62 bits matter.
  const ulong upper = (ulong)magnitude[top] << 32 | magnitude[top - 1], lower = top > 1 ? magnitude[top - 2] : 0;
  const int shift = clz(magnitude[top]);
  const long highest = (upper << shift | lower >> (32 - shift)) >> 2, bits = is_negative ? -highest : highest;
  // A sum counts in steps of the smallest float.
  const int exponent = (FOLD == SUM ? -149 : 0) + 32 * (top - 1) - shift + 2;

  const float nearest = (float)bits, rest = (float)(bits - (long)nearest);
  return (float2)(ldexp(nearest, exponent), ldexp(rest, exponent));
}

#endif

// A work-item makes both rows of one bin. The bins of all slices are numbered together.
__kernel void finish_reduction(IMAGES, __global const uint* cells) {
  const int bin = get_global_id(0);
  if (bin >= JOB.width * JOB.depth || get_global_id(1) > 0) return;
  union {
    out_pixel whole;
    float channel[4];
  } first, second;
  first.whole = second.whole = 0;
  for (int c = 0; c < OUT_CHANNELS; ++c) {
    const float2 result = result_of(cells + (bin * OUT_CHANNELS + c) * WORDS);
    first.channel[c] = result.x;
    second.channel[c] = result.y;
  }
  store(bin % JOB.width, 0, bin / JOB.width, first.whole);
  store(bin % JOB.width, 1, bin / JOB.width, second.whole);
}
