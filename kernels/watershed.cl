// The steps of a flood from markers. ops/watershed/flood.hpp explains the method and its words.
//
// Every cell has a level, a parent and a spare word. No kernel reads what another of its work-items writes, except
// through atomic operations or across a barrier.

// The level of a cell that water never reaches.
#define DRY 0xffffffffu
// The root of all cells that are in no lake. It is a cell of the border.
#define SEA 0u
// The steps of the cells at which water enters a plateau, and of those that the search has not reached.
#define AT_MARKER 0u
#define AT_INLET 1u
#define UNREACHED 0xffffffffu

enum Samples { FLOATS, BITS_OF_I32, BITS_OF_U32 };

// ops/watershed/flood_opencl.cpp describes these two.
typedef struct {
  int x, y, z;
  uint row, slice, begin, end;
  int neighbours, samples;
  float scale;
  uint sweep;
} Setup;

typedef struct {
  uint short_sweep, rooted_sweep, begin, end, tail, fronts;
} Progress;

#define FLOOD \
  Setup setup, __constant int *offsets, __global uint *levels, __global uint *parents, \
      __global uint *spare, __global Progress *progress

// The inner loop has a fixed length, so that its loads are in flight together.
#define BATCH 6
#define FOR_EACH_NEIGHBOUR(k) \
  for (int batch = 0; batch < setup.neighbours; batch += BATCH) \
    for (int j = 0, k = batch; j < BATCH; ++j, ++k)

// Two cells side by side cannot both be roots of lakes, as one would drain to the other. So each pair of spare words
// serves one root, and holds the level of its lowest pass and the root beyond that.
#define PASS_LEVEL(root) spare[(root) & ~1u]
#define PASS_ROOT(root) spare[(root) | 1u]

static inline uint item_index(void) { return get_global_id(1) * get_global_size(0) + get_global_id(0); }

static inline uint item_count(void) { return get_global_size(0) * get_global_size(1); }

#define FOR_EACH_CELL(cell) for (uint cell = setup.begin + item_index(); cell < setup.end; cell += item_count())

static inline int3 voxel_of(Setup setup, uint cell) {
  const uint z = cell / setup.slice, rest = cell - z * setup.slice, y = rest / setup.row;
  return (int3)(setup.x + (int)(rest - y * setup.row), setup.y + (int)y, setup.z + (int)z);
}

// The marker of a cell that is a voxel, or 0.
static inline uint label_at(IMAGES, Setup setup, uint cell) {
  const int3 at = voxel_of(setup, cell);
  const float sample = load1(at.x, at.y, at.z);
  if (setup.samples == FLOATS) return sample > 0 ? convert_uint_sat_rte(sample * setup.scale) : 0;
  return setup.samples == BITS_OF_I32 ? (uint)max(as_int(sample), 0) : as_uint(sample);
}

// An integer that orders as the height does.
static inline uint level_of(float height) {
  const uint sign = 0x80000000u, infinity = 0x7f800000u, bits = as_uint(height), magnitude = bits & ~sign;
  return magnitude > infinity ? DRY : bits == magnitude ? sign + magnitude : sign - magnitude;
}

__kernel void load_levels(IMAGES, FLOOD) {
  FOR_EACH_CELL(cell) {
    const int3 at = voxel_of(setup, cell);
    levels[cell] = box_holds(JOB, at.x, at.y, at.z) ? level_of(load(at.x, at.y, at.z)) : DRY;
  }
}

// Points each cell to the lowest among itself and its neighbours, and of those to the first.
__kernel void drain(IMAGES, FLOOD) {
  FOR_EACH_CELL(cell) {
    const uint level = levels[cell];
    uint parent = SEA;
    if (level != DRY) {
      ulong lowest = upsample(level, cell);
      FOR_EACH_NEIGHBOUR(k) {
        const uint beside = cell + offsets[k];
        lowest = min(lowest, upsample(levels[beside], beside));
      }
      if (label_at(PASS_IMAGES, setup, cell) == 0) parent = (uint)lowest;
    }
    parents[cell] = parent;
  }
}

