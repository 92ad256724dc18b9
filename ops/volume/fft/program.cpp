#include "ops/volume/fft/program.hpp"

#include <algorithm>

namespace kiln::volume::fft {
namespace {

/// The smaller group is for a GPU that has too few registers for the larger.
constexpr std::array tuned_groups{256, 64};
constexpr int tuned_frequencies = 32;

/// The local memory of a strip. With several lines it is padded by one more.
std::size_t strip_bytes(const Transform& transform, int lines) {
  return sizeof(std::complex<float>) * transform.length * (lines > 1 ? lines + 1 : 1);
}

/// The most lines that a strip can have within the local memory that every GPU has.
int lines_of_strip(const Transform& transform) {
  constexpr std::size_t most_bytes = 31 << 10;
  int lines = Transform::granule;
  while (lines > 1 && strip_bytes(transform, lines) > most_bytes) lines /= 2;
  return lines;
}

/// One hexadecimal digit for each stage, with the first as the lowest.
std::int64_t packed_radices(const Transform& transform) {
  std::int64_t digits = 0;
  for (std::size_t stage = 0; stage < transform.radices.size(); ++stage)
    digits += std::int64_t{transform.radices[stage]} << 4 * stage;
  return digits;
}

}  // namespace

Program::Program(ClJob& job, std::string_view source, const Blocks& blocks,
                 std::initializer_list<std::string_view> kernels)
    : source_(source),
      blocks_(blocks),
      columns_(lines_of_strip(blocks.columns)),
      rows_(lines_of_strip(blocks.rows)),
      frequencies_(tuned_frequencies) {
  const std::size_t local_bytes = std::max(strip_bytes(blocks.columns, columns_), strip_bytes(blocks.rows, rows_));
  const auto suits = [&](std::string_view kernel) { return job.suits(groups(kernel, 1), local_bytes); };
  for (const int group : tuned_groups) {
    group_ = group;
    if (std::ranges::all_of(kernels, suits)) return;
  }
  group_ = columns_ = rows_ = frequencies_ = 1;
}

ClLaunch Program::groups(std::string_view kernel, std::int64_t across, std::int64_t down) const {
  return {.source = source_,
          .kernel = kernel,
          .defines = {{"WIDTH", blocks_.rows.length},
                      {"HEIGHT", blocks_.columns.length},
                      {"ROW_RADICES", packed_radices(blocks_.rows)},
                      {"COLUMN_RADICES", packed_radices(blocks_.columns)},
                      {"GROUP", group_},
                      {"COLUMNS", columns_},
                      {"ROWS", rows_},
                      {"FREQUENCIES", frequencies_}},
          .items = {across * group_, down, 1},
          .group = {group_, 1, 1}};
}

}  // namespace kiln::volume::fft
