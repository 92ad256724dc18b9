#include "ops/regrid/interpolation.hpp"

#include "kernels/interpolate.hpp"
#include "ops/regrid/fixed_point_map.hpp"
#include "ops/regrid/spline_prefilter.hpp"
#include "ops/transform/sampling.hpp"

#include <kiln/engine/cubic.hpp>
#include <kiln/engine/vectorised.hpp>

#include <algorithm>
#include <cmath>

namespace kiln::regrid {
namespace {

using Place = FixedPointMap::Place;

constexpr Cubic b_spline{1, 0};

/// How far the spline can pass the ends of a range of values, as a share of it. Along each axis the magnitudes of its
/// weights add up to at most 1.55.
constexpr double spline_overshoot = (1.55 * 1.55 * 1.55 - 1) / 2;

/// The rows that one work-item makes.
constexpr int rows_per_item = 4;

/// A place on a voxel gives that voxel, even if its neighbour is NaN.
float between(float first, float second, float fraction) {
  return fraction == 0 ? first : first * (1 - fraction) + second * fraction;
}

/// The voxels around a place, from the one at or before it.
template <int Channels>
struct Surroundings {
  const float* voxel;
  std::ptrdiff_t down, back;
  std::array<float, 3> fractions;
  /// Whether the slices beside that of `voxel` count.
  bool mixes_slices;

  void linear(float* to) const {
    const auto in_slice = [&](const float* at) {
      return between(between(at[0], at[Channels], fractions[0]), between(at[down], at[down + Channels], fractions[0]),
                     fractions[1]);
    };
    for (int c = 0; c < Channels; ++c) {
      const float front = in_slice(voxel + c);
      to[c] = mixes_slices ? between(front, in_slice(voxel + c + back), fractions[2]) : front;
    }
  }

  /// Four voxels of a row fill one vector for each channel. So whole rows are blended first, and their voxels last.
  void cubic(float* to) const {
    using Four = Lanes<4>;
    const std::array across = b_spline.weights(fractions[0]), rows = b_spline.weights(fractions[1]),
                     slices = b_spline.weights(fractions[2]);
    std::array<std::array<float, Channels>, 4> row{};
    for (int part = 0; part < Channels; ++part) {
      const auto in_slice = [&](int z) {
        const auto line = [&](int y) { return Four::load(voxel - Channels + 4 * part + y * down + z * back); };
        return blend(line, rows);
      };
      (mixes_slices ? blend(in_slice, slices) : in_slice(0)).store(row.front().data() + 4 * part);
    }
    for (int c = 0; c < Channels; ++c) to[c] = blend([&](int x) { return row[x + 1][c]; }, across);
  }

  /// The weighted sum of the taps from -1 to 2.
  static auto blend(const auto& tap, const std::array<float, 4>& weights) {
    return (tap(-1) * weights[0] + tap(0) * weights[1]) + (tap(1) * weights[2] + tap(2) * weights[3]);
  }
};

class Interpolation final : public AreaOp {
public:
  /// The map's places count from the corner of `source`.
  Interpolation(Reading input, const Region& source, ImageInfo output, const FixedPointMap& map, Sampler sampler)
      : input_(std::move(input)),
        corner_{source.x, source.y, source.z},
        output_(std::move(output)),
        map_(map),
        sampler_(sampler) {}

  AreaLayout layout() const override {
    constexpr double for_place = 12;
    return {.inputs = {input_},
            .outputs = {output_},
            .volumetric = true,
            .work = for_place + 2 * taps_along(0) * taps_along(1) * taps_along(2),
            .only_moves_samples = sampler_ == Sampler::nearest};
  }

  Region needs(std::size_t /*input*/, const Region& output) const override {
    Axes needed = map_.reach_of(output);
    const Axes inside = map_.reach_inside();
    for (std::size_t axis = 0; axis < 3; ++axis) {
      // The engine sizes all pieces by what one needs. So what lies outside is moved inside, and not just cut off.
      const std::int64_t length = std::min(needed[axis].length, inside[axis].length), taps = taps_along(axis);
      const std::int64_t first = std::clamp(needed[axis].start, inside[axis].start, inside[axis].end() - length);
      needed[axis] = {corner_[axis] + first - (taps - 1) / 2, length + taps - 1};
    }
    return region_of(needed);
  }

  void process(Job& job) const override {
    if (sampler_ == Sampler::nearest) fill_with<Sampler::nearest>(job.input(), job.output());
    if (sampler_ == Sampler::linear) fill_with<Sampler::linear>(job.input(), job.output());
    if (sampler_ == Sampler::cubic) fill_with<Sampler::cubic>(job.input(), job.output());
  }

