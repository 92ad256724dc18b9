#include "ops/distance/metric.hpp"

#include <fmt/format.h>
#include <kiln/engine/error.hpp>
#include <kiln/engine/interval.hpp>

#include <algorithm>
#include <optional>

namespace kiln::distance {
namespace {

/// A metric, and the largest share by which one of its weights was rounded.
struct RoundedMetric {
  Metric metric;
  double error = 0;
};

/// The metric of a given unit, unless a float cannot hold that or its squares would be too large. An axis of one voxel
/// gets no weight.
std::optional<RoundedMetric> metric_in(double unit, const Axes& axes, const std::array<double, 3>& steps) {
  RoundedMetric rounded{{.unit = static_cast<float>(unit), .words = 2}};
  if (!std::isnormal(rounded.metric.unit)) return std::nullopt;
  // This margin covers the rounding of the doubles in which the greatest square is found.
  const double most = static_cast<double>(rounded.metric.unreached()) * (1 - 0x1p-40);
  double greatest_square = 0;
  for (std::size_t axis = 0; axis < 3; ++axis) {
    const auto span = static_cast<double>(axes.at(axis).length - 1);
    if (span == 0) continue;
    const double exact = std::pow(steps.at(axis) / unit, 2), weight = std::round(exact);
    greatest_square += weight * span * span;
    if (!(greatest_square < most)) return std::nullopt;
    rounded.metric.weights.at(axis) = static_cast<std::int64_t>(weight);
    rounded.error = std::max(rounded.error, std::abs(weight / exact - 1));
  }
  if (greatest_square < static_cast<double>(Metric{.words = 1}.unreached())) rounded.metric.words = 1;
  return rounded;
}

}  // namespace

Metric metric_for(const Region& bounds, const std::array<double, 3>& steps) {
  // Only an image that spans a million of its shortest steps may have to settle for the second of these.
  constexpr double wanted_error = 0x1p-23, most_error = 1e-5;

  const Axes axes = axes_of(bounds);
  double shortest_step = std::ranges::max(steps);
  for (std::size_t axis = 0; axis < 3; ++axis) {
    if (axes.at(axis).length > 1) shortest_step = std::min(shortest_step, steps.at(axis));
  }
  std::optional<RoundedMetric> best;
  for (int halvings = 0; !best || best->error > wanted_error; ++halvings) {
    const std::optional<RoundedMetric> finer = metric_in(std::ldexp(shortest_step, -halvings), axes, steps);
    if (!finer) break;
    best = finer;
  }
  if (!best || best->error > most_error) {
    throw Error(fmt::format("the distances in an image of {} with steps of {:g} are too large or too small to be exact",
                            to_string(bounds), fmt::join(steps, ", ")));
  }
  return best->metric;
}

}  // namespace kiln::distance
