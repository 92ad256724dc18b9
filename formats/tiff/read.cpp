#include "formats/bilevel.hpp"
#include "formats/tiff/exif_directories.hpp"
#include "formats/tiff/geo.hpp"
#include "formats/tiff/metadata.hpp"
#include "formats/tiff/photometric.hpp"
#include "formats/tiff/selection.hpp"
#include "formats/tiff/software.hpp"
#include "formats/tiff/tiff.hpp"
#include "formats/tiff/unkept.hpp"

#include <fmt/format.h>
#include <fmt/ranges.h>
#include <kiln/engine/cancellation.hpp>
#include <kiln/formats/choices.hpp>
#include <kiln/formats/decoder_pool.hpp>
#include <kiln/formats/layout.hpp>
#include <kiln/formats/orientation.hpp>

#include <algorithm>
#include <cmath>

namespace kiln::io {
namespace {

bool has_fax_compression(const TiffDirectory& page) {
  const auto code = page.integer(TIFFTAG_COMPRESSION).value_or(COMPRESSION_NONE);
  return code == COMPRESSION_CCITTRLE || code == COMPRESSION_CCITTFAX3 || code == COMPRESSION_CCITTFAX4;
}

using Slice = TiffSelection::Slice;

void ignore_warning(const std::string& /*message*/) {}

/// Swaps whatever is stated along x and along y.
void transpose(ImageInfo& image) {
  Metadata& metadata = image.metadata;
  std::swap(image.bounds.width, image.bounds.height);
  if (auto& resolution = metadata.resolution) std::swap((*resolution)[0], (*resolution)[1]);
  if (auto& spacing = metadata.spacing) std::swap((*spacing)[0], (*spacing)[1]);
  metadata.pixel_aspect = 1 / metadata.pixel_aspect;
}

/// Whether two pages can be slices of one image. A resolution that one of them does not state matches any.
bool are_alike(const ImageInfo& a, const ImageInfo& b, bool in_resolution) {
  if (a.bounds != b.bounds || a.format != b.format || full_scale_of(a) != full_scale_of(b)) return false;
  if (!in_resolution) return true;
  const auto are_near = [](double x, double y) { return std::abs(x - y) <= 1e-3 * x; };
  const auto &first = a.metadata.resolution, &second = b.metadata.resolution;
  if (first && second) return std::ranges::equal(*first, *second, are_near);
  return first || second || are_near(a.metadata.pixel_aspect, b.metadata.pixel_aspect);
}

/// Adapts what is stated of a picture's pixels to those of a smaller copy.
void shrink_pixels(Metadata& metadata, const TiffImage& full, const TiffImage& level) {
  const std::array shrunk{static_cast<double>(full.width) / level.width,
                          static_cast<double>(full.height) / level.height};
  for (int axis = 0; axis < 2; ++axis) {
    if (metadata.spacing) (*metadata.spacing)[axis] *= shrunk[axis];
    if (metadata.resolution) (*metadata.resolution)[axis] /= shrunk[axis];
    for (int row = 0; metadata.to_map && row < 2; ++row) (*metadata.to_map)[3 * row + axis] *= shrunk[axis];
  }
}

/// What one thread needs to decode a slice.
struct SliceDecoder {
  // The modes forbid mapping the file, which would count as memory in use, and cut one huge plain strip into many.
  explicit SliceDecoder(std::shared_ptr<ByteSource> file) : tiff(std::move(file), "rmC") {}

