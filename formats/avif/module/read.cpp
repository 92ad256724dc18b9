#include "formats/avif/frame_size.hpp"
#include "formats/avif/module/module.hpp"
#include "formats/heif/bits.hpp"
#include "formats/heif/canvas.hpp"

#include <fmt/format.h>
#include <kiln/engine/cancellation.hpp>
#include <kiln/engine/parallel.hpp>
#include <kiln/formats/choices.hpp>
#include <kiln/formats/mark.hpp>
#include <kiln/formats/owned.hpp>
#include <kiln/formats/pixel_aspect.hpp>

#include <algorithm>
#include <bit>
#include <exception>
#include <set>
#include <string>
#include <utility>
#include <vector>

namespace kiln::io {
namespace {

/// Hands libavif the bytes that it asks for.
class AvifInput {
public:
  explicit AvifInput(std::shared_ptr<ByteSource> source) : source_(std::move(source)) {
    io_.read = read;
    io_.sizeHint = source_->size();
    io_.data = this;
  }
  AvifInput(const AvifInput&) = delete;
  AvifInput& operator=(const AvifInput&) = delete;

  avifIO* io() { return &io_; }

  /// libavif decodes only the primary picture, so it is told that this one is.
  void make_primary(const heif::Container& file, const heif::Item& picture) {
    primary_offset_ = file.primary_field().offset;
    primary_ = heif::big_endian(picture.id, static_cast<int>(file.primary_field().size));
  }

  /// There are fewer at the end of the file. They last until the next call.
  std::string_view bytes_at(std::uint64_t offset, std::uint64_t size) {
    buffer_.resize(std::min(size, io_.sizeHint - std::min(offset, io_.sizeHint)));
    source_->read(offset, std::as_writable_bytes(std::span{buffer_}));
    if (offset <= primary_offset_ && primary_offset_ + primary_.size() <= offset + buffer_.size()) {
      buffer_.replace(primary_offset_ - offset, primary_.size(), primary_);
    }
    return buffer_;
  }

  /// Throws what the source threw, if anything.
  void pass_on_failure() const {
    if (failure_) std::rethrow_exception(failure_);
  }

private:
  static avifResult read(avifIO* io, std::uint32_t /*flags*/, std::uint64_t offset, std::size_t size, avifROData* out) {
    auto& input = *static_cast<AvifInput*>(io->data);
    if (offset > io->sizeHint) return AVIF_RESULT_IO_ERROR;
    try {
      const std::string_view bytes = input.bytes_at(offset, size);
      *out = {reinterpret_cast<const std::uint8_t*>(bytes.data()), bytes.size()};
      return AVIF_RESULT_OK;
    } catch (...) {
      input.failure_ = std::current_exception();
      return AVIF_RESULT_IO_ERROR;
    }
  }

