#pragma once

#include "ops/rank/selection.hpp"

#include <kiln/engine/area_op.hpp>

namespace kiln::rank {

/// How a job's outputs are cut into equal blocks; also the Blocks of kernels/percentile_histogram.cl.
struct Blocks {
  Triple count, outputs;
  /// The sides of the input that a block reads, and their product.
  Triple size;
  int samples = 0;
  /// How many samples of a sorted block share a bin of the histogram.
  int per_bin = 0;

  int index(const Triple& point) const { return (point[2] * size[1] + point[1]) * size[0] + point[0]; }
};

/// The method of Percentile for large neighbourhoods. It slides with histograms of 256 bins, so a pixel costs only what
/// enters and leaves. Bytes are their own bins. Floats are sorted in blocks and binned by rank, and the answer is then
/// found among the few of one bin.
class HistogramFilter {
public:
  static constexpr int bins = 256;
  /// A sorted sample remembers its line of the block, shifted by this, and its column.
  static constexpr int column_bits = 11;
  /// The sides for which those fit 32 bits.
  static constexpr Triple largest_size{1001, 1001, 255};

  HistogramFilter(const Neighbourhood& window, const Selection& selection, const Format& format);

  /// As in AreaLayout.
  double work() const;
  std::array<std::int64_t, 3> block() const;
  std::size_t device_scratch_bytes() const;
  std::size_t host_scratch_bytes() const;

  void process(Job& job) const;
  void launch_unless(ClJob& job, ClBuffer skip) const;

private:
  bool sorts() const { return !selection_.in_bytes; }
  int opaque_weight_of(int channel) const { return channel < colours_ ? selection_.opaque_weight : 0; }
  double share_of(int channel) const { return channel < colours_ ? selection_.share : selection_.alpha_share; }

  /// The most outputs that a sorted block has along an axis.
  int sorted_side(std::size_t axis) const;
  Blocks blocks_of(const Region& output) const;
  /// For each line of a block from the neighbourhood's first to its last.
  std::vector<Span> spans_in(const Blocks& blocks) const;
  /// For a step forward along x or y: the indices that leave and that enter, from the corner before the step.
  std::vector<std::array<int, 2>> faces_in(const Blocks& blocks, std::size_t axis) const;

  Neighbourhood window_;
  Selection selection_;
  int colours_, channels_;
  /// The neighbourhood's rear along x and y.
  std::array<std::vector<Triple>, 2> rears_;
};

}  // namespace kiln::rank
