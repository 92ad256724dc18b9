#include "ops/io/exr/channels.hpp"
#include "ops/io/exr/exr.hpp"
#include "ops/io/file_stream.hpp"
#include "ops/io/formats.hpp"
#include "ops/io/primaries.hpp"

#include <ImfChannelList.h>
#include <ImfChromaticitiesAttribute.h>
#include <ImfHeader.h>
#include <ImfInputFile.h>
#include <ImfRgbaFile.h>
#include <ImfStdIO.h>
#include <ImfStringAttribute.h>
#include <ImfTiledInputFile.h>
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

Region region_of(const Imath::Box2i& box) {
  Region region = checked_bounds(std::int64_t{box.max.x} - box.min.x + 1, std::int64_t{box.max.y} - box.min.y + 1);
  region.x = box.min.x;
  region.y = box.min.y;
  if (!region.bounded()) throw Error("the data window lies too far from the origin");
  return region;
}

std::vector<ExrChannel> channels_of(const Imf::Header& header) {
  constexpr std::array types{SampleType::u32, SampleType::f16, SampleType::f32};
  std::vector<ExrChannel> channels;
  for (auto each = header.channels().begin(); each != header.channels().end(); ++each) {
    channels.push_back({each.name(), types.at(each.channel().type)});
  }
  return channels;
}

/// OpenEXR's tables and buffers are as large as the header says, so that must be within reach of the compression.
void check_size(const Imf::Header& header, std::uint64_t file_size) {
  const bool is_dwa = header.compression() >= Imf::DWAA_COMPRESSION;
  const double most_samples_per_byte = is_dwa ? 1 << 17 : 1 << 10;
  const Region bounds = region_of(header.dataWindow());
  const Imf::TileDescription chunk =
      header.hasTileDescription() ? header.tileDescription() : Imf::TileDescription(bounds.width, 256);
  const double samples = static_cast<double>(channels_of(header).size()) * bounds.pixels();
  const double chunks = static_cast<double>(bounds.pixels()) / chunk.xSize / chunk.ySize;
  if (std::max(samples / most_samples_per_byte, 8 * chunks) > static_cast<double>(file_size)) {
    throw Error(fmt::format("the OpenEXR file is truncated: it is too short for {} pixels", to_string(bounds)));
  }
}

class ExrReader final : public Reader {
public:
  explicit ExrReader(const LoadRequest& request) try : file_(request.path, std::ios::binary), stream_(file_, "") {
    const auto file_size = File{request.path}.size();
    check_attribute_sizes(request.path);
    const Imf::Header header = read_header(request.warn);
    check_size(header, file_size);
    for (const auto* name : {"time", "page"}) chosen_index(request.params, name, 1);
    choice_ = choose_exr_channels(channels_of(header), request);
    info_ = {region_of(header.dataWindow()), choice_.format};
    describe(header);
    open(header, request.params);

    // A truncated file has lost one end or the other.
    std::vector<std::byte> row(info_.bounds.width * info_.format.pixel_bytes());
    const auto y = header.lineOrder() == Imf::DECREASING_Y ? info_.bounds.y : info_.bounds.bottom() - 1;
    read_band(Pixels::packed(row.data(), {info_.bounds.x, y, 0, info_.bounds.width, 1}, info_.format));
  } catch (const Iex::BaseExc& failure) {
    throw exr_error("read", failure);
  }

  const ImageInfo& info() const override { return info_; }
  bool seekable() const override { return true; }

  void read(const Pixels& band) override try { read_band(band); } catch (const Iex::BaseExc& failure) {
    throw exr_error("read", failure);
  }

private:
  /// That of the first part. The stream is left at its start.
  Imf::Header read_header(const Warn& warn) {
    std::array<char, 8> start{};
    stream_.read(start.data(), start.size());
    int version = static_cast<unsigned char>(start[4]) | static_cast<unsigned char>(start[5]) << 8;
    Imf::Header header;
    header.readFrom(stream_, version);
    if (header.hasType() ? header.type().starts_with("deep") : Imf::isNonImage(version)) {
      throw Error("it is a deep OpenEXR image, which kiln does not read; flatten it first");
    }
    const bool tiled = header.hasType() ? header.type() == "tiledimage" : Imf::isTiled(version);
    if (!tiled) header.erase("tiles");
    header.sanityCheck(tiled);
    if (Imf::isMultiPart(version) && file_.peek() != 0) warn("it has several parts; only the first is read");
    stream_.seekg(0);
    return header;
  }

  void describe(const Imf::Header& header) {
    const auto &data = header.dataWindow(), &shown = header.displayWindow();
    const std::array windows{data.min.x,  data.min.y,  data.max.x,  data.max.y,
                             shown.min.x, shown.min.y, shown.max.x, shown.max.y};
    info_.metadata.extra[exr_windows_key] = fmt::format("{}", fmt::join(windows, " "));

    const auto* space = header.findTypedAttribute<Imf::StringAttribute>(exr_space_attribute);
    if (space != nullptr && space->value() == exr_data_space) {
      // Two channels of data are R and G, with no blue to make up.
      std::erase_if(choice_.names, [&](const auto& name) { return header.channels().findChannel(name) == nullptr; });
      info_.format = {
          .colours = static_cast<int>(choice_.names.size()), .light = Light::data, .type = info_.format.type};
    }
    const auto* primaries = header.findTypedAttribute<Imf::ChromaticitiesAttribute>("chromaticities");
    if (primaries == nullptr || info_.format.is_data()) return;
    const auto& [red, green, blue, white] = primaries->value();
    const Chromaticities xy{white.x, white.y, red.x, red.y, green.x, green.y, blue.x, blue.y};
    info_.format.space = space_of_chromaticities(xy);
    if (info_.format.space) info_.metadata.extra[exr_chromaticities_key] = fmt::format("{}", fmt::join(xy, " "));
  }

  /// No threads, since OpenEXR's pool belongs to the whole process.
  void open(const Imf::Header& header, const Params& load) {
    if (header.hasTileDescription() && !choice_.luminance_chroma) {
      tiles_.emplace(stream_, 0);
      level_ = static_cast<int>(chosen_index(load, "level", std::min(tiles_->numXLevels(), tiles_->numYLevels())));
      info_.bounds = region_of(tiles_->dataWindowForLevel(level_, level_));
      return;
    }
    chosen_index(load, "level", 1);
    if (choice_.luminance_chroma) {
      luminance_chroma_.emplace(stream_, 0);
    } else {
      scanlines_.emplace(stream_, 0);
    }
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
  /// One of these three is open.
  std::optional<Imf::InputFile> scanlines_;
  std::optional<Imf::TiledInputFile> tiles_;
  std::optional<Imf::RgbaInputFile> luminance_chroma_;
  int level_ = 0;
  std::vector<std::byte> buffer_;
  Pixels held_;
};

}  // namespace

std::unique_ptr<Reader> open_exr(const LoadRequest& request) { return std::make_unique<ExrReader>(request); }

}  // namespace kiln::io
