#include "cli/commands.hpp"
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
  Statistics statistics;
};

std::vector<Channel> channels_of(const Format& format) {
  const std::string_view names = format.is_data() ? "0123" : format.colours == 1 ? "YA" : "RGBA";
  std::vector<Channel> channels;
  for (const char name : names.substr(0, format.channels())) channels.push_back({{name}, {}});
  return channels;
}

void add_band(std::vector<Channel>& channels, const ConstPixels& band) {
  if (channels.empty()) channels = channels_of(band.format);
  for (std::int64_t z = band.region.z; z < band.region.back(); ++z) {
    for (std::int64_t y = band.region.y; y < band.region.bottom(); ++y) {
      const std::span row{reinterpret_cast<const float*>(band.row(y, z)), band.region.width * channels.size()};
      for (std::size_t c = 0; c < channels.size(); ++c) channels[c].statistics.add(row.subspan(c), channels.size());
    }
  }
}

Json stats_json(const std::vector<Channel>& channels) {
  Json list = Json::array();
  for (const auto& [name, statistics] : channels) {
    list.push_back({{"channel", name},
                    {"minimum", statistics.minimum()},
                    {"maximum", statistics.maximum()},
                    {"mean", statistics.mean()},
                    {"deviation", statistics.deviation()},
                    {"count", statistics.count()},
                    {"not_finite", statistics.not_finite()}});
  }
  return list;
}

void print_stats(const std::vector<Channel>& channels) {
  fmt::print("{:<7}{:>15}{:>15}{:>15}{:>15}\n", "channel", "minimum", "maximum", "mean", "deviation");
  for (const auto& [name, statistics] : channels) {
    fmt::print("{:<7}{:>15.7g}{:>15.7g}{:>15.7g}{:>15.7g}", name, statistics.minimum(), statistics.maximum(),
               statistics.mean(), statistics.deviation());
    if (statistics.not_finite() > 0) fmt::print("   without {} that are NaN or infinite", statistics.not_finite());
    fmt::print("\n");
  }
}

}  // namespace

void show_stats(const Call& call) {
  const Job job = read_job(call);
  std::vector<Channel> channels;
  Report report;
  {
    Progress progress;
    Engine{call.engine}.scan(
        job.result, [&](const ConstPixels& band) { add_band(channels, band); }, progress.options(call.region, report));
  }
  show_warnings(report);
  if (channels.empty()) throw Error("the result is empty, so it has no statistics");
  if (call.json) {
    fmt::print("{}", json_text(stats_json(channels)));
  } else {
    print_stats(channels);
  }
}

}  // namespace kiln::cli