  TiffHandle tiff;
  std::int64_t z = -1;
  std::optional<TiffPhotometric> photometric;
  std::optional<TiffDecoder> samples;
  /// A slice in any orientation but 1 is decoded whole, into `upright`.
  int orientation = 1;
  std::vector<std::byte> upright;
};

/// Decodes the whole slice, and lays its pixels upright.
void turn_slice(SliceDecoder& slice) {
  const std::size_t width = slice.photometric->tags().layout.width, height = slice.photometric->tags().layout.height;
  const std::size_t pixel_bytes = slice.photometric->format().pixel_bytes();
  const int orientation = slice.orientation;
  const bool from_right = orientation == 2 || orientation == 3 || orientation == 7 || orientation == 8;
  const bool from_bottom = orientation == 3 || orientation == 4 || orientation == 6 || orientation == 7;
  const bool transposed = orientation >= ORIENTATION_LEFTTOP;
  std::vector<std::byte> row(width * pixel_bytes);
  slice.upright.resize(height * row.size());
  for (std::size_t y = 0; y < height; ++y) {
    throw_if_cancelled();
    slice.photometric->convert_row(slice.samples->row(0, y, width), row.data(), width);
    for (std::size_t x = 0; x < width; ++x) {
      const std::size_t across = from_right ? width - 1 - x : x, down = from_bottom ? height - 1 - y : y;
      const std::size_t place = transposed ? across * height + down : down * width + across;
      std::copy_n(&row[x * pixel_bytes], pixel_bytes, &slice.upright[place * pixel_bytes]);
    }
  }
}

/// Reads each slice by the tags of its own page.
class TiffReader final : public Reader {
public:
  explicit TiffReader(const LoadRequest& request)
      : file_(request.source),
        source_(*file_),
        index_(source_),
        selection_(source_, index_, request.params, request.warn),
        slices_(selection_.slices) {
    const Params& load = request.params;
    choose_meaning(load);
    const bool level_is_taken = keep_alike_pages(load);
    pages_ = slices_;
    if (!level_is_taken) choose_level(load);

    first_->photometric.emplace(tags_of(first_->tiff, 0), choices_, request.warn);
    if (first_->photometric->samples_left_out() > 0) selection_.unread.emplace_back("its other channels");
    if (has_photoshop_layers(directory_of(pages_.front().image))) selection_.unread.emplace_back("its layers");
    contents_.unread = fmt::format("{}", fmt::join(selection_.unread, " and "));
    describe(request.warn);

    // The last plane is the first to be lost from a truncated file.
    open_slice(*first_, info_.bounds.depth - 1);
    seekable_ = first_->samples->seekable();
    // Other slices may be cut in another way, which costs only time.
    if (const auto tile = first_->samples->tile_size(); tile && !turns_pages_) tile_size_ = {(*tile)[0], (*tile)[1], 1};
    decoders_.add(std::move(first_));
  }

  const ImageInfo& info() const override { return info_; }
  FileContents contents() const override { return contents_; }
  bool seekable() const override { return seekable_; }
  std::optional<std::array<std::int64_t, 3>> tile_size() const override { return tile_size_; }

  void read(const Pixels& box) override {
    decoders_.use([&](SliceDecoder& slice) {
      for (auto z = box.region.z; z < box.region.back(); ++z) read_slice(slice, box, z);
    });
  }

private:
  TiffDirectory directory_of(const TiffImage& image) const { return {source_, image.directory}; }

  void choose_meaning(const Params& load) {
    const auto dialect = selection_.dialect;
    choices_ = {.in_stack = selection_.in_stack,
                .is_measured = dialect == StackDialect::imagej || dialect == StackDialect::ome};
    if (load.has("data")) choices_.data = load.boolean("data");
    if (load.has("channel") && selection_.stack.size('c') == 1) {
      const int samples = TiffLayout{first_->tiff.go_to(slices_.front().image.directory)}.samples;
      const auto sample = static_cast<int>(chosen_index(load, "channel", samples));
      if (samples > 1) choices_.sample = sample;
    }
    if (const auto page = selection_.describing_page) {
      const TiffDirectory directory{source_, *page};
      described_tags_.emplace(first_->tiff, directory);
      described_orientation_ = orientation_of(tiff_geometry(directory));
    }
  }

  TiffColourTags tags_of_page(TiffHandle& tiff, const TiffImage& page) const {
    TiffColourTags tags{tiff, directory_of(page)};
    if (described_tags_) tags.inherit(*described_tags_);
    return tags;
  }

  /// A page speaks for its levels, which often lack its profile.
  TiffColourTags tags_of(TiffHandle& tiff, std::size_t z) const {
    TiffColourTags of_page = tags_of_page(tiff, pages_[z].image);
    if (slices_[z].image.directory == pages_[z].image.directory) return of_page;
    TiffColourTags of_level{tiff, directory_of(slices_[z].image)};
    of_level.inherit(of_page);
    return of_level;
  }

  void use_tags(SliceDecoder& slice, TiffColourTags tags) const {
    if (slice.photometric && slice.photometric->tags() == tags) return;
    slice.photometric.emplace(std::move(tags), choices_, ignore_warning);
  }

  /// A page's resolution and orientation.
  Metadata geometry_of(const TiffImage& page) const {
    const TiffDirectory directory = directory_of(page);
    Metadata metadata = tiff_geometry(directory);
    if (!directory.has(TIFFTAG_ORIENTATION) && described_orientation_ != 1)
      metadata.file.orientation = described_orientation_;
    return metadata;
  }

