#include "formats/tiff/index.hpp"

#include <tiff.h>

#include <algorithm>
#include <cmath>
#include <set>
#include <tuple>

namespace kiln::io {
namespace {

/// Whether both sides are half those of the larger image, rounded either way.
bool is_half_of(const TiffImage& image, const TiffImage& larger) {
  const auto is_half = [](auto side, auto whole) { return side == whole / 2 || side == (whole + 1) / 2; };
  return is_half(image.width, larger.width) && is_half(image.height, larger.height);
}

}  // namespace

TiffImage::TiffImage(const TiffDirectory& tags)
    : directory(tags.offset()),
      width(tags.integer(TIFFTAG_IMAGEWIDTH).value_or(0)),
      height(tags.integer(TIFFTAG_IMAGELENGTH).value_or(0)),
      samples(tags.integer(TIFFTAG_SAMPLESPERPIXEL).value_or(1)),
      bits(tags.integer(TIFFTAG_BITSPERSAMPLE).value_or(1)),
      tiled(tags.has(TIFFTAG_TILEWIDTH)),
      is_mask((tags.integer(TIFFTAG_SUBFILETYPE).value_or(0) & FILETYPE_MASK) != 0),
      is_auxiliary(is_mask || (tags.integer(TIFFTAG_SUBFILETYPE).value_or(0) & FILETYPE_REDUCEDIMAGE) != 0 ||
                   tags.integer(TIFFTAG_OSUBFILETYPE).value_or(0) == OFILETYPE_REDUCEDIMAGE) {}

bool TiffImage::has_shape_of(const TiffImage& other) const {
  return width == other.width && height == other.height && samples == other.samples && bits == other.bits;
}

bool TiffImage::is_reduction_of(const TiffImage& full) const {
  if (width > full.width || height > full.height || (width == full.width && height == full.height)) return false;
  // Each side may be a pixel off the exact proportion.
  const double cross = static_cast<double>(width) * full.height - static_cast<double>(height) * full.width;
  return std::abs(cross) <= static_cast<double>(full.width + full.height);
}

TiffIndex::TiffIndex(const TiffSource& source) : source_(&source), chain_(images_from({source.first_directory()})) {
  if (chain_.empty()) throw Error("the TIFF file holds no image");
  find_pages();
  assign_auxiliaries();
}

/// The directories at these offsets and all that follow them, each once.
std::vector<TiffImage> TiffIndex::images_from(const std::vector<std::uint64_t>& offsets) const {
  constexpr std::uint64_t least_field_bytes = 12;
  std::vector<TiffImage> images;
  std::set<std::uint64_t> seen;
  std::uint64_t fields = 0;
  for (auto offset : offsets) {
    while (offset != 0 && seen.insert(offset).second) {
      const TiffDirectory directory{*source_, offset};
      fields += directory.stored_fields().size();
      if (fields > source_->size() / least_field_bytes)
        throw Error("the TIFF file is damaged: its directories overlap");
      directory.check_whole();
      images.emplace_back(directory);
      offset = directory.next();
    }
  }
  return images;
}

std::vector<TiffImage> TiffIndex::images_below(const TiffImage& image) const {
  return images_from(TiffDirectory{*source_, image.directory}.integers(TIFFTAG_SUBIFD));
}

void TiffIndex::find_pages() {
  for (const auto& image : chain_) (image.is_auxiliary ? auxiliaries_ : pages_).push_back(image);

  if (pages_.empty()) {
    // In TIFF/EP the chain has only a thumbnail, and the picture hangs below it.
    const auto below = images_below(chain_.front());
    std::ranges::copy_if(below, std::back_inserter(pages_), [](const auto& image) { return !image.is_auxiliary; });
    if (pages_.empty()) pages_.swap(auxiliaries_);
    return;
  }

  // Slide scanners do not label the levels that follow a tiled picture.
  const TiffImage first = pages_.front();
  const auto is_level = [&](const TiffImage& image) {
    constexpr double least_reduction = 1.4;
    const auto longer_side = [](const TiffImage& of) { return static_cast<double>(std::max(of.width, of.height)); };
    return image.is_reduction_of(first) && image.samples == first.samples &&
           longer_side(image) * least_reduction <= longer_side(first);
  };
  const auto fits = [&](const TiffImage& image) { return image.has_shape_of(first) || is_level(image); };
  if (!first.tiled || !std::ranges::all_of(pages_, fits)) return;
  std::ranges::copy_if(pages_, std::back_inserter(auxiliaries_), is_level);
  std::erase_if(pages_, is_level);
}

/// Where there are as many auxiliary images of one shape as there are pages, each page has one of them.
void TiffIndex::assign_auxiliaries() {
  std::map<std::tuple<std::uint64_t, std::uint64_t, std::uint64_t, bool>, std::vector<TiffImage>> shapes;
  for (const auto& image : auxiliaries_)
    shapes[{image.width, image.height, image.samples, image.is_mask}].push_back(image);
  for (const auto& [shape, images] : shapes) {
    if (images.size() != pages_.size()) {
      strays_ += std::ssize(images);
      continue;
    }
    for (std::size_t i = 0; i < images.size(); ++i) assigned_.emplace(pages_[i].directory, images[i]);
  }
}

TiffCompanions TiffIndex::companions_of(const TiffImage& page) const {
  auto images = images_below(page);
  for (auto [entry, end] = assigned_.equal_range(page.directory); entry != end; ++entry)
    images.push_back(entry->second);
  std::ranges::stable_sort(images, std::greater{}, [](const TiffImage& image) {
    return std::pair{image.width, image.height};
  });

  TiffCompanions companions;
  std::vector<TiffImage> rest;
  for (const auto& image : images) {
    const TiffImage& larger = companions.smaller.empty() ? page : companions.smaller.back();
    const bool is_copy = !image.is_mask && image.is_reduction_of(page);
    const bool is_level = is_copy && image.samples == page.samples && image.bits == page.bits &&
                          (image.tiled || is_half_of(image, larger));
    if (!is_copy) ++companions.others;
    if (!image.is_mask) (is_level ? companions.smaller : rest).push_back(image);
  }
  companions.levels = std::ssize(companions.smaller);
  std::ranges::copy(rest, std::back_inserter(companions.smaller));
  return companions;
}

}  // namespace kiln::io
