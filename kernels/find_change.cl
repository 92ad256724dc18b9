// Sets the flag to `mark` if two buffers differ in any bit. The work-items take turns through the words.
__kernel void find_change(IMAGES, __global const uint* before, __global const uint* after, long words,
                          volatile __global uint* flag, uint mark) {
  const long items = get_global_size(0) * get_global_size(1);
  uint changed = 0;
  for (long i = get_global_id(1) * get_global_size(0) + get_global_id(0); i < words; i += items) {
    changed |= before[i] ^ after[i];
  }
  if (changed != 0) atomic_xchg(flag, mark);
}
