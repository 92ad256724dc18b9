// See BoxPass in ops/blur/box_blur.cpp. A work-item takes the windows that start in one block.

#define LOAD(loader, at) loader(along_y ? across : (at), along_y ? (at) : across, z)

// The sum of the whole blocks in the windows that start in `block`.
static inline pixel sum_of_blocks(IMAGES, int along_y, int across, int z, int block, int radius) {
  pixel sum = 0;
  for (int k = block + 1; k < block + 2 * radius / BLOCK; ++k) sum += LOAD(load1, k);
  return sum * BLOCK;
}

#ifndef GROUP

__kernel void box_pass(IMAGES, int along_y, int radius, int first_block) {
  const int block = first_block + get_global_id(along_y), z = JOB.z + get_global_id(2);
  const int across = (along_y ? JOB.x : JOB.y) + get_global_id(1 - along_y), start = block * BLOCK;
  const int first_x = along_y ? across : start + radius, first_y = along_y ? start + radius : across;
  if (first_x >= JOB.x + JOB.width || first_y >= JOB.y + JOB.height) return;

  pixel windows[BLOCK], sum = 0;
#pragma unroll
  for (int j = BLOCK - 1; j >= 0; --j) windows[j] = sum += LOAD(load, start + j);

  sum = sum_of_blocks(PASS_IMAGES, along_y, across, z, block, radius);
  for (int at = start + 2 * radius / BLOCK * BLOCK; at < start + 2 * radius; ++at) sum += LOAD(load2, at);
  // No store comes between these loads, so they can all be under way at once.
#pragma unroll
  for (int j = 0; j < BLOCK; ++j) windows[j] += sum += LOAD(load2, start + j + 2 * radius);

  const float scale = 1.0f / (2 * radius + 1);
#pragma unroll
  for (int j = 0; j < BLOCK; ++j) {
    const int centre = start + j + radius;
    store(along_y ? across : centre, along_y ? centre : across, z, windows[j] * scale);
  }
}

#else

// Items that read runs of BLOCK pixels would share memory banks without a gap after each run.
#define PADDED(i) ((i) + (i) / BLOCK)

// The same along x. The pixels pass through local memory, so that neighbouring items load and store neighbouring ones.
__kernel __attribute__((reqd_work_group_size(GROUP, 1, 1))) void box_rows(IMAGES, int radius, int first_block) {
  __local pixel line[PADDED((GROUP + 1) * BLOCK)];
  const uint item = get_local_id(0), run = item * BLOCK;
  const int y = JOB.y + get_global_id(1), z = JOB.z + get_global_id(2);
  const int group_block = first_block + get_group_id(0) * GROUP, start = group_block * BLOCK;

#pragma unroll
  for (int j = 0; j < BLOCK; ++j) line[PADDED(j * GROUP + item)] = load(start + j * GROUP + item, y, z);
  barrier(CLK_LOCAL_MEM_FENCE);
  pixel windows[BLOCK], sum = 0;
#pragma unroll
  for (int j = BLOCK - 1; j >= 0; --j) windows[j] = sum += line[PADDED(run) + j];
  barrier(CLK_LOCAL_MEM_FENCE);

  const int lead = 2 * radius % BLOCK, tails = start + 2 * radius - lead;
#pragma unroll
  for (int j = 0; j < BLOCK; ++j) line[PADDED(j * GROUP + item)] = load2(tails + j * GROUP + item, y, z);
  if (item < BLOCK) line[PADDED(BLOCK * GROUP + item)] = load2(tails + BLOCK * GROUP + item, y, z);
  sum = sum_of_blocks(PASS_IMAGES, 0, y, z, group_block + item, radius);
  barrier(CLK_LOCAL_MEM_FENCE);
  for (int k = 0; k < lead; ++k) sum += line[PADDED(run) + k];
#pragma unroll
  for (int j = 0; j < BLOCK; ++j) windows[j] += sum += line[PADDED(run + lead + j)];
  barrier(CLK_LOCAL_MEM_FENCE);

  const float scale = 1.0f / (2 * radius + 1);
#pragma unroll
  for (int j = 0; j < BLOCK; ++j) line[PADDED(run) + j] = windows[j] * scale;
  barrier(CLK_LOCAL_MEM_FENCE);
  for (int j = 0; j < BLOCK; ++j) store(start + radius + j * GROUP + item, y, z, line[PADDED(j * GROUP + item)]);
}

#endif
