// Paints a TileMap (ops/vector/raster/tile_map.hpp), a pixel to a work-item. The items of a tile take the same path
// through the same layers and edges, so each load serves them all, and the pixel stays in registers until it is done.

// Each edge's area is then rounded as on the CPU, however many edges a pixel has.
#pragma OPENCL FP_CONTRACT OFF

#define WHOLE_PIXEL 0x1p30f

typedef struct {
  int first_column;
  uint first_layer;
} Run;

typedef struct {
  float samples[4], alpha;
  uint first_edge, edge_count;
  ushort depth, closes_group;
} Layer;

/// What an edge (x, slope, from, to) adds to a pixel of its tile: its cover if it lies to the left, and its area if
/// it passes through. That is the sum of its cells along the row.
uint area_right_of(float4 edge, float column, float row) {
  const float from = clamp(edge.z, row, row + 1), to = clamp(edge.w, row, row + 1);
  if (from == to) return 0;
  const float2 x = clamp(edge.x + ((float2)(from, to) - edge.z) * edge.y, 0.0f, (float)TILE_SIDE) - column;
  const float low = min(x.x, x.y), high = max(x.x, x.y);
  if (low >= 1) return 0;

  const float enter = max(low, 0.0f), leave = min(high, 1.0f);
  float share = high <= 0 ? 1 : 1 - (enter + leave) * 0.5f;
  if (high > 0 && (low < 0 || high > 1)) share = (enter - low + (leave - enter) * share) / (high - low);
  return as_uint(convert_int((to - from) * WHOLE_PIXEL * share));
}

float coverage(__global const float4* edges, uint count, float column, float row) {
  if (count == 0) return 1;
  uint area = 0;
  for (uint i = 0; i < count; ++i) area += area_right_of(edges[i], column, row);
  return clamp(convert_float(as_int(area)) * (1 / WHOLE_PIXEL), 0.0f, 1.0f);
}

/// The last of the runs from `first` up to `end` that starts at or before a column.
uint find_run(__global const Run* runs, uint first, uint end, int column) {
  while (end - first > 1) {
    const uint middle = first + (end - first) / 2;
    if (runs[middle].first_column <= column) {
      first = middle;
    } else {
      end = middle;
    }
  }
  return first;
}

out_pixel samples_of(__global const Layer* layer) {
#if OUT_CHANNELS == 1
  return layer->samples[0];
#elif OUT_CHANNELS == 2
  return vload2(0, layer->samples);
#elif OUT_CHANNELS == 3
  return vload3(0, layer->samples);
#else
  return vload4(0, layer->samples);
#endif
}

out_pixel paint_layers(out_pixel value, __global const Layer* layer, __global const Layer* end,
                       __global const float4* edges, float column, float row) {
#if OUT_CHANNELS == 4
  float4 below_groups[DEEPEST];
  uint depth = 0;
#endif
  for (; layer < end; ++layer) {
    const float covered = coverage(edges + layer->first_edge, layer->edge_count, column, row);
    const float alpha = covered * layer->alpha;
#if OUT_CHANNELS == 4
    for (; depth < layer->depth; ++depth) {
      below_groups[depth] = value;
      value = 0;
    }
    if (layer->closes_group) {
      value = alpha * value + (1 - alpha * value.w) * below_groups[--depth];
      continue;
    }
#endif
    // Opaque paint hides even a NaN.
    value = covered * samples_of(layer) + (alpha == 1 ? (out_pixel)(0) : (1 - alpha) * value);
  }
  return value;
}

/// `part` and `window` are left, top, right and bottom. The items start at the corner of the part's first tile.
__kernel void paint(IMAGES, int4 part, int4 window, __global const uint* bands, __global const Run* runs,
                    __global const Layer* layers, __global const float4* edges) {
  const int2 at = (part.lo & -TILE_SIDE) + (int2)(get_global_id(0), get_global_id(1));
  const int z = JOB.z + (int)get_global_id(2);
  if (at.x < part.x || at.y < part.y || at.x >= part.z || at.y >= part.w || z >= JOB.z + JOB.depth) return;

#if HAS_INPUT
  out_pixel value = load(at.x, at.y, z);
#else
  out_pixel value = 0;
#endif
  if (at.x >= window.x && at.y >= window.y && at.x < window.z && at.y < window.w) {
    const uint2 tile = as_uint2(at - window.lo) / (uint)TILE_SIDE;
    const uint run = find_run(runs, bands[tile.y], bands[tile.y + 1], (int)tile.x);
    const float2 in_tile = convert_float2(at & (TILE_SIDE - 1));
    value = paint_layers(value, layers + runs[run].first_layer, layers + runs[run + 1].first_layer, edges, in_tile.x,
                         in_tile.y);
  }
  store(at.x, at.y, z, value);
}
