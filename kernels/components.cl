// The connected components of one slab of a bit mask, for ops/label/device_slab.cpp. runs.hpp and slab.hpp in that
// folder explain the words and the structures. No work-item ever waits for one of another group.
//
// `slab` holds the slab's width in words, its height, and the y and z of its corner in the mask.

#define ITEMS_ACROSS 64
#define ITEMS_DOWN 4
#define COUNTS_PER_ITEM 8
#define MOST_SUMMING_ITEMS 256
#define WORDS_PER_PAINTER 8

typedef struct {
  int connectivity, weighs_border;
  uint least_weight;
  int width, height, depth;
} Rule;

typedef struct {
  uint voxels, left, runs_before;
} Word;

typedef struct {
  uint root, weight, kept_before;
} Piece;

typedef struct {
  uint root, label, leads;
} Crossing;

// The one index of a work-item, from the two into which it was folded.
static inline uint item_index(void) {
  const uint across = get_global_id(0);
  return (across / ITEMS_ACROSS * ITEMS_DOWN + (uint)get_global_id(1)) * ITEMS_ACROSS + across % ITEMS_ACROSS;
}

// A word's column, row and slice within its slab.
static inline int3 place_of(uint index, int4 slab) {
  const uint row = index / (uint)slab.x;
  return (int3)(index % (uint)slab.x, row % (uint)slab.y, row / (uint)slab.y);
}

// Prefix sums

// Replaces each count with the sum of those before it in its group, and gives each group's total. A group may have any
// number of work-items up to the most.
__kernel void sum_in_groups(IMAGES, __global uint* counts, uint size, __global uint* totals) {
  __local uint sums[MOST_SUMMING_ITEMS];
  const uint item = get_local_id(0), items = get_local_size(0);
  const uint first = get_global_id(0) * COUNTS_PER_ITEM, end = min(first + COUNTS_PER_ITEM, size);
  uint own = 0;
  for (uint i = first; i < end; ++i) own += counts[i];
  uint sum = own;
  for (uint step = 1; step < items; step *= 2) {
    sums[item] = sum;
    barrier(CLK_LOCAL_MEM_FENCE);
    if (item >= step) sum += sums[item - step];
    barrier(CLK_LOCAL_MEM_FENCE);
  }
  if (item == items - 1) totals[get_group_id(0)] = sum;
  sum -= own;
  for (uint i = first; i < end; ++i) {
    const uint count = counts[i];
    counts[i] = sum;
    sum += count;
  }
}

__kernel void add_earlier_groups(IMAGES, __global uint* counts, uint size, uint counts_per_group,
                                 __global const uint* groups_before) {
  const uint i = item_index();
  if (i < size) counts[i] += groups_before[i / counts_per_group];
}

// Runs

static inline Word word_at(uint index, __global const uint2* voxels, __global const uint* runs_before) {
  const uint2 bits = voxels[index];
  const Word word = {bits.x, bits.y, runs_before[index]};
  return word;
}

static inline uint starts_of(Word word) { return word.voxels & ~word.left; }

static inline uint lowest_bit(uint bits) { return bits & (0 - bits); }

// The last run that starts at or before a voxel, which is given as a mask of one bit.
static inline uint run_at(Word word, uint voxel) {
  return word.runs_before + popcount(starts_of(word) & (voxel | (voxel - 1))) - 1;
}

__kernel void count_runs(IMAGES, int4 slab, uint words, __global uint2* voxels, __global uint* counts) {
  const uint i = item_index();
  if (i == words) counts[i] = 0;
  if (i >= words) return;
  const int3 at = place_of(i, slab) + (int3)(0, slab.zw);
  const uint own = as_uint(load(at.x, at.y, at.z)), before = at.x > 0 ? as_uint(load(at.x - 1, at.y, at.z)) : 0;
  const uint left = own << 1 | before >> 31;
  voxels[i] = (uint2)(own, left);
  counts[i] = popcount(own & ~left);
}

__kernel void start_runs(IMAGES, uint words, __global const uint* runs_before, __global uint* parents,
                         __global uint* weights) {
  const uint i = item_index();
  if (i >= words) return;
  for (uint run = runs_before[i], end = runs_before[i + 1]; run < end; ++run) {
    parents[run] = run;
    weights[run] = 0;
  }
}

