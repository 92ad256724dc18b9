#include "formats/texture/range_check.hpp"

#include <memory>
#include <utility>

namespace kiln::io {
namespace {

using RangeJudge = std::function<void(const ChannelRanges&)>;

class RangeCheckRun final : public Accumulator {
public:
  explicit RangeCheckRun(const RangeJudge& judge) : judge_(judge) {}

  void process(Job& job) override {
    const ConstFloats& rows = job.input();
    ChannelRanges ranges;
    for (int channel = 0; channel < rows.channels; ++channel) {
      ranges.at(channel) = {rows.row(0)[channel], rows.row(1)[channel]};
    }
    judge_(ranges);
  }

  void cl_process(ClJob& /*job*/) override {}
  std::any finish() override { return ValueTable{}; }
  std::size_t bytes() const override { return 0; }

private:
  const RangeJudge& judge_;
};

/// Looks at the two rows of a range reduction, in one job on the host. It has no values to report.
class RangeCheck final : public ReductionOp {
public:
  RangeCheck(Wire ranges, RangeJudge judge) : ranges_(std::move(ranges)), judge_(std::move(judge)) {}

  ReductionLayout layout() const override {
    return {.inputs = {{ranges_, ranges_.format()}}, .uncut = {true, true, false}, .opencl = false};
  }
  std::unique_ptr<Accumulator> start() const override { return std::make_unique<RangeCheckRun>(judge_); }

private:
  Wire ranges_;
  RangeJudge judge_;
};

}  // namespace

void add_range_check(Expansion& node, const Wire& data, std::function<void(const ChannelRanges&)> judge) {
  const Wire ranges = node.add_reduction({.fold = Reduction::Fold::range, .values = Reading{data, data.format()}});
  node.add_values(node.add_summary(std::make_shared<const RangeCheck>(ranges, std::move(judge))));
}

}  // namespace kiln::io
