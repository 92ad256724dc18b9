#include "ops/vector/raster/shading.hpp"

#include <kiln/engine/view.hpp>

#include <algorithm>
#include <cmath>
#include <limits>

namespace kiln::contour {
namespace {

struct EncodedStop {
  float offset = 0;
  std::array<float, 4> colour{};
};

std::vector<EncodedStop> encoded_stops(const std::vector<Stop>& stops) {
  std::vector<Colour> colours(stops.size());
  std::ranges::transform(stops, colours.begin(), &Stop::colour);
  std::vector<std::array<float, 4>> values(stops.size());
  convert(ConstPixels::picture(colours.data(), std::ssize(stops), 1, {.alpha = Alpha::straight}),
          Pixels::picture(values.data(), std::ssize(stops), 1, {.alpha = Alpha::straight, .light = Light::encoded}));
  std::vector<EncodedStop> encoded(stops.size());
  for (std::size_t i = 0; i < stops.size(); ++i) encoded[i] = {stops[i].offset, values[i]};
  return encoded;
}

Segment segment_between(const EncodedStop& from, const EncodedStop& to) {
  // The slope of a shorter segment could overflow.
  constexpr float shortest = 1e-30f;
  Segment segment{from.offset, to.offset, from.colour, {}};
  const float width = std::max(to.offset - from.offset, shortest);
  for (std::size_t c = 0; c < segment.slope.size(); ++c) segment.slope[c] = (to.colour[c] - from.colour[c]) / width;
  return segment;
}

/// It is limited so that the square of any position in a band is still a float. NaN becomes 0.
std::array<float, 2> in_floats(Point point) {
  constexpr double farthest = 1e15;
  const auto limited = [&](double x) {
    return std::isnan(x) ? 0 : static_cast<float>(std::clamp(x, -farthest, farthest));
  };
  return {limited(point.x), limited(point.y)};
}

/// From pixels to a gradient's plane. A gradient that is far smaller than a pixel is enlarged until floats can hold it.
Affine plane_of(const Gradient& gradient, const Affine& to_pixels) {
  constexpr double most_lengths_per_pixel = 1e6;
  Affine from_pixels = to_pixels.inverse();
  if (!gradient.circles) from_pixels = Affine::scaling({1, 0}) * from_pixels;
  const double factor = std::min(most_lengths_per_pixel / from_pixels.stretch(), 1.0);
  return Affine::scaling({factor, factor}) * from_pixels;
}

void set_circles(Shading& shading, const Circles& circles) {
  // A focus that is meant to lie on the end circle misses it by a rounding error, to either side.
  constexpr double touching = 1e-9;
  const double growth = circles.end_radius - circles.start_radius;
  const double drift_square = dot(circles.end_centre, circles.end_centre), quadratic = drift_square - growth * growth;
  shading.drift = in_floats(circles.end_centre);
  shading.start_radius = static_cast<float>(circles.start_radius);
  shading.growth = static_cast<float>(growth);
  shading.quadratic = std::abs(quadratic) > touching * drift_square ? static_cast<float>(quadratic) : 0;
  shading.form = shading.quadratic < 0 ? Shading::Form::nested_circles : Shading::Form::cone;
  // Of two circles through a point, the one with the greater offset counts, unless its radius is negative.
  shading.root_sign = shading.quadratic <= 0 && growth > 0 ? -1 : 1;
}

}  // namespace

Ramps::Ramps(const Drawing& drawing, Light light) : light_(light) {
  for (const Mark& mark : drawing.marks) {
    if (!mark.gradient) continue;
    const Key key = key_of(*mark.gradient);
    if (!ramps_.contains(key)) ramps_[key] = add_ramp(*key.first, key.second);
  }
}

Ramps::Ramp Ramps::add_ramp(const std::vector<Stop>& stops, bool repeats) {
  std::vector<EncodedStop> all = encoded_stops(stops);
  const EncodedStop first = all.front(), last = all.back();
  // As in librsvg, the last stop of one repeat blends into the first stop of the next.
  all.insert(all.begin(),
             repeats ? EncodedStop{last.offset - 1, last.colour} : EncodedStop{least_offset, first.colour});
  if (repeats) all.push_back({first.offset + 1, first.colour});

  const std::size_t start = segments_.size();
  segments_.push_back({no_offset, least_offset, {}, {}});
  for (std::size_t i = 1; i < all.size(); ++i) {
    if (all[i - 1].offset < all[i].offset) segments_.push_back(segment_between(all[i - 1], all[i]));
  }
  segments_.push_back({all.back().offset, std::numeric_limits<float>::infinity(), all.back().colour, {}});
  return {static_cast<std::uint32_t>(start), static_cast<std::uint32_t>(segments_.size() - start),
          std::ranges::all_of(stops, [](const Stop& stop) { return stop.colour.a == 1; })};
}

Shading Ramps::shading_of(const Mark& mark, const Region& band) const {
  const Gradient& gradient = *mark.gradient;
  const Affine to_pixels = mark.shape.transform * gradient.transform, from_pixels = plane_of(gradient, to_pixels);
  const double anchor =
      std::floor(std::fmin(std::fmax(to_pixels.e, static_cast<double>(band.x)), static_cast<double>(band.right())));
  Point origin = from_pixels({anchor + 0.5, static_cast<double>(band.y) + 0.5});
  // Stripes look the same two lengths further on.
  if (!gradient.circles && gradient.spread != Spread::pad) origin.x = std::remainder(origin.x, 2);

  const Ramp& ramp = ramps_.at(key_of(gradient));
  Shading shading{.origin = in_floats(origin),
                  .per_column = in_floats({from_pixels.a, from_pixels.b}),
                  .per_row = in_floats({from_pixels.c, from_pixels.d}),
                  .anchor = static_cast<std::int32_t>(anchor),
                  .first_segment = ramp.first_segment,
                  .segment_count = ramp.segment_count,
                  .form = Shading::Form::linear,
                  .spread = gradient.spread,
                  .in_linear_light = light_ == Light::linear};
  if (gradient.circles) set_circles(shading, *gradient.circles);
  shading.is_opaque = ramp.is_opaque && shading.form != Shading::Form::cone;
  return shading;
}

}  // namespace kiln::contour
