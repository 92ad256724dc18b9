#include "ops/io/exif.hpp"
#include "ops/io/formats.hpp"
#include "ops/io/orientation.hpp"
#include "ops/io/tiff/description.hpp"
#include "ops/io/tiff/exif_directories.hpp"
#include "ops/io/tiff/photometric.hpp"
#include "ops/io/tiff/tiff.hpp"

#include <fmt/format.h>

#include <algorithm>

namespace kiln::io {
namespace {

/// Pages that are alike.
struct PageGroup {
  TiffLayout layout;
  std::vector<std::uint64_t> directories;
};

/// A file's pages: first those like the first page, and then each other size, as a pyramid has them.
std::vector<PageGroup> group_pages(TiffHandle& tiff, const Params& load) {
  std::vector<PageGroup> groups;
  const bool tiled = TIFFIsTiled(tiff) != 0;
  for (std::int64_t page = 0;; ++page) {
    const TiffLayout layout{tiff};
    const auto kind = tiff.tag<std::uint32_t>(TIFFTAG_SUBFILETYPE).value_or(0);
    if (page == 0 || (kind & FILETYPE_MASK) == 0) {
      auto group = std::ranges::find(groups, layout, &PageGroup::layout);
      if (group == groups.end()) group = groups.insert(group, {layout, {}});
      group->directories.push_back(TIFFCurrentDirOffset(tiff));

      const TiffLayout& first = groups.front().layout;
      const bool is_level = (kind & FILETYPE_REDUCEDIMAGE) != 0 ||
                            (tiled && layout.width <= first.width && layout.height <= first.height);
      if (layout != first && !is_level && !load.is_set("level")) {
        throw Error(
            fmt::format("page {} ({}x{}) differs in size or type from the first ({}x{}), so they are no volume; "
                        "`load level=0` reads the pages of the first kind, level=1 those of the next",
                        page + 1, layout.width, layout.height, first.width, first.height));
      }
    }
    if (TIFFLastDirectory(tiff) != 0) return groups;
    tiff.check(TIFFReadDirectory(tiff) != 0);
  }
}

/// The one page that was asked for.
std::vector<PageGroup> single_page(TiffHandle& tiff, const Params& load) {
  const auto page = chosen_index(load, "page", TIFFNumberOfDirectories(tiff));
  tiff.check(TIFFSetDirectory(tiff, static_cast<tdir_t>(page)) != 0);
  return {{TiffLayout{tiff}, {TIFFCurrentDirOffset(tiff)}}};
}

/// The pages of the level that was asked for. Smaller levels either follow the pages or hang below each of them.
PageGroup pages_of_level(TiffHandle& tiff, const std::vector<PageGroup>& groups, const Params& load) {
  const auto below = [&](std::uint64_t directory) {
    return tiff.go_to(directory).list<std::uint64_t, std::uint16_t>(TIFFTAG_SUBIFD);
  };
  PageGroup group = groups.front();
  const auto levels_below = std::ssize(below(group.directories.front()));
  if (levels_below == 0) return groups[chosen_index(load, "level", std::ssize(groups))];

  const auto level = chosen_index(load, "level", levels_below + 1);
  if (level == 0) return group;
  for (auto& directory : group.directories) {
    const auto levels = below(directory);
    if (std::ssize(levels) < level) throw Error(fmt::format("not every page has a level {}", level));
    directory = levels[level - 1];
  }
  group.layout = TiffLayout{tiff.go_to(group.directories.front())};
  return group;
}

std::optional<std::array<float, 2>> resolution_tags(const TiffHandle& tiff) {
  const float x = tiff.tag<float>(TIFFTAG_XRESOLUTION).value_or(0),
              y = tiff.tag<float>(TIFFTAG_YRESOLUTION).value_or(x);
  return x > 0 && y > 0 ? std::optional{std::array{x, y}} : std::nullopt;
}

Metadata tiff_metadata(const TiffHandle& tiff) {
  Metadata metadata;
  const auto unit = tiff.tag<std::uint16_t>(TIFFTAG_RESOLUTIONUNIT).value_or(RESUNIT_INCH);
  if (const auto tags = resolution_tags(tiff); tags && unit != RESUNIT_NONE) {
    const double per_inch = unit == RESUNIT_CENTIMETER ? 2.54 : 1;
    metadata.resolution = {(*tags)[0] * per_inch, (*tags)[1] * per_inch};
  }
  if (const auto xmp = tiff.bytes(TIFFTAG_XMLPACKET); !xmp.empty()) metadata.xmp = shared_bytes(xmp);
  if (const auto orientation = tiff.tag<std::uint16_t>(TIFFTAG_ORIENTATION); orientation > ORIENTATION_TOPLEFT) {
    metadata.extra[orientation_key] = std::to_string(*orientation);
  }
  return metadata;
}

class TiffReader final : public Reader {
public:
  // The modes forbid mapping the file, which would count as memory in use, and cut one huge plain strip into many.
  explicit TiffReader(const LoadRequest& request) : file_(request.path), tiff_(request.path, "rmC") {
    const Params& load = request.params;
    const auto groups = load.has("page") ? single_page(tiff_, load) : group_pages(tiff_, load);
    const PageGroup& full = groups.front();
    const PageGroup pages = pages_of_level(tiff_, groups, load);
    layout_ = pages.layout;

    info_.metadata = tiff_metadata(tiff_.go_to(full.directories.front()));
    info_.metadata.exif = exif_of_tiff(file_);
    StackDescription stack = describe(full, request.warn);
    const bool is_smaller_copy = pages.directories.size() == full.directories.size();
    const bool as_they_are = load.has("page") || (load.has("axes") && load.text("axes").starts_with('z'));
    if (!is_smaller_copy || stack.axes.empty() || as_they_are) {
      stack.axes = {{'z', std::ssize(pages.directories)}};
      stack.pages.clear();
    }
    find_planes(stack, pages, load);
    info_.bounds = checked_bounds(pages.layout.width, pages.layout.height, planes_.size());
    set_geometry(stack, full.layout);

    TiffPhotometric::Choices choices{.in_volume = stack.planes() > 1};
    if (load.has("data")) choices.data = load.boolean("data");
    if (load.has("channel") && stack.size('c') == 1) {
      const auto sample = static_cast<int>(chosen_index(load, "channel", pages.layout.samples));
      if (pages.layout.samples > 1) choices.sample = sample;
    }
    // The first page speaks for the levels, which often lack its profile.
    tiff_.go_to((pages.layout.has_samples_of(full.layout) ? full : pages).directories.front());
    info_.format = photometric_.emplace(tiff_, choices, request.warn).format();

    // The last plane is the first to be lost from a truncated file.
    open_plane(info_.bounds.depth - 1);
    seekable_ = decoder_->seekable();
  }

