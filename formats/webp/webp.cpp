// libwebp works on whole images, so both ways the pixels are held in memory. WebP's size limit keeps that to 1 GiB.

#include <fmt/format.h>
#include <webp/demux.h>
#include <webp/encode.h>
#include <webp/mux.h>
#include <kiln/engine/cancellation.hpp>
#include <kiln/formats/bytes.hpp>
#include <kiln/formats/choices.hpp>
#include <kiln/formats/exif.hpp>
#include <kiln/formats/icc.hpp>
#include <kiln/formats/layout.hpp>
#include <kiln/formats/loss.hpp>
#include <kiln/formats/mark.hpp>
#include <kiln/formats/owned.hpp>
#include <kiln/formats/params.hpp>
#include <kiln/formats/whole_image.hpp>

namespace kiln::io {
namespace {

/// The key of `Metadata::extra` that marks an image from a lossless file.
constexpr const char* lossless_key = "webp:lossless";

WebPData webp_data(std::span<const std::byte> bytes) {
  return {reinterpret_cast<const std::uint8_t*>(bytes.data()), bytes.size()};
}

std::vector<std::byte> webp_bytes(ByteSource& file) {
  std::array<std::uint8_t, 8> riff{};
  file.read(0, std::as_writable_bytes(std::span{riff}));
  const std::uint64_t size = riff.size() + (riff[4] | riff[5] << 8 | riff[6] << 16 | std::uint64_t{riff[7]} << 24);
  if (size > file.size()) throw Error("the WebP file is truncated or damaged: it is shorter than its header says");
  std::vector<std::byte> bytes(size);
  file.read(0, bytes);
  return bytes;
}

class WebpReader final : public WholeImageReader {
public:
  explicit WebpReader(const LoadRequest& request)
      : bytes_(webp_bytes(*request.source)), data_(webp_data(bytes_)), chunks_(WebPDemux(&data_)) {
    expect_only_frames(request.params);
    if (!chunks_ || WebPGetFeatures(data_.bytes, data_.size, &features_) != VP8_STATUS_OK) throw damaged();
    const bool alpha = features_.has_alpha != 0 || features_.has_animation != 0;
    info_ = {checked_bounds(features_.width, features_.height),
             {.alpha = alpha ? Alpha::straight : Alpha::none, .light = Light::encoded, .type = SampleType::u8}};
    if (std::max(features_.width, features_.height) > WEBP_MAX_DIMENSION + 1) {
      throw Error(fmt::format("the WebP header claims {} pixels, more than a frame can have", to_string(info_.bounds)));
    }
    frames_ = WebPDemuxGetI(chunks_.get(), WEBP_FF_FRAME_COUNT);
    frame_ = chosen_frame(request, frames_, "frame");
    read_metadata(request.warn);
    read_mark();
  }

  FileContents contents() const override { return {.unread = its_other(frames_ - 1, "frame")}; }

private:
  ConstPixels decode() override {
    const std::uint8_t* pixels = features_.has_animation != 0 ? decode_frame() : decode_still();
    if (pixels == nullptr) throw damaged();
    return ConstPixels::picture(pixels, info_.bounds.width, info_.bounds.height, info_.format);
  }

  static Error damaged() { return Error{"the WebP file is damaged"}; }

  std::span<const std::byte> chunk(const char* name) const {
    WebPChunkIterator found{};
    WebPDemuxGetChunk(chunks_.get(), name, 1, &found);
    return std::as_bytes(std::span{found.chunk.bytes, found.chunk.size});
  }

  bool frame_is_lossless() const {
    constexpr int lossless = 2;
    WebPIterator frame{};
    WebPBitstreamFeatures features{};
    return WebPDemuxGetFrame(chunks_.get(), static_cast<int>(frame_ + 1), &frame) != 0 &&
           WebPGetFeatures(frame.fragment.bytes, frame.fragment.size, &features) == VP8_STATUS_OK &&
           features.format == lossless;
  }

