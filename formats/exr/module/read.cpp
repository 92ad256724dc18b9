#include "formats/exr/module/attributes.hpp"
#include "formats/exr/module/channels.hpp"
#include "formats/exr/module/conversions.hpp"
#include "formats/exr/module/decoder.hpp"
#include "formats/exr/module/module.hpp"

#include <ImfChannelList.h>
#include <ImfHeader.h>
#include <ImfVersion.h>
#include <fmt/format.h>
#include <kiln/formats/byte_stream.hpp>
#include <kiln/formats/choices.hpp>
#include <kiln/formats/decoder_pool.hpp>

namespace kiln::io {
namespace {

/// OpenEXR allocates the size that an attribute claims before it reads it.
void check_attribute_sizes(const std::shared_ptr<ByteSource>& file) {
  ByteStream stream{file};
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

/// The headers of all parts.
std::vector<Imf::Header> read_exr_headers(const std::shared_ptr<ByteSource>& file) {
  check_attribute_sizes(file);
  ExrInput stream{file};
  std::array<char, 8> start{};
  stream.read(start.data(), start.size());
  int version = static_cast<unsigned char>(start[4]) | static_cast<unsigned char>(start[5]) << 8;
  std::vector<Imf::Header> headers;
  while (headers.empty() || (Imf::isMultiPart(version) && stream.peek() != 0)) {
    Imf::Header& header = headers.emplace_back();
    header.readFrom(stream, version);
    const bool tiled = header.hasType() ? header.type().find("tile") != std::string::npos : Imf::isTiled(version);
    if (!tiled) header.erase("tiles");
    header.sanityCheck(tiled);
  }
  check_size(headers, file->size());
  return headers;
}

class ExrReader final : public Reader {
public:
  explicit ExrReader(const LoadRequest& request) try : file_(request.source) {
    const std::vector<Imf::Header> headers = read_exr_headers(file_);
    chosen_index(request.params, "time", 1);
    part_ = static_cast<int>(chosen_frame(request, std::ssize(headers), "part"));
    const Imf::Header& header = headers[part_];
    if (is_deep(header)) throw Error("it is a deep OpenEXR image, which kiln does not read; flatten it first");

    choice_ = choose_exr_channels(channels_of(header), request);
    info_ = {region_of_window(header.dataWindow()), choice_.format};
    if (holds_data(header, headers.front())) take_as_data(header);
    read_exr_attributes(header, headers.front(), request.params, info_);
    std::unique_ptr<ExrDecoder> decoder = new_decoder();
    if (const Imf::TiledInputPart* tiles = decoder->tiles()) {
      choose_level(*tiles, request.params);
      tile_size_ = {tiles->tileXSize(), tiles->tileYSize(), 1};
    } else {
      chosen_index(request.params, "level", 1);
      // Chroma is interpolated from the rows around, so it cannot be read in pieces.
      if (!choice_.luminance_chroma) tile_size_ = {info_.bounds.width, scanlines_in_chunk(header.compression()), 1};
    }
    note_unread(header, std::ssize(headers));

    // A truncated file has lost its last chunk, which is at one end of the image or the other.
    std::vector<std::byte> pixel(info_.format.pixel_bytes());
    const auto y = header.lineOrder() == Imf::DECREASING_Y ? info_.bounds.y : info_.bounds.bottom() - 1;
    decoder->read(Pixels::packed(pixel.data(), {info_.bounds.right() - 1, y, 0, 1, 1}, info_.format), level_,
                  info_.bounds);
    decoders_.add(std::move(decoder));
  } catch (const Iex::BaseExc& failure) {
    throw exr_error("read", failure);
  }

  const ImageInfo& info() const override { return info_; }
  bool seekable() const override { return true; }
  FileContents contents() const override { return contents_; }
  std::optional<std::array<std::int64_t, 3>> tile_size() const override { return tile_size_; }

  void read(const Pixels& box) override try {
    decoders_.use([&](ExrDecoder& decoder) { decoder.read(box, level_, info_.bounds); });
  } catch (const Iex::BaseExc& failure) {
    throw exr_error("read", failure);
  }

private:
  std::unique_ptr<ExrDecoder> new_decoder() const { return std::make_unique<ExrDecoder>(file_, part_, choice_); }

  void take_as_data(const Imf::Header& header) {
    // Two channels of data are R and G, with no blue to make up.
    std::erase_if(choice_.names, [&](const auto& name) { return header.channels().findChannel(name) == nullptr; });
    info_.format = {.colours = static_cast<int>(choice_.names.size()), .light = Light::data, .type = info_.format.type};
  }

  void choose_level(const Imf::TiledInputPart& tiles, const Params& load) {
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
    if (mode == Imf::MIPMAP_LEVELS && choice_.luminance_chroma) unread.emplace_back("its smaller levels");
    std::erase(unread, "");
    contents_.unread = fmt::format("{}", fmt::join(unread, " and "));
  }

  std::shared_ptr<ByteSource> file_;
  int part_ = 0, level_ = 0;
  ExrChoice choice_;
  ImageInfo info_;
  FileContents contents_;
  std::optional<std::array<std::int64_t, 3>> tile_size_;
  DecoderPool<ExrDecoder> decoders_{[this] { return new_decoder(); }};
};

}  // namespace

std::unique_ptr<Reader> open_exr(const LoadRequest& request) { return std::make_unique<ExrReader>(request); }

}  // namespace kiln::io
