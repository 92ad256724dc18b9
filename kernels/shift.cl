// `distances` has one for each row of the job if `slides_rows`, and otherwise for each column.
__kernel void shift_lines(IMAGES, __global const int* restrict distances, int slides_rows) {
  const int column = get_global_id(0), row = get_global_id(1);
  if (column >= JOB.width || row >= JOB.height) return;
  const int x = JOB.x + column, y = JOB.y + row, z = JOB.z + get_global_id(2);
  const int2 move = slides_rows ? (int2)(distances[row], 0) : (int2)(0, distances[column]);
  store(x, y, z, load(x + move.x, y + move.y, z));
}
