#pragma once

#include <kiln/engine/devices.hpp>
#include <kiln/engine/sandbox.hpp>
#include <kiln/graph/engine.hpp>

#include <optional>

namespace kiln {

/// The text of `EngineOptions::device`, parsed.
struct DeviceChoice {
  enum class Kind : std::uint8_t { automatic, cpu, opencl } kind = Kind::automatic;
  /// The N of "opencl:N".
  std::optional<int> index;
};

/// An engine's options after checking, with the thread count and the host's memory budget filled in.
struct EngineSettings {
  /// Throws Error on options that cannot be met.
  explicit EngineSettings(EngineOptions asked);

  bool uses_tuned_kernels(const DeviceInfo& info) const;

  EngineOptions options;
  DeviceChoice device;
  Sandbox sandbox;
};

}  // namespace kiln
