// Nothing but multiply-adds, to measure how fast a device computes. They form four independent chains, so that one
// need not wait for the one before it. The program is tiny, because a user waits while it is built.

__kernel void multiply_adds(__global float* out, int rounds) {
  const size_t item = get_global_id(1) * get_global_size(0) + get_global_id(0);
  float4 v = (float)item + (float4)(0, 1, 2, 3);
#pragma unroll 16
  for (int i = 0; i < rounds; ++i) v = v * 0.5f + 0.5f;
  out[item] = v.x + v.y + v.z + v.w;
}