  /// A page as it would be loaded on its own, as far as that decides whether it is like another.
  ImageInfo outline_of(const TiffImage& page, bool upright) {
    use_tags(*first_, tags_of_page(first_->tiff, page));
    ImageInfo outline{checked_bounds(page.width, page.height), first_->photometric->format(), geometry_of(page)};
    outline.metadata.full_scale = first_->photometric->full_scale();
    if (upright && is_transposed(outline.metadata)) transpose(outline);
    return outline;
  }

  /// Where the pages are unlike, keeps only the first, or those of the kind that `level` names and returns true.
  bool keep_alike_pages(const Params& load) {
    if (slices_.size() == 1 || slices_.back().following > 0) return false;
    const bool upright = load.boolean("orient"), all_as_slices = load.has("axes") && load.text("axes").starts_with('z');
    const bool by_kind = load.is_set("level") && index_.companions_of(slices_.front().image).smaller.empty();
    std::vector<std::pair<ImageInfo, std::vector<Slice>>> kinds;
    bool has_more_channels = false;
    for (const auto& slice : slices_) {
      throw_if_cancelled();
      ImageInfo outline = outline_of(slice.image, upright);
      has_more_channels = has_more_channels || first_->photometric->samples_left_out() > 0;
      const auto kind = std::ranges::find_if(kinds, [&](const auto& known) {
        return are_alike(known.first, outline, !all_as_slices && !described_tags_);
      });
      if (kind == kinds.end()) {
        kinds.emplace_back(std::move(outline), std::vector{slice});
        if (kinds.size() > 1 && !by_kind) break;
        continue;
      }
      kind->second.push_back(slice);
      if (upright && orientation_of(outline.metadata) != orientation_of(kind->first.metadata)) turns_pages_ = true;
    }
    use_tags(*first_, tags_of_page(first_->tiff, slices_.front().image));
    if (has_more_channels && first_->photometric->samples_left_out() == 0)
      selection_.unread.emplace_back("the other channels of some pages");
    if (kinds.size() == 1) return false;

    if (by_kind) {
      slices_ = std::move(kinds[chosen_index(load, "level", std::ssize(kinds))].second);
      selection_.unread.emplace_back("its pages of other kinds");
    } else if (all_as_slices || slices_.size() != index_.pages().size()) {
      throw Error(
          fmt::format("slice {} differs in size or kind from the first, so they are no volume; `load page=N` "
                      "reads one page",
                      kinds.front().second.size()));
    } else {
      contents_.unlike_pages = std::ssize(slices_);
      slices_ = {Slice{index_.pages().front()}};
      turns_pages_ = false;
    }
    choices_.in_stack = slices_.size() > 1;
    return by_kind;
  }

  void choose_level(const Params& load) {
    const bool following = std::ranges::any_of(slices_, [](const Slice& slice) { return slice.following > 0; });
    std::int64_t levels = following ? 0 : INT64_MAX, most_levels = 0, others = index_.strays();
    for (auto& slice : std::span{slices_}.first(following ? 1 : slices_.size())) {
      const TiffCompanions companions = index_.companions_of(slice.image);
      levels = std::min(levels, companions.levels);
      most_levels = std::max(most_levels, companions.levels);
      others += companions.others;
      const auto level = chosen_index(load, "level", following ? 1 : std::ssize(companions.smaller) + 1);
      if (level > 0) slice.image = companions.smaller[level - 1];
    }
    contents_.levels = levels + 1;
    if (load.integer("level") > 0) selection_.unread.emplace_back("its larger levels");
    if (others > 0 || most_levels > levels) selection_.unread.emplace_back("its masks, labels or other subimages");
  }

  void note_unkept_metadata(const TiffDirectory& first) {
    std::string unkept = unkept_tiff_metadata(first, info_.format.is_data());
    const auto has_notes = [&](const Slice& page) {
      return page.image.directory != first.offset() && has_own_notes(directory_of(page.image), first);
    };
    if (unkept.empty() && std::ranges::any_of(pages_, has_notes)) unkept = "the text of each page";
    info_.metadata.file.unkept_metadata = std::move(unkept);
  }

