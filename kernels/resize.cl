// Resizes along rows or along columns. The output that lies i pixels past `corner` sums taps[i].y pixels, from the one
// that lies taps[i].x past it, with the weights that start at i * stride.
__kernel void resize(IMAGES, __global const int2* restrict taps, __global const float* restrict weights, int stride,
                     int corner, int along_rows) {
  const int x = JOB.x + get_global_id(0), y = JOB.y + get_global_id(1), z = JOB.z + get_global_id(2);
  if (x >= JOB.x + JOB.width || y >= JOB.y + JOB.height) return;
  const int i = (along_rows ? x : y) - corner;
  const int first = corner + taps[i].x, count = taps[i].y;
  weights += (size_t)i * stride;
  pixel sum = 0.0f;
  for (int k = 0; k < count; ++k) sum += load(along_rows ? first + k : x, along_rows ? y : first + k, z) * weights[k];
  store(x, y, z, sum);
}
