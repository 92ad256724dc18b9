// The kernels of Percentile, which ops/rank/percentile.hpp describes. They take one channel at a time.
//
// Each sample of each block has a cell, which is its weight times BINS plus its bin. Unless the samples are bytes it
// also has an entry: its key, and its line and column in the block.

typedef struct {
  int count[3], outputs[3], size[3], samples, per_bin;
} Blocks;

// A kernel does nothing if its flag `skip` is set. A null flag is not.
typedef __global const int* Flag;

static inline bool is_set(Flag flag) { return flag && *flag; }

// Orders as the float does, with NaN last.
static inline uint key_of(float value) {
  return isnan(value) ? UINT_MAX : as_uint(value) ^ ((uint)(as_int(value) >> 31) | 0x80000000u);
}

static inline float value_of(uint key) { return as_float(key ^ ((uint)(~(int)key >> 31) | 0x80000000u)); }

static inline int level_of(float value, int top) { return isnan(value) ? top : (int)(clamp(value, 0.0f, 1.0f) * top + 0.5f); }

static inline bool is_highlight(float value) { return !(value < 1.002f); }

// The weight to reach: `share` over 2^63, times the total, rounded up. As in the CPU's doubles, a fraction of less than
// half the product's last bit is lost.
static inline int target_of(ulong share, int total) {
  const int whole = mul_hi(share, 2 * (ulong)total);
  return whole + (whole == 0 || share * 2 * total > 1ul << (42 - clz(whole)));
}

static inline size_t block_start(Blocks blocks, int x, int y, int z) {
  return (((size_t)z * blocks.count[1] + y) * blocks.count[0] + x) * blocks.samples;
}

static inline int cell_index(Blocks blocks, uint position) {
  return (position >> COLUMN_BITS) * blocks.size[0] + (position & ((1 << COLUMN_BITS) - 1));
}

static inline size_t result_index(IMAGES, int channel, int x, int y, int z) {
  return (((size_t)channel * JOB.depth + z) * JOB.height + y) * JOB.width + x;
}

// See ops/rank/rounded_percentile.hpp. All the work-items that write a flag write the same value.
__kernel void find_highlights(IMAGES, int4 corner, int width, int height, __global int* skip_bytes,
                              __global int* skip_floats) {
  if (get_global_id(0) >= width || get_global_id(1) >= height) return;
  const pixel loaded = load(corner.x + get_global_id(0), corner.y + get_global_id(1), corner.z + get_global_id(2));
  bool found = false;
  for (int c = 0; c < CHANNELS; ++c) found |= is_highlight(((const float*)&loaded)[c]);
  if (!found) return;
  *skip_bytes = 1;
  *skip_floats = 0;
}

