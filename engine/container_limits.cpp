#include "engine/container_limits.hpp"

#include <unistd.h>
#include <kiln/engine/host.hpp>
#include <kiln/engine/interval.hpp>

#include <algorithm>
#include <cstdlib>
#include <fstream>
#include <iterator>
#include <sstream>
#include <string>
#include <vector>

namespace kiln {
namespace {

std::vector<std::string> fields_in(std::istream&& text) {
  return {std::istream_iterator<std::string>{text}, std::istream_iterator<std::string>{}};
}

bool comma_list_has(const std::string& list, const std::string& name) {
  return (',' + list + ',').find(',' + name + ',') != std::string::npos;
}

/// The process's group under a controller of version 1, or in version 2 if the name is empty.
std::optional<std::filesystem::path> own_cgroup(const std::filesystem::path& root, const std::string& controller) {
  std::ifstream file{root / "proc/self/cgroup"};
  for (std::string number, controllers, group;
       std::getline(std::getline(std::getline(file, number, ':'), controllers, ':'), group);) {
    if (comma_list_has(controllers, controller)) return group;
  }
  return std::nullopt;
}

/// The folders of that group and of those above it, as far up as they are mounted.
std::vector<std::filesystem::path> cgroup_folders(const std::filesystem::path& root, const std::string& controller) {
  std::vector<std::filesystem::path> folders;
  const auto group = own_cgroup(root, controller);
  std::ifstream mounts{root / "proc/self/mountinfo"};
  for (std::string line; group && std::getline(mounts, line);) {
    // A line has the mounted group and the mount point as its fourth and fifth fields. It ends with the file system's
    // type, source and options.
    const std::vector<std::string> fields = fields_in(std::istringstream{line});
    if (fields.size() < 10) continue;
    const std::string& type = fields[fields.size() - 3];
    if (controller.empty() ? type != "cgroup2" : type != "cgroup" || !comma_list_has(fields.back(), controller))
      continue;
    const std::filesystem::path below = group->lexically_relative(fields[3]);
    if (below.empty() || *below.begin() == "..") continue;
    folders.push_back(root / std::filesystem::path{fields[4]}.relative_path());
    for (const std::filesystem::path& name : below) folders.push_back(folders.back() / name);
  }
  return folders;
}

/// The positive number in a field of a file. The absence of a limit is written as "max" or -1.
std::optional<std::int64_t> limit_in(const std::vector<std::string>& fields, std::size_t index = 0) {
  const std::int64_t number = index < fields.size() ? std::strtoll(fields[index].c_str(), nullptr, 10) : 0;
  return number > 0 ? std::optional{number} : std::nullopt;
}

void limit_memory(ContainerLimits& limits, std::optional<std::int64_t> bytes) {
  if (bytes) limits.memory = std::min<std::uint64_t>(*bytes, limits.memory.value_or(*bytes));
}

void limit_cores(ContainerLimits& limits, std::optional<std::int64_t> quota, std::optional<std::int64_t> period) {
  if (!quota || !period) return;
  const std::int64_t cores = divide_up(*quota, *period);
  limits.cores = static_cast<int>(std::min<std::int64_t>(cores, limits.cores.value_or(INT32_MAX)));
}

}  // namespace

ContainerLimits read_container_limits(const std::filesystem::path& root) {
  const auto read = [](const std::filesystem::path& file) { return fields_in(std::ifstream{file}); };
  ContainerLimits limits;
  for (const auto& folder : cgroup_folders(root, "")) {
    limit_memory(limits, limit_in(read(folder / "memory.max")));
    limit_memory(limits, limit_in(read(folder / "memory.high")));
    const std::vector<std::string> quota = read(folder / "cpu.max");
    limit_cores(limits, limit_in(quota), limit_in(quota, 1));
  }
  for (const auto& folder : cgroup_folders(root, "memory")) {
    limit_memory(limits, limit_in(read(folder / "memory.limit_in_bytes")));
    // This one takes in the groups above the mount too.
    const std::vector<std::string> statistics = read(folder / "memory.stat");
    const auto name = std::ranges::find(statistics, "hierarchical_memory_limit");
    limit_memory(limits, limit_in(statistics, name - statistics.begin() + 1));
  }
  for (const auto& folder : cgroup_folders(root, "cpu")) {
    limit_cores(limits, limit_in(read(folder / "cpu.cfs_quota_us")), limit_in(read(folder / "cpu.cfs_period_us")));
  }
  return limits;
}

const ContainerLimits& container_limits() {
  static const ContainerLimits limits = read_container_limits("/");
  return limits;
}

std::uint64_t available_memory() {
  const auto machine = static_cast<std::uint64_t>(sysconf(_SC_PHYS_PAGES)) * static_cast<std::uint64_t>(getpagesize());
  return std::min(machine, container_limits().memory.value_or(machine));
}

}  // namespace kiln
