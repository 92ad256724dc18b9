// Resizes along rows or along columns. The output that lies i pixels past `corner` is made of taps[i].count pixels, from
// the one that lies taps[i].first past it, with the weights that start at i * stride.

// The AxisWeights::Taps of ops/resample/axis_weights.hpp.
typedef struct {
  int first, count, lobe_start, lobe_end;
} Taps;

__kernel void resize(IMAGES, __global const Taps* restrict taps, __global const float* restrict weights, int stride,
                     int corner, int along_rows) {
  const int x = JOB.x + get_global_id(0), y = JOB.y + get_global_id(1), z = JOB.z + get_global_id(2);
  if (x >= JOB.x + JOB.width || y >= JOB.y + JOB.height) return;
  const int i = (along_rows ? x : y) - corner;
  const Taps read = taps[i];
  const int first = corner + read.first;
#if NEAREST
  store(x, y, z, load(along_rows ? first : x, along_rows ? y : first, z));
#else
  weights += (size_t)i * stride;
  // A step of 1 along the axis, so that the loops need not choose one.
  const int dx = along_rows, dy = 1 - along_rows, x0 = along_rows ? first : x, y0 = along_rows ? y : first;
  pixel sum = 0.0f, least = INFINITY, most = -INFINITY;
  for (int k = 0; k < read.lobe_start; ++k) sum += load(x0 + k * dx, y0 + k * dy, z) * weights[k];
  for (int k = read.lobe_start; k < read.lobe_end; ++k) {
    const pixel value = load(x0 + k * dx, y0 + k * dy, z);
    sum += value * weights[k];
    least = fmin(least, value);
    most = fmax(most, value);
  }
  for (int k = read.lobe_end; k < read.count; ++k) sum += load(x0 + k * dx, y0 + k * dy, z) * weights[k];
  // Unlike clamp(), the comparisons keep a sum that is not a number.
  if (read.lobe_start < read.lobe_end) sum = sum < least ? least : sum > most ? most : sum;
  store(x, y, z, sum);
#endif
}
