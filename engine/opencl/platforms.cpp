#include "engine/opencl/api.hpp"

#include <fmt/format.h>

#include <algorithm>
#include <cstdio>
#include <tuple>

namespace kiln {
namespace {

std::string kind_of(cl_device_type type) {
  if ((type & CL_DEVICE_TYPE_GPU) != 0) return "gpu";
  if ((type & CL_DEVICE_TYPE_CPU) != 0) return "cpu";
  return (type & CL_DEVICE_TYPE_ACCELERATOR) != 0 ? "accelerator" : "other";
}

/// Why kiln cannot run on a device. It is empty if kiln can.
std::string defect_of(const cl::Device& device) {
  if (device.getInfo<CL_DEVICE_AVAILABLE>() == CL_FALSE) return "the driver says that it is not available";
  if (device.getInfo<CL_DEVICE_COMPILER_AVAILABLE>() == CL_FALSE) return "its driver has no compiler";
  if (device.getInfo<CL_DEVICE_ENDIAN_LITTLE>() == CL_FALSE) return "it is big-endian";
  const std::string version = device.getInfo<CL_DEVICE_OPENCL_C_VERSION>();
  if (version.starts_with("OpenCL C 1.0") || version.starts_with("OpenCL C 1.1")) {
    return fmt::format("it has {}, and kiln needs 1.2", version);
  }
  // Only the embedded profile may lack these.
  constexpr cl_device_fp_config ieee = CL_FP_INF_NAN | CL_FP_ROUND_TO_NEAREST;
  if ((device.getInfo<CL_DEVICE_SINGLE_FP_CONFIG>() & ieee) != ieee)
    return "its floats lack NaN or rounding to nearest";
  if (device.getInfo<CL_DEVICE_PROFILE>() == "EMBEDDED_PROFILE" &&
      device.getInfo<CL_DEVICE_EXTENSIONS>().find("cles_khr_int64") == std::string::npos) {
    return "it has no 64-bit integers";
  }
  return {};
}

FoundDevice examine(const cl::Platform& platform, const cl::Device& device, std::size_t index) {
  const std::string defect = defect_of(device);
  return {{.index = static_cast<int>(index),
           .name = device.getInfo<CL_DEVICE_NAME>(),
           .platform = platform.getInfo<CL_PLATFORM_NAME>(),
           .driver_version = device.getInfo<CL_DRIVER_VERSION>(),
           .kind = kind_of(device.getInfo<CL_DEVICE_TYPE>()),
           .memory = device.getInfo<CL_DEVICE_GLOBAL_MEM_SIZE>(),
           .max_allocation = device.getInfo<CL_DEVICE_MAX_MEM_ALLOC_SIZE>(),
           .local_memory = device.getInfo<CL_DEVICE_LOCAL_MEM_SIZE>(),
           .compute_units = device.getInfo<CL_DEVICE_MAX_COMPUTE_UNITS>(),
           .usable = defect.empty(),
           .passed_over = defect},
          device};
}

/// A key by which the best device is the greatest. A GPU beats other kinds, and one with its own memory beats one that
/// shares the host's.
auto merit_of(const FoundDevice& found) {
  const bool discrete = found.info.usable && found.device.getInfo<CL_DEVICE_HOST_UNIFIED_MEMORY>() == CL_FALSE;
  return std::tuple{found.info.usable, found.info.kind == "gpu", found.info.kind != "cpu", discrete,
                    found.info.compute_units};
}

void say_why_passed_over(std::vector<FoundDevice>& devices) {
  const auto best = std::ranges::max_element(devices, {}, merit_of);
  for (FoundDevice& found : devices) {
    if (&found == &*best || !found.info.usable) continue;
    const bool outclassed = found.info.kind == "cpu" && best->info.kind != "cpu";
    found.info.passed_over = outclassed ? fmt::format("it is a CPU driver, and opencl:{} is not", best->info.index)
                                        : fmt::format("opencl:{} looks at least as fast", best->info.index);
  }
}

}  // namespace

std::vector<FoundDevice> find_devices() {
  std::vector<cl::Platform> platforms;
  try {
    cl::Platform::get(&platforms);
  } catch (const cl::Error&) {
    return {};  // It is normal for the loader to have no drivers.
  }
  std::vector<FoundDevice> found;
  for (const cl::Platform& platform : platforms) {
    try {
      std::vector<cl::Device> devices;
      platform.getDevices(CL_DEVICE_TYPE_ALL, &devices);
      for (const cl::Device& device : devices) found.push_back(examine(platform, device, found.size()));
    } catch (const cl::Error&) {
      continue;  // A driver whose hardware is missing must not hide the other drivers.
    }
  }
  checked([&] { say_why_passed_over(found); });
  return found;
}

FoundDevice device_of(const cl::CommandQueue& queue) {
  if ((queue.getInfo<CL_QUEUE_PROPERTIES>() & CL_QUEUE_OUT_OF_ORDER_EXEC_MODE_ENABLE) != 0) {
    throw Error("the OpenCL queue must run its commands in order");
  }
  const cl::Device device = queue.getInfo<CL_QUEUE_DEVICE>();
  const std::vector<FoundDevice> listed = find_devices();
  // A sub-device is not in the list, and gets the index after the last.
  const auto same = std::ranges::find(listed, device(), [](const FoundDevice& found) { return found.device(); });
  FoundDevice found = examine(cl::Platform{device.getInfo<CL_DEVICE_PLATFORM>()}, device, same - listed.begin());
  if (!found.info.usable) throw Error("the device of the OpenCL queue cannot be used: " + found.info.passed_over);
  return found;
}

std::vector<DeviceInfo> opencl_devices() {
  std::vector<DeviceInfo> devices;
  for (FoundDevice& found : find_devices()) devices.push_back(std::move(found.info));
  return devices;
}

std::string explain(const cl::Error& error) {
  const char* cause = "";
  if (error.err() == CL_MEM_OBJECT_ALLOCATION_FAILURE) cause = ": the device is out of memory";
  if (error.err() == CL_INVALID_BUFFER_SIZE) cause = ": the device allows no buffer so large";
  if (error.err() == CL_OUT_OF_RESOURCES) cause = ": the device is out of resources";
  if (error.err() == CL_OUT_OF_HOST_MEMORY) cause = ": the driver is out of host memory";
  return fmt::format("OpenCL's {} failed with code {}{}", error.what(), error.err(), cause);
}

}  // namespace kiln
