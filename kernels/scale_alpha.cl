// Multiplies the last channel by a gain for each slice, up to 1.
__kernel void scale_alpha(IMAGES, __global const float* gains, int first_slice) {
  const int3 item = (int3)(get_global_id(0), get_global_id(1), get_global_id(2));
  if (item.x >= JOB.width || item.y >= JOB.height || item.z >= JOB.depth) return;
  const int3 at = (int3)(JOB.x, JOB.y, JOB.z) + item;

  pixel value = load(at.x, at.y, at.z);
  float* const alpha = (float*)&value + CHANNELS - 1;
  const float scaled = *alpha * gains[at.z - first_slice];
  *alpha = scaled > 1 ? 1 : scaled;  // min() is undefined for NaN, which the CPU keeps
  store(at.x, at.y, at.z, value);
}
