#include "ops/brush/airbrush.hpp"

#include "ops/brush/cell_lists.hpp"

#include <kiln/engine/vectorised.hpp>

#include <algorithm>
#include <cmath>
#include <utility>

namespace kiln::brush {
namespace {

/// Dabs are sorted by bands of rows, and then from left to right, so that a job finds its own quickly.
using DabKey = std::pair<std::int64_t, std::int64_t>;

std::int64_t band_of(std::int64_t y) {
  constexpr std::int64_t rows_per_band = 64;
  return (y + 2 * Region::limit) / rows_per_band;
}

DabKey key_of(const Dab& dab) { return {band_of(dab.y), dab.x}; }

class Airbrush final : public AreaOp {
public:
  Airbrush(const Wire& image, ImageInfo output, const Brush& brush, std::vector<Dab> dabs)
      : input_{image, output.format},
        output_(std::move(output)),
        brush_(brush),
        reach_(std::lround(brush.radius)),
        dabs_(std::move(dabs)) {
    // A brush that is wholly hard would have an infinite slope.
    constexpr double narrowest_rim = 1e-20;
    const double radius_squared = brush.radius * brush.radius;
    const double rim = std::max(radius_squared * (1 - brush.hardness * brush.hardness), narrowest_rim);
    profile_ = {static_cast<float>(radius_squared), static_cast<float>(brush.flow / rim),
                static_cast<float>(std::min(brush.flow, 1.0))};
    std::ranges::stable_sort(dabs_, {}, key_of);
  }

  AreaLayout layout() const override {
    const double touched = static_cast<double>(dabs_.size()) * static_cast<double>(box_of({}).pixels());
    const auto pixels = static_cast<double>(output_.bounds.width * output_.bounds.height);
    return {.inputs = {input_},
            .outputs = {output_},
            .work = 3 + 2 * touched / std::max(pixels, 1.0),
            .host_scratch_bytes = sizeof(float)};
  }

  void process(Job& job) const override {
    const Floats& out = job.output();
    const Region& region = out.region;
    // A row has room for a last vector that overhangs it.
    const auto stride = static_cast<std::ptrdiff_t>(region.width + Vector::count);
    const std::span<float> memory = job.scratch(stride * region.height);
    std::ranges::fill(memory, 1.0f);
    const Floats bare{memory.data(), region, 1, stride};
    CancellationCheck check;
    for (const Dab& dab : dabs_in(region)) {
      const Region part = intersection(box_of(dab, region.z), region);
      cover(dab, part, bare);
      check.after(part.pixels());
    }
    for (std::int64_t y = region.y; y < region.bottom(); ++y) {
      float* pixel = out.row(y);
      std::copy_n(job.input().row(y), out.row_floats(), pixel);
      for (const float share : std::span{bare.row(y), bare.row_floats()}) {
        if (share < 1) lay_paint(1 - share, {pixel, static_cast<std::size_t>(out.channels)});
        pixel += out.channels;
      }
    }
  }

  void cl_process(ClJob& job) const override {
    const Region out = job.region();
    const std::vector<Dab> dabs = dabs_in(out);
    const CellLists cells{out, dabs.size(), [&](std::size_t dab) { return box_of(dabs[dab]); }};
    job.launch(cells.launch_of("paint_dabs"),
               {cells.upload(job), job.upload(std::as_bytes(std::span{dabs})), profile_, brush_.samples, brush_.alpha});
  }

private:
  using Vector = Lanes<4>;

  /// At a distance d, a dab covers `slope * (radius_squared - d * d)` of a pixel, but from 0 to `most`.
  struct Profile {
    float radius_squared, slope, most;
  };

  Region box_of(const Dab& dab, std::int64_t z = 0) const {
    return Region{dab.x, dab.y, z, 1, 1}.grown(reach_, reach_);
  }

  /// They come in the same order for every region.
  std::vector<Dab> dabs_in(const Region& region) const {
    const Region near = region.grown(reach_, reach_);
    std::vector<Dab> found;
    for (std::int64_t band = band_of(near.y); band <= band_of(near.bottom() - 1); ++band) {
      const auto from = [&](std::int64_t x) { return std::ranges::lower_bound(dabs_, DabKey{band, x}, {}, key_of); };
      std::copy_if(from(near.x), from(near.right()), std::back_inserter(found),
                   [&](const Dab& dab) { return dab.y >= near.y && dab.y < near.bottom(); });
    }
    return found;
  }

  /// Lessens the share of each pixel that is still bare.
  void cover(const Dab& dab, const Region& part, const Floats& bare) const {
    const Vector slope = profile_.slope, most = profile_.most;
    for (std::int64_t y = part.y; y < part.bottom(); ++y) {
      const float dy = static_cast<float>(y - dab.y) - dab.offset_y, room = profile_.radius_squared - dy * dy;
      for (std::int64_t x = part.x; x < part.right(); x += Vector::count) {
        const Vector dx = Vector::indices() + static_cast<float>(x - dab.x) - dab.offset_x;
        const Vector covered = quick_min(quick_max((room - dx * dx) * slope, 0), most);
        (Vector::load(bare.at(x, y)) * (1 - covered)).store(bare.at(x, y));
      }
    }
  }

  void lay_paint(float coverage, std::span<float> pixel) const {
    const float kept = 1 - coverage * brush_.alpha;
    for (std::size_t c = 0; c < pixel.size(); ++c) {
      pixel[c] = brush_.samples[c] * coverage + (kept > 0 ? pixel[c] * kept : 0);
    }
  }

  Reading input_;
  ImageInfo output_;
  Brush brush_;
  /// How many pixels a dab reaches beyond its own.
  std::int64_t reach_;
  Profile profile_{};
  std::vector<Dab> dabs_;
};

}  // namespace

Wire add_airbrush(Expansion& node, const Wire& image, const ImageInfo& output, const Brush& brush,
                  std::vector<Dab> dabs) {
  return node.add_area<Airbrush>(image, output, brush, std::move(dabs));
}

}  // namespace kiln::brush
