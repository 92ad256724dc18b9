// Runs a remap formula: see engine/shapes/remap.cpp. That defines `source` before this file, and the body of `sample`
// after it. Places count from `origin`, which in a remap of slices is in the pixel's own slice.

#define tap(dx, dy, dz) padded(load(origin.x + (dx), origin.y + (dy), origin.z + (dz)))

static inline float4 sample(IMAGES, int4 origin, float4 at, float4 across, float4 down, float4 low, float4 high);

// Where a pixel comes from, and how far that moves for a step of one pixel across and down.
typedef struct {
  float4 at, across, down;
} Place;

static inline Place place_of(IMAGES, __global const float* restrict k, int4 origin, int x, int y, int z) {
  const float u = x - origin.x, v = y - origin.y, w = z - origin.z;
  LOAD_MAPS
  Place place = {source(MAPS u, v, w, k), (float4)0, (float4)0};
#if AVERAGES
  place.across = source(MAPS u + 0.5f, v, w, k) - source(MAPS u - 0.5f, v, w, k);
  place.down = source(MAPS u, v + 0.5f, w, k) - source(MAPS u, v - 0.5f, w, k);
#endif
  return place;
}

// A work-item computes ROWS pixels of a column, which share the work that depends only on the constants and on x.
//
// An exact quotient and a store each have a branch, and no load starts across one. So each step is done for all the
// pixels before the next, and their loads are under way at once.
__kernel void remap(IMAGES, __global const float* restrict k, int4 origin, float4 low, float4 high) {
  const int x = JOB.x + get_global_id(0), z = JOB.z + get_global_id(2), step = get_local_size(1);
  const int top = JOB.y + get_group_id(1) * step * ROWS + get_local_id(1);
  if (!box_holds(JOB, x, top, z)) return;
  if (!VOLUMETRIC) origin.z = z;
  Place places[ROWS];
  float4 pixels[ROWS];
#pragma unroll
  for (int i = 0; i < ROWS; ++i) places[i] = place_of(PASS_IMAGES, k, origin, x, top + i * step, z);
#pragma unroll
  for (int i = 0; i < ROWS; ++i) {
    pixels[i] = sample(PASS_IMAGES, origin, places[i].at, places[i].across, places[i].down, low, high);
  }
#pragma unroll
  for (int i = 0; i < ROWS; ++i) store(x, top + i * step, z, pixels[i].STORED);
}

static inline float4 sample(IMAGES, int4 origin, float4 at, float4 across, float4 down, float4 low, float4 high) {
