// Copies each layer from a slice of one of SOURCES inputs, of which there are up to six. A layer's corner has the x, y
// and z of that slice's first pixel, and the number of the input.

pixel load_from(IMAGES, int input, int x, int y, int z) {
#if SOURCES > 1
  if (input == 1) return load1(x, y, z);
#endif
#if SOURCES > 2
  if (input == 2) return load2(x, y, z);
#endif
#if SOURCES > 3
  if (input == 3) return load3(x, y, z);
#endif
#if SOURCES > 4
  if (input == 4) return load4(x, y, z);
#endif
#if SOURCES > 5
  if (input == 5) return load5(x, y, z);
#endif
  return load(x, y, z);
}

__kernel void gather_layers(IMAGES, __global const int4* corners) {
  const int x = JOB.x + get_global_id(0), y = JOB.y + get_global_id(1), z = JOB.z + get_global_id(2);
  if (!box_holds(JOB, x, y, z)) return;
  const int4 from = corners[z];
  store_inside(x, y, z, load_from(PASS_IMAGES, from.w, from.x + x, from.y + y, from.z));
}