// Union-find
//
// A run points to an earlier run of its piece, or to itself. Only an exchange gives a root a parent, and a parent only
// ever moves to an earlier run. Each turn of a loop here does so too, so it ends whatever other work-items do.

// Reads a number that other work-items may be changing. OpenCL 1.2 has no atomic load, but NVIDIA defines a volatile
// load to be one.
static inline uint shared_value(volatile __global uint* number) {
#ifdef NVIDIA_COMPILER_
  return *number;
#else
  return atomic_or(number, 0);
#endif
}

// It halves the path that it follows.
static inline uint root_of(volatile __global uint* parents, uint run) {
  while (true) {
    const uint next = shared_value(parents + run);
    if (next == run) return run;
    const uint above = shared_value(parents + next);
    if (above == next) return next;
    atomic_min(parents + run, above);
    run = above;
  }
}

static inline void join(volatile __global uint* parents, uint a, uint b) {
  while (true) {
    a = root_of(parents, a);
    b = root_of(parents, b);
    if (a == b) return;
    const uint later = max(a, b), earlier = min(a, b);
    a = atomic_cmpxchg(parents + later, later, earlier);
    if (a == later) return;
    b = earlier;
  }
}

// Makes a run point to its root, once all runs are joined. It stores each step, so that work-items which follow one
// long path together double their strides.
static inline uint flatten(volatile __global uint* parents, uint run) {
  uint root = shared_value(parents + run);
  while (true) {
    const uint above = shared_value(parents + root);
    if (above == root) return root;
    atomic_min(parents + run, above);
    root = above;
  }
}

__kernel void join_runs(IMAGES, int4 slab, uint words, Rule rule, __global const uint2* voxels,
                        __global const uint* runs_before, volatile __global uint* parents) {
  const uint i = item_index();
  if (i >= words) return;
  const Word a = word_at(i, voxels, runs_before);
  if ((a.voxels | a.left) == 0) return;
  const int3 at = place_of(i, slab);
  // The earlier rows beside this one are the row above, and three in the slice before.
  for (int row = 0; row < 4; ++row) {
    const int dy = row == 0 ? -1 : row - 2, dz = row == 0 ? 0 : -1, axes = (dy != 0) + (dz != 0);
    if (axes > rule.connectivity || (uint)(at.y + dy) >= (uint)slab.y || at.z + dz < 0) continue;
    const Word b = word_at(i + (dy + dz * slab.y) * slab.x, voxels, runs_before);
    // Of two runs that touch, one starts beside the other, or diagonally just past the other's end.
    const uint diagonal = axes < rule.connectivity ? ~0u : 0;
    uint contacts =
        (starts_of(a) & (b.voxels | (b.left & diagonal))) | (starts_of(b) & (a.voxels | (a.left & diagonal)));
    for (; contacts != 0; contacts &= contacts - 1) {
      join(parents, run_at(a, lowest_bit(contacts)), run_at(b, lowest_bit(contacts)));
    }
  }
}

// Weights and numbers

// The voxels of a word that count towards the weight of their pieces.
static inline uint voxels_that_weigh(Rule rule, int3 at) {
  const bool at_end_of_z = rule.depth > 1 && (at.z == 0 || at.z == rule.depth - 1);
  if (!rule.weighs_border || at.y == 0 || at.y == rule.height - 1 || at_end_of_z) return ~0u;
  const int last = rule.width - 1;
  return (at.x == 0 ? 1 : 0) | (at.x == last / 32 ? 1u << (last % 32) : 0);
}

__kernel void weigh_pieces(IMAGES, int4 slab, uint words, Rule rule, __global const uint2* voxels,
                           __global const uint* runs_before, volatile __global uint* parents,
                           volatile __global uint* weights) {
  const uint i = item_index();
  if (i >= words) return;
  const Word word = word_at(i, voxels, runs_before);
  const uint weighing = voxels_that_weigh(rule, place_of(i, slab) + (int3)(0, slab.zw));
  uint run = word.runs_before - (word.voxels & word.left & 1);
  for (uint rest = word.voxels; rest != 0; ++run) {
    // The sum carries through the first run, and so clears it.
    const uint later = rest & (rest + lowest_bit(rest));
    const uint root = flatten(parents, run), more = popcount((rest ^ later) & weighing);
    // The work-items would otherwise take turns at the weight of a large piece.
    if (more > 0 && shared_value(weights + root) < rule.least_weight) atomic_add(weights + root, more);
    rest = later;
  }
}

