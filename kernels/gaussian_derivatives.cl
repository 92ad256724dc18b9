// The passes of ops/derivative/passes.hpp. `order` is that of the derivative. `weights` holds, for each distance from the
// middle, the weight of a Gaussian in x and that of its derivative in y.
//
// RUN         the neighbouring pixels along y or z that a work-item filters
// DIMENSIONS  for a PlanePass: it is 3 if input 1 holds the derivative along z, and else 2

// The results must not depend on what a driver chooses to fuse.
#pragma OPENCL FP_CONTRACT OFF

#define UNROLLED _Pragma("unroll")

typedef __global const float2* Weights;

// What the weight of a derivative multiplies, given the samples at one distance after and before the middle.
static inline pixel folded(int order, pixel after, pixel before) {
  return fma((pixel)(order == 1 ? -1.0f : 1.0f), before, after);
}

static inline pixel load_input(IMAGES, int input, int3 at) {
#if defined(DIMENSIONS) && DIMENSIONS == 3
  if (input == 1) return load1(at.x, at.y, at.z);
#endif
  return load(at.x, at.y, at.z);
}

// Applies both filters to RUN pixels from `first` on, which lie `step` apart. Two windows slide outward from the run,
// one to each side, so each sample is loaded once.
static inline void filter_run(IMAGES, int input, int3 first, int3 step, int order, Weights weights, int radius,
                              pixel* smoothed, pixel* derived) {
  pixel before[RUN], after[RUN];
  UNROLLED for (int j = 0; j < RUN; ++j) {
    before[j] = after[j] = load_input(PASS_IMAGES, input, first + j * step);
    smoothed[j] = before[j] * weights[0].x;
    derived[j] = before[j] * weights[0].y;
  }
  for (int k = 1; k <= radius; ++k) {
    UNROLLED for (int j = 0; j < RUN - 1; ++j) {
      before[RUN - 1 - j] = before[RUN - 2 - j];
      after[j] = after[j + 1];
    }
    before[0] = load_input(PASS_IMAGES, input, first - k * step);
    after[RUN - 1] = load_input(PASS_IMAGES, input, first + (RUN - 1 + k) * step);
    const float2 weight = weights[k];
    UNROLLED for (int j = 0; j < RUN; ++j) {
      smoothed[j] = fma(after[j] + before[j], (pixel)weight.x, smoothed[j]);
      derived[j] = fma(folded(order, after[j], before[j]), (pixel)weight.y, derived[j]);
    }
  }
}

#ifndef DIMENSIONS

__kernel void derive_slices(IMAGES, int order, Weights restrict weights, int radius) {
  const int3 at = (int3)(JOB.x + get_global_id(0), JOB.y + get_global_id(1), JOB.z + get_global_id(2) * RUN);
  if (!box_holds(JOB, at.x, at.y, at.z)) return;
  pixel smoothed[RUN], derived[RUN];
  filter_run(PASS_IMAGES, 0, at, (int3)(0, 0, 1), order, weights, radius, smoothed, derived);
  UNROLLED for (int j = 0; j < RUN; ++j) {
    store(at.x, at.y, at.z + j, smoothed[j]);
    store1(at.x, at.y, at.z + j, derived[j]);
  }
}

#else

// `between` holds the job's rows after the filters along y, with a margin on each side for those along x. Each row is
// there once for the derivative along each axis.
static inline size_t row_between(Box job, int margin, int row, int slice, int axis) {
  return (((size_t)slice * job.height + row) * DIMENSIONS + axis) * (job.width + 2 * margin);
}

__kernel void derive_columns(IMAGES, int order, Weights restrict weights, int radius, int margin,
                             __global pixel* restrict between) {
  const int column = get_global_id(0), top = get_global_id(1) * RUN, slice = get_global_id(2);
  if (column >= JOB.width + 2 * margin || top >= JOB.height || slice >= JOB.depth) return;
  const int3 at = (int3)(JOB.x - margin + column, JOB.y + top, JOB.z + slice);
  UNROLLED for (int input = 0; input < DIMENSIONS - 1; ++input) {
    pixel smoothed[RUN], derived[RUN];
    filter_run(PASS_IMAGES, input, at, (int3)(0, 1, 0), order, weights, radius, smoothed, derived);
    UNROLLED for (int j = 0; j < RUN; ++j) {
      if (top + j >= JOB.height) continue;
      between[row_between(JOB, margin, top + j, slice, input == 0 ? 0 : 2) + column] = smoothed[j];
      if (input == 0) between[row_between(JOB, margin, top + j, slice, 1) + column] = derived[j];
    }
  }
}

__kernel void derive_rows(IMAGES, int order, Weights restrict weights, int radius,
                          __global const pixel* restrict between) {
  const int column = get_global_id(0), row = get_global_id(1), slice = get_global_id(2);
  if (column >= JOB.width || row >= JOB.height || slice >= JOB.depth) return;
  __global const pixel* middles[DIMENSIONS];
  pixel derivatives[DIMENSIONS];
  UNROLLED for (int axis = 0; axis < DIMENSIONS; ++axis) {
    middles[axis] = between + row_between(JOB, radius, row, slice, axis) + radius + column;
    derivatives[axis] = *middles[axis] * (axis == 0 ? weights[0].y : weights[0].x);
  }
  for (int k = 1; k <= radius; ++k) {
    const float2 weight = weights[k];
    UNROLLED for (int axis = 0; axis < DIMENSIONS; ++axis) {
      const pixel after = middles[axis][k], before = middles[axis][-k];
      derivatives[axis] = axis == 0 ? fma(folded(order, after, before), (pixel)weight.y, derivatives[axis])
                                    : fma(after + before, (pixel)weight.x, derivatives[axis]);
    }
  }
  pixel sum = 0.0f;
  UNROLLED for (int axis = 0; axis < DIMENSIONS; ++axis) {
    sum += order == 1 ? derivatives[axis] * derivatives[axis] : derivatives[axis];
  }
  store(JOB.x + column, JOB.y + row, JOB.z + slice, order == 1 ? sqrt(sum) : sum);
}

#endif
