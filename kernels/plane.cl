// Copies the plane of a volume at `index` along `axis` (0 to 2 for x to z) into a picture.
__kernel void turn(IMAGES, int axis, int index) {
  const int x = JOB.x + get_global_id(0), y = JOB.y + get_global_id(1);
  const int3 from = axis == 0 ? (int3)(index, x, y) : axis == 1 ? (int3)(x, index, y) : (int3)(x, y, index);
  store(x, y, 0, load(from.x, from.y, from.z));
}
