// The spectra of a kernel's slices, and then those of its support. It follows fft.cl. `size` holds the kernel's sides.

static inline float weight_at(__global const float* weights, int4 size, float support, int x, int y, int z) {
  if (x >= size.x || y >= size.y) return 0.0f;
  const float weight = weights[(z % size.z * size.y + y) * size.x + x];
  return z >= size.z && weight != 0.0f ? support : weight;
}

// Only the strips that hold weights are launched.
__kernel GROUPED void spectrum_columns(IMAGES, __global const float* weights, int4 size, float support,
                                       Rotations restrict rotations, __global float2* windows) {
  __local float2 strip[HEIGHT * COLUMN_PITCH];
  const uint left = get_group_id(0) * COLUMNS, z = get_group_id(1);
  FOR_GROUP(i, COLUMNS * HEIGHT) {
    const uint x = i % COLUMNS, y = i / COLUMNS;
    const float2 folded = (float2)(weight_at(weights, size, support, left + x, y, z),
                                   weight_at(weights, size, support, left + x, y + HEIGHT, z));
    strip[y * COLUMN_PITCH + x] = times(folded, TWIST(rotations)[y]);
  }
  transform_columns(strip, rotations, false);
  write_columns(strip, windows + (size_t)z * WINDOW_POINTS + left * HEIGHT);
}

__kernel GROUPED void spectrum_rows(IMAGES, __global const float2* windows, int4 size, Rotations restrict rotations) {
  __local float2 strip[WIDTH * ROW_PITCH];
  const uint top = get_group_id(0) * ROWS, z = get_group_id(1);
  __global const float2* from = windows + (size_t)z * WINDOW_POINTS + top;
  FOR_GROUP(i, ROWS * WIDTH) strip[i] = i / ROWS < size.x ? from[i / ROWS * HEIGHT + i % ROWS] : (float2)0.0f;
  transform_rows(strip, rotations, false);
  FOR_GROUP(i, ROWS * WIDTH) {
    const int2 at = place_in_spectrum(i / ROWS, top + i % ROWS);
    store(at.x, at.y, z, strip[i].x);
    store(at.x + GRANULE, at.y, z, strip[i].y);
  }
}
