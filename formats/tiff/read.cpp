#include "formats/formats.hpp"
#include "formats/orientation.hpp"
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

#include <algorithm>
#include <cmath>

namespace kiln::io {
namespace {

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

/// Reads each slice by the tags of its own page.
class TiffReader final : public Reader {
public:
  // The modes forbid mapping the file, which would count as memory in use, and cut one huge plain strip into many.
  explicit TiffReader(const LoadRequest& request)
      : file_(request.path),
        source_(file_),
        index_(source_),
        tiff_(request.path, "rmC"),
        selection_(source_, index_, request.params, request.warn),
        slices_(selection_.slices) {
    const Params& load = request.params;
    choose_meaning(load);
    const bool level_is_taken = keep_alike_pages(load);
    pages_ = slices_;
    if (!level_is_taken) choose_level(load);

    photometric_.emplace(tags_of(0), choices_, request.warn);
    if (photometric_->samples_left_out() > 0) selection_.unread.emplace_back("its other channels");
    if (has_photoshop_layers(directory_of(pages_.front().image))) selection_.unread.emplace_back("its layers");
    contents_.unread = fmt::format("{}", fmt::join(selection_.unread, " and "));
    describe(request.warn);

    // The last plane is the first to be lost from a truncated file.
    open_slice(info_.bounds.depth - 1);
    seekable_ = decoder_->seekable();
  }

  const ImageInfo& info() const override { return info_; }
  FileContents contents() const override { return contents_; }
  bool seekable() const override { return seekable_; }

  void read(const Pixels& band) override {
    for (auto z = band.region.z; z < band.region.back(); ++z) {
      if (z != z_) open_slice(z);
      if (orientation_ != 1 && upright_.empty()) turn_slice();
      for (auto y = band.region.y; y < band.region.bottom(); ++y) {
        if (orientation_ == 1) {
          photometric_->convert_row(decoder_->row(y), band.row(y, z), band.region.width);
        } else {
          std::copy_n(&upright_[y * band.row_bytes()], band.row_bytes(), band.row(y, z));
        }
      }
    }
  }

private:
  TiffDirectory directory_of(const TiffImage& image) const { return {source_, image.directory}; }

  void choose_meaning(const Params& load) {
    const auto dialect = selection_.dialect;
    choices_ = {.in_stack = selection_.in_stack,
                .is_measured = dialect == StackDialect::imagej || dialect == StackDialect::ome};
    if (load.has("data")) choices_.data = load.boolean("data");
    if (load.has("channel") && selection_.stack.size('c') == 1) {
      const int samples = TiffLayout{tiff_.go_to(slices_.front().image.directory)}.samples;
      const auto sample = static_cast<int>(chosen_index(load, "channel", samples));
      if (samples > 1) choices_.sample = sample;
    }
    if (const auto page = selection_.describing_page) {
      const TiffDirectory directory{source_, *page};
      described_tags_.emplace(tiff_, directory);
      described_orientation_ = orientation_of(tiff_geometry(directory));
    }
  }

  TiffColourTags tags_of_page(const TiffImage& page) {
    TiffColourTags tags{tiff_, directory_of(page)};
    if (described_tags_) tags.inherit(*described_tags_);
    return tags;
  }

  /// A page speaks for its levels, which often lack its profile.
  TiffColourTags tags_of(std::size_t z) {
    TiffColourTags of_page = tags_of_page(pages_[z].image);
    if (slices_[z].image.directory == pages_[z].image.directory) return of_page;
    TiffColourTags of_level{tiff_, directory_of(slices_[z].image)};
    of_level.inherit(of_page);
    return of_level;
  }

  void use_tags(TiffColourTags tags) {
    if (!photometric_ || photometric_->tags() != tags) photometric_.emplace(std::move(tags), choices_, ignore_warning);
  }

