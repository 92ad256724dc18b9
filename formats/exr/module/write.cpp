#include "formats/exr/module/attributes.hpp"
#include "formats/exr/module/chunk_encoder.hpp"
#include "formats/exr/module/conversions.hpp"
#include "formats/exr/module/module.hpp"
#include "formats/exr/module/streams.hpp"

#include <ImfChannelList.h>
#include <ImfOutputFile.h>
#include <ImfTiledOutputFile.h>
#include <ImfXdr.h>
#include <kiln/engine/cancellation.hpp>
#include <kiln/formats/chunked_writer.hpp>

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

Imf::Header header_to_write(const SaveRequest& request) {
  const ImageInfo& image = request.levels.front();
  Imf::Header header = exr_header_of(image, request.params);
  header.compression() = exr_compression(request.params);
  for (const auto& name : channel_names(image.format))
    header.channels().insert(name, Imf::Channel{exr_type(image.format.type)});

  constexpr unsigned usual_side = 64;
  const auto asked = static_cast<unsigned>(request.params.integer("tile")), side = asked > 0 ? asked : usual_side;
  if (request.levels.size() > 1) {
    header.setTileDescription({side, side, Imf::MIPMAP_LEVELS, rounding_of(request.levels)});
  } else if (asked > 0) {
    header.setTileDescription({side, side});
  }
  return header;
}

ChunkSize chunk_size_of(const Imf::Header& header) {
  if (header.hasTileDescription()) return {header.tileDescription().xSize, header.tileDescription().ySize};
  return {region_of_window(header.dataWindow()).width, scanlines_in_chunk(header.compression())};
}

/// Has the library check the header and write a file with no chunks, which ends with a blank table of their offsets.
void write_empty_file(const std::shared_ptr<ByteSink>& file, const Imf::Header& header) {
  ExrOutput stream{file};
  if (header.hasTileDescription()) {
    const Imf::TiledOutputFile tiles{stream, header, 0};
  } else {
    const Imf::OutputFile scanlines{stream, header, 0};
  }
  stream.finish();
}

template <class Word>
void write_word(Imf::OStream& stream, std::int64_t number) {
  Imf::Xdr::write<Imf::StreamIO>(stream, static_cast<Word>(number));
}

/// Appends the chunks to an empty file, and then fills in its table of offsets. The levels follow one another, so the
/// chunks of the smaller ones wait in a scratch file until the largest is complete.
class ExrWriter final : public Writer {
public:
  ExrWriter(const SaveRequest& request, const Imf::Header& header)
      : levels_(request.levels),
        is_tiled_(header.hasTileDescription()),
        size_(chunk_size_of(header)),
        stream_(request.sink),
        scratch_(levels_.size() > 1 ? scratch_file(request.target) : nullptr),
        chunks_(levels_, size_, encoding_step(header.compression(), levels_.front().format),
                [this](const Chunk& chunk) { store(chunk); }) {
    write_empty_file(request.sink, header);
    table_offset_ = request.sink->size();
    for (const ImageInfo& level : levels_) {
      const auto count = [](std::int64_t length, std::int64_t side) { return (length + side - 1) / side; };
      const std::int64_t chunks = count(level.bounds.width, size_.width) * count(level.bounds.height, size_.height);
      table_offset_ -= chunks * sizeof(std::uint64_t);
    }
    stream_.seekp(request.sink->size());
  }

  void write(std::size_t level, const ConstPixels& band) override { chunks_.write(level, band); }

  void finish() override try {
    chunks_.finish();
    append_waiting_chunks();
    stream_.seekp(table_offset_);
    for (const std::int64_t offset : offsets_) write_word<std::uint64_t>(stream_, offset);
    stream_.finish();
  } catch (const Iex::BaseExc& failure) {
    throw exr_error("write", failure);
  }

private:
  struct WaitingChunk {
    std::size_t level;
    Region region;
    /// Its place in the scratch file.
    std::uint64_t offset, size;
  };

  static ChunkQueue::Step encoding_step(Imf::Compression compression, const Format& format) {
    return [encoder = ExrChunkEncoder{compression, channel_names(format)}, format](Chunk& chunk) mutable {
      encoder.append(ConstPixels::packed(chunk.plain.data(), chunk.region, format), chunk.encoded);
    };
  }

  void store(const Chunk& chunk) {
    if (chunk.level == 0) return append(chunk);
    waiting_.push_back({chunk.level, chunk.region, scratch_->size(), chunk.encoded.size()});
    scratch_->append(chunk.encoded);
  }

  void append_waiting_chunks() {
    std::ranges::stable_sort(waiting_, {}, &WaitingChunk::level);
    for (const WaitingChunk& waiting : waiting_) {
      throw_if_cancelled();
      Chunk chunk{.level = waiting.level, .region = waiting.region, .encoded = std::vector<std::byte>(waiting.size)};
      scratch_->read(waiting.offset, chunk.encoded);
      append(chunk);
    }
    scratch_.reset();
  }

  void append(const Chunk& chunk) try {
    offsets_.push_back(static_cast<std::int64_t>(stream_.tellp()));
    if (is_tiled_) {
      const Region& bounds = levels_[chunk.level].bounds;
      const auto column = (chunk.region.x - bounds.x) / size_.width, row = (chunk.region.y - bounds.y) / size_.height;
      const auto level = static_cast<std::int64_t>(chunk.level);
      for (const std::int64_t number : {column, row, level, level}) write_word<std::int32_t>(stream_, number);
    } else {
      write_word<std::int32_t>(stream_, chunk.region.y);
    }
    if (chunk.encoded.size() > INT32_MAX) throw Error("the image is too wide for OpenEXR's scanlines; give `tile`");
    write_word<std::int32_t>(stream_, std::ssize(chunk.encoded));
    stream_.write(reinterpret_cast<const char*>(chunk.encoded.data()), static_cast<int>(chunk.encoded.size()));
  } catch (const Iex::BaseExc& failure) {
    throw exr_error("write", failure);
  }

  std::vector<ImageInfo> levels_;
  bool is_tiled_;
  ChunkSize size_;
  ExrOutput stream_;
  std::uint64_t table_offset_ = 0;
  std::vector<std::int64_t> offsets_;
  std::shared_ptr<ByteSink> scratch_;
  std::vector<WaitingChunk> waiting_;
  ChunkedWriter chunks_;
};

}  // namespace

std::unique_ptr<Writer> create_exr(const SaveRequest& request) try {
  return std::make_unique<ExrWriter>(request, header_to_write(request));
} catch (const Iex::BaseExc& failure) {
  throw exr_error("write", failure);
}

}  // namespace kiln::io
