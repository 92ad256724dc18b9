// See ops/blur/block_means.hpp.

__kernel void block_means(IMAGES, int along_y, long origin, long size, long counted_start, long counted_end) {
  const int x = JOB.x + get_global_id(0), y = JOB.y + get_global_id(1), z = JOB.z + get_global_id(2);
  if (x >= JOB.x + JOB.width || y >= JOB.y + JOB.height) return;
  const long block_start = origin + (along_y ? y : x) * size;
  const int start = max(block_start, counted_start), end = min(block_start + size, counted_end);
  pixel whole = 0;
  for (int at = start; at < end;) {
    pixel part = 0;
    for (const int stop = min(at + PART_LENGTH, end); at < stop; ++at) part += load(along_y ? x : at, along_y ? at : y, z);
    whole += part;
  }
  store(x, y, z, whole / (float)(end - start));
}
