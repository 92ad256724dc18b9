#include "formats/exr/attributes.hpp"
#include "formats/exr/channels.hpp"
#include "formats/exr/exr.hpp"
#include "formats/file_stream.hpp"
#include "formats/formats.hpp"
#include "formats/frames.hpp"

#include <ImfChannelList.h>
#include <ImfHeader.h>
#include <ImfInputPart.h>
#include <ImfMultiPartInputFile.h>
#include <ImfRgbaFile.h>
#include <ImfStdIO.h>
#include <ImfTiledInputPart.h>
#include <ImfVersion.h>
#include <fmt/format.h>

#include <cstring>
#include <fstream>

namespace kiln::io {
namespace {

/// OpenEXR allocates the size that an attribute claims before it reads it.
void check_attribute_sizes(const std::filesystem::path& path) {
  FileStream stream{path};
  const auto next_int = [&] {
    std::uint32_t number = 0;
    for (int shift = 0; shift < 32; shift += 8) number |= std::uint32_t{stream.get()} << shift;
    return number;
  };
  if (next_int() != Imf::MAGIC) throw Error("it does not start as an OpenEXR file does");
  const bool has_parts = Imf::isMultiPart(static_cast<int>(next_int()));
  while (stream.peek() != 0) {
    for (int texts = 2; texts > 0;) texts -= static_cast<int>(stream.get() == 0);
    for (auto size = next_int(); size > 0; --size) stream.get();
    if (has_parts && stream.peek() == 0) stream.get();
  }
}

std::vector<ExrChannel> channels_of(const Imf::Header& header) {
  constexpr std::array types{SampleType::u32, SampleType::f16, SampleType::f32};
  std::vector<ExrChannel> channels;
  for (auto each = header.channels().begin(); each != header.channels().end(); ++each) {
    channels.push_back({each.name(), types.at(each.channel().type)});
  }
  return channels;
}

/// The fewest bytes in which its compression could hold a part.
double least_bytes(const Imf::Header& header) {
  const bool is_dwa = header.compression() >= Imf::DWAA_COMPRESSION;
  const double most_samples_per_byte = is_dwa ? 1 << 17 : 1 << 10;
  const Region bounds = region_of_window(header.dataWindow());
  const Imf::TileDescription chunk =
      header.hasTileDescription() ? header.tileDescription() : Imf::TileDescription(bounds.width, 256);
  const double samples = static_cast<double>(channels_of(header).size()) * bounds.pixels();
  const double chunks = static_cast<double>(bounds.pixels()) / chunk.xSize / chunk.ySize;
  return std::max(samples / most_samples_per_byte, 8 * chunks);
}

/// OpenEXR's tables and buffers are as large as the headers say, so the file must be able to hold that much.
void check_size(const std::vector<Imf::Header>& headers, std::uint64_t file_size) {
  double needed = 0;
  for (const Imf::Header& header : headers) {
    needed += least_bytes(header);
    if (needed <= static_cast<double>(file_size)) continue;
    throw Error(fmt::format("the OpenEXR file is truncated: it is too short for {} pixels",
                            to_string(region_of_window(header.dataWindow()))));
  }
}

bool is_deep(const Imf::Header& header) { return header.hasType() && header.type().starts_with("deep"); }

/// The pixels of a level that cover a window of the full size. All levels start at the same corner.
Region window_at_level(const Region& window, const Region& level_bounds, int level) {
  const auto left = (window.x - level_bounds.x) >> level, top = (window.y - level_bounds.y) >> level;
  const auto right = (window.right() - level_bounds.x) >> level, bottom = (window.bottom() - level_bounds.y) >> level;
  return {level_bounds.x + left, level_bounds.y + top, 0, std::max<std::int64_t>(right - left, 1),
          std::max<std::int64_t>(bottom - top, 1)};
}

class ExrReader final : public Reader {
public:
  explicit ExrReader(const LoadRequest& request) try : file_(request.path, std::ios::binary), stream_(file_, "") {
    const auto file_size = File{request.path}.size();
    check_attribute_sizes(request.path);
    const std::vector<Imf::Header> headers = read_headers();
    check_size(headers, file_size);
    chosen_index(request.params, "time", 1);
    const auto part = static_cast<int>(chosen_frame(request, std::ssize(headers), "part"));
    const Imf::Header& header = headers[part];
    if (is_deep(header)) throw Error("it is a deep OpenEXR image, which kiln does not read; flatten it first");

    choice_ = choose_exr_channels(channels_of(header), request);
    info_ = {region_of_window(header.dataWindow()), choice_.format};
    if (holds_data(header, headers.front())) take_as_data(header);
    read_exr_attributes(header, headers.front(), request.params, info_);
    open(header, part, request.params);
    note_unread(header, std::ssize(headers));

    // A truncated file has lost one end or the other.
    std::vector<std::byte> row(info_.bounds.width * info_.format.pixel_bytes());
    const auto y = header.lineOrder() == Imf::DECREASING_Y ? info_.bounds.y : info_.bounds.bottom() - 1;
    read_band(Pixels::packed(row.data(), {info_.bounds.x, y, 0, info_.bounds.width, 1}, info_.format));
  } catch (const Iex::BaseExc& failure) {
    throw exr_error("read", failure);
  }

  const ImageInfo& info() const override { return info_; }
  bool seekable() const override { return true; }
  FileContents contents() const override { return contents_; }

