#include "ops/blur/filter_pass.hpp"
#include "ops/blur/slice_pass.hpp"
#include "ops/volume/volume_of_data.hpp"

#include <fmt/format.h>
#include <kiln/engine/op.hpp>

#include <algorithm>
#include <cmath>

namespace kiln {
namespace {

constexpr double largest_sigma = 1500;

using Sigmas = std::array<double, 3>;
/// The filters of one pass along x, y and z. Either the last or the first two are identities.
using AxisFilters = std::array<AxisFilter, 3>;

double sigma_along_z(const Params& params, const Wire& image) {
  if (params.has("std-dev-z")) return params.number("std-dev-z");
  return params.has("volume-std-dev-z") && volume::is_volume_of_data(image) ? params.number("volume-std-dev-z") : 0;
}

Sigmas sigmas_in_pixels(const Expansion& node) {
  const Params& params = node.params();
  Sigmas sigmas{params.number("std-dev-x"), params.number("std-dev-y"), sigma_along_z(params, node.input())};
  if (params.text("units") == "pixels") return sigmas;
  const auto& spacing = node.input().metadata().spacing;
  if (!spacing) throw Error("units=physical needs the size of a voxel, and the input has none: give `load` a spacing");
  if (sigmas[2] > 0 && node.input().metadata().paged) {
    throw Error("units=physical needs the distance between slices, and the input has none: give `load` a spacing");
  }
  for (std::size_t axis = 0; axis < 3; ++axis) {
    if (sigmas.at(axis) == 0) continue;
    sigmas.at(axis) /= std::abs(spacing->at(axis));
    if (!(sigmas.at(axis) <= largest_sigma)) {
      throw Error(fmt::format("std-dev-{} comes to {:g} pixels, and the limit is {}", "xyz"[axis], sigmas.at(axis),
                              largest_sigma));
    }
  }
  return sigmas;
}

/// GEGL's margin for clip-extent=false.
std::int64_t margin_for(double sigma) { return static_cast<std::int64_t>(std::ceil(6.5 * sigma)) / 2; }

bool is_periodic(Edge edge) { return edge == Edge::loop || edge == Edge::mirror; }

/// Lines up three cascades as passes. Those of x and y share theirs.
std::vector<AxisFilters> passes_for(const Sigmas& sigmas, Edge edge) {
  const GaussianCascade x = gaussian_cascade(sigmas[0]), y = gaussian_cascade(sigmas[1]),
                        z = gaussian_cascade(sigmas[2]);
  // A periodic image is reduced over its whole margin, which is cheaper one axis at a time.
  const std::size_t y_start = is_periodic(edge) ? x.reductions.size() : 0;
  std::vector<AxisFilters> passes(std::max(x.reductions.size(), y_start + y.reductions.size()));
  for (std::size_t i = 0; i < x.reductions.size(); ++i) passes[i][0] = x.reductions[i];
  for (std::size_t i = 0; i < y.reductions.size(); ++i) passes[y_start + i][1] = y.reductions[i];
  passes.push_back({x.blur, y.blur, {}});
  // Along z before the image is enlarged again.
  for (const AxisFilter& reduction : z.reductions) passes.push_back({{{}, {}, reduction}});
  passes.push_back({{{}, {}, z.blur}});
  passes.push_back({{{}, {}, z.enlargement}});
  passes.push_back({x.enlargement, y.enlargement, {}});
  std::erase_if(passes, [](const AxisFilters& pass) { return std::ranges::all_of(pass, &AxisFilter::is_identity); });
  return passes;
}

/// The range that one pass must cover along an axis, so that the same edge rule serves the next pass too.
Interval range_after(const AxisFilter& filter, Interval input, Interval wanted_later, Edge edge) {
  if (filter.is_identity()) return input;
  if (filter.down == 1 || is_periodic(edge)) return wanted_later;
  // Far enough out that the last reduced pixel sees only the edge; those beyond it are then all the same.
  const auto reduced = [&](std::int64_t at) { return static_cast<double>(at) / filter.down; };
  return Interval::between(static_cast<std::int64_t>(std::floor(reduced(input.start + filter.offset))),
                           static_cast<std::int64_t>(std::ceil(reduced(input.last() - filter.offset))) + 1);
}

struct GaussianBlur {
  static constexpr OpInfo info{.name = "gaussian-blur", .summary = "Blurs with a Gaussian, in up to three dimensions."};
  // clang-format off
  static constexpr Param params[]{
      {.name = "std-dev-x", .initial = 1.5, .min = 0, .max = largest_sigma, .unit = "pixels", .example = 5,
       .doc = "The standard deviation along x."},
      {.name = "std-dev-y", .initial = 1.5, .min = 0, .max = largest_sigma, .unit = "pixels", .example = 0.7,
       .doc = "The standard deviation along y."},
      {.name = "std-dev", .min = 0, .max = largest_sigma, .unit = "pixels",
       .sets = "std-dev-x std-dev-y volume-std-dev-z", .example = 9,
       .doc = "The standard deviation along x and y, and along z too in a volume of data."},
      {.name = "std-dev-z", .min = 0, .max = largest_sigma, .unit = "pixels", .example = 1.2,
       .doc = "The standard deviation across slices of any kind, whatever std-dev says. 0 keeps them apart."},
      {.name = "volume-std-dev-z", .min = 0, .max = largest_sigma, .unit = "pixels", .example = 0.8,
       .doc = "Stands in for std-dev-z in a volume of data, and leaves colour, pages and layers apart."},
      {.name = "units", .type = ParamType::choice, .initial = "pixels", .choices = "pixels physical",
       .doc = "With physical, the standard deviations are in the unit of the input's spacing, such as millimetres."},
      {.name = "abyss-policy", .type = ParamType::choice, .initial = "clamp", .choices = edge_choices,
       .doc = "What lies outside the input."},
      {.name = "clip-extent", .type = ParamType::boolean, .initial = true,
       .doc = "Keeps the input's bounds, rather than grow them to hold the blur."},
      {.name = "filter", .type = ParamType::choice, .initial = "auto", .choices = "auto fir iir",
       .doc = "Has no effect. GEGL picks an approximation with it."}};
  // clang-format on

