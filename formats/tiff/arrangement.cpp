#include "formats/tiff/arrangement.hpp"

#include "formats/tiff/exif_directories.hpp"

#include <tiff.h>

namespace kiln::io {
namespace {

std::vector<std::uint64_t> chain_of(const TiffSource& source) {
  std::vector<std::uint64_t> chain;
  for (auto offset = source.first_directory(); offset != 0; offset = TiffDirectory{source, offset}.next())
    chain.push_back(offset);
  return chain;
}

/// The fields of a page like this one, whose pixels lie `distance` bytes further on.
TiffFields fields_further_on(const TiffDirectory& page, std::uint64_t distance, const TiffAppendix& appendix) {
  const std::uint16_t tag = page.has(TIFFTAG_TILEOFFSETS) ? TIFFTAG_TILEOFFSETS : TIFFTAG_STRIPOFFSETS;
  auto offsets = page.integers(tag);
  for (auto& offset : offsets) offset += distance;
  TiffFields fields = page.stored_fields();
  fields[tag] = appendix.offsets(offsets);
  return fields;
}

}  // namespace

void rearrange_tiff(const SaveRequest& request, const TiffArrangement& arrangement) {
  const ImageInfo& image = request.levels.front();
  if (!arrangement.plane_bytes && !arrangement.nests_levels && arrangement.first_page.empty() && !image.metadata.exif)
    return;

  ByteSink& file = *request.sink;
  const TiffSource source{file};
  const auto chain = chain_of(source);
  const auto fields_of = [&](std::size_t place) { return TiffDirectory{source, chain[place]}.stored_fields(); };
  const std::size_t depth = image.bounds.depth, at_full_size = arrangement.plane_bytes ? 1 : depth;
  const std::uint64_t base = file.size() + file.size() % 2;
  TiffAppendix appendix{base, source.is_big()};

  const TiffDirectory first{source, chain.front()};
  std::uint64_t start = 0;
  for (std::size_t z = 0; z < depth; ++z) {
    TiffFields page =
        z < at_full_size ? fields_of(z) : fields_further_on(first, z * *arrangement.plane_bytes, appendix);
    if (z == 0) {
      page.insert(arrangement.first_page.begin(), arrangement.first_page.end());
      if (image.metadata.exif) page.merge(add_exif(appendix, *image.metadata.exif, request.warn));
    }
    if (arrangement.nests_levels) {
      std::vector<std::uint64_t> levels;
      for (auto place = at_full_size + z; place < chain.size(); place += depth)
        levels.push_back(appendix.add(fields_of(place)));
      page[TIFFTAG_SUBIFD] = appendix.offsets(levels);
    }
    const auto offset = appendix.add_page(page);
    if (z == 0) start = offset;
  }
  for (auto place = at_full_size; !arrangement.nests_levels && place < chain.size(); ++place)
    appendix.add_page(fields_of(place));

  file.write(base, appendix.bytes());
  // In the header, the offset of the first directory follows as many bytes as it has itself.
  const auto link = appendix.offsets({start}).value;
  file.write(link.size(), link);
}

}  // namespace kiln::io
