// The passes of ops/distance/pass.cpp. Each works along whole lines of one axis.
//
// The first pass scans for zeros. It cuts each line into cells and notes the first and the last zero of each, so that a
// work-item can fill its cell without reading the voxels of any other.
//
// The other passes search each line for the voxel that offers the least square. A voxel that lies between two others
// finds its answer between theirs. So a first round searches the whole line for a few voxels and notes their answers,
// and each further round serves FAN_OUT times as many. No round reads a line more than about FAN_OUT times.
//
// All kernels take the same arguments. `unit` is 0 unless the pass is the last, which stores distances.

#if WORDS == 1
typedef uint Square;
#else
typedef ulong Square;
#endif
#define UNREACHED ((Square)1 << (32 * WORDS - 2))

// A launch has a work-item for each cell. A cell has `length` voxels along `axis`, and one along the others.
typedef struct {
  int axis, length, width, height, depth;
} Cells;

// The line of a work-item.
typedef struct {
  // Its first voxel, and the step to the next.
  int3 start, step;
  int length;
  // The work-item's cell, and the first voxel of that, both counted along the line.
  int cell, at;
  // The index of the line's first note, and the step to the next.
  uint first_note, note_step;
} Line;

static inline bool has_cell(Cells cells) {
  return get_global_id(0) < cells.width && get_global_id(1) < cells.height && get_global_id(2) < cells.depth;
}

static inline int part_along(int3 step, int3 vector) {
  return step.x * vector.x + step.y * vector.y + step.z * vector.z;
}

// The notes lie like the voxels, but there is only one for each `noted_length` of those along the line.
static inline Line line_of(IMAGES, Cells cells, int noted_length) {
  const int3 id = (int3)(get_global_id(0), get_global_id(1), get_global_id(2));
  const int3 size = (int3)(JOB.width, JOB.height, JOB.depth);
  Line line;
  line.step = (int3)(cells.axis == 0, cells.axis == 1, cells.axis == 2);
  line.length = part_along(line.step, size);
  line.cell = part_along(line.step, id);
  line.at = line.cell * cells.length;
  const int3 across = id - line.step * line.cell;
  line.start = (int3)(JOB.x, JOB.y, JOB.z) + across;
  const int3 counts = size + line.step * ((line.length - 1) / noted_length + 1 - line.length);
  const Box notes = {0, 0, 0, counts.x, counts.y, counts.z};
  line.first_note = box_index(notes, across.x, across.y, across.z);
  line.note_step = box_index(notes, line.step.x, line.step.y, line.step.z);
  return line;
}

static inline uint note_index(Line line, int note) { return line.first_note + note * line.note_step; }

typedef union {
  pixel whole;
  float samples[CHANNELS];
  uint words[CHANNELS];
} Voxel;

static inline Voxel load_voxel(IMAGES, Line line, int i) {
  const int3 at = line.start + line.step * i;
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

static inline Square square_of(Square weight, int voxels) { return weight * abs(voxels) * abs(voxels); }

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
  const int3 at = line.start + line.step * i;
#if OUT_CHANNELS == 2
  const float2 value = as_float2((uint2)((uint)square, (uint)(square >> 32)));
#else
  float value = as_float((uint)square);
  if (unit > 0) value = square == 0 ? 0 : square == UNREACHED ? INFINITY : rounded_root(square) * unit;
#endif
  store_inside(at.x, at.y, at.z, value);
}

// These stand for the place of a zero where there is none.
#define NONE_BEFORE (-1)
#define NONE_AFTER INT_MAX

__kernel void note_zeros(IMAGES, Cells cells, __global int2* notes, ulong weight, float unit) {
  if (!has_cell(cells)) return;
  const Line line = line_of(PASS_IMAGES, cells, cells.length);
  const int end = line.at + min(cells.length, line.length - line.at);
  int first = NONE_AFTER, last = NONE_BEFORE;
  for (int i = line.at; i < end; ++i) {
    const bool found = is_zero(PASS_IMAGES, line, i);
    first = found ? min(first, i) : first;
    last = found ? i : last;
  }
  notes[note_index(line, line.cell)] = (int2)(first, last);
}

