// The passes of ops/distance/pass.cpp. Each works along whole lines of AXIS, and keeps some notes for each line.
//
// The first pass looks for zeros. Its notes are a tree of words. The lowest level has a bit for each voxel, which is
// set if that is zero. Each further level has a bit for each word below, which is set if any bit of that word is. A
// voxel climbs the tree until it sees a zero, and then descends to it.
//
// The other passes search each line for the voxel that offers the least square. A voxel that lies between two others
// finds its answer between theirs. So a first round searches the whole line for a few voxels and notes their answers,
// and each further round serves FAN_OUT times as many. No round reads a line more than about FAN_OUT times.
//
// `unit` is 0 unless the pass is the last, which stores distances in the place of squares.

// The values of NORM, as in ops/distance/metric.hpp.
#define EUCLIDEAN 0
#define MANHATTAN 1
#define CHEBYSHEV 2

#if WORDS == 1
typedef uint Square;
#else
typedef ulong Square;
#endif
#define UNREACHED ((Square)1 << (32 * WORDS - 2))

#define STEP ((int3)(AXIS == 0, AXIS == 1, AXIS == 2))
#define ALONG(vector) (AXIS == 0 ? (vector).x : AXIS == 1 ? (vector).y : (vector).z)

// A launch cuts each line into cells of `length` voxels, and has a work-item for each.
typedef struct {
  int length, width, height, depth, notes_of_line;
} Cells;

// The line of a work-item.
typedef struct {
  // Its first voxel.
  int3 start;
  int length;
  // The work-item's cell, and the first voxel of that, both counted along the line.
  int cell, at;
  // The index of the line's first note, and the step to the next.
  uint first_note, note_step;
} Line;

static inline bool has_cell(Cells cells) {
  return get_global_id(0) < cells.width && get_global_id(1) < cells.height && get_global_id(2) < cells.depth;
}

// The notes are laid out like an image whose lines are shorter, so that neighbouring work-items read neighbours.
static inline Line line_of(IMAGES, Cells cells) {
  const int3 id = (int3)(get_global_id(0), get_global_id(1), get_global_id(2));
  const int3 size = (int3)(JOB.width, JOB.height, JOB.depth);
  const int3 across = id * (1 - STEP), counts = size * (1 - STEP) + cells.notes_of_line * STEP;
  const Box notes = {0, 0, 0, counts.x, counts.y, counts.z};
  Line line;
  line.start = (int3)(JOB.x, JOB.y, JOB.z) + across;
  line.length = ALONG(size);
  line.cell = ALONG(id);
  line.at = line.cell * cells.length;
  line.first_note = box_index(notes, across.x, across.y, across.z);
  line.note_step = box_index(notes, AXIS == 0, AXIS == 1, AXIS == 2);
  return line;
}

static inline uint note_index(Line line, int note) { return line.first_note + note * line.note_step; }

typedef union {
  pixel whole;
  float samples[CHANNELS];
  uint words[CHANNELS];
} Voxel;

static inline Voxel load_voxel(IMAGES, Line line, int i) {
  const int3 at = line.start + STEP * i;
  const Voxel voxel = {load(at.x, at.y, at.z)};
  return voxel;
}

static inline bool is_zero(IMAGES, Line line, int i) {
  const Voxel voxel = load_voxel(PASS_IMAGES, line, i);
  bool is_black = true;
  for (int c = 0; c < COLOURS; ++c) is_black &= voxel.samples[c] == 0;
  return is_black || (CHANNELS > COLOURS && voxel.samples[CHANNELS - 1] == 0);
}

static inline Square load_square(IMAGES, Line line, int i) {
  const Voxel voxel = load_voxel(PASS_IMAGES, line, i);
  return upsample(WORDS == 2 ? voxel.words[CHANNELS - 1] : 0u, voxel.words[0]);
}

// What a voxel that has this square offers to another of its line, which lies `voxels` away.
static inline Square offer_of(Square square, Square weight, int voxels) {
  if (NORM == EUCLIDEAN) return square + weight * ((Square)voxels * (Square)voxels);
  return NORM == MANHATTAN ? square + abs(voxels) : max(square, (Square)abs(voxels));
}

// ops/distance/metric.hpp explains this.
static inline float rounded_root(Square square) {
  const int fraction_bits = 23, exponent_bias = 127, hidden_bit = 1 << fraction_bits;
  const float root = root_(convert_float(square));
  if (square <= 2 * hidden_bit) return root;
  const ulong halves = 2 * (hidden_bit + as_int(root) % hidden_bit);
  const int exponent = (as_int(root) >> fraction_bits) - exponent_bias - fraction_bits - 1;
  const int up = max(2 * exponent, 0), down = max(-2 * exponent, 0);
  const bool is_low = (ulong)square << down > (halves + 1) * (halves + 1) << up;
  const bool is_high = (ulong)square << down < (halves - 1) * (halves - 1) << up;
  return as_float(as_int(root) + is_low - is_high);
}

static inline void store_square(IMAGES, Line line, int i, Square square, float unit) {
  const int3 at = line.start + STEP * i;
#if OUT_CHANNELS == 2
  const float2 value = as_float2((uint2)((uint)square, (uint)(square >> 32)));
#else
  float value = as_float((uint)square);
  if (unit > 0 && square > 0) {
    value = square == UNREACHED ? INFINITY : (NORM == EUCLIDEAN ? rounded_root(square) : (float)square) * unit;
  }
#endif
  store_inside(at.x, at.y, at.z, value);
}

// A word has 2^5 bits.
#define WORD_SHIFT 5
#define WORD_BITS (1 << WORD_SHIFT)

