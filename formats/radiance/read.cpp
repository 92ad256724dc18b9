#include "formats/integers.hpp"
#include "formats/radiance/radiance.hpp"

#include <fmt/format.h>
#include <kiln/formats/byte_stream.hpp>
#include <kiln/formats/choices.hpp>
#include <kiln/formats/layout.hpp>
#include <kiln/formats/notes.hpp>
#include <kiln/formats/orientation.hpp>
#include <kiln/formats/pixel_aspect.hpp>
#include <kiln/formats/primaries.hpp>
#include <kiln/support/words.hpp>

#include <algorithm>
#include <cmath>

namespace kiln::io {
namespace {

std::shared_ptr<const ColourSpace> space_of_primaries(std::string_view numbers) {
  const auto words = words_of(numbers);
  Chromaticities xy{};
  // The file gives white last.
  for (std::size_t i = 0; i < std::min(words.size(), xy.size()); ++i)
    xy[(i + 2) % 8] = read_number(words[i]).value_or(0);
  // Radiance's nominal primaries, which programs write by default whatever their pixels are.
  constexpr Chromaticities nominal{0.333, 0.333, 0.64, 0.33, 0.29, 0.6, 0.15, 0.06};
  const bool is_nominal = std::ranges::equal(xy, nominal, [](double a, double b) { return std::abs(a - b) < 1e-3; });
  return is_nominal ? nullptr : space_of_chromaticities(xy);
}

/// What the lines before the size say.
struct RadianceVariables {
  std::shared_ptr<const ColourSpace> space;
  bool is_xyz = false;
  /// Each of these may be given many times, and the values multiply.
  std::array<double, 1> exposure{1}, height_over_width{1};
  std::array<double, 3> correction{1, 1, 1};
  Metadata notes;

  void read(std::string_view line) {
    const auto equals = line.find('=');
    const auto name = equals != std::string_view::npos ? line.substr(0, equals) : "",
               value = trimmed(line.substr(equals + 1));
    if (name == "FORMAT") {
      is_xyz = value == "32-bit_rle_xyze";
      if (!is_xyz && value != "32-bit_rle_rgbe")
        throw Error(fmt::format("{} is not a picture's FORMAT", in_quotes(value)));
    } else if (name == "PRIMARIES") {
      space = space_of_primaries(value);
    } else if (name == "EXPOSURE") {
      multiply(exposure, value);
    } else if (name == "COLORCORR") {
      multiply(correction, value);
    } else if (name == "PIXASPECT") {
      multiply(height_over_width, value);
    } else if (std::ranges::count(radiance_notes, name) > 0) {
      add_note(notes, name, value);
    } else if (!line.starts_with("#?")) {
      add_comment_line(notes, line.substr(line.starts_with('#') ? 1 : 0));
    }
  }