__kernel void scan_for_zeros(IMAGES, Cells cells, __global const int2* notes, ulong weight, float unit) {
  if (!has_cell(cells)) return;
  const Line line = line_of(PASS_IMAGES, cells, cells.length);
  const int end = line.at + min(cells.length, line.length - line.at), last_cell = (line.length - 1) / cells.length;
  int before = NONE_BEFORE, beyond = NONE_AFTER;
  for (int cell = line.cell; cell > 0 && before == NONE_BEFORE;) before = notes[note_index(line, --cell)].y;
  for (int cell = line.cell; cell < last_cell && beyond == NONE_AFTER;) beyond = notes[note_index(line, ++cell)].x;

  const int2 own = notes[note_index(line, line.cell)];
  int after = min(own.x, beyond);
  for (int i = line.at; i < end; ++i) {
    if (after < i) {
      before = after;
      after = i > own.y ? beyond : i;
      while (after < own.y && !is_zero(PASS_IMAGES, line, after)) ++after;
    }
    const Square behind = before == NONE_BEFORE ? UNREACHED : square_of(weight, i - before);
    const Square ahead = after == NONE_AFTER ? UNREACHED : square_of(weight, after - i);
    store_square(PASS_IMAGES, line, i, min(behind, ahead), unit);
  }
}

// The square that one voxel of a line offers to another.
typedef struct {
  Square square;
  int from;
} Offer;

static inline Offer better_offer(IMAGES, Line line, Offer best, int from, Square way) {
  const Offer offer = {load_square(PASS_IMAGES, line, from) + way, from};
  return offer.square < best.square ? offer : best;
}

// The best offer to a work-item's voxel. Earlier rounds have noted where each voxel at a multiple of `noted` got its own.
static inline Offer best_offer(IMAGES, Line line, __global const int* notes, int noted, Square weight) {
  Offer best = {load_square(PASS_IMAGES, line, line.at), line.at};
  if (best.square == 0) return best;

  int low = 0, high = line.length - 1;
  if (noted < line.length) {
    const int before = line.at & -noted, after = before + noted;
    low = notes[note_index(line, before / FAN_OUT)];
    if (after < line.length) high = notes[note_index(line, after / FAN_OUT)];
  }
  // The search spreads to both sides, and ends on each where the way alone is as long as the best offer.
  int left = min(line.at - 1, high), right = max(line.at + 1, low);
  for (bool goes_on = true; goes_on; --left, ++right) {
    const Square way_left = square_of(weight, line.at - left), way_right = square_of(weight, right - line.at);
    const bool tries_left = left >= low && way_left < best.square;
    const bool tries_right = right <= high && way_right < best.square;
    if (tries_left) best = better_offer(PASS_IMAGES, line, best, left, way_left);
    if (tries_right) best = better_offer(PASS_IMAGES, line, best, right, way_right);
    goes_on = tries_left || tries_right;
  }
  return best;
}

__kernel void note_nearest(IMAGES, Cells cells, __global int* notes, ulong weight, float unit) {
  if (!has_cell(cells)) return;
  const Line line = line_of(PASS_IMAGES, cells, FAN_OUT);
  const int noted = cells.length * FAN_OUT;
  if (noted < line.length && line.cell % FAN_OUT == 0) return;
  notes[note_index(line, line.at / FAN_OUT)] = best_offer(PASS_IMAGES, line, notes, noted, weight).from;
}

__kernel void search_for_nearest(IMAGES, Cells cells, __global const int* notes, ulong weight, float unit) {
  if (!has_cell(cells)) return;
  const Line line = line_of(PASS_IMAGES, cells, FAN_OUT);
  store_square(PASS_IMAGES, line, line.at, best_offer(PASS_IMAGES, line, notes, FAN_OUT, weight).square, unit);
}
