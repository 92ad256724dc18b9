// Runs a remap formula: see engine/shapes/remap.cpp. That defines `source` before this file, and the body of `sample`
// after it. Places count from `origin`, which in a remap of slices is in the pixel's own slice.

#define tap(dx, dy, dz) padded(load(origin.x + (dx), origin.y + (dy), origin.z + (dz)))

static inline float4 sample(IMAGES, int4 origin, float4 at, float4 across, float4 down, float4 low, float4 high);

static inline void remap_pixel(IMAGES, __global const float* restrict k, int4 origin, float4 low, float4 high, int x, int y,
                               int z) {
  if (!VOLUMETRIC) origin.z = z;
  const float u = x - origin.x, v = y - origin.y, w = z - origin.z;
  LOAD_MAPS
  float4 across = 0, down = 0;
#if AVERAGES
  across = source(MAPS u + 0.5f, v, w, k) - source(MAPS u - 0.5f, v, w, k);
  down = source(MAPS u, v + 0.5f, w, k) - source(MAPS u, v - 0.5f, w, k);
#endif
  store(x, y, z, sample(PASS_IMAGES, origin, source(MAPS u, v, w, k), across, down, low, high).STORED);
}

// A work-item computes ROWS pixels of a column, which share the work that depends only on the constants and on x.
__kernel void remap(IMAGES, __global const float* restrict k, int4 origin, float4 low, float4 high) {
  const int x = JOB.x + get_global_id(0), z = JOB.z + get_global_id(2), step = get_local_size(1);
  const int top = JOB.y + get_group_id(1) * step * ROWS + get_local_id(1);
  if (!box_holds(JOB, x, top, z)) return;
#pragma unroll
  for (int i = 0; i < ROWS; ++i) {
    remap_pixel(PASS_IMAGES, k, origin, low, high, x, min(top + i * step, JOB.y + JOB.height - 1), z);
  }
}

static inline float4 sample(IMAGES, int4 origin, float4 at, float4 across, float4 down, float4 low, float4 high) {
