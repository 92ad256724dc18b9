// Makes a row of at most four pixels from numbers that the host has found.
__kernel void store_values(IMAGES, float4 values) {
  const int x = get_global_id(0), y = get_global_id(1);
  const float all[] = {values.s0, values.s1, values.s2, values.s3};
  if (x < JOB.width) store(x, y, 0, all[x]);
}
