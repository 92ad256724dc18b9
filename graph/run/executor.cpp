#include "graph/run/executor.hpp"

#include "engine/opencl/device_job.hpp"
#include "engine/threads.hpp"
#include "engine/tiles/summary_tile.hpp"
#include "graph/node_error.hpp"
#include "graph/run/dispatcher.hpp"
#include "graph/run/stage_reader.hpp"
#include "graph/run/tile_store.hpp"

namespace kiln {
namespace {

/// Carries out the tasks of one plan: it reads, computes, reduces, uploads, downloads or writes a tile, or reports
/// values. It holds the tiles in between.
class Executor final : public TaskRunner {
public:
  Executor(const Plan& plan, const Dag& dag, const RenderContext& context, Writers& writers, ExecutionStats& stats)
      : stages_(plan.stages),
        cpu_{context.host_pool, context.simd, plan.may_share_inputs, &large_scratch_},
        dag_(dag),
        context_(context),
        writers_(writers),
        stats_(stats),
        store_(stages_, context.host_pool),
        readers_(stages_.size()) {
    large_scratch_.set_limit(plan.threads * plan.gather_bytes_per_thread);
    for (const Task& task : plan.schedule.tasks) {
      if (!stages_[task.stage].cached.contains(task.tile)) readers_[task.stage].expect_tile();
    }
    if (context.device != nullptr) session_.emplace(DeviceSession{*context.device, context.tuned_kernels});
  }

  ~Executor() {
    if (!session_) return;
    stats_.launches += session_->launches;
    stats_.uploaded_bytes += session_->table_bytes;
    stats_.downloaded_bytes += session_->downloaded_bytes;
  }
  Executor(const Executor&) = delete;
  Executor& operator=(const Executor&) = delete;

  /// Runs the tasks without waiting for each kernel, so that the next is prepared while the last one runs.
  void run_ahead(const std::function<void()>& dispatch_tasks) {
    session_->running_ahead = context_.device->run_ahead();
    try {
      dispatch_tasks();
    } catch (...) {
      context_.device->finish();
      throw;
    }
    context_.device->finish();
  }

  void run(const Task& task) override {
    const Stage& stage = stages_[task.stage];
    if (const auto cached = stage.cached.find(task.tile); cached != stage.cached.end()) {
      for (std::size_t i = 0; i < stage.outputs.size(); ++i) store_.put({task.stage, i}, task.tile, cached->second[i]);
      return;
    }
    TaskTiming timing{task.stage, stage.outputs.front().grid.tile(task.tile), std::this_thread::get_id(),
                      std::chrono::steady_clock::now()};
    // Of the nodes that share a stage, only the first can have code of its own that fails.
    const std::uint64_t spilled =
        on_behalf_of(dag_.nodes[stage.nodes.front()], [&] { return make(task, timing.region); });
    timing.end = std::chrono::steady_clock::now();
    count(timing, spilled);
  }

  void drop(const StoredTile& tile) override { store_.drop(tile); }

private:
  /// Makes and stores a task's tiles, and returns how many bytes went to a temporary file.
  std::uint64_t make(const Task& task, const Region& region) {
    const Stage& stage = stages_[task.stage];
    const TaskInputs inputs = store_.inputs_for(stage, region);
    if (stage.kind == StageKind::write) {
      write(stage, inputs.images.front(), region);
      return 0;
    }
    if (stage.kind == StageKind::values) {
      report_values(stage, inputs.images.front());
      return 0;
    }
    if (stage.kind == StageKind::reduce) {
      accumulate(task, inputs.images, region);
      return 0;
    }
    std::vector<Tile> outputs;
    for (const StageOutput& output : stage.outputs) {
      outputs.push_back(output.external ? output.external->tile : new_tile(stage, output, task.tile));
    }
    fill(task.stage, {inputs.images, outputs, region});

    std::uint64_t spilled = 0;
    for (std::size_t i = 0; i < outputs.size(); ++i) {
      if (context_.cache != nullptr && stage.is_cacheable()) {
        const std::uint64_t bytes =
            outputs[i].bytes() + (stage.outputs[i].is_object ? summary_in(outputs[i]).bytes : 0);
        context_.cache->keep(stage.outputs[i].key, stage.on_device, outputs[i], bytes, last_change_);
      }
      spilled += store_.put({task.stage, i}, task.tile, std::move(outputs[i]));
    }
    return spilled;
  }

  Tile new_tile(const Stage& stage, const StageOutput& output, std::size_t index) const {
    const Region region = output.grid.tile(index);
    if (output.is_object) return {Pixels::packed(nullptr, region, output.format), stage.computation->new_object()};
    if (stage.kind != StageKind::reduce) return allocate(stage.on_device, region, output.format);
    const Region words{.width = stage.computation->traits().accumulator_words, .height = 1};
    return allocate(stage.on_device, words, {.colours = 1, .type = SampleType::u32});
  }