  /// Some programs write 0 for a factor that they do not know.
  static void multiply(std::span<double> factors, std::string_view numbers) {
    const auto words = words_of(numbers);
    for (std::size_t i = 0; i < std::min(words.size(), factors.size()); ++i) {
      const double product = factors[i] * read_number(words[i]).value_or(0);
      if (product > 0 && std::isfinite(product)) factors[i] = product;
    }
  }
};

/// Reads up to the blank line that ends them.
RadianceVariables read_variables(ByteStream& stream) {
  if (!stream.line().starts_with("#?")) throw Error("a Radiance file starts with #?RADIANCE");
  RadianceVariables variables;
  for (auto line = stream.line(); !line.empty(); line = stream.line()) variables.read(line);
  return variables;
}

void describe(const RadianceVariables& variables, ImageInfo& image) {
  image.format.space = variables.is_xyz ? space_of_chromaticities(xyz_chromaticities) : variables.space;
  Metadata& metadata = image.metadata;
  metadata.text = variables.notes.text;
  metadata.file.mark = variables.notes.file.mark;
  // The file speaks of the upright picture, and the metadata of the stored rows.
  const double height_over_width = variables.height_over_width[0];
  set_pixel_aspect(metadata, is_transposed(metadata) ? height_over_width : 1 / height_over_width);

  // XYZ is in candelas, and the RGB that it will be saved as in watts.
  constexpr double lumens_per_watt = 179;
  const double exposure = variables.exposure[0] * (variables.is_xyz ? lumens_per_watt : 1);
  if (exposure != 1) metadata.extra[radiance_exposure_key] = fmt::format("{:.9g}", exposure);
  // A factor for each channel does not survive the change to sRGB's primaries.
  if (!image.format.space && variables.correction != std::array{1.0, 1.0, 1.0}) {
    metadata.extra[radiance_correction_key] = fmt::format("{:.9g}", fmt::join(variables.correction, " "));
  }
}

/// From a line such as "-Y 480 +X 640", which gives the rows first, and in which Y points up.
ImageInfo image_of_resolution(const std::string& line) {
  // In the order of EXIF's orientations.
  constexpr std::array<std::string_view, 8> axes{"-Y+X", "-Y-X", "+Y-X", "+Y+X", "+X-Y", "-X-Y", "-X+Y", "+X+Y"};
  auto words = words_of(line);
  words.resize(4);
  const auto* found = std::ranges::find(axes, fmt::format("{}{}", words[0], words[2]));
  const auto rows = read_whole_number(words[1]).value_or(-1), columns = read_whole_number(words[3]).value_or(-1);
  if (found == axes.end() || std::min(rows, columns) < 0) {
    throw Error(fmt::format("the Radiance header has {} where its size belongs", in_quotes(line)));
  }
  ImageInfo image{checked_bounds(columns, rows)};
  if (found != axes.begin()) image.metadata.file.orientation = static_cast<int>(found - axes.begin() + 1);
  return image;
}

class RadianceReader final : public Reader {
public:
  explicit RadianceReader(const LoadRequest& request) : stream_(request.source) {
    expect_no_choice(request.params);
    const RadianceVariables variables = read_variables(stream_);
    info_ = image_of_resolution(stream_.line());
    describe(variables, info_);
    // A flat row in the oldest encoding takes a pixel and two counts.
    constexpr std::uint64_t most_pixels_per_byte = 65536 / 12;
    const std::uint64_t least_bytes = std::max<std::uint64_t>(4, info_.bounds.width / most_pixels_per_byte);
    if (stream_.bytes_left() < least_bytes * info_.bounds.height) {
      throw Error(
          fmt::format("the Radiance file is truncated: it is too short for {} pixels", to_string(info_.bounds)));
    }
    for (int exponent = 1; exponent < 256; ++exponent) steps_[exponent] = std::ldexp(1.0f, exponent - rgbe_bias);
  }

  const ImageInfo& info() const override { return info_; }

  void read(const Pixels& band) override {
    row_.resize(info_.bounds.width);
    auto* to = reinterpret_cast<float*>(band.data);
    for (auto rows = band.region.height; rows > 0; --rows) {
      read_row();
      for (const Rgbe& pixel : row_) {
        for (int c = 0; c < 3; ++c) *to++ = static_cast<float>(pixel[c]) * steps_[pixel[3]];
      }
    }
  }

private:
  static Error overrun() { return Error{"the Radiance file is damaged: a row has the wrong length"}; }

  Rgbe next_pixel() { return {stream_.get(), stream_.get(), stream_.get(), stream_.get()}; }

  void read_row() {
    const Rgbe first = next_pixel();
    if (!allows_runs(row_.size()) || first[0] != 2 || first[1] != 2 || first[2] >= 128) return read_pixels(first);
    if (first[2] * 256U + first[3] != row_.size()) throw overrun();
    for (int channel = 0; channel < 4; ++channel) read_runs(channel);
  }

  void read_runs(int channel) {
    for (std::size_t x = 0; x < row_.size();) {
      const unsigned code = stream_.get();
      const bool repeats = code > 128;
      const std::size_t end = x + (repeats ? code - 128 : code);
      if (code == 0 || end > row_.size()) throw overrun();
      const std::uint8_t repeated = repeats ? stream_.get() : 0;
      for (; x < end; ++x) row_[x][channel] = repeats ? repeated : stream_.get();
    }
  }

  /// Mantissas of 1, 1, 1 repeat the last pixel. Each such count that follows another is a more significant byte.
  void read_pixels(const Rgbe& first) {
    row_[0] = first;
    int shift = 0;
    for (std::size_t x = 1; x < row_.size();) {
      const Rgbe pixel = next_pixel();
      const bool repeats = pixel[0] == 1 && pixel[1] == 1 && pixel[2] == 1;
      const std::size_t count = repeats ? std::size_t{pixel[3]} << shift : 1;
      if ((repeats && shift > 24) || count > row_.size() - x) throw overrun();
      std::fill_n(&row_[x], count, repeats ? row_[x - 1] : pixel);
      x += count;
      shift = repeats ? shift + 8 : 0;
    }
  }

  ByteStream stream_;
  ImageInfo info_;
  std::array<float, 256> steps_{};
  std::vector<Rgbe> row_;
};

}  // namespace

std::unique_ptr<Reader> open_radiance(const LoadRequest& request) { return std::make_unique<RadianceReader>(request); }

}  // namespace kiln::io
