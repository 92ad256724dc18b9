// Mip levels: each pixel is the area-weighted mean of the two or three pixels that it covers along each axis.
// Positions count from `corner`, which every level shares. Output k is the level that lies k above the last.
// If EVEN is set, every level that is halved has even sides, and the loops are unrolled for a GPU.

// Unfused, a sum is rounded alike in every copy that the compiler makes of a loop.
#pragma OPENCL FP_CONTRACT OFF

// The level that is being halved: the input, or a tile in local memory that starts at `first`.
typedef struct {
  bool is_input;
  __local const pixel* tile;
  int pitch;
  int2 first, size;
} Above;

static inline pixel fetch(IMAGES, Above above, int x, int y, int z) {
  if (above.is_input) return load(x - above.first.x, y - above.first.y, z);
  return above.tile[(y - above.first.y) * above.pitch + x - above.first.x];
}

static inline int tap_count(int side) { return min(side, 2 + (side & 1)); }

// The middle tap comes last, which makes the weights add up to exactly 1.
static inline int tap_offset(int turn, int count) { return turn == 0 ? 0 : count - turn; }

static inline float tap_weight(int offset, int index, int side) {
  if (tap_count(side) < 3) return side == 1 ? 1.0f : 0.5f;
  const float first = (float)(side / 2 - index) / side, last = (float)(index + 1) / side;
  return offset == 0 ? first : offset == 2 ? last : 1.0f - (first + last);
}

static inline pixel mean_of_two(pixel a, pixel b) { return fma((pixel)0.5f, a, 0.5f * b); }

// Pixel (x, y) of the level below slice z.
static inline pixel halved(IMAGES, Above above, int x, int y, int z) {
  const int left = 2 * x, top = 2 * y;
  if (EVEN || ((above.size.x | above.size.y) & 1) == 0) {
    const pixel a = fetch(PASS_IMAGES, above, left, top, z), b = fetch(PASS_IMAGES, above, left + 1, top, z);
    const pixel c = fetch(PASS_IMAGES, above, left, top + 1, z), d = fetch(PASS_IMAGES, above, left + 1, top + 1, z);
    return mean_of_two(mean_of_two(a, c), mean_of_two(b, d));
  }

  const int columns = tap_count(above.size.x), rows = tap_count(above.size.y);
  const float3 across =
      (float3)(tap_weight(0, x, above.size.x), tap_weight(1, x, above.size.x), tap_weight(2, x, above.size.x));
  pixel sum = 0.0f;
  for (int turn = 0; turn < rows; ++turn) {
    const int row = tap_offset(turn, rows);
    pixel line = across.s0 * fetch(PASS_IMAGES, above, left, top + row, z);
    if (columns > 2) line += across.s2 * fetch(PASS_IMAGES, above, left + 2, top + row, z);
    if (columns > 1) line += across.s1 * fetch(PASS_IMAGES, above, left + 1, top + row, z);
    sum += tap_weight(row, y, above.size.y) * line;
  }
  return sum;
}

static inline void store_level(IMAGES, int output, int x, int y, int z, pixel value) {
  if (output == 0) store(x, y, z, value);
#if KEPT_LEVELS > 1
  if (output == 1) store1(x, y, z, value);
#endif
#if KEPT_LEVELS > 2
  if (output == 2) store2(x, y, z, value);
#endif
#if KEPT_LEVELS > 3
  if (output == 3) store3(x, y, z, value);
#endif
#if KEPT_LEVELS > 4
  if (output == 4) store4(x, y, z, value);
#endif
#if KEPT_LEVELS > 5
  if (output == 5) store5(x, y, z, value);
#endif
}

// A work-group's pixels of the last level, and the size of that level.
typedef struct {
  int2 begin, end, size;
} Block;

