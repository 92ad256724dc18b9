// See BlockPainter in ops/blur/pixelize.cpp.

// The job starts `phase` columns into `first_block`. Each of its rows has its block, and the start and end of the shape.
__kernel void paint_blocks(IMAGES, int first_block, uint phase, uint block_width, __global const int* rows,
                           float4 background) {
  const uint x = get_global_id(0), y = get_global_id(1), z = JOB.z + get_global_id(2);
  if (x >= JOB.width || y >= JOB.height) return;
  const int3 row = vload3(y, rows);
  const uint block = (phase + x) / block_width, column = phase + x - block * block_width;
  const bool inside = column >= row.y && column < row.z;
  store(JOB.x + x, JOB.y + y, z, inside ? load(first_block + block, row.x, z) : *(const pixel*)&background);
}