  std::shared_ptr<ByteSource> source_;
  avifIO io_{};
  std::string buffer_, primary_;
  std::uint64_t primary_offset_ = 0;
  std::exception_ptr failure_;
};

heif::Framing framing_of(const avifImage& image) {
  heif::Framing framing{image.width, image.height};
  if ((image.transformFlags & AVIF_TRANSFORM_CLAP) != 0) framing.crop(std::bit_cast<heif::CleanAperture>(image.clap));
  if ((image.transformFlags & AVIF_TRANSFORM_IROT) != 0) framing.turn_anticlockwise(image.irot.angle);
  // The one field of `imir` has different names in different releases.
  if ((image.transformFlags & AVIF_TRANSFORM_IMIR) != 0) framing.mirror(std::bit_cast<std::uint8_t>(image.imir));
  return framing;
}

/// The AV1 images that make up a picture and its alpha.
std::set<const heif::Item*> coded_parts_of(const heif::Item& picture) {
  const auto maps = picture.sources("auxl");
  std::set<const heif::Item*> parts{maps.begin(), maps.end()};
  parts.insert(&picture);
  for (const heif::Item* whole : std::vector(parts.begin(), parts.end())) {
    const auto tiles = whole->targets("dimg");
    parts.insert(tiles.begin(), tiles.end());
  }
  std::erase_if(parts, [](const heif::Item* part) { return part->type != "av01"; });
  return parts;
}

heif::Coding coding_of(const avifImage& image) {
  return {.bits = static_cast<int>(image.depth),
          .is_grey = image.yuvFormat == AVIF_PIXEL_FORMAT_YUV400,
          .matrix = image.matrixCoefficients,
          .is_full_range = image.yuvRange == AVIF_RANGE_FULL,
          .codes = {image.colorPrimaries, image.transferCharacteristics},
          .profile = {reinterpret_cast<const char*>(image.icc.data), image.icc.size}};
}

/// It decodes the whole picture once, and converts each band from the decoder's planes.
class AvifReader final : public Reader {
public:
  explicit AvifReader(const LoadRequest& request) : file_(request.source), input_(request.source) {
    if (!file_.has_sequence()) {
      picture_ = &chosen_picture(file_, request);
      input_.make_primary(file_, *picture_);
    } else if (!file_.pictures().empty()) {
      picture_ = file_.pictures().front();
    }
    choose_codec(request.params);
    parse();
    if (file_.has_sequence()) {
      expect_only_frames(request.params);
      frame_ = chosen_frame(request, decoder_->imageCount, "frame");
    }
    describe(request);
    if (picture_ != nullptr) add_metadata(file_, *picture_, info_);
    read_mark();
  }

  const ImageInfo& info() const override { return info_; }
  bool seekable() const override { return true; }

  FileContents contents() const override {
    return {.unread = decoder_->imageCount > 1 ? its_other(decoder_->imageCount - 1, "frame") : beside_picture(file_)};
  }

  void read(const Pixels& band) override {
    if (!is_decoded_) decode();
    const heif::Canvas canvas{band, bits_};
    paint(*decoder_->image, canvas, band.region);
    canvas.finish();
  }

private:
  void check(avifResult result) const {
    if (result == AVIF_RESULT_OK) return;
    input_.pass_on_failure();
    if (result == AVIF_RESULT_OUT_OF_MEMORY) throw std::bad_alloc{};
    const char* cause = decoder_->diag.error[0] != 0 ? decoder_->diag.error : avifResultToString(result);
    throw Error(fmt::format("the file is damaged, or libavif cannot decode it ({})", cause));
  }

  /// libaom checks that the codes of each tile end as they must, and so finds nearly all damage. libavif's own choice
  /// is dav1d, which gives the same pixels in a third of the time but paints on through damage. libaom is left with one
  /// thread: with more it takes twice the memory, and clearing that costs what they save.
  void choose_codec(const Params& load) {
    is_verified_ = load.boolean("verify") && has_libaom(AVIF_CODEC_FLAG_CAN_DECODE);
    decoder_->codecChoice = is_verified_ ? AVIF_CODEC_CHOICE_AOM : AVIF_CODEC_CHOICE_AUTO;
    decoder_->maxThreads = is_verified_ ? 1 : thread_count();
  }

  void parse() {
    // Browsers accept the files of early encoders, which leave out boxes that say nothing new.
    decoder_->strictFlags = AVIF_STRICT_DISABLED;
    decoder_->ignoreExif = decoder_->ignoreXMP = AVIF_TRUE;
    avifDecoderSetIO(decoder_.get(), input_.io());
    check(avifDecoderParse(decoder_.get()));
  }

