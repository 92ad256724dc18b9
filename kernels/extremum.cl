// The kernels of ops/rank/table_extremum.cpp and ops/rank/running_extremum.cpp.

static inline pixel extremum_of(int greatest, pixel a, pixel b) { return greatest ? fmax(a, b) : fmin(a, b); }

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
    best = extremum_of(greatest, best, value);
  }
  if (to) {
    to[box_index(made, x, y, z)] = best;
  } else {
    store(made.x + x, made.y + y, made.z + z, best);
  }
}

#define ROW_GROUP 128
#define ROW_ENTRIES 1024

// The extremum of `length` pixels, from four entries of a table for runs of `run` pixels.
static inline pixel widened_entry(int greatest, __local const pixel* first, int run, int length) {
  const int last = length - run;
  return extremum_of(greatest, extremum_of(greatest, first[0], first[min(run, last)]),
                     extremum_of(greatest, first[min(2 * run, last)], first[last]));
}

// The extremum of `side` pixels along x. A group takes a stretch of one row, and keeps its tables in local memory.
__kernel void fold_row(IMAGES, int greatest, Box held, int side) {
  __local pixel tables[2][ROW_ENTRIES];
  const int item = get_local_id(0), y = get_global_id(1), z = get_global_id(2);
  const int stretch = ROW_ENTRIES - side + 1, x = get_group_id(0) * stretch, results = min(stretch, JOB.width - x);

  for (int i = item; i < results + side - 1; i += ROW_GROUP) {
    tables[0][i] = load(held.x + x + i, held.y + y, held.z + z);
  }
  barrier(CLK_LOCAL_MEM_FENCE);
  int run = 1, table = 0;
  for (; 4 * run < side; run *= 4, table = 1 - table) {
    for (int i = item; i < results + side - 4 * run; i += ROW_GROUP) {
      tables[1 - table][i] = widened_entry(greatest, &tables[table][i], run, 4 * run);
    }
    barrier(CLK_LOCAL_MEM_FENCE);
  }
  for (int i = item; i < results; i += ROW_GROUP) {
    store_inside(JOB.x + x + i, JOB.y + y, JOB.z + z, widened_entry(greatest, &tables[table][i], run, side));
  }
}

// The extremum over a line of `side_y` or `side_z` pixels, of which the other is 1. A work-item takes a block of as
// many results. `partial` has room for the job, and keeps what the sweep back from the pivot has found.
__kernel void sweep_block(IMAGES, int greatest, Box held, int side_y, int side_z, __global pixel* restrict partial) {
  const int x = get_global_id(0), y = get_global_id(1) * side_y, z = get_global_id(2) * side_z;
  if (x >= JOB.width || y >= JOB.height || z >= JOB.depth) return;
  const int side = side_y * side_z, dy = side_y > 1, dz = side_z > 1;
  const int results = min(side, dy ? JOB.height - y : JOB.depth - z);
  partial += box_index(JOB, x, y, z);
  const uint step = box_index(JOB, 0, dy, dz);

  pixel best = (pixel)(NAN);
  for (int i = side - 1; i >= 0; --i) {
    best = extremum_of(greatest, best, load(held.x + x, held.y + y + dy * i, held.z + z + dz * i));
    if (i < results) partial[i * step] = best;
  }
  best = (pixel)(NAN);
  for (int i = 0; i < results; ++i) {
    const int ahead = i + side - 1;
    best = extremum_of(greatest, best, load(held.x + x, held.y + y + dy * ahead, held.z + z + dz * ahead));
    // Which of 0 and -0 wins depends on where the job starts. Adding 0 turns both into 0.
    store_inside(JOB.x + x, JOB.y + y + dy * i, JOB.z + z + dz * i,
                 extremum_of(greatest, best, partial[i * step]) + 0.0f);
  }
}