// Follows each cell's parents for some steps, and writes where it got to in the spare word.
#define STEPS_PER_JUMP 32
__kernel void jump(IMAGES, FLOOD) {
  FOR_EACH_CELL(cell) {
    uint reached = parents[cell];
    if (reached == cell && cell != SEA) progress->rooted_sweep = setup.sweep;
    for (int step = 1; reached != SEA; ++step) {
      const uint above = parents[reached];
      if (above == reached) break;
      if (step == STEPS_PER_JUMP) {
        progress->short_sweep = setup.sweep;
        break;
      }
      reached = above;
    }
    spare[cell] = reached;
  }
}

__kernel void clear_passes(IMAGES, FLOOD) {
  FOR_EACH_CELL(cell) {
    if (cell == SEA || parents[cell] != cell) continue;
    PASS_LEVEL(cell) = DRY;
    PASS_ROOT(cell) = ~0u;
  }
}

// The lowest pass from a cell out of its lake, with its level in the high word and the root beyond it in the low one.
// With that order, the only circle that lakes can form by choosing their lowest pass is one of two.
static inline ulong lowest_pass(Setup setup, __constant int* offsets, __global const uint* levels,
                                __global const uint* roots, uint cell) {
  const uint level = levels[cell], root = roots[cell];
  ulong lowest = upsample(DRY, SEA);
  FOR_EACH_NEIGHBOUR(k) {
    const uint beside = cell + offsets[k], beyond = roots[beside], pass_level = max(level, levels[beside]);
    lowest = min(lowest, upsample(beyond == root ? DRY : pass_level, beyond));
  }
  return lowest;
}

// Atomic operations on 64 bits are optional, so the two halves of a lake's lowest pass are found in turn.
__kernel void find_pass_levels(IMAGES, FLOOD) {
  FOR_EACH_CELL(cell) {
    if (parents[cell] == SEA) continue;
    const uint level = lowest_pass(setup, offsets, levels, parents, cell) >> 32;
    if (level != DRY) atomic_min(&PASS_LEVEL(parents[cell]), level);
  }
}

__kernel void find_pass_roots(IMAGES, FLOOD) {
  FOR_EACH_CELL(cell) {
    if (parents[cell] == SEA) continue;
    const uint root = parents[cell], level = PASS_LEVEL(root);
    if (level == DRY || levels[cell] > level) continue;
    const ulong pass = lowest_pass(setup, offsets, levels, parents, cell);
    if (pass >> 32 == level) atomic_min(&PASS_ROOT(root), (uint)pass);
  }
}

// Fills each lake to its lowest pass, and joins it to what lies beyond. A lake without a pass is left dry.
__kernel void overflow(IMAGES, FLOOD) {
  FOR_EACH_CELL(cell) {
    if (parents[cell] == SEA) continue;
    const uint root = parents[cell], level = PASS_LEVEL(root);
    if (levels[cell] < level) levels[cell] = level;
    if (root != cell) continue;
    // Of two lakes that choose each other, the first stays a root.
    const uint beyond = level == DRY ? SEA : PASS_ROOT(root);
    if (beyond < root || PASS_ROOT(beyond) != root) parents[cell] = beyond;
  }
}

// From here on the spare words are the steps. Until `point_upstream`, the room of the parents holds the queue.

// Sets the steps of markers and inlets, and queues those that have a neighbour on their level.
__kernel void find_inlets(IMAGES, FLOOD) {
  FOR_EACH_CELL(cell) {
    const uint level = levels[cell];
    uint steps = UNREACHED;
    if (level != DRY) {
      uint lowest = DRY;
      bool on_plateau = false;
      FOR_EACH_NEIGHBOUR(k) {
        const uint beside = levels[cell + offsets[k]];
        lowest = min(lowest, beside);
        on_plateau |= beside == level;
      }
      steps = label_at(PASS_IMAGES, setup, cell) != 0 ? AT_MARKER : lowest < level ? AT_INLET : UNREACHED;
      if (on_plateau && steps != UNREACHED) parents[atomic_inc(&progress->tail)] = cell;
    }
    spare[cell] = steps;
  }
}

