// What the machine allows: the rate of a plain copy, and of multiply-adds that wait for nothing.

#include "bench/core_ops.hpp"

#include <kiln/engine/op.hpp>
#include <kiln/engine/vectorised.hpp>

#include <cstring>
#include <thread>

namespace kiln::bench {
namespace {

/// Twelve independent sums keep two units busy at a latency of up to six cycles, and fit AVX2's registers.
constexpr int sums_at_once = 12, turns = 1024;

constexpr std::string_view multiply_add_kernel = R"(
__kernel void multiply_add(IMAGES, float factor) {
  const int x = JOB.x + get_global_id(0), y = JOB.y + get_global_id(1);
  const float term = load(x, y, JOB.z);
  float sums[SUMS], total = 0;
  for (int i = 0; i < SUMS; ++i) sums[i] = i;
#pragma unroll 32
  for (int turn = 0; turn < TURNS; ++turn) {
    for (int i = 0; i < SUMS; ++i) sums[i] = fma(sums[i], factor, term);
  }
  for (int i = 0; i < SUMS; ++i) total += sums[i];
  store(x, y, JOB.z, total);
})";

class MultiplyAdd final : public AreaOp {
public:
  static constexpr OpInfo info{.name = "bench:multiply-add", .summary = "Does nothing but multiply and add."};

  explicit MultiplyAdd(const Expansion& node) : input_{node.input(), voxels} {}

  AreaLayout layout() const override {
    return {.inputs = {input_}, .outputs = {{input_.wire.bounds(), voxels}}, .work = sums_at_once * turns};
  }

  void process(Job& job) const override {
    const Floats& out = job.output();
    vectorised(job.simd(), [&]<class F>() {
      for (std::int64_t y = out.region.y; y < out.region.bottom(); ++y) {
        for_each_vector<F>(out.row_floats(), [&](std::size_t at, std::size_t n) {
          repeat_with(F::load(job.input().row(y) + at, n)).store(out.row(y) + at, n);
        });
      }
    });
  }

  void cl_process(ClJob& job) const override {
    job.launch({.source = multiply_add_kernel,
                .kernel = "multiply_add",
                .defines = {{"SUMS", sums_at_once}, {"TURNS", turns}},
                .items = {job.region().width, job.region().height, 1}},
               {factor_});
  }

private:
  template <class F>
  F repeat_with(const F& term) const {
    std::array<F, sums_at_once> sums;
    for (int i = 0; i < sums_at_once; ++i) sums[i] = static_cast<float>(i);
    for (int turn = 0; turn < turns; ++turn) {
#pragma GCC unroll 12
      for (F& sum : sums) sum = sum * factor_ + term;
    }
    F total;
    for (const F& sum : sums) total += sum;
    return total;
  }

  Reading input_;
  float factor_ = 0.5f;
};

const RegisterOp<MultiplyAdd> multiply_add;

void time_memcpy(Bench& bench) {
  const ConstPixels from = bench.noise(bench.picture(), premultiplied).pixels();
  Image to{{from.region, from.format}};
  const std::size_t threads = std::thread::hardware_concurrency();
  const std::size_t share = from.row_bytes() * from.region.height / threads;
  const auto copy = [&] {
    std::vector<std::jthread> copiers;
    for (std::size_t i = 0; i < threads; ++i) {
      copiers.emplace_back([&, i] { std::memcpy(to.pixels().data + i * share, from.data + i * share, share); });
    }
  };
  bench.time_peer("limit: copy", "memcpy", copy, {.bytes = 2.0 * share * threads});
}

void time_limits(Bench& bench) {
  if (bench.on_cpu()) time_memcpy(bench);
  bench.time(chain_of("limit: copy", bench.picture(), premultiplied, [](const Node& in) { return in.then("crop"); }));

  bench.time(multiply_adds("limit: multiply-add", bench));
}

const RegisterSuite limits{time_limits};

}  // namespace

Work multiply_adds(std::string name, const Bench& bench) {
  const std::int64_t rows = bench.on_cpu() ? 16 * std::thread::hardware_concurrency() : 2048;
  Work work = chain_of(std::move(name), {0, 0, 0, 3840, rows, 1}, voxels,
                       [](const Node& in) { return in.then("bench:multiply-add"); });
  work.multiply_adds = sums_at_once * turns;
  return work;
}

}  // namespace kiln::bench
