#include "formats/radiance/radiance.hpp"

#include <fmt/format.h>
#include <kiln/formats/bytes.hpp>
#include <kiln/formats/mark.hpp>
#include <kiln/formats/notes.hpp>
#include <kiln/formats/pixel_aspect.hpp>

#include <algorithm>
#include <bit>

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
void append_runs(std::vector<std::uint8_t>& bytes, std::span<const Rgbe> row, int channel) {
  constexpr std::size_t shortest_run = 4, longest = 127;
  const auto run_at = [&](std::size_t x) {
    std::size_t length = 1;
    while (length < longest && x + length < row.size() && row[x + length][channel] == row[x][channel]) ++length;
    return length;
  };
  // Without a branch on each byte, which a photograph would make costly.
  const auto starts_run = [&](std::size_t x) {
    if (x + shortest_run > row.size()) return false;
    int differences = 0;
    for (std::size_t i = 1; i < shortest_run; ++i) differences |= row[x + i][channel] ^ row[x][channel];
    return differences == 0;
  };
  for (std::size_t x = 0; x < row.size();) {
    if (starts_run(x)) {
      const std::size_t run = run_at(x);
      bytes.push_back(128 + run);
      bytes.push_back(row[x][channel]);
      x += run;
      continue;
    }
    std::size_t end = x + 1;
    while (end - x < longest && end < row.size() && !starts_run(end)) ++end;
    bytes.push_back(end - x);
    for (; x < end; ++x) bytes.push_back(row[x][channel]);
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

class RadianceWriter final : public Writer {
public:
  explicit RadianceWriter(const SaveRequest& request) : file_(request.sink) {
    file_->append(bytes_of(radiance_header(request.levels.front())));
  }

  void write(std::size_t /*level*/, const ConstPixels& band) override {
    std::vector<Rgbe> row(band.region.width);
    for (auto y = band.region.y; y < band.region.bottom(); ++y) {
      const auto* rgb = reinterpret_cast<const float*>(band.row(y, band.region.z));
      if (band.format.is_data()) check_data_fits({rgb, 3 * row.size()});
      for (std::size_t x = 0; x < row.size(); ++x) row[x] = to_rgbe(rgb + 3 * x);
      write_row(row);
    }
  }

  void finish() override {}

private:
  void write_row(std::span<const Rgbe> row) {
    if (!allows_runs(row.size())) return file_->append(std::as_bytes(row));
    bytes_ = {2, 2, static_cast<std::uint8_t>(row.size() >> 8), static_cast<std::uint8_t>(row.size())};
    for (int channel = 0; channel < 4; ++channel) append_runs(bytes_, row, channel);
    file_->append(std::as_bytes(std::span{bytes_}));
  }

  std::shared_ptr<ByteSink> file_;
  std::vector<std::uint8_t> bytes_;
};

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
    .create = [](const SaveRequest& request) -> std::unique_ptr<Writer> {
      return std::make_unique<RadianceWriter>(request);
    },
    .holds_metadata = {.text = true},
    .is_lossy = [](const Params& /*save*/) { return true; },
    .save_params = no_params,
}};

}  // namespace
}  // namespace kiln::io
