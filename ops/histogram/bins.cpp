#include "ops/histogram/bins.hpp"

#include <algorithm>

namespace kiln::histogram {
namespace {

constexpr int fine_level_count = 1 << 16;
/// Integers that spread over more values than this share their bins.
constexpr int most_whole_numbers = 1 << 18;

double width_of(const Range& range) { return std::max(double{range.greatest} - range.least, 0.0); }

Bins whole_numbers_over(const Range& range) {
  if (width_of(range) >= most_whole_numbers) return Bins::levels_over(range, most_whole_numbers);
  return {.first = range.least, .step = 1, .count = static_cast<int>(width_of(range)) + 1, .exact = true};
}

/// A level for each value of a type of 8 or 16 bits, as the engine reads it.
Bins every_value_of(const Format& format) {
  const int count = 1 << (8 * size_of(format.type));
  const int least = format.type == SampleType::i8 || format.type == SampleType::i16 ? -count / 2 : 0;
  const float step = format.is_data() ? 1 : static_cast<float>(1.0 / (least + count - 1));
  return {.first = static_cast<float>(least) * step, .step = step, .count = count, .exact = true};
}

/// Whether reading in that format gives the stored samples, which colour only divides by its white.
bool keeps_samples(const Format& stored, const Format& read_as) {
  if (stored.is_data()) return stored.scale == 1 && stored.offset == 0;
  return stored.colours == read_as.colours && stored.light == read_as.light && stored.alpha == read_as.alpha;
}

}  // namespace

Bins Bins::levels_over(const Range& range, int count) {
  return {.first = range.least, .step = width_of(range) / (count - 1), .count = count};
}

Bins Bins::intervals_over(const Range& range, int count) {
  Bins bins{.first = range.least, .step = width_of(range) / count, .count = count};
  for (int bin = 0; bin < count; ++bin) bins.edges.push_back(bins.level(bin));
  bins.edges.push_back(std::numeric_limits<float>::infinity());
  return bins;
}

float Bins::value(int bin) const {
  return edges.empty() ? level(bin) : static_cast<float>((double{level(bin)} + level(bin + 1)) / 2);
}

float Bins::half_steps_per_unit() const {
  return step == 0 ? 0 : static_cast<float>(std::min<double>(2 / step, std::numeric_limits<float>::max()));
}

Binning binning_for(const ImageInfo& image, const Format& read_as, BinsOfRange for_floats) {
  const Format& stored = image.format;
  const bool were_integers = stored.type == SampleType::f64 && image.metadata.file.widened_integers;
  if (!(is_integer(stored.type) || were_integers) || !keeps_samples(stored, read_as)) return for_floats;
  if (size_of(stored.type) <= 2) return every_value_of(stored);
  if (stored.is_data()) return whole_numbers_over;
  return for_floats;
}

Bins fine_levels(const Range& range) { return Bins::levels_over(range, fine_level_count); }

}  // namespace kiln::histogram