  static Wire expand(Expansion& node) {
    Wire wire = node.input();
    if (wire.bounds().empty()) return wire;
    const Sigmas sigmas = sigmas_in_pixels(node);
    const auto edge = node.params().choice<Edge>("abyss-policy");
    const Format format = wire.format().working(Light::linear, Alpha::premultiplied);
    const bool clips = node.params().boolean("clip-extent");
    const Region bounds =
        clips ? wire.bounds()
              : wire.bounds().grown(margin_for(sigmas[0]), margin_for(sigmas[1]), margin_for(sigmas[2]));

    const std::vector<AxisFilters> passes = passes_for(sigmas, edge);
    std::vector<Axes> wanted(passes.size(), axes_of(bounds));
    for (std::size_t i = passes.size(); i-- > 1;) {
      for (std::size_t axis = 0; axis < 3; ++axis) wanted[i - 1][axis] = passes[i][axis].needs(wanted[i][axis]);
    }
    for (std::size_t i = 0; i < passes.size(); ++i) {
      Axes ranges = axes_of(wire.bounds());
      for (std::size_t axis = 0; axis < 3; ++axis) {
        ranges[axis] = range_after(passes[i][axis], ranges[axis], wanted[i][axis], edge);
      }
      const Region covered = i + 1 < passes.size() ? region_of(ranges) : bounds;
      const auto& [x, y, z] = passes[i];
      const Reading input{wire, format, edge};
      wire = z.is_identity() ? node.add_area<FilterPass>(input, x, y, covered)
                             : node.add_area<SlicePass>(input, z, covered);
    }
    if (!passes.empty() || bounds == wire.bounds()) return wire;
    return node.add_area<FilterPass>(Reading{wire, format, edge}, AxisFilter{}, AxisFilter{}, bounds);
  }
};

const RegisterOp<GaussianBlur> gaussian_blur;

}  // namespace
}  // namespace kiln
