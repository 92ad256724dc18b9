// The kernels of HistogramFilter, which ops/rank/histogram_filter.hpp describes. They follow percentile_keys.cl, and
// take one channel at a time.
//
// Each sample of each block has a cell, which is its weight times BINS plus its bin. Unless the samples are bytes it
// also has an entry: its key, and its line and column in the block.

typedef struct {
  int count[3], outputs[3], size[3], samples, per_bin;
} Blocks;

static inline size_t block_start(Blocks blocks, int x, int y, int z) {
  return (((size_t)z * blocks.count[1] + y) * blocks.count[0] + x) * blocks.samples;
}

static inline int cell_index(Blocks blocks, uint position) {
  return (position >> COLUMN_BITS) * blocks.size[0] + (position & ((1 << COLUMN_BITS) - 1));
}

static inline size_t result_index(IMAGES, int channel, int x, int y, int z) {
  return (((size_t)channel * JOB.depth + z) * JOB.height + y) * JOB.width + x;
}

// This kernel and the next loop along y, over however many work-items they are given.
__kernel void gather(IMAGES, Flag skip, Blocks blocks, int4 corner, int channel, int opaque_weight,
                     __global uint* cells, __global uint2* entries) {
  const int3 size = vload3(0, blocks.size), all = size * vload3(0, blocks.count);
  int3 id = (int3)(get_global_id(0), get_global_id(1), get_global_id(2));
  if (is_set(skip) || id.x >= all.x || id.z >= all.z) return;
  for (; id.y < all.y; id.y += get_global_size(1)) {
    const int3 block = id / size, within = id - block * size;
    const int3 at = corner.xyz + block * vload3(0, blocks.outputs) + within;
    const pixel loaded = load(at.x, at.y, at.z);
    const float* channels = (const float*)&loaded;
    float value = channels[0];
    for (int c = 1; c < CHANNELS; ++c) value = c == channel ? channels[c] : value;

    const int weight = opaque_weight ? level_of(channels[CHANNELS - 1], opaque_weight) : 1;
    const int line = within.z * size.y + within.y;
    const size_t i = block_start(blocks, block.x, block.y, block.z) + line * size.x + within.x;
    cells[i] = weight * BINS + (entries ? 0 : level_of(value, 255));
    if (entries) entries[i] = (uint2)(key_of(value), line << COLUMN_BITS | within.x);
  }
}

// A pass of a merge sort, which joins each two runs of `length` entries. An entry finds its new place by a binary
// search of the other run. The last pass is given the cells, and adds their bins.
__kernel void merge_runs(IMAGES, Flag skip, Blocks blocks, int length, __global const uint2* restrict entries,
                         __global uint2* restrict merged, __global uint* restrict cells) {
  const int index = get_global_id(0), own = index & -length, other = own ^ length;
  if (is_set(skip) || index >= blocks.samples) return;
  const int block_count = blocks.count[0] * blocks.count[1] * blocks.count[2];
  for (int block = get_global_id(1); block < block_count; block += get_global_size(1)) {
    const size_t start = (size_t)block * blocks.samples;
    const uint2 entry = entries[start + index];
    // Of equal keys, those of the first run come first.
    int low = other, high = min(other + length, blocks.samples);
    while (low < high) {
      const int middle = (low + high) / 2;
      const uint key = entries[start + middle].x;
      const bool is_before = key < entry.x || (key == entry.x && other < own);
      low = is_before ? middle + 1 : low;
      high = is_before ? high : middle;
    }
    const int rank = min(own, other) + (index - own) + (low - other);
    merged[start + rank] = entry;
    if (cells) cells[start + cell_index(blocks, entry.y)] += rank / blocks.per_bin;
  }
}

// The value at which the sorted entries from here on have put `weight` into the neighbourhood with this corner.
static inline float refine(Blocks blocks, __global const uint* cells, __global const uint2* entries, int weight,
                           __global const int2* spans, int lines, int column, int line) {
  for (;; ++entries) {
    const uint2 entry = *entries;
    const uint ahead = (entry.y >> COLUMN_BITS) - line, along = (entry.y & ((1 << COLUMN_BITS) - 1)) - column;
    if (ahead >= lines || along - spans[ahead].x >= (uint)spans[ahead].y) continue;
    weight -= cells[cell_index(blocks, entry.y)] / BINS;
    if (weight <= 0) return value_of(entry.x);
  }
}

// The counts of a column are its histogram, and then these. The cursor is the bin that had the last answer.
enum { TOTAL = BINS, BELOW_CURSOR, CURSOR, COUNTS };

