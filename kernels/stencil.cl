// Runs a stencil formula: see engine/shapes/stencil.cpp. The formula's body follows this file.
//
// With a HALO, a work-group first copies a square of the first input into local memory. It has SIDE pixels and the halo
// along each axis. Each pixel is then loaded and converted about once, rather than once for each of its neighbours.

#if HALO > 0
#define HELD (SIDE + 2 * HALO)
#define PLACE int x, int y, int z, __local const pixel *centre
#define window0(dx, dy, dz) rgba0(centre[(int)(dy)*HELD + (int)(dx)])
#else
#define PLACE int x, int y, int z, int centre
#define window0(dx, dy, dz) rgba0(load(x + (dx), y + (dy), z + (dz)))
#endif

static inline float4 formula(IMAGES, PLACE, POSITION, __global const float* restrict k);

static inline void compute(IMAGES, PLACE, __global const float* restrict k) {
  float4 result = formula(PASS_IMAGES, x, y, z, centre, x, y, z, k);
  if (KEEPS_ALPHA) result.s3 = window0(0, 0, 0).s3;
  store(x, y, z, result.STORED);
}

#if HALO > 0
__kernel __attribute__((reqd_work_group_size(SIDE, GROUP_ROWS, 1))) void staged_stencil(IMAGES, __global const float* restrict k) {
  __local pixel held[HELD * HELD];
  const int left = JOB.x + get_group_id(0) * SIDE, top = JOB.y + get_group_id(1) * SIDE, z = JOB.z + get_global_id(2);
  const int column = get_local_id(0), row = get_local_id(1);
#pragma unroll
  for (int first = 0; first < HELD * HELD; first += SIDE * GROUP_ROWS) {
    const uint i = min(first + row * SIDE + column, HELD * HELD - 1);
    const pixel value = load(left - HALO + i % HELD, top - HALO + i / HELD, z);
    if (i == first + row * SIDE + column) held[i] = value;
  }
  barrier(CLK_LOCAL_MEM_FENCE);

  // A work-item's pixels lie below each other, so that a small formula can share their reads.
  const int rows = SIDE / GROUP_ROWS;
#if HALO <= 2
#pragma unroll
#endif
  for (int i = 0; i < rows; ++i) {
    const int below = row * rows + i;
    compute(PASS_IMAGES, left + column, top + below, z, held + (HALO + below) * HELD + HALO + column, k);
  }
}
#else
__kernel void stencil(IMAGES, __global const float* restrict k) {
  const int x = JOB.x + get_global_id(0), y = JOB.y + get_global_id(1), z = JOB.z + get_global_id(2);
  if (box_holds(JOB, x, y, z)) compute(PASS_IMAGES, x, y, z, 0, k);
}
#endif

static inline float4 formula(IMAGES, PLACE, POSITION, __global const float* restrict k) {
