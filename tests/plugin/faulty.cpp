// Ops that are each wrong in one way. They should give the pixel to the right, less the one to the left.

#include <unistd.h>
#include <kiln/engine/op.hpp>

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

}  // namespace
