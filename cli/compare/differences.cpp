#include "cli/compare/differences.hpp"

#include <cmath>

namespace kiln::cli {

void Differences::add(std::span<const double> first, std::span<const double> second) {
  // A row is summed by itself, so that its small errors are not lost beside the total.
  double sum = 0, squares = 0;
  for (std::size_t i = 0; i < first.size(); ++i) {
    const double a = first[i], b = second[i];
    if (!std::isfinite(a) || !std::isfinite(b)) {
      if (a != b && !(std::isnan(a) && std::isnan(b))) ++unmatched_;
      continue;
    }
    const double error = std::abs(a - b);
    ++finite_;
    differing_ += error > 0 ? 1 : 0;
    sum += error;
    squares += error * error;
    if (error > largest_) {
      largest_ = error;
      place_of_largest_ = samples_ + i;
    }
  }
  samples_ += first.size();
  sum_ += sum;
  squares_ += squares;
}

double Differences::peak_signal_to_noise(double data_range) const {
  if (squares_ == 0) return HUGE_VAL;
  return 20 * std::log10(data_range) - 10 * std::log10(squares_ / static_cast<double>(finite_));
}

}  // namespace kiln::cli
