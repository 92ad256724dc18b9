// Maps each pixel by the curves of the cells around it, as ops/histogram/cell_curves.cpp does. It follows cell_grid.cl.
//
// Each cell has CURVES curves of LEVELS shares. With RGB there is one, for the greatest channel.

typedef struct {
  float first, last, per_unit;
} Levels;

typedef struct {
  Levels channel[4];
} ChannelLevels;

// The cells around a pixel, and the curves of the cells from `first_cell` on.
typedef struct {
  __global const float* shares;
  int first_cell, columns, rows;
  Neighbours x, y, z;
} Surroundings;

static inline float2 blend(float2 a, float2 b, float share_of_b) { return a + (b - a) * share_of_b; }

// These three give two neighbouring entries of a curve: of one cell, then blended along y, and then along z too.

static inline float2 in_cell(const Surroundings* around, int entry, int column, int row, int layer) {
  const int cell = (layer * around->rows + row) * around->columns + column - around->first_cell;
  return vload2(0, around->shares + cell * CURVES * LEVELS + entry);
}

static inline float2 in_layer(const Surroundings* around, int entry, int column, int layer) {
  return blend(in_cell(around, entry, column, around->y.before, layer),
               in_cell(around, entry, column, around->y.after, layer), around->y.share_of_after);
}

static inline float2 in_column(const Surroundings* around, int entry, int column) {
  const float2 front = in_layer(around, entry, column, around->z.before);
  if (around->z.share_of_after == 0) return front;
  return blend(front, in_layer(around, entry, column, around->z.after), around->z.share_of_after);
}

static inline float mapped(float sample, int curve, Levels levels, const Surroundings* around, float white) {
  if (levels.per_unit == 0 || isnan(sample)) return sample;
  const float inside = clamp(sample, levels.first, levels.last);
  const float position = fmin((inside - levels.first) * levels.per_unit, LEVELS - 1.0f);
  const int level = min((int)position, LEVELS - 2), entry = curve * LEVELS + level;
  const float2 shares = blend(in_column(around, entry, around->x.before), in_column(around, entry, around->x.after),
                              around->x.share_of_after);
  return (shares.s0 + (shares.s1 - shares.s0) * (position - level)) * white + (sample - inside);
}

__kernel void apply_curves(IMAGES, __global const float* restrict shares, int first_cell, CellGrid grid,
                           ChannelLevels levels, float white) {
  const int x = JOB.x + get_global_id(0), y = JOB.y + get_global_id(1), z = JOB.z + get_global_id(2);
  if (!box_holds(JOB, x, y, z)) return;
  const Surroundings around = {shares,
                               first_cell,
                               grid.x.cells,
                               grid.y.cells,
                               neighbours_of(grid.x, x),
                               neighbours_of(grid.y, y),
                               neighbours_of(grid.z, z)};
  Samples samples;
  samples.whole = load(x, y, z);
#if RGB
  const float value = fmax(fmax(samples.whole.s0, samples.whole.s1), samples.whole.s2);
  if (value >= FLT_MIN && value < 1 && !any(isnan(samples.whole.s012))) {
    samples.whole.s012 *= mapped(value, 0, levels.channel[0], &around, white) / value;
  }
#else
#pragma unroll
  for (int c = 0; c < CURVES; ++c) samples.channel[c] = mapped(samples.channel[c], c, levels.channel[c], &around, white);
#endif
  store_inside(x, y, z, samples.whole);
}
