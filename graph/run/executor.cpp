#include "graph/run/executor.hpp"

#include "engine/opencl/device_job.hpp"
#include "engine/parallel.hpp"
#include "graph/node_error.hpp"
#include "graph/run/dispatcher.hpp"

#include <map>

namespace kiln {
namespace {

/// Owns the tiles of one render, and does what each kind of stage means.
class Executor final : public TaskRunner {
public:
  Executor(const Stages& stages, const Dag& dag, const Workshop& workshop)
      : stages_(stages), dag_(dag), workshop_(workshop), readers_(stages.size()) {
    if (workshop.device != nullptr) session_.emplace(DeviceSession{*workshop.device, workshop.tuned_kernels});
    for (const Stage& stage : stages) {
      auto& outputs = tiles_.emplace_back();
      for (const StageOutput& output : stage.outputs) outputs.emplace_back(output.grid.size());
      if (stage.kind == StageKind::given) outputs.front().front() = stage.outputs.front().given->tile;
    }
  }

  void open_writers() {
    for_each_sink([&](const Sink& sink) { writers_[&sink] = sink.open(sink.levels); });
  }

  /// No file gets its name until all are whole.
  void close_writers() {
    for_each_sink([&](const Sink& sink) { writers_.at(&sink)->finish(); });
    for_each_sink([&](const Sink& sink) { writers_.at(&sink)->publish(); });
  }

  void add_counts_to(Report& report) const {
    if (!session_) return;
    report.kernel_launches += session_->launches;
    report.uploaded_bytes += uploaded_ + session_->table_bytes;
    report.downloaded_bytes += downloaded_;
  }

  void run(const Task& task) override {
    const Stage& stage = stages_[task.stage];
    on_behalf_of(dag_.nodes[stage.nodes.back()], [&] {
      const std::vector<Mosaic> inputs = inputs_of(stage);
      const Region region = stage.outputs.front().grid.tile(task.tile);
      if (stage.kind == StageKind::write) return write(stage, inputs.front(), region);

      std::vector<Tile> outputs;
      for (const StageOutput& output : stage.outputs) {
        outputs.push_back(output.given ? output.given->tile
                                       : allocate(stage.on_device, output.grid.tile(task.tile), output.format));
      }
      make(task.stage, {inputs, outputs, region});
      for (std::size_t i = 0; i < outputs.size(); ++i) tiles_[task.stage][i][task.tile] = std::move(outputs[i]);
    });
  }

  void drop(const StoredTile& tile) override { tiles_[tile.port.owner][tile.port.output][tile.index] = {}; }

private:
  template <class Visit>
  void for_each_sink(const Visit& visit) const {
    for (const Stage& stage : stages_) {
      if (stage.kind != StageKind::write || stage.write.level != 0) continue;
      on_behalf_of(dag_.nodes[stage.nodes.back()], [&] { visit(*stage.write.sink); });
    }
  }

  std::vector<Mosaic> inputs_of(const Stage& stage) const {
    std::vector<Mosaic> inputs;
    for (const auto& [from, bounds] : stage.inputs) {
      Mosaic& mosaic = inputs.emplace_back(Mosaic{bounds});
      if (!from) continue;
      mosaic.grid = &stages_[from->owner].outputs[from->output].grid;
      mosaic.tiles = tiles_[from->owner][from->output];
    }
    return inputs;
  }

  Tile allocate(bool on_device, const Region& region, const Format& format) const {
    return on_device ? workshop_.device->allocate(region, format) : host_tile(workshop_.host_pool, region, format);
  }

  void make(std::size_t index, const Piece& whole) {
    const Stage& stage = stages_[index];
    const Tile& out = whole.outputs.front();
    const std::size_t bytes = whole.region.pixels() * out.pixels.format.pixel_bytes();
    if (stage.kind == StageKind::read) {
      if (!readers_[index]) readers_[index] = stage.read.stream->open();
      readers_[index]->read(out.pixels);
    } else if (stage.kind == StageKind::upload) {
      whole.inputs.front().for_each_part(whole.region, [&](const Tile& tile, const Region& part) {
        workshop_.device->upload(tile.pixels.part(part), out);
      });
      uploaded_ += bytes;
    } else if (stage.kind == StageKind::download) {
      whole.inputs.front().for_each_part(whole.region, [&](const Tile& tile, const Region& part) {
        workshop_.device->download(tile, out.pixels.part(part));
      });
      downloaded_ += bytes;
    } else {
      compute(stage, whole);
    }
  }

  void compute(const Stage& stage, const Piece& whole) {
    const Computation& computation = *stage.computation;
    const Grid pieces = (stage.on_device ? device_pieces : cpu_pieces)(computation, whole.region);
    const auto piece = [&](std::size_t i) { return Piece{whole.inputs, whole.outputs, pieces.tile(i)}; };
    if (stage.on_device) {
      for (std::size_t i = 0; i < pieces.size(); ++i) computation.run_on_device(piece(i), *session_);
    } else {
      parallel_for(pieces.size(), [&](std::size_t i) { computation.run_on_cpu(piece(i), workshop_.simd); });
    }
  }

  void write(const Stage& stage, const Mosaic& image, const Region& band) {
    Writer& writer = *writers_.at(stage.write.sink.get());
    const Format& format = stage.outputs.front().format;
    if (const Tile* tile = image.tile_around(band)) {
      const Pixels part = tile->pixels.part(band), packed = Pixels::packed(part.data, band, format);
      if (part.row_stride == packed.row_stride && (band.depth == 1 || part.slice_stride == packed.slice_stride)) {
        return writer.write(stage.write.level, packed);
      }
    }
    const Tile gathered = allocate(false, band, format);
    image.for_each_part(band, [&](const Tile& tile, const Region& part) {
      copy_pixels(tile.pixels.part(part), gathered.pixels.part(part));
    });
    writer.write(stage.write.level, gathered.pixels);
  }

  const Stages& stages_;
  const Dag& dag_;
  const Workshop& workshop_;
  /// By stage, output and place in the grid. Tasks that run at once never touch the same one, unless to read it.
  std::vector<std::vector<std::vector<Tile>>> tiles_;
  // Each of these is used by the tasks of one lane.
  std::vector<std::unique_ptr<Reader>> readers_;
  std::map<const Sink*, std::unique_ptr<Writer>> writers_;
  std::optional<DeviceSession> session_;
  std::uint64_t uploaded_ = 0, downloaded_ = 0;
};

}  // namespace

void execute(const Plan& plan, const Dag& dag, const Workshop& workshop, const std::function<bool(double)>& progress,
             Report& report) {
  Executor executor{plan.stages, dag, workshop};
  executor.open_writers();
  dispatch(plan, workshop.threads, executor, progress);
  executor.close_writers();
  executor.add_counts_to(report);
}

}  // namespace kiln
