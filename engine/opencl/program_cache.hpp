#pragma once

#include "engine/opencl/api.hpp"

#include <string>
#include <unordered_map>

namespace kiln {

/// Builds each program on first use, and keeps it in memory and on disk. Not for several threads at once.
class ProgramCache {
public:
  ProgramCache(cl::Context context, const FoundDevice& device);

  /// Throws DeviceFailure, with the compiler's log, when the source does not build.
  cl::Kernel& kernel(const std::string& source, std::string_view name);

private:
  struct Built {
    cl::Program program;
    std::unordered_map<std::string, cl::Kernel> kernels;
  };

  /// Sources run to many kilobytes, and their lengths nearly always tell them apart.
  struct ByLength {
    std::size_t operator()(const std::string& source) const { return source.size(); }
  };

  cl::Program build(const std::string& source) const;
  std::optional<cl::Program> restore(const std::string& key) const;

  cl::Context context_;
  cl::Device device_;
  /// All that a binary depends on beside its source.
  std::string toolchain_;
  std::unordered_map<std::string, Built, ByLength> by_source_;
};

}  // namespace kiln