// Each work-item makes the bits of 32 runs, and counts them. A run that is no root has no weight.
__kernel void find_kept_roots(IMAGES, uint words, uint kept_words, Rule rule, __global const uint* runs_before,
                              __global const uint* weights, __global uint* kept, __global uint* counts) {
  const uint i = item_index();
  if (i > kept_words) return;
  const uint first = 32 * i, end = min(first + 32, runs_before[words]);
  uint bits = 0;
  for (uint run = first; run < end; ++run) bits |= (uint)(weights[run] >= rule.least_weight) << (run - first);
  if (i < kept_words) kept[i] = bits;
  counts[i] = popcount(bits);
}

static inline uint kept_below(uint run, __global const uint* kept, __global const uint* kept_before) {
  return kept_before[run / 32] + popcount(kept[run / 32] & ((1u << (run % 32)) - 1));
}

// Puts each piece's label in the place of its weight.
__kernel void number_pieces(IMAGES, uint words, uint labels_before, __global const uint* runs_before,
                            __global const uint* kept, __global const uint* kept_before, __global uint* labels) {
  const uint i = item_index();
  if (i >= words) return;
  for (uint run = runs_before[i], end = runs_before[i + 1]; run < end; ++run) {
    labels[run] = kept[run / 32] >> (run % 32) & 1 ? labels_before + kept_below(run, kept, kept_before) + 1 : 0;
  }
}

// Seams

__kernel void describe_face(IMAGES, uint first_word, uint words, __global const uint2* voxels,
                            __global const uint* runs_before, __global const uint* roots, __global const uint* weights,
                            __global const uint* kept, __global const uint* kept_before, __global Word* face_words,
                            __global Piece* pieces) {
  const uint i = item_index();
  if (i >= words) return;
  const uint first_run = runs_before[first_word];
  Word word = word_at(first_word + i, voxels, runs_before);
  for (uint run = word.runs_before, end = run + popcount(starts_of(word)); run < end; ++run) {
    const uint root = roots[run];
    const Piece piece = {root, weights[root], kept_below(root, kept, kept_before)};
    pieces[run - first_run] = piece;
  }
  word.runs_before -= first_run;
  face_words[i] = word;
}

// Before the pieces are numbered, it gives `least_weight` to those that lead, and no weight to the other crossings.
// After that, `least_weight` is 0, and it gives them all their labels.
__kernel void set_crossings(IMAGES, __global const Crossing* crossings, uint count, uint least_weight,
                            __global uint* values) {
  const uint i = item_index();
  if (i >= count) return;
  const Crossing piece = crossings[i];
  values[piece.root] = least_weight > 0 ? piece.leads * least_weight : piece.label;
}

// Painting, which a job without an output leaves out

#ifdef OUT_CHANNELS
// Every 32 work-items paint a few words, with one voxel of a word each. `corner` is that of the whole output.
__kernel void paint_pieces(IMAGES, int4 slab, uint first_word, uint end_word, int4 corner, int paints_all_but_kept,
                           __global const uint2* restrict voxels, __global const uint* restrict runs_before,
                           __global const uint* restrict roots, __global const uint* restrict labels) {
  const uint bit = item_index() % 32, first = first_word + item_index() / 32 * WORDS_PER_PAINTER;
  if (first >= end_word) return;
  // All the loads come before the stores, so that they overlap.
  uint found[WORDS_PER_PAINTER];
#pragma unroll
  for (int k = 0; k < WORDS_PER_PAINTER; ++k) {
    const Word word = word_at(min(first + k, end_word - 1), voxels, runs_before);
    found[k] = word.voxels >> bit & 1 ? labels[roots[run_at(word, 1u << bit)]] : 0;
  }
  int3 at = place_of(first, slab);
#pragma unroll
  for (int k = 0; k < WORDS_PER_PAINTER; ++k) {
    const float value = paints_all_but_kept ? (found[k] == 0 ? 1.0f : 0.0f) : as_float(found[k]);
    if (first + k < end_word) {
      store(corner.x + 32 * at.x + (int)bit, corner.y + slab.z + at.y, corner.z + slab.w + at.z, value);
    }
    if (++at.x < slab.x) continue;
    at.x = 0;
    if (++at.y < slab.y) continue;
    at.y = 0;
    ++at.z;
  }
}
#endif
