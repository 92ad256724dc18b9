// What the kernels of percentiles share. The CPU has the same in ops/rank/keys.hpp.

// A kernel does nothing if its flag `skip` is set. A null flag is not.
typedef __global const int* Flag;

static inline bool is_set(Flag flag) { return flag && *flag; }

// Orders as the float does, with NaN last.
static inline uint key_of(float value) {
  return isnan(value) ? UINT_MAX : as_uint(value) ^ ((uint)(as_int(value) >> 31) | 0x80000000u);
}

static inline float value_of(uint key) { return as_float(key ^ ((uint)(~(int)key >> 31) | 0x80000000u)); }

static inline int level_of(float value, int top) {
  return isnan(value) ? top : (int)(clamp(value, 0.0f, 1.0f) * top + 0.5f);
}

static inline float value_of_level(int level) { return level / 255.0f; }

static inline bool is_highlight(float value) { return !(value < 1.002f); }

// Rounds to 8 bits, except for a colour above white.
static inline float rounded(float value, bool is_colour) {
  return is_colour && is_highlight(value) ? value : value_of_level(level_of(value, 255));
}

// The weight to reach: `share` over 2^63, times the total, rounded up. As in the CPU's doubles, a fraction of less than
// half the product's last bit is lost.
static inline int target_of(ulong share, int total) {
  const int whole = mul_hi(share, 2 * (ulong)total);
  return whole + (whole == 0 || share * 2 * total > 1ul << (42 - clz(whole)));
}
