#include <kiln/engine/format.hpp>

#include <fmt/format.h>
#include <kiln/engine/image_info.hpp>
#include <kiln/engine/view.hpp>

namespace kiln {
namespace {

/// A letter for each channel of a colour format, in their order.
std::string channel_letters(const Format& format) {
  const bool blue_first = format.order == ChannelOrder::bgra || format.order == ChannelOrder::abgr;
  const bool alpha_first = format.order == ChannelOrder::argb || format.order == ChannelOrder::abgr;
  const std::string colours = format.colours == 1 ? "Y" : blue_first ? "BGR" : "RGB";
  const std::string alpha = format.has_alpha() ? "A" : "";
  return alpha_first ? alpha + colours : colours + alpha;
}

}  // namespace

const ColourSpace& Format::colour_space() const {
  static const ColourSpace srgb;
  return space ? *space : srgb;
}

Format Format::working(Light wanted_light, Alpha wanted_alpha) const {
  if (is_data()) return {.colours = colours, .light = Light::data};
  return {.colours = colours, .alpha = has_alpha() ? wanted_alpha : Alpha::none, .light = wanted_light, .space = space};
}

bool operator==(const Format& a, const Format& b) {
  if (a.colours != b.colours || a.alpha != b.alpha || a.light != b.light || a.type != b.type) return false;
  if (a.is_data()) return a.scale == b.scale && a.offset == b.offset;
  if (a.order != b.order && channel_letters(a) != channel_letters(b)) return false;
  return a.space == b.space || a.colour_space() == b.colour_space();
}

std::array<float, 4> samples_of(const Colour& colour, const Format& format) {
  const std::array<float, 4> rgba{colour.r, colour.g, colour.b, colour.a};
  // An exact grey stays exact, which a weighted sum of its channels would not.
  const Format source_format{.colours = colour.is_grey() ? 1 : 3, .alpha = Alpha::straight};
  const float* first = colour.is_grey() ? &rgba[2] : rgba.data();

  std::array<float, 4> samples{};
  const Region pixel{.width = 1, .height = 1};
  convert(
      ConstPixels::packed(reinterpret_cast<const std::byte*>(first), pixel, source_format),
      Pixels::packed(reinterpret_cast<std::byte*>(samples.data()), pixel, format.working(format.light, format.alpha)));
  return samples;
}

double natural_full_scale(const Format& format) {
  if (!is_integer(format.type)) return 1;
  if (format.scale != 1 || format.offset != 0) return 0;
  return format.type == SampleType::u8 ? 255 : format.type == SampleType::u16 ? 65535 : 0;
}

std::string to_string(SampleType type) {
  constexpr std::array names{"u8", "i8", "u16", "i16", "u32", "i32", "f16", "f32", "f64"};
  return names.at(static_cast<std::size_t>(type));
}

std::string to_string(const Format& format) {
  if (format.is_data()) return fmt::format("{}-channel {} data", format.colours, to_string(format.type));
  return fmt::format("{} {} {}{}", channel_letters(format), to_string(format.type),
                     format.light == Light::linear ? "linear" : "encoded",
                     format.alpha == Alpha::premultiplied ? " premultiplied" : "");
}

}  // namespace kiln
