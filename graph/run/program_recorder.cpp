#include "graph/run/program_recorder.hpp"

#include "engine/opencl/device_job.hpp"
#include "graph/plan/passes.hpp"

#include <cstring>
#include <deque>

namespace kiln {
namespace {

/// A Device without memory, which notes the source of each launch. All that is downloaded from it is zero.
class RecordingDevice final : public Device {
public:
  explicit RecordingDevice(DeviceInfo info) : info_(std::move(info)) {}

  const DeviceInfo& info() const override { return info_; }
  _cl_command_queue* queue() const override { return nullptr; }
  Pool& pool() override { return pool_; }
  Tile allocate(const Region& region, const Format& format) override {
    return {Pixels::packed(nullptr, region, format)};
  }
  std::uint64_t allocated_bytes() const override { return 0; }
  void require_usable(const Tile& /*tile*/, bool /*written*/) const override {}
  std::shared_ptr<void> allocate_pinned(std::size_t bytes) override { return allocate_host(bytes); }

  void upload(const ConstPixels& /*from*/, const Tile& /*to*/) override {}
  void download(const Tile& /*from*/, const Pixels& to) override {
    for (std::int64_t z = to.region.z; z < to.region.back(); ++z) {
      for (std::int64_t y = to.region.y; y < to.region.bottom(); ++y) std::memset(to.row(y, z), 0, to.row_bytes());
    }
  }
  std::shared_ptr<void> upload_bytes(std::span<const std::byte> /*bytes*/, bool /*kept_until_finish*/) override {
    return nullptr;
  }

  void build(const std::string& source) override { sources.insert(source); }
  std::size_t most_argument_bytes() const override { return usual_argument_bytes; }
  bool can_run(const std::string& /*source*/, const ClLaunch& /*launch*/) override { return true; }
  void launch(const std::string& source, const ClLaunch& /*launch*/,
              std::initializer_list<std::span<const ClArgument>> /*arguments*/) override {
    build(source);
  }
  void copy(const Tile& /*from*/, const Region& /*source*/, const Tile& /*to*/, const Region& /*place*/) override {}
  void finish() override {}
  std::shared_ptr<void> run_ahead() override { return nullptr; }

  std::set<std::string> sources;

private:
  static constexpr std::size_t usual_argument_bytes = 4096;

  DeviceInfo info_;
  Pool pool_{allocate_host};
};

/// Runs one tile of a stage. Each of its inputs is taken to be a single tile.
void run_without_pixels(const Stages& stages, const Stage& stage, std::size_t tile, DeviceSession& session) {
  // The images point into these, and a deque never moves its elements.
  std::deque<Grid> grids;
  std::deque<Tile> whole_inputs;
  std::vector<TiledImage> inputs;
  for (const StageInput& input : stage.inputs) {
    TiledImage& image = inputs.emplace_back(TiledImage{input.bounds});
    if (!input.from) continue;
    const StageOutput& source = stages[input.from->owner].outputs[input.from->output];
    image.grid = &grids.emplace_back(source.region, extent_of(source.region));
    image.tiles = {&whole_inputs.emplace_back(session.device.allocate(source.region, source.format)), 1};
  }
  std::vector<Tile> outputs;
  outputs.reserve(stage.outputs.size());
  for (const StageOutput& output : stage.outputs) {
    outputs.push_back(session.device.allocate(output.grid.tile(tile), output.format));
    if (output.is_object) outputs.back().memory = stage.computation->new_object();
  }
  try {
    stage.computation->run_on_device({inputs, outputs, stage.outputs.front().grid.tile(tile)}, session);
  } catch (const RehearsalEnded&) {
    return;  // What the op would launch next depends on data.
  }
}

}  // namespace

std::set<std::string> programs_of(Stages stages, const Machine& machine, const DeviceInfo& device, bool tuned_kernels) {
  RecordingDevice recorder{device};
  DeviceSession session{.device = recorder, .tuned = tuned_kernels, .is_rehearsal = true};
  try {
    cut_into_tiles(stages, machine, {machine.tile_scale});
    for (const Stage& stage : stages) {
      if (!stage.on_device || !stage.computation) continue;
      for (const std::size_t tile : std::set<std::size_t>{0, stage.outputs.front().grid.size() - 1}) {
        run_without_pixels(stages, stage, tile, session);
      }
    }
  } catch (const std::exception&) {
    return std::move(recorder.sources);  // A render that really runs these stages will report the failure.
  }
  return std::move(recorder.sources);
}

}  // namespace kiln
