#pragma once

#include "tests/support/test_op.hpp"

namespace kiln::test {

/// An op with an uncut axis, for one channel. It goes along each line of that axis from one end to the other.
class RunningFold : public AreaOp {
public:
  /// Each sample becomes the sum of those up to it.
  RunningFold(const Wire& input, std::size_t axis) : inputs_{as_it_is(input)}, axis_(axis) {}
  /// Each sample becomes the greatest of its run, which is the neighbours where the mask is above 0.
  RunningFold(const Wire& input, const Wire& mask, std::size_t axis)
      : inputs_{as_it_is(input), as_it_is(mask)}, axis_(axis) {}

  AreaLayout layout() const override {
    return {.inputs = inputs_,
            .outputs = {{inputs_.front().wire.bounds(), inputs_.front().format}},
            .uncut = {axis_ == 0, axis_ == 1, axis_ == 2}};
  }

  void process(Job& job) const override {
    const Region& part = job.output().region;
    std::array<std::int64_t, 3> step{};
    step.at(axis_) = 1;
    const std::int64_t length = std::array{part.width, part.height, part.depth}.at(axis_);
    for (std::int64_t z = part.z; z < (axis_ == 2 ? part.z + 1 : part.back()); ++z) {
      for (std::int64_t y = part.y; y < (axis_ == 1 ? part.y + 1 : part.bottom()); ++y) {
        for (std::int64_t x = part.x; x < (axis_ == 0 ? part.x + 1 : part.right()); ++x) {
          fold_line(job, length, [&](const auto& image, std::int64_t i) {
            return image.at(x + i * step[0], y + i * step[1], z + i * step[2]);
          });
        }
      }
    }
  }

  void cl_process(ClJob& job) const override {
    constexpr std::string_view source = R"(
      #define STORE(i, value) store((first + (i) * step).x, (first + (i) * step).y, (first + (i) * step).z, value)
      #define LOAD(from, i) from((first + (i) * step).x, (first + (i) * step).y, (first + (i) * step).z)
      __kernel void running_fold(IMAGES, int axis, int length) {
        const int3 item = (int3)(get_global_id(0), get_global_id(1), get_global_id(2));
        const int3 step = (int3)(axis == 0, axis == 1, axis == 2), first = (int3)(JOB.x, JOB.y, JOB.z) + item;
        if (any(item * step != 0)) return;
      #if MASKED
        for (int start = 0, end = 0; start < length; start = end = max(end, start + 1)) {
          float most = 0;
          for (; end < length && LOAD(load1, end) > 0; ++end) most = max(most, LOAD(load, end));
          for (int i = start; i < max(end, start + 1); ++i) STORE(i, most);
        }
      #else
        float sum = 0;
        for (int i = 0; i < length; ++i) STORE(i, sum += LOAD(load, i));
      #endif
      })";
    const Region part = job.region();
    std::array items{part.width, part.height, part.depth};
    const auto length = static_cast<int>(std::exchange(items.at(axis_), 1));
    job.launch({source, "running_fold", {{"MASKED", inputs_.size() > 1 ? 1 : 0}}, items},
               {static_cast<int>(axis_), length});
  }

private:
  template <class At>
  void fold_line(const Job& job, std::int64_t length, const At& at) const {
    if (inputs_.size() == 1) {
      float sum = 0;
      for (std::int64_t i = 0; i < length; ++i) *at(job.output(), i) = sum += *at(job.input(), i);
      return;
    }
    for (std::int64_t start = 0, end = 0; start < length; start = end = std::max(end, start + 1)) {
      float most = 0;
      for (; end<length&& * at(job.input(1), end)> 0; ++end) most = std::max(most, *at(job.input(), end));
      for (std::int64_t i = start; i < std::max(end, start + 1); ++i) *at(job.output(), i) = most;
    }
  }

  std::vector<Reading> inputs_;
  std::size_t axis_;
};

}  // namespace kiln::test
