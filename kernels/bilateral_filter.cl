// See ops/blur/bilateral_filter.cpp.

static inline float squared_distance(pixel a, pixel b) {
  const pixel difference = a - b;
  float sum = 0;
  for (int c = 0; c < COLOURS; ++c) sum += ((const float*)&difference)[c] * ((const float*)&difference)[c];
  return sum;
}

__kernel void bilateral_filter(IMAGES, int reach, float space_falloff, float value_falloff) {
  const int x = JOB.x + get_global_id(0), y = JOB.y + get_global_id(1), z = JOB.z + get_global_id(2);
  if (x >= JOB.x + JOB.width || y >= JOB.y + JOB.height) return;
  const pixel centre = load(x, y, z);
  pixel whole = 0;
  float whole_weight = 0;
  for (int dy = -reach; dy <= reach; ++dy) {
    pixel row = 0;
    float row_weight = 0;
    for (int dx = -reach; dx <= reach; ++dx) {
      const pixel value = load(x + dx, y + dy, z);
      const float weight = exp2(-space_falloff * (dx * dx + dy * dy) - value_falloff * squared_distance(value, centre));
      row += weight * value;
      row_weight += weight;
    }
    whole += row;
    whole_weight += row_weight;
  }
  store(x, y, z, whole / whole_weight);
}
