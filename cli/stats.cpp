#include "cli/commands.hpp"
#include "cli/distribution.hpp"
#include "cli/job.hpp"
#include "cli/json.hpp"
#include "cli/progress.hpp"

#include <fmt/format.h>

#include <cmath>

namespace kiln::cli {
namespace {

/// Of the finite samples of one channel. Without any, the figures are NaN.
class Statistics {
public:
  /// Takes every `stride`th of the samples.
  void add(std::span<const float> samples, std::size_t stride) {
    // Sums of distances from a value nearby keep their precision where the mean dwarfs the deviation.
    double count = 0, sum = 0, squares = 0;
    for (std::size_t i = 0; i < samples.size(); i += stride) {
      const float sample = samples[i];
      if (!std::isfinite(sample)) {
        ++not_finite_;
        continue;
      }
      if (count_ + count == 0) mean_ = minimum_ = maximum_ = sample;
      minimum_ = std::min(minimum_, sample);
      maximum_ = std::max(maximum_, sample);
      const double distance = sample - mean_;
      count += 1;
      sum += distance;
      squares += distance * distance;
    }
    if (count == 0) return;
    count_ += count;
    mean_ += sum / count_;
    squares_ += squares - sum * sum / count_;
  }

  float minimum() const { return minimum_; }
  float maximum() const { return maximum_; }
  double mean() const { return mean_; }
  double deviation() const { return count_ == 0 ? NAN : std::sqrt(std::max(squares_, 0.0) / count_); }
  std::uint64_t count() const { return static_cast<std::uint64_t>(count_); }
  std::uint64_t not_finite() const { return not_finite_; }

private:
  float minimum_ = NAN, maximum_ = NAN;
  double count_ = 0, mean_ = NAN, squares_ = 0;
  std::uint64_t not_finite_ = 0;
};

struct Channel {
  std::string name;
  Statistics statistics{};
  /// These are there if they were asked for.
  std::optional<Percentiles> percentiles{};
  std::optional<Histogram> histogram{};
};

std::vector<Channel> channels_of(const Format& format, const Call& call) {
  const std::string_view names = format.is_data() ? "0123" : format.colours == 1 ? "YA" : "RGBA";
  std::vector<Channel> channels;
  for (const char name : names.substr(0, format.channels())) {
    channels.push_back({{name}});
    if (!call.percentiles.empty()) channels.back().percentiles.emplace();
  }
  return channels;
}

/// Calls `take(channel, samples)` for each channel in each row. Of the samples, each `channels.size()`th is its own.
template <class Take>
void for_each_row(std::vector<Channel>& channels, const ConstPixels& band, const Take& take) {
  for (std::int64_t z = band.region.z; z < band.region.back(); ++z) {
    for (std::int64_t y = band.region.y; y < band.region.bottom(); ++y) {
      const std::span row{reinterpret_cast<const float*>(band.row(y, z)), band.region.width * channels.size()};
      for (std::size_t c = 0; c < channels.size(); ++c) take(channels[c], row.subspan(c));
    }
  }
}

/// Goes over the result once, and for a histogram or percentiles once more.
std::vector<Channel> measure(const Node& result, const Call& call, Report& report) {
  Progress progress;
  const RenderOptions options = progress.options(call.region, report);
  Engine engine{call.engine};
  std::vector<Channel> channels;
  const auto first_look = [&](const ConstPixels& band) {
    if (channels.empty()) channels = channels_of(band.format, call);
    for_each_row(channels, band, [&](Channel& channel, std::span<const float> samples) {
      channel.statistics.add(samples, channels.size());
      if (channel.percentiles) channel.percentiles->survey(samples, channels.size());
    });
  };
  engine.scan(result, first_look, options);
  if (call.histogram_bins == 0 && call.percentiles.empty()) return channels;

  const Format format = engine.describe(result, options).format;
  for (auto& [name, statistics, percentiles, histogram] : channels) {
    if (percentiles) percentiles->choose(call.percentiles);
    if (call.histogram_bins == 0) continue;
    histogram.emplace(statistics.minimum(), statistics.maximum(), call.histogram_bins,
                      format.is_data() && is_integer(format.type));
  }
  const auto second_look = [&](const ConstPixels& band) {
    for_each_row(channels, band, [&](Channel& channel, std::span<const float> samples) {
      if (channel.percentiles) channel.percentiles->refine(samples, channels.size());
      if (channel.histogram) channel.histogram->add(samples, channels.size());
    });
  };
  engine.scan(result, second_look, options);
  return channels;
}

Json stats_json(const std::vector<Channel>& channels, const std::vector<double>& percents) {
  Json list = Json::array();
  for (const auto& [name, statistics, percentiles, histogram] : channels) {
    Json entry{{"channel", name},
               {"minimum", statistics.minimum()},
               {"maximum", statistics.maximum()},
               {"mean", statistics.mean()},
               {"deviation", statistics.deviation()},
               {"count", statistics.count()},
               {"not_finite", statistics.not_finite()}};
    for (const double percent : percents) entry["percentiles"][fmt::format("{}", percent)] = percentiles->at(percent);
    if (histogram) entry["histogram"] = {{"edges", histogram->edges()}, {"counts", histogram->counts()}};
    list.push_back(std::move(entry));
  }
  return list;
}

void print_stats(const std::vector<Channel>& channels) {
  fmt::print("{:<7}{:>15}{:>15}{:>15}{:>15}\n", "channel", "minimum", "maximum", "mean", "deviation");
  for (const Channel& channel : channels) {
    const Statistics& statistics = channel.statistics;
    fmt::print("{:<7}{:>15.7g}{:>15.7g}{:>15.7g}{:>15.7g}", channel.name, statistics.minimum(), statistics.maximum(),
               statistics.mean(), statistics.deviation());
    if (statistics.not_finite() > 0) fmt::print("   without {} that are NaN or infinite", statistics.not_finite());
    fmt::print("\n");
  }
}

void print_percentiles(const std::vector<Channel>& channels, const std::vector<double>& percents) {
  fmt::print("\n{:<7}{:>15}{:>15}\n", "channel", "percentile", "value");
  for (const Channel& channel : channels) {
    for (const double percent : percents) {
      fmt::print("{:<7}{:>15}{:>15.7g}\n", channel.name, percent, channel.percentiles->at(percent));
    }
  }
}

void print_histograms(const std::vector<Channel>& channels) {
  fmt::print("\n{:<7}{:>15}{:>15}{:>15}\n", "channel", "from", "to", "count");
  for (const Channel& channel : channels) {
    const std::vector<double>& edges = channel.histogram->edges();
    const std::vector<std::uint64_t>& counts = channel.histogram->counts();
    for (std::size_t bin = 0; bin < counts.size(); ++bin) {
      fmt::print("{:<7}{:>15.7g}{:>15.7g}{:>15}\n", channel.name, edges[bin], edges[bin + 1], counts[bin]);
    }
  }
}

}  // namespace

void show_stats(const Call& call) {
  Report report;
  const std::vector<Channel> channels = measure(read_job(call).result, call, report);
  show_warnings(report);
  if (channels.empty()) throw Error("the result is empty, so it has no statistics");
  if (call.json) return fmt::print("{}", json_text(stats_json(channels, call.percentiles)));
  print_stats(channels);
  if (!call.percentiles.empty()) print_percentiles(channels, call.percentiles);
  if (call.histogram_bins > 0) print_histograms(channels);
}

}  // namespace kiln::cli
