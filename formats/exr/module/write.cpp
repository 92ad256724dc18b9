#include "formats/exr/module/attributes.hpp"
#include "formats/exr/module/conversions.hpp"
#include "formats/exr/module/module.hpp"
#include "formats/exr/module/streams.hpp"

#include <ImfChannelList.h>
#include <ImfOutputFile.h>
#include <ImfTiledOutputFile.h>

#include <algorithm>

namespace kiln::io {
namespace {

Imf::Compression exr_compression(const Params& save) {
  const std::string& name = save.text("compression");
  if (name == "none") return Imf::NO_COMPRESSION;
  if (name == "packbits") return Imf::RLE_COMPRESSION;
  return name == "piz" ? Imf::PIZ_COMPRESSION : Imf::ZIP_COMPRESSION;
}

std::vector<std::string> channel_names(const Format& format) {
  std::vector<std::string> names{format.colours == 1 ? "Y" : "R", "G", "B", "A"};
  names.resize(format.colours);
  if (format.has_alpha()) names.emplace_back("A");
  return names;
}

/// OpenEXR's levels halve all the way to one pixel, and odd sides are all rounded the same way.
Imf::LevelRoundingMode rounding_of(const std::vector<ImageInfo>& levels) {
  for (const auto mode : {Imf::ROUND_DOWN, Imf::ROUND_UP}) {
    const auto half = [&](std::int64_t side) {
      return std::max<std::int64_t>(1, (side + (mode == Imf::ROUND_UP ? 1 : 0)) / 2);
    };
    const auto breaks_chain = [&](const ImageInfo& a, const ImageInfo& b) {
      return a.bounds.pixels() == 1 || b.bounds.width != half(a.bounds.width) ||
             b.bounds.height != half(a.bounds.height);
    };
    if (levels.back().bounds.pixels() == 1 && std::ranges::adjacent_find(levels, breaks_chain) == levels.end()) {
      return mode;
    }
  }
  throw Error(
      "OpenEXR holds only a mip chain that halves down to one pixel; put {level} in the name for a file per level");
}

class ExrWriter final : public Writer {
public:
  explicit ExrWriter(const SaveRequest& request) try
      : levels_(request.levels),
        names_(channel_names(levels_.front().format)),
        stream_(request.sink),
        rows_(levels_.size()) {
    const ImageInfo& image = levels_.front();
    Imf::Header header = exr_header_of(image, request.params);
    header.compression() = exr_compression(request.params);
    header.zipCompressionLevel() = 1;  // the low bits of floats are noise, in which a longer search finds little
    for (const auto& name : names_) header.channels().insert(name, Imf::Channel{exr_type(image.format.type)});

    constexpr unsigned usual_side = 64;
    const auto asked = static_cast<unsigned>(request.params.integer("tile")), side = asked > 0 ? asked : usual_side;
    if (levels_.size() > 1) {
      header.setTileDescription({side, side, Imf::MIPMAP_LEVELS, rounding_of(levels_)});
      // In any other order, OpenEXR would hold the smaller levels in memory until the largest is complete.
      header.lineOrder() = Imf::RANDOM_Y;
    } else if (asked > 0) {
      header.setTileDescription({side, side});
    }
    if (header.hasTileDescription()) {
      tiles_.emplace(stream_, header, 0);
    } else {
      scanlines_.emplace(stream_, header, 0);
    }
  } catch (const Iex::BaseExc& failure) {
    throw exr_error("write", failure);
  }

  void write(std::size_t level, const ConstPixels& band) override try {
    if (tiles_) {
      for (auto y = band.region.y; y < band.region.bottom(); ++y)
        add_to_tiles(static_cast<int>(level), y - levels_[level].bounds.y,
                     {band.row(y, band.region.z), band.row_bytes()});
    } else {
      scanlines_->setFrameBuffer(exr_frame(band, names_));
      scanlines_->writePixels(static_cast<int>(band.region.height));
    }
  } catch (const Iex::BaseExc& failure) {
    throw exr_error("write", failure);
  }

  /// The destructors write the table of offsets, and leave any failure in the stream.
  void finish() override {
    scanlines_.reset();
    tiles_.reset();
    stream_.finish();
  }

private:
  /// `y` counts from the top of the level. In the file, every level has the corner of the first.
  void add_to_tiles(int level, std::int64_t y, std::span<const std::byte> row) {
    auto& rows = rows_[level];
    rows.insert(rows.end(), row.begin(), row.end());
    const Region &bounds = levels_[level].bounds, &first = levels_.front().bounds;
    const std::int64_t side = tiles_->tileYSize(), index = y / side, top = index * side;
    if (y + 1 < std::min(top + side, bounds.height)) return;
    const Region held{first.x, first.y + top, 0, bounds.width, y + 1 - top};
    tiles_->setFrameBuffer(exr_frame(ConstPixels::packed(rows.data(), held, levels_[level].format), names_));
    tiles_->writeTiles(0, tiles_->numXTiles(level) - 1, static_cast<int>(index), static_cast<int>(index), level);
    rows.clear();
  }

  std::vector<ImageInfo> levels_;
  std::vector<std::string> names_;
  ExrOutput stream_;
  /// One of these two is open.
  std::optional<Imf::OutputFile> scanlines_;
  std::optional<Imf::TiledOutputFile> tiles_;
  /// For each level, the rows that do not yet fill a row of tiles.
  std::vector<std::vector<std::byte>> rows_;
};

}  // namespace

std::unique_ptr<Writer> create_exr(const SaveRequest& request) { return std::make_unique<ExrWriter>(request); }

}  // namespace kiln::io
