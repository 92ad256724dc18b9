// Resizes along rows or along columns, by the tables that ops/resample/axis_weights.hpp describes.

typedef struct __attribute__((aligned(16))) {
  int first, count, lobe_start, lobe_end;
} Taps;

// The coordinate from which the tables count, the room for each entry's weights, and which outputs repeat others.
typedef struct {
  int corner, stride;
  int repeats_begin, repeats_end, period, shift;
} Axis;

// The taps of one output, with `first` as an absolute coordinate, and the entry that has its weights.
typedef struct {
  Taps taps;
  int entry;
} Output;

static inline Output output_at(__global const Taps* restrict taps, Axis axis, int at) {
  const int index = at - axis.corner;
  const bool repeats = index >= axis.repeats_begin && index < axis.repeats_end;
  const int periods = repeats ? (uint)(index - axis.repeats_begin) / (uint)axis.period + 1 : 0;
  Output output;
  output.entry = index - (index >= axis.repeats_end ? axis.repeats_end - axis.repeats_begin : periods * axis.period);
  output.taps = taps[output.entry];
  output.taps.first += axis.corner + periods * axis.shift;
  return output;
}

#ifndef BOTH_AXES

__kernel void resize_nearest(IMAGES, __global const Taps* restrict columns, Axis across,
                             __global const Taps* restrict rows, Axis down) {
  const int x = JOB.x + get_global_id(0), y = JOB.y + get_global_id(1), z = JOB.z + get_global_id(2);
  if (!box_holds(JOB, x, y, z)) return;
  store(x, y, z, load(output_at(columns, across, x).taps.first, output_at(rows, down, y).taps.first, z));
}

#else

// A line is a row or a column, whichever is resized. A work-item makes the same output of LINES_PER_ITEM lines.
// If BOTH_AXES is 1, the columns are resized into `scratch`, which holds the box `between`, and then the rows from there.
#define TABLES __global const Taps *restrict taps, __global const float *restrict weights, Axis axis
#define SCRATCH __global pixel *restrict scratch, Box between

static inline pixel read_pixel(IMAGES, SCRATCH, bool along_rows, int line, int at, int z) {
  if (!along_rows) return load(line, at, z);
  if (!BOTH_AXES) return load(at, line, z);
  return scratch[nearest_index(between, at - between.x, line - between.y, z - between.z)];
}

static inline void write_pixel(IMAGES, SCRATCH, bool along_rows, int line, int at, int z, pixel value) {
  if (along_rows) {
    store(at, line, z, value);
  } else if (!BOTH_AXES) {
    store(line, at, z, value);
  } else if (box_holds(between, line, at, z)) {
    scratch[box_index(between, line - between.x, at - between.y, z - between.z)] = value;
  }
}

// An output so far, and the range of the pixels under the filter's main lobe.
typedef struct {
  pixel value, least, most;
} Sum;

static inline void clear_sums(Sum* sums) {
#pragma unroll
  for (int j = 0; j < LINES_PER_ITEM; ++j) {
    sums[j].value = 0.0f;
    sums[j].least = INFINITY;
    sums[j].most = -INFINITY;
  }
}

static inline void add_tap(Sum* sum, pixel value, float weight, bool in_lobe) {
  sum->value += value * weight;
  if (!in_lobe) return;
  sum->least = fmin(sum->least, value);
  sum->most = fmax(sum->most, value);
}

static inline pixel clamped_sum(const Sum* sum, Taps read) {
  if (read.lobe_start == read.lobe_end) return sum->value;
  // Unlike clamp(), the comparisons keep a sum that is not a number.
  return sum->value < sum->least ? sum->least : sum->value > sum->most ? sum->most : sum->value;
}

// The lines of one work-item, and the coordinate of its first tap along them.
typedef struct {
  bool along_rows;
  int first_line, spacing, first_tap, z;
} Lines;

static inline void add_taps(IMAGES, SCRATCH, Sum* sums, Lines lines, __global const float* restrict weights, int begin,
                            int end, bool in_lobe) {
#pragma unroll 2
  for (int k = begin; k < end; ++k) {
#pragma unroll
    for (int j = 0; j < LINES_PER_ITEM; ++j) {
      const pixel value = read_pixel(PASS_IMAGES, scratch, between, lines.along_rows,
                                     lines.first_line + j * lines.spacing, lines.first_tap + k, lines.z);
      add_tap(sums + j, value, weights[k], in_lobe);
    }
  }
}

