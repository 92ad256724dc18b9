// See ops/blur/motion_blur_linear.cpp.

typedef struct {
  int dx, dy;
  float weight;
} Tap;

__kernel void sum_taps(IMAGES, __global const Tap* taps, int count) {
  const int x = JOB.x + get_global_id(0), y = JOB.y + get_global_id(1), z = JOB.z + get_global_id(2);
  if (x >= JOB.x + JOB.width || y >= JOB.y + JOB.height) return;
  pixel sum = 0;
  for (int k = 0; k < count; ++k) sum += taps[k].weight * load(x + taps[k].dx, y + taps[k].dy, z);
  store(x, y, z, sum);
}

#ifdef TILE

typedef struct {
  int first, end, left, top, height;
} Stretch;

#define LINES (TILE / ROWS)

// A work-group makes a square of TILE pixels, and each item ROWS of them. For each stretch of the line it stages the
// pixels under the taps in local memory, so that each is loaded and converted once rather than for every tap.
__kernel __attribute__((reqd_work_group_size(TILE, LINES, 1))) void sum_staged_taps(IMAGES, __global const Tap* taps,
                                                                                    __global const Stretch* stretches,
                                                                                    int count) {
  __local pixel staged[STAGE * STAGE];
  const int i = get_local_id(0), j = get_local_id(1), z = JOB.z + get_group_id(2);
  const int left = JOB.x + get_group_id(0) * TILE, top = JOB.y + get_group_id(1) * TILE;
  pixel sums[ROWS];
#pragma unroll
  for (int row = 0; row < ROWS; ++row) sums[row] = 0;

  for (int s = 0; s < count; ++s) {
    const Stretch stretch = stretches[s];
#pragma unroll 4
    for (int at = j * TILE + i; at < (TILE + stretch.height - 1) * STAGE; at += TILE * LINES) {
      staged[at] = load(left + stretch.left + at % STAGE, top + stretch.top + at / STAGE, z);
    }
    barrier(CLK_LOCAL_MEM_FENCE);
    for (int k = stretch.first; k < stretch.end; ++k) {
      const Tap tap = taps[k];
      const int at = (j + tap.dy - stretch.top) * STAGE + i + tap.dx - stretch.left;
#pragma unroll
      for (int row = 0; row < ROWS; ++row) {
        sums[row] = fma((pixel)tap.weight, staged[at + row * LINES * STAGE], sums[row]);
      }
    }
    barrier(CLK_LOCAL_MEM_FENCE);
  }
#pragma unroll
  for (int row = 0; row < ROWS; ++row) store(left + i, top + j + row * LINES, z, sums[row]);
}

#endif
