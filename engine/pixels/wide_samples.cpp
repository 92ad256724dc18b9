#include "engine/pixels/wide_samples.hpp"

#include <algorithm>
#include <cmath>
#include <limits>

namespace kiln {
namespace {

template <class Visit>
void visit_wide_type(SampleType type, const Visit& visit) {
  if (type == SampleType::u32) return visit(std::uint32_t{});
  if (type == SampleType::i32) return visit(std::int32_t{});
  visit(double{});
}

template <class Sample>
Sample nearest_sample(double value) {
  using Range = std::numeric_limits<Sample>;
  if constexpr (Range::is_integer) {
    value = std::isnan(value) ? 0 : std::clamp<double>(std::nearbyint(value), Range::min(), Range::max());
  }
  return static_cast<Sample>(value);
}

}  // namespace

std::optional<Format> bits_as_floats(const Format& format) {
  const auto floats = static_cast<int>(format.pixel_bytes() / sizeof(float));
  if (is_exact_in_float(format.type) || floats > 4) return std::nullopt;
  return Format{.colours = floats, .light = Light::data};
}

bool needs_doubles(const Format& from, const Format& to) {
  return from.is_data() && to.is_data() && from.colours == to.colours && !is_exact_in_float(from.type) &&
         !is_exact_in_float(to.type);
}

void convert_through_doubles(const Format& from, const std::byte* in, const Format& to, std::byte* out,
                             std::size_t pixels) {
  const double scale = from.scale / to.scale, offset = (from.offset - to.offset) / to.scale;
  visit_wide_type(from.type, [&]<class In>(In) {
    visit_wide_type(to.type, [&]<class Out>(Out) {
      const auto* first = reinterpret_cast<const In*>(in);
      std::transform(first, first + pixels * from.colours, reinterpret_cast<Out*>(out),
                     [&](In sample) { return nearest_sample<Out>(sample * scale + offset); });
    });
  });
}

}  // namespace kiln
