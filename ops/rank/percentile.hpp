#pragma once

#include "ops/rank/neighbourhood.hpp"

#include <kiln/engine/area_op.hpp>

namespace kiln::rank {

/// Which value of a neighbourhood to pick: the least for which those that are not above it have this share of the
/// whole weight, and some weight. NaN is above all else. With no weight at all the result is 0.
struct Selection {
  double share = 0.5, alpha_share = 0.5;
  /// Every value is first clamped to 0..1 and rounded to 8 bits.
  bool in_bytes = false;
  /// A colour weighs its alpha times this, rounded. With 0, and in alpha itself, each value weighs 1.
  int opaque_weight = 0;
  /// The result is clamped and rounded as for `in_bytes`, unless it is a colour above white.
  bool rounds_result = false;
};

/// How a job's outputs are cut into equal blocks; also the Blocks of kernels/percentile.cl.
struct Blocks {
  Triple count, outputs;
  /// The sides of the input that a block reads, and their product.
  Triple size;
  int samples = 0;
  /// How many samples of a sorted block share a bin of the histogram.
  int per_bin = 0;

  int index(const Triple& point) const { return (point[2] * size[1] + point[1]) * size[0] + point[0]; }
};

/// A percentile of each channel over a neighbourhood. Values become integer keys of the same order, and then:
///
/// - A small neighbourhood is searched by bisection, counting the keys below each trial, for many pixels at once.
/// - A large one slides with histograms of 256 bins, so a pixel costs only what enters and leaves. Bytes are their own
///   bins. Floats are sorted in blocks and binned by rank, and the answer is then found among the few of one bin.
class Percentile final : public AreaOp {
public:
  static constexpr int bins = 256;
  /// A sorted sample remembers its line of the block, shifted by this, and its column.
  static constexpr int column_bits = 11;
  /// The sides for which those fit 32 bits.
  static constexpr Triple largest_size{1001, 1001, 255};

  Percentile(Reading input, Neighbourhood window, const Selection& selection, const Region& bounds);

  AreaLayout layout() const override;
  Region needs(std::size_t input, const Region& output) const override;
  void process(Job& job) const override;
  void cl_process(ClJob& job) const override { launch_unless(job, {}); }

  /// The kernels do nothing if `skip` holds an int that is not zero by the time that they run. It may be null.
  void launch_unless(ClJob& job, ClBuffer skip) const;

private:
  /// Here the two methods cost about the same, and a sum of the weights of bytes still fits 15 bits.
  bool is_small() const {
    return window_.count() <= (selection_.in_bytes && selection_.opaque_weight == 0 ? 225 : 128);
  }
  bool sorts() const { return !is_small() && !selection_.in_bytes; }
  bool is_alpha(int channel) const { return channel == input_.format.colours; }
  double share_of(int channel) const { return is_alpha(channel) ? selection_.alpha_share : selection_.share; }

  Blocks blocks_of(const Region& output) const;
  /// For each line of a block from the neighbourhood's first to its last.
  std::vector<Span> spans_in(const Blocks& blocks) const;
  /// For a step forward along x or y: the indices that leave and that enter, from the corner before the step.
  std::vector<std::array<int, 2>> faces_in(const Blocks& blocks, std::size_t axis) const;

  template <class Key>
  void bisect(Job& job) const;
  void slide(Job& job) const;
  void round_result(const Floats& out) const;

  Reading input_;
  Neighbourhood window_;
  Selection selection_;
  Region bounds_;
  /// All the points of a small neighbourhood, and the rear along x and y of any.
  std::vector<Triple> points_;
  std::array<std::vector<Triple>, 2> rears_;
};

/// A launch of one of the kernels in kernels/percentile.cl.
ClLaunch percentile_kernel(std::string_view name, const std::array<std::int64_t, 3>& items);

}  // namespace kiln::rank
