// The kernel of ops/artistic/oil_filter.cpp, which explains the constants. Its inputs are the values, their bins and
// the brush. Each work-item makes the histogram of its own disc.

#pragma OPENCL FP_CONTRACT OFF

typedef union {
  pixel whole;
  float channels[CHANNELS];
} Mean;

static inline int whole_root(int square) { return sqrt(square + 0.5f); }

static inline int bin_at(IMAGES, int x, int y, int z, int guide) {
  const pixel1 bins = load1(x, y, z);
#if CHANNELS1 == 1
  return bins;
#else
  const Mean each = {bins};
  return each.channels[guide];
#endif
}

static inline float weight_of(float count, int exponent) {
  const float negligible = 1e-30f;
  float power = exponent == 0 ? 1 / count : 1;
  for (int bits = exponent - 1; bits > 0; bits /= 2, count *= count) {
    if (bits % 2 == 1) power *= count;
  }
  return power > negligible ? power : 0;
}

__kernel void oilify(IMAGES, int bin_count, float factor) {
  const int x = JOB.x + get_global_id(0), y = JOB.y + get_global_id(1), z = JOB.z + get_global_id(2);
  if (!box_holds(JOB, x, y, z)) return;
  const int2 brush = convert_int2(load2(x, y, z));
  const int squared_radius = brush.x, radius = whole_root(squared_radius), exponent = brush.y;

  Mean result;
#pragma unroll
  for (int guide = 0; guide < CHANNELS1; ++guide) {
    ushort counts[MOST_BINS];
    for (int bin = 0; bin < bin_count; ++bin) counts[bin] = 0;
    int samples = 0;
    for (int dy = -radius; dy <= radius; ++dy) {
      const int reach = whole_root(squared_radius - dy * dy);
      for (int dx = -reach; dx <= reach; ++dx) ++counts[bin_at(PASS_IMAGES, x + dx, y + dy, z, guide)];
      samples += 2 * reach + 1;
    }

    const float count_scale = 16.0f / samples;
    pixel sum = 0;
    float total = 0;
    for (int dy = -radius; dy <= radius; ++dy) {
      const int reach = whole_root(squared_radius - dy * dy);
      pixel row_sum = 0;
      float row_total = 0;
      for (int dx = -reach; dx <= reach; ++dx) {
        const float weight = weight_of(counts[bin_at(PASS_IMAGES, x + dx, y + dy, z, guide)] * count_scale, exponent);
        row_sum += load(x + dx, y + dy, z) * weight;
        row_total += weight;
      }
      sum += row_sum;
      total += row_total;
    }
    const Mean mean = {sum / total * factor};
    if (guide == 0) result = mean;
    result.channels[guide] = mean.channels[guide];
  }
  store(x, y, z, result.whole);
}