// Says whether this call is the first to reach a neighbour on a cell's level, and if so gives it its steps.
static inline bool reaches(__global const uint* levels, __global uint* steps, uint cell, uint beside, uint fronts) {
  return levels[beside] == levels[cell] && atomic_cmpxchg(&steps[beside], UNREACHED, AT_INLET + fronts) == UNREACHED;
}

// One work-group makes the next front the current one, and takes steps for as long as the fronts are narrow. It leaves
// the last front to `cross_wide_front`. A turn is one neighbour for each work-item.
#define MOST_TURNS_PER_FRONT 8
#define MOST_TURNS 8192
__kernel void cross_narrow_fronts(IMAGES, FLOOD) {
  __local uint tail;
  const uint item = item_index(), items = item_count();
  const uint widest = max(MOST_TURNS_PER_FRONT * items / setup.neighbours, 1u);
  uint begin = progress->end, end = progress->tail, fronts = progress->fronts + 1;
  if (item == 0) tail = end;
  barrier(CLK_LOCAL_MEM_FENCE | CLK_GLOBAL_MEM_FENCE);
  for (uint turns = 0; begin != end && end - begin <= widest && turns < MOST_TURNS; ++fronts) {
    const uint pairs = (end - begin) * setup.neighbours;
    for (uint pair = item; pair < pairs; pair += items) {
      const uint cell = parents[begin + pair / setup.neighbours], beside = cell + offsets[pair % setup.neighbours];
      if (reaches(levels, spare, cell, beside, fronts)) parents[atomic_inc(&tail)] = beside;
    }
    turns += (pairs + items - 1) / items;
    barrier(CLK_LOCAL_MEM_FENCE | CLK_GLOBAL_MEM_FENCE);
    begin = end;
    end = tail;
    barrier(CLK_LOCAL_MEM_FENCE);
  }
  if (item != 0) return;
  progress->begin = begin;
  progress->end = end;
  progress->tail = end;
  progress->fronts = fronts;
}

__kernel void cross_wide_front(IMAGES, FLOOD) {
  const uint end = progress->end, fronts = progress->fronts;
  for (uint i = progress->begin + item_index(); i < end; i += item_count()) {
    const uint cell = parents[i];
    // The queue grows once for each cell, and not for each neighbour.
    uint reached = 0;
    FOR_EACH_NEIGHBOUR(k) reached |= (uint)reaches(levels, spare, cell, cell + offsets[k], fronts) << k;
    if (reached == 0) continue;
    uint place = atomic_add(&progress->tail, popcount(reached));
    FOR_EACH_NEIGHBOUR(k) {
      if (reached >> k & 1) parents[place++] = cell + offsets[k];
    }
  }
}

// Points each cell to the neighbour that the water reaches first. Markers are roots.
__kernel void point_upstream(IMAGES, FLOOD) {
  FOR_EACH_CELL(cell) {
    uint parent = levels[cell] == DRY ? SEA : cell;
    if (parent != SEA && spare[cell] != AT_MARKER) {
      ulong earliest = ULONG_MAX;
      FOR_EACH_NEIGHBOUR(k) {
        const uint beside = cell + offsets[k];
        const ulong time = upsample(levels[beside], spare[beside]);
        if (time < earliest) parent = beside;
        earliest = min(earliest, time);
      }
    }
    parents[cell] = parent;
  }
}

__kernel void store_labels(IMAGES, FLOOD) {
  FOR_EACH_CELL(cell) {
    const uint root = parents[cell];
    const int3 at = voxel_of(setup, cell);
    store(at.x, at.y, at.z, as_float(root == SEA ? 0 : label_at(PASS_IMAGES, setup, root)));
  }
}