// Halves `above` over the block's footprint, into `tile` and the output, and returns the new level. The work-items take
// the tile's pixels in the order of memory, so that a small level keeps as few of them busy as it can.
static inline Above halve_block(IMAGES, Above above, Block block, int2 corner, int output, __local pixel* tile, int pitch) {
  const int2 size = max(above.size >> 1, (int2)1);  // Oclgrind misreads the form with a scalar
  const int2 begin = block.begin << output, end = size - ((block.size - block.end) << output);
  // Where footprints overlap, the later block stores the pixels. The job's last block has none after it.
  const int2 job_end = (int2)(JOB.x + JOB.width, JOB.y + JOB.height) - corner;
  const int2 owned = select(block.end << output, end, block.end == job_end);
  const int z = JOB.z + get_global_id(2), pixels = pitch * pitch;
  const uint item = get_local_id(0), column_mask = pitch - 1, row_shift = 31 - clz(pitch);

  // Even levels fill the whole tile, even past the job's end. With no branch or store between them, the loads of
  // several pixels can then be under way at once.
  if (pixels >= GROUP || item < pixels) {
#if EVEN
#pragma unroll 4
#endif
    for (int turn = 0; turn < pixels; turn += GROUP) {
      const int x = begin.x + ((turn + item) & column_mask), y = begin.y + ((turn + item) >> row_shift);
      if (EVEN || (x < end.x && y < end.y)) tile[turn + item] = halved(PASS_IMAGES, above, x, y, z);
    }
#if EVEN
#pragma unroll 4
#endif
    for (int turn = 0; turn < pixels; turn += GROUP) {
      const int x = begin.x + ((turn + item) & column_mask), y = begin.y + ((turn + item) >> row_shift);
      if (EVEN || (x < owned.x && y < owned.y)) {
        store_level(PASS_IMAGES, output, corner.x + x, corner.y + y, z, tile[turn + item]);
      }
    }
  }
  const Above level = {false, tile, pitch, begin, size};
  return level;
}

// A work-group takes one block of one slice through `levels` levels, each in a tile of local memory. GROUP is the number
// of its work-items, and a power of two.
__kernel __attribute__((reqd_work_group_size(GROUP, 1, 1))) void halve_pictures(IMAGES, int2 corner, int2 size,
                                                                                int2 block_size, int levels) {
  __local pixel tiles[TILE * TILE * 4 / 3];
  // When all levels are kept, their number is known here, and so are the size and the output of each.
  if (KEPT_LEVELS > 1) levels = KEPT_LEVELS;

  const int2 job_begin = (int2)(JOB.x, JOB.y) - corner;
  const int2 begin = job_begin + (int2)(get_group_id(0), get_group_id(1)) * block_size;
  const int2 end = min(begin + block_size, job_begin + (int2)(JOB.width, JOB.height));
  const Block block = {begin, end, max(size >> levels, (int2)1)};

  const Above input = {true, tiles, 0, -corner, size};
  Above above = halve_block(PASS_IMAGES, input, block, corner, levels - 1, tiles, TILE);
  __local pixel* tile = tiles;
#if EVEN && KEPT_LEVELS > 1
#pragma unroll
#endif
  for (int output = levels - 2; output >= 0; --output) {
    barrier(CLK_LOCAL_MEM_FENCE);
    tile += above.pitch * above.pitch;
    above = halve_block(PASS_IMAGES, above, block, corner, output, tile, above.pitch / 2);
  }
}

// A work-item makes one voxel of the next level.
__kernel void halve_volume(IMAGES, int4 corner, int4 size) {
  const int3 item = (int3)(get_global_id(0), get_global_id(1), get_global_id(2));
  if (item.x >= JOB.width || item.y >= JOB.height || item.z >= JOB.depth) return;
  const int3 at = (int3)(JOB.x, JOB.y, JOB.z) + item, index = at - corner.xyz;

  const Above input = {true, 0, 0, -corner.xy, size.xy};
  const int slices = tap_count(size.z);
  pixel sum = 0.0f;
  for (int turn = 0; turn < slices; ++turn) {
    const int slice = tap_offset(turn, slices);
    sum += tap_weight(slice, index.z, size.z) *
           halved(PASS_IMAGES, input, index.x, index.y, corner.z + 2 * index.z + slice);
  }
  store(at.x, at.y, at.z, sum);
}
