// Extends an image by mirroring it about its outermost voxels. A side is its first coordinate and its length.

static inline int reflected(int at, int2 side) {
  if ((uint)(at - side.x) < (uint)side.y) return at;
  const uint period = max(2u * (side.y - 1), 1u), phase = abs(at - side.x) % period;
  return side.x + min(phase, period - phase);
}

__kernel void mirror_margin(IMAGES, int2 across, int2 down, int2 back) {
  const int x = JOB.x + get_global_id(0), y = JOB.y + get_global_id(1), z = JOB.z + get_global_id(2);
  store(x, y, z, load(reflected(x, across), reflected(y, down), reflected(z, back)));
}
