// Counts a job's samples into a histogram for each channel in each cell that the job touches. It follows cell_grid.cl.
//
// In a scan most samples fall into a few bins, and atomics on those would queue up in global memory. Local memory is
// too small for 65536 bins. So if SLOTS is above 0, each work-group keeps that many counters as a cache. It first looks
// at a few of its rows, and gives each slot to a bin that it meets there, which is likely a common one. Only the samples
// of bins without a slot are counted in global memory.

// PoCL 3 crashes if a kernel's local memory reaches a function that is not inlined.
#define INLINED static __attribute__((always_inline))

// How many rows a work-item loads at once, and how many it looks at to give out the slots.
#define BATCH 8
#define NOT_COUNTED UINT_MAX

// See `Bins` in ops/histogram/bins.hpp. `edge_stride` is 0 without edges, and `channel_stride` if channels are pooled.
typedef struct {
  float first[4], half_steps_per_unit[4], most_half_steps[4];
  int edge_stride, channel_stride, cell_stride;
} Bins;

// The index of a sample's counter. Those of its cell begin at `cell_start`.
INLINED uint counter_of(float sample, int c, int cell_start, const Bins* bins, __global const float* edges) {
  const float half_steps = (sample - bins->first[c]) * bins->half_steps_per_unit[c];
  int bin = ((int)fmin(fmax(half_steps, 0.0f), bins->most_half_steps[c]) + 1) >> 1;
  if (bins->edge_stride > 0 && sample < edges[c * bins->edge_stride + bin]) --bin;
  return isfinite(sample) ? cell_start + c * bins->channel_stride + bin : NOT_COUNTED;
}

#if SLOTS > 0
// Neighbouring counters get neighbouring slots. Each further run of SLOTS counters is turned by the golden ratio, so
// that the same bins of different channels and cells seldom meet.
static inline uint slot_of(uint counter) { return (counter + counter / SLOTS * (uint)(SLOTS * 0.618f)) % SLOTS; }
#endif

// A work-item takes up to ROWS pixels of a column. The rows of a group's items alternate.
__kernel void count_samples(IMAGES, volatile __global uint* counts, CellGrid grid, Bins bins,
                            __global const float* restrict edges) {
  const int x = JOB.x + get_global_id(0), z = JOB.z + get_global_id(2), stride = get_local_size(1);
  const int group_top = JOB.y + get_group_id(1) * stride * ROWS, top = group_top + get_local_id(1);
  const bool is_inside = x < JOB.x + JOB.width && z < JOB.z + JOB.depth;
  const int bottom = is_inside ? min(group_top + stride * ROWS, JOB.y + JOB.height) : top;

  const int first_column = cell_of(grid.x, JOB.x), columns = cell_of(grid.x, JOB.x + JOB.width - 1) + 1 - first_column;
  const int first_row = cell_of(grid.y, JOB.y), rows = cell_of(grid.y, JOB.y + JOB.height - 1) + 1 - first_row;
  const int layer = cell_of(grid.z, z) - cell_of(grid.z, JOB.z), row_stride = columns * bins.cell_stride;
  const int column_start = (layer * rows - first_row) * row_stride + (cell_of(grid.x, x) - first_column) * bins.cell_stride;
#define COUNTER_OF(samples, c, row) \
  counter_of((samples).channel[c], c, column_start + cell_of(grid.y, row) * row_stride, &bins, edges)

  Samples batch[BATCH];
#if SLOTS > 0
  __local uint owners[SLOTS], tallies[SLOTS];
  const int item = get_local_id(1) * get_local_size(0) + get_local_id(0), items = get_local_size(0) * stride;
  for (int slot = item; slot < SLOTS; slot += items) {
    owners[slot] = slot;
    tallies[slot] = 0;
  }
  barrier(CLK_LOCAL_MEM_FENCE);
  if (top < bottom) {
#pragma unroll
    for (int j = 0; j < BATCH; ++j) batch[j].whole = load(x, top + (bottom - top) * j / BATCH, z);
#pragma unroll
    for (int j = 0; j < BATCH; ++j) {
#pragma unroll
      for (int c = 0; c < CHANNELS; ++c) {
        const uint counter = COUNTER_OF(batch[j], c, top + (bottom - top) * j / BATCH);
        if (counter != NOT_COUNTED) atomic_xchg(owners + slot_of(counter), counter);
      }
    }
  }
  barrier(CLK_LOCAL_MEM_FENCE);
#endif

  for (int y = top; y < bottom; y += BATCH * stride) {
#pragma unroll
    for (int j = 0; j < BATCH; ++j) batch[j].whole = load(x, y + j * stride, z);
#pragma unroll
    for (int j = 0; j < BATCH; ++j) {
#pragma unroll
      for (int c = 0; c < CHANNELS; ++c) {
        const uint counter = y + j * stride < bottom ? COUNTER_OF(batch[j], c, y + j * stride) : NOT_COUNTED;
#if SLOTS > 0
        if (owners[slot_of(counter)] == counter) {
          atomic_inc(tallies + slot_of(counter));
          continue;
        }
#endif
        if (counter != NOT_COUNTED) atomic_inc(counts + counter);
      }
    }
  }

#if SLOTS > 0
  barrier(CLK_LOCAL_MEM_FENCE);
  for (int slot = item; slot < SLOTS; slot += items) {
    if (tallies[slot] > 0) atomic_add(counts + owners[slot], tallies[slot]);
  }
#endif
}

__kernel void clear_counts(IMAGES, __global uint* counts, int length) {
  if (get_global_id(0) < length && get_global_id(1) == 0) counts[get_global_id(0)] = 0;
}

#ifdef CHANNELS1
// The second input holds the least samples above the greatest. This puts them where the host can fetch them.
__kernel void copy_ranges(IMAGES, __global float2* ranges) {
  if (get_global_id(0) > 0 || get_global_id(1) > 0) return;
  Samples least, greatest;
  least.whole = load1(0, 0, 0);
  greatest.whole = load1(0, 1, 0);
  for (int c = 0; c < CHANNELS; ++c) ranges[c] = (float2)(least.channel[c], greatest.channel[c]);
}
#endif