// Makes the output at `at` of the line `first_line`, and of those that follow it at steps of `spacing`.
static inline void resize_lines(IMAGES, TABLES, SCRATCH, bool along_rows, int first_line, int spacing, int at) {
  const Output output = output_at(taps, axis, at);
  const Taps read = output.taps;
  const Lines lines = {along_rows, first_line, spacing, read.first, JOB.z + get_global_id(2)};
  weights += (size_t)output.entry * axis.stride;
  Sum sums[LINES_PER_ITEM];
  clear_sums(sums);
  add_taps(PASS_IMAGES, scratch, between, sums, lines, weights, 0, read.lobe_start, false);
  add_taps(PASS_IMAGES, scratch, between, sums, lines, weights, read.lobe_start, read.lobe_end, true);
  add_taps(PASS_IMAGES, scratch, between, sums, lines, weights, read.lobe_end, read.count, false);
#pragma unroll
  for (int j = 0; j < LINES_PER_ITEM; ++j) {
    write_pixel(PASS_IMAGES, scratch, between, along_rows, first_line + j * spacing, at, lines.z,
                clamped_sum(sums + j, read));
  }
}

// The lines of a work-item lie a group's width apart, so that neighbouring items read neighbouring pixels.
__kernel void resize_columns(IMAGES, TABLES, SCRATCH) {
  const int spacing = get_local_size(0);
  const int x = between.x + get_group_id(0) * spacing * LINES_PER_ITEM + get_local_id(0), y = JOB.y + get_global_id(1);
  if (x >= between.x + between.width || y >= JOB.y + JOB.height) return;
  resize_lines(PASS_IMAGES, taps, weights, axis, scratch, between, false, x, spacing, y);
}

__kernel void resize_rows(IMAGES, TABLES, SCRATCH) {
  const int x = JOB.x + get_global_id(0), y = JOB.y + get_global_id(1) * LINES_PER_ITEM;
  if (x >= JOB.x + JOB.width || y >= JOB.y + JOB.height) return;
  resize_lines(PASS_IMAGES, taps, weights, axis, scratch, between, true, y, 1, x);
}

// In a reduction, neighbouring outputs of a row read pixels that lie far apart, which is slow on a GPU. So a work-group
// of the next kernel brings them into local memory first, up to CHUNK of each row at a time. It makes OUTPUTS
// neighbouring outputs in each of ROWS rows. LANES neighbouring work-items make the same output of different rows, so they
// share their weights and read different memory banks.
#define ROWS (LANES * LINES_PER_ITEM)
// Local memory holds the pixels column by column. A gap after each keeps the items that load a row in different banks.
#define PITCH (ROWS + 1)

// Tap 0 of the work-item's first row would be at staged[origin].
static inline void add_staged_taps(Sum* sums, __local const pixel* staged, int origin,
                                   __global const float* restrict weights, int begin, int end, bool in_lobe) {
#pragma unroll 2
  for (int k = begin; k < end; ++k) {
#pragma unroll
    for (int j = 0; j < LINES_PER_ITEM; ++j) {
      add_tap(sums + j, staged[origin + k * PITCH + j * LANES], weights[k], in_lobe);
    }
  }
}

__kernel void resize_staged_rows(IMAGES, TABLES, SCRATCH) {
  __local pixel staged[CHUNK * PITCH];
  const int left = JOB.x + get_group_id(0) * OUTPUTS, last = min(left + OUTPUTS, JOB.x + JOB.width) - 1;
  const int top = JOB.y + get_group_id(1) * ROWS, z = JOB.z + get_global_id(2);
  const Taps last_taps = output_at(taps, axis, last).taps;
  const int begin = output_at(taps, axis, left).taps.first, end = last_taps.first + last_taps.count;

  const uint item = get_local_id(0);
  const int lane = item % LANES, x = left + item / LANES;
  const Output output = output_at(taps, axis, min(x, last));
  const Taps read = output.taps;
  weights += (size_t)output.entry * axis.stride;
  Sum sums[LINES_PER_ITEM];
  clear_sums(sums);

  for (int start = begin; start < end; start += CHUNK) {
    // Past the end the last pixel repeats. Without a branch between them, all the loads can be under way at once.
#pragma unroll
    for (int turn = 0; turn < CHUNK / OUTPUTS * LINES_PER_ITEM; ++turn) {
      const int column = turn / LINES_PER_ITEM * OUTPUTS + item % OUTPUTS;
      const int row = turn % LINES_PER_ITEM * LANES + item / OUTPUTS;
      staged[column * PITCH + row] =
          read_pixel(PASS_IMAGES, scratch, between, true, top + row, min(start + column, end - 1), z);
    }
    barrier(CLK_LOCAL_MEM_FENCE);

    const int from = max(start - read.first, 0), to = min(start + CHUNK - read.first, read.count);
    const int origin = (read.first - start) * PITCH + lane;
    add_staged_taps(sums, staged, origin, weights, from, min(to, read.lobe_start), false);
    add_staged_taps(sums, staged, origin, weights, max(from, read.lobe_start), min(to, read.lobe_end), true);
    add_staged_taps(sums, staged, origin, weights, max(from, read.lobe_end), to, false);
    barrier(CLK_LOCAL_MEM_FENCE);
  }

#pragma unroll
  for (int j = 0; j < LINES_PER_ITEM; ++j) store(x, top + lane + j * LANES, z, clamped_sum(sums + j, read));
}

#endif