  void describe(const Warn& warn) {
    const TiffImage &page = pages_.front().image, &level = slices_.front().image;
    const TiffDirectory directory = directory_of(page);
    const StackDescription& stack = selection_.stack;
    info_ = {checked_bounds(level.width, level.height, slices_.size()), first_->photometric->format(),
             geometry_of(page)};
    Metadata& metadata = info_.metadata;
    first_->photometric->describe(metadata);
    const auto is_like_first = [&](const Slice& slice) { return slice.image.has_shape_of(level); };
    if (first_->photometric->is_bilevel() && std::ranges::all_of(slices_, is_like_first))
      metadata.extra.emplace(stored_bilevel_key, has_fax_compression(directory) ? "group4" : "");

    // What a file says of all its pictures stands on its first page, or on a thumbnail before that.
    const TiffDirectory first = directory_of(index_.chain().front());
    read_tiff_notes(directory, metadata);
    if (!stack.note.empty()) metadata.text.emplace_back("Description", stack.note);
    metadata.exif = exif_of_tiff(directory, warn);
    if (first.offset() != directory.offset()) {
      if (metadata.text.empty() && !metadata.xmp && !metadata.iptc) read_tiff_notes(first, metadata);
      if (!metadata.exif) metadata.exif = exif_of_tiff(first, warn);
    }
    read_geotiff(directory, metadata);
    note_unkept_metadata(directory);

    metadata.spacing = stack.spacing;
    metadata.unit = stack.unit;
    if (metadata.spacing) metadata.pixel_aspect = 1;
    metadata.paged = slices_.size() > 1 && !stack.has_z_spacing && !SoftwareNote::of(directory).is_volume;
    shrink_pixels(metadata, page, level);
    if (turns_pages_) {
      if (is_transposed(metadata)) transpose(info_);
      metadata.file.orientation.reset();
    }
  }

  void read_slice(SliceDecoder& slice, const Pixels& box, std::int64_t z) const {
    const Region& region = box.region;
    if (z != slice.z) open_slice(slice, z);
    if (slice.orientation != 1 && slice.upright.empty()) turn_slice(slice);
    for (auto y = region.y; y < region.bottom(); ++y) {
      if (slice.orientation == 1) {
        slice.photometric->convert_row(slice.samples->row(region.x, y, region.width), box.row(y, z), region.width);
      } else {
        const std::size_t first = (y * info_.bounds.width + region.x) * info_.format.pixel_bytes();
        std::copy_n(&slice.upright[first], box.row_bytes(), box.row(y, z));
      }
    }
  }

  void open_slice(SliceDecoder& slice, std::int64_t z) const {
    use_tags(slice, tags_of(slice.tiff, z));
    slice.orientation = turns_pages_ ? orientation_of(geometry_of(pages_[z].image)) : 1;
    const TiffLayout& layout = slice.photometric->tags().layout;
    const bool transposed = slice.orientation >= ORIENTATION_LEFTTOP;
    if (slice.photometric->format() != info_.format ||
        (transposed ? layout.height : layout.width) != info_.bounds.width ||
        (transposed ? layout.width : layout.height) != info_.bounds.height) {
      throw Error("the pages of this level differ in size or type");
    }
    slice.samples.emplace(slice.tiff, *file_, TiffPlane{slices_[z].image.directory, slices_[z].following});
    slice.upright.clear();
    slice.z = z;
  }

  std::shared_ptr<ByteSource> file_;
  TiffSource source_;
  TiffIndex index_;
  TiffSelection selection_;
  /// What is read, and the same at full size.
  std::vector<Slice> slices_, pages_;
  TiffPhotometric::Choices choices_;
  /// Those of the page that describes the stack.
  std::optional<TiffColourTags> described_tags_;
  int described_orientation_ = 1;
  /// `load` turns all slices alike, so pages that differ in orientation are turned here.
  bool turns_pages_ = false;

  ImageInfo info_;
  FileContents contents_;
  bool seekable_ = false;
  std::optional<std::array<std::int64_t, 3>> tile_size_;

  /// It reads the tags while the reader is made, and then joins the others.
  std::unique_ptr<SliceDecoder> first_ = std::make_unique<SliceDecoder>(file_);
  DecoderPool<SliceDecoder> decoders_{[this] { return std::make_unique<SliceDecoder>(file_); }};
};

}  // namespace

std::unique_ptr<Reader> open_tiff(const LoadRequest& request) { return std::make_unique<TiffReader>(request); }

}  // namespace kiln::io
