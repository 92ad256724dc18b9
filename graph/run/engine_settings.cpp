#include "graph/run/engine_settings.hpp"

#include <fmt/format.h>
#include <kiln/engine/error.hpp>
#include <kiln/engine/host.hpp>

#include <algorithm>
#include <charconv>

namespace kiln {
namespace {

DeviceChoice parse_device_choice(std::string text) {
  std::ranges::transform(text, text.begin(), [](unsigned char c) { return std::tolower(c); });
  if (text == "auto") return {};
  if (text == "cpu") return {DeviceChoice::Kind::cpu};
  if (text == "opencl") return {DeviceChoice::Kind::opencl};
  constexpr std::string_view prefix = "opencl:";
  if (int index = 0; text.starts_with(prefix)) {
    const char* end = text.data() + text.size();
    const auto [stop, error] = std::from_chars(text.data() + prefix.size(), end, index);
    if (error == std::errc{} && stop == end && index >= 0) return {DeviceChoice::Kind::opencl, index};
  }
  throw Error(fmt::format("'{}' is no device: say auto, cpu, opencl or opencl:N", text));
}

}  // namespace

EngineSettings::EngineSettings(EngineOptions asked)
    : options(std::move(asked)), device(parse_device_choice(options.device)) {
  if (options.threads < 0 || options.tile < 0) throw Error("the thread count and the tile size cannot be negative");
  if (options.simd > best_simd()) throw Error("this processor does not have the SIMD level that was asked for");
  if (!options.sandbox.empty()) sandbox = Sandbox{options.sandbox};
  if (options.opencl_queue != nullptr && (device.kind == DeviceChoice::Kind::cpu || device.index)) {
    throw Error(fmt::format("the OpenCL queue chooses the device, so say auto or opencl, not {}", options.device));
  }
  const int cores = available_cores();
  options.threads = options.threads == 0 ? cores : std::min(options.threads, cores);
  if (options.memory == 0) options.memory = available_memory() / 2;
}

bool EngineSettings::uses_tuned_kernels(const DeviceInfo& info) const {
  return options.kernels == Kernels::by_device ? info.kind == "gpu" : options.kernels == Kernels::tuned;
}

}  // namespace kiln
