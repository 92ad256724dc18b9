// Copies floats that the device has computed into the constants of another kernel, from the index `first` on.
__kernel void set_constants(__global float* constants, int first, __global const float* computed, int count) {
  const int i = get_global_id(0);
  if (i < count && get_global_id(1) == 0) constants[first + i] = computed[i];
}