  void read(const Pixels& band) override try { read_band(band); } catch (const Iex::BaseExc& failure) {
    throw exr_error("read", failure);
  }

private:
  /// Those of all parts. The stream is left at its start.
  std::vector<Imf::Header> read_headers() {
    std::array<char, 8> start{};
    stream_.read(start.data(), start.size());
    int version = static_cast<unsigned char>(start[4]) | static_cast<unsigned char>(start[5]) << 8;
    std::vector<Imf::Header> headers;
    while (headers.empty() || (Imf::isMultiPart(version) && file_.peek() != 0)) {
      Imf::Header& header = headers.emplace_back();
      header.readFrom(stream_, version);
      const bool tiled = header.hasType() ? header.type().find("tile") != std::string::npos : Imf::isTiled(version);
      if (!tiled) header.erase("tiles");
      header.sanityCheck(tiled);
    }
    stream_.seekg(0);
    return headers;
  }

  void take_as_data(const Imf::Header& header) {
    // Two channels of data are R and G, with no blue to make up.
    std::erase_if(choice_.names, [&](const auto& name) { return header.channels().findChannel(name) == nullptr; });
    info_.format = {.colours = static_cast<int>(choice_.names.size()), .light = Light::data, .type = info_.format.type};
  }

  /// No threads, since OpenEXR's pool belongs to the whole process.
  void open(const Imf::Header& header, int part, const Params& load) {
    if (choice_.luminance_chroma) {
      if (part > 0) throw Error("kiln reads luminance and chroma only from the first part of an OpenEXR file");
      luminance_chroma_.emplace(stream_, 0);
    } else if (header.hasTileDescription()) {
      return open_level(tiles_.emplace(parts_.emplace(stream_, 0), part), load);
    } else {
      scanlines_.emplace(parts_.emplace(stream_, 0), part);
    }
    chosen_index(load, "level", 1);
  }

  void open_level(const Imf::TiledInputPart& tiles, const Params& load) {
    const int levels = std::min(tiles.numXLevels(), tiles.numYLevels());
    if (tiles.levelMode() == Imf::MIPMAP_LEVELS) contents_.levels = levels;
    level_ = static_cast<int>(chosen_index(load, "level", levels));
    info_.bounds = region_of_window(tiles.dataWindowForLevel(level_, level_));
    if (auto& shown = info_.metadata.display_window) shown = window_at_level(*shown, info_.bounds, level_);
    if (info_.metadata.display_window == info_.bounds) info_.metadata.display_window.reset();
  }

  void note_unread(const Imf::Header& header, std::int64_t parts) {
    std::vector<std::string> unread{its_other(parts - 1, "part"), its_other(choice_.left_out, "channel")};
    const auto mode = header.hasTileDescription() ? header.tileDescription().mode : Imf::ONE_LEVEL;
    if (mode == Imf::RIPMAP_LEVELS) unread.emplace_back("the levels of its ripmap");
    if (mode == Imf::MIPMAP_LEVELS && !tiles_) unread.emplace_back("its smaller levels");
    std::erase(unread, "");
    contents_.unread = fmt::format("{}", fmt::join(unread, " and "));
  }

  void read_band(const Pixels& band) {
    if (scanlines_) {
      scanlines_->setFrameBuffer(exr_frame(band, choice_.names));
      scanlines_->readPixels(static_cast<int>(band.region.y), static_cast<int>(band.region.bottom() - 1));
      return;
    }
    for (auto y = band.region.y; y < band.region.bottom(); ++y) {
      if (tiles_) {
        std::memcpy(band.row(y), tiles_around(y).row(y), band.row_bytes());
      } else {
        read_luminance_chroma(y, band.row(y));
      }
    }
  }

  /// A whole row of tiles, which is kept for the next call.
  const Pixels& tiles_around(std::int64_t y) {
    if (y >= held_.region.y && y < held_.region.bottom()) return held_;
    const std::int64_t height = tiles_->tileYSize(), index = (y - info_.bounds.y) / height;
    const Region rows =
        intersection(info_.bounds, {info_.bounds.x, info_.bounds.y + index * height, 0, info_.bounds.width, height});
    held_ = {};
    buffer_.resize(rows.pixels() * info_.format.pixel_bytes());
    const auto pixels = Pixels::packed(buffer_.data(), rows, info_.format);
    tiles_->setFrameBuffer(exr_frame(pixels, choice_.names));
    tiles_->readTiles(0, tiles_->numXTiles(level_) - 1, static_cast<int>(index), static_cast<int>(index), level_,
                      level_);
    return held_ = pixels;
  }

  void read_luminance_chroma(std::int64_t y, std::byte* row) {
    std::vector<Imf::Rgba> rgba(info_.bounds.width);
    luminance_chroma_->setFrameBuffer(rgba.data() - info_.bounds.x, 1, 0);
    luminance_chroma_->readPixels(static_cast<int>(y));
    const std::size_t size = info_.format.pixel_bytes();
    for (std::size_t x = 0; x < rgba.size(); ++x) std::memcpy(row + x * size, &rgba[x], size);
  }

  std::ifstream file_;
  Imf::StdIFStream stream_;
  ExrChoice choice_;
  ImageInfo info_;
  FileContents contents_;
  std::optional<Imf::MultiPartInputFile> parts_;
  /// One of these three is open.
  std::optional<Imf::InputPart> scanlines_;
  std::optional<Imf::TiledInputPart> tiles_;
  std::optional<Imf::RgbaInputFile> luminance_chroma_;
  int level_ = 0;
  std::vector<std::byte> buffer_;
  Pixels held_;
};

}  // namespace

std::unique_ptr<Reader> open_exr(const LoadRequest& request) { return std::make_unique<ExrReader>(request); }

}  // namespace kiln::io
