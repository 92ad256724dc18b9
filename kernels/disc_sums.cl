// See ops/defocus/disc_sums.hpp. `held` has the x, y, width and height of the input that the job needs. One launch
// serves a `batch` of the job's rows, from `first` on. For each of them, `sums` has a row for each distance.
//
// Each loop has the same length in every work-item, and skips what the job does not hold.

#define SUM(distance, column) sums[(size_t)(distance)*held.z + (column)]
#define HOLDS_COLUMN(column) ((uint)(column) < (uint)held.z)
#define HOLDS_ROW(row) ((uint)((row)-held.y) < (uint)held.w)

static inline bool is_in_batch(IMAGES, int first, int batch) {
  return get_global_id(1) < batch && first + get_global_id(1) < JOB.height && get_global_id(2) < JOB.depth;
}

static inline size_t start_of_sums(int4 held, int batch, int widest) {
  return (get_global_id(2) * batch + get_global_id(1)) * (widest + 1) * held.z;
}

// The square root, rounded down, even where a device's own is inexact.
static inline int whole_root(int square) {
  const int nearest = sqrt((float)square) + 0.5f;
  return nearest * nearest > square ? nearest - 1 : nearest;
}

__kernel void sum_disc_columns(IMAGES, int4 held, int first, int batch, int widest, __global pixel* restrict sums,
                               __global const int* restrict half_chords, int reach) {
  const int column = get_global_id(0), x = held.x + column;
  const int y = JOB.y + first + get_global_id(1), z = JOB.z + get_global_id(2);
  if (column >= held.z || !is_in_batch(PASS_IMAGES, first, batch)) return;
  sums += start_of_sums(held, batch, widest);
  pixel sum = 0;

#if HAS_RADII
  for (int distance = 0; distance <= widest; ++distance) SUM(distance, column) = 0;
  for (int dy = -reach; dy <= reach; ++dy) {
    if (!HOLDS_ROW(y + dy)) continue;
    const int rest = convert_int_sat(load1(x, y + dy, z)) - dy * dy;
    if (rest >= 0) SUM(min(whole_root(rest), widest), column) += load(x, y + dy, z);
  }
  for (int distance = widest; distance >= 0; --distance) {
    sum += SUM(distance, column);
    SUM(distance, column) = sum;
  }
#else
  int dy = 0;
  for (int distance = widest; distance >= 0; --distance) {
    for (; dy <= half_chords[distance]; ++dy) {
      if (HOLDS_ROW(y - dy)) sum += load(x, y - dy, z);
      if (dy > 0 && HOLDS_ROW(y + dy)) sum += load(x, y + dy, z);
    }
    SUM(distance, column) = sum;
  }
#endif
}

__kernel void sum_disc_rows(IMAGES, int4 held, int first, int batch, int widest, __global const pixel* restrict sums) {
  if (get_global_id(0) >= JOB.width || !is_in_batch(PASS_IMAGES, first, batch)) return;
  sums += start_of_sums(held, batch, widest);
  const int x = JOB.x + get_global_id(0), column = x - held.x;
  pixel sum = 0;
  for (int distance = 0; distance <= widest; ++distance) {
    if (HOLDS_COLUMN(column - distance)) sum += SUM(distance, column - distance);
    if (distance > 0 && HOLDS_COLUMN(column + distance)) sum += SUM(distance, column + distance);
  }
  store(x, JOB.y + first + get_global_id(1), JOB.z + get_global_id(2), sum);
}
