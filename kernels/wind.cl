// See ops/brush/wind.cpp. The lines are copied side by side, each gets one work-item, and then they are copied back.

// Both devices must find the same edges.
#pragma OPENCL FP_CONTRACT OFF

#define RANDOM Parts parts, __global const ushort *restrict low, __global const ushort *restrict high

enum { both, leading, trailing };

// The lines that the job needs. A slice's random numbers count on from `height` times its z.
typedef struct {
  int is_level, is_backwards, first_place, places, first_line, lines;
  uint height;
} Grid;

// Where the copy has the first pixel of this work-item's line. Each further one lies `grid.lines` on.
static inline size_t start_of_line(Grid grid) { return get_global_id(2) * grid.places * grid.lines + get_global_id(0); }

static inline int2 position_in_image(Grid grid) {
  const int line = grid.first_line + get_global_id(0), step = get_global_id(1);
  const int place = grid.first_place + (grid.is_backwards ? grid.places - 1 - step : step);
  return grid.is_level ? (int2)(place, line) : (int2)(line, place);
}

__kernel void gather_lines(IMAGES, Grid grid, __global pixel* pixels) {
  if (get_global_id(0) >= grid.lines || get_global_id(1) >= grid.places || get_global_id(2) >= JOB.depth) return;
  const int2 at = position_in_image(grid);
  pixels[start_of_line(grid) + get_global_id(1) * grid.lines] = load(at.x, at.y, JOB.z + get_global_id(2));
}

static inline bool is_edge(pixel before, pixel after, int contrast, float threshold) {
  const pixel drop = contrast == both ? fabs(before - after) : before - after;
#if CHANNELS == 1
  const float sum = 3 * drop;
#elif CHANNELS == 2
  const float sum = 3 * drop.x + drop.y;
#elif CHANNELS == 3
  const float sum = drop.x + drop.y + drop.z;
#else
  const float sum = drop.x + drop.y + drop.z + drop.w;
#endif
  return (contrast == trailing ? -sum : sum) > threshold;
}

static inline uint random_bits(RANDOM, int2 origin, int place, int n) {
  const uint3 places = places_of(parts, position_hash(origin.x + place, origin.y, n));
  return bits_at(low, places) | bits_at(high, places) << 16;
}

#define AT(place) line[(size_t)(place) * grid.lines]
#define BITS(place, n) random_bits(parts, low, high, origin, place, n)

static inline pixel unit_step(pixel from, pixel target, int steps) {
  return (target - from) * (2 / (float)(steps * steps + steps));
}

// This is one loop, which takes a step of a streak or looks for the next, so that no line waits for its neighbours.
static inline void blow(Grid grid, __global pixel* line, RANDOM, int2 origin, int contrast, float threshold,
                        int strength) {
  const int edge_width = 3, end = grid.places - edge_width;
  int start = 0, i = 0, remaining = 0;
  pixel colour = 0, step = 0;
  while (start < end) {
    if (remaining > 0 && i < end) {
      colour += step * (float)remaining;
      const pixel mixed = (colour * 2 + AT(i)) * (1.0f / 3), ahead = AT(i + edge_width);
      AT(i) = mixed;
      if (is_edge(mixed, ahead, both, threshold)) step = unit_step(colour, ahead, remaining);
      ++i;
      --remaining;
    } else {
      colour = AT(start);
      i = start + edge_width;
      remaining = 0;
      if (is_edge(colour, AT(i), contrast, threshold)) {
        const uint longest = BITS(start, 0) % 3 == 0 ? 4 * strength : strength;
        remaining = 1 + longest * (BITS(start, 1) & 0xffff) / 65535;
        step = unit_step(colour, AT(i), remaining);
      }
      ++start;
    }
  }
}

static inline int blast(Grid grid, __global pixel* line, RANDOM, int2 origin, int contrast, float threshold,
                        int strength) {
  bool leaves_gap = false;
  for (int start = 0, step = 0; start + 1 < grid.places; ++step) {
    int end = start + 1;
    const pixel colour = AT(start);
    if (is_edge(colour, AT(end), contrast, threshold)) {
      const uint tenth = BITS(step, 0) % 10, most_multiple = tenth < 4 ? 4 : tenth < 6 ? 3 : 2;
      end = min(start + strength * (int)(1 + BITS(step, 1) % most_multiple), grid.places - 1);
      for (int i = start + 1; i < end; ++i) AT(i) = colour;
      leaves_gap = leaves_gap || BITS(step, 2) % 10 > 7;
    }
    start = end;
  }
  return leaves_gap ? 1 + BITS(0, 4) % 2 : 0;
}

// It blasts every line, since it cannot know yet which are spared.
__kernel void streak_lines(IMAGES, Grid grid, __global pixel* pixels, __global int* gaps, RANDOM, int blasts,
                           int contrast, float threshold, int strength) {
  if (get_global_id(0) >= grid.lines || get_global_id(1) > 0 || get_global_id(2) >= JOB.depth) return;
  const int number = grid.first_line + get_global_id(0), z = JOB.z + get_global_id(2);
  const int2 origin = (int2)(grid.is_level ? grid.first_place : number, (int)(number + grid.height * z));
  __global pixel* line = pixels + start_of_line(grid);
  if (blasts) {
    gaps[get_global_id(2) * grid.lines + get_global_id(0)] =
        blast(grid, line, parts, low, high, origin, contrast, threshold, strength);
  } else {
    blow(grid, line, parts, low, high, origin, contrast, threshold, strength);
  }
}

static inline bool is_spared(__global const int* gaps, int line) {
  int blasted = line - line % LINES_PER_BLOCK;
  while (blasted < line) blasted += 1 + gaps[blasted];
  return blasted > line;
}

__kernel void scatter_lines(IMAGES, Grid grid, __global const pixel* pixels, __global const int* gaps, int blasts) {
  if (get_global_id(0) >= grid.lines || get_global_id(1) >= grid.places || get_global_id(2) >= JOB.depth) return;
  const int2 at = position_in_image(grid);
  const int z = JOB.z + get_global_id(2);
  const bool spared = blasts && is_spared(gaps + get_global_id(2) * grid.lines, get_global_id(0));
  store(at.x, at.y, z, spared ? load(at.x, at.y, z) : pixels[start_of_line(grid) + get_global_id(1) * grid.lines]);
}
