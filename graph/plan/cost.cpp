#include "graph/plan/cost.hpp"

#include "engine/compute/fused_program.hpp"

#include <kiln/engine/formula.hpp>

#include <algorithm>
#include <array>
#include <cmath>
#include <numeric>

namespace kiln {
namespace {

// A file costs the same under every placement, and matters only because other work can overlap with it. So round
// figures are enough: a raw file comes from the page cache, and any other through a codec on one thread.
constexpr double raw_file_bytes_per_second = 3e9, codec_bytes_per_second = 700e6;

/// A transfer goes through a pinned buffer. So each byte is read and written by the host, and once more by the bus.
constexpr double host_accesses_per_transfer = 3;

/// The parts of a machine that can work at the same time.
enum HardwareUnit : std::uint8_t {
  file_reader,
  file_writer,
  upload_bus,
  download_bus,
  device_cores,
  host_cores,
  unit_count
};

HardwareUnit unit_for(const Stage& stage) {
  switch (stage.kind) {
    case StageKind::read:
      return file_reader;
    case StageKind::write:
      return file_writer;
    case StageKind::upload:
      return upload_bus;
    case StageKind::download:
      return download_bus;
    default:
      return stage.computation && stage.on_device ? device_cores : host_cores;
  }
}

double bytes_of(const Stage& stage) {
  if (stage.kind == StageKind::reduce) return 0;
  double bytes = 0;
  for (const StageOutput& output : stage.outputs) bytes += output.needed_bytes();
  return bytes;
}

double bytes_read_by(const Stages& stages, const Stage& stage) {
  double bytes = 0;
  for (std::size_t i = 0; i < stage.inputs.size(); ++i) {
    const std::optional<Port>& from = stage.inputs[i].from;
    if (!from || stages[from->owner].kind == StageKind::reduce) continue;
    const Format& format = stages[from->owner].outputs[from->output].format;
    bytes += volume_of(stage.footprint(i, stage.outputs.front().region)) * format.pixel_bytes();
  }
  return bytes;
}

double startup_seconds(const Stages& stages, const DeviceProfile& device) {
  std::set<std::uint64_t> programs = device_signatures(stages);
  if (device.is_built) std::erase_if(programs, device.is_built);
  return device.opening_seconds + device.build_seconds * static_cast<double>(programs.size());
}

}  // namespace

double step_operations(const Step& step) {
  const StepOutput& first = step.outputs.front();
  if (const auto* point = step.as<PointStep>()) {
    const Formula* formula = point->formula;
    const double calls =
        volume_of(first.region) * (formula == nullptr || formula->per_channel ? first.format.channels() : 1);
    return formula == nullptr ? calls : calls * operations_in(*formula, point->constants);
  }
  if (const auto* reduce = step.as<ReduceStep>()) return volume_of(reduce->shape.covered) * reduce->shape.work();
  if (const JobLayout* jobs = step.jobs())
    return volume_of(step.is_reduction() ? jobs->bounds : first.region) * jobs->work;
  return 0;
}

double compute_seconds(double bytes, double operations, bool on_device, const Machine& machine) {
  const Rates& rates = on_device ? machine.device->rates : machine.cpu;
  return bytes / rates.bytes + operations / rates.operations + (on_device ? machine.device->launch_seconds : 0);
}

double transfer_seconds(double bytes, const Machine& machine) {
  // The host copies one chunk while the bus carries the one before, so the slower of the two sets the rate.
  return bytes / std::min(machine.device->bus_bytes, machine.cpu.bytes / host_accesses_per_transfer) +
         machine.device->launch_seconds;
}

double stage_seconds(const Stages& stages, const Stage& stage, const Machine& machine) {
  const double bytes = bytes_of(stage);
  switch (stage.kind) {
    case StageKind::read:
      return bytes / (stage.read.stream->seekable() ? raw_file_bytes_per_second : codec_bytes_per_second);
    case StageKind::write:
      return bytes / raw_file_bytes_per_second;
    case StageKind::upload:
    case StageKind::download:
      return transfer_seconds(bytes, machine);
    case StageKind::compute:
    case StageKind::reduce:
      return compute_seconds(bytes + bytes_read_by(stages, stage),
                             volume_of(stage.outputs.front().region) * stage.computation->traits().work,
                             stage.on_device, machine);
    default:
      return 0;
  }
}

std::set<std::uint64_t> device_signatures(const Stages& stages) {
  std::set<std::uint64_t> signatures;
  for (const Stage& stage : stages) {
    if (stage.on_device && stage.computation) signatures.insert(stage.computation->signature());
  }
  return signatures;
}

Cost predict(const Stages& stages, const Machine& machine) {
  std::array<double, unit_count> busy{};
  double largest_output_bytes = 0, transferred_bytes = 0;
  for (const Stage& stage : stages) {
    const HardwareUnit unit = unit_for(stage);
    busy.at(unit) += stage_seconds(stages, stage, machine);
    if (unit == upload_bus || unit == download_bus) transferred_bytes += bytes_of(stage);
    if (stage.kind != StageKind::external) largest_output_bytes = std::max(largest_output_bytes, bytes_of(stage));
  }
  const double sequential = std::accumulate(busy.begin(), busy.end(), 0.0);

  // Files and transfers occupy the host's threads too, and so does waiting for the device.
  const double threads = machine.threads;
  busy[host_cores] += (busy[file_reader] + busy[file_writer] + busy[device_cores]) / threads +
                      host_accesses_per_transfer * transferred_bytes / machine.cpu.bytes;
  const double overlapped = std::min(sequential, std::ranges::max(busy));

  // The first band passes through every unit in turn, since there is no other band yet to overlap with it.
  const bool uses_device = std::ranges::any_of(stages, &Stage::on_device);
  const double bands =
      std::max(1.0, largest_output_bytes / (uses_device ? streamed_device_tile_bytes : cpu_tile_bytes));
  return {.running = overlapped + (sequential - overlapped) / bands,
          .shared = std::min(overlapped,
                             std::max({busy[upload_bus], busy[download_bus], busy[device_cores], busy[host_cores]})),
          .startup = uses_device ? startup_seconds(stages, *machine.device) : 0};
}

}  // namespace kiln
