#include <kiln/engine/devices.hpp>

#include "cli/commands.hpp"
#include "cli/json.hpp"

#include <fmt/format.h>

namespace kiln::cli {
namespace {

std::string simd_name() {
  constexpr const char* names[simd_levels]{"baseline", "AVX2", "AVX-512"};
  return names[static_cast<int>(best_simd())];
}

Json devices_json(const std::vector<DeviceInfo>& devices) {
  auto list = Json::array();
  list.push_back(
      {{"device", "cpu"}, {"name", "the processor"}, {"kind", "host"}, {"simd", simd_name()}, {"usable", true}});
  for (const DeviceInfo& device : devices) {
    list.push_back({
        {"device", fmt::format("opencl:{}", device.index)},
        {"name", device.name},
        {"kind", device.kind},
        {"platform", device.platform},
        {"driver_version", device.driver_version},
        {"compute_units", device.compute_units},
        {"memory", device.memory},
        {"max_allocation", device.max_allocation},
        {"local_memory", device.local_memory},
        {"usable", device.usable},
        {"passed_over", device.passed_over.empty() ? Json() : Json(device.passed_over)},
    });
  }
  return list;
}

void print_devices(const std::vector<DeviceInfo>& devices) {
  const auto line = [](std::string_view name, std::string_view text) { fmt::print("{:<11}{}\n", name, text); };
  line("cpu", fmt::format("the processor, with {} vector code", simd_name()));
  for (const DeviceInfo& device : devices) {
    line(fmt::format("opencl:{}", device.index), device.name);
    line("", fmt::format("{}, {} compute units, {} MiB; {}, driver {}", device.kind, device.compute_units,
                         device.memory >> 20U, device.platform, device.driver_version));
    line("", device.passed_over.empty() ? "taken by --device opencl" : "passed over: " + device.passed_over);
  }
  if (devices.empty()) line("opencl", "no device was found; install the OpenCL driver of your GPU");
}

}  // namespace

void list_devices(const Call& call) {
  const auto devices = opencl_devices();
  if (call.json) {
    fmt::print("{}", json_text(devices_json(devices)));
  } else {
    print_devices(devices);
  }
}

}  // namespace kiln::cli
