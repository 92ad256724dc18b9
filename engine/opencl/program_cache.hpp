#pragma once

#include "engine/opencl/api.hpp"

#include <mutex>
#include <string>
#include <unordered_map>

namespace kiln {

/// The built programs of one device, by their source. Each is built on first use, and is kept in memory and in the
/// cache folder. It may be used from many threads, and a build holds up only those that need the same program.
class ProgramCache {
public:
  ProgramCache(cl::Context context, const FoundDevice& device);

  /// A kernel that no other thread can use while this lives, because setting its arguments changes it.
  struct LockedKernel {
    std::unique_lock<std::mutex> lock;
    cl::Kernel& kernel;
  };

  /// These two throw DeviceFailure, with the compiler's log, when the source does not build.
  void prepare(const std::string& source) { lock_built(source); }
  LockedKernel kernel(const std::string& source, std::string_view name);

private:
  /// A program once it is built, and the kernels that have been made from it, by name.
  struct Entry {
    std::mutex mutex;
    std::optional<cl::Program> program;
    std::unordered_map<std::string, cl::Kernel> kernels;
  };

  /// Hashes a source by its length. Sources have many kilobytes, and their lengths nearly always differ.
  struct ByLength {
    std::size_t operator()(const std::string& source) const { return source.size(); }
  };

  /// Finds a source's entry, locks it, and builds its program if need be.
  std::pair<Entry&, std::unique_lock<std::mutex>> lock_built(const std::string& source);
  cl::Program build(const std::string& source) const;
  /// Loads a program's binary from the cache folder, if it is there and the driver accepts it.
  std::optional<cl::Program> restore(const std::string& key) const;

  cl::Context context_;
  cl::Device device_;
  std::string build_options_;
  /// The device, driver and build options, as text. With the source, it is the key of a binary in the cache folder.
  std::string toolchain_;
  /// Guards the map, but not its entries, which are never removed.
  std::mutex mutex_;
  std::unordered_map<std::string, Entry, ByLength> by_source_;
};

}  // namespace kiln
