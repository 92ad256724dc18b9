// See ops/blur/motion_blur_linear.cpp.

typedef struct {
  int dx, dy;
  float weight;
} Tap;

__kernel void sum_taps(IMAGES, __global const Tap* taps, int count) {
  const int x = JOB.x + get_global_id(0), y = JOB.y + get_global_id(1), z = JOB.z + get_global_id(2);
  if (x >= JOB.x + JOB.width || y >= JOB.y + JOB.height) return;
  pixel sum = 0;
  for (int k = 0; k < count; ++k) sum += taps[k].weight * load(x + taps[k].dx, y + taps[k].dy, z);
  store(x, y, z, sum);
}
