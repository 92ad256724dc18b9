// GEGL's noise-rgb. See AddNoise::Settings, and `widest_accepted` for the table.

typedef struct {
  float amounts[4], headroom[4];
  int deviate_of[4];
  int deviates, gaussian, correlated;
  float least, most;
  uint height;
} Settings;

// How far the entry in each part moves on when the counter grows by one and by two.
typedef struct {
  uint by_one[3], by_two[3];
} Steps;

// The two random numbers of each of a pixel's deviates, 16 bits for each, with the first deviate in the lowest.
typedef struct {
  ulong firsts, seconds;
} Pairs;

static inline int numerator_of(uint first) { return 2 * (int)first - 65535; }

// Reading the table at random is slow. Two ellipses, one just inside the region that passes and one just around it,
// decide all but a hundredth of the tries (Leva, 1992).
static inline bool passes(int p, int q, __global const ushort* restrict widest) {
  const float u = q * (1.0f / 65535) - 0.449871f, v = fabs((float)p) * (0.85776388f / 65535) + 0.386595f;
  const float ellipse = u * u + v * (0.196f * v - 0.25472f * u);
  return ellipse < 0.2759f || (ellipse < 0.2785f && abs(p) <= widest[q]);
}

// `h` is the hash of the pixel's first number.
static inline Pairs uniform_pairs(Parts parts, __global const ushort* restrict entries, ulong h, int count) {
  Pairs pairs = {0, ULONG_MAX};
  for (int n = 0; n < count; ++n) pairs.firsts |= (ulong)bits_at(entries, places_of(parts, h + n * H_PER_N)) << 16 * n;
  return pairs;
}

// One loop over all tries, so that a work-item that has its first deviate need not wait for its neighbours'.
static inline Pairs gaussian_pairs(Parts parts, Steps steps, __global const ushort* restrict entries,
                                   __global const ushort* restrict widest, ulong h, int count) {
  const uint3 primes = (uint3)(parts.a.prime, parts.b.prime, parts.c.prime);
  const uint3 starts = (uint3)(parts.a.start, parts.b.start, parts.c.start);
  const uint3 by_one = (uint3)(steps.by_one[0], steps.by_one[1], steps.by_one[2]);
  const uint3 by_two = (uint3)(steps.by_two[0], steps.by_two[1], steps.by_two[2]);
  uint3 places = places_of(parts, h);
  Pairs pairs = {0, 0};
  for (int shift = 0; shift < 16 * count;) {
    const uint first = bits_at(entries, places);
    uint second = bits_at(entries, places + by_one);
    if (second != 0 && h < -2 * H_PER_N) {
      h += 2 * H_PER_N;
      const uint3 further = places + by_two;
      places = further < starts + primes ? further : further - primes;
    } else {
      // Now and then a divisor of zero must be passed over, or h wraps and the steps do not hold.
      do second = bits_at(entries, places_of(parts, h += H_PER_N));
      while (second == 0);
      places = places_of(parts, h += H_PER_N);
    }
    if (!passes(numerator_of(first), second, widest)) continue;
    pairs.firsts |= (ulong)first << shift;
    pairs.seconds |= (ulong)second << shift;
    shift += 16;
  }
  return pairs;
}

__kernel void noise_rgb(IMAGES, Parts parts, Steps steps, __global const ushort* restrict entries, Settings settings,
                        __global const ushort* restrict widest) {
  const int x = JOB.x + get_global_id(0), y = JOB.y + get_global_id(1), z = JOB.z + get_global_id(2);
  union {
    pixel whole;
    float channels[4];
  } value = {load(x, y, z)};
  const ulong h = position_hash(x, y + settings.height * z, 0);
  const Pairs pairs = settings.gaussian ? gaussian_pairs(parts, steps, entries, widest, h, settings.deviates)
                                        : uniform_pairs(parts, entries, h, settings.deviates);

#pragma unroll
  for (int c = 0; c < CHANNELS; ++c) {
    // A channel whose amount is 0 may have no deviate.
    const int shift = 16 * settings.deviate_of[c];
    const uint first = pairs.firsts >> shift & 0xffff, second = pairs.seconds >> shift & 0xffff;
    const float deviate = (float)numerator_of(first) / max(second, 1u);
    const float v = value.channels[c], change = deviate * settings.amounts[c];
    const float noisy = v + change * (settings.correlated ? v : 0.5f);
    const float ceiling = settings.most + settings.headroom[c] * fmax(v - settings.most, 0.0f);
    const float kept = noisy < settings.least ? settings.least : noisy > ceiling ? ceiling : noisy;
    value.channels[c] = change == 0 ? v : kept;
  }
  store(x, y, z, value.whole);
}
