#include "graph/plan/full_scale.hpp"

#include <kiln/engine/formula.hpp>

#include <limits>

namespace kiln {
namespace {

/// The formula that divides data by its full scale.
struct Normalise {
  template <class F>
  static F channel(F value, F one_over_full_scale) {
    return value * one_over_full_scale;
  }
};

/// The formula that multiplies normalised data by its full scale again, and clamps it.
struct Denormalise {
  /// A whole number that the op left alone comes back with a rounding error, which this takes off again.
  template <class F>
  static F channel(F fraction, F full_scale) {
    constexpr float rounding_error = 0x1p-20f;
    const F value = fraction * full_scale, whole = floor(value + 0.5f);
    return clamp(where(abs(value - whole) <= full_scale * rounding_error, whole, value), 0, full_scale);
  }
};

bool has_integer_scale(const Wire& data) { return full_scale_of(data.info()) != 1; }

Format grey_for(const Wire& data) {
  return {.colours = 1, .light = has_integer_scale(data) ? Light::encoded : Light::linear};
}

Format data_floats(const Wire& data) { return data.format().working(Light::data, Alpha::none); }

Wire over_full_scale(StepBuilder& builder, const Wire& data, const Format& format) {
  const auto factor = static_cast<float>(1 / full_scale_of(data.info()));
  return builder.point(formula_of<Normalise>(), {{{data, data_floats(data)}}, format, {factor}});
}

Wire with_full_scale(const Wire& data, double full_scale, double overshoot) {
  Metadata metadata = data.metadata();
  metadata.full_scale = full_scale;
  metadata.overshoot = overshoot;
  return data.with_metadata(std::move(metadata));
}

bool is_plain_grey(const Format& format) {
  return format.channels() == 1 && !format.space && format.type == SampleType::f32;
}

}  // namespace

bool has_full_scale(const Wire& wire) { return wire.format().is_data() && full_scale_of(wire.info()) > 0; }

Wire normalised(StepBuilder& builder, const Wire& data) {
  if (full_scale_of(data.info()) == 1) return data;
  return with_full_scale(over_full_scale(builder, data, data_floats(data)), 1, data.metadata().overshoot);
}

Wire as_grey(StepBuilder& builder, const Wire& data) { return over_full_scale(builder, data, grey_for(data)); }

Wire in_units_of(StepBuilder& builder, const Wire& original, const Wire& result) {
  const bool is_data = result.format().is_data();
  if (!is_data && !is_plain_grey(result.format())) return result;

  // A picture of floats is not clipped until it is saved as integers.
  const double full_scale = full_scale_of(original.info());
  const double overshoot = has_integer_scale(original) ? 0 : std::numeric_limits<double>::infinity();
  if (is_data && full_scale == 1) return with_full_scale(result, full_scale, overshoot);

  const Format fractions = is_data ? data_floats(result) : grey_for(original);
  const Format values{.colours = fractions.colours, .light = Light::data};
  const Wire data =
      full_scale == 1
          ? builder.copy(builder.copy(result, fractions, result.bounds()), values, result.bounds())
          : builder.point(formula_of<Denormalise>(), {{{result, fractions}}, values, {static_cast<float>(full_scale)}});
  return with_full_scale(data, full_scale, overshoot);
}

}  // namespace kiln
