// One pass of ops/rank/extremum.cpp.

// The extremum of some points of a table, or of the input if that is null, and of `merged` if there is one. It goes to
// `to`, or to the output if that is null. All are aligned at their corners.
__kernel void fold(IMAGES, int greatest, __global const pixel* table, Box held, __global const int* points, int count,
                   __global const pixel* merged, __global pixel* to, Box made) {
  const int x = get_global_id(0), y = get_global_id(1), z = get_global_id(2);
  if (x >= made.width || y >= made.height || z >= made.depth) return;
  pixel best = merged ? merged[box_index(made, x, y, z)] : (pixel)(NAN);
  for (int k = 0; k < count; ++k) {
    const int3 at = (int3)(x, y, z) + vload3(k, points);
    const pixel value =
        table ? table[box_index(held, at.x, at.y, at.z)] : load(held.x + at.x, held.y + at.y, held.z + at.z);
    best = greatest ? fmax(best, value) : fmin(best, value);
  }
  if (to) {
    to[box_index(made, x, y, z)] = best;
  } else {
    store(made.x + x, made.y + y, made.z + z, best);
  }
}
