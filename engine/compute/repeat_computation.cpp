#include "engine/compute/repeat_computation.hpp"

#include "engine/compute/point_computation.hpp"
#include "engine/hash.hpp"
#include "engine/opencl/device_job.hpp"
#include "engine/opencl/kernel_code.hpp"
#include "kernels/find_change.hpp"

#include <fmt/format.h>
#include <kiln/engine/parallel.hpp>

#include <algorithm>
#include <atomic>
#include <cmath>
#include <cstring>

namespace kiln {
namespace {

/// The operations of a repeat that differ between the CPU and the device.
struct RepeatSide {
  std::function<Tile(const Round::Image& image)> allocate;
  /// One tile with all of an input that a round reads. It is empty if the input is better read from its own tiles.
  std::function<std::optional<Tile>(const TiledImage& input, const Round::Image& read)> gather;
  std::function<void(const Computation& computation, const TileWork& work)> run;
  std::function<bool(const Tile& before, const Tile& after)> differ;
};

bool differ_on_host(const Tile& before, const Tile& after) {
  constexpr std::int64_t bytes_per_piece = 1 << 20;
  const auto bytes = static_cast<std::int64_t>(before.bytes());
  std::atomic<bool> differ = false;
  parallel_for(divide_up(bytes, bytes_per_piece), [&](std::size_t piece) {
    if (differ) return;
    const std::int64_t start = static_cast<std::int64_t>(piece) * bytes_per_piece;
    const std::int64_t size = std::min(bytes_per_piece, bytes - start);
    if (std::memcmp(before.pixels.data + start, after.pixels.data + start, size) != 0) differ = true;
  });
  return differ;
}

/// Compares tiles on the device. Only a flag comes back to the host.
class DeviceComparison {
public:
  DeviceComparison(DeviceSession& session, const GeneratedCode& code)
      : session_(session),
        code_(code),
        flag_{Pixels::packed(nullptr, {.width = 1, .height = 1}, {.colours = 1, .type = SampleType::u32}),
              session.device.upload_bytes(std::as_bytes(std::span{&mark_, 1}), false)} {}

  bool operator()(const Tile& before, const Tile& after) {
    // Every item that finds a change writes the flag, so each takes many words.
    constexpr std::int64_t words_per_item = 256, items_per_row = 1024;
    const auto words = static_cast<std::int64_t>(before.bytes() / sizeof(std::uint32_t));
    const std::int64_t items = divide_up(words, words_per_item);
    ++mark_;  // The kernel writes a new value each time, so the flag need not be cleared.
    DeviceJob job{session_, code_};
    job.for_each_piece({flag_.pixels.region, {1, 1, 1}}, [&](const Region& /*flag*/) {
      job.launch(
          {.source = kernels::find_change,
           .kernel = "find_change",
           .items = {std::min(items, items_per_row), divide_up(items, items_per_row), 1}},
          {ClBuffer{before.memory.get()}, ClBuffer{after.memory.get()}, words, ClBuffer{flag_.memory.get()}, mark_});
    });
    std::uint32_t found = 0;
    Pixels on_host = flag_.pixels;
    on_host.data = reinterpret_cast<std::byte*>(&found);
    session_.device.download(flag_, on_host);
    return found == mark_;
  }

private:
  DeviceSession& session_;
  const GeneratedCode& code_;
  std::uint32_t mark_ = 0;
  Tile flag_;
};

/// Holds the images of a round, each as one tile, and runs the round's passes over them.
class RoundRunner {
public:
  RoundRunner(const Round& round, const TileWork& work, const RepeatSide& side)
      : round_(round), inputs_(work.inputs), side_(side), tiles_(round.images.size()), grids_(round.images.size()) {
    for (std::size_t i = 0; i < tiles_.size(); ++i) {
      const Round::Image& image = round.images[i];
      if (image.region.empty()) continue;
      if (i == round.result) {
        tiles_[i] = work.outputs.front();
      } else if (i == 0 || i >= round.input_count) {
        tiles_[i] = side.allocate(image);
      } else if (std::optional<Tile> gathered = side.gather(inputs_[i], image)) {
        tiles_[i] = std::move(*gathered);
      } else {
        continue;
      }
      grids_[i] = {tiles_[i].pixels.region, extent_of(tiles_[i].pixels.region)};
    }
  }

  const Tile& state() const { return tiles_.front(); }

  /// Returns whether the round changed the state. If not, both of the state's buffers hold it.
  bool run_round() {
    for (const Round::Pass& pass : round_.passes) {
      std::vector<TiledImage> inputs;
      inputs.reserve(pass.inputs.size());
      for (const Round::Input& input : pass.inputs) inputs.push_back(view_of(input));
      side_.run(*pass.computation, {inputs, std::span{tiles_}.subspan(pass.first_output, pass.output_count),
                                    round_.images[pass.first_output].region});
    }
    std::swap(tiles_.front(), tiles_[round_.result]);
    return side_.differ(tiles_[round_.result], tiles_.front());
  }

private:
  TiledImage view_of(const Round::Input& input) const {
    if (!input.image) return {input.bounds};
    const std::size_t i = *input.image;
    if (grids_[i].size() == 0 && i < inputs_.size()) {
      return {input.bounds, inputs_[i].grid, inputs_[i].tiles, inputs_[i].first_tile};
    }
    return {input.bounds, &grids_[i], {&tiles_[i], 1}};
  }

