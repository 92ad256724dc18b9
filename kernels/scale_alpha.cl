// Multiplies the last channel by a gain for each slice, up to 1.
__kernel void scale_alpha(IMAGES, __global const float* gains, int first_slice) {
  const int3 item = (int3)(get_global_id(0), get_global_id(1), get_global_id(2));
  if (item.x >= JOB.width || item.y >= JOB.height || item.z >= JOB.depth) return;
  const int3 at = (int3)(JOB.x, JOB.y, JOB.z) + item;

  pixel value = load(at.x, at.y, at.z);
#if CHANNELS == 2
  value.y = min(value.y * gains[at.z - first_slice], 1.0f);
#else
  value.w = min(value.w * gains[at.z - first_slice], 1.0f);
#endif
  store(at.x, at.y, at.z, value);
}
