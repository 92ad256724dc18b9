#include "formats/jxl/module/channels.hpp"

#include <fmt/format.h>
#include <kiln/formats/choices.hpp>

#include <algorithm>

namespace kiln::io {
namespace {

struct BitDepth {
  std::uint32_t bits = 0, exponent_bits = 0;

  friend bool operator==(const BitDepth&, const BitDepth&) = default;
};

BitDepth depth_of(const JxlHeader& header, std::int64_t channel) {
  const JxlBasicInfo& basics = header.basics;
  if (channel < basics.num_color_channels) return {basics.bits_per_sample, basics.exponent_bits_per_sample};
  const JxlExtraChannelInfo& extra = header.extra_channels[channel - basics.num_color_channels];
  return {extra.bits_per_sample, extra.exponent_bits_per_sample};
}

/// The smallest type that holds such samples.
SampleType type_for(BitDepth depth) {
  constexpr BitDepth half{16, 5};
  if (depth == half) return SampleType::f16;
  if (depth.exponent_bits > 0 || depth.bits > 16) return SampleType::f32;
  return depth.bits > 8 ? SampleType::u16 : SampleType::u8;
}

SampleType common_type(SampleType a, SampleType b) {
  if (size_of(a) == size_of(b)) return a == b ? a : SampleType::f32;
  return size_of(a) > size_of(b) ? a : b;
}

std::uint32_t largest_of(BitDepth depth) { return is_integer(type_for(depth)) ? (1U << depth.bits) - 1 : 0; }

std::optional<std::int64_t> first_channel_of(const JxlHeader& header, JxlExtraChannelType type) {
  const auto found = std::ranges::find(header.extra_channels, type, &JxlExtraChannelInfo::type);
  if (found == header.extra_channels.end()) return std::nullopt;
  return header.basics.num_color_channels + (found - header.extra_channels.begin());
}

/// Those that are no part of the picture. libjxl paints spot colours into it.
void warn_of_other_channels(const JxlHeader& header, std::optional<std::int64_t> black, const Warn& warn) {
  const std::optional<std::int64_t> alpha = first_channel_of(header, JXL_CHANNEL_ALPHA);
  std::vector<std::int64_t> others;
  std::int64_t channel = header.basics.num_color_channels;
  for (const JxlExtraChannelInfo& extra : header.extra_channels) {
    if (channel != alpha && channel != black && extra.type != JXL_CHANNEL_SPOT_COLOR) others.push_back(channel);
    ++channel;
  }
  if (!others.empty())
    warn(fmt::format("`load channel=N` reads the channels that are left out: {}", fmt::join(others, ", ")));
}

}  // namespace

JxlChannels choose_jxl_channels(const JxlHeader& header, const LoadRequest& request) {
  const Params& load = request.params;
  const JxlBasicInfo& basics = header.basics;
  const auto colours = static_cast<int>(basics.num_color_channels);
  const std::int64_t count = colours + std::ssize(header.extra_channels);
  const std::optional<std::int64_t> alpha = first_channel_of(header, JXL_CHANNEL_ALPHA);
  JxlChannels choice;
  if (colours == 3 && !header.is_xyb()) choice.black = first_channel_of(header, JXL_CHANNEL_BLACK);
  choice.left_out = count - colours - (alpha ? 1 : 0) - (choice.black ? 1 : 0);

  // Data has four channels at most.
  const bool wants_data = load.has("data") && load.boolean("data"), has_five = choice.black && alpha;
  if (load.has("channel") || (wants_data && has_five)) {
    const bool has_choice = choice.left_out > 0 || has_five;
    const std::int64_t channel = chosen_index(load, "channel", has_choice ? count : 1);
    if (has_choice) {
      const BitDepth depth = depth_of(header, channel);
      return {.format = {.colours = 1, .light = Light::data, .type = type_for(depth)},
              .largest_sample = largest_of(depth),
              .chosen = channel,
              .black = choice.black,
              .left_out = count - 1};
    }
  }
  warn_of_other_channels(header, choice.black, request.warn);

  const BitDepth depth = depth_of(header, 0), alpha_depth = depth_of(header, alpha.value_or(0));
  Format& format = choice.format;
  format = {.colours = colours, .light = Light::encoded, .type = common_type(type_for(depth), type_for(alpha_depth))};
  if (alpha) format.alpha = basics.alpha_premultiplied == JXL_TRUE ? Alpha::premultiplied : Alpha::straight;
  if (choice.black) {
    if (!is_integer(format.type)) format.type = SampleType::u16;
    if (wants_data) format = {.colours = 4, .light = Light::data, .type = format.type};
  } else if (depth == alpha_depth) {
    choice.largest_sample = largest_of(depth);
  }
  return choice;
}

}  // namespace kiln::io
