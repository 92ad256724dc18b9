// Adds up the moments of labels in a hash table. ops/measure/moments.hpp explains the fields.
//
// The first input is the labels. If INTENSITIES is above 0, the second has that many channels.

// What the bits of a sample stand for, as in ops/measure/label_samples.hpp.
#define FLOATS 0
#define BITS_OF_I32 1

#define SUM_WORDS 11
#define SPARE_BITS 17

// Atomics have only 32 bits, so a longer number is several words, the lowest first.
typedef struct {
  uint voxels[2], sums[3][2];
  uint inverted_least[3], greatest[3];
  uint label, padding;
} Shape;

typedef struct {
  uint inverted_least, greatest, sum[SUM_WORDS];
} Intensity;

// The table starts with this. The shapes of all slots follow, and then their intensities.
typedef struct {
  uint labels, bad_sample;
} Status;

typedef struct {
  volatile __global Status* status;
  volatile __global Shape* shapes;
  volatile __global Intensity* intensities;
  __global uint* used_slots;
  uint slots;
} Table;

// What a work-item has added up since it met another label. The amounts belong at the given words of the sums.
typedef struct {
  uint label, slot, voxels;
  ulong sum_y, sum_z;
  uint least_y, greatest_y, least_z, greatest_z;
#if INTENSITIES > 0
  uint inverted_least[INTENSITIES], greatest[INTENSITIES], word[INTENSITIES];
  long amount[INTENSITIES];
#endif
} Run;

#define INLINED static __attribute__((always_inline))

// Adds an amount to the first of some words, and carries what is left over into the others.
INLINED void add_words(volatile __global uint* words, int count, long amount) {
  for (int i = 0; amount != 0 && i < count; ++i) {
    const uint low = (uint)amount, was = atomic_add(words + i, low);
    amount = (amount >> 32) + (was + low < was ? 1 : 0);
  }
}

// A sample that is no label is noted in the status, and gives 0. Small floats are told by their bits, since a device
// may take them for 0.
INLINED uint label_of(const Table* table, uint bits, int samples) {
  const float value = as_float(bits);
  if (samples == FLOATS) {
    if (bits >= as_uint(1.0f) && bits < as_uint(0x1p32f) && value == trunc(value)) return (uint)value;
    if (bits << 1 == 0) return 0;
  } else if (samples != BITS_OF_I32 || bits >> 31 == 0) {
    return bits;
  }
  atomic_max(&table->status->bad_sample, bits);
  return 0;
}

// The slot of a label, which it claims if the label is new. Once the table is too full, it gives `slots` instead.
INLINED uint slot_for(const Table* table, uint label) {
  const uint most_labels = table->slots / 2, golden_ratio = 0x9e3779b9u;
  for (uint slot = mul_hi(label * golden_ratio, table->slots);; slot = (slot + 1) & (table->slots - 1)) {
    const uint owner = atomic_cmpxchg(&table->shapes[slot].label, 0, label);
    if (owner == label) return slot;
    // This counts a new label. Otherwise it only reads the count, so that the search in a full table ends.
    const uint labels = atomic_add(&table->status->labels, owner == 0 ? 1 : 0);
    if (owner == 0 && labels < most_labels) {
      table->used_slots[labels] = slot;
      return slot;
    }
    if (owner == 0 || labels > most_labels) return table->slots;
  }
}

INLINED void start_run(Run* run, uint label, uint slot) {
  run->label = label;
  run->slot = slot;
  run->voxels = run->greatest_y = run->greatest_z = 0;
  run->sum_y = run->sum_z = 0;
  run->least_y = run->least_z = UINT_MAX;
#if INTENSITIES > 0
#pragma unroll
  for (int c = 0; c < INTENSITIES; ++c) run->inverted_least[c] = run->greatest[c] = run->amount[c] = run->word[c] = 0;
#endif
}

INLINED void take_place(Run* run, uint y, uint z) {
  ++run->voxels;
  run->sum_y += y;
  run->sum_z += z;
  run->least_y = min(run->least_y, y);
  run->greatest_y = max(run->greatest_y, y);
  run->least_z = min(run->least_z, z);
  run->greatest_z = z;
}

#if INTENSITIES > 0
INLINED void flush_amount(const Table* table, const Run* run, int c) {
  volatile __global uint* sum = table->intensities[run->slot * INTENSITIES + c].sum;
  add_words(sum + run->word[c], SUM_WORDS - run->word[c], run->amount[c]);
}

