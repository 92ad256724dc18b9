#include "formats/radiance/radiance.hpp"

#include <fmt/format.h>
#include <kiln/formats/bytes.hpp>
#include <kiln/formats/chunked_writer.hpp>
#include <kiln/formats/mark.hpp>
#include <kiln/formats/notes.hpp>
#include <kiln/formats/pixel_aspect.hpp>

#include <algorithm>
#include <bit>
#include <cstring>

namespace kiln::io {
namespace {

constexpr float largest_rgbe = 0x1.fep126f;

/// The nearest that the format has: it has no negative numbers, NaN or infinity.
Rgbe to_rgbe(const float* rgb) {
  constexpr float least = 0x1p-120f;
  std::array<float, 3> held{};
  for (int c = 0; c < 3; ++c) held[c] = rgb[c] > 0 ? std::min(rgb[c], largest_rgbe) : 0;
  const float largest = std::ranges::max(held);
  if (largest < least) return {};
  // The factor keeps a mantissa that would round to 256 for the next exponent.
  const int exponent = static_cast<int>(std::bit_cast<std::uint64_t>(largest * (256 / 255.5)) >> 52) - 1023 - 7;
  const auto scale = std::bit_cast<float>((127 - exponent) << 23);
  // Adding 2^23 rounds to a whole number, which it leaves in the lowest bits.
  const auto mantissa = [&](int c) {
    return static_cast<std::uint8_t>(std::bit_cast<std::uint32_t>(std::min(held[c] * scale, 255.0f) + 0x1p23f));
  };
  return {mantissa(0), mantissa(1), mantissa(2), static_cast<std::uint8_t>(exponent + rgbe_bias)};
}

/// A code above 128 repeats the next byte, and any other is followed by as many bytes.
void append_runs(std::vector<std::byte>& bytes, std::span<const std::byte> channel) {
  constexpr std::size_t shortest_run = 4, longest = 127;
  // One comparison of words, where a branch on each byte would be costly in a photograph.
  const auto starts_run = [&](std::size_t x) {
    if (x + shortest_run > channel.size()) return false;
    std::uint32_t four = 0;
    std::memcpy(&four, &channel[x], sizeof four);
    return four == std::rotl(four, 8);
  };
  for (std::size_t x = 0, end = 0; x < channel.size(); x = end) {
    const std::size_t limit = std::min(x + longest, channel.size());
    end = x + 1;
    if (starts_run(x)) {
      while (end < limit && channel[end] == channel[x]) ++end;
      bytes.push_back(static_cast<std::byte>(128 + end - x));
      bytes.push_back(channel[x]);
    } else {
      while (end < limit && !starts_run(end)) ++end;
      bytes.push_back(static_cast<std::byte>(end - x));
      bytes.insert(bytes.end(), channel.begin() + x, channel.begin() + end);
    }
  }
}

void append_radiance_row(std::vector<std::byte>& bytes, std::span<const Rgbe> row) {
  const auto samples = std::as_bytes(row);
  if (!allows_runs(row.size())) {
    bytes.insert(bytes.end(), samples.begin(), samples.end());
    return;
  }
  for (const std::size_t start : {std::size_t{2}, std::size_t{2}, row.size() >> 8, row.size()})
    bytes.push_back(static_cast<std::byte>(start));
  std::vector<std::byte> channel(row.size());
  for (std::size_t c = 0; c < sizeof(Rgbe); ++c) {
    for (std::size_t x = 0; x < row.size(); ++x) channel[x] = samples[x * sizeof(Rgbe) + c];
    append_runs(bytes, channel);
  }
}

std::string radiance_header(const ImageInfo& image) {
  const Metadata& metadata = image.metadata;
  std::string variables;
  Metadata comments;
  for (const auto& [keyword, note] : metadata.text) {
    const std::string text = as_utf8(note);
    if (std::ranges::count(radiance_notes, keyword) > 0 && text.find_first_of("\r\n") == std::string::npos) {
      variables += fmt::format("{}= {}\n", keyword, text);
    } else {
      comments.text.emplace_back(keyword, text);
    }
  }
  for (const auto& [name, key] :
       {std::pair{"EXPOSURE", radiance_exposure_key}, {"COLORCORR", radiance_correction_key}}) {
    if (metadata.extra.contains(key)) variables += fmt::format("{}={}\n", name, metadata.extra.at(key));
  }
  if (const double aspect = pixel_aspect_of(metadata); aspect != 1)
    variables += fmt::format("PIXASPECT={:.9g}\n", 1 / aspect);
  // Some readers take FORMAT for the last line.
  return fmt::format("#?RADIANCE\n{}{}FORMAT=32-bit_rle_rgbe\n\n-Y {} +X {}\n",
                     comment_lines(comments, mark_for(image, false)), variables, image.bounds.height,
                     image.bounds.width);
}

void check_data_fits(std::span<const float> values) {
  const auto misfit = std::ranges::find_if_not(values, [](float value) { return value >= 0 && value <= largest_rgbe; });
  if (misfit != values.end()) {
    throw Error(fmt::format("Radiance HDR cannot hold the value {} of this data; save as .exr or .tif", *misfit));
  }
}

void encode_radiance_rows(Chunk& strip, bool is_data) {
  std::vector<Rgbe> row(strip.region.width);
  const auto* rgb = reinterpret_cast<const float*>(strip.plain.data());
  for (std::int64_t y = 0; y < strip.region.height; ++y, rgb += 3 * row.size()) {
    if (is_data) check_data_fits({rgb, 3 * row.size()});
    for (std::size_t x = 0; x < row.size(); ++x) row[x] = to_rgbe(rgb + 3 * x);
    append_radiance_row(strip.encoded, row);
  }
}

std::unique_ptr<Writer> create_radiance(const SaveRequest& request) {
  const ImageInfo& image = request.levels.front();
  request.sink->append(bytes_of(radiance_header(image)));
  return std::make_unique<ChunkedWriter>(
      request.levels, strips_of(image),
      [is_data = image.format.is_data()](Chunk& strip) { encode_radiance_rows(strip, is_data); },
      [file = request.sink](const Chunk& strip) { file->append(strip.encoded); });
}

/// Few readers heed a file's primaries, so colour is converted to sRGB's.
Format radiance_format(const Format& wanted, const Params& /*save*/) {
  if (wanted.is_data() && wanted.colours % 2 == 0) {
    throw Error(fmt::format("Radiance HDR cannot hold {} channels of data; save as .exr or .tif", wanted.colours));
  }
  return {.light = wanted.is_data() ? Light::data : Light::linear};
}

const RegisterFileFormat radiance{{
    .name = "Radiance HDR",
    .extensions = ".hdr .pic .rgbe",
    .recognises = [](std::span<const std::byte> start) { return text_of(start).starts_with("#?"); },
    .open = open_radiance,
    .stored_format = radiance_format,
    .create = create_radiance,
    .holds_metadata = {.text = true},
    .is_lossy = [](const Params& /*save*/) { return true; },
    .save_params = no_params,
}};

}  // namespace
}  // namespace kiln::io
