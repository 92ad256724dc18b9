#pragma once

#include <cstdint>

namespace kiln {

enum class DeviceOperation : std::uint8_t { allocate, build, launch, transfer };

/// While it lives, devices fail at an operation: after `successes` of them, the next `failures`. It lets tests reach
/// the ways of recovery, which no working driver does.
class InjectedFailure {
public:
  InjectedFailure(DeviceOperation operation, int successes, int failures);
  ~InjectedFailure();
  InjectedFailure(const InjectedFailure&) = delete;
  InjectedFailure& operator=(const InjectedFailure&) = delete;

  /// Throws DeviceFailure if it is this operation's turn to fail.
  static void check(DeviceOperation operation);
};

}  // namespace kiln