INLINED void take_samples(const Table* table, Run* run, pixel1 samples) {
  union {
    pixel1 whole;
    uint bits[4];
  } channels;
  channels.whole = samples;
#pragma unroll
  for (int c = 0; c < INTENSITIES; ++c) {
    const uint bits = channels.bits[c] << 1 == 0 ? 0 : channels.bits[c];
    const uint key = bits >> 31 != 0 ? ~bits : bits | 0x80000000u;
    run->inverted_least[c] = max(run->inverted_least[c], ~key);
    run->greatest[c] = max(run->greatest[c], key);

    const uint exponent = bits >> 23 & 255, shift = max(exponent, 1u) - 1 + SPARE_BITS;
    if (bits == 0 || exponent == 255) continue;
    if (shift / 32 != run->word[c]) {
      flush_amount(table, run, c);
      run->word[c] = shift / 32;
      run->amount[c] = 0;
    }
    const long size = (long)((bits & 0x7fffff) | (exponent > 0 ? 0x800000 : 0)) << shift % 32;
    run->amount[c] += bits >> 31 != 0 ? -size : size;
  }
}
#endif

INLINED void flush_run(const Table* table, const Run* run, uint x) {
  if (run->label == 0) return;
  volatile __global Shape* shape = table->shapes + run->slot;
  add_words(shape->voxels, 2, run->voxels);
  add_words(shape->sums[0], 2, (long)x * run->voxels);
  add_words(shape->sums[1], 2, run->sum_y);
  add_words(shape->sums[2], 2, run->sum_z);
  atomic_max(&shape->inverted_least[0], ~x);
  atomic_max(&shape->inverted_least[1], ~run->least_y);
  atomic_max(&shape->inverted_least[2], ~run->least_z);
  atomic_max(&shape->greatest[0], x);
  atomic_max(&shape->greatest[1], run->greatest_y);
  atomic_max(&shape->greatest[2], run->greatest_z);
#if INTENSITIES > 0
#pragma unroll
  for (int c = 0; c < INTENSITIES; ++c) {
    volatile __global Intensity* intensity = table->intensities + run->slot * INTENSITIES + c;
    atomic_max(&intensity->inverted_least, run->inverted_least[c]);
    atomic_max(&intensity->greatest, run->greatest[c]);
    flush_amount(table, run, c);
  }
#endif
}

// A work-item takes a box of the size `share`, which is one voxel wide, out of the part from `start` to `end`.
// Coordinates are stored as offsets from `corner`.
__kernel void tally_labels(IMAGES, __global Status* status, __global uint* used_slots, uint slots, int samples,
                           int4 corner, int4 start, int4 end, int4 share) {
  __global Shape* shapes = (__global Shape*)(status + 1);
  const Table table = {status, shapes, (__global Intensity*)(shapes + slots), used_slots, slots};
  const int4 first = start + share * (int4)((int)get_global_id(0), (int)get_global_id(1), (int)get_global_id(2), 0);
  const int4 stop = min(first + share, end);
  if (first.x >= stop.x) return;

  Run run;
  start_run(&run, 0, 0);
  for (int z = first.z; z < stop.z; ++z) {
    for (int y = first.y; y < stop.y; ++y) {
      const uint label = label_of(&table, as_uint(load(first.x, y, z)), samples);
      if (label == 0) continue;
      if (label != run.label) {
        flush_run(&table, &run, first.x - corner.x);
        start_run(&run, label, slot_for(&table, label));
        if (run.slot == slots) return;
      }
      take_place(&run, y - corner.y, z - corner.z);
#if INTENSITIES > 0
      take_samples(&table, &run, load1(first.x, y, z));
#endif
    }
  }
  flush_run(&table, &run, first.x - corner.x);
}

__kernel void clear_rows(IMAGES, __global uint* table, int words) {
  if (get_global_id(0) < words && get_global_id(1) == 0) table[get_global_id(0)] = 0;
}

// Copies the rows that are in use to `found`: first all their shapes, and then their intensities.
__kernel void gather_rows(IMAGES, __global const Status* status, __global const uint* used_slots, uint slots,
                          __global Shape* found, uint labels) {
  const uint row = get_global_id(0);
  if (row >= labels || get_global_id(1) != 0) return;
  __global const Shape* shapes = (__global const Shape*)(status + 1);
  const uint slot = used_slots[row];
  found[row] = shapes[slot];
  __global const Intensity* from = (__global const Intensity*)(shapes + slots) + slot * INTENSITIES;
  __global Intensity* to = (__global Intensity*)(found + labels) + row * INTENSITIES;
  for (int c = 0; c < INTENSITIES; ++c) to[c] = from[c];
}
