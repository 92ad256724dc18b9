#pragma once

#include <kiln/graph/engine.hpp>

#include <set>
#include <string>

namespace kiln::test {

/// A record of the kernels that some engines launch, for checking that a test reaches each kernel and each of its
/// variants.
class LaunchLog {
public:
  /// One launch, as words: the kernel's name, each macro as "ROWS=4", and a work-group that the op chose as "16x16".
  using Words = std::set<std::string>;

  /// Makes an engine on this machine's hardware that adds to the log. The log must outlive it.
  Engine engine(const EngineOptions& options);

  /// Whether some launch had all of these words.
  bool has(const Words& words) const;

private:
  std::set<Words> launches_;
};

}  // namespace kiln::test
