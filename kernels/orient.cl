// Mirrors and turns an image: the result's pixel (x, y) is the input's at corner + x across + y down.
__kernel void orient(IMAGES, int2 corner, int2 across, int2 down) {
  const int x = JOB.x + (int)get_global_id(0);
  const int y = JOB.y + (int)get_global_id(1);
  const int z = JOB.z + (int)get_global_id(2);
  const int2 source = corner + x * across + y * down;
  store(x, y, z, load(source.x, source.y, z));
}
