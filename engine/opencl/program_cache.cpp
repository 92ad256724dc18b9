#include "engine/opencl/program_cache.hpp"

#include "engine/cache_folder.hpp"

#include <fmt/format.h>

#include <algorithm>
#include <atomic>
#include <new>

namespace kiln {
namespace {

/// Fast-math is left off, because it corrupts images on some drivers. Warnings are turned off, because some drivers
/// print them.
///
/// Formulas need quotients and roots that are rounded exactly, or even 3 / 3 may be less than 1. OpenCL has that only
/// as an option for a whole program, which slows the tuned kernels by a tenth. NVIDIA's compiler can do it for single
/// operations instead, which kernels/images.cl uses.
std::string build_options_for(const cl::Device& device) {
  std::string options = "-cl-std=CL1.2 -w";
  if (device.getInfo<CL_DEVICE_EXTENSIONS>().find("cl_nv_compiler_options") != std::string::npos) {
    options += " -D NVIDIA_COMPILER_";
  } else if ((device.getInfo<CL_DEVICE_SINGLE_FP_CONFIG>() & CL_FP_CORRECTLY_ROUNDED_DIVIDE_SQRT) != 0) {
    options += " -cl-fp32-correctly-rounded-divide-sqrt";
  }
  return options;
}

/// A compiler that runs out of memory may throw through its driver's C code, as PoCL's does, which leaves the driver's
/// locks held. Releasing that program, or building another, would then wait for ever.
std::atomic<bool> compiler_is_stuck = false;

template <class Call>
auto call_compiler(cl::Program& program, const Call& call) {
  try {
    return call();
  } catch (const std::bad_alloc&) {
    compiler_is_stuck = true;
    program() = nullptr;
    throw DeviceFailure("the driver's compiler is out of host memory");
  }
}

}  // namespace

ProgramCache::ProgramCache(cl::Context context, const FoundDevice& device)
    : context_(std::move(context)),
      device_(device.device),
      build_options_(build_options_for(device_)),
      toolchain_(fmt::format("{}\n{}\n{}\n{}\n", device.info.platform, device.info.name, device.info.driver_version,
                             build_options_)) {}

ProgramCache::LockedKernel ProgramCache::kernel(const std::string& source, std::string_view name) {
  auto [entry, lock] = lock_built(source);
  const std::string key{name};
  return {std::move(lock), entry.kernels.try_emplace(key, *entry.program, key.c_str()).first->second};
}

std::pair<ProgramCache::Entry&, std::unique_lock<std::mutex>> ProgramCache::lock_built(const std::string& source) {
  std::unique_lock map_lock{mutex_};
  Entry& entry = by_source_[source];
  map_lock.unlock();
  std::unique_lock lock{entry.mutex};
  if (!entry.program) entry.program = build(source);
  return {entry, std::move(lock)};
}

cl::Program ProgramCache::build(const std::string& source) const {
  if (compiler_is_stuck) throw DeviceFailure("the driver's compiler ran out of host memory, and cannot be used again");
  const std::string key = toolchain_ + source;
  if (auto restored = restore(key)) return *std::move(restored);

  cl::Program program{context_, source};
  try {
    call_compiler(program, [&] { program.build({device_}, build_options_.c_str()); });
  } catch (const cl::BuildError&) {
    throw DeviceFailure(
        fmt::format("its kernel does not build:\n{}", program.getBuildInfo<CL_PROGRAM_BUILD_LOG>(device_)));
  }
  // There is a binary for each device of the context, and an application's context may have several devices.
  const std::vector<cl::Device> devices = program.getInfo<CL_PROGRAM_DEVICES>();
  const std::size_t own =
      std::ranges::find(devices, device_(), [](const cl::Device& each) { return each(); }) - devices.begin();
  const auto binaries = call_compiler(program, [&] { return program.getInfo<CL_PROGRAM_BINARIES>(); });
  if (own >= binaries.size() || binaries[own].empty()) return program;
  const std::vector<unsigned char>& binary = binaries[own];
  write_cached("kernels", key, {reinterpret_cast<const char*>(binary.data()), binary.size()});
  return program;
}

std::optional<cl::Program> ProgramCache::restore(const std::string& key) const {
  const std::optional<std::string> binary = read_cached("kernels", key);
  if (!binary) return std::nullopt;
  try {
    cl::Program program{context_, {device_}, cl::Program::Binaries{{binary->begin(), binary->end()}}};
    call_compiler(program, [&] { program.build({device_}, build_options_.c_str()); });
    return program;
  } catch (const cl::Error&) {
    return std::nullopt;  // The caller builds it from source instead.
  }
}

}  // namespace kiln
