// The kernel of RoundedPercentile, which ops/rank/rounded_percentile.hpp describes. It follows percentile_keys.cl.

// All the work-items that write a flag write the same value.
__kernel void find_highlights(IMAGES, int4 corner, int width, int height, __global int* skip_bytes,
                              __global int* skip_floats) {
  if (get_global_id(0) >= width || get_global_id(1) >= height) return;
  const pixel loaded = load(corner.x + get_global_id(0), corner.y + get_global_id(1), corner.z + get_global_id(2));
  bool found = false;
  for (int c = 0; c < CHANNELS; ++c) found |= is_highlight(((const float*)&loaded)[c]);
  if (!found) return;
  *skip_bytes = 1;
  *skip_floats = 0;
}
