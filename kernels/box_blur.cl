// See BoxPass in ops/blur/box_blur.cpp. A work-item takes the windows that start in one block.

#define LOAD(loader, at) loader(along_y ? across : (at), along_y ? (at) : across, z)

__kernel void box_pass(IMAGES, int along_y, int radius, int first_block) {
  const int block = first_block + get_global_id(along_y), z = JOB.z + get_global_id(2);
  const int across = (along_y ? JOB.x : JOB.y) + get_global_id(1 - along_y), start = block * BLOCK;

  pixel heads[BLOCK], sum = 0;
  for (int j = BLOCK - 1; j >= 0; --j) heads[j] = sum += LOAD(load, start + j);

  const int last_block = block + 2 * radius / BLOCK;
  sum = 0;
  for (int k = block + 1; k < last_block; ++k) sum += LOAD(load1, k);
  sum *= BLOCK;
  for (int at = last_block * BLOCK; at < start + 2 * radius; ++at) sum += LOAD(load2, at);

  const float scale = 1.0f / (2 * radius + 1);
  for (int j = 0; j < BLOCK; ++j) {
    sum += LOAD(load2, start + j + 2 * radius);
    const int centre = start + j + radius;
    store(along_y ? across : centre, along_y ? centre : across, z, (heads[j] + sum) * scale);
  }
}
