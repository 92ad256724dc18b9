// Finds the gain that keeps a mip level's alpha coverage, as `best_gain` in ops/resample/alpha_coverage.cpp does.
// Input 0 counts the pixels at each of `steps` + 1 alphas, and input 1 has how many should pass, in steps.

static inline float threshold_between(float failing, float passing, float cutoff) {
  const float room = (passing - failing) / 2, margin = 1 / (255 * cutoff);
  const float highest = passing - min(room, passing * margin);
  return min(max(cutoff, failing + min(room, failing * margin)), highest);
}

// A work-item takes one slice.
__kernel void coverage_gain(IMAGES, int steps, float cutoff) {
  const int z = JOB.z + get_global_id(0);
  if (z >= JOB.z + JOB.depth || get_global_id(1) > 0) return;
  const long wanted = (long)load1(0, 0, z).y + (long)load1(0, 1, z).y;

  long passing = 0, best_miss = LONG_MAX;
  float least_passing = 2, best_threshold = cutoff;
  for (int step = steps; step >= 0; --step) {
    const long count = (long)load(step, 0, z) + (long)load(step, 1, z);
    if (count == 0 && step > 0) continue;
    const float alpha = (float)step / steps, threshold = threshold_between(alpha, least_passing, cutoff);
    const long miss = abs(passing * steps - wanted);
    if (miss < best_miss || (miss == best_miss && fabs(threshold - cutoff) < fabs(best_threshold - cutoff))) {
      best_miss = miss;
      best_threshold = threshold;
    }
    passing += count;
    least_passing = alpha;
  }
  store(0, 0, z, cutoff / best_threshold);
}
