// Samples an image at the places of a FixedPointMap, which ops/regrid/fixed_point_map.hpp explains. TAPS is 1, 2 or 4,
// for the nearest, linear and cubic samplers. A work-item makes ROWS voxels that lie below each other.

#if TAPS == 1

// The nearest voxel is copied, with no arithmetic that could change its bits.
static inline pixel sampled(IMAGES, int3 at, float3 past, bool mixes_slices) { return load(at.x, at.y, at.z); }

#elif TAPS == 2

// A place on a voxel gives that voxel, even if its neighbour is NaN.
static inline pixel between(pixel first, pixel second, float fraction) {
  return fraction == 0 ? first : fma(second, (pixel)fraction, first * (1 - fraction));
}

static inline pixel in_slice(IMAGES, int x, int y, int z, float3 past) {
  return between(between(load(x, y, z), load(x + 1, y, z), past.x),
                 between(load(x, y + 1, z), load(x + 1, y + 1, z), past.x), past.y);
}

static inline pixel sampled(IMAGES, int3 at, float3 past, bool mixes_slices) {
  const pixel front = in_slice(PASS_IMAGES, at.x, at.y, at.z, past);
  return mixes_slices ? between(front, in_slice(PASS_IMAGES, at.x, at.y, at.z + 1, past), past.z) : front;
}

#else

// The weights of a cubic B-spline's coefficients from -1 to 2, for a place `t` past coefficient 0.
static inline float4 spline_weights(float t) {
  const float2 distance = (float2)(t, 1 - t), squared = distance * distance;
  const float2 inner = fma(squared, fma(distance, (float2)0.5f, (float2)-1.0f), (float2)(2.0f / 3));
  const float2 outer = squared * distance * (1.0f / 6);
  return (float4)(outer.y, inner.x, inner.y, outer.x);
}

static inline pixel blend(pixel a, pixel b, pixel c, pixel d, float4 weights) {
  return fma(d, (pixel)weights.w, fma(c, (pixel)weights.z, fma(b, (pixel)weights.y, a * weights.x)));
}

static inline pixel in_row(IMAGES, int x, int y, int z, float4 across) {
  return blend(load(x - 1, y, z), load(x, y, z), load(x + 1, y, z), load(x + 2, y, z), across);
}

static inline pixel in_slice(IMAGES, int x, int y, int z, float4 across, float4 down) {
  return blend(in_row(PASS_IMAGES, x, y - 1, z, across), in_row(PASS_IMAGES, x, y, z, across),
               in_row(PASS_IMAGES, x, y + 1, z, across), in_row(PASS_IMAGES, x, y + 2, z, across), down);
}

static inline pixel sampled(IMAGES, int3 at, float3 past, bool mixes_slices) {
  const float4 across = spline_weights(past.x), down = spline_weights(past.y);
  float4 back = mixes_slices ? spline_weights(past.z) : 1.0f;
  const int first = mixes_slices ? at.z - 1 : at.z, last = mixes_slices ? at.z + 2 : at.z;
  pixel sum = 0.0f;
  for (int z = first; z <= last; ++z, back = back.yzwx) {
    sum = fma(in_slice(PASS_IMAGES, at.x, at.y, z, across, down), (pixel)back.x, sum);
  }
  return sum;
}

#endif

// `start` is the place of the job's first voxel, and `corner` is the voxel of the input from which places count.
__kernel void interpolate(IMAGES, long4 start, long4 across, long4 down, long4 back, long4 least, long4 span,
                          int4 corner, int fraction_bits, int mixes_slices) {
  const uint i = get_global_id(0), j = get_global_id(1) * ROWS, k = get_global_id(2);
  if (i >= JOB.width || j >= JOB.height || k >= JOB.depth) return;
  long3 place = start.xyz + across.xyz * (long)i + down.xyz * (long)j + back.xyz * (long)k;

  for (int row = 0; row < ROWS; ++row, place += down.xyz) {
    pixel value = 0.0f;
    if (all(as_ulong3(place - least.xyz) <= as_ulong3(span.xyz))) {
      const int3 at = corner.xyz + convert_int3(place >> fraction_bits);
      const float3 past = convert_float3(convert_int3((place >> (fraction_bits - 24)) & 0xffffffL)) * 0x1p-24f;
      value = sampled(PASS_IMAGES, at, past, mixes_slices);
    }
    store(JOB.x + i, JOB.y + j + row, JOB.z + k, value);
  }
}
