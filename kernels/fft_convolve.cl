// Overlap-save over all the blocks of a job at once. It follows fft.cl and fft_layers.cl.
// Input 1 is the image of spectra.
//
// FREQUENCIES  the neighbouring frequencies that a group convolves along z
//
// `surveys`, `finishes` and `stacks` are indexed by [block][channel][slice]. `layers` has the bits of the layers that
// each block needs. Groups are numbered by block and strip along x, and share the slices along y.

typedef struct {
  int x, y, across, slices, kernel_width, kernel_height, kernel_depth;
} JobBlocks;

// The parameters that every kernel of a layer starts with.
#define LAYER JobBlocks blocks, __global const int* restrict layers, int layer, __global float2* stacks

// Runs over a group's share of `count` slices, or over none if its block does not need the layer.
#define FOR_SLICES(z, block, count) \
  for (uint z = get_group_id(1), end_ = layers[block] >> layer & 1 ? (count) : 0; z < end_; z += get_num_groups(1))

// The corner of a block's results, and that of its first window.

static inline int2 block_corner(JobBlocks blocks, uint block) {
  return (int2)(blocks.x + block % blocks.across * (WIDTH - blocks.kernel_width + 1),
                blocks.y + block / blocks.across * (2 * HEIGHT - blocks.kernel_height + 1));
}

static inline int3 window_corner(IMAGES, JobBlocks blocks, uint block) {
  const int3 size = (int3)(blocks.kernel_width, blocks.kernel_height, blocks.kernel_depth);
  const int2 corner = block_corner(blocks, block);
  return (int3)(corner.x, corner.y, JOB.z) - (size - 1) / 2;
}

static inline float channel_of(pixel value, uint channel) {
#if CHANNELS == 1
  return value;
#elif CHANNELS == 2
  return channel == 0 ? value.x : value.y;
#elif CHANNELS == 3
  return channel == 0 ? value.x : channel == 1 ? value.y : value.z;
#else
  return channel == 0 ? value.x : channel == 1 ? value.y : channel == 2 ? value.z : value.w;
#endif
}

// The pixel whose last channel is `last`, and whose others lie `stride` apart in memory.
static inline pixel pixel_from(__global const float* others, size_t stride, float last) {
#if CHANNELS == 1
  return last;
#elif CHANNELS == 2
  return (pixel)(others[0], last);
#elif CHANNELS == 3
  return (pixel)(others[0], others[stride], last);
#else
  return (pixel)(others[0], others[stride], others[2 * stride], last);
#endif
}

// The weight of a frequency in one slice of a layer's spectra.
static inline float2 weight_of(IMAGES, JobBlocks blocks, int layer, int2 place, int slice) {
  const int z = is_count(layer) ? blocks.kernel_depth + slice : slice;
  return (float2)(load1(place.x, place.y, z), load1(place.x + GRANULE, place.y, z));
}

// An item's share of a window's survey, with a given limit. It also finds the greatest magnitude in its darkest cell.
static inline Survey survey_cells(IMAGES, int3 corner, uint channel, float limit, float* darkest) {
  Survey survey = empty_survey(limit);
  *darkest = FLT_MAX;
  FOR_GROUP(i, WIDTH * (2 * HEIGHT / CELL_HEIGHT)) {
    const int x = corner.x + i % WIDTH, y = corner.y + i / WIDTH * CELL_HEIGHT;
    float samples[CELL_HEIGHT], cell = 0.0f;
    UNROLLED for (int j = 0; j < CELL_HEIGHT; ++j) samples[j] = channel_of(load(x, y + j, corner.z), channel);
    UNROLLED for (int j = 0; j < CELL_HEIGHT; ++j) cell = fmax(cell, add_to_survey(&survey, samples[j]));
    if (cell > 0.0f) *darkest = fmin(*darkest, cell);
  }
  return survey;
}

// Joins what each item has put in its own entries. The first entries then hold the results.
INLINED void join_surveys(__local Survey* parts, __local float* darkest) {
  const uint item = get_local_id(0);
  barrier(CLK_LOCAL_MEM_FENCE);
  for (uint rest = GROUP / 2; rest > 0; rest /= 2) {
    if (item < rest) {
      parts[item] = joined(parts[item], parts[item + rest]);
      darkest[item] = fmin(darkest[item], darkest[item + rest]);
    }
    barrier(CLK_LOCAL_MEM_FENCE);
  }
}

