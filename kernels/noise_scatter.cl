// The ops that give each pixel the value of another. A slice's rows count on from `height` times its z.

#define RANDOM Parts parts, __global const ushort *restrict low, __global const ushort *restrict high

static inline uint whole_number(RANDOM, int x, int y, int n) {
  const uint3 places = places_of(parts, position_hash(x, y, n));
  return bits_at(low, places) | bits_at(high, places) << 16;
}

__kernel void noise_walk(IMAGES, RANDOM, uint height, int slurs, uint last_picked, int repeat) {
  const int x = JOB.x + get_global_id(0), y = JOB.y + get_global_id(1), z = JOB.z + get_global_id(2);
  int2 at = (int2)(x, y);
  for (int n = 0; n < repeat; ++n) {
    const uint u = whole_number(parts, low, high, at.x, at.y + height * z, n);
    const int2 move = slurs ? (int2)((u % 10 == 9) - (u % 10 == 0), -1) : (int2)(u % 3, u % 9 / 3) - 1;
    at += (u & 0xffff) <= last_picked ? move : (int2)0;
  }
  store(x, y, z, load(at.x, at.y, z));
}

// `directions` holds a sine and a cosine for each 16-bit number, times 2^30.
__kernel void noise_spread(IMAGES, RANDOM, uint height, int reach_x, int reach_y,
                           __global const int2* restrict directions) {
  const int x = JOB.x + get_global_id(0), y = JOB.y + get_global_id(1), z = JOB.z + get_global_id(2);
  const int row = y + height * z;
  const int p = whole_number(parts, low, high, x, row, 0) % (2 * reach_x + 1) - reach_x;
  const int q = whole_number(parts, low, high, x, row, 1) % (2 * reach_y + 1) - reach_y;
  const int2 direction = directions[bits_at(low, places_of(parts, position_hash(x, row, 2)))];
  store(x, y, z, load(x + mul_hi(4 * p, direction.x), y + mul_hi(4 * q, direction.y), z));
}