  const ImageInfo& info() const override { return info_; }
  bool seekable() const override { return seekable_; }

  void read(const Pixels& band) override {
    for (auto z = band.region.z; z < band.region.back(); ++z) {
      if (z != z_) open_plane(z);
      for (auto y = band.region.y; y < band.region.bottom(); ++y) {
        photometric_->convert_row(decoder_->row(y), band.row(y, z), band.region.width);
      }
    }
  }

private:
  StackDescription describe(const PageGroup& pages, const Warn& warn) const {
    return parse_description(
        tiff_.tag<const char*>(TIFFTAG_IMAGEDESCRIPTION).value_or(""),
        {.count = std::ssize(pages.directories),
         .samples = pages.layout.samples,
         .values = static_cast<double>(pages.layout.width) * pages.layout.height * pages.layout.samples,
         .pixels_per_unit = resolution_tags(tiff_).value_or(std::array{1.0f, 1.0f})},
        warn);
  }

  /// Whether the file is long enough for this many uncompressed planes to follow the first page's.
  bool holds_following_planes(const PageGroup& pages, std::int64_t count) const {
    const TiffLayout& page = pages.layout;
    const double plane_bytes = static_cast<double>(page.width) * page.height * page.samples * page.bits / 8;
    return pages.directories.size() == 1 && TIFFIsTiled(tiff_) == 0 &&
           tiff_.tag<std::uint16_t>(TIFFTAG_COMPRESSION).value_or(COMPRESSION_NONE) == COMPRESSION_NONE &&
           TIFFGetStrileOffset(tiff_, 0) + plane_bytes * count <= static_cast<double>(file_.size());
  }

  void find_planes(const StackDescription& stack, const PageGroup& pages, const Params& load) {
    const auto count = std::ssize(pages.directories);
    const bool following = stack.pages.empty() && holds_following_planes(pages, stack.planes());
    const auto disagreement = [&] {
      return Error{
          fmt::format("the TIFF description speaks of {} planes, but the file has {}; `load axes=zyx` reads "
                      "its pages as they are",
                      stack.planes(), count)};
    };
    if (stack.pages.empty() && !following && stack.planes() != count) throw disagreement();

    const auto channel = stack.size('c') > 1 ? chosen_index(load, "channel", stack.size('c')) : 0;
    const auto time = chosen_index(load, "time", stack.size('t'));
    for (std::int64_t z = 0; z < stack.size('z'); ++z) {
      const auto index = stack.index(z, channel, time), page = stack.pages.empty() ? index : stack.pages[index];
      if (page < 0) throw disagreement();
      planes_.push_back(following ? TiffPlane{pages.directories.front(), static_cast<std::uint64_t>(page)}
                                  : TiffPlane{pages.directories[page]});
    }
  }

  void set_geometry(const StackDescription& stack, const TiffLayout& full) {
    Metadata& metadata = info_.metadata;
    metadata.spacing = stack.spacing;
    metadata.unit = stack.unit;
    const std::array shrunk{static_cast<double>(full.width) / layout_->width,
                            static_cast<double>(full.height) / layout_->height};
    for (int axis = 0; axis < 2; ++axis) {
      if (metadata.spacing) (*metadata.spacing)[axis] *= shrunk[axis];
      if (metadata.resolution) (*metadata.resolution)[axis] /= shrunk[axis];
    }
  }

  void open_plane(std::int64_t z) {
    if (TiffLayout{tiff_.go_to(planes_[z].directory)} != layout_)
      throw Error("the pages of this level differ in size or type");
    decoder_.emplace(tiff_, file_, planes_[z]);
    z_ = z;
  }

  File file_;
  TiffHandle tiff_;
  ImageInfo info_;
  std::optional<TiffLayout> layout_;
  std::vector<TiffPlane> planes_;
  std::optional<TiffPhotometric> photometric_;
  std::optional<TiffDecoder> decoder_;
  std::int64_t z_ = -1;
  bool seekable_ = false;
};

}  // namespace

std::unique_ptr<Reader> open_tiff(const LoadRequest& request) { return std::make_unique<TiffReader>(request); }

}  // namespace kiln::io
