// GEGL's noise-rgb. See AddNoise::Settings, and `widest_accepted` for the table.

typedef struct {
  float amounts[4], headroom[4];
  int deviate_of[4];
  int deviates, gaussian, correlated;
  float least, most;
  uint height;
} Settings;

// Where a pixel's next random number comes from.
typedef struct {
  ulong h;
  uint3 places;
} Counter;

// `steps` is how far the places move on from one number to the next, unless h wraps.
static inline int next_number(Parts parts, uint3 steps, __global const ushort* restrict entries, Counter* counter) {
  const int number = bits_at(entries, counter->places);
  const uint3 primes = (uint3)(parts.a.prime, parts.b.prime, parts.c.prime), further = counter->places + steps;
  counter->places = further < (uint3)(parts.a.start, parts.b.start, parts.c.start) + primes ? further : further - primes;
  counter->h += H_PER_N;
  if (counter->h < H_PER_N) counter->places = places_of(parts, counter->h);
  return number;
}

// Reading the table at random is slow. Two ellipses, one just inside the region that passes and one just around it,
// decide all but a hundredth of the tries (Leva, 1992).
static inline bool passes(int p, int q, __global const ushort* restrict widest) {
  const float u = q * (1.0f / 65535) - 0.449871f, v = fabs((float)p) * (0.85776388f / 65535) + 0.386595f;
  const float ellipse = u * u + v * (0.196f * v - 0.25472f * u);
  return ellipse < 0.2759f || (ellipse < 0.2785f && abs(p) <= widest[q]);
}

__kernel void noise_rgb(IMAGES, Parts parts, uint4 steps, __global const ushort* restrict entries, Settings settings,
                        __global const ushort* restrict widest) {
  const int x = JOB.x + get_global_id(0), y = JOB.y + get_global_id(1), z = JOB.z + get_global_id(2);
  union {
    pixel whole;
    float channels[4];
  } value = {load(x, y, z)};

  // One loop over all tries, so that a work-item that has its first deviate need not wait for its neighbours'.
  float4 deviates = 0;
  const ulong h = position_hash(x, y + settings.height * z, 0);
  Counter counter = {h, places_of(parts, h)};
  for (int found = 0; found < settings.deviates;) {
    const int p = 2 * next_number(parts, steps.xyz, entries, &counter) - 65535;
    int q = settings.gaussian ? 0 : 65535;
    while (q == 0) q = next_number(parts, steps.xyz, entries, &counter);
    deviates = (int4)(0, 1, 2, 3) == found ? (float4)((float)p / q) : deviates;
    found += !settings.gaussian || passes(p, q, widest);
  }

#pragma unroll
  for (int c = 0; c < CHANNELS; ++c) {
    const int which = settings.deviate_of[c];
    const float deviate = which == 0 ? deviates.x : which == 1 ? deviates.y : which == 2 ? deviates.z : deviates.w;
    const float v = value.channels[c], change = deviate * settings.amounts[c];
    const float noisy = v + change * (settings.correlated ? v : 0.5f);
    const float ceiling = settings.most + settings.headroom[c] * fmax(v - settings.most, 0.0f);
    const float kept = noisy < settings.least ? settings.least : noisy > ceiling ? ceiling : noisy;
    value.channels[c] = change == 0 ? v : kept;
  }
  store(x, y, z, value.whole);
}
