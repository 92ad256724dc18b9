// The part of Sweep that runs on the CPU.

#include "ops/shadow/rays.hpp"
#include "ops/shadow/sweep.hpp"

#include <kiln/engine/parallel.hpp>
#include <kiln/engine/vectorised.hpp>

#include <memory>

namespace kiln::shadow {
namespace {

/// The values of the pixels that a beam crosses in one row.
using Crossed = std::array<float, pixels_of_beam>;

/// The sum of `term(ray)` over a beam, where each call gives a vector of rays.
template <class F, class Term>
float sum_over_rays(const Term& term) {
  F sums = term(0);
  for (std::size_t ray = F::count; ray < rays_of_beam; ray += F::count) sums += term(ray);
  std::array<float, F::count> lanes;
  sums.store(lanes.data());
  Lanes<4> quarter = Lanes<4>::load(lanes.data());
  for (std::size_t lane = 4; lane < F::count; lane += 4) quarter += Lanes<4>::load(&lanes[lane]);
  quarter.store(lanes.data());
  return (lanes[0] + lanes[2]) + (lanes[1] + lanes[3]);
}

/// A row in the queue of a beam.
struct Caster {
  Rays rays;
  std::int32_t y;
};

/// One beam on its way down.
class Beam {
public:
  Beam() = default;
  explicit Beam(std::span<Caster> ring) : ring_(ring) {}

  bool is_unshaded() const { return count_ == 0; }

  /// Crosses a row. For each pixel that is not opaque, it calls `give(pixel, part)` with this beam's part of its mean.
  template <class F, class Give>
  void cross(const Crossing& row, const Crossed& mask, const Falloff& falloff, bool is_output, const Give& give) {
    constexpr std::size_t vectors = rays_of_beam / F::count;
    const auto of = [](const Rays& rays, std::size_t vector) { return F::load(&rays[vector * F::count]); };
    for (; count_ > 0 && row.y - queued(0).y > falloff.rows(); --count_) first_ = slot_of(1);

    // The shadow from above, without and with the row whose shadow ends here.
    std::array<F, vectors> shorter{}, longer{}, own{};
    for (std::size_t i = is_output || falloff.endless ? count_ : 0; i-- > 0;) {
      const Caster& caster = queued(i);
      const std::int64_t distance = row.y - caster.y;
      for (std::size_t v = 0; v < vectors; ++v) {
        longer[v] = quick_max(longer[v], of(caster.rays, v) * falloff.shares[distance]);
        if (distance < falloff.rows()) shorter[v] = longer[v];
      }
    }
    for (int pixel = 0; pixel < pixels_of_beam; ++pixel) {
      for (std::size_t v = 0; v < vectors; ++v) own[v] = quick_max(own[v], of(row.shades[pixel], v) * mask[pixel]);
      if (!is_output || mask[pixel] == 1) continue;
      give(pixel, sum_over_rays<F>([&](std::size_t ray) {
             const std::size_t v = ray / F::count;
             return of(row.areas[pixel], v) *
                    mix(quick_max(own[v], shorter[v]), quick_max(own[v], longer[v]), falloff.last_row);
           }));
    }

    if (falloff.endless) {
      for (std::size_t v = 0; v < vectors; ++v) own[v] = quick_max(own[v], where(longer[v] > faintest, longer[v], 0));
      count_ = 0;
      if (sum_over_rays<F>([&](std::size_t ray) { return own[ray / F::count]; }) == 0) return;
    } else if (mask == Crossed{}) {
      return;
    }
    const auto outlasts_own = [&](const Caster& caster) {
      return sum_over_rays<F>(
                 [&](std::size_t ray) { return quick_max(F::load(&caster.rays[ray]) - own[ray / F::count], 0); }) > 0;
    };
    while (count_ > 0 && !outlasts_own(queued(count_ - 1))) --count_;
    Caster& caster = queued(count_++);
    caster.y = row.y;
    for (std::size_t v = 0; v < vectors; ++v) own[v].store(&caster.rays[v * F::count]);
  }

private:
  std::size_t slot_of(std::size_t i) const { return first_ + i - (first_ + i < ring_.size() ? 0 : ring_.size()); }
  Caster& queued(std::size_t i) const { return ring_[slot_of(i)]; }

  std::span<Caster> ring_;
  std::size_t first_ = 0, count_ = 0;
};

/// The pixels of one row of an image, which is zero outside its region.
class MaskRow {
public:
  MaskRow(const ConstFloats& image, std::int64_t y) : x_(image.region.x) {
    if (y >= image.region.y && y < image.region.bottom()) pixels_ = {image.row(y), image.row_floats()};
  }

  float operator[](std::int64_t x) const {
    return static_cast<std::size_t>(x - x_) < pixels_.size() ? pixels_[x - x_] : 0;
  }

private:
  std::int64_t x_;
  std::span<const float> pixels_;
};

}  // namespace

void Sweep::process(Job& job) const {
  // A thread takes a slanting strip of pixels. It follows all the beams that cross the strip, which are a few more, so
  // that no other thread adds to its pixels.
  constexpr std::int64_t strip_width = 48, shared_beams = pixels_of_beam - 1,
                         beams_of_strip = strip_width + shared_beams;
  const ConstFloats& in = job.input();
  const Floats& out = job.output();
  const Region target = out.region;
  const Beams beams{slope_, in.region, target};
  const std::int64_t capacity = queue_capacity(in.region);
  for (std::int64_t y = target.y; y < target.bottom(); ++y) std::fill_n(out.row(y), target.width, 0.0f);

  parallel_for(divide_up(beams.count + shared_beams, strip_width), [&](std::size_t strip) {
    const std::int64_t first = static_cast<std::int64_t>(strip) * strip_width - shared_beams;
    const std::int64_t count = std::min(beams_of_strip, beams.count - first);
    const auto casters = std::make_unique_for_overwrite<Caster[]>(count * capacity);
    std::array<Beam, beams_of_strip> group;
    for (std::int64_t i = 0; i < count; ++i) group[i] = Beam{std::span<Caster>(&casters[i * capacity], capacity)};
    CancellationCheck check;
    vectorised(job.simd(), [&]<class F>() {
      for (const Crossing& row : beams.rows) {
        const std::int64_t left = row.x + first;
        if (left >= target.right()) break;
        if (left + count + shared_beams <= std::min(in.region.x, target.x)) continue;
        const MaskRow mask{in, row.y};
        const std::int64_t start = std::max(left + shared_beams, target.x),
                           end = std::min(left + beams_of_strip, target.right());
        float* const sums = row.y >= target.y ? out.row(row.y) : nullptr;
        for (std::int64_t x = left; x < left + count; ++x) {
          const Crossed crossed{mask[x], mask[x + 1], mask[x + 2]};
          if (group[x - left].is_unshaded() && crossed == Crossed{}) continue;
          group[x - left].cross<F>(row, crossed, falloff_, sums != nullptr, [&](int pixel, float part) {
            if (x + pixel >= start && x + pixel < end) sums[x + pixel - target.x] += part;
          });
        }
        check.after(count * capacity);
      }
    });
  });

  for (std::int64_t y = target.y; y < target.bottom(); ++y) {
    const MaskRow mask{in, y};
    float* to = out.row(y);
    for (std::int64_t x = target.x; x < target.right(); ++x, ++to) *to = std::max(mask[x], *to);
  }
}

}  // namespace kiln::shadow