__kernel void gather(IMAGES, Flag skip, Blocks blocks, int4 corner, int channel, int opaque_weight,
                     __global uint* cells, __global uint2* entries) {
  if (is_set(skip)) return;
  const int3 id = (int3)(get_global_id(0), get_global_id(1), get_global_id(2)), size = vload3(0, blocks.size);
  const int3 block = id / size, within = id - block * size;
  if (block.x >= blocks.count[0] || block.y >= blocks.count[1] || block.z >= blocks.count[2]) return;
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

// There is one block. Each trial moves an end of the range to the nearest key, so a few trials usually do.
__kernel void bisect(IMAGES, Flag skip, Blocks blocks, __global const uint* cells, __global const uint2* entries,
                     __global const int* taps, int tap_count, ulong share, int channel, __global float* results) {
  if (is_set(skip)) return;
  const int x = get_global_id(0), y = get_global_id(1), z = get_global_id(2);
  if (x >= JOB.width || y >= JOB.height || z >= JOB.depth) return;
  const int corner = (z * blocks.size[1] + y) * blocks.size[0] + x;
  uint low = UINT_MAX, high = 0;
  int total = 0;
  for (int k = 0; k < tap_count; ++k) {
    low = min(low, entries[corner + taps[k]].x);
    high = max(high, entries[corner + taps[k]].x);
    total += cells[corner + taps[k]] / BINS;
  }
  const int target = target_of(share, total);
  while (low < high) {
    const uint trial = hadd(low, high);
    uint under = low, over = high;
    int weight = 0;
    for (int k = 0; k < tap_count; ++k) {
      const uint key = entries[corner + taps[k]].x;
      weight += key <= trial ? cells[corner + taps[k]] / BINS : 0;
      under = key <= trial ? max(under, key) : under;
      over = key <= trial ? over : min(over, key);
    }
    low = weight < target ? over : low;
    high = weight < target ? high : under;
  }
  results[result_index(PASS_IMAGES, channel, x, y, z)] = total ? value_of(low) : 0;
}

// A work-item's share of a pass of the radix sort.
typedef struct {
  size_t block_start;
  int index, first, end;
} Chunk;

static inline bool find_chunk(Blocks blocks, int chunks, Chunk* chunk) {
  const int block = get_global_id(0) / chunks, length = (blocks.samples + chunks - 1) / chunks;
  chunk->block_start = (size_t)block * blocks.samples;
  chunk->index = get_global_id(0) % chunks;
  chunk->first = chunk->index * length;
  chunk->end = min(chunk->first + length, blocks.samples);
  return get_global_id(1) == 0 && block < blocks.count[0] * blocks.count[1] * blocks.count[2];
}

__kernel void tally(IMAGES, Flag skip, Blocks blocks, int chunks, int shift, __global const uint2* entries,
                    __global int* tallies) {
  if (is_set(skip)) return;
  Chunk chunk;
  if (!find_chunk(blocks, chunks, &chunk)) return;
  tallies += get_global_id(0) * BINS;
  for (int digit = 0; digit < BINS; ++digit) tallies[digit] = 0;
  for (int i = chunk.first; i < chunk.end; ++i) ++tallies[(entries[chunk.block_start + i].x >> shift) % BINS];
}

// The last pass is given the cells, and adds their bins.
__kernel void scatter(IMAGES, Flag skip, Blocks blocks, int chunks, int shift, __global const uint2* entries,
                      __global const int* tallies, __global uint2* sorted, __global uint* cells) {
  if (is_set(skip)) return;
  Chunk chunk;
  if (!find_chunk(blocks, chunks, &chunk)) return;
  tallies += (get_global_id(0) - chunk.index) * BINS;
  int next[BINS];
  for (int digit = 0, before = 0; digit < BINS; ++digit) {
    for (int other = 0; other < chunks; ++other) {
      if (other == chunk.index) next[digit] = before;
      before += tallies[other * BINS + digit];
    }
  }
  for (int i = chunk.first; i < chunk.end; ++i) {
    const uint2 entry = entries[chunk.block_start + i];
    const int rank = next[(entry.x >> shift) % BINS]++;
    sorted[chunk.block_start + rank] = entry;
    if (cells) cells[chunk.block_start + cell_index(blocks, entry.y)] += rank / blocks.per_bin;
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

// A work-item walks down a column, and its cursor `bin` follows the answer through the histogram.
__kernel void slide(IMAGES, Flag skip, Blocks blocks, __global const uint* cells, __global const uint2* entries,
                    __global const int2* spans, int lines, __global const int2* faces, int face_count, int rows,
                    ulong share, int channel, __global float* results) {
#ifdef GROUP
  __local int histograms[BINS][GROUP];
#define HISTOGRAM(bin) histograms[bin][get_local_id(0)]
#else
  int histogram[BINS];
#define HISTOGRAM(bin) histogram[bin]
#endif
  if (is_set(skip)) return;
  const int3 at = (int3)(get_global_id(0), get_global_id(1) * rows, get_global_id(2));
  if (at.x >= JOB.width || at.y >= JOB.height || at.z >= JOB.depth) return;
  const int3 block = at / vload3(0, blocks.outputs), within = at - block * vload3(0, blocks.outputs);
  const size_t start = block_start(blocks, block.x, block.y, block.z);
  const int top = within.z * blocks.size[1] + within.y;
  __global const uint* corner = cells + start + top * blocks.size[0] + within.x;

  int total = 0, bin = 0, below = 0;
  for (int i = 0; i < BINS; ++i) HISTOGRAM(i) = 0;
  for (int line = 0; line < lines; ++line) {
    for (int i = 0; i < spans[line].y; ++i) {
      const uint cell = corner[line * blocks.size[0] + spans[line].x + i];
      HISTOGRAM(cell % BINS) += cell / BINS;
      total += cell / BINS;
    }
  }
  for (int row = 0;; corner += blocks.size[0]) {
    float value = 0;
    if (total > 0) {
      const int target = target_of(share, total);
      while (below >= target) below -= HISTOGRAM(--bin);
      while (below + HISTOGRAM(bin) < target) below += HISTOGRAM(bin++);
      value = entries ? refine(blocks, cells + start, entries + start + bin * blocks.per_bin, target - below, spans,
                               lines, within.x, top + row)
                      : bin / 255.0f;
    }
    results[result_index(PASS_IMAGES, channel, at.x, at.y + row, at.z)] = value;
    if (++row == min(rows, JOB.height - at.y)) return;
#pragma unroll 4
    for (int k = 0; k < face_count; ++k) {
      const uint leaving = corner[faces[k].x], entering = corner[faces[k].y];
      const int lost = leaving / BINS, gained = entering / BINS;
      HISTOGRAM(leaving % BINS) -= lost;
      HISTOGRAM(entering % BINS) += gained;
      total += gained - lost;
      below += (entering % BINS < bin ? gained : 0) - (leaving % BINS < bin ? lost : 0);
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
    const bool is_kept = !rounds || (c < colours && is_highlight(result));
    ((float*)&value)[c] = is_kept ? result : level_of(result, 255) / 255.0f;
  }
  store(JOB.x + x, JOB.y + y, JOB.z + z, value);
}
