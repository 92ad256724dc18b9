// The least and greatest finite values in the first `colours` channels of each column of `rows` pixels, where the
// input runs from row `top` to `bottom`.
__kernel void column_ranges(IMAGES, int top, int bottom, int rows, int colours) {
  if (get_global_id(1) >= JOB.height) return;
  const int x = JOB.x + get_global_id(0), y = JOB.y + get_global_id(1), z = JOB.z + get_global_id(2);
  const int first = top + (y - top) * rows, end = min(first + rows, bottom);

  float2 range = (float2)(FLT_MAX, -FLT_MAX);
  for (int row = first; row < end; ++row) {
    const union {
      pixel whole;
      float channel[CHANNELS];
    } value = {load(x, row, z)};
    for (int c = 0; c < CHANNELS; ++c) {
      const float sample = value.channel[c];
      if (c < colours && isfinite(sample)) range = (float2)(fmin(range.x, sample), fmax(range.y, sample));
    }
  }
  store(x, y, z, range);
}
