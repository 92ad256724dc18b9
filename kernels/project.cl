enum Projection { MAX, MIN, MEAN, SUM };

// Combines each `group` of neighbours along `axis` (0 to 2 for x to z), where the input runs from `start` to `end`.
__kernel void project(IMAGES, int axis, int mode, int start, int end, int group, float divisor) {
  const int3 place = (int3)(get_global_id(0), get_global_id(1), get_global_id(2));
  if (place.x >= JOB.width || place.y >= JOB.height || place.z >= JOB.depth) return;
  const int3 at = (int3)(JOB.x, JOB.y, JOB.z) + place;
  const int3 along = (int3)(axis == 0, axis == 1, axis == 2);
  const int index = at.x * along.x + at.y * along.y + at.z * along.z;
  const int first = start + (index - start) * group;

  int3 from = at + (first - index) * along;
  pixel folded = load(from.x, from.y, from.z);
  for (int left = min(group, end - first) - 1; left > 0; --left) {
    from += along;
    const pixel next = load(from.x, from.y, from.z);
    folded = mode == MAX ? fmax(folded, next) : mode == MIN ? fmin(folded, next) : folded + next;
  }
  store(at.x, at.y, at.z, folded / divisor);
}