  const Round& round_;
  std::span<const TiledImage> inputs_;
  const RepeatSide& side_;
  std::vector<Tile> tiles_;
  /// A grid is empty for an image that has no tile here.
  std::vector<Grid> grids_;
};

/// A whole repeat, as the work of one tile.
class RepeatComputation final : public Computation {
public:
  RepeatComputation(Round round, std::int64_t most_rounds) : round_(std::move(round)), most_rounds_(most_rounds) {
    double operations = 0;
    for (const Round::Pass& pass : round_.passes) {
      operations += pass.computation->traits().work * volume_of(round_.images[pass.first_output].region);
    }
    traits_ = {.volumetric = true,
               .work = operations / volume_of(state().region) * expected_rounds(most_rounds),
               .uncut = {true, true, true},
               .channels = state().format.channels(),
               .reads_areas = true};
  }

  std::uint64_t signature() const override {
    std::uint64_t signature = 0;
    for (const Round::Pass& pass : round_.passes) signature = hashed(signature, pass.computation->signature());
    return signature;
  }

  std::size_t sizing_inputs() const override { return round_.input_count; }
  Region needs(std::size_t input, const Region& /*output*/) const override { return round_.images[input].region; }
  Region footprint(std::size_t input, const Region& output) const override { return needs(input, output); }

  WorkingMemory working_memory(const Region& /*tile*/, bool on_device, bool may_share) const override {
    WorkingMemory memory;
    for (const Round::Pass& pass : round_.passes) {
      const WorkingMemory own = memory_of(pass, on_device, may_share);
      memory = {std::max(memory.bytes, own.bytes), std::max(memory.largest_buffer, own.largest_buffer),
                std::max(memory.bytes_per_thread, own.bytes_per_thread)};
    }
    // The round's result goes to the task's own tile, which is counted elsewhere. But the state needs a second buffer
    // of the same size, so every pass's output is counted here.
    for (const Round::Image& image : std::span{round_.images}.subspan(round_.input_count)) {
      add_buffer(memory, image.region, image.format);
    }
    return memory;
  }

  void run_on_cpu(const TileWork& work, const CpuSession& session) const override {
    repeat(work,
           {.allocate = [&](const Round::Image& image) { return host_tile(session.pool, image.region, image.format); },
            .gather = [](const TiledImage& /*input*/, const Round::Image& /*read*/) { return std::optional<Tile>{}; },
            .run = [&](const Computation& computation, const TileWork& pass) { computation.run_on_cpu(pass, session); },
            .differ = differ_on_host});
  }

  void run_on_device(const TileWork& work, DeviceSession& session) const override {
    Device& device = session.device;
    repeat(
        work,
        {.allocate = [&](const Round::Image& image) { return device.allocate(image.region, image.format); },
         .gather = [&](const TiledImage& input,
                       const Round::Image& read) { return gather_on_device(device, input, read.region, read.format); },
         .run = [&](const Computation& computation, const TileWork& pass) { computation.run_on_device(pass, session); },
         .differ = DeviceComparison{session, comparison_code_.get()}});
  }

private:
  const Round::Image& state() const { return round_.images.front(); }

  static void add_buffer(WorkingMemory& memory, const Region& region, const Format& format) {
    const double bytes = volume_of(region) * format.pixel_bytes();
    memory.bytes += bytes;
    memory.largest_buffer = std::max(memory.largest_buffer, bytes);
  }

  WorkingMemory memory_of(const Round::Pass& pass, bool on_device, bool may_share) const {
    const Region& region = round_.images[pass.first_output].region;
    WorkingMemory memory = pass.computation->working_memory(region, on_device, may_share);
    for (std::size_t i = 0; on_device && i < pass.inputs.size(); ++i) {
      // A footprint that loops around its image is gathered into a buffer of its own.
      const Region footprint = pass.computation->footprint(i, region);
      const auto& [image, bounds] = pass.inputs[i];
      if (image && !bounds.contains(footprint)) add_buffer(memory, footprint, round_.images[*image].format);
    }
    return memory;
  }

  void repeat(const TileWork& work, const RepeatSide& side) const {
    RoundRunner runner{round_, work, side};
    side.run(*copy_start_, {work.inputs.first(1), {&runner.state(), 1}, state().region});
    for (std::int64_t rounds = 0; rounds < most_rounds_; ++rounds) {
      if (!runner.run_round()) return;
    }
    throw Error(fmt::format("its result was still changing after {} rounds, which is its limit", most_rounds_));
  }

  Round round_;
  std::int64_t most_rounds_;
  std::shared_ptr<const Computation> copy_start_ = copy_computation(state().format, state().format, state().region);
  KernelCode comparison_code_{{}};
};

}  // namespace

std::shared_ptr<const Computation> repeat_computation(Round round, std::int64_t most_rounds) {
  return std::make_shared<RepeatComputation>(std::move(round), most_rounds);
}

double expected_rounds(std::int64_t most_rounds) {
  constexpr std::int64_t typical_rounds = 16;
  return static_cast<double>(std::min(most_rounds, typical_rounds));
}

}  // namespace kiln
