#pragma once

#include <kiln/engine/export.hpp>

#include <cstdint>

namespace kiln {

/// Throws Cancelled if the render that this thread works for has been asked to stop.
///
/// The engine calls it between jobs. An op, a reader or a writer calls it within any one step that can take more than
/// a tenth of a second, such as a long preparation. A call costs about as much as reading the clock.
KILN_API void throw_if_cancelled();

/// Calls `throw_if_cancelled` now and then, for a loop whose iterations are too short to afford a call each.
class CancellationCheck {
public:
  /// Counts an iteration that took about this many operations.
  void after(std::int64_t operations) {
    constexpr std::int64_t operations_per_check = 1 << 20;
    if ((operations_ += operations) < operations_per_check) return;
    operations_ = 0;
    throw_if_cancelled();
  }

private:
  std::int64_t operations_ = 0;
};

}  // namespace kiln
