enum Projection { MAX, MIN, MEAN, SUM };

// SAMPLES says what the floats stand for: themselves (0), or the bits of signed (1) or unsigned (2) integers.
#if SAMPLES == 0
static inline pixel combined(pixel a, pixel b, int mode) {
  return mode == MAX ? fmax(a, b) : mode == MIN ? fmin(a, b) : a + b;
}
#else
#if CHANNELS == 1
#define BITS_AS(type, value) as_##type(value)
#elif CHANNELS == 2
#define BITS_AS(type, value) as_##type##2(value)
#elif CHANNELS == 3
#define BITS_AS(type, value) as_##type##3(value)
#else
#define BITS_AS(type, value) as_##type##4(value)
#endif

#if SAMPLES == 1
#define INTEGERS(value) BITS_AS(int, value)
#else
#define INTEGERS(value) BITS_AS(uint, value)
#endif

static inline pixel combined(pixel a, pixel b, int mode) {
  return BITS_AS(float, mode == MAX ? max(INTEGERS(a), INTEGERS(b)) : min(INTEGERS(a), INTEGERS(b)));
}
#endif

// Combines each `group` of neighbours along `axis` (0 to 2 for x to z), where the input runs from `start` to `end`.
__kernel void project(IMAGES, int axis, int mode, int start, int end, int group, float divisor) {
  const int3 place = (int3)(get_global_id(0), get_global_id(1), get_global_id(2));
  if (place.x >= JOB.width || place.y >= JOB.height || place.z >= JOB.depth) return;
  const int3 at = (int3)(JOB.x, JOB.y, JOB.z) + place;
  const int3 along = (int3)(axis == 0, axis == 1, axis == 2);
  const int index = at.x * along.x + at.y * along.y + at.z * along.z;
  const int first = start + (index - start) * group;

  int3 from = at + (first - index) * along;
  pixel folded = load(from.x, from.y, from.z);
  for (int left = min(group, end - first) - 1; left > 0; --left) {
    from += along;
    folded = combined(folded, load(from.x, from.y, from.z), mode);
  }
  store(at.x, at.y, at.z, SAMPLES == 0 ? folded / divisor : folded);
}
