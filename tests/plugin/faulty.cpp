// Ops that are each wrong in one way.

#include <unistd.h>
#include <kiln/engine/op.hpp>

#include <cmath>
#include <csignal>
#include <iostream>

namespace {

using namespace kiln;

enum class Fault : std::uint8_t {
  none,
  halo,
  kernel,
  syntax,
  unwritten,
  throws,
  throws_number,
  needs_throws,
  crash,
  hang
};

constexpr std::array fault_names{"faulty:none",      "faulty:halo",   "faulty:kernel",        "faulty:syntax",
                                 "faulty:unwritten", "faulty:throws", "faulty:throws-number", "faulty:needs-throws",
                                 "faulty:crash",     "faulty:hang"};

[[noreturn]] void hang() {
  std::cout << "stuck\n" << std::flush;
  while (true) pause();
}

/// It should give the pixel to the right, less the one to the left.
class Slope : public AreaOp {
public:
  Slope(const Expansion& node, Fault fault)
      : input_{node.input(), node.input().format().working(Light::linear, Alpha::none), Edge::clamp}, fault_(fault) {}

  AreaLayout layout() const override { return {{input_}, {{input_.wire.bounds(), input_.format}}}; }

  Region needs(std::size_t /*input*/, const Region& output) const override {
    if (fault_ == Fault::needs_throws) throw std::logic_error("no halo today");
    Region needed = output.grown(1, 0);
    if (fault_ == Fault::halo) --needed.width;
    return needed;
  }

  void process(Job& job) const override {
    if (fault_ == Fault::throws) throw std::out_of_range("lost the plot");
    if (fault_ == Fault::throws_number) throw 42;
    if (fault_ == Fault::crash) std::raise(SIGKILL);
    if (fault_ == Fault::hang && job.output().region.y > 0) hang();
    if (fault_ == Fault::unwritten) return;
    const Floats& out = job.output();
    for (std::int64_t y = out.region.y; y < out.region.bottom(); ++y) {
      const float* left = job.input().row(y);
      for (std::size_t i = 0; i < out.row_floats(); ++i) out.row(y)[i] = left[i + 2 * out.channels] - left[i];
    }
  }

  void cl_process(ClJob& job) const override {
    constexpr std::string_view source = R"(
      __kernel void slope(IMAGES, float gain) {
        const int x = JOB.x + get_global_id(0), y = JOB.y + get_global_id(1), z = JOB.z + get_global_id(2);
        store(x, y, z, gain * (load(x + 1, y, z) - load(x - 1, y, z)));
      })";
    const Region out = job.region();
    job.launch({.source = fault_ == Fault::syntax ? "__kernel void slope(IMAGES, float gain) { misspelt; }" : source,
                .kernel = "slope",
                .items = {out.width, out.height, out.depth}},
               {fault_ == Fault::kernel ? 1.001f : 1.0f});
  }

private:
  Reading input_;
  Fault fault_;
};

template <Fault Wrong>
struct Faulty final : Slope {
  static constexpr OpInfo info{.name = fault_names[static_cast<std::size_t>(Wrong)], .summary = "A slope."};
  explicit Faulty(const Expansion& node) : Slope(node, Wrong) {}
};

template <Fault... Wrong>
struct RegisterEach : RegisterOp<Faulty<Wrong>>... {};

const RegisterEach<Fault::none, Fault::halo, Fault::kernel, Fault::syntax, Fault::unwritten, Fault::throws,
                   Fault::throws_number, Fault::needs_throws, Fault::crash, Fault::hang>
    faulty_ops;

/// Its kernel fuses a multiply and an add, as any driver may unasked, and its C++ does not. Each shape turns that one
/// rounding into a large difference, but only for some inputs.
class Fused final : public AreaOp {
public:
  static constexpr OpInfo info{.name = "faulty:fused", .summary = "Rounds once or twice."};
  static constexpr NamedInput inputs[]{{.name = "input", .doc = "The first factor."},
                                       {.name = "other", .doc = "The second factor."}};
  static constexpr Param params[]{{.name = "shape",
                                   .type = ParamType::choice,
                                   .initial = "smooth",
                                   .choices = "smooth steps variance hash",
                                   .doc = "What it computes."}};

  explicit Fused(const Expansion& node) : shape_(node.params().choice<int>("shape")) {
    const Format format{.colours = 1, .light = node.input().format().is_data() ? Light::data : Light::linear};
    for (const auto& wire : node.inputs()) inputs_.push_back({*wire, format});
  }