// A group takes one window. Those of one slice run together, since they overlap.
__kernel GROUPED void survey_windows(IMAGES, JobBlocks blocks, float most_bright_for_each_dim,
                                     __global Survey* surveys) {
  __local Survey parts[GROUP];
  __local float darkest[GROUP];
  const uint count = get_num_groups(0) / blocks.slices, stack = get_group_id(0) % count, z = get_group_id(0) / count;
  const int3 corner = window_corner(PASS_IMAGES, blocks, stack / CHANNELS) + (int3)(0, 0, z);

  float darkest_cell;
  parts[get_local_id(0)] = survey_cells(PASS_IMAGES, corner, stack % CHANNELS, FLT_MAX, &darkest_cell);
  darkest[get_local_id(0)] = darkest_cell;
  join_surveys(parts, darkest);
  const Survey all = parts[0];
  const float limit = fmax(all.greatest, -all.least) * (1.0f / MOST_CONTRAST);
  const bool has_dim_cell = darkest[0] < limit;
  barrier(CLK_LOCAL_MEM_FENCE);
  if (has_dim_cell) {
    parts[get_local_id(0)] = survey_cells(PASS_IMAGES, corner, stack % CHANNELS, limit, &darkest_cell);
    join_surveys(parts, darkest);
  }

  if (get_local_id(0) == 0) {
    Survey survey = parts[0];
    if (all.non_zero - survey.non_zero > most_bright_for_each_dim * survey.non_zero) survey = all;
    if (survey.least > survey.greatest) survey.least = survey.greatest = 0.0f;
    survey.is_whole = all.is_whole;
    surveys[stack * blocks.slices + z] = survey;
  }
}

// A group takes one block.
__kernel GROUPED void plan_finishes(IMAGES, JobBlocks blocks, __global const Survey* restrict surveys,
                                    __global const SliceTotals* restrict slices, FilterTotals totals,
                                    __global Finish* finishes, __global int* layers) {
  __local int needed;
  const uint block = get_group_id(0);
  surveys += block * CHANNELS * blocks.slices;
  if (get_local_id(0) == 0) needed = 0;
  barrier(CLK_LOCAL_MEM_FENCE);
  FOR_GROUP(i, CHANNELS * blocks.slices) atomic_or(&needed, layers_of(surveys[i]));
  FOR_GROUP(i, CHANNELS * JOB.depth) {
    finishes[block * CHANNELS * JOB.depth + i] =
        finish_of(totals, slices, surveys + i / JOB.depth * blocks.slices + i % JOB.depth, blocks.kernel_depth);
  }
  barrier(CLK_LOCAL_MEM_FENCE);
  if (get_local_id(0) == 0) layers[block] = needed;
}

__kernel GROUPED void forward_columns(IMAGES, LAYER, Rotations restrict rotations,
                                      __global const Survey* restrict surveys, float scale) {
  __local float2 strip[HEIGHT * COLUMN_PITCH];
  const uint block = get_group_id(0) / (WIDTH / COLUMNS), left = get_group_id(0) % (WIDTH / COLUMNS) * COLUMNS;
  const int3 corner = window_corner(PASS_IMAGES, blocks, block);
  const uint column = get_local_id(0) % COLUMNS;
  const int x = corner.x + left + column;
  FOR_SLICES(z, block, blocks.slices) {
    for (uint channel = 0; channel < CHANNELS; ++channel) {
      const uint window = (block * CHANNELS + channel) * blocks.slices + z;
      const float limit = surveys[window].limit;
      const float offset = nearest_to_zero(surveys[window].least, surveys[window].greatest);
      FOR_GROUP(i, COLUMNS * HEIGHT) {
        const int y = i / COLUMNS;
        const float upper = channel_of(load(x, corner.y + y, corner.z + z), channel);
        const float lower = channel_of(load(x, corner.y + y + HEIGHT, corner.z + z), channel);
        const float2 folded = (float2)(split(layer, limit, offset, upper), split(layer, limit, offset, lower));
        strip[y * COLUMN_PITCH + column] = times(folded * scale, TWIST(rotations)[y]);
      }
      transform_columns(strip, rotations, false);
      write_columns(strip, stacks + (size_t)window * WINDOW_POINTS + left * HEIGHT);
      barrier(CLK_LOCAL_MEM_FENCE);
    }
  }
}

