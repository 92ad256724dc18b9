#include "ops/measure/tally.hpp"

#include <bit>

namespace kiln::measure {
namespace {

/// The number of samples at the start of a row that have the same bits as the first.
std::size_t run_length(std::span<const float> row) {
  // Most of a label image is long runs, which are passed a block at a time. The compiler makes vectors of a block.
  constexpr std::size_t block = 8;
  const auto first = std::bit_cast<std::uint32_t>(row.front());
  const auto difference = [&](std::size_t i) { return std::bit_cast<std::uint32_t>(row[i]) ^ first; };
  std::size_t length = 1;
  for (; length + block <= row.size(); length += block) {
    std::uint32_t differences = 0;
#pragma GCC unroll 1
    for (std::size_t i = 0; i < block; ++i) differences |= difference(length + i);
    if (differences != 0) break;
  }
  while (length < row.size() && difference(length) == 0) ++length;
  return length;
}

void tally_row(const Tally& tally, const Job& job, std::int64_t y, std::int64_t z, LabelRows& rows) {
  const ConstFloats& labels = job.input();
  const std::span samples{labels.row(y, z), labels.row_floats()};
  for (std::size_t start = 0, length = 0; start < samples.size(); start += length) {
    length = run_length(samples.subspan(start));
    const std::uint32_t label = label_of(std::bit_cast<std::uint32_t>(samples[start]), tally.samples);
    if (label == 0) continue;
    const std::size_t row = rows.row_of(label);
    const std::int64_t x = labels.region.x + static_cast<std::int64_t>(start);
    rows.shape(row).add_run(x - tally.bounds.x, y - tally.bounds.y, z - tally.bounds.z, length);
    // Only the intensities under labels are read, which the processor cannot foresee. The next row is much like this.
    if (tally.channels > 0 && y + 1 < labels.region.bottom()) {
      __builtin_prefetch(job.input(1).at(x, y + 1, z));
      __builtin_prefetch(job.input(1).at(x + static_cast<std::int64_t>(length) - 1, y + 1, z));
    }
    for (std::size_t channel = 0; channel < tally.channels; ++channel) {
      const std::span pixels{job.input(1).at(x, y, z), length * tally.channels};
      rows.intensity(row, channel).add(pixels.subspan(channel), tally.channels);
    }
  }
}

}  // namespace

LabelRows tally_on_cpu(const Tally& tally, Job& job) {
  LabelRows rows{tally.channels};
  const Region part = job.region();
  for (std::int64_t z = part.z; z < part.back(); ++z) {
    for (std::int64_t y = part.y; y < part.bottom(); ++y) tally_row(tally, job, y, z, rows);
  }
  return rows;
}

}  // namespace kiln::measure
