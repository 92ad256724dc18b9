#pragma once

#include <vector>

namespace kiln::grading {

struct CurvePoint {
  double x = 0, y = 0;
};

/// A smooth curve through some points that never overshoots: between two neighbours it only rises or only falls. It is
/// level before the first point and after the last.
///
/// The pieces are cubics with the slopes of Fritsch and Butland (1984), as in the method known as PCHIP.
class MonotoneCurve {
public:
  /// At least one point, with x rising.
  explicit MonotoneCurve(std::vector<CurvePoint> points);

  double operator()(double x) const;

private:
  std::vector<CurvePoint> points_;
  std::vector<double> slopes_;
};

}  // namespace kiln::grading