  AreaLayout layout() const override { return {inputs_, {{inputs_[0].wire.bounds(), inputs_[0].format}}}; }

  void process(Job& job) const override {
    const Floats& out = job.output();
    for (std::int64_t y = out.region.y; y < out.region.bottom(); ++y) {
      for (std::int64_t i = 0; i < out.region.width; ++i) {
        const float a = job.input(0).row(y)[i], b = job.input(1).row(y)[i];
        const auto x = static_cast<float>(out.region.x + i);
        const float turns = product(x, 0.1031f) + 0.3f;
        const float results[]{product(a, b) + 1, std::floor(product(a, 10) - 7),
                              product(a + 0.3f, a + 0.3f) - product(b + 0.3f, b + 0.3f), turns - std::floor(turns)};
        out.row(y)[i] = results[shape_];
      }
    }
  }

  void cl_process(ClJob& job) const override {
    constexpr std::string_view source = R"(
      __kernel void fused(IMAGES, int shape) {
        const int x = JOB.x + get_global_id(0), y = JOB.y + get_global_id(1), z = JOB.z + get_global_id(2);
        const float a = load(x, y, z), b = load1(x, y, z), turns = fma((float)x, 0.1031f, 0.3f);
        const float results[] = {fma(a, b, 1.0f), floor(fma(a, 10.0f, -7.0f)),
                                 fma(a + 0.3f, a + 0.3f, -(b + 0.3f) * (b + 0.3f)), turns - floor(turns)};
        store(x, y, z, results[shape]);
      })";
    const Region out = job.region();
    job.launch({.source = source, .kernel = "fused", .items = {out.width, out.height, out.depth}}, {shape_});
  }

private:
  /// No compiler can fuse this with an addition.
  static float product(float a, float b) {
    const volatile float rounded = a * b;
    return rounded;
  }

  std::vector<Reading> inputs_;
  int shape_;
};

/// Its value is the number of its jobs, which depends on the tiles.
class CountJobs final : public ReductionOp {
public:
  static constexpr OpInfo info{.name = "faulty:count", .summary = "Counts its jobs.", .opencl = false};

  static Wire expand(Expansion& node) {
    node.add_values(node.add_summary(std::make_shared<CountJobs>(node.input())));
    return node.input();
  }

  explicit CountJobs(const Wire& input) : input_{input, input.format().working(Light::linear, Alpha::none)} {}
  ReductionLayout layout() const override { return {.inputs = {input_}, .in_order = true, .opencl = false}; }
  std::unique_ptr<Accumulator> start() const override { return std::make_unique<Count>(); }

private:
  struct Count final : Accumulator {
    void process(Job& /*job*/) override { ++jobs; }
    void cl_process(ClJob& /*job*/) override {}
    std::any finish() override { return ValueTable{{{"jobs", {jobs}}}}; }
    std::size_t bytes() const override { return sizeof jobs; }

    double jobs = 0;
  };

  Reading input_;
};

/// Where its input is 0, it gives the width of its job. Noise has no zeros, so the result of that is flat.
class Holes final : public AreaOp {
public:
  static constexpr OpInfo info{.name = "faulty:holes", .summary = "Marks zeros."};

  explicit Holes(const Expansion& node) : input_{node.input(), {.colours = 1}} {}
  AreaLayout layout() const override { return {{input_}, {{input_.wire.bounds(), input_.format}}}; }

  void process(Job& job) const override {
    const Region part = job.region();
    for (std::int64_t y = part.y; y < part.bottom(); ++y) {
      for (std::int64_t i = 0; i < part.width; ++i)
        job.output().row(y)[i] = job.input().row(y)[i] == 0 ? static_cast<float>(part.width) : 0;
    }
  }

private:
  Reading input_;
};

/// It loads and runs, but cannot be used as its author meant.
struct Careless {
  static constexpr OpInfo info{.name = "faulty:careless"};
  static constexpr Param params[]{{.name = "mode", .type = ParamType::choice},
                                  {.name = "size", .sets = "widht", .example = 2},
                                  {.name = "width", .initial = 1, .max = 5, .example = 9}};

  static Wire expand(Expansion& node) { return node.input(); }
};

const RegisterOp<Fused> fused;
const RegisterOp<CountJobs> count_jobs;
const RegisterOp<Holes> holes;
const RegisterOp<Careless> careless;

}  // namespace
