// See ops/edge/convolution_matrix.cpp.

typedef struct {
  int dx, dy;
  float weight;
} Cell;

#define CHANNEL(value, c) ((float*)&(value))[c]

__kernel void convolution_matrix(IMAGES, __global const Cell* cells, int count, float magnitude, float offset,
                                 int changed, int by_alpha) {
  const int x = JOB.x + get_global_id(0), y = JOB.y + get_global_id(1), z = JOB.z + get_global_id(2);
  if (x >= JOB.x + JOB.width || y >= JOB.y + JOB.height) return;
  pixel sum = 0;
  float alpha_sum = 0, coverage = 0;
  for (int k = 0; k < count; ++k) {
    pixel value = load(x + cells[k].dx, y + cells[k].dy, z);
    const float weight = cells[k].weight * (by_alpha ? CHANNEL(value, CHANNELS - 1) : 1);
    alpha_sum += weight;
    coverage += fabs(weight);
    sum += weight * value;
  }
  if (by_alpha) {
    sum = coverage > 0 ? sum / coverage * magnitude : (pixel)(0);
    CHANNEL(sum, CHANNELS - 1) = alpha_sum;
  }
  pixel result = load(x, y, z);
  for (int c = 0; c < CHANNELS; ++c) {
    if (changed >> c & 1) CHANNEL(result, c) = CHANNEL(sum, c) + offset;
  }
  store(x, y, z, result);
}
