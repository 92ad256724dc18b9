// Runs fused point ops. A work-item computes ROWS pixels of a column.
//
// Past the job's last row that row repeats. Without a branch between them, all the loads can be under way at once.
__kernel void point_program(IMAGES) {
  const int x = JOB.x + get_global_id(0), top = JOB.y + get_global_id(1) * ROWS, z = JOB.z + get_global_id(2);
  if (!box_holds(JOB, x, top, z)) return;
#pragma unroll
  for (int i = 0; i < ROWS; ++i) compute_pixel(PASS_IMAGES, x, min(top + i, JOB.y + JOB.height - 1), z);
}
