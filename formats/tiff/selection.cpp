#include "formats/tiff/selection.hpp"

#include "formats/tiff/metadata.hpp"

#include <fmt/format.h>
#include <tiff.h>
#include <kiln/formats/choices.hpp>

#include <algorithm>

namespace kiln::io {
namespace {

/// Levels and thumbnails are numbered after the pages, wherever they are stored.
TiffImage chosen_page(const TiffIndex& index, const Params& load) {
  const auto pages = std::ssize(index.pages());
  const auto number = chosen_index(load, "page", pages + std::ssize(index.auxiliaries()));
  return number < pages ? index.pages()[number] : index.auxiliaries()[number - pages];
}

/// Whether the file is long enough for this many uncompressed planes to start where a page's pixels do.
bool holds_following_planes(const TiffSource& source, const TiffImage& page, std::int64_t count) {
  const TiffDirectory tags{source, page.directory};
  const double plane_bytes = static_cast<double>(page.width) * page.height * page.samples * page.bits / 8;
  return !page.tiled && tags.integer(TIFFTAG_COMPRESSION).value_or(COMPRESSION_NONE) == COMPRESSION_NONE &&
         tags.integer(TIFFTAG_STRIPOFFSETS).value_or(0) + plane_bytes * count <= static_cast<double>(source.size());
}

}  // namespace

TiffSelection::TiffSelection(const TiffSource& source, const TiffIndex& index, const Params& load, const Warn& warn) {
  const auto page = load.has("page") ? std::optional{chosen_page(index, load)} : std::nullopt;
  describe(source, index, page, warn);
  const bool as_they_are = page || (load.has("axes") && load.text("axes").starts_with('z'));
  if (!as_they_are && !stack.axes.empty()) {
    select_planes(source, index, load, warn);
    return;
  }

  chosen_index(load, "time", 1);
  for (const auto& image : page ? std::vector{*page} : index.pages()) slices.push_back({image});
  in_stack = slices.size() > 1;
  const auto pages = std::ssize(index.pages());
  const bool has_following_planes = pages == 1 && stack.directories.empty();
  leave_out((has_following_planes ? stack.planes() : pages) - std::ssize(slices), "page");
  if (page && std::ranges::count(index.pages(), page->directory, &TiffImage::directory) == 0)
    unread.emplace_back("its picture at full size");
  stack.axes.clear();
}

void TiffSelection::describe(const TiffSource& source, const TiffIndex& index, const std::optional<TiffImage>& page,
                             const Warn& warn) {
  const auto& chain = index.chain();
  for (const auto& image : {page.value_or(index.pages().front()), index.pages().front(), chain.front()}) {
    const TiffDirectory tags{source, image.directory};
    const auto text = tags.text(TIFFTAG_IMAGEDESCRIPTION);
    dialect = dialect_of(text);
    if (dialect == StackDialect::none) continue;

    DescribedPages pages{.count = std::ssize(index.pages()),
                         .directories = std::ssize(chain),
                         .samples = static_cast<std::int64_t>(std::clamp<std::uint64_t>(image.samples, 1, UINT16_MAX)),
                         .values = static_cast<double>(image.width) * image.height * image.samples,
                         .pixels_per_unit = tiff_pixels_per_unit(tags).value_or(std::array{1.0, 1.0})};
    if (page) pages.chosen = std::ranges::find(chain, page->directory, &TiffImage::directory) - chain.begin();
    stack = parse_description(text, pages, warn);
    if (!stack.axes.empty() && (!page || page->has_shape_of(image) || page->is_auxiliary))
      describing_page = image.directory;
    return;
  }
}

void TiffSelection::select_planes(const TiffSource& source, const TiffIndex& index, const Params& load,
                                  const Warn& warn) {
  const auto& pages = index.pages();
  const auto planes = stack.planes(), count = std::ssize(pages);
  const bool in_order = stack.directories.empty();
  const bool following = in_order && count == 1 && holds_following_planes(source, pages.front(), planes);
  const auto disagreement = [&] {
    return Error{
        fmt::format("the TIFF description speaks of {} planes, but the file has {}; `load axes=zyx` reads "
                    "its pages as they are",
                    planes, count)};
  };
  if (in_order && !following && (stack.other_images > 0 ? planes > count : planes != count)) throw disagreement();

  const auto channel = stack.size('c') > 1 ? chosen_index(load, "channel", stack.size('c')) : 0;
  const auto time = chosen_index(load, "time", stack.size('t'));
  for (std::int64_t z = 0; z < stack.size('z'); ++z) {
    const auto plane = stack.index(z, channel, time);
    if (following) {
      slices.push_back({pages.front(), static_cast<std::uint64_t>(plane)});
    } else if (in_order) {
      slices.push_back({pages[plane]});
    } else if (stack.directories[plane] >= 0) {
      slices.push_back({index.chain()[stack.directories[plane]]});
    } else {
      throw disagreement();
    }
  }
  in_stack = planes > 1;

  leave_out(stack.size('c') - 1, "channel");
  leave_out(stack.size('t') - 1, "time point");
  if (count <= planes) return;
  if (stack.other_images > 0) {
    leave_out(stack.other_images, "OME image");
    warn(fmt::format("it holds {} OME images, and only the first is read; `load page=N` reads a plane of any",
                     stack.other_images + 1));
  } else {
    leave_out(count - planes, "page");
    warn(fmt::format("only {} of its {} pages belong to the OME image; `load page=N` reads any other", planes, count));
  }
}

void TiffSelection::leave_out(std::int64_t count, std::string_view thing) {
  if (count > 0)
    unread.push_back(count == 1 ? fmt::format("its other {}", thing) : fmt::format("its other {} {}s", count, thing));
}

}  // namespace kiln::io
