#pragma once

#include <kiln/engine/area_op.hpp>

#include <cstdint>
#include <vector>

namespace kiln::shadow {

/// How a shadow weakens on its way down.
struct Falloff {
  /// The share that is left after 0, 1, 2... rows. It never rises, and the shadow ends with its last entry.
  std::vector<float> shares;
  /// How much of that last row belongs to the shadow.
  float last_row = 1;
  /// Each row hands on the shadow that it gets as if it were its own, so the shadow never ends.
  bool endless = false;

  std::int64_t rows() const { return std::ssize(shares) - 1; }
};

/// Casts the shadow of a mask, whose values are from 0 to 1, along the rays of rays.hpp. A ray's shadow is the greatest
/// that is left of any pixel above it. A pixel gets the mean of its rays by area, or its own value if that is greater.
///
/// Each beam is followed down the image with a queue of the rows that have shaded it. A row leaves the queue when its
/// shadow has ended, or when a later row has shaded every ray as deeply. So the queue is usually very short.
class Sweep final : public AreaOp {
public:
  Sweep(Wire mask, double slope, Falloff falloff, const Region& bounds)
      : mask_(std::move(mask)), slope_(slope), falloff_(std::move(falloff)), bounds_(bounds) {}

  AreaLayout layout() const override;
  Region needs(std::size_t input, const Region& output) const override;
  void process(Job& job) const override;
  void cl_process(ClJob& job) const override;

private:
  /// The most rows that a queue can hold, for this part of the mask.
  std::int64_t queue_capacity(const Region& input) const;

  Wire mask_;
  double slope_;
  Falloff falloff_;
  Region bounds_;
};

/// An endless shadow that is fainter than this ends, before it becomes a slow subnormal number.
inline constexpr float faintest = 1e-12f;

}  // namespace kiln::shadow