  void read_metadata(const Warn& warn) {
    if (frame_is_lossless()) info_.metadata.extra.emplace(lossless_key, "");
    if (const auto icc = chunk("ICCP"); !icc.empty()) info_.format.space = space_of_profile(icc, 3, warn);
    if (const auto xmp = chunk("XMP "); !xmp.empty()) info_.metadata.xmp = shared_bytes(xmp);
    take_exif(chunk("EXIF"), info_.metadata);
    if (info_.metadata.exif && !info_.format.space) info_.format.space = exif_colour_space(*info_.metadata.exif);
  }

  void read_mark() {
    const std::string_view mark = text_of(chunk(mark_keyword));
    if (mark.empty()) return;
    info_.metadata.file.mark = mark;
    // libwebp leaves out a fourth channel that is 255 everywhere, and then only the mark tells of it.
    ImageInfo four_channels{info_.bounds, Format::rgba8()};
    apply_mark(mark, four_channels);
    if (four_channels.format.is_data()) info_.format.alpha = Alpha::straight;
  }

  const std::uint8_t* decode_still() {
    if (WebPInitDecoderConfig(&still_) == 0) return nullptr;
    still_.output.colorspace = info_.format.has_alpha() ? MODE_RGBA : MODE_RGB;
    const VP8StatusCode status = WebPDecode(data_.bytes, data_.size, &still_);
    if (status == VP8_STATUS_OUT_OF_MEMORY) throw std::bad_alloc{};
    return status == VP8_STATUS_OK ? still_.output.u.RGBA.rgba : nullptr;
  }

  /// Each frame is drawn over those before it.
  const std::uint8_t* decode_frame() {
    animation_.reset(WebPAnimDecoderNew(&data_, nullptr));
    // The chunks were parsed before, so only the canvas can be lacking.
    if (!animation_) throw std::bad_alloc{};
    std::uint8_t* canvas = nullptr;
    int time = 0;
    for (std::int64_t frame = 0; frame <= frame_; ++frame) {
      if (WebPAnimDecoderGetNext(animation_.get(), &canvas, &time) == 0) return nullptr;
    }
    return canvas;
  }

  std::vector<std::byte> bytes_;
  WebPData data_;
  Owned<WebPDemuxer, WebPDemuxDelete> chunks_;
  WebPBitstreamFeatures features_{};
  std::int64_t frames_ = 1, frame_ = 0;
  WebPDecoderConfig still_{};
  Owned<WebPDecBuffer, WebPFreeDecBuffer> still_owner_{&still_.output};
  Owned<WebPAnimDecoder, WebPAnimDecoderDelete> animation_;
};

class WebpWriter final : public WholeImageWriter {
public:
  explicit WebpWriter(const SaveRequest& request) : WholeImageWriter(request.levels.front()), file_(request.sink) {
    if (std::max(image().bounds.width, image().bounds.height) > WEBP_MAX_DIMENSION) {
      throw Error(fmt::format("WebP holds at most {} pixels a side, and the image is {}", WEBP_MAX_DIMENSION,
                              to_string(image().bounds)));
    }
    check(WebPConfigInit(&config_) != 0);
    config_.thread_level = 1;
    if (is_saved_lossless(request.params, image(), lossless_key)) {
      config_.lossless = config_.exact = 1;
    } else {
      config_.quality = static_cast<float>(request.params.integer("quality"));
      // This keeps the other channels where the fourth is zero.
      config_.exact = static_cast<int>(image().format.is_data());
    }
  }

private:
  void encode(std::vector<std::byte> pixels) override {
    const Owned<WebPMux, WebPMuxDelete> chunks{WebPMuxNew()};
    add_pixels(chunks.get(), std::move(pixels));
    const auto add = [&](const char* name, std::span<const std::byte> bytes) {
      const WebPData data = webp_data(bytes);
      check(WebPMuxSetChunk(chunks.get(), name, &data, 1) == WEBP_MUX_OK);
    };
    if (needs_profile(image().format)) add("ICCP", profile_of(image().format));
    if (image().metadata.exif) add("EXIF", *image().metadata.exif);
    if (image().metadata.xmp) add("XMP ", *image().metadata.xmp);
    if (const auto mark = mark_for(image(), false); !mark.empty()) add(mark_keyword, bytes_of(mark));

    WebPData whole{};
    const Owned<WebPData, WebPDataClear> owner{&whole};
    check(WebPMuxAssemble(chunks.get(), &whole) == WEBP_MUX_OK);
    file_->append(std::as_bytes(std::span{whole.bytes, whole.size}));
  }

