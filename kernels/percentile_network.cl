// The kernel of NetworkFilter, which ops/rank/network_filter.hpp describes. It follows percentile_keys.cl.
//
// A neighbourhood has COUNT samples in a box of SIZE_X x SIZE_Y x SIZE_Z. A work-group computes BLOCK_X x BLOCK_Y x
// BLOCK_Z pixels from keys in local memory. A run of the network gives one channel of SHARING_Y x SHARING_Z pixels.
// OPAQUE_WEIGHT is 0 if there are no weights.

#define SHARING (SHARING_Y * SHARING_Z)
#define STAGED_X (BLOCK_X + SIZE_X - 1)
#define STAGED_Y (BLOCK_Y + SIZE_Y - 1)
#define STAGED (STAGED_X * STAGED_Y * (BLOCK_Z + SIZE_Z - 1))
#define AT(x, y, z) (((z) * STAGED_Y + (y)) * STAGED_X + (x))

// Weights are whole numbers, but they are held as floats. A GPU adds those in other units than it compares integers.
typedef __local const uint* Keys;
typedef __local const float* Weights;

static inline float weight_below(uint candidate, Keys keys, Weights weights, const int* window) {
  float sum = 0;
#pragma unroll
  for (int i = 0; i < COUNT; ++i) {
    const float weight = weights[window[i]];
    if (keys[window[i]] < candidate) sum += weight;
  }
  return sum;
}

// The answer for the neighbourhood at the indices `window`, from what the network has selected. With weights it is the
// greatest candidate that has less than the target's weight below it.
static inline uint chosen_key(Keys keys, Weights weights, const int* window, const uint* selected, ulong share) {
#if OPAQUE_WEIGHT
#define CANDIDATE(index) (BYTES ? (uint)(index) : selected[index])
  float total = 0;
#pragma unroll
  for (int i = 0; i < COUNT; ++i) total += weights[window[i]];
  const float target = target_of(share, (int)total);
  int best = 0;
#pragma unroll 1
  for (int left = BYTES ? 256 : COUNT; left > 1; left -= left / 2) {
    if (weight_below(CANDIDATE(best + left / 2), keys, weights, window) < target) best += left / 2;
  }
  return total > 0 ? CANDIDATE(best) : BYTES ? 0 : key_of(0);
#else
  return selected[0];
#endif
}

// The host appends the body of this function, which returns a key for each of its pixels. It is not inlined, so that it
// is compiled only once.
#define RUN_NETWORK __attribute__((noinline)) uint4 run_network(Keys keys, Weights weights, ulong share)
RUN_NETWORK;

#define EXCHANGE(first, second, low, high) \
  {                                        \
    const uint a = first, b = second;      \
    low = a < b ? a : b;                   \
    high = a < b ? b : a;                  \
  }

__kernel __attribute__((reqd_work_group_size(BLOCK_X, GROUP_Y, 1))) void select_by_network(
    IMAGES, Flag skip, int4 corner, ulong share, ulong alpha_share) {
  __local uint keys[CHANNELS][STAGED];
#if OPAQUE_WEIGHT
  __local float colour_weights[STAGED], alpha_weights[STAGED];
#define WEIGHTS(channel, index) ((channel) < COLOURS ? &colour_weights[index] : &alpha_weights[index])
#else
#define WEIGHTS(channel, index) 0
#endif
  if (is_set(skip)) return;
  const int3 block = (int3)(get_group_id(0) * BLOCK_X, get_group_id(1) * BLOCK_Y, get_group_id(2) * BLOCK_Z);
  const int x = get_local_id(0);

#pragma unroll 4
  for (uint i = get_local_id(1) * BLOCK_X + x; i < STAGED; i += BLOCK_X * GROUP_Y) {
    const int3 at = corner.xyz + block + (int3)(i % STAGED_X, i / STAGED_X % STAGED_Y, i / (STAGED_X * STAGED_Y));
    const pixel loaded = load(at.x, at.y, at.z);
    const float* channels = (const float*)&loaded;
#pragma unroll
    for (int c = 0; c < CHANNELS; ++c) keys[c][i] = BYTES ? level_of(channels[c], 255) : key_of(channels[c]);
#if OPAQUE_WEIGHT
    colour_weights[i] = level_of(channels[COLOURS], OPAQUE_WEIGHT);
    alpha_weights[i] = 1;
#endif
  }
  barrier(CLK_LOCAL_MEM_FENCE);

#pragma unroll 1
  for (uint i = get_local_id(1); i < BLOCK_Y * BLOCK_Z / SHARING; i += GROUP_Y) {
    const int y = i % (BLOCK_Y / SHARING_Y) * SHARING_Y, z = i / (BLOCK_Y / SHARING_Y) * SHARING_Z;
    if (block.y + y >= JOB.height || block.z + z >= JOB.depth) continue;
    uint4 found[CHANNELS];
#pragma unroll
    for (int c = 0; c < CHANNELS; ++c) {
      found[c] = run_network(&keys[c][AT(x, y, z)], WEIGHTS(c, AT(x, y, z)), c < COLOURS ? share : alpha_share);
    }
#pragma unroll
    for (int p = 0; p < SHARING; ++p) {
      out_pixel result;
#pragma unroll
      for (int c = 0; c < CHANNELS; ++c) {
        const uint key = ((const uint*)&found[c])[p];
        const float value = BYTES ? value_of_level(key) : value_of(key);
        ((float*)&result)[c] = ROUNDS ? rounded(value, c < COLOURS) : value;
      }
      store(JOB.x + block.x + x, JOB.y + block.y + y + p % SHARING_Y, JOB.z + block.z + z + p / SHARING_Y, result);
    }
  }
}