  Tile allocate(bool on_device, const Region& region, const Format& format) const {
    return on_device ? context_.device->allocate(region, format) : host_tile(context_.host_pool, region, format);
  }

  void fill(std::size_t index, const TileWork& whole) {
    const Stage& stage = stages_[index];
    const Tile& out = whole.outputs.front();
    if (stage.kind == StageKind::read) {
      readers_[index].read(*stage.read.stream, out.pixels);
    } else if (stage.kind == StageKind::upload) {
      whole.inputs.front().for_each_part(whole.region, [&](const Tile& tile, const Region& part) {
        context_.device->upload(tile.pixels.part(part), out);
      });
    } else if (stage.kind == StageKind::download) {
      whole.inputs.front().for_each_part(whole.region, [&](const Tile& tile, const Region& part) {
        context_.device->download(tile, out.pixels.part(part));
      });
    } else {
      compute(stage, whole);
    }
  }

  void compute(const Stage& stage, const TileWork& work) {
    if (stage.on_device) return stage.computation->run_on_device(work, *session_);
    stage.computation->run_on_cpu(work, cpu_);
  }

  /// All the tasks of a reduce stage add to the state that its first task makes.
  void accumulate(const Task& task, std::span<const TiledImage> inputs, const Region& region) {
    const Stage& stage = stages_[task.stage];
    if (task.tile == 0) store_.put({task.stage, 0}, 0, new_tile(stage, stage.outputs.front(), 0));
    compute(stage, {inputs, {&store_.get({task.stage, 0}, 0), 1}, region});
  }

  void write(const Stage& stage, const TiledImage& image, const Region& band) {
    const Format& format = stage.outputs.front().format;
    if (const Tile* tile = image.tile_around(band)) {
      const Pixels part = tile->pixels.part(band);
      if (is_packed(part)) return writers_.write(stage.write, Pixels::packed(part.data, band, format));
    }
    writers_.write(stage.write, copy_to_host(stage, image, band).pixels);
  }

  void report_values(const Stage& stage, const TiledImage& input) {
    const SharedTable table =
        stage.outputs.front().is_object ? table_in_summary(input.tile(0)) : table_of_image(stage, input);
    if (stage.values.open) writers_.write(stage.values, *table);
    const std::scoped_lock lock{stats_mutex_};
    if (stage.values.is_reported) stats_.values[stage.nodes.front()] = table;
  }

  SharedTable table_of_image(const Stage& stage, const TiledImage& image) const {
    return table_of_pixels(copy_to_host(stage, image, image.bounds).pixels, stage.values.column_names);
  }

  /// Gathers a region of a stage's input into one packed tile on the host.
  Tile copy_to_host(const Stage& stage, const TiledImage& image, const Region& region) const {
    Tile gathered = allocate(false, region, stage.outputs.front().format);
    image.for_each_part(region, [&](const Tile& tile, const Region& part) {
      if (stage.on_device) return context_.device->download(tile, gathered.pixels.part(part));
      copy_pixels(tile.pixels.part(part), gathered.pixels.part(part));
    });
    return gathered;
  }

  void count(const TaskTiming& timing, std::uint64_t spilled) {
    const Stage& stage = stages_[timing.stage];
    const std::uint64_t bytes = timing.region.pixels() * stage.outputs.front().format.pixel_bytes();
    const std::scoped_lock lock{stats_mutex_};
    if (stage.kind == StageKind::upload) stats_.uploaded_bytes += bytes;
    if (stage.kind == StageKind::download || (stage.kind == StageKind::values && stage.on_device))
      stats_.downloaded_bytes += bytes;
    stats_.spilled_bytes += spilled;
    stats_.timings.push_back(timing);
  }

  const Stages& stages_;
  Pool large_scratch_{allocate_host};
  CpuSession cpu_;
  const Dag& dag_;
  const RenderContext& context_;
  Writers& writers_;
  std::mutex stats_mutex_;
  ExecutionStats& stats_;
  TileStore store_;
  std::uint64_t last_change_ = last_source_number();
  std::vector<StageReader> readers_;
  /// It needs no lock, because the schedule runs the device's kernels one after another.
  std::optional<DeviceSession> session_;
};

}  // namespace

void execute(const Plan& plan, const Dag& dag, const RenderContext& context, Writers& writers, ProgressMonitor& monitor,
             ExecutionStats& stats) {
  Executor executor{plan, dag, context, writers, stats};
  const auto on_these_threads = [&] { dispatch(plan, executor, monitor); };
  const auto dispatch_tasks = [&] {
    plan.threads < context.threads ? Threads{plan.threads}.run(on_these_threads) : on_these_threads();
  };
  // Running ahead is not for a render with progress or a timeline. They would show when work was queued, not when it
  // was done.
  if (context.device != nullptr && !monitor.is_watched() && !stats.is_traced && is_wholly_on_device(plan.stages)) {
    executor.run_ahead(dispatch_tasks);
  } else {
    dispatch_tasks();
  }
}

}  // namespace kiln
