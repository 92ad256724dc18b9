#pragma once

#include "tests/drivers/launch_log.hpp"

#include <iostream>
#include <sstream>
#include <string>

// These tests are hidden, and CTest runs them on drivers that are strict or small: see docs/building.md.

namespace kiln::test {

/// Takes what Oclgrind reports while it lives.
class Complaints {
public:
  Complaints() = default;
  ~Complaints() { std::cerr.rdbuf(terminal_); }
  Complaints(const Complaints&) = delete;
  Complaints& operator=(const Complaints&) = delete;

  /// The first few, as each work-item repeats them.
  std::string text() const { return text_.str().substr(0, 2000); }

private:
  std::ostringstream text_;
  std::streambuf* terminal_ = std::cerr.rdbuf(text_.rdbuf());
};

/// Whether the driver was told to refuse the work-group of every tuned kernel.
bool has_small_groups();

/// Checks that the driver reports nothing as it renders every level of a node, and that it agrees with the CPU.
/// Returns what it launched. A `tile` other than 0 forces that size.
LaunchLog check_on_driver(const Node& node, const RenderOptions& options, Kernels kernels, double tolerance,
                          std::int64_t tile = 0);

}  // namespace kiln::test
