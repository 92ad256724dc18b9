// GEGL's random numbers, from the tables of a GeglRandom. Each kernel that draws them is appended to this.

// See GeglRandom::Part.
typedef struct {
  uint start, prime, reciprocal;
  uint digit_weights[4];
} Part;

typedef struct {
  Part a, b, c;
} Parts;

#define H_PER_N (103423UL * 101359 * 101111)

static inline ulong position_hash(int x, int y, int n) { return 103423 * (ulong)(x + 101359L * y) + H_PER_N * n; }

static inline uint place_in(Part part, uint4 digits) {
  const uint sum = digits.x * part.digit_weights[0] + digits.y * part.digit_weights[1] +
                   digits.z * part.digit_weights[2] + digits.w * part.digit_weights[3];
  // The quotient may be one short.
  const uint rest = sum - mul_hi(sum, part.reciprocal) * part.prime;
  return part.start + min(rest, rest - part.prime);
}

static inline uint3 places_of(Parts parts, ulong h) {
  const uint4 digits = (uint4)((uint)h & 0xffff, (uint)h >> 16, (uint)(h >> 32) & 0xffff, (uint)(h >> 48));
  return (uint3)(place_in(parts.a, digits), place_in(parts.b, digits), place_in(parts.c, digits));
}

static inline uint bits_at(__global const ushort* restrict entries, uint3 places) {
  return entries[places.x] ^ entries[places.y] ^ entries[places.z];
}
