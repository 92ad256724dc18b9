// An image that is cut evenly into cells, as ops/histogram/cell_grid.hpp describes it.

#pragma OPENCL FP_CONTRACT OFF

typedef struct {
  int start, cells;
  float cells_per_pixel;
} CellAxis;

typedef struct {
  CellAxis x, y, z;
} CellGrid;

typedef struct {
  int before, after;
  float share_of_after;
} Neighbours;

typedef union {
  pixel whole;
  float channel[4];
} Samples;

static inline float position_in_cells(CellAxis axis, int at) {
  return ((float)(at - axis.start) + 0.5f) * axis.cells_per_pixel;
}

static inline int cell_of(CellAxis axis, int at) { return min((int)position_in_cells(axis, at), axis.cells - 1); }

static inline Neighbours neighbours_of(CellAxis axis, int at) {
  const float centres = clamp(position_in_cells(axis, at) - 0.5f, 0.0f, (float)(axis.cells - 1));
  const int before = (int)centres;
  const Neighbours neighbours = {before, min(before + 1, axis.cells - 1), centres - before};
  return neighbours;
}