static inline int words_in_level(Line line, int level) {
  return ((line.length - 1) >> WORD_SHIFT >> (WORD_SHIFT * level)) + 1;
}

__kernel void note_zeros(IMAGES, Cells cells, __global uint* notes) {
  if (!has_cell(cells)) return;
  const Line line = line_of(PASS_IMAGES, cells);
  const int count = min(WORD_BITS, line.length - line.at);
  uint word = 0;
  for (int i = 0; i < count; ++i) word |= (uint)is_zero(PASS_IMAGES, line, line.at + i) << i;
  notes[note_index(line, line.cell)] = word;
}

// Makes the level above the `count` words that start at the note `first`.
__kernel void note_words(IMAGES, Cells cells, __global uint* notes, int first, int count) {
  if (!has_cell(cells)) return;
  const Line line = line_of(PASS_IMAGES, cells);
  const int below = line.cell * WORD_BITS;
  uint word = 0;
  for (int i = 0; i < min(WORD_BITS, count - below); ++i) {
    word |= (uint)(notes[note_index(line, first + below + i)] != 0) << i;
  }
  notes[note_index(line, first + count + line.cell)] = word;
}

// The square of the way from a voxel to the nearest zero on one side of it.
static inline Square square_to_zero(Line line, __global const uint* notes, int voxel, bool ahead, Square weight) {
  int level = 0, first = 0, index = voxel >> WORD_SHIFT, bit = voxel & (WORD_BITS - 1);
  uint word;
  for (;; ++level) {
    word = notes[note_index(line, first + index)] & (ahead ? ~0u << bit : ~0u >> (WORD_BITS - 1 - bit));
    if (word != 0) break;
    const int next = ahead ? index + 1 : index - 1;
    if (next < 0 || next == words_in_level(line, level)) return UNREACHED;
    first += words_in_level(line, level);
    index = next >> WORD_SHIFT;
    bit = next & (WORD_BITS - 1);
  }
  for (;;) {
    // Ahead, the nearest bit is the lowest, and behind it is the highest.
    index = index * WORD_BITS + WORD_BITS - 1 - clz(ahead ? word & -word : word);
    if (level == 0) return offer_of(0, weight, index - voxel);
    first -= words_in_level(line, --level);
    word = notes[note_index(line, first + index)];
  }
}

__kernel void find_zeros(IMAGES, Cells cells, __global const uint* notes, ulong weight, float unit) {
  if (!has_cell(cells)) return;
  const Line line = line_of(PASS_IMAGES, cells);
  const int end = line.at + min(cells.length, line.length - line.at);
  for (int i = line.at; i < end; ++i) {
    Square square = square_to_zero(line, notes, i, false, weight);
    if (square > 0) square = min(square, square_to_zero(line, notes, i, true, weight));
    store_square(PASS_IMAGES, line, i, square, unit);
  }
}

// The first and the last voxel that can offer the least square to `at`, if earlier rounds have served the multiples of
// `noted`.
static inline int2 candidates_for(Line line, __global const int* notes, int at, int noted) {
  int2 ends = (int2)(0, line.length - 1);
  if (noted >= line.length) return ends;
  const int before = at & -noted, after = before + noted;
  ends.x = notes[note_index(line, before / FAN_OUT)];
  if (after < line.length) ends.y = notes[note_index(line, after / FAN_OUT)];
  // Under the other norms many offers are equal, so two answers may lie in the wrong order.
  return (int2)(min(ends.x, ends.y), max(ends.x, ends.y));
}

// One round but the last. It notes the answer for the first voxel of each cell.
__kernel void note_nearest(IMAGES, Cells cells, __global int* notes, ulong weight) {
  if (!has_cell(cells)) return;
  const Line line = line_of(PASS_IMAGES, cells);
  const int noted = cells.length * FAN_OUT;
  if (noted < line.length && line.cell % FAN_OUT == 0) return;

  Square least = load_square(PASS_IMAGES, line, line.at);
  int nearest = line.at;
  if (least > 0) {
    // Beyond this reach, the way alone is longer than the voxel's own offer. The margin covers the rounding of floats.
    const float margin = 1.001f;
    const float voxels = NORM == EUCLIDEAN ? sqrt((float)least / (float)weight) : (float)least;
    const int reach = fmin(voxels * margin, (float)line.length);
    const int2 ends = candidates_for(line, notes, line.at, noted);
    for (int from = max(ends.x, line.at - reach); from <= min(ends.y, line.at + reach); ++from) {
      const Square offer = offer_of(load_square(PASS_IMAGES, line, from), weight, from - line.at);
      nearest = offer < least ? from : nearest;
      least = min(offer, least);
    }
  }
  notes[note_index(line, line.at / FAN_OUT)] = nearest;
}

// The last round. The FAN_OUT voxels of a cell have the same candidates, so each of those is read once for all.
__kernel void find_nearest(IMAGES, Cells cells, __global const int* notes, ulong weight, float unit) {
  if (!has_cell(cells)) return;
  const Line line = line_of(PASS_IMAGES, cells);
  const int2 ends = candidates_for(line, notes, line.at, FAN_OUT);
  Square least[FAN_OUT];
#pragma unroll
  for (int i = 0; i < FAN_OUT; ++i) least[i] = UNREACHED;
  for (int from = ends.x; from <= ends.y; ++from) {
    const Square square = load_square(PASS_IMAGES, line, from);
#pragma unroll
    for (int i = 0; i < FAN_OUT; ++i) least[i] = min(least[i], offer_of(square, weight, from - line.at - i));
  }
#pragma unroll
  for (int i = 0; i < FAN_OUT; ++i) {
    if (line.at + i < line.length) store_square(PASS_IMAGES, line, line.at + i, least[i], unit);
  }
}