  /// A page's resolution and orientation.
  Metadata geometry_of(const TiffImage& page) const {
    const TiffDirectory directory = directory_of(page);
    Metadata metadata = tiff_geometry(directory);
    if (!directory.has(TIFFTAG_ORIENTATION) && described_orientation_ != 1)
      metadata.extra[orientation_key] = std::to_string(described_orientation_);
    return metadata;
  }

  /// A page as it would be loaded on its own, as far as that decides whether it is like another.
  ImageInfo outline_of(const TiffImage& page, bool upright) {
    use_tags(tags_of_page(page));
    ImageInfo outline{checked_bounds(page.width, page.height), photometric_->format(), geometry_of(page)};
    outline.metadata.full_scale = photometric_->full_scale();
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
      has_more_channels = has_more_channels || photometric_->samples_left_out() > 0;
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
    use_tags(tags_of_page(slices_.front().image));
    if (has_more_channels && photometric_->samples_left_out() == 0)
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
    if (!unkept.empty()) info_.metadata.extra[unkept_metadata_key] = unkept;
  }

  void describe(const Warn& warn) {
    const TiffImage &page = pages_.front().image, &level = slices_.front().image;
    const TiffDirectory directory = directory_of(page);
    const StackDescription& stack = selection_.stack;
    info_ = {checked_bounds(level.width, level.height, slices_.size()), photometric_->format(), geometry_of(page)};
    Metadata& metadata = info_.metadata;
    photometric_->describe(metadata);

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
      metadata.extra.erase(orientation_key);
    }
  }

  void open_slice(std::int64_t z) {
    const Slice& slice = slices_[z];
    use_tags(tags_of(z));
    orientation_ = turns_pages_ ? orientation_of(geometry_of(pages_[z].image)) : 1;
    const TiffLayout& layout = photometric_->tags().layout;
    const bool transposed = orientation_ >= ORIENTATION_LEFTTOP;
    if (photometric_->format() != info_.format || (transposed ? layout.height : layout.width) != info_.bounds.width ||
        (transposed ? layout.width : layout.height) != info_.bounds.height) {
      throw Error("the pages of this level differ in size or type");
    }
    decoder_.emplace(tiff_, file_, TiffPlane{slice.image.directory, slice.following});
    upright_.clear();
    z_ = z;
  }

  /// Decodes the whole slice, and lays its pixels upright.
  void turn_slice() {
    const std::size_t width = photometric_->tags().layout.width, height = photometric_->tags().layout.height;
    const std::size_t pixel_bytes = info_.format.pixel_bytes();
    const bool from_right = orientation_ == 2 || orientation_ == 3 || orientation_ == 7 || orientation_ == 8;
    const bool from_bottom = orientation_ == 3 || orientation_ == 4 || orientation_ == 6 || orientation_ == 7;
    const bool transposed = orientation_ >= ORIENTATION_LEFTTOP;
    std::vector<std::byte> row(width * pixel_bytes);
    upright_.resize(height * row.size());
    for (std::size_t y = 0; y < height; ++y) {
      throw_if_cancelled();
      photometric_->convert_row(decoder_->row(y), row.data(), width);
      for (std::size_t x = 0; x < width; ++x) {
        const std::size_t across = from_right ? width - 1 - x : x, down = from_bottom ? height - 1 - y : y;
        const std::size_t place = transposed ? across * height + down : down * width + across;
        std::copy_n(&row[x * pixel_bytes], pixel_bytes, &upright_[place * pixel_bytes]);
      }
    }
  }

  File file_;
  TiffSource source_;
  TiffIndex index_;
  TiffHandle tiff_;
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

  /// The slice that is being read.
  std::int64_t z_ = -1;
  std::optional<TiffPhotometric> photometric_;
  std::optional<TiffDecoder> decoder_;
  int orientation_ = 1;
  std::vector<std::byte> upright_;
};

}  // namespace

std::unique_ptr<Reader> open_tiff(const LoadRequest& request) { return std::make_unique<TiffReader>(request); }

}  // namespace kiln::io
