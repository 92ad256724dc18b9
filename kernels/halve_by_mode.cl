// Halves an image by taking the commonest pixel of each block. ops/resample/mode.cpp gives the rules.

static inline bool same_bits(pixel a, pixel b) {
  bool same = true;
  for (int c = 0; c < CHANNELS; ++c) same &= as_uint(((const float*)&a)[c]) == as_uint(((const float*)&b)[c]);
  return same;
}

static inline int count_in_block(IMAGES, pixel value, int4 first, int4 end) {
  int count = 0;
  for (int z = first.z; z < end.z; ++z) {
    for (int y = first.y; y < end.y; ++y) {
      for (int x = first.x; x < end.x; ++x) count += same_bits(load(x, y, z), value);
    }
  }
  return count;
}

static inline pixel mode_of_block(IMAGES, int4 first, int4 end) {
  const int size = (end.x - first.x) * (end.y - first.y) * (end.z - first.z);
  pixel mode = 0.0f;
  int most = 0;
  for (int z = first.z; z < end.z; ++z) {
    for (int y = first.y; y < end.y; ++y) {
      for (int x = first.x; x < end.x; ++x) {
        const pixel value = load(x, y, z);
        const int count = count_in_block(PASS_IMAGES, value, first, end);
        if (2 * count >= size) return value;
        if (count > most) mode = value;
        most = max(most, count);
      }
    }
  }
  return mode;
}

// Where the block of each index starts, along sides that shrink from `larger` to `smaller`.
static inline int4 block_start(int4 index, int4 larger, int4 smaller) {
  const int4 spare = select((int4)0, larger - 2 * smaller, 2 * index > smaller);
  return select(2 * index + spare, index, larger == smaller);
}

__kernel void halve_by_mode(IMAGES, int4 corner, int4 larger, int4 smaller) {
  const int4 at = (int4)(JOB.x + (int)get_global_id(0), JOB.y + (int)get_global_id(1), JOB.z + (int)get_global_id(2), 0);
  if (!box_holds(JOB, at.x, at.y, at.z)) return;
  const int4 first = corner + block_start(at - corner, larger, smaller);
  const int4 end = corner + block_start(at - corner + 1, larger, smaller);
  store_inside(at.x, at.y, at.z, mode_of_block(PASS_IMAGES, first, end));
}
