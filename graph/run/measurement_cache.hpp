#pragma once

#include <chrono>
#include <optional>
#include <string>
#include <string_view>
#include <vector>

namespace kiln {

// Keeps measured speeds in the cache folder. Other programs may have disturbed a measurement, and nothing in it shows
// that. So a measurement is trusted for only a minute at first. Each time that the next one agrees with it, the trust
// lasts eight times as long, up to a week.

using TimePoint = std::chrono::system_clock::time_point;

/// Some figures that were measured together.
struct Measurement {
  /// The name of what was measured.
  std::string subject;
  std::vector<double> figures;
  TimePoint time;
  std::chrono::seconds lifetime{0};

  /// When the trust in it ends. If it seems to lie in the future, the clock was wrong, and the trust ends at once.
  TimePoint expiry(TimePoint now) const { return now < time ? now : time + lifetime; }
};

/// The last measurement under a key, trusted or not, if it has this many figures and they are all positive.
std::optional<Measurement> recall_measurement(std::string_view key, std::size_t figures);

/// Gives a measurement its lifetime, by comparing it with the last one under the key, and stores it in that one's
/// place.
Measurement keep_measurement(std::string_view key, Measurement measurement);

}  // namespace kiln