// The channel of a block that a group's strip of rows belongs to, the strip's first row, and where it lies in a slice.

static inline uint stack_of_rows() { return get_group_id(0) / (HEIGHT / ROWS); }
static inline uint top_of_rows() { return get_group_id(0) % (HEIGHT / ROWS) * ROWS; }

static inline __global float2* rows_in(JobBlocks blocks, __global float2* stacks, uint z) {
  return stacks + (size_t)(stack_of_rows() * blocks.slices + z) * WINDOW_POINTS + top_of_rows();
}

INLINED void transform_rows_in_place(__global float2* rows, __local float2* strip, Rotations rotations, bool inverse) {
  read_rows(rows, strip);
  transform_rows(strip, rotations, inverse);
  write_rows(strip, rows);
  barrier(CLK_LOCAL_MEM_FENCE);
}

__kernel GROUPED void forward_rows(IMAGES, LAYER, Rotations restrict rotations) {
  __local float2 strip[WIDTH * ROW_PITCH];
  FOR_SLICES(z, stack_of_rows() / CHANNELS, blocks.slices) {
    transform_rows_in_place(rows_in(blocks, stacks, z), strip, rotations, false);
  }
}

__kernel GROUPED void inverse_rows(IMAGES, LAYER, Rotations restrict rotations) {
  __local float2 strip[WIDTH * ROW_PITCH];
  FOR_SLICES(z, stack_of_rows() / CHANNELS, JOB.depth) {
    transform_rows_in_place(rows_in(blocks, stacks, z), strip, rotations, true);
  }
}

// For a kernel of one slice, this does the work of those two and of the next.
__kernel GROUPED void convolve_rows(IMAGES, LAYER, Rotations restrict rotations) {
  __local float2 strip[WIDTH * ROW_PITCH];
  FOR_SLICES(z, stack_of_rows() / CHANNELS, blocks.slices) {
    read_rows(rows_in(blocks, stacks, z), strip);
    transform_rows(strip, rotations, false);
    FOR_GROUP(i, ROWS * WIDTH) {
      const int2 place = place_in_spectrum(i / ROWS, top_of_rows() + i % ROWS);
      strip[i] = times(strip[i], weight_of(PASS_IMAGES, blocks, layer, place, 0));
    }
    transform_rows(strip, rotations, true);
    write_rows(strip, rows_in(blocks, stacks, z));
    barrier(CLK_LOCAL_MEM_FENCE);
  }
}

// An item keeps the sums of SUMS slices in registers, and takes RUN weights at a time.
#define SUMS 16
#define RUN 8

// A group marches along z. Its items take consecutive slices, and so find most of their points in the cache. The
// results replace points that no later step of the march reads.
__kernel GROUPED void convolve_depth(IMAGES, LAYER) {
  const uint strips = WINDOW_POINTS / FREQUENCIES, stack = get_group_id(0) / strips;
  const uint frequency = get_group_id(0) % strips * FREQUENCIES + get_local_id(0) % FREQUENCIES;
  const int2 place = place_in_spectrum(frequency / HEIGHT, frequency % HEIGHT);
  const int last = blocks.slices - 1, results = layers[stack / CHANNELS] >> layer & 1 ? JOB.depth : 0;
  __global float2* line = stacks + (size_t)stack * blocks.slices * WINDOW_POINTS + frequency;

  for (int step = 0; step < results; step += GROUP / FREQUENCIES * SUMS) {
    const int z = step + get_local_id(0) / FREQUENCIES * SUMS;
    float2 sums[SUMS], points[SUMS + RUN - 1];
    UNROLLED for (int i = 0; i < SUMS; ++i) sums[i] = 0.0f;
    if (z < results) {
      UNROLLED for (int i = 0; i < SUMS - 1; ++i) points[RUN + i] = line[(size_t)min(z + i, last) * WINDOW_POINTS];
      for (int k = 0; k < blocks.kernel_depth; k += RUN) {
        float2 weights[RUN];
        UNROLLED for (int i = 0; i < SUMS - 1; ++i) points[i] = points[RUN + i];
        UNROLLED for (int j = 0; j < RUN; ++j) {
          points[SUMS - 1 + j] = line[(size_t)min(z + k + SUMS - 1 + j, last) * WINDOW_POINTS];
          weights[j] = weight_of(PASS_IMAGES, blocks, layer, place, k + j);
        }
        UNROLLED for (int j = 0; j < RUN; ++j) {
          if (k + j >= blocks.kernel_depth) continue;
          UNROLLED for (int i = 0; i < SUMS; ++i) {
            sums[i] = plus(plus(sums[i], weights[j], points[i + j].x), times_i(weights[j]), points[i + j].y);
          }
        }
      }
    }
    barrier(CLK_GLOBAL_MEM_FENCE);
    UNROLLED for (int i = 0; i < SUMS; ++i) {
      if (z + i < results) line[(size_t)(z + i) * WINDOW_POINTS] = sums[i];
    }
  }
}

