#include "graph/plan/cost.hpp"

#include <algorithm>
#include <cmath>
#include <numeric>
#include <set>

namespace kiln {
namespace {

// A file's cost is the same under every placement. It matters only in that it hides whatever overlaps it, so round
// figures do: a raw file comes from the page cache, and any other through a codec on one thread.
constexpr double raw_file_bytes = 3e9, codec_bytes = 700e6;

double bytes_of(const Stage& stage) {
  double bytes = 0;
  for (const StageOutput& output : stage.outputs) bytes += output.needed_bytes();
  return bytes;
}

double bytes_read_by(const Stages& stages, const Stage& stage) {
  double bytes = 0;
  for (std::size_t i = 0; i < stage.inputs.size(); ++i) {
    const std::optional<Port>& from = stage.inputs[i].from;
    if (!from) continue;
    const Format& format = stages[from->owner].outputs[from->output].format;
    bytes += volume_of(stage.footprint(i, stage.outputs.front().region)) * format.pixel_bytes();
  }
  return bytes;
}

double startup_seconds(const Stages& stages, const DeviceProfile& device) {
  std::set<std::uint64_t> programs;
  for (const Stage& stage : stages) {
    if (stage.on_device && stage.computation) programs.insert(stage.computation->signature());
  }
  if (device.is_built) std::erase_if(programs, device.is_built);
  return device.opening_seconds + device.build_seconds * static_cast<double>(programs.size());
}

}  // namespace

double compute_seconds(double bytes, double operations, bool on_device, const Machine& machine) {
  const Rates& rates = on_device ? machine.device->rates : machine.cpu;
  return bytes / rates.bytes + operations / rates.operations + (on_device ? machine.device->launch_seconds : 0);
}

double transfer_seconds(double bytes, const Machine& machine) {
  // The host copies through a pinned buffer, reading and writing each byte, while the bus takes the chunk before.
  return bytes / std::min(machine.device->bus_bytes, machine.cpu.bytes / 2) + machine.device->launch_seconds;
}

double stage_seconds(const Stages& stages, const Stage& stage, const Machine& machine) {
  const double bytes = bytes_of(stage);
  switch (stage.kind) {
    case StageKind::read:
      return bytes / (stage.read.stream->seekable() ? raw_file_bytes : codec_bytes);
    case StageKind::write:
      return bytes / raw_file_bytes;
    case StageKind::upload:
    case StageKind::download:
      return transfer_seconds(bytes, machine);
    case StageKind::compute:
      return compute_seconds(bytes + bytes_read_by(stages, stage),
                             volume_of(stage.outputs.front().region) * stage.computation->traits().work,
                             stage.on_device, machine);
    default:
      return 0;
  }
}

Cost predict(const Stages& stages, const Machine& machine) {
  enum Lane : std::uint8_t { reading, writing, up, down, device, cpu, lanes };
  std::array<double, lanes> busy{};
  double largest = 0, staged_bytes = 0;
  for (const Stage& stage : stages) {
    constexpr std::array by_kind{cpu, reading, cpu, up, down, writing};
    const Lane lane = stage.computation && stage.on_device ? device : by_kind.at(static_cast<std::size_t>(stage.kind));
    busy.at(lane) += stage_seconds(stages, stage, machine);
    if (lane == up || lane == down) staged_bytes += bytes_of(stage);
    if (stage.kind != StageKind::external) largest = std::max(largest, bytes_of(stage));
  }
  const double in_turn = std::accumulate(busy.begin(), busy.end(), 0.0);

  // Files and transfers take the host's threads too, and so does waiting for the device.
  const double threads = machine.threads;
  busy[cpu] += (busy[reading] + busy[writing] + busy[device]) / threads + 2 * staged_bytes / machine.cpu.bytes;
  const double overlapped = std::min(in_turn, std::ranges::max(busy));

  // The first band passes through every lane with nothing to overlap.
  const bool uses_device = std::ranges::any_of(stages, &Stage::on_device);
  const double bands = std::max(1.0, largest / (uses_device ? streamed_device_tile_bytes : cpu_tile_bytes));
  return {overlapped + (in_turn - overlapped) / bands, uses_device ? startup_seconds(stages, *machine.device) : 0};
}

}  // namespace kiln
