// Copies the part of an image that starts at `source` to the job's corner.
__kernel void move(IMAGES, int2 source) {
  const int i = get_global_id(0), j = get_global_id(1), z = JOB.z + get_global_id(2);
  store(JOB.x + i, JOB.y + j, z, load(source.x + i, source.y + j, z));
}
