// See ops/blur/bilateral_filter.cpp. Each multiply-add is an fma(), so that all the pixels of a work-item round alike.

// Some neighbours times their weights, and the sum of those weights.
typedef struct {
  pixel values;
  float weight;
} Sum;

static inline Sum joined(Sum a, Sum b) { return (Sum){a.values + b.values, a.weight + b.weight}; }

static inline float power_of_two(float exponent) {
#ifdef NVIDIA_COMPILER_
  // It is as accurate as exp2(), which takes three more instructions to keep subnormal results.
  float power;
  asm("ex2.approx.ftz.f32 %0, %1;" : "=f"(power) : "f"(exponent));
  return power;
#else
  return exp2(exponent);
#endif
}

// `by_space` is the exponent of the neighbour's weight if it has the value of the centre.
static inline Sum with_neighbour(Sum sum, pixel neighbour, pixel centre, float by_space, float value_falloff) {
  const union {
    pixel whole;
    float channel[4];
  } difference = {neighbour - centre};
  float distance = 0;
#pragma unroll
  for (int c = 0; c < COLOURS; ++c) distance = fma(difference.channel[c], difference.channel[c], distance);
  const float weight = power_of_two(fma(-value_falloff, distance, by_space));
  return (Sum){fma((pixel)weight, neighbour, sum.values), sum.weight + weight};
}

#ifdef SIDE

#define HELD (SIDE + BLOCK - 1)

// A work-group computes a square of SIDE pixels, and a work-item ROWS pixels of a column.
//
// The offsets to the neighbours are taken in blocks of at most BLOCK by BLOCK, so any reach fits in local memory. For
// each block the group copies there what its square reads. The pixels of a work-item then share each read from that.
__kernel __attribute__((reqd_work_group_size(SIDE, SIDE / ROWS, 1))) void staged_bilateral_filter(
    IMAGES, int reach, float space_falloff, float value_falloff) {
  __local pixel held[HELD * HELD];
  const int left = JOB.x + get_group_id(0) * SIDE, top = JOB.y + get_group_id(1) * SIDE, z = JOB.z + get_global_id(2);
  const int column = get_local_id(0), row = get_local_id(1) * ROWS;
  pixel centres[ROWS];
  Sum sums[ROWS];
#pragma unroll
  for (int i = 0; i < ROWS; ++i) {
    centres[i] = load(left + column, top + row + i, z);
    sums[i] = (Sum){(pixel)0, 0};
  }

  for (int first_dy = -reach; first_dy <= reach; first_dy += BLOCK) {
    for (int first_dx = -reach; first_dx <= reach; first_dx += BLOCK) {
      const int across = min(BLOCK, reach + 1 - first_dx), down = min(BLOCK, reach + 1 - first_dy);
      barrier(CLK_LOCAL_MEM_FENCE);
#pragma unroll 4
      for (uint i = get_local_id(1) * SIDE + column; i < (SIDE + down - 1) * HELD; i += SIDE * SIDE / ROWS) {
        held[i] = load(left + first_dx + (int)(i % HELD), top + first_dy + (int)(i / HELD), z);
      }
      barrier(CLK_LOCAL_MEM_FENCE);

      // Summing each block apart keeps the rounding error small.
      Sum of_block[ROWS];
#pragma unroll
      for (int i = 0; i < ROWS; ++i) of_block[i] = (Sum){(pixel)0, 0};
      for (int u = 0; u < across; ++u) {
        __local const pixel* const line = held + row * HELD + column + u;
        const float dx = first_dx + u;
        pixel neighbours[ROWS];
#pragma unroll
        for (int i = 1; i < ROWS; ++i) neighbours[i] = line[(i - 1) * HELD];
#pragma unroll 4
        for (int v = 0; v < down; ++v) {
          const float dy = first_dy + v, by_space = -space_falloff * fma(dx, dx, dy * dy);
#pragma unroll
          for (int i = 0; i < ROWS; ++i) {
            neighbours[i] = i + 1 < ROWS ? neighbours[(i + 1) % ROWS] : line[(v + i) * HELD];
            of_block[i] = with_neighbour(of_block[i], neighbours[i], centres[i], by_space, value_falloff);
          }
        }
      }
#pragma unroll
      for (int i = 0; i < ROWS; ++i) sums[i] = joined(sums[i], of_block[i]);
    }
  }
#pragma unroll
  for (int i = 0; i < ROWS; ++i) store(left + column, top + row + i, z, sums[i].values / sums[i].weight);
}

#else

__kernel void bilateral_filter(IMAGES, int reach, float space_falloff, float value_falloff) {
  const int x = JOB.x + get_global_id(0), y = JOB.y + get_global_id(1), z = JOB.z + get_global_id(2);
  if (!box_holds(JOB, x, y, z)) return;
  const pixel centre = load(x, y, z);
  Sum sum = {(pixel)0, 0};
  for (int dy = -reach; dy <= reach; ++dy) {
    // Summing each row apart keeps the rounding error small.
    Sum of_row = {(pixel)0, 0};
    for (int dx = -reach; dx <= reach; ++dx) {
      of_row = with_neighbour(of_row, load(x + dx, y + dy, z), centre, -space_falloff * (dx * dx + dy * dy), value_falloff);
    }
    sum = joined(sum, of_row);
  }
  store(x, y, z, sum.values / sum.weight);
}

#endif
