// The kernel of ops/artistic/deriche_derivative.hpp. A work-item goes along one line, and back.

#pragma OPENCL FP_CONTRACT OFF

typedef struct {
  float pole[2], gain[2];
} Wave;

typedef struct {
  Wave waves[2];
  float middle, greatest_drop, least_drop;
} Filter;

typedef struct {
  pixel real[2], imaginary[2], before;
} State;

static inline State state_at(pixel end) {
  const State state = {{(pixel)0, (pixel)0}, {(pixel)0, (pixel)0}, end};
  return state;
}

// Returns the weighted sum of how much brighter the pixels before this one are.
static inline pixel step_to(pixel here, State* state, Filter filter) {
  const pixel exact_drop = state->before - here;
  const pixel drop = (fabs(exact_drop) < filter.greatest_drop ? exact_drop : (pixel)0) + filter.least_drop;
#pragma unroll
  for (int i = 0; i < 2; ++i) {
    const Wave wave = filter.waves[i];
    const pixel real = state->real[i], imaginary = state->imaginary[i];
    state->real[i] = real * wave.pole[0] + (drop * wave.gain[0] - imaginary * wave.pole[1]);
    state->imaginary[i] = imaginary * wave.pole[0] + (drop * wave.gain[1] + real * wave.pole[1]);
  }
  state->before = here;
  return state->real[0] + state->real[1];
}

// `forward` holds the sums of the way there, with those of neighbouring lines side by side.
__kernel void deriche_derivative(IMAGES, Filter filter, int axis, __global pixel* restrict forward) {
  const int line = get_global_id(0), slice = get_global_id(2), dx = axis == 0, dy = axis == 1;
  const int length = dx ? JOB.width : JOB.height, lines = dx ? JOB.height : JOB.width;
  if (line >= lines || get_global_id(1) > 0 || slice >= JOB.depth) return;
  const int x = JOB.x + line * dy, y = JOB.y + line * dx, z = JOB.z + slice;
  forward += (size_t)slice * lines * length + line;

  State state = state_at(load(x, y, z));
#pragma unroll 4
  for (int i = 0; i < length; ++i) {
    const pixel here = load(x + i * dx, y + i * dy, z);
    forward[(size_t)i * lines] = here * filter.middle + step_to(here, &state, filter);
  }
  state = state_at(state.before);
#pragma unroll 4
  for (int i = length - 1; i >= 0; --i) {
    const pixel backward = step_to(load(x + i * dx, y + i * dy, z), &state, filter);
    store_inside(x + i * dx, y + i * dy, z, forward[(size_t)i * lines] - backward);
  }
}
