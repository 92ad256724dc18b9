// Marks that are painted over each other: see airbrush.cpp and cubism.cpp in ops/brush.

// Both devices must agree on which side of a mark's edge a point lies.
#pragma OPENCL FP_CONTRACT OFF

// Where the table of a CellLists has the start of this work-item's list. The list ends where the next one starts.
static inline uint own_cell(IMAGES) {
  const uint columns = (JOB.width + CELL_SIDE - 1) / CELL_SIDE;
  return (uint)get_global_id(1) / CELL_SIDE * columns + (uint)get_global_id(0) / CELL_SIDE;
}

typedef struct {
  int x, y;
  float offset_x, offset_y;
} Dab;

typedef struct {
  float radius_squared, slope, most;
} Profile;

__kernel void paint_dabs(IMAGES, __global const uint* lists, __global const Dab* dabs, Profile profile, float4 samples,
                         float alpha) {
  if (get_global_id(0) >= JOB.width || get_global_id(1) >= JOB.height) return;
  const int x = JOB.x + get_global_id(0), y = JOB.y + get_global_id(1), z = JOB.z + get_global_id(2);
  const uint cell = own_cell(PASS_IMAGES);
  float bare = 1;
  for (uint i = lists[cell]; i < lists[cell + 1] && bare > 0; ++i) {
    const Dab dab = dabs[lists[i]];
    const float dx = (float)(x - dab.x) - dab.offset_x, dy = (float)(y - dab.y) - dab.offset_y;
    bare *= 1 - clamp((profile.radius_squared - dy * dy - dx * dx) * profile.slope, 0.0f, profile.most);
  }
  const float coverage = 1 - bare, kept = 1 - coverage * alpha;
  store(x, y, z, *(const pixel*)&samples * coverage + (kept > 0 ? load(x, y, z) * kept : (pixel)0));
}

// See Patch in ops/brush/patches.hpp.
typedef struct {
  int origin_x, origin_y, source_x, source_y;
  float fade_x, fade_y;
  float x[4], y[4], slope[4];
} Patch;

// How many of a pixel's 4 by 4 points lie inside. The pixel's position counts from the patch's origin.
static inline float points_inside(__global const Patch* patch, float x, float y) {
  const float4 heights = y + (float4)(0.125f, 0.375f, 0.625f, 0.875f);
  float4 left = 1e9f, right = -1e9f;
  for (int side = 0; side < 4; ++side) {
    const int4 crosses = (heights > patch->y[side]) != (heights > patch->y[(side + 1) % 4]);
    const float4 at = 4 * patch->x[side] + floor((heights - patch->y[side]) * patch->slope[side]);
    left = select(left, min(left, at), crosses);
    right = select(right, max(right, at), crosses);
  }
  const float4 counts = max(min(right, 4 * x + 4) - max(left, 4 * x), 0.0f);
  return counts.x + counts.y + counts.z + counts.w;
}

__kernel void paint_patches(IMAGES, __global const uint* lists, __global const Patch* patches, float faintest,
                            float4 background) {
  if (get_global_id(0) >= JOB.width || get_global_id(1) >= JOB.height) return;
  const int x = JOB.x + get_global_id(0), y = JOB.y + get_global_id(1), z = JOB.z + get_global_id(2);
  const uint cell = own_cell(PASS_IMAGES);
  pixel value = *(const pixel*)&background;
  for (uint i = lists[cell]; i < lists[cell + 1]; ++i) {
    __global const Patch* patch = patches + lists[i];
    const float across = x - patch->origin_x, down = y - patch->origin_y, points = points_inside(patch, across, down);
    if (points == 0) continue;
    const float strength = clamp(across * patch->fade_x + (down + 0.75f) * patch->fade_y, faintest, 1.0f);
    value += (load(patch->source_x, patch->source_y, z) - value) * (strength * (points * 0.0625f));
  }
  store(x, y, z, value);
}