  static void check(bool succeeded) {
    if (!succeeded) throw Error("libwebp cannot encode the image; try a lower quality or a smaller size");
  }

  /// libwebp asks this as it encodes, which can take many seconds.
  static int goes_on(int /*percent*/, const WebPPicture* /*picture*/) try {
    throw_if_cancelled();
    return 1;
  } catch (const Cancelled&) {
    return 0;
  }

  void add_pixels(WebPMux* chunks, std::vector<std::byte> pixels) {
    WebPMemoryWriter encoded{};
    WebPPicture picture{};
    const Owned<WebPMemoryWriter, WebPMemoryWriterClear> encoded_owner{&encoded};
    const Owned<WebPPicture, WebPPictureFree> picture_owner{&picture};
    check(WebPPictureInit(&picture) != 0);
    picture.use_argb = 1;
    picture.width = static_cast<int>(image().bounds.width);
    picture.height = static_cast<int>(image().bounds.height);
    const auto import_samples = image().format.channels() == 4 ? WebPPictureImportRGBA : WebPPictureImportRGB;
    const int stride = picture.width * image().format.channels();
    if (import_samples(&picture, webp_data(pixels).bytes, stride) == 0) throw std::bad_alloc{};
    pixels = std::vector<std::byte>{};
    picture.writer = WebPMemoryWrite;
    picture.custom_ptr = &encoded;
    picture.progress_hook = goes_on;
    const bool succeeded = WebPEncode(&config_, &picture) != 0;
    if (picture.error_code == VP8_ENC_ERROR_USER_ABORT) throw Cancelled{};
    if (picture.error_code == VP8_ENC_ERROR_OUT_OF_MEMORY) throw std::bad_alloc{};
    check(succeeded);
    const WebPData data{encoded.mem, encoded.size};
    check(WebPMuxSetImage(chunks, &data, 1) == WEBP_MUX_OK);
  }

  std::shared_ptr<ByteSink> file_;
  WebPConfig config_{};
};

Format webp_format(const Format& wanted, const Params& /*save*/) {
  if (wanted.is_data() && wanted.colours == 2) {
    throw Error("WebP cannot hold 2 channels of data; save as .png, .tif or .npy");
  }
  return {.colours = std::max(wanted.colours, 3),
          .alpha = wanted.has_alpha() ? Alpha::straight : Alpha::none,
          .light = wanted.is_data() ? Light::data : Light::encoded,
          .type = SampleType::u8,
          .space = wanted.space};
}

bool is_webp(std::span<const std::byte> start) {
  return start.size() >= 12 && text_of(start).starts_with("RIFF") && text_of(start).substr(8, 4) == "WEBP";
}

constexpr Param webp_save_params[]{quality_param};

const RegisterFileFormat webp{{
    .name = "WebP",
    .extensions = ".webp",
    .recognises = is_webp,
    .open = [](const LoadRequest& request) -> std::unique_ptr<Reader> { return std::make_unique<WebpReader>(request); },
    .stored_format = webp_format,
    .create = [](const SaveRequest& request) -> std::unique_ptr<Writer> {
      return std::make_unique<WebpWriter>(request);
    },
    .holds_metadata = {.exif = true, .xmp = true},
    .is_lossy = asks_for_loss,
    .save_params = webp_save_params,
}};

}  // namespace
}  // namespace kiln::io
