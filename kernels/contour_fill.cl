// Paints a TileMap (ops/vector/raster/tile_map.hpp). A work-item finds its tile's layers, and paints a few pixels of one
// column. The items of a tile take the same path through the same layers and edges, so each load serves them all, and a
// pixel stays in registers until it is done.

#define WHOLE_PIXEL 0x1p30f
#define LEAST_WIDTH 1e-20f

typedef struct {
  int first_column;
  uint first_layer;
} Run;

typedef struct {
  uint coat, first_edge, edge_count;
} Layer;

enum { SOURCE_COLOUR, SOURCE_GRADIENT, SOURCE_GROUP };

typedef struct {
  float samples[4], alpha;
  uint shading;
  ushort depth;
  uchar source, is_opaque;
} Coat;

// These are explained in shading.hpp.
#define LEAST_OFFSET -1.0f
#define GREATEST_OFFSET 2.0f
#define NO_OFFSET -2.0f
enum { FORM_LINEAR, FORM_NESTED_CIRCLES, FORM_CONE };
enum { SPREAD_PAD, SPREAD_REFLECT, SPREAD_REPEAT };

typedef struct {
  float start, end, colour[4], slope[4];
} Segment;

typedef struct {
  float origin[2], per_column[2], per_row[2];
  int anchor;
  uint first_segment, segment_count;
  float drift[2], start_radius, growth, quadratic, root_sign;
  uchar form, spread, in_linear_light, is_opaque;
} Shading;

