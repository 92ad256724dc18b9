// Runs a block formula, with a work-item for each block: see engine/shapes/block.cpp. The bodies of the formula's two
// functions follow this file.

#define SIDE 4
#define window0(index, dy, dz) held[index]

static inline float4 prepared(float p0, float p1, float p2, float p3, __global const float* restrict k);
static inline float4 encoded(const float4* held, __global const float* restrict k);

// `image` holds the x, y, width and height of the input's bounds.
__kernel void encode_blocks(IMAGES, int4 image, __global const float* restrict k) {
  const int x = JOB.x + get_global_id(0), y = JOB.y + get_global_id(1), z = JOB.z + get_global_id(2);
  if (!box_holds(JOB, x, y, z)) return;

  const int columns = min(image.s2 - x * SIDE, SIDE), rows = min(image.s3 - y * SIDE, SIDE);
  float4 held[SIDE * SIDE];
  for (int i = 0; i < SIDE * SIDE; ++i) {
    const int column = i % SIDE % columns, row = i / SIDE % rows;
    const float4 in = rgba0(load(image.s0 + x * SIDE + column, image.s1 + y * SIDE + row, z));
    held[i] = prepared(in.s0, in.s1, in.s2, in.s3, k);
  }
  store_inside(x, y, z, encoded(held, k).STORED);
}