// A sample of a strip of columns that has been transformed back. The row is one of the real window.
INLINED float unfolded(__local const float2* strip, Rotations rotations, uint column, uint row) {
  const bool is_lower = row >= HEIGHT;
  const uint y = is_lower ? row - HEIGHT : row;
  const float2 twist = TWIST(rotations)[y];
  const float2 folded = times(strip[y * COLUMN_PITCH + column], (float2)(twist.x, -twist.y));
  return is_lower ? folded.y : folded.x;
}

// `results` holds the job's samples, channel by channel, until the last layer has made the last channel of a pixel.
__kernel GROUPED void inverse_columns(IMAGES, LAYER, Rotations restrict rotations,
                                      __global const Finish* restrict finishes, float gain, __global float* results) {
  __local float2 strip[HEIGHT * COLUMN_PITCH];
  const uint block = get_group_id(0) / (WIDTH / COLUMNS), left = get_group_id(0) % (WIDTH / COLUMNS) * COLUMNS;
  const uint column = get_local_id(0) % COLUMNS;
  // The first rows and columns of a convolved window have wrapped round. The block follows them.
  const int2 start = block_corner(blocks, block);
  const int2 corner = start + (int2)(left + 1 - blocks.kernel_width, 1 - blocks.kernel_height);
  const int2 least = max(start, (int2)(JOB.x, JOB.y)), end = (int2)(JOB.x + JOB.width, JOB.y + JOB.height);
  const int x = corner.x + column;
  const bool is_wanted = corner.x + COLUMNS > least.x && corner.x < end.x;
  // An item takes some rows of one column, or none if that column is not wanted.
  const int top = least.y + get_local_id(0) / COLUMNS, row_step = GROUP / COLUMNS;
  const int bottom = x >= least.x && x < end.x ? min(end.y, corner.y + 2 * HEIGHT) : least.y;
  const bool is_first = (layers[block] & ((1 << layer) - 1)) == 0;
  const size_t job_pixels = (size_t)JOB.width * JOB.height * JOB.depth;

  FOR_SLICES(z, block, is_wanted ? JOB.depth : 0) {
    for (uint channel = 0; channel < CHANNELS; ++channel) {
      const uint stack = block * CHANNELS + channel;
      const Finish finish = finishes[stack * JOB.depth + z];
      read_columns(stacks + (size_t)(stack * blocks.slices + z) * WINDOW_POINTS + left * HEIGHT, strip);
      transform_columns(strip, rotations, true);
      if (CHANNELS == 1 && layer == ORDINARY && is_first) {
        // The usual case has a loop of its own, which has no branch and does not touch `results`.
        for (int y = top; y < bottom; y += row_step) {
          const float value = unfolded(strip, rotations, column, y - corner.y) * gain;
          store_inside(x, y, JOB.z + z, (pixel)merge(ORDINARY, &finish, value, 0.0f));
        }
      } else {
        for (int y = top; y < bottom; y += row_step) {
          __global float* samples = results + box_index(JOB, x - JOB.x, y - JOB.y, z);
          const float earlier = is_first ? 0.0f : samples[channel * job_pixels];
          const float result = merge(layer, &finish, unfolded(strip, rotations, column, y - corner.y) * gain, earlier);
          if (layer == ORDINARY && channel == CHANNELS - 1) {
            store_inside(x, y, JOB.z + z, pixel_from(samples, job_pixels, result));
          } else {
            samples[channel * job_pixels] = result;
          }
        }
      }
      barrier(CLK_LOCAL_MEM_FENCE);
    }
  }
}