/// The area of a pixel that lies right of an edge (x, slope, from, to), as in coverage.cpp.
uint area_right_of(float4 edge, float column, float row) {
  const float from = clamp(edge.z, row, row + 1), to = clamp(edge.w, row, row + 1);
  if (from == to) return 0;
  const float2 x = edge.x + ((float2)(from, to) - edge.z) * edge.y;
  const float low = min(x.x, x.y), high = max(x.x, x.y);
  const float enter = clamp(column, low, high), leave = clamp(column + 1, low, high);
  const float within = clamp(column + 1 - (enter + leave) * 0.5f, 0.0f, 1.0f);
  const float before = enter - low, after = high - leave;
  const float share = within + (before - within * (before + after)) / (high - low + LEAST_WIDTH);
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

#if HAS_GRADIENTS
// Offsets come from the same operations as in shade_tile.cpp, so that a pixel lies on the same side of a hard stop.
#pragma OPENCL FP_CONTRACT OFF

float spread_offset(float offset, uchar spread) {
  if (spread == SPREAD_PAD) return fmax(fmin(offset, GREATEST_OFFSET), LEAST_OFFSET);
  const float t = fmax(fmin(offset, 0x1p23f), -0x1p23f);
  if (spread == SPREAD_REPEAT) return t - floor(t);
  const float there_and_back = t - floor(t * 0.5f) * 2;
  return min(there_and_back, 2 - there_and_back);
}

float offset_at(__global const Shading* shading, float column, float row) {
  const float x = (row * shading->per_row[0] + shading->origin[0]) + column * shading->per_column[0];
  if (shading->form == FORM_LINEAR) return spread_offset(x, shading->spread);
  const float y = (row * shading->per_row[1] + shading->origin[1]) + column * shading->per_column[1];

  const float radius = shading->start_radius;
  const float b = (x * shading->drift[0] + y * shading->drift[1]) + radius * shading->growth;
  const float c = (x * x + y * y) - radius * radius;
  const float discriminant = b * b - c * shading->quadratic;
  const float root = root_(fmax(discriminant, 0.0f)) * shading->root_sign;
  const bool adds_up = b * shading->root_sign >= 0;
  const float offset = quotient_(adds_up ? b + root : c, adds_up ? shading->quadratic : b - root);
  const bool is_in_cone = discriminant >= 0 && offset * shading->growth + radius >= 0;
  return shading->form == FORM_NESTED_CIRCLES || is_in_cone ? spread_offset(offset, shading->spread) : NO_OFFSET;
}

float decoded_srgb(float value) {
  return value >= 0.04045f ? exp2(2.4f * log2((value - 1) * (1 / 1.055f) + 1)) : value * (1 / 12.92f);
}

/// The premultiplied colour of a gradient, in a column of the image and a row of the band.
float4 shade(__global const Shading* shading, __global const Segment* segments, int x, float row) {
  const float offset = offset_at(shading, x - shading->anchor, row);
  __global const Segment* segment = segments + shading->first_segment;
  for (uint count = shading->segment_count; count > 1; count -= count / 2) {
    if (segment[count / 2].start <= offset) segment += count / 2;
  }
  float4 colour = vload4(0, segment->colour) + vload4(0, segment->slope) * (offset - segment->start);
  if (shading->in_linear_light) {
    colour.xyz = (float3)(decoded_srgb(colour.x), decoded_srgb(colour.y), decoded_srgb(colour.z));
  }
  return (float4)(colour.xyz * colour.w, colour.w);
}

#pragma OPENCL FP_CONTRACT DEFAULT
#endif

out_pixel samples_of(__global const Coat* coat) {
#if OUT_CHANNELS == 1
  return coat->samples[0];
#elif OUT_CHANNELS == 2
  return vload2(0, coat->samples);
#elif OUT_CHANNELS == 3
  return vload3(0, coat->samples);
#else
  return vload4(0, coat->samples);
#endif
}

out_pixel paint_layers(out_pixel value, __global const Layer* layer, __global const Layer* end,
                       __global const Coat* coats, __global const float4* edges, __global const Shading* shadings,
                       __global const Segment* segments, int x, float row) {
  const float column = x & (TILE_SIDE - 1);
#if OUT_CHANNELS == 4
  float4 below_groups[DEEPEST];
  uint depth = 0;
#endif
  for (; layer < end; ++layer) {
    __global const Coat* coat = coats + layer->coat;
    const float covered = coverage(edges + layer->first_edge, layer->edge_count, column, row);
    const float alpha = covered * coat->alpha;
#if OUT_CHANNELS == 4
    for (; depth < coat->depth; ++depth) {
      below_groups[depth] = value;
      value = 0;
    }
    if (coat->source == SOURCE_GROUP) {
      value = alpha * value + (1 - alpha * value.w) * below_groups[--depth];
      continue;
    }
#endif
#if HAS_GRADIENTS
    if (coat->source == SOURCE_GRADIENT) {
      const float4 colour = shade(shadings + coat->shading, segments, x, row);
      value = alpha * colour + (1 - alpha * colour.w) * value;
      continue;
    }
#endif
    // Opaque paint hides even a NaN.
    value = covered * samples_of(coat) + (alpha == 1 ? (out_pixel)(0) : (1 - alpha) * value);
  }
  return value;
}

/// `part` and `window` are left, top, right and bottom. The items start at the corner of the part's first tile.
__kernel void paint(IMAGES, int4 part, int4 window, __global const uint* bands, __global const Run* runs,
                    __global const Layer* layers, __global const Coat* coats, __global const float4* edges,
                    __global const Shading* shadings, __global const Segment* segments) {
  const int items_down = TILE_SIDE / ROWS_PER_ITEM, item = (int)get_global_id(1);
  const int x = (part.x & -TILE_SIDE) + (int)get_global_id(0);
  const int top = (part.y & -TILE_SIDE) + item / items_down * TILE_SIDE;
  const int z = JOB.z + (int)get_global_id(2);
  if (x < part.x || x >= part.z || z >= JOB.z + JOB.depth) return;

  uint first_layer = 0, end_layer = 0;
  if (x >= window.x && top >= window.y && x < window.z && top < window.w) {
    const uint2 tile = as_uint2((int2)(x, top) - window.lo) / (uint)TILE_SIDE;
    const uint run = find_run(runs, bands[tile.y], bands[tile.y + 1], (int)tile.x);
    first_layer = runs[run].first_layer;
    end_layer = runs[run + 1].first_layer;
  }
  for (int row = item % items_down; row < TILE_SIDE; row += items_down) {
    const int y = top + row;
    if (y < part.y || y >= part.w) continue;
#if HAS_INPUT
    const out_pixel below = load(x, y, z);
#else
    const out_pixel below = 0;
#endif
    store(x, y, z,
          paint_layers(below, layers + first_layer, layers + end_layer, coats, edges, shadings, segments, x, row));
  }
}
