#include "formats/jxl/module/channels.hpp"
#include "formats/jxl/module/colour.hpp"
#include "formats/jxl/module/decoding.hpp"
#include "formats/jxl/module/header.hpp"
#include "formats/jxl/module/module.hpp"
#include "formats/jxl/module/pixels.hpp"

#include <fmt/format.h>
#include <kiln/engine/parallel.hpp>
#include <kiln/formats/bytes.hpp>
#include <kiln/formats/choices.hpp>
#include <kiln/formats/exif.hpp>
#include <kiln/formats/icc.hpp>
#include <kiln/formats/layout.hpp>
#include <kiln/formats/mark.hpp>
#include <kiln/formats/whole_image.hpp>

#include <algorithm>
#include <functional>

namespace kiln::io {
namespace {

/// Packed pixels that own their memory. It is not cleared, so a file that breaks off early costs little.
struct PixelBuffer {
  PixelBuffer() = default;
  PixelBuffer(const Region& bounds, const Format& format)
      : size(bounds.pixels() * format.pixel_bytes()),
        memory(new std::byte[size]),
        pixels(Pixels::packed(memory.get(), bounds, format)) {}

  std::size_t size = 0;
  std::unique_ptr<std::byte[]> memory;
  Pixels pixels;
};

/// Has `fill` make an image band by band, on all threads.
PixelBuffer made_in_bands(const Region& bounds, const Format& format, const std::function<void(const Pixels&)>& fill) {
  constexpr std::int64_t band_pixels = 1 << 18;
  const std::int64_t rows = std::max<std::int64_t>(band_pixels / bounds.width, 1);
  PixelBuffer image{bounds, format};
  parallel_for((bounds.height + rows - 1) / rows, [&](std::size_t number) {
    Region band = bounds;
    band.y = static_cast<std::int64_t>(number) * rows;
    band.height = std::min(rows, bounds.height - band.y);
    fill(image.pixels.part(band));
  });
  return image;
}

/// Copies a channel into one of `to`, which is a packed part of the same image. JPEG XL stores full ink as 0.
void copy_channel(const ConstPixels& from, std::int64_t from_channel, const Pixels& to, int to_channel, bool is_ink) {
  const std::size_t size = size_of(to.format.type), from_step = from.format.pixel_bytes(),
                    to_step = to.format.pixel_bytes();
  const std::byte* source = from.row(to.region.y) + from_channel * size;
  std::byte* target = to.data + to_channel * size;
  const std::byte inversion = is_ink ? std::byte{0xff} : std::byte{0};
  for (std::int64_t pixel = 0; pixel < to.region.pixels(); ++pixel) {
    for (std::size_t i = 0; i < size; ++i) target[pixel * to_step + i] = source[pixel * from_step + i] ^ inversion;
  }
}

class JxlReader final : public WholeImageReader {
public:
  explicit JxlReader(const LoadRequest& request)
      : file_(request.source),
        header_(read_jxl_header(*file_)),
        frame_(chosen_frame(request, header_.frames, "frame")),
        channels_(choose_jxl_channels(header_, request)) {
    for (const auto* name : {"time", "level"}) chosen_index(request.params, name, 1);
    info_ = {checked_bounds(header_.basics.xsize, header_.basics.ysize), channels_.format};
    read_metadata();
    if (!channels_.chosen && channels_.black) describe_inks(request.warn);
    if (!channels_.chosen && !channels_.black) describe_colour(request);
    const Params& load = request.params;
    if (load.has("data") ? load.boolean("data") : info_.format.is_data()) keep_numbers();
  }

  FileContents contents() const override {
    std::vector<std::string> unread{its_other(header_.frames - 1, "frame"), its_other(channels_.left_out, "channel")};
    if (header_.layers > header_.frames) unread.emplace_back("its separate layers");
    std::erase(unread, "");
    return {.unread = fmt::format("{}", fmt::join(unread, " and "))};
  }

private:
  /// A frame as libjxl yields it.
  struct Frame {
    PixelBuffer colours, extra;
  };

  std::span<const std::byte> box(std::string_view type) const {
    const auto found = header_.boxes.find(type);
    return found == header_.boxes.end() ? std::span<const std::byte>{} : found->second;
  }

  void read_metadata() {
    Metadata& metadata = info_.metadata;
    metadata.file.orientation = header_.basics.orientation;
    metadata.file.mark = text_of(box(mark_keyword));
    take_exif(box("Exif"), metadata);
    if (const auto xmp = box("xml "); !xmp.empty()) metadata.xmp = shared_bytes(xmp);
    if (header_.boxes.contains("jumb")) metadata.file.unkept_metadata = "JUMBF boxes";
    const bool was_jpeg = header_.boxes.contains("jbrd");
    if (!header_.is_xyb() && !was_jpeg) metadata.extra.emplace(jxl_lossless_key, "");
  }

  /// libjxl cannot decode XYB to a profile, so it must be told of the space in its own terms.
  bool has_xyb_and_profile() const { return header_.is_xyb() && !header_.encoding; }

  void describe_colour(const LoadRequest& request) {
    info_.format = declared_ = in_declared_jxl_space(info_.format, header_, request);
    if (!request.params.has("data")) {
      info_.metadata.extra.emplace(jxl_intensity_key, fmt::format("{}", header_.basics.intensity_target));
    }
  }

  void describe_inks(const Warn& warn) {
    // Only four inks without alpha can be copied to another file as they are.
    if (!info_.format.has_alpha()) {
      info_.metadata.file.colour_model = ColourModel::cmyk;
      info_.metadata.file.model_profile = header_.icc;
    }
    if (!info_.format.is_data()) to_rgb_.emplace(header_.icc, info_.format, warn);
  }

