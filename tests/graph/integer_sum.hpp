#pragma once

#include "tests/support/test_op.hpp"

#include <atomic>
#include <bit>
#include <mutex>
#include <numeric>

namespace kiln::test {

inline const Format whole_numbers{.colours = 1, .light = Light::data, .type = SampleType::u32};

/// Sums an image of 32-bit integers exactly. Its summary is a table of one row, with the column "sum".
class IntegerSum final : public ReductionOp {
public:
  /// The inputs of `layout` are filled in. `jobs`, unless it is null, gets the region of each job of the last run.
  IntegerSum(const Wire& input, ReductionLayout layout, std::vector<Region>* jobs = nullptr)
      : layout_(std::move(layout)), jobs_(jobs) {
    layout_.inputs = {{input, whole_numbers}};
    layout_.integers_as_bits = true;
  }

  ReductionLayout layout() const override { return layout_; }
  std::unique_ptr<Accumulator> start() const override { return std::make_unique<Run>(jobs_); }

private:
  class Run final : public Accumulator {
  public:
    explicit Run(std::vector<Region>* jobs) : reported_jobs_(jobs) {}

    void process(Job& job) override {
      const Region part = job.region();
      std::uint64_t sum = 0;
      for (std::int64_t z = part.z; z < part.back(); ++z) {
        for (std::int64_t y = part.y; y < part.bottom(); ++y) {
          const float* row = job.input().at(part.x, y, z);
          for (std::int64_t x = 0; x < part.width; ++x) sum += std::bit_cast<std::uint32_t>(row[x]);
        }
      }
      add(part, sum);
    }

    void cl_process(ClJob& job) override {
      constexpr std::string_view source = R"(
        __kernel void sum_rows(IMAGES, __global ulong* sums) {
          const int y = get_global_id(0), z = get_global_id(2);
          if (y >= JOB.height || get_global_id(1) > 0) return;
          ulong sum = 0;
          for (int x = 0; x < JOB.width; ++x) sum += as_uint(load(JOB.x + x, JOB.y + y, JOB.z + z));
          sums[1 + z * JOB.height + y] = sum;
        })";
      const Region part = job.region();
      std::vector<std::uint64_t> sums(part.height * part.depth);
      // The sums start at the second place, so that the download has an offset.
      const ClBuffer buffer = job.scratch((sums.size() + 1) * sizeof(std::uint64_t));
      job.launch({.source = source, .kernel = "sum_rows", .items = {part.height, 1, part.depth}}, {buffer});
      job.download(buffer, std::as_writable_bytes(std::span{sums}), sizeof(std::uint64_t));
      add(part, std::reduce(sums.begin(), sums.end()));
    }

    std::size_t bytes() const override { return sizeof(ValueTable); }

    std::any finish() override {
      if (reported_jobs_ != nullptr) *reported_jobs_ = jobs_;
      return ValueTable{{{"sum", {static_cast<double>(sum_)}, true}}};
    }

  private:
    void add(const Region& part, std::uint64_t sum) {
      const std::scoped_lock lock{mutex_};
      jobs_.push_back(part);
      sum_ += sum;
    }

    std::vector<Region>* reported_jobs_;
    std::mutex mutex_;
    std::vector<Region> jobs_;
    std::uint64_t sum_ = 0;
  };

  ReductionLayout layout_;
  std::vector<Region>* jobs_;
};

/// Adds the summary of an IntegerSum to each of an image's 32-bit integers, and wraps around.
class PlusSum final : public AreaOp {
public:
  /// The inputs, outputs and summaries of `layout` are filled in.
  PlusSum(const Wire& input, const Summary& sum, AreaLayout layout) : layout_(std::move(layout)) {
    layout_.inputs = {{input, whole_numbers}};
    layout_.outputs = {{input.bounds(), whole_numbers, input.metadata()}};
    layout_.summaries = {sum};
    layout_.integers_as_bits = true;
  }

  AreaLayout layout() const override { return layout_; }

  void process(Job& job) const override {
    const Region part = job.region();
    const std::uint32_t sum = sum_in(job.summary());
    for (std::int64_t z = part.z; z < part.back(); ++z) {
      for (std::int64_t y = part.y; y < part.bottom(); ++y) {
        const float* row = job.input().row(y, z);
        std::transform(row, row + part.width, job.output().row(y, z),
                       [&](float bits) { return std::bit_cast<float>(std::bit_cast<std::uint32_t>(bits) + sum); });
      }
    }
  }

  void cl_process(ClJob& job) const override {
    constexpr std::string_view source = R"(
      __kernel void plus_sum(IMAGES, uint sum) {
        const int x = JOB.x + get_global_id(0), y = JOB.y + get_global_id(1), z = JOB.z + get_global_id(2);
        store(x, y, z, as_float(as_uint(load(x, y, z)) + sum));
      })";
    const Region part = job.region();
    job.launch({.source = source, .kernel = "plus_sum", .items = {part.width, part.height, part.depth}},
               {sum_in(job.summary())});
  }

private:
  static std::uint32_t sum_in(const std::any& summary) {
    return static_cast<std::uint32_t>(
        static_cast<std::uint64_t>(std::any_cast<const ValueTable&>(summary)["sum"].front()));
  }

  AreaLayout layout_;
};

/// A node that adds an image's sum to each pixel, and has that sum as its values.
inline Node plus_sum(const Node& input) {
  return then_test_op(input, [](Expansion& node) {
    const Summary sum = node.add_summary(std::make_shared<IntegerSum>(node.input(), ReductionLayout{}));
    node.add_values(sum);
    return node.add_area<PlusSum>(node.input(), sum, AreaLayout{});
  });
}

/// An image of integers that are no floats, and whose bits as floats are denormal or NaN, among others.
inline Image awkward_integers(const Region& bounds) {
  Image image{{bounds, whole_numbers}};
  auto* samples = reinterpret_cast<std::uint32_t*>(image.pixels().data);
  for (std::uint32_t i = 0; i < bounds.pixels(); ++i)
    samples[i] = i % 3 == 0 ? i : i % 3 == 1 ? 0x7f800001 + i : i * 2654435761U;
  return image;
}

inline std::vector<std::uint32_t> integers_of(const Image& image) {
  const auto* samples = reinterpret_cast<const std::uint32_t*>(image.pixels().data);
  return {samples, samples + image.info().bounds.pixels()};
}

inline std::uint64_t sum_of(const std::vector<std::uint32_t>& samples) {
  return std::accumulate(samples.begin(), samples.end(), std::uint64_t{0});
}

/// What `plus_sum` makes of some samples.
inline std::vector<std::uint32_t> with_sum_added(std::vector<std::uint32_t> samples) {
  const auto sum = static_cast<std::uint32_t>(sum_of(samples));
  for (std::uint32_t& sample : samples) sample += sum;
  return samples;
}

}  // namespace kiln::test
