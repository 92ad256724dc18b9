#pragma once

#include "cli/law/references.hpp"

// The law that every op obeys: a pixel depends on the graph and on its absolute coordinates alone. On one backend it
// is the same for any region, tiling and number of threads, and backends agree within the op's tolerance. The same
// holds for the values that an op finds.

namespace kiln::law {

/// One way to run an op: a SIMD level, or an OpenCL device with its plain or its tuned kernels.
struct Backend {
  std::string name;
  EngineOptions options;
};

/// Each SIMD level of this machine, and then each of these devices, such as "opencl:1", twice.
std::vector<Backend> backends(const std::vector<std::string>& devices);

/// False for an op that needs a file: a saver that must have one, a source with a path, or one whose required path is
/// not given.
bool can_examine(const OpDefinition& op, const std::vector<Setting>& given = {});

struct Finding {
  std::string backend;
  /// From the widest SIMD level, as `OpInfo::tolerance` measures it.
  double largest_difference = 0;
  /// The first way in which the op broke the law here; empty if it kept it.
  std::string breach;
};

struct Verdict {
  std::size_t trials = 0;
  std::vector<Finding> findings;
};

/// Holds ops to the law. It finds more with KILN_POISON set.
class Examiner {
public:
  explicit Examiner(const std::vector<Backend>& backends);

  /// Throws Error if the op accepts none of some alternatives, or fails to give the reference.
  /// The parameters that are `given`, under their declared names, have those values throughout.
  Verdict examine(const OpDefinition& op, const std::vector<Setting>& given = {});

private:
  struct Engines {
    Backend backend;
    Engine whole, tiled;
  };

  /// Throws Error on a breach, and returns the difference from the reference.
  double try_on(Engines& engines, const OpDefinition& op, const Reference& reference);

  Engine reference_{{.device = "cpu", .threads = 1}};
  std::vector<Engines> engines_;
};

}  // namespace kiln::law