  void describe(const LoadRequest& request) {
    const avifImage& image = *decoder_->image;
    const heif::Framing framing = framing_of(image);
    const heif::Coding coding = coding_of(image);
    const Alpha alpha = image.alphaPremultiplied != 0 ? Alpha::premultiplied : Alpha::straight;
    info_ = described(framing, coding, decoder_->alphaPresent != 0 ? alpha : Alpha::none, request);
    kept_ = framing.kept();
    bits_ = coding.bits;
    matrix_ = rgb_matrix_of(coding, request.params);
    if ((image.transformFlags & AVIF_TRANSFORM_PASP) != 0 && image.pasp.vSpacing > 0) {
      set_pixel_aspect(info_.metadata, static_cast<double>(image.pasp.hSpacing) / image.pasp.vSpacing);
    }
    // Only lossless encoding has any use for that matrix.
    if (coding.matrix == heif::Coding::identity_matrix) info_.metadata.extra.emplace(avif_lossless_key, "");
  }

  void read_mark() {
    info_.metadata.file.mark = file_.mark();
    if (info_.format.has_alpha()) return;
    // libavif leaves out a last channel that is full everywhere, and then only the mark tells of it.
    ImageInfo with_alpha{info_.bounds, info_.format};
    with_alpha.format.alpha = Alpha::straight;
    apply_mark(file_.mark(), with_alpha);
    if (with_alpha.format.is_data()) info_.format.alpha = Alpha::straight;
  }

  void check_coded_data() {
    const Region stored{.width = decoder_->image->width, .height = decoder_->image->height};
    const auto check_data = [&](std::string_view data) {
      throw_if_cancelled();
      check_frame_size(data, stored);
      if (!is_verified_) heif::check_for_gaps(data);
    };
    if (file_.has_sequence()) {
      avifExtent first_frame{};
      check(avifDecoderNthImageMaxExtent(decoder_.get(), 0, &first_frame));
      check_data(input_.bytes_at(first_frame.offset, first_frame.size));
    }
    if (picture_ == nullptr) return;
    for (const heif::Item* image : coded_parts_of(*picture_)) check_data(file_.data_of(*image));
  }

  void decode() {
    check_coded_data();
    const auto last = static_cast<std::uint32_t>(frame_);
    for (std::uint32_t frame = avifDecoderNearestKeyframe(decoder_.get(), last); frame <= last; ++frame) {
      throw_if_cancelled();
      check(avifDecoderNthImage(decoder_.get(), frame));
    }
    is_decoded_ = true;
  }

  void paint(const avifImage& image, const heif::Canvas& canvas, const Region& band) const {
    const auto plane = [&](avifChannelIndex index) {
      return heif::Plane{image.yuvPlanes[index], image.yuvRowBytes[index]};
    };
    avifPixelFormatInfo sampling{};
    avifGetPixelFormatInfo(image.yuvFormat, &sampling);
    heif::Planes planes{.region = {-kept_.x, -kept_.y, 0, image.width, image.height},
                        .bits = static_cast<int>(image.depth),
                        .luma = plane(AVIF_CHAN_Y),
                        .blue_chroma = plane(AVIF_CHAN_U),
                        .red_chroma = plane(AVIF_CHAN_V),
                        .has_half_width_chroma = sampling.chromaShiftX != 0,
                        .has_half_height_chroma = sampling.chromaShiftY != 0};
    canvas.paint_colour(planes, band, matrix_, image.yuvRange == AVIF_RANGE_FULL);
    if (!info_.format.has_alpha()) return;
    if (image.alphaPlane == nullptr) return canvas.make_opaque();
    planes.luma = {image.alphaPlane, image.alphaRowBytes};
    canvas.paint_alpha(planes, band);
  }

  heif::Container file_;
  AvifInput input_;
  Owned<avifDecoder, avifDecoderDestroy> decoder_{allocated(avifDecoderCreate())};
  const heif::Item* picture_ = nullptr;
  ImageInfo info_;
  std::int64_t frame_ = 0;
  Region kept_;
  int bits_ = 8;
  heif::RgbMatrix matrix_{};
  bool is_verified_ = false, is_decoded_ = false;
};

}  // namespace

std::unique_ptr<Reader> open_avif(const LoadRequest& request) { return std::make_unique<AvifReader>(request); }

}  // namespace kiln::io
