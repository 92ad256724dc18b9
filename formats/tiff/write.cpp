#include "formats/bilevel.hpp"
#include "formats/tiff/arrangement.hpp"
#include "formats/tiff/chunk_encoder.hpp"
#include "formats/tiff/page_tags.hpp"
#include "formats/tiff/tiff.hpp"

#include <kiln/engine/cancellation.hpp>

namespace kiln::io {
namespace {

/// The most by which compression multiplies the size of the pixels.
double worst_growth(const Params& save) {
  // CCITT's codes take at most 7 bits for each change of colour, and a few to end a row.
  if (is_fax(save)) return 8;
  return tiff_compression(save) == COMPRESSION_LZW ? 1.5 : 1.02;
}

/// The mode for BigTIFF if the file could pass 4 GB, which must be decided before anything is compressed.
const char* writing_mode(const SaveRequest& request) {
  const TiffChunking chunking{request};
  const std::int64_t margin = chunking.is_tiled() ? chunking.size().width : 0;
  double bytes = 0;
  for (const ImageInfo& level : request.levels) {
    const Region& bounds = level.bounds;
    const double tags = 4096.0 + level.format.colour_space().icc.size();
    const std::int64_t samples = (bounds.width + margin) * static_cast<std::int64_t>(level.format.pixel_bytes());
    const std::int64_t row_bytes = is_bilevel(request.params) ? (samples + 7) / 8 : samples;
    bytes += (static_cast<double>(row_bytes) * (bounds.height + margin) + tags) * bounds.depth;
  }
  return bytes * worst_growth(request.params) >= 0x1p32 ? "w8" : "w";
}

/// Writes a page for each slice of each level, in tiles if there are several levels. libtiff takes one page at a time,
/// so the smaller levels wait in a scratch file until the largest is complete.
///
/// Readers of ImageJ's stacks expect uncompressed planes to follow one another, where libtiff would put a directory
/// after each. So it is given only the first of them, and the others get their directories at the end.
class TiffWriter final : public Writer {
public:
  explicit TiffWriter(const SaveRequest& request)
      : request_(request),
        chunking_(request),
        tiff_(std::in_place, request.sink, writing_mode(request)),
        depth_(request.levels.front().bounds.depth),
        chunks_(request.levels, chunking_.size(), TiffChunkEncoder{request_}, [this](Chunk& chunk) { store(chunk); }) {
    if (request.levels.back().bounds.depth != depth_) {
      throw Error(
          "TIFF cannot hold the mip chain of a volume; put {level} in the name for a file per level, or save as .ktx2 "
          "or .dds");
    }
    if (depth_ > 1 && tiff_compression(request.params) == COMPRESSION_NONE && !is_bilevel(request.params))
      arrangement_.plane_bytes = 0;
    const bool tiled = chunking_.is_tiled();
    const auto description = stack_description(request, joins_planes() && !tiled);
    arrangement_.first_page = first_page_fields(request, description);
    arrangement_.nests_levels = tiled && !description.empty();
    if (tiled) scratch_ = scratch_file(request.target);
  }

  void write(std::size_t level, const ConstPixels& band) override {
    if (level == 0) return chunks_.write(level, band);
    scratch_->write(scratch_offset(level, band.region), {band.data, band.region.pixels() * band.format.pixel_bytes()});
  }

  void finish() override {
    for (std::size_t level = 1; level < request_.levels.size(); ++level) write_from_scratch(level);
    chunks_.finish();
    scratch_.reset();
    tiff_.reset();
    rearrange_tiff(request_, arrangement_);
  }

private:
  /// Whether the planes follow one another, so that libtiff is given only the first.
  bool joins_planes() const { return arrangement_.plane_bytes.has_value(); }

  std::uint64_t scratch_offset(std::size_t level, const Region& band) const {
    const Region& bounds = request_.levels[level].bounds;
    std::int64_t pixels = ((band.z - bounds.z) * bounds.height + band.y - bounds.y) * bounds.width;
    for (std::size_t larger = 1; larger < level; ++larger) pixels += request_.levels[larger].bounds.pixels();
    return pixels * request_.levels[level].format.pixel_bytes();
  }

  void write_from_scratch(std::size_t level) {
    const ImageInfo& image = request_.levels[level];
    std::vector<std::byte> bytes(image.bounds.width * image.format.pixel_bytes());
    for (auto z = image.bounds.z; z < image.bounds.back(); ++z) {
      for (auto y = image.bounds.y; y < image.bounds.bottom(); ++y) {
        throw_if_cancelled();
        const Region row{image.bounds.x, y, z, image.bounds.width, 1, 1};
        scratch_->read(scratch_offset(level, row), bytes);
        chunks_.write(level, ConstPixels::packed(bytes.data(), row, image.format));
      }
    }
  }

  void store(Chunk& chunk) {
    const Region& page = request_.levels[chunk.level].bounds;
    const bool is_joined = joins_planes() && chunk.level == 0;
    if (is_joined && chunk.region.z > page.z) {
      request_.sink->append(chunk.encoded);
    } else {
      const std::uint32_t number = chunking_.number_of(chunk.region, page);
      if (number == 0) start_page(chunk.level, chunk.region.z - page.z);
      const auto write_raw = chunking_.is_tiled() ? TIFFWriteRawTile : TIFFWriteRawStrip;
      tiff_->check(write_raw(*tiff_, number, chunk.encoded.data(), std::ssize(chunk.encoded)) >= 0);
      if (is_joined) *arrangement_.plane_bytes += chunk.encoded.size();
    }
    const bool ends_page = chunk.region.right() == page.right() && chunk.region.bottom() == page.bottom();
    if (ends_page && (!is_joined || chunk.region.back() == page.back())) tiff_->check(TIFFWriteDirectory(*tiff_) != 0);
  }

  void start_page(std::size_t level, std::int64_t number) {
    const ImageInfo& image = request_.levels[level];
    set_page_tags(*tiff_, image, request_);
    set_codec_tags(*tiff_, image, request_.params);
    chunking_.set_tags(*tiff_, image.bounds);
    if (level > 0) {
      tiff_->set(TIFFTAG_SUBFILETYPE, FILETYPE_REDUCEDIMAGE);
    } else if (is_bilevel(request_.params) && depth_ <= UINT16_MAX) {
      // Fax software expects the pages of a document to be numbered.
      tiff_->set(TIFFTAG_SUBFILETYPE, FILETYPE_PAGE);
      tiff_->set(TIFFTAG_PAGENUMBER, static_cast<int>(number), static_cast<int>(depth_));
    }
  }

  SaveRequest request_;
  TiffChunking chunking_;
  std::optional<TiffHandle> tiff_;
  std::int64_t depth_;
  TiffArrangement arrangement_;
  std::shared_ptr<ByteSink> scratch_;
  ChunkedWriter chunks_;
};

}  // namespace

std::unique_ptr<Writer> create_tiff(const SaveRequest& request) { return std::make_unique<TiffWriter>(request); }

}  // namespace kiln::io
