#pragma once

#include "engine/opencl/api.hpp"

#include <string>
#include <unordered_map>

namespace kiln {

/// The built programs of one device, by their source. Each is built on first use, and is kept in memory and in the
/// cache folder. Only one thread may use it at a time.
class ProgramCache {
public:
  ProgramCache(cl::Context context, const FoundDevice& device);

  /// Throws DeviceFailure, with the compiler's log, when the source does not build.
  cl::Kernel& kernel(const std::string& source, std::string_view name);

private:
  /// A built program, and the kernels that have been made from it, by name.
  struct Built {
    cl::Program program;
    std::unordered_map<std::string, cl::Kernel> kernels;
  };

  /// Hashes a source by its length. Sources have many kilobytes, and their lengths nearly always differ.
  struct ByLength {
    std::size_t operator()(const std::string& source) const { return source.size(); }
  };

  cl::Program build(const std::string& source) const;
  /// Loads a program's binary from the cache folder, if it is there and the driver accepts it.
  std::optional<cl::Program> restore(const std::string& key) const;

  cl::Context context_;
  cl::Device device_;
  std::string build_options_;
  /// The device, driver and build options, as text. With the source, it is the key of a binary in the cache folder.
  std::string toolchain_;
  std::unordered_map<std::string, Built, ByLength> by_source_;
};

}  // namespace kiln
