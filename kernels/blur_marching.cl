// Both directions of a small blur in one pass, so that the image crosses the memory bus once each way.
//
// A work-group marches down a strip of COLUMNS outputs, STEP rows at a time. Each work-item has a column, halo
// included, and keeps the window over it in registers. The blurred columns meet in local memory, where each item then
// blurs STEP neighbours in one row. Loops are unrolled for RADIUS, which is at least the true radius of either axis.

typedef struct {
  int radius;
  float weights[17];
} Taps;

// Items that read runs of STEP pixels would share memory banks without a gap after each run.
#define PADDED(i) ((i) + (i) / STEP)
#define WINDOW (2 * RADIUS + STEP)
#define WARM_UP ((2 * RADIUS + STEP - 1) / STEP * STEP)

// Moves the window down to serve the rows from y on, and fetches the next step's rows while this one computes.
static inline void advance(IMAGES, pixel* window, pixel* fetched, int x, int y, int z, int bottom) {
#pragma unroll
  for (int k = 0; k < 2 * RADIUS; ++k) window[k] = window[k + STEP];
#pragma unroll
  for (int j = 0; j < STEP; ++j) {
    window[2 * RADIUS + j] = fetched[j];
    fetched[j] = load(x, min(y + STEP + j, bottom - 1) + RADIUS, z);
  }
}

static inline void blur_down(Taps taps, const pixel* window, pixel* sums) {
#pragma unroll
  for (int j = 0; j < STEP; ++j) sums[j] = taps.weights[0] * window[RADIUS + j];
#pragma unroll
  for (int k = 1; k <= RADIUS; ++k) {
    if (k > taps.radius) continue;
#pragma unroll
    for (int j = 0; j < STEP; ++j) {
      sums[j] = fma((pixel)taps.weights[k], window[RADIUS + j - k] + window[RADIUS + j + k], sums[j]);
    }
  }
}

// Two windows of STEP pixels slide outward from the run, one to each side, so each pixel of `line` is read once.
static inline void blur_across(Taps taps, __local const pixel* line, pixel* sums) {
  pixel before[STEP], after[STEP];
#pragma unroll
  for (int j = 0; j < STEP; ++j) {
    before[j] = after[j] = line[PADDED(RADIUS + j)];
    sums[j] = taps.weights[0] * before[j];
  }
#pragma unroll
  for (int k = 1; k <= RADIUS; ++k) {
#pragma unroll
    for (int j = 0; j < STEP - 1; ++j) {
      before[STEP - 1 - j] = before[STEP - 2 - j];
      after[j] = after[j + 1];
    }
    before[0] = line[PADDED(RADIUS - k)];
    after[STEP - 1] = line[PADDED(RADIUS + STEP - 1 + k)];
    if (k > taps.radius) continue;
#pragma unroll
    for (int j = 0; j < STEP; ++j) sums[j] = fma((pixel)taps.weights[k], before[j] + after[j], sums[j]);
  }
}

__kernel __attribute__((reqd_work_group_size(GROUP, 1, 1))) void blur_marching(IMAGES, Taps across, Taps along,
                                                                               int rows) {
  __local pixel columns[STEP][PADDED(GROUP)], results[STEP][PADDED(GROUP)];
  const int item = get_local_id(0), left = JOB.x + get_group_id(0) * COLUMNS, x = left - RADIUS + item;
  const int top = JOB.y + get_group_id(1) * rows, bottom = min(top + rows, JOB.y + JOB.height);
  const int z = JOB.z + get_group_id(2);
  // The items that have no run repeat the last one's.
  const int run_row = item / (GROUP / STEP), run = item % (GROUP / STEP), run_read = min(run, COLUMNS / STEP - 1);

  pixel window[WINDOW], fetched[STEP], sums[STEP];
#pragma unroll
  for (int k = 0; k < WINDOW; ++k) window[k] = fetched[k % STEP] = 0;
  for (int y = top - WARM_UP - STEP; y < top; y += STEP) advance(PASS_IMAGES, window, fetched, x, y, z, bottom);

  int y = top;
  do {
    advance(PASS_IMAGES, window, fetched, x, y, z, bottom);
    blur_down(along, window, sums);
#pragma unroll
    for (int j = 0; j < STEP; ++j) columns[j][PADDED(item)] = sums[j];
    barrier(CLK_LOCAL_MEM_FENCE);

    blur_across(across, &columns[run_row][run_read * (STEP + 1)], sums);
#pragma unroll
    for (int j = 0; j < STEP; ++j) results[run_row][run * (STEP + 1) + j] = sums[j];
    barrier(CLK_LOCAL_MEM_FENCE);

    // Through local memory once more, so that neighbouring items store neighbouring pixels. Past the last row, that
    // row repeats. With no branch between the stores, the loads of fused point ops can all be under way at once.
    if (item < COLUMNS && left + item < JOB.x + JOB.width) {
#pragma unroll
      for (int j = 0; j < STEP; ++j) {
        const int row = min(j, bottom - 1 - y);
        store_inside(left + item, y + row, z, results[row][PADDED(item)]);
      }
    }
    y += STEP;
  } while (y < bottom);
}
