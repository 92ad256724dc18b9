// The kernels of ops/shadow/sweep.hpp. A work-item follows one beam, with a float16 for its rays, and notes its part of
// each pixel that it crosses. A second kernel adds up the parts.

#pragma OPENCL FP_CONTRACT OFF

#define PIXELS_OF_BEAM 3

typedef struct {
  int y, x;
  float shades[PIXELS_OF_BEAM * 16], areas[PIXELS_OF_BEAM * 16];
} Crossing;

// `capacity` is that of a queue, and the last four are as in Falloff.
typedef struct {
  int beams, crossings, capacity, rows, endless;
  float last_row, faintest;
} Sweep;

static inline float mask_at(IMAGES, Box mask, int x, int y, int z) { return box_holds(mask, x, y, z) ? load(x, y, z) : 0; }

// Oclgrind takes the halves of a float16 to be uninitialised, so its quarters are read from memory.
static inline float sum_of(float16 rays) {
  float each[16];
  vstore16(rays, 0, each);
  const float4 four = (vload4(0, each) + vload4(2, each)) + (vload4(1, each) + vload4(3, each));
  return (four.x + four.z) + (four.y + four.w);
}

static inline size_t part_index(IMAGES, int x, int y, int z, int pixel) {
  return (size_t)box_index(JOB, x - JOB.x, y - JOB.y, z - JOB.z) * PIXELS_OF_BEAM + pixel;
}

// A beam's queue is a ring. The rings of all beams are interleaved, so that neighbouring work-items read neighbours.
typedef struct {
  size_t base;
  int step, capacity, first, count;
} Queue;

static inline int slot_of(Queue queue, int i) { return queue.first + i - (queue.first + i < queue.capacity ? 0 : queue.capacity); }

static inline size_t entry_of(Queue queue, int i) { return queue.base + (size_t)slot_of(queue, i) * queue.step; }

__kernel void follow_beams(IMAGES, Sweep sweep, Box mask, __global const Crossing* restrict crossings,
                           __global const float* restrict shares, __global float16* restrict queued_rays,
                           __global int* restrict queued_rows, __global float* restrict parts) {
  const int beam = get_global_id(0), slice = get_global_id(2), z = JOB.z + slice;
  if (beam >= sweep.beams || get_global_id(1) > 0 || slice >= JOB.depth) return;
  Queue queue = {(size_t)slice * sweep.capacity * sweep.beams + beam, sweep.beams, sweep.capacity, 0, 0};

  for (__global const Crossing* row = crossings; row < crossings + sweep.crossings; ++row) {
    const int x = row->x + beam, y = row->y;
    if (x >= JOB.x + JOB.width) break;
    if (x + PIXELS_OF_BEAM <= min(mask.x, JOB.x)) continue;
    for (; queue.count > 0 && y - queued_rows[entry_of(queue, 0)] > sweep.rows; --queue.count) {
      queue.first = slot_of(queue, 1);
    }

    // The shadow from above, without and with the row whose shadow ends here.
    float16 shorter = 0, longer = 0, own = 0;
    for (int i = y >= JOB.y || sweep.endless ? queue.count : 0; i-- > 0;) {
      const int distance = y - queued_rows[entry_of(queue, i)];
      longer = fmax(longer, queued_rays[entry_of(queue, i)] * shares[distance]);
      if (distance < sweep.rows) shorter = longer;
    }
    for (int i = 0; i < PIXELS_OF_BEAM; ++i) {
      own = fmax(own, vload16(i, row->shades) * mask_at(PASS_IMAGES, mask, x + i, y, z));
      if (!box_holds(JOB, x + i, y, z)) continue;
      const float16 least = fmax(own, shorter), shadow = least + (fmax(own, longer) - least) * sweep.last_row;
      parts[part_index(PASS_IMAGES, x + i, y, z, i)] = sum_of(vload16(i, row->areas) * shadow);
    }

    if (sweep.endless) {
      own = fmax(own, longer > sweep.faintest ? longer : 0);
      queue.count = 0;
    }
    if (all(own == 0)) continue;
    while (queue.count > 0 && all(queued_rays[entry_of(queue, queue.count - 1)] <= own)) --queue.count;
    queued_rays[entry_of(queue, queue.count)] = own;
    queued_rows[entry_of(queue, queue.count++)] = y;
  }
}

__kernel void add_parts(IMAGES, Sweep sweep, Box mask, __global const Crossing* restrict crossings,
                        __global const float* restrict parts) {
  const int x = JOB.x + get_global_id(0), y = JOB.y + get_global_id(1), z = JOB.z + get_global_id(2);
  if (!box_holds(JOB, x, y, z)) return;
  // The job's own rows are the last ones.
  const int first_beam = x - crossings[sweep.crossings - JOB.height + (y - JOB.y)].x;
  float sum = 0;
  for (int i = 0; i < PIXELS_OF_BEAM; ++i) {
    if ((uint)(first_beam - i) < (uint)sweep.beams) sum += parts[part_index(PASS_IMAGES, x, y, z, i)];
  }
  const float own = mask_at(PASS_IMAGES, mask, x, y, z);
  store(x, y, z, own == 1 ? own : fmax(own, sum));
}

// For a job that no shadow reaches.
__kernel void clear_shadow(IMAGES) { store(JOB.x + get_global_id(0), JOB.y + get_global_id(1), JOB.z + get_global_id(2), 0.0f); }
