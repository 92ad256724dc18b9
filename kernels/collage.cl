// Copies one or two pictures onto a background, which is the only pixel of the last input. A box is the x, y, width and
// height of what a picture covers, and its shift leads from there to the picture's own coordinates.

bool covers(int4 box, int x, int y) { return x >= box.x && y >= box.y && x - box.x < box.z && y - box.y < box.w; }

__kernel void collage(IMAGES, int4 box, int4 shift, int4 box1, int4 shift1) {
  const int x = JOB.x + get_global_id(0), y = JOB.y + get_global_id(1), z = JOB.z + get_global_id(2);
#if PICTURES == 1
  pixel value = load1(0, 0, 0);
#else
  pixel value = load2(0, 0, 0);
  if (covers(box1, x, y)) value = load1(x + shift1.x, y + shift1.y, z + shift1.z);
#endif
  if (covers(box, x, y)) value = load(x + shift.x, y + shift.y, z + shift.z);
  store(x, y, z, value);
}
