// Reduces by DOWN_X and DOWN_Y, each 1, 2 or 4, with the spline of 4 DOWN - 3 taps.
//
// Each work-item reads a column once for ROWS outputs. The reduced columns meet in local memory, where the rows are
// reduced, COLUMNS outputs to a work-group.

typedef struct {
  int radius;
  float weights[17];
} Taps;

#define REACH_X (2 * DOWN_X - 2)
#define REACH_Y (2 * DOWN_Y - 2)
// Items that read every second or fourth pixel would share memory banks without these gaps.
#define PADDED(i) ((i) + (i) / 8)

__kernel __attribute__((reqd_work_group_size(GROUP, 1, 1))) void reduce_staged(IMAGES, Taps across, Taps along) {
  __local pixel columns[ROWS][PADDED(GROUP)];
  const int item = get_local_id(0), left = JOB.x + get_group_id(0) * COLUMNS, top = JOB.y + get_group_id(1) * ROWS;
  const int z = JOB.z + get_group_id(2);

  pixel sums[ROWS];
#pragma unroll
  for (int j = 0; j < ROWS; ++j) sums[j] = 0;
#pragma unroll
  for (int row = -REACH_Y; row <= (ROWS - 1) * DOWN_Y + REACH_Y; ++row) {
    const pixel value = load(left * DOWN_X - REACH_X + item, top * DOWN_Y + row, z);
#pragma unroll
    for (int j = 0; j < ROWS; ++j) {
      const int distance = abs(row - j * DOWN_Y);
      if (distance <= REACH_Y) sums[j] = fma((pixel)along.weights[distance], value, sums[j]);
    }
  }
#pragma unroll
  for (int j = 0; j < ROWS; ++j) columns[j][PADDED(item)] = sums[j];
  barrier(CLK_LOCAL_MEM_FENCE);

  for (int output = item; output < ROWS * COLUMNS; output += GROUP) {
    const int i = output % COLUMNS, j = output / COLUMNS;
    pixel sum = 0;
#pragma unroll
    for (int k = -REACH_X; k <= REACH_X; ++k) {
      sum = fma((pixel)across.weights[abs(k)], columns[j][PADDED(i * DOWN_X + REACH_X + k)], sum);
    }
    store(left + i, top + j, z, sum);
  }
}
