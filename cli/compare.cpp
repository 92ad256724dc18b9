#include "cli/commands.hpp"
#include "cli/compare/differences.hpp"
#include "cli/compare/row_reader.hpp"
#include "cli/compare/similarity.hpp"
#include "cli/job.hpp"
#include "cli/json.hpp"
#include "cli/progress.hpp"

#include <fmt/format.h>
#include <kiln/engine/interval.hpp>

#include <algorithm>
#include <cmath>

namespace kiln::cli {
namespace {

/// One of the two images, and the part of it that is compared.
struct Compared {
  std::string name;
  Node node;
  ImageInfo info;
  Region region;
};

struct Comparison {
  Differences differences;
  std::optional<double> similarity;
  double data_range;
  /// The x, y, z and channel of the largest error, in the first image.
  std::array<std::int64_t, 4> place_of_largest;
};

Compared open_compared(Call call, std::size_t operand) {
  const std::string name = call.operands[operand];
  call.operands = {name};
  const Node node = read_job(call).result;
  const ImageInfo info = describe(node, call);
  const Region region = intersection(info.bounds, call.region);
  if (region.empty()) throw Error(fmt::format("{}: there is no pixel to compare", name));
  if (!region.bounded()) throw Error(fmt::format("{}: the result is unbounded: crop it, or give --roi", name));
  return {name, node, info, region};
}

/// Why the samples of the two do not pair up. It is empty if they do.
std::string mismatch_between(const Compared& a, const Compared& b) {
  const auto size_of = [](const Region& region) { return Region{0, 0, 0, region.width, region.height, region.depth}; };
  if (size_of(a.region) != size_of(b.region)) {
    return fmt::format("the sizes differ: {} is {}, and {} is {}", a.name, to_string(size_of(a.region)), b.name,
                       to_string(size_of(b.region)));
  }
  const Format &first = a.info.format, &second = b.info.format;
  if (!first.is_data() || !second.is_data() || first.colours == second.colours) return {};
  return fmt::format("the channels differ: {} has {}, and {} has {}", a.name, first.colours, b.name, second.colours);
}

/// The first image's white, unless it has none or does not keep to it. Then it is the width of its finite samples.
double data_range_of(const Compared& image, const SampleMapping& mapping, const EngineOptions& options) {
  const double white = white_of(image.info);
  if (white > 0 && is_integer(image.info.format.type)) return white;
  double least = HUGE_VAL, greatest = -HUGE_VAL;
  RowReader reader{image.node, image.region, mapping, options};
  for (std::int64_t row = 0; row < image.region.height * image.region.depth; ++row) {
    for (const double sample : reader.next()) {
      if (!std::isfinite(sample)) continue;
      least = std::min(least, sample);
      greatest = std::max(greatest, sample);
    }
  }
  if (white > 0 && least >= 0 && greatest <= white) return white;
  return greatest > least ? greatest - least : 1;
}

/// The options of each of the two engines, which share what the slices for the SSIM leave of the budget.
EngineOptions options_for_each(EngineOptions options, std::uint64_t held_bytes) {
  constexpr std::int64_t mebibyte = 1 << 20;
  if (options.memory > 0 && held_bytes > options.memory / 2) {
    throw Error(fmt::format("the SSIM of a volume holds 7 slices of each image; give --memory {}M or more",
                            divide_up(2 * static_cast<std::int64_t>(held_bytes), mebibyte)));
  }
  if (options.memory > 0) options.memory = std::max<std::uint64_t>((options.memory - held_bytes) / 2, 1);
  options.device_memory -= options.device_memory / 2;
  return options;
}

/// Nobody sees the colour of a pixel that is clear in both, and some formats do not keep it.
void ignore_hidden_colours(std::span<const double> first, std::span<double> second, std::size_t channels) {
  for (std::size_t i = 0; i < first.size(); i += channels) {
    if (first[i + channels - 1] == 0 && second[i + channels - 1] == 0) std::copy_n(&first[i], channels, &second[i]);
  }
}

Comparison compare_samples(const Compared& a, const Compared& b, const Call& call) {
  const CommonSamples common = common_samples(a.info, b.info);
  const Region& region = a.region;
  const std::int64_t channels = std::ssize(common.first.channels), rows = region.height * region.depth;
  const EngineOptions options = options_for_each(call.engine, Similarity::bytes_for(region, channels));
  Progress progress;
  const double data_range = call.data_range ? *call.data_range : data_range_of(a, common.first, call.engine);

  Differences differences;
  Similarity similarity{region, common.first.channels.size(), data_range};
  RowReader first{a.node, a.region, common.first, options}, second{b.node, b.region, common.second, options};
  for (std::int64_t row = 0; row < rows; ++row) {
    const std::span<double> first_row = first.next(), second_row = second.next();
    if (common.has_straight_alpha) ignore_hidden_colours(first_row, second_row, channels);
    differences.add(first_row, second_row);
    similarity.add(first_row, second_row);
    progress.show(static_cast<double>(row) / static_cast<double>(rows));
  }
  progress.clear();
  show_warnings(first.finish());
  show_warnings(second.finish());

  const auto sample = static_cast<std::int64_t>(differences.place_of_largest());
  const std::int64_t pixel = sample / channels, row = pixel / region.width;
  return {differences,
          similarity.mean(),
          data_range,
          {region.x + pixel % region.width, region.y + row % region.height, region.z + row / region.height,
           sample % channels}};
}

Json comparison_json(const Comparison& comparison, bool is_same) {
  const auto& [differences, similarity, data_range, place] = comparison;
  const Json largest_at{{"x", place[0]}, {"y", place[1]}, {"z", place[2]}, {"channel", place[3]}};
  return {{"same", is_same},
          {"largest_error", differences.largest()},
          {"largest_error_at", differences.largest() > 0 ? largest_at : Json()},
          {"mean_error", differences.mean()},
          {"psnr", differences.peak_signal_to_noise(data_range)},
          {"ssim", json_or_null(similarity)},
          {"data_range", data_range},
          {"samples", differences.samples()},
          {"differing", differences.differing()},
          {"not_finite", differences.unmatched()}};
}

void print_comparison(const Comparison& comparison) {
  const auto& [differences, similarity, data_range, place] = comparison;
  fmt::print("largest error  {:.10g}", differences.largest());
  if (differences.largest() > 0) fmt::print(", at {},{},{} in channel {}", place[0], place[1], place[2], place[3]);
  fmt::print("\nmean error     {:.7g}\n", differences.mean());
  fmt::print("PSNR           {:.4f} dB\n", differences.peak_signal_to_noise(data_range));
  fmt::print("SSIM           {}\n",
             similarity ? fmt::format("{:.6f}", *similarity) : "none, without 7x7 finite pixels");
  fmt::print("data range     {:.10g}\n", data_range);
  fmt::print("differing      {} of {} samples", differences.differing(), differences.samples());
  if (differences.unmatched() > 0) fmt::print(", {} of them by NaN or an infinity", differences.unmatched());
  fmt::print("\n");
}

}  // namespace

void compare_images(const Call& call) {
  if (call.operands.size() != 2) throw UsageError("give two images or graph files, as in 'kiln compare a.png b.png'");
  const Compared a = open_compared(call, 0), b = open_compared(call, 1);
  if (const std::string mismatch = mismatch_between(a, b); !mismatch.empty()) {
    fmt::print("{}", call.json ? json_text({{"same", false}, {"mismatch", mismatch}}) : mismatch + "\n");
    throw AnswerIsNo{};
  }
  const Comparison comparison = compare_samples(a, b, call);
  const bool is_same = comparison.differences.unmatched() == 0 && comparison.differences.largest() <= call.tolerance;
  if (call.json) {
    fmt::print("{}", json_text(comparison_json(comparison, is_same)));
  } else {
    print_comparison(comparison);
  }
  if (!is_same) throw AnswerIsNo{};
}

}  // namespace kiln::cli