  void cl_process(ClJob& job) const override {
    const Region part = job.region();
    const ClLaunch plain{.source = kernels::interpolate,
                         .kernel = "interpolate",
                         .defines = {{"TAPS", taps_along(0)}, {"ROWS", rows_per_item}},
                         .items = {part.width, divide_up(part.height, rows_per_item), part.depth}};
    // A group that is nearly a cube reads whole cache lines at any angle.
    ClLaunch compact = plain;
    compact.group = {32, 2, 4};
    const std::array corner{static_cast<int>(corner_[0]), static_cast<int>(corner_[1]), static_cast<int>(corner_[2]),
                            0};
    job.launch(output_.bounds.depth > 1 && job.suits(compact, 0) ? compact : plain,
               {map_.at(part.x, part.y, part.z), map_.steps[0], map_.steps[1], map_.steps[2], map_.least, map_.span,
                corner, map_.fraction_bits, map_.is_between_slices ? 1 : 0});
  }

private:
  int taps_along(std::size_t axis) const {
    return axis == 2 && !map_.is_between_slices ? 1 : transform::taps_of(sampler_);
  }

  template <Sampler Kind>
  void fill_with(const ConstFloats& in, const Floats& out) const {
    if (in.channels == 1) fill<Kind, 1>(in, out);
    if (in.channels == 2) fill<Kind, 2>(in, out);
    if (in.channels == 3) fill<Kind, 3>(in, out);
    if (in.channels == 4) fill<Kind, 4>(in, out);
  }

  template <Sampler Kind, int Channels>
  [[gnu::flatten]] void fill(const ConstFloats& in, const Floats& out) const {
    const std::ptrdiff_t down = in.row_stride, back = in.slice_stride;
    const std::ptrdiff_t to_corner =
        (corner_[0] - in.region.x) * Channels + (corner_[1] - in.region.y) * down + (corner_[2] - in.region.z) * back;
    const auto sample = [&](const Place& place, float* to) {
      const float* voxel = in.data + (to_corner + map_.whole(place[0]) * Channels + map_.whole(place[1]) * down +
                                      map_.whole(place[2]) * back);
      const Surroundings<Channels> around{voxel,
                                          down,
                                          back,
                                          {map_.fraction(place[0]), map_.fraction(place[1]), map_.fraction(place[2])},
                                          map_.is_between_slices};
      if constexpr (Kind == Sampler::nearest) std::copy_n(voxel, Channels, to);
      if constexpr (Kind == Sampler::linear) around.linear(to);
      if constexpr (Kind == Sampler::cubic) around.cubic(to);
    };

    for (std::int64_t z = out.region.z; z < out.region.back(); ++z) {
      for (std::int64_t y = out.region.y; y < out.region.bottom(); ++y) {
        Place place = map_.at(out.region.x, y, z);
        float* to = out.row(y, z);
        for (std::int64_t x = 0; x < out.region.width; ++x, to += Channels) {
          if (map_.is_inside(place)) {
            sample(place, to);
          } else {
            std::fill_n(to, Channels, 0.0f);
          }
          for (std::size_t axis = 0; axis < 3; ++axis) place[axis] += map_.steps[0][axis];
        }
      }
    }
  }

  Reading input_;
  std::array<std::int64_t, 3> corner_;
  ImageInfo output_;
  FixedPointMap map_;
  Sampler sampler_;
};

}  // namespace

Wire add_interpolation(Expansion& node, const Wire& image, const Grid& grid, Sampler sampler) {
  const Format& stored = image.format();
  const bool picks = sampler == Sampler::nearest;
  const FixedPointMap map{grid.to_source, grid.bounds, image.bounds(), picks ? 0.5 : 0};
  if (intersection(region_of(map.reach_of(grid.bounds)), region_of(map.reach_inside())).empty()) {
    node.warn()("the result lies wholly outside the input, so it is all zero");
  }

  Reading input{
      image, picks ? stored.working(stored.light, stored.alpha) : stored.working(Light::linear, Alpha::premultiplied),
      Edge::clamp};
  ImageInfo output{grid.bounds, picks ? stored : input.format, grid.metadata};
  output.metadata.labels = output.metadata.labels && picks;
  if (sampler == Sampler::cubic) {
    input.wire = add_spline_coefficients(node, input, map.is_between_slices);
    output.metadata.overshoot += (1 + 2 * output.metadata.overshoot) * spline_overshoot;
  }
  return node.add_area<Interpolation>(input, image.bounds(), output, map, sampler);
}

}  // namespace kiln::regrid
