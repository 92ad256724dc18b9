// GEGL's noise-rgb. See AddNoise::Settings, and `widest_accepted` for the table.

typedef struct {
  float amounts[4], headroom[4];
  int deviate_of[4];
  int deviates, gaussian, correlated;
  float least, most;
  uint height;
} Settings;

static inline int next_number(Parts parts, __global const ushort* restrict entries, ulong* h) {
  const int number = bits_at(entries, places_of(parts, *h));
  *h += H_PER_N;
  return number;
}

__kernel void noise_rgb(IMAGES, Parts parts, __global const ushort* restrict entries, Settings settings,
                        __global const ushort* restrict widest) {
  const int x = JOB.x + get_global_id(0), y = JOB.y + get_global_id(1), z = JOB.z + get_global_id(2);
  union {
    pixel whole;
    float channels[4];
  } value = {load(x, y, z)};

  // One loop over all tries, so that a work-item that has its first deviate need not wait for its neighbours'.
  float4 deviates = 0;
  ulong h = position_hash(x, y + settings.height * z, 0);
  for (int found = 0; found < settings.deviates;) {
    const int p = 2 * next_number(parts, entries, &h) - 65535;
    int q = settings.gaussian ? 0 : 65535;
    while (q == 0) q = next_number(parts, entries, &h);
    deviates = (int4)(0, 1, 2, 3) == found ? (float4)((float)p / q) : deviates;
    found += !settings.gaussian || abs(p) <= widest[q];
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
