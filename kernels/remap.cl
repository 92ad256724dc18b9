// Runs a remap formula: see engine/shapes/remap.cpp. That defines `sample` and some macros before this file, and the
// body of `formula` after it. Places count from `origin`, which in a remap of slices is in the pixel's own slice.

#define SETTING IMAGES, __global const float* restrict k, int4 origin, float4 low, float4 high
#define PASS_SETTING PASS_IMAGES, k, origin, low, high

// What a Texture gives.
#define sampled(x, y, z) rgba0(sample(PASS_IMAGES, origin, (float4)(x, y, z, 0), (float2)0, (float2)0, low, high))

static inline float4 formula(PLANES SETTING);

// The formula's result at a pixel, shifted by dx and dy. The maps are read at the whole part of the shift.
static inline float4 formula_at(SETTING, int x, int y, int z, float dx, float dy) {
  const float u = x - origin.x, v = y - origin.y, w = z - origin.z;
  x += (int)dx;
  y += (int)dy;
  LOAD_MAPS
  return formula(MAPS u + dx, v + dy, w, PASS_SETTING);
}

#if !HAS_TEXTURE
// Where a pixel comes from, and how far that moves for a step of one pixel across and down.
typedef struct {
  float4 at;
  float2 across, down;
} Place;

// `seam` is the width by which x may jump, or 0.
static inline float2 step_at(SETTING, int x, int y, int z, float dx, float dy, float seam) {
  float2 gap = (formula_at(PASS_SETTING, x, y, z, dx, dy) - formula_at(PASS_SETTING, x, y, z, -dx, -dy)).xy;
  gap.x -= copysign(fabs(gap.x) > seam * 0.5f ? seam : 0.0f, gap.x);
  return gap * (0.5f / FOOTPRINT_REACH);
}

static inline Place place_of(SETTING, int x, int y, int z, float seam) {
  Place place = {formula_at(PASS_SETTING, x, y, z, 0, 0), (float2)(1, 0), (float2)(0, 1)};
#if AVERAGES
  place.across = step_at(PASS_SETTING, x, y, z, FOOTPRINT_REACH, 0, seam);
  place.down = step_at(PASS_SETTING, x, y, z, 0, FOOTPRINT_REACH, seam);
#endif
  return place;
}

static inline pixel pixel_from(SETTING, Place place, int x, int y, int z) {
#if COPIES_UNMOVED
  const float4 to = convert_float4((int4)(x, y, z, 0) - origin);
  const int4 stays = (place.at == to) & (to >= low) & (to <= high);
  const bool keeps_size = all((float4)(place.across, place.down) == (float4)(1, 0, 0, 1));
  if (stays.x && stays.y && (!VOLUMETRIC || stays.z) && keeps_size) {
    const int4 from = origin + convert_int4(to);
    return load(from.x, from.y, from.z);
  }
#endif
  return sample(PASS_IMAGES, origin, place.at, place.across, place.down, low, high);
}
#endif

// A work-item computes ROWS pixels of a column, which share the work that depends only on the constants and on x.
//
// An exact quotient and a store each have a branch, and no load starts across one. So each step is done for all the
// pixels before the next, and their loads are under way at once.
__kernel void remap(SETTING, float seam) {
  const int x = JOB.x + get_global_id(0), z = JOB.z + get_global_id(2), step = get_local_size(1);
  const int top = JOB.y + get_group_id(1) * step * ROWS + get_local_id(1);
  if (!box_holds(JOB, x, top, z)) return;
  if (!VOLUMETRIC) origin.z = z;
  out_pixel pixels[ROWS];
#if HAS_TEXTURE
  for (int i = 0; i < ROWS; ++i) pixels[i] = formula_at(PASS_SETTING, x, top + i * step, z, 0, 0).STORED;
#else
  Place places[ROWS];
#pragma unroll
  for (int i = 0; i < ROWS; ++i) places[i] = place_of(PASS_SETTING, x, top + i * step, z, seam);
#pragma unroll
  for (int i = 0; i < ROWS; ++i) pixels[i] = pixel_from(PASS_SETTING, places[i], x, top + i * step, z);
#endif
#pragma unroll
  for (int i = 0; i < ROWS; ++i) store(x, top + i * step, z, pixels[i]);
}

static inline float4 formula(PLANES SETTING) {
