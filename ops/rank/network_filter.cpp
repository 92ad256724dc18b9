// The part of NetworkFilter that plans, and that writes and launches its kernel.

#include "ops/rank/network_filter.hpp"

#include "kernels/percentile_keys.hpp"
#include "kernels/percentile_network.hpp"
#include "ops/rank/weighted_search.hpp"

#include <fmt/format.h>

#include <bit>
#include <map>
#include <mutex>

namespace kiln::rank {
namespace {

/// The work-items of a group along x and y. Each runs the network on one box of pixels at a time.
constexpr int network_group_width = 32, network_group_height = 4;

/// The pixels that share a network. They never lie along x, because that is where the lanes of a vector lie. More
/// pixels would save few comparisons, and take more registers and a longer build. The kernel returns four at most.
Triple pixels_sharing(const Neighbourhood& window, Span ranks) {
  const int slices = window.size()[2] > 1 ? 2 : 1;
  return {1, (ranks.length == 1 ? 4 : 2) / slices, slices};
}

Span ranks_for(const Neighbourhood& window, const Selection& selection) {
  if (!selection.is_weighted()) return {target_of(selection.share, window.count()) - 1, 1};
  return {0, selection.in_bytes ? 0 : window.count()};
}

/// The function that kernels/percentile_network.cl declares. The 0 that ends `selected` keeps it from being empty.
std::string opencl_of(const Network& network) {
  const auto offset = [&](int input) { return fmt::format("AT({})", fmt::join(network.inputs[input], ",")); };
  const auto name = [&](int place) -> std::string {
    if (place == Network::nowhere) return "unused";
    if (place < std::ssize(network.inputs)) return fmt::format("keys[{}]", offset(place));
    return fmt::format("r{}", place - network.inputs.size());
  };
  std::string text = "RUN_NETWORK {\nuint4 found = 0;\nuint unused";
  const auto end = std::back_inserter(text);
  for (int i = 0; i < network.registers; ++i) fmt::format_to(end, ",r{}", i);
  text += ";\n";
  for (const Network::Stage& stage : network.stages) {
    for (const auto& [a, b, low, high] : stage.exchanges) {
      fmt::format_to(end, "EXCHANGE({},{},{},{})\n", name(a), name(b), name(low), name(high));
    }
    text += "{const int window[] = {";
    for (const int input : stage.window) text += offset(input) + ",";
    text += "};\nconst uint selected[] = {";
    for (const int place : stage.selected) text += name(place) + ",";
    fmt::format_to(end, "0}};\nfound.s{} = chosen_key(keys, weights, window, selected, share);}}\n",
                   stage.pixel[2] * network.pixels[1] + stage.pixel[1]);
  }
  return text + "return found;\n}\n";
}

}  // namespace

bool NetworkFilter::takes(const Neighbourhood& window, const Selection& selection) {
  // Beyond these, histograms are quicker.
  constexpr int most_unweighted = 225, most_weighted_bytes = 121, most_weighted_floats = 81;
  static_assert(most_weighted_bytes <= most_searched_bytes && most_weighted_floats <= most_searched_floats);
  if (!selection.is_weighted()) return window.count() <= most_unweighted;
  return window.count() <= (selection.in_bytes ? most_weighted_bytes : most_weighted_floats);
}

NetworkFilter::NetworkFilter(const Neighbourhood& window, const Selection& selection, const Format& format)
    : window_(window),
      selection_(selection),
      colours_(format.colours),
      channels_(format.channels()),
      program_(program_for(window, ranks_for(window, selection))) {}

/// Programs are kept, because making one can take longer than running it on a GPU.
std::shared_ptr<const NetworkFilter::Program> NetworkFilter::program_for(const Neighbourhood& window, Span ranks) {
  constexpr std::size_t most_kept = 32;
  static std::mutex mutex;
  static std::map<std::tuple<Triple, Shape, int, int>, std::shared_ptr<const Program>> kept;

  const std::scoped_lock lock{mutex};
  const std::tuple key{window.size(), window.shape(), ranks.start, ranks.length};
  if (kept.contains(key)) return kept.at(key);
  if (kept.size() == most_kept) kept.clear();
  Network network{window, pixels_sharing(window, ranks), ranks};
  std::string source = fmt::format("{}{}{}", kernels::percentile_keys, kernels::percentile_network, opencl_of(network));
  return kept[key] = std::make_shared<const Program>(Program{std::move(network), std::move(source)});
}

double NetworkFilter::work() const {
  // These are measured on the CPU, where a vector holds more bytes than floats.
  constexpr double conversions = 30, step_on_bytes = 0.7, step_on_floats = 1.8;
  const Network& network = program_->network;
  double steps = static_cast<double>(network.operations()) / static_cast<double>(network.stages.size());
  if (selection_.is_weighted()) {
    const unsigned candidates = selection_.in_bytes ? 256 : window_.count();
    steps += window_.count() * static_cast<double>(1 + std::bit_width(candidates - 1));
  }
  return conversions + steps * (selection_.in_bytes ? step_on_bytes : step_on_floats);
}

/// It grows along the axis where it has the most halo, for as long as several groups fit a compute unit.
NetworkFilter::GroupBlock NetworkFilter::group_block() const {
  constexpr std::size_t most_bytes = 24 << 10;
  constexpr int most_pixels = 4096;
  const Triple& size = window_.size();
  const auto block_of = [&](const Triple& pixels) {
    const std::size_t planes = channels_ + (selection_.is_weighted() ? 2 : 0);
    GroupBlock block{pixels, planes * sizeof(std::uint32_t)};
    for (std::size_t axis = 0; axis < 3; ++axis) block.bytes *= pixels[axis] + size[axis] - 1;
    return block;
  };
  const Triple& shared = program_->network.pixels;
  GroupBlock block = block_of({network_group_width, network_group_height * shared[1], shared[2]});
  for (;;) {
    Triple pixels = block.pixels;
    pixels[(size[2] - 1) * pixels[1] > (size[1] - 1) * pixels[2] ? 2 : 1] *= 2;
    if (block_of(pixels).bytes > most_bytes || pixels[0] * pixels[1] * pixels[2] > most_pixels) return block;
    block = block_of(pixels);
  }
}

ClLaunch NetworkFilter::launch_for(const Region& output) const {
  const Triple block = group_block().pixels;
  const Triple &size = window_.size(), &shared = program_->network.pixels;
  return {.source = program_->source,
          .kernel = "select_by_network",
          .defines = {{"BYTES", selection_.in_bytes ? 1 : 0},
                      {"OPAQUE_WEIGHT", selection_.opaque_weight},
                      {"ROUNDS", selection_.rounds_result ? 1 : 0},
                      {"COLOURS", colours_},
                      {"COUNT", window_.count()},
                      {"SIZE_X", size[0]},
                      {"SIZE_Y", size[1]},
                      {"SIZE_Z", size[2]},
                      {"SHARING_Y", shared[1]},
                      {"SHARING_Z", shared[2]},
                      {"BLOCK_X", block[0]},
                      {"BLOCK_Y", block[1]},
                      {"BLOCK_Z", block[2]},
                      {"GROUP_Y", network_group_height}},
          .items = {output.width, std::int64_t{parts_of(output.height, block[1])} * network_group_height,
                    parts_of(output.depth, block[2])},
          .group = {network_group_width, network_group_height, 1}};
}

bool NetworkFilter::suits(ClJob& job) const {
  // A longer network takes several seconds to build.
  constexpr int most_operations = 4000;
  return program_->network.operations() <= most_operations && job.suits(launch_for(job.region()), group_block().bytes);
}

void NetworkFilter::launch_unless(ClJob& job, ClBuffer skip) const {
  job.launch(launch_for(job.region()), {skip, corner_of(window_.around(job.region())), fixed_point(selection_.share),
                                        fixed_point(selection_.alpha_share)});
}

}  // namespace kiln::rank
