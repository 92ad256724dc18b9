#pragma once

#include <cstdint>
#include <filesystem>
#include <optional>

namespace kiln {

/// What Linux's control groups allow a process, as in a container, a systemd unit or a cluster's job.
struct ContainerLimits {
  /// In bytes.
  std::optional<std::uint64_t> memory;
  /// The quota of processor time, in whole cores, rounded up.
  std::optional<int> cores;
};

/// The tightest limits of the process's groups and of those above them, in versions 1 and 2. `root` stands for "/".
ContainerLimits read_container_limits(const std::filesystem::path& root);

/// The limits of this process. They are read only once.
const ContainerLimits& container_limits();

}  // namespace kiln
