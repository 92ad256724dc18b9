#pragma once

#include "tests/ops/io/files.hpp"
#include "tests/ops/io/format_calls.hpp"

#include <tiffio.h>
#include <kiln/engine/file_format.hpp>
#include <kiln/engine/registry.hpp>

#include <algorithm>
#include <map>

namespace kiln::test {

/// A page for libtiff alone to write.
struct PageFixture {
  int width = 1, height = 1, bits = 8, samples = 1, photometric = PHOTOMETRIC_MINISBLACK;
  /// Tags that take one integer.
  std::map<int, int> tags;
  /// The strips or tiles, in the machine's byte order.
  std::vector<Bytes> chunks;
  std::string description;
  std::function<void(TIFF*)> set_more;
};

inline void write_pages(const std::filesystem::path& file, std::vector<PageFixture> pages, const char* mode = "w") {
  TIFF* tiff = TIFFOpen(file.c_str(), mode);
  for (auto& page : pages) {
    page.tags.insert({{TIFFTAG_IMAGEWIDTH, page.width},
                      {TIFFTAG_IMAGELENGTH, page.height},
                      {TIFFTAG_BITSPERSAMPLE, page.bits},
                      {TIFFTAG_SAMPLESPERPIXEL, page.samples},
                      {TIFFTAG_PHOTOMETRIC, page.photometric},
                      {TIFFTAG_PLANARCONFIG, PLANARCONFIG_CONTIG}});
    for (const auto& [tag, value] : page.tags) TIFFSetField(tiff, tag, value);
    if (!page.description.empty()) TIFFSetField(tiff, TIFFTAG_IMAGEDESCRIPTION, page.description.c_str());
    if (page.set_more) page.set_more(tiff);
    const auto write = TIFFIsTiled(tiff) != 0 ? TIFFWriteEncodedTile : TIFFWriteEncodedStrip;
    for (std::uint32_t i = 0; i < page.chunks.size(); ++i)
      write(tiff, i, page.chunks[i].data(), std::ssize(page.chunks[i]));
    TIFFWriteDirectory(tiff);
  }
  TIFFClose(tiff);
}

inline Image load_pages(const std::vector<PageFixture>& pages, const std::vector<Argument>& arguments = {},
                        const char* mode = "w") {
  const TemporaryFolder folder;
  write_pages(folder / "fixture.tif", pages, mode);
  return load_image(folder / "fixture.tif", arguments);
}

/// Pages of one pixel, which holds the page's number.
inline std::vector<PageFixture> numbered_pages(int count, const std::string& description) {
  std::vector<PageFixture> pages(count);
  for (int i = 0; i < count; ++i) pages[i].chunks = {Bytes(1, i)};
  pages.front().description = description;
  return pages;
}

inline Bytes page_bytes(const PageFixture& page, const std::vector<Argument>& arguments = {}) {
  return samples<std::uint8_t>(load_pages({page}, arguments));
}

/// A page of one row with these samples.
template <class Sample>
PageFixture row_page(int photometric, int samples, const std::vector<Sample>& row) {
  const auto* bytes = reinterpret_cast<const std::uint8_t*>(row.data());
  PageFixture page{.width = static_cast<int>(row.size()) / samples,
                   .bits = 8 * sizeof(Sample),
                   .samples = samples,
                   .photometric = photometric,
                   .chunks = {Bytes(bytes, bytes + row.size() * sizeof(Sample))}};
  if (std::is_signed_v<Sample>)
    page.tags[TIFFTAG_SAMPLEFORMAT] = std::is_integral_v<Sample> ? SAMPLEFORMAT_INT : SAMPLEFORMAT_IEEEFP;
  return page;
}

/// A grey page whose every sample is `value`.
inline PageFixture flat_page(int width, int height, int value, std::map<int, int> tags = {}) {
  return {.width = width, .height = height, .tags = std::move(tags), .chunks = {Bytes(width * height, value)}};
}

inline PageFixture with_extra_samples(PageFixture page, const Words& kinds) {
  page.set_more = [kinds](TIFF* tiff) {
    TIFFSetField(tiff, TIFFTAG_EXTRASAMPLES, static_cast<int>(kinds.size()), kinds.data());
  };
  return page;
}

inline FileFormat tiff_file_format() {
  const auto formats = all_file_formats();
  return *std::ranges::find(formats, "TIFF", &FileFormat::name);
}

/// What the reader says that a file holds besides its image.
inline FileContents tiff_contents(const std::filesystem::path& file, const std::vector<Setting>& settings = {}) {
  return open_reader(file_source(file), settings)->contents();
}

inline FileContents contents_of_pages(const std::vector<PageFixture>& pages,
                                      const std::vector<Setting>& settings = {}) {
  const TemporaryFolder folder;
  write_pages(folder / "fixture.tif", pages);
  return tiff_contents(folder / "fixture.tif", settings);
}

/// A file as libtiff alone reads it.
class PeerTiff {
public:
  explicit PeerTiff(const std::filesystem::path& file) : tiff_(open_quietly(file), &TIFFClose) { REQUIRE(tiff_); }

  operator TIFF*() const { return tiff_.get(); }

  template <class Value>
  Value tag(std::uint32_t id) const {
    Value value{};
    TIFFGetField(*this, id, &value);
    return value;
  }

  /// For a tag that libtiff does not know.
  template <class Value>
  std::vector<Value> list(std::uint32_t id) const {
    std::uint32_t count = 0;
    const Value* values = nullptr;
    TIFFGetField(*this, id, &count, &values);
    return {values, values + count};
  }

  /// The pixels of a page that has one strip.
  Bytes strip() const {
    Bytes bytes(TIFFStripSize(*this));
    REQUIRE(TIFFReadEncodedStrip(*this, 0, bytes.data(), -1) == std::ssize(bytes));
    return bytes;
  }

private:
  static TIFF* open_quietly(const std::filesystem::path& file) {
    const std::unique_ptr<TIFFOpenOptions, decltype(&TIFFOpenOptionsFree)> options{TIFFOpenOptionsAlloc(),
                                                                                   &TIFFOpenOptionsFree};
    TIFFOpenOptionsSetWarningHandlerExtR(
        options.get(), [](TIFF*, void*, const char*, const char*, va_list) { return 1; }, nullptr);
    return TIFFOpenExt(file.c_str(), "r", options.get());
  }

  std::unique_ptr<TIFF, decltype(&TIFFClose)> tiff_;
};

}  // namespace kiln::test
