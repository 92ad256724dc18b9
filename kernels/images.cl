// What the generated load() and store() functions of every kernel build on.

typedef struct {
  int x, y, z, width, height, depth;
} Box;

// A formula's quotient and square root, which are rounded exactly, as on the CPU. See `build_options_for`.
#ifdef NVIDIA_COMPILER_
static inline float quotient_(float a, float b) {
  float result;
  asm("div.rn.f32 %0, %1, %2;" : "=f"(result) : "f"(a), "f"(b));
  return result;
}

static inline float root_(float a) {
  float result;
  asm("sqrt.rn.f32 %0, %1;" : "=f"(result) : "f"(a));
  return result;
}

// sRGB's curve for a value that will be rounded to 8 bits. The hardware's logarithm and power of two take a quarter of
// the instructions of a polynomial, and are closer to the curve.
static inline float srgb_for_bytes_(float light) {
  float logarithm, power;
  asm("lg2.approx.ftz.f32 %0, %1;" : "=f"(logarithm) : "f"(light));
  asm("ex2.approx.ftz.f32 %0, %1;" : "=f"(power) : "f"(logarithm * (1 / 2.4f)));
  return light > 0.0031308f ? clamp(fma(1.055f, power, -0.055f), 0.0f, 1.0f) : 12.92f * light;
}
#else
#define quotient_(a, b) ((a) / (b))
#define root_(a) sqrt(a)
#endif

static inline bool box_holds(Box box, int x, int y, int z) {
  return ((uint)(x - box.x) < (uint)box.width) & ((uint)(y - box.y) < (uint)box.height) &
         ((uint)(z - box.z) < (uint)box.depth);
}

// `corners` holds the least x, y and z, and then one past the greatest.
static inline bool between_(__global const int* corners, int x, int y, int z) {
  return (x >= corners[0]) & (y >= corners[1]) & (z >= corners[2]) & (x < corners[3]) & (y < corners[4]) &
         (z < corners[5]);
}

// The index of a pixel in a packed buffer, from its offsets to the buffer's corner. No buffer has over 2^32 pixels,
// because a GPU takes several more instructions, and registers, for each load with a wider index.
static inline uint box_index(Box box, int dx, int dy, int dz) {
  return (uint)dz * box.height * box.width + dx + (uint)dy * box.width;
}

// The same for the nearest pixel that the buffer has, so that no kernel can read outside it.
static inline uint nearest_index(Box box, int dx, int dy, int dz) {
  return box_index(box, max(min(dx, box.width - 1), 0), max(min(dy, box.height - 1), 0),
                   max(min(dz, box.depth - 1), 0));
}

static inline int wrapped(int offset, int size) {
  if ((uint)offset < (uint)size) return offset;
  const int rest = offset % size;
  return rest < 0 ? rest + size : rest;
}

// The offset must be from -2 * size to 2 * size - 1.
static inline int mirrored_once(int offset, int size) {
  const uint phase = offset ^ (offset >> 31);  // -1 - offset, if that is the greater
  return min(phase, 2u * size - 1 - phase);
}

static inline int mirrored(int offset, int size) {
  if ((uint)offset < (uint)size) return offset;
  const uint phase = (uint)(offset < 0 ? -1 - offset : offset) % (2u * size);
  return min(phase, 2u * size - 1 - phase);
}

// Where a buffer that holds a part of an image has the pixel that stands at x, y, z under each edge rule.

static inline uint clamp_index(Box held, Box bounds, int x, int y, int z) {
  return nearest_index(held, x - held.x, y - held.y, z - held.z);
}

static inline uint loop_index(Box held, Box bounds, int x, int y, int z) {
  return nearest_index(held, wrapped(x - held.x, bounds.width), wrapped(y - held.y, bounds.height),
                       wrapped(z - held.z, bounds.depth));
}

static inline uint mirror_index(Box held, Box bounds, int x, int y, int z) {
  return nearest_index(held, mirrored(x - bounds.x, bounds.width) + bounds.x - held.x,
                       mirrored(y - bounds.y, bounds.height) + bounds.y - held.y,
                       mirrored(z - bounds.z, bounds.depth) + bounds.z - held.z);
}

static inline uint mirror_once_index(Box held, Box bounds, int x, int y, int z) {
  return nearest_index(held, mirrored_once(x - bounds.x, bounds.width) + bounds.x - held.x,
                       mirrored_once(y - bounds.y, bounds.height) + bounds.y - held.y,
                       mirrored_once(z - bounds.z, bounds.depth) + bounds.z - held.z);
}
