// The least and greatest finite values in each column of `rows` pixels, where the input runs from row `top` to
// `bottom`. They go to an even row of the output and to the next.
__kernel void column_ranges(IMAGES, int top, int bottom, int rows) {
  const int x = JOB.x + get_global_id(0), band = JOB.y / 2 + get_global_id(1), z = JOB.z + get_global_id(2);
  if (2 * band >= JOB.y + JOB.height) return;
  const int first = top + band * rows, end = min(first + rows, bottom);

  pixel low = FLT_MAX, high = -FLT_MAX;
  for (int row = first; row < end; ++row) {
    // An infinity becomes NaN, which fmin and fmax pass over.
    const pixel value = load(x, row, z), finite = value + 0 * value;
    low = fmin(low, finite);
    high = fmax(high, finite);
  }
  store(x, 2 * band, z, low);
  store(x, 2 * band + 1, z, high);
}
