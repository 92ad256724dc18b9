#include "graph/run/measurement_cache.hpp"

#include "engine/cache_folder.hpp"

#include <fmt/format.h>

#include <algorithm>
#include <iomanip>
#include <sstream>

namespace kiln {
namespace {

constexpr std::string_view cache_kind = "calibration";

bool agree(const Measurement& a, const Measurement& b) {
  constexpr double most_ratio = 1.4;
  return a.subject == b.subject && std::ranges::equal(a.figures, b.figures, [](double first, double second) {
           return std::max(first, second) <= most_ratio * std::min(first, second);
         });
}

}  // namespace

std::optional<Measurement> recall_measurement(std::string_view key, std::size_t figures) {
  std::istringstream text{read_cached(cache_kind, key).value_or("")};
  text.imbue(std::locale::classic());
  Measurement kept{.figures = std::vector<double>(figures)};
  std::int64_t time = 0, lifetime = 0;
  text >> time >> lifetime;
  for (double& figure : kept.figures) text >> figure;
  text >> std::quoted(kept.subject);
  if (!text || std::ranges::min(kept.figures) <= 0) return std::nullopt;
  kept.time = TimePoint{std::chrono::seconds{time}};
  kept.lifetime = std::chrono::seconds{lifetime};
  return kept;
}

Measurement keep_measurement(std::string_view key, Measurement measurement) {
  constexpr std::chrono::seconds first_lifetime = std::chrono::minutes{1}, longest_lifetime = std::chrono::weeks{1};
  constexpr int growth = 8;

  const std::optional<Measurement> last = recall_measurement(key, measurement.figures.size());
  measurement.lifetime = first_lifetime;
  if (last && agree(*last, measurement)) {
    // Processes that start together all measure at once. They confirm nothing, for they shared one busy moment.
    const bool has_expired = last->expiry(measurement.time) <= measurement.time;
    measurement.lifetime = has_expired ? std::min(growth * last->lifetime, longest_lifetime) : last->lifetime;
  }
  const auto time = std::chrono::floor<std::chrono::seconds>(measurement.time.time_since_epoch());
  std::ostringstream text;
  text << fmt::format("{} {} {} ", time.count(), measurement.lifetime.count(), fmt::join(measurement.figures, " "))
       << std::quoted(measurement.subject);
  write_cached(cache_kind, key, text.str());
  return measurement;
}

}  // namespace kiln
