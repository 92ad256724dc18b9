// GEGL's noise-hurl, bit for bit. COLOURS is the number of channels that it replaces.

// See GeglRandom::Part.
typedef struct {
  uint start, prime, reciprocal;
  uint digit_weights[4];
} Part;

typedef struct {
  Part a, b, c;
} Parts;

static inline uint entry(Part part, __global const ushort* restrict entries, uint4 digits) {
  const uint sum = digits.x * part.digit_weights[0] + digits.y * part.digit_weights[1] +
                   digits.z * part.digit_weights[2] + digits.w * part.digit_weights[3];
  // The quotient may be one short, which is why each part is stored twice.
  return entries[part.start + sum - mul_hi(sum, part.reciprocal) * part.prime];
}

static inline uint random_bits(Parts parts, __global const ushort* restrict entries, ulong h) {
  const uint4 digits = convert_uint4(as_ushort4(h));
  return entry(parts.a, entries, digits) ^ entry(parts.b, entries, digits) ^ entry(parts.c, entries, digits);
}

// bits / 65535, correctly rounded, which OpenCL's division need not be: 1 / 65535 = 2^-16 + 2^-32 + 2^-48 + ...
static inline float fraction(uint bits) { return fma((float)bits, 0x1.0001p-32f, bits * 0x1p-16f); }

__kernel void noise_hurl(IMAGES, Parts parts, __global const ushort* restrict entries, int last_picked, int repeat,
                         uint width, uint height, uint n_per_repeat) {
  const int x = JOB.x + get_global_id(0), y = JOB.y + get_global_id(1), z = JOB.z + get_global_id(2);
  if (x >= JOB.x + JOB.width || y >= JOB.y + JOB.height) return;
  const ulong h_per_n = 103423UL * 101359 * 101111;
  const int row = y + height * z;

  union {
    pixel whole;
    float channels[4];
  } value = {load(x, y, z)};
  for (int t = repeat - 1; t >= 0; --t) {
    const uint n = 4 * (x + width * row) + t * n_per_repeat;
    const ulong h = 103423 * (ulong)(x + 101359L * row) + h_per_n * (int)n;
    if ((int)random_bits(parts, entries, h) > last_picked) continue;
#pragma unroll
    for (int c = 0; c < COLOURS; ++c) {
      // Since n is a multiple of 4, only a fourth channel's counter can wrap.
      const int ahead = COLOURS == 1 ? 3 : c + 1;
      const long counted = ahead < 4 ? ahead : (long)(int)(n + ahead) - (int)n;
      value.channels[c] = fraction(random_bits(parts, entries, h + h_per_n * counted));
    }
    break;
  }
  store(x, y, z, value.whole);
}
