// How samples are sorted into layers, and how the layers' convolutions become results. It follows fft.cl, and does what
// ops/volume/fft/layers.cpp does on the CPU, where the structs and constants are explained.

enum { BRIGHT, BRIGHT_REACH, NON_FINITE_REACH, ORDINARY };

#define MOST_CONTRAST 0x1p14f
#define CELL_HEIGHT 16
#define NOISE_SHARE 1e-6f
#define RAISED_SHARE 0.125f

typedef struct {
  float sum, magnitude, largest;
} SliceTotals;

typedef struct {
  float sum, sum_rest, non_zero;
  int has_negative, is_whole, raises_faint;
} FilterTotals;

typedef struct {
  float limit, least, greatest, magnitude, non_zero, exceptions, non_finite;
  int is_whole;
} Survey;

typedef struct {
  float base, base_rest, flats[3], noise, least_ordinary, least_bright, least_count, spoilt;
  int is_whole;
} Finish;

static inline bool is_count(int layer) { return layer == BRIGHT_REACH || layer == NON_FINITE_REACH; }

static inline float nearest_to_zero(float least, float greatest) { return fmin(fmax(0.0f, least), greatest); }

static inline Survey empty_survey(float limit) { return (Survey){limit, FLT_MAX, -FLT_MAX, 0.0f, 0.0f, 0.0f, 0.0f, 1}; }

// Adds a sample, and returns its magnitude if it is ordinary, or else zero.
static inline float add_to_survey(Survey* survey, float sample) {
  if (!(fabs(sample) <= survey->limit)) {
    survey->exceptions += 1.0f;
    survey->non_finite += isfinite(sample) ? 0.0f : sample;
    return 0.0f;
  }
  survey->least = fmin(survey->least, sample);
  survey->greatest = fmax(survey->greatest, sample);
  survey->magnitude += fabs(sample);
  survey->non_zero += sample != 0.0f ? 1.0f : 0.0f;
  survey->is_whole &= rint(sample) == sample;
  return fabs(sample);
}

static inline Survey joined(Survey a, Survey b) {
  return (Survey){a.limit,
                  fmin(a.least, b.least),
                  fmax(a.greatest, b.greatest),
                  a.magnitude + b.magnitude,
                  a.non_zero + b.non_zero,
                  a.exceptions + b.exceptions,
                  a.non_finite + b.non_finite,
                  a.is_whole & b.is_whole};
}

// The layers that a window has, as one bit for each.
static inline int layers_of(Survey survey) {
  return (survey.limit < FLT_MAX ? 1 << BRIGHT | 1 << BRIGHT_REACH : 0) |
         (survey.non_finite != 0.0f ? 1 << NON_FINITE_REACH : 0) | 1 << ORDINARY;
}

static inline Finish finish_of(FilterTotals totals, __global const SliceTotals* slices, __global const Survey* surveys,
                               int depth) {
  Survey all = empty_survey(FLT_MAX);
#pragma unroll 8
  for (int z = 0; z < depth; ++z) all = joined(all, surveys[z]);
  const float offset = nearest_to_zero(all.least, all.greatest), base = offset * totals.sum;
  Finish finish = {.base = base,
                   .base_rest = fma(offset, totals.sum, -base) + offset * totals.sum_rest,
                   .flats = {all.least * totals.sum, all.greatest * totals.sum, base},
                   .noise = 0.0f,
                   .least_count = fmax(0.5f, NOISE_SHARE * fmin(all.exceptions, totals.non_zero)),
                   .spoilt = totals.has_negative ? all.non_finite * 0.0f : all.non_finite,
                   .is_whole = totals.is_whole & all.is_whole};
  float bright_noise = 0.0f;
#pragma unroll 8
  for (int z = 0; z < depth; ++z) {
    const Survey survey = surveys[z];
    const SliceTotals weights = slices[z];
    const float own = nearest_to_zero(survey.least, survey.greatest), step = own - offset;
    const float range = fmax(survey.greatest - own, own - survey.least);
    finish.base_rest += step * weights.sum;
    finish.noise += NOISE_SHARE * fabs(step) * weights.magnitude +
                    fmin(NOISE_SHARE * range * weights.magnitude, NOISE_SHARE * survey.magnitude * weights.largest);
    const float peak = survey.limit < FLT_MAX ? survey.limit * MOST_CONTRAST : 0.0f;
    bright_noise += NOISE_SHARE * peak * fmin(weights.magnitude, survey.exceptions * weights.largest);
  }
  finish.least_ordinary = finish.least_bright = -INFINITY;
  if (totals.raises_faint) {
    finish.least_ordinary = RAISED_SHARE * finish.noise;
    finish.least_bright = RAISED_SHARE * bright_noise;
    finish.noise = 0.0f;
  }
  return finish;
}

// What a sample is in a layer, before it is scaled.
static inline float split(int layer, float limit, float offset, float sample) {
  const int kind = fabs(sample) <= limit ? ORDINARY : fabs(sample) <= FLT_MAX ? BRIGHT : NON_FINITE_REACH;
  if (kind != (layer == BRIGHT_REACH ? BRIGHT : layer)) return 0.0f;
  return is_count(layer) ? 1.0f : sample - offset;
}

// The result of the layers up to this one, from its convolution and the result of those before.
static inline float merge(int layer, const Finish* finish, float value, float earlier) {
  if (layer == BRIGHT) return fmax(value, finish->least_bright);
  if (layer == BRIGHT_REACH) return value > finish->least_count ? earlier : 0.0f;
  if (layer == NON_FINITE_REACH) return value > finish->least_count ? finish->spoilt : earlier;
  const float sum = (value + finish->base_rest) + finish->base;
  float result = fmax(sum, finish->least_ordinary);
  UNROLLED for (int i = 0; i < 3; ++i) {
    if (fabs(sum - finish->flats[i]) <= finish->noise) result = finish->flats[i];
  }
  result += earlier;
  return finish->is_whole ? rint(result) + 0.0f : result;
}