  /// libjxl stretches integers over the range of their type, which is undone for data.
  void keep_numbers() {
    const double largest = channels_.largest_sample, white = white_sample(info_.format.type);
    if (largest == 0 || largest == white) return;
    info_.format = as_data(info_.format);
    info_.metadata.full_scale = largest;
    stretch_ = white / largest;
  }

  ConstPixels decode() override {
    if (channels_.chosen) {
      image_ = decode_one_channel(*channels_.chosen);
    } else if (channels_.black) {
      image_ = decode_inks(*channels_.black);
    } else {
      image_ = decode_colours();
    }
    if (stretch_ != 1) {
      image_.pixels.format = info_.format;
      image_.pixels.format.scale = 1 / stretch_;
      image_ = converted(image_.pixels, info_.format);
    }
    return image_.pixels;
  }

  static PixelBuffer converted(const ConstPixels& from, const Format& to) {
    return made_in_bands(from.region, to, [&](const Pixels& band) { convert(from.part(band.region), band); });
  }

  PixelBuffer decode_colours() const {
    if (!has_xyb_and_profile() || jxl_encoding_of(declared_)) return decode_frame(declared_).colours;
    // Any other space is reached through linear sRGB, which as floats holds every gamut. The encoder converted
    // premultiplied samples as if they were straight, so they are converted back in the same way.
    Format straight = declared_;
    if (straight.has_alpha()) straight.alpha = Alpha::straight;
    return converted(decode_frame({.colours = straight.colours, .alpha = straight.alpha}).colours.pixels, straight);
  }

  PixelBuffer decode_one_channel(std::int64_t channel) const {
    const auto colours = static_cast<int>(header_.basics.num_color_channels);
    const bool is_extra = channel >= colours;
    const bool is_ink = channels_.black && (!is_extra || channel == channels_.black) && is_integer(info_.format.type);
    const Format format{.colours = colours, .light = Light::encoded, .type = info_.format.type};
    const Frame frame = decode_frame(format, is_extra ? channel : no_channel);
    return made_in_bands(info_.bounds, info_.format, [&](const Pixels& band) {
      copy_channel(is_extra ? frame.extra.pixels : frame.colours.pixels, is_extra ? 0 : channel, band, 0, is_ink);
    });
  }

  PixelBuffer decode_inks(std::int64_t black) const {
    const Frame frame = decode_frame({.alpha = info_.format.alpha, .type = info_.format.type}, black);
    const auto gather = [&](const Pixels& inks) {
      for (int ink = 0; ink < 3; ++ink) copy_channel(frame.colours.pixels, ink, inks, ink, true);
      copy_channel(frame.extra.pixels, 0, inks, 3, true);
      if (inks.format.has_alpha()) copy_channel(frame.colours.pixels, 3, inks, 4, false);
    };
    return made_in_bands(info_.bounds, info_.format, [&](const Pixels& band) {
      if (!to_rgb_) return gather(band);
      const PixelBuffer inks{band.region, {.colours = 4, .alpha = band.format.alpha, .type = band.format.type}};
      gather(inks.pixels);
      (*to_rgb_)(inks.pixels.data, band.data, band.region.pixels());
    });
  }

  /// The colours in this format's channels and type, and perhaps one of the extra channels in that type too.
  Frame decode_frame(const Format& format, std::int64_t extra_channel = no_channel) const {
    constexpr std::size_t piece_bytes = 4 << 20;
    constexpr auto check = JxlDecoding::check;
    // Depending on how the frame was encoded, libjxl holds all its channels as floats.
    const std::size_t stored_channels = header_.basics.num_color_channels + header_.extra_channels.size();
    require_memory_for_jxl(info_.bounds, format.pixel_bytes() + sizeof(float) * stored_channels);

    Frame frame{.colours = {info_.bounds, format}};
    const JxlPixelFormat layout = jxl_pixel_format(format);
    JxlDecoding decoding{*file_, JXL_DEC_COLOR_ENCODING | JXL_DEC_FULL_IMAGE, piece_bytes};
    JxlDecoderSkipFrames(decoding.get(), frame_);
    decoding.expect(JXL_DEC_COLOR_ENCODING);
    if (const auto encoding = has_xyb_and_profile() ? jxl_encoding_of(format) : std::nullopt) {
      check(JxlDecoderSetPreferredColorProfile(decoding.get(), &*encoding));
    }
    decoding.expect(JXL_DEC_NEED_IMAGE_OUT_BUFFER);
    check(JxlDecoderSetImageOutBuffer(decoding.get(), &layout, frame.colours.pixels.data, frame.colours.size));
    if (extra_channel != no_channel) {
      frame.extra = {info_.bounds, {.colours = 1, .type = format.type}};
      check(JxlDecoderSetExtraChannelBuffer(decoding.get(), &layout, frame.extra.pixels.data, frame.extra.size,
                                            extra_channel - header_.basics.num_color_channels));
    }
    decoding.expect(JXL_DEC_FULL_IMAGE);
    return frame;
  }

  static constexpr std::int64_t no_channel = -1;

  std::shared_ptr<ByteSource> file_;
  JxlHeader header_;
  std::int64_t frame_;
  JxlChannels channels_;
  /// The colours as the file declares them, even where the image is data.
  Format declared_;
  /// The factor by which libjxl's samples are larger than the numbers of data.
  double stretch_ = 1;
  std::optional<CmykToRgb> to_rgb_;
  PixelBuffer image_;
};

}  // namespace

std::unique_ptr<Reader> open_jxl(const LoadRequest& request) { return std::make_unique<JxlReader>(request); }

}  // namespace kiln::io
