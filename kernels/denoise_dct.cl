// See ops/smooth/denoise_dct.cpp. `held` has the x, y, width and height of the pixels that the job's patches cover.
// Each buffer has some planes of that size for each slice: `samples` one for each colour, and `rows` one for each
// colour and each frequency along x.

#define BASIS(frequency, place) basis[(frequency)*SIDE + (place)]

typedef union {
  pixel whole;
  float channels[4];
} Channels;

static inline size_t index_in_planes(int4 held, int planes, int plane, int x, int y) {
  return ((get_global_id(2) * planes + plane) * held.w + y) * held.z + x;
}

__kernel void split_channels(IMAGES, int4 held, __global float* restrict samples) {
  const int x = get_global_id(0), y = get_global_id(1);
  if (x >= held.z || y >= held.w || get_global_id(2) >= JOB.depth) return;
  const Channels in = {load(held.x + x, held.y + y, JOB.z + get_global_id(2))};
  for (int colour = 0; colour < COLOURS; ++colour) {
    samples[index_in_planes(held, COLOURS, colour, x, y)] = in.channels[colour];
  }
}

// A work-item takes one frequency along x of the patches that start in one column, and goes down a STRIP of rows.
__kernel void denoise_columns(IMAGES, int4 held, __constant float* basis, float threshold,
                              __global const float* restrict samples, __global float* restrict rows) {
  const uint columns = held.z - SIDE + 1;
  const int x = get_global_id(0) % columns, plane = get_global_id(0) / columns;
  const int first = get_global_id(1) * STRIP, end = min(first + STRIP, held.w);
  if (plane >= COLOURS * SIDE || first >= end || get_global_id(2) >= JOB.depth) return;

  float wave[SIDE], noisy[SIDE], denoised[SIDE];
#pragma unroll
  for (int i = 0; i < SIDE; ++i) {
    wave[i] = BASIS(plane % SIDE, i);
    noisy[i] = denoised[i] = 0;
  }
  const int first_top = max(first - SIDE + 1, 0);
  for (int top = first_top - SIDE + 1; top < end; ++top) {
    __global const float* row =
        samples + index_in_planes(held, COLOURS, plane / SIDE, x, min(top + SIDE - 1, held.w - 1));
    float newest = 0;
#pragma unroll
    for (int i = 0; i < SIDE; ++i) {
      newest += row[i] * wave[i];
      noisy[i] = i + 1 < SIDE ? noisy[(i + 1) % SIDE] : newest;
      denoised[i] = i + 1 < SIDE ? denoised[(i + 1) % SIDE] : 0;
    }
    if (top >= first_top && top + SIDE <= held.w) {
      for (int down = 0; down < SIDE; ++down) {
        float coefficient = 0;
#pragma unroll
        for (int i = 0; i < SIDE; ++i) coefficient += noisy[i] * BASIS(down, i);
        if (fabs(coefficient) < threshold) coefficient = 0;
#pragma unroll
        for (int i = 0; i < SIDE; ++i) denoised[i] += coefficient * BASIS(down, i);
      }
    }
    if (top >= first) rows[index_in_planes(held, COLOURS * SIDE, plane, x, top)] = denoised[0];
  }
}

__kernel void average_patches(IMAGES, int4 held, __constant float* basis, __global const float* restrict rows) {
  const int x = JOB.x + get_global_id(0), y = JOB.y + get_global_id(1), z = JOB.z + get_global_id(2);
  if (!box_holds(JOB, x, y, z)) return;
  // Oclgrind misreads `max` of a vector and a scalar.
  const int2 at = (int2)(x, y) - held.xy, first = max(at - SIDE + 1, (int2)0), last = min(at, held.zw - SIDE);
  Channels out = {load(x, y, z)};
#pragma unroll
  for (int colour = 0; colour < COLOURS; ++colour) {
    float sum = 0;
    for (int across = 0; across < SIDE; ++across) {
      __global const float* row = rows + index_in_planes(held, COLOURS * SIDE, colour * SIDE + across, 0, at.y);
      for (int left = first.x; left <= last.x; ++left) sum += row[left] * BASIS(across, at.x - left);
    }
    out.channels[colour] = sum / ((last.x - first.x + 1) * (last.y - first.y + 1));
  }
  store(x, y, z, out.whole);
}
