// Folds pixels into the cells of a reduction, which engine/compute/cells.hpp describes.
//
// The inputs are the values and then the bins, as far as there are any. If LOCAL_WORDS is above 0, each work-group folds
// into cells of its own in local memory, and merges them into the global ones at its end.

#define RANGE 0
#define SUM 1
#define COUNT 2

#if LOCAL_WORDS > 0
#define CELLS volatile __local uint*
#else
#define CELLS volatile __global uint*
#endif

// PoCL 3 crashes if a kernel's local memory reaches a function that is not inlined. Oclgrind fails if such a function
// takes IMAGES, so none does.
#define INLINED static __attribute__((always_inline))

// Adds an amount to one word of a cell, and carries what is left over into the words above. It is a macro so that it
// serves both kinds of memory.
#define ADD_TO_CELL(cell, first_word, first_amount)                   \
  do {                                                                \
    long left = (first_amount);                                       \
    for (int at = (first_word); left != 0 && at < WORDS; ++at) {      \
      const uint low = (uint)left, was = atomic_add((cell) + at, low); \
      left = (left >> 32) + (was + low < was ? 1 : 0);                \
    }                                                                 \
  } while (false)

typedef union {
  pixel whole;
  float channel[4];
} Samples;

// For each fold: what a work-item has folded since its bin last changed, how that starts, how it takes a pixel, and how
// it goes into the cells of the bin.

#if FOLD == RANGE

#define CELLS_PER_BIN CHANNELS

typedef struct {
  Samples low, high;
} Run;

static inline void start(Run* run) {
  run->low.whole = FLT_MAX;
  run->high.whole = -FLT_MAX;
}

INLINED void take(Run* run, CELLS cells, pixel samples) {
  // An infinity becomes NaN, which fmin and fmax pass over.
  const pixel finite = samples + 0 * samples;
  run->low.whole = fmin(run->low.whole, finite);
  run->high.whole = fmax(run->high.whole, finite);
}

static inline uint key_of(float value) {
  const uint bits = value == 0 ? 0 : as_uint(value);
  return bits >> 31 != 0 ? ~bits : bits | 0x80000000u;
}

INLINED void flush(const Run* run, CELLS cells) {
#pragma unroll
  for (int c = 0; c < CHANNELS; ++c) {
    if (run->low.channel[c] > run->high.channel[c]) continue;
    atomic_max(cells + c * WORDS, ~key_of(run->low.channel[c]));
    atomic_max(cells + c * WORDS + 1, key_of(run->high.channel[c]));
  }
}

#elif FOLD == SUM

#define CELLS_PER_BIN CHANNELS

// For each channel, the sum of the latest samples that belong at one word. Each takes at most 55 bits.
typedef struct {
  long amount[CHANNELS];
  int word[CHANNELS];
} Run;

static inline void start(Run* run) {
#pragma unroll
  for (int c = 0; c < CHANNELS; ++c) run->amount[c] = run->word[c] = 0;
}

INLINED void take(Run* run, CELLS cells, pixel samples) {
  Samples value;
  value.whole = samples;
#pragma unroll
  for (int c = 0; c < CHANNELS; ++c) {
    const uint bits = as_uint(value.channel[c]), exponent = bits >> 23 & 255, shift = max(exponent, 1u) - 1;
    if (bits << 1 == 0 || exponent == 255) continue;
    if (shift / 32 != run->word[c]) {
      ADD_TO_CELL(cells + c * WORDS, run->word[c], run->amount[c]);
      run->word[c] = shift / 32;
      run->amount[c] = 0;
    }
    const long size = (long)((bits & 0x7fffff) | (exponent > 0 ? 0x800000 : 0)) << shift % 32;
    run->amount[c] += bits >> 31 != 0 ? -size : size;
  }
}

INLINED void flush(const Run* run, CELLS cells) {
#pragma unroll
  for (int c = 0; c < CHANNELS; ++c) ADD_TO_CELL(cells + c * WORDS, run->word[c], run->amount[c]);
}

#else

#define CELLS_PER_BIN 1

typedef int Run;

static inline void start(Run* run) { *run = 0; }
INLINED void take(Run* run, CELLS cells, pixel samples) { ++*run; }
INLINED void flush(const Run* run, CELLS cells) { ADD_TO_CELL(cells, 0, *run); }

#endif

// It is negative for a pixel that is left out.
static inline int bin_at(IMAGES, int bins, int x, int y, int z) {
#if !HAS_BINS
  return 0;
#else
#if FOLD == COUNT
  const pixel samples = load(x, y, z);
#else
  const pixel1 samples = load1(x, y, z);
#endif
  const float bin = *(const float*)&samples;
  return bin >= 0 && bin < bins ? (int)bin : -1;
#endif
}

// `slice_words` is 0 if all slices share their cells.
__kernel void accumulate(IMAGES, volatile __global uint* cells, Box part, int bins, int first_slice, int slice_words) {
  cells += (part.z + (int)get_global_id(2) - first_slice) * slice_words;
#if LOCAL_WORDS > 0
  volatile __local uint own[LOCAL_WORDS];
  const int words = bins * CELLS_PER_BIN * WORDS, items = get_local_size(0) * get_local_size(1);
  const int item = get_local_id(1) * get_local_size(0) + get_local_id(0);
  for (int i = item; i < words; i += items) own[i] = 0;
  barrier(CLK_LOCAL_MEM_FENCE);
  CELLS into = own;
#else
  CELLS into = cells;
#endif

  // This work-item folds ROWS pixels of a column.
  const int x = part.x + get_global_id(0), top = part.y + get_global_id(1) * ROWS, z = part.z + get_global_id(2);
  const int rows = x < part.x + part.width ? part.y + part.height - top : 0;
  int bin = 0;
  Run run;
  start(&run);
#if FOLD == RANGE && !HAS_BINS
  // A pixel may count twice in a range. So the last row repeats, and all the loads can be under way at once.
  if (rows > 0) {
#pragma unroll 16
    for (int j = 0; j < ROWS; ++j) take(&run, into, load(x, top + min(j, rows - 1), z));
  }
#else
  for (int y = top; y < top + min(rows, ROWS); ++y) {
    const int next = bin_at(PASS_IMAGES, bins, x, y, z);
    if (next < 0) continue;
    if (next != bin) {
      flush(&run, into + bin * CELLS_PER_BIN * WORDS);
      start(&run);
      bin = next;
    }
    take(&run, into + bin * CELLS_PER_BIN * WORDS, load(x, y, z));
  }
#endif
  flush(&run, into + bin * CELLS_PER_BIN * WORDS);

#if LOCAL_WORDS > 0
  barrier(CLK_LOCAL_MEM_FENCE);
  for (int i = item; i < words; i += items) {
#if FOLD == RANGE
    if (own[i] != 0) atomic_max(cells + i, own[i]);
#else
    ADD_TO_CELL(cells + i / WORDS * WORDS, i % WORDS, own[i]);
#endif
  }
#endif
}

__kernel void clear_cells(IMAGES, __global uint* cells, int words) {
  if (get_global_id(0) < words && get_global_id(1) == 0) cells[get_global_id(0)] = 0;
}
