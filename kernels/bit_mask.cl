// Packs voxels into bits, for ops/label/bit_mask.cpp. `image` holds the x, y and z of the input's corner, and its
// width. `flip` is all ones if the mask is to hold the voxels that are zero.

// It looks at the bits, because some devices compare the smallest floats as zeros.
static inline uint is_not_zero(pixel value) {
  const float* channels = (const float*)&value;
  uint bits = 0;
  for (int c = 0; c < COLOURS; ++c) bits |= as_uint(channels[c]);
#if CHANNELS > COLOURS
  if (as_uint(channels[COLOURS]) << 1 == 0) return 0;
#endif
  return bits << 1 != 0;
}

static inline void store_word(IMAGES, int word, int y, int z, int width, uint bits) {
  const int past_end = clamp(32 * (word + 1) - width, 0, 31);
  store(word, y, z, as_float(bits & (~0u >> past_end)));
}

// Each work-item makes one word.
__kernel void pack_words(IMAGES, int4 image, uint flip) {
  const int word = JOB.x + get_global_id(0), y = JOB.y + get_global_id(1), z = JOB.z + get_global_id(2);
  if (!box_holds(JOB, word, y, z)) return;
  uint bits = 0;
  for (int i = 0; i < 32; ++i) bits |= is_not_zero(load(image.x + 32 * word + i, image.y + y, image.z + z)) << i;
  store_word(PASS_IMAGES, word, y, z, image.w, bits ^ flip);
}

// Each work-item reads a column of 32 voxels, so that neighbours read adjacent memory. Every 32 of them then transpose
// their square of bits.
__kernel void pack_columns(IMAGES, int4 image, uint flip) {
  __local uint columns[GROUP];
  const int x = 32 * JOB.x + get_global_id(0), top = JOB.y + 32 * get_global_id(1), z = JOB.z + get_global_id(2);
  const int item = get_local_id(0), row = item % 32;
  uint column = 0;
#pragma unroll
  for (int i = 0; i < 32; ++i) column |= is_not_zero(load(image.x + x, image.y + top + i, image.z + z)) << i;
  columns[item] = column;
  barrier(CLK_LOCAL_MEM_FENCE);
  uint bits = 0;
#pragma unroll
  for (int i = 0; i < 32; ++i) bits |= (columns[item - row + i] >> row & 1) << i;
  store_word(PASS_IMAGES, x / 32, top + row, z, image.w, bits ^ flip);
}
