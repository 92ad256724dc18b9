// Runs a remap formula: see engine/shapes/remap.cpp. That defines `source` before this file, and the body of `sample`
// after it. Places count from `origin`, which in a remap of slices is in the pixel's own slice.

#define tap(dx, dy, dz) padded(load(origin.x + (dx), origin.y + (dy), origin.z + (dz)))

static inline float4 sample(IMAGES, int4 origin, float4 at, float4 across, float4 down, float4 low, float4 high);

__kernel void remap(IMAGES, __global const float* restrict k, int4 origin, float4 low, float4 high) {
  const int x = JOB.x + get_global_id(0), y = JOB.y + get_global_id(1), z = JOB.z + get_global_id(2);
  if (!box_holds(JOB, x, y, z)) return;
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

static inline float4 sample(IMAGES, int4 origin, float4 at, float4 across, float4 down, float4 low, float4 high) {
