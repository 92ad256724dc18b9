// Convolution of one channel with a small cube, wholly unrolled. The weights are already flipped.
//
// A work-group marches through `slices` slices, and stages each in local memory. A work-item has ROWS pixels of a
// column, and keeps their sums for all the SIDE slices that the staged one bears on. So each voxel is fetched once,
// and nine instructions in ten are multiply-adds.
//
// DENSE     no weight is zero

#define UNROLLED _Pragma("unroll")
#define REACH ((SIDE - 1) / 2)
#define GROUP (GROUP_X * GROUP_Y)
#define TILE_WIDTH (GROUP_X + SIDE - 1)
#define TILE_PIXELS (TILE_WIDTH * (GROUP_Y * ROWS + SIDE - 1))
#define FETCHES ((TILE_PIXELS + GROUP - 1) / GROUP)

// Passed by value, a weight is an operand of the instruction, and takes neither a load nor a register.
typedef struct {
  float at[SIDE][SIDE][SIDE];  // z, x, y
} Weights;

// The work-item's share of the group's tile.
static inline void fetch_share(IMAGES, float* share, int item, int z) {
  const int left = JOB.x + get_group_id(0) * GROUP_X - REACH, top = JOB.y + get_group_id(1) * GROUP_Y * ROWS - REACH;
  UNROLLED for (int f = 0; f < FETCHES; ++f) {
    const int i = min(item + f * GROUP, TILE_PIXELS - 1);
    share[f] = load(left + i % TILE_WIDTH, top + i / TILE_WIDTH, z);
  }
}

__kernel __attribute__((reqd_work_group_size(GROUP_X, GROUP_Y, 1))) void convolve_cube(IMAGES, Weights weights,
                                                                                       int slices) {
  // Two, so that one barrier serves for a slice.
  __local float tiles[2][FETCHES * GROUP];
  const int x = JOB.x + get_global_id(0), y = JOB.y + get_global_id(1) * ROWS;
  const int front = JOB.z + get_global_id(2) * slices, back = min(front + slices, JOB.z + JOB.depth);
  const int item = get_local_id(1) * GROUP_X + get_local_id(0);

  float sums[SIDE][ROWS] = {0}, share[FETCHES];
  fetch_share(PASS_IMAGES, share, item, front - REACH);
  // z is the slice whose sums a turn completes. Mesa's Rusticl aborts on a `do` loop that has this pragma.
  _Pragma("unroll 1") for (int z = front - (SIDE - 1); z < back; ++z) {
    __local float* tile = tiles[z & 1];
    UNROLLED for (int f = 0; f < FETCHES; ++f) tile[item + f * GROUP] = share[f];
    barrier(CLK_LOCAL_MEM_FENCE);
    fetch_share(PASS_IMAGES, share, item, min(z + 1, back - 1) + SIDE - 1 - REACH);

    UNROLLED for (int k = SIDE - 1; k >= 0; --k) {
      UNROLLED for (int j = 0; j < ROWS; ++j) sums[k][j] = k > 0 ? sums[k - 1][j] : 0.0f;
    }
    tile += get_local_id(1) * ROWS * TILE_WIDTH + get_local_id(0);
    UNROLLED for (int dx = 0; dx < SIDE; ++dx) {
      float column[ROWS + SIDE - 1];
      UNROLLED for (int j = 0; j < ROWS + SIDE - 1; ++j) column[j] = tile[j * TILE_WIDTH + dx];
      UNROLLED for (int k = 0; k < SIDE; ++k) {
        UNROLLED for (int dy = 0; dy < SIDE; ++dy) {
          const float weight = weights.at[k][dx][dy];
          if (!DENSE && weight == 0.0f) continue;
          UNROLLED for (int j = 0; j < ROWS; ++j) sums[k][j] = fma(weight, column[dy + j], sums[k][j]);
        }
      }
    }
    if (z >= front) {
      UNROLLED for (int j = 0; j < ROWS; ++j) store(x, y + j, z, sums[SIDE - 1][j]);
    }
  }
}
