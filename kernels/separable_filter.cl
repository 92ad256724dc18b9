// The filters of a Gaussian cascade, in forms that need no local memory and run on any device.

// See AxisFilter. `up` is a power of two.
typedef struct {
  int down, up, taps, offset;
} Filter;

static inline int first_tap(Filter filter, int i) { return (i >> (31 - clz(filter.up))) * filter.down + filter.offset; }

static inline int first_weight(Filter filter, int i) { return (i & (filter.up - 1)) * filter.taps; }

static inline pixel filter_row(IMAGES, Filter filter, int taps, __global const float* weights, int x, int y, int z) {
  const int from = first_tap(filter, x);
  weights += first_weight(filter, x);
  pixel sum = 0;
  for (int k = 0; k < taps; ++k) sum += weights[k] * load(from + k, y, z);
  return sum;
}

#if defined(SLICES)

// Each input slice is read once for all the SLICES outputs that it reaches.
__kernel void filter_slices(IMAGES, Filter filter, __global const float* weights) {
  const int x = JOB.x + get_global_id(0), y = JOB.y + get_global_id(1), z = JOB.z + get_global_id(2) * SLICES;
  pixel sums[SLICES];
#pragma unroll
  for (int j = 0; j < SLICES; ++j) sums[j] = 0;

  const int last = min(z + SLICES, JOB.z + JOB.depth) - 1;
  for (int slice = first_tap(filter, z); slice < first_tap(filter, last) + filter.taps; ++slice) {
    const pixel value = load(x, y, slice);
#pragma unroll
    for (int j = 0; j < SLICES; ++j) {
      const int k = slice - first_tap(filter, z + j);
      if ((uint)k < (uint)filter.taps) sums[j] += weights[first_weight(filter, z + j) + k] * value;
    }
  }
#pragma unroll
  for (int j = 0; j < SLICES; ++j) store(x, y, z + j, sums[j]);
}

#elif defined(ROWS)

// A work-item walks down ROWS pixels of a column, with the few coarse rows under it in registers.
__kernel void enlarge(IMAGES, Filter across, __global const float* across_weights, Filter along,
                      __global const float* along_weights) {
  const int x = JOB.x + get_global_id(0), top = JOB.y + get_global_id(1) * ROWS, z = JOB.z + get_global_id(2);
  pixel coarse[TAPS_Y];
#pragma unroll
  for (int k = 0; k < TAPS_Y; ++k) coarse[k] = 0;

  int next = first_tap(along, top);
  for (int y = top; y < top + ROWS; ++y) {
    for (; next < first_tap(along, y) + TAPS_Y; ++next) {
#pragma unroll
      for (int k = 1; k < TAPS_Y; ++k) coarse[k - 1] = coarse[k];
      coarse[TAPS_Y - 1] = filter_row(PASS_IMAGES, across, TAPS_X, across_weights, x, next, z);
    }
    pixel sum = 0;
#pragma unroll
    for (int k = 0; k < TAPS_Y; ++k) sum += along_weights[first_weight(along, y) + k] * coarse[k];
    store(x, y, z, sum);
  }
}

#else

__kernel void reduce(IMAGES, Filter across, __global const float* across_weights, Filter along,
                     __global const float* along_weights) {
  const int x = JOB.x + get_global_id(0), y = JOB.y + get_global_id(1), z = JOB.z + get_global_id(2);
  if (x >= JOB.x + JOB.width || y >= JOB.y + JOB.height) return;
  pixel sum = 0;
  for (int k = 0; k < along.taps; ++k) {
    sum += along_weights[k] * filter_row(PASS_IMAGES, across, across.taps, across_weights, x, first_tap(along, y) + k, z);
  }
  store(x, y, z, sum);
}

// `between` holds the job's columns, for all the rows that blur_columns reads.
__kernel void blur_rows(IMAGES, Filter across, __global const float* weights, Filter along, __global pixel* between) {
  const int i = get_global_id(0), j = get_global_id(1), slice = get_global_id(2), rows = JOB.height + along.taps - 1;
  if (i >= JOB.width || j >= rows) return;
  between[((long)slice * rows + j) * JOB.width + i] =
      filter_row(PASS_IMAGES, across, across.taps, weights, JOB.x + i, JOB.y + along.offset + j, JOB.z + slice);
}

__kernel void blur_columns(IMAGES, Filter along, __global const float* weights, __global const pixel* between) {
  const int i = get_global_id(0), j = get_global_id(1), slice = get_global_id(2), rows = JOB.height + along.taps - 1;
  if (i >= JOB.width || j >= JOB.height) return;
  pixel sum = 0;
  for (int k = 0; k < along.taps; ++k) sum += weights[k] * between[((long)slice * rows + j + k) * JOB.width + i];
  store(JOB.x + i, JOB.y + j, JOB.z + slice, sum);
}

#endif
