// Moves, mirrors and turns an image. The pixel that lies i columns and j rows past the job's corner is the input's at
// start + i across + j down.
__kernel void move(IMAGES, int2 start, int2 across, int2 down) {
  const int i = get_global_id(0), j = get_global_id(1), z = JOB.z + get_global_id(2);
  const int2 source = start + i * across + j * down;
  store(JOB.x + i, JOB.y + j, z, load(source.x, source.y, z));
}
