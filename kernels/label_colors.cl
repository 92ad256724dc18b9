// Gives each label its colour, by the same integer arithmetic as ops/label/label_colors.cpp, which explains it.

static inline int spread(uint label, uint factor, int count) { return mul_hi(label * factor, (uint)count); }

__kernel void label_colors(IMAGES, uint4 factors, int darkest, int palest, float4 background) {
  const int x = JOB.x + get_global_id(0), y = JOB.y + get_global_id(1), z = JOB.z + get_global_id(2);
  const uint label = as_uint(load(x, y, z));
  const int hue = spread(label, factors.x, 6 * 256), high = 255 - spread(label, factors.y, 256 - darkest);
  const int low = high * spread(label, factors.z, palest) / 256;
  const int3 phase = (hue + (int3)(5, 3, 1) * 256) % (6 * 256);
  const int3 bytes = high - (high - low) * clamp(min(phase, 4 * 256 - phase), (int3)0, (int3)256) / 256;
  const float4 colour = label == 0 ? background : (float4)(convert_float3(bytes) * (1.0f / 255), 1.0f);
#if OUT_CHANNELS == 4
  store(x, y, z, colour);
#else
  store(x, y, z, colour.xyz);
#endif
}