// On a GPU each column has its counts in a bank of local memory. Few columns fit there, so TEAM work-items share the
// updates of each, which hides the time that their loads take.
#ifdef GROUP
#define COUNT(index) counts[index][get_local_id(0)]
#define ADD(index, weight) atomic_add(&COUNT(index), weight)
#define MEMBER (int)get_local_id(1)
#define WAIT_FOR_TEAM() barrier(CLK_LOCAL_MEM_FENCE)
#else
#define TEAM 1
#define COUNT(index) counts[index]
#define ADD(index, weight) COUNT(index) += weight
#define MEMBER 0
#define WAIT_FOR_TEAM()
#endif

// A team walks down `rows` pixels of a column, and its first member follows the answer through the histogram.
__kernel void slide(IMAGES, Flag skip, Blocks blocks, __global const uint* restrict cells,
                    __global const uint2* restrict entries, __global const int2* restrict spans, int lines,
                    __global const int2* restrict faces, int face_count, int rows, ulong share, int channel,
                    __global float* restrict results) {
#ifdef GROUP
  __local int counts[COUNTS][GROUP];
  // A spare work-item may not leave before the barriers, so it repeats the last column.
  const int3 at = (int3)(min((int)get_global_id(0), JOB.width - 1), get_group_id(1) * rows, get_group_id(2));
#else
  int counts[COUNTS];
  const int3 at = (int3)(get_global_id(0), get_global_id(1) * rows, get_global_id(2));
  if (at.x >= JOB.width || at.y >= JOB.height || at.z >= JOB.depth) return;
#endif
  if (is_set(skip)) return;
  const int3 block = at / vload3(0, blocks.outputs), within = at - block * vload3(0, blocks.outputs);
  const size_t start = block_start(blocks, block.x, block.y, block.z);
  const int top = within.z * blocks.size[1] + within.y;
  __global const uint* corner = cells + start + top * blocks.size[0] + within.x;

  for (int i = MEMBER; i < COUNTS; i += TEAM) COUNT(i) = 0;
  WAIT_FOR_TEAM();
  // What this member has added to the total, and below the cursor, since the last pixel.
  int added = 0, added_below = 0;
  for (int line = MEMBER; line < lines; line += TEAM) {
    const int2 span = spans[line];
#pragma unroll 4
    for (int i = 0; i < span.y; ++i) {
      const uint cell = corner[line * blocks.size[0] + span.x + i];
      ADD(cell % BINS, cell / BINS);
      added += cell / BINS;
    }
  }
  rows = min(rows, JOB.height - at.y);
  for (int row = 0; row < rows; ++row, corner += blocks.size[0]) {
    ADD(TOTAL, added);
    ADD(BELOW_CURSOR, added_below);
    WAIT_FOR_TEAM();
    int lacking = 0;
    if (MEMBER == 0 && COUNT(TOTAL) > 0) {
      const int target = target_of(share, COUNT(TOTAL));
      int bin = COUNT(CURSOR), below = COUNT(BELOW_CURSOR);
      while (below >= target) below -= COUNT(--bin);
      while (below + COUNT(bin) < target) below += COUNT(bin++);
      COUNT(CURSOR) = bin;
      COUNT(BELOW_CURSOR) = below;
      lacking = target - below;
    }
    WAIT_FOR_TEAM();
    const uint bin = COUNT(CURSOR);
    if (MEMBER == 0 && get_global_id(0) < JOB.width) {
      float value = 0;
      if (lacking > 0) {
        value = entries ? refine(blocks, cells + start, entries + start + bin * blocks.per_bin, lacking, spans, lines,
                                 within.x, top + row)
                        : value_of_level(bin);
      }
      results[result_index(PASS_IMAGES, channel, at.x, at.y + row, at.z)] = value;
    }
    added = added_below = 0;
    const int moved_faces = row + 1 < rows ? face_count : 0;
#pragma unroll 4
    for (int k = MEMBER; k < moved_faces; k += TEAM) {
      const int2 face = faces[k];
      const uint leaving = corner[face.x], entering = corner[face.y];
      const int lost = leaving / BINS, gained = entering / BINS;
      ADD(leaving % BINS, -lost);
      ADD(entering % BINS, gained);
      added += gained - lost;
      added_below += (entering % BINS < bin ? gained : 0) - (leaving % BINS < bin ? lost : 0);
    }
  }
}

__kernel void interleave(IMAGES, Flag skip, __global const float* results, int rounds, int colours) {
  if (is_set(skip)) return;
  const int x = get_global_id(0), y = get_global_id(1), z = get_global_id(2);
  if (x >= JOB.width || y >= JOB.height || z >= JOB.depth) return;
  out_pixel value;
  for (int c = 0; c < CHANNELS; ++c) {
    const float result = results[result_index(PASS_IMAGES, c, x, y, z)];
    ((float*)&value)[c] = rounds ? rounded(result, c < colours) : result;
  }
  store(JOB.x + x, JOB.y + y, JOB.z + z, value);
}
