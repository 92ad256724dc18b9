#pragma once

#include "ops/rank/histogram_filter.hpp"
#include "ops/rank/network_filter.hpp"

namespace kiln::rank {

/// A percentile of each channel over a neighbourhood. Values become integer keys of the same order. A small
/// neighbourhood then goes through a NetworkFilter, and a large one through a HistogramFilter. Both are exact, so each
/// device takes whichever is quicker there.
class Percentile final : public AreaOp {
public:
  Percentile(Reading input, const Neighbourhood& window, const Selection& selection, const Region& bounds);

  AreaLayout layout() const override;
  Region needs(std::size_t /*input*/, const Region& output) const override { return window_.around(output); }
  void process(Job& job) const override;
  void cl_process(ClJob& job) const override { launch_unless(job, {}); }

  /// The kernels do nothing if `skip` holds an int that is not zero by the time that they run. It may be null.
  void launch_unless(ClJob& job, ClBuffer skip) const;
  /// Whether the device will run a network.
  bool launches_network(ClJob& job) const { return network_ && network_->suits(job); }

private:
  void round_result(const Floats& out) const;

  Reading input_;
  Neighbourhood window_;
  Selection selection_;
  Region bounds_;
  HistogramFilter histogram_;
  std::optional<NetworkFilter> network_;
};

}  // namespace kiln::rank
