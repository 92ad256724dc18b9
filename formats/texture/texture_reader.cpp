#include "formats/texture/texture_reader.hpp"

#include "formats/texture/block_reader.hpp"

#include <fmt/format.h>
#include <kiln/formats/choices.hpp>
#include <kiln/formats/compression.hpp>

#include <algorithm>

namespace kiln::io {
namespace {

void mirror_rows(const Pixels& band) {
  const Region& region = band.region;
  const std::size_t size = band.format.pixel_bytes();
  for (std::int64_t z = region.z; z < region.back(); ++z) {
    for (std::int64_t y = region.y; y < region.bottom(); ++y) {
      std::byte* left = band.row(y, z);
      for (std::byte* right = left + band.row_bytes() - size; left < right; left += size, right -= size) {
        std::swap_ranges(left, left + size, right);
      }
    }
  }
}

/// The blocks that a copy of a texture would have. Nothing unless they alone say what its pixels are.
std::optional<Texel> blocks_to_copy(const Texture& texture, const Params& load) {
  const Texel& texel = texture.shape.texel;
  const auto channels = static_cast<int>(texture.swizzle.size());
  const bool shows_all = texture.swizzle == plain_swizzle(channels) && channels >= std::min(texel.channels(), 3);
  if (!texel.compression || !shows_all || texture.reversed != ReversedAxes{}) return std::nullopt;

  Coding coding = texel.coding();
  if (load.has("data") && texel.channels() < 3 && !load.boolean("data")) return std::nullopt;
  if (load.has("data") && texel.channels() >= 3 && texel.type() == SampleType::u8) {
    coding = load.boolean("data") ? Coding::unorm : Coding::srgb;
  }
  const bool is_opaque_bc1 = texel.compression == BlockFormat::bc1 && channels == 3;
  return is_opaque_bc1 ? Texel::opaque_bc1(coding) : Texel::of(*texel.compression, coding);
}

void note_compression(const Texture& texture, const Params& load, Metadata& metadata) {
  if (const std::string name = compression_of(texture); !name.empty()) metadata.extra[compression_key] = name;
  const std::optional<Texel> blocks = blocks_to_copy(texture, load);
  if (!blocks) return;
  note_blocks(*blocks, metadata);
  if (blocks->coding() == Coding::unorm && texture.format.light == Light::encoded)
    metadata.extra[unorm_colour_key] = "true";
}

class TextureReader final : public Reader {
public:
  TextureReader(const LoadRequest& request, ReadTextureHeader read_header)
      : texture_(read_header(*request.source, request)), texel_(texture_.shape.texel.decoded()) {
    for (const auto* choice : {"channel", "time", "page"}) chosen_index(request.params, choice, 1);
    const TextureShape& shape = texture_.shape;
    level_ = chosen_index(request.params, "level", shape.levels);
    info_ = {shape.level_bounds(level_), texture_.format, texture_.metadata};
    info_.metadata.layered = shape.layered;
    info_.metadata.cube = shape.cube;
    // Colour that is asked for as data loses its curve, so it must not be saved with one.
    const bool relabelled = shape.texel.coding() == Coding::srgb && request.params.has("data");
    if (info_.format.is_data() && !relabelled) remember_coding(shape.texel, info_.metadata);
    note_compression(texture_, request.params, info_.metadata);

    const LevelPlace& place = texture_.places[level_];
    source_ = texture_.codec
                  ? open_compressed(*texture_.codec, part_of(request.source, place.offset, place.packed_bytes))
                  : part_of(request.source, place.offset);
    if (source_->size() < shape.level_bytes(level_)) throw_wrong_size("fewer");
    place_ = place;
    if (request.params.boolean("blocks")) {
      leave_blocks_undecoded();
    } else if (shape.texel.compression) {
      blocks_.emplace(shape, level_, place.slice_stride,
                      [this](std::uint64_t offset, std::span<std::byte> bytes) { fill(offset, bytes); });
      place_.slice_stride = info_.bounds.width * info_.bounds.height * texel_.bytes();
    }
  }

  const ImageInfo& info() const override { return info_; }
  FileContents contents() const override { return {.levels = texture_.shape.levels, .unread = texture_.unread}; }
  bool seekable() const override { return !texture_.codec; }

  void read(const Pixels& band) override {
    const auto [mirrored, bottom_up, back_to_front] = texture_.reversed;
    if ((bottom_up || back_to_front) && !source_->seekable()) decompress_to_file();
    for_each_run(band, info_.bounds, place_, texel_, texture_.reversed,
                 [&](std::byte* pixels, std::uint64_t offset, std::size_t bytes) { read_run(pixels, offset, bytes); });
    if (mirrored) mirror_rows(band);
    const bool last_band = band.region.bottom() == info_.bounds.bottom() && band.region.back() == info_.bounds.back();
    if (last_band && !source_->seekable()) check_end();
  }

private:
  /// Makes each block a pixel of two or four words.
  void leave_blocks_undecoded() {
    const TextureShape& shape = texture_.shape;
    if (!shape.texel.compression) throw Error("blocks=true was asked for, but the texture has no compressed blocks");
    const auto words = static_cast<int>(shape.texel.bytes() / size_of(SampleType::u32));
    info_ = {shape.level_blocks(level_),
             {.colours = words, .light = Light::data, .type = SampleType::u32},
             {.layered = shape.layered}};
    texel_ = Texel::of(SampleType::u32, words, Coding::uint);
    texture_.swizzle = plain_swizzle(words);
    texture_.reversed = {};
  }

  [[noreturn]] void throw_wrong_size(std::string_view how) const {
    throw Error(fmt::format("the header disagrees with the data: level {} is {} and needs {} bytes, but has {}", level_,
                            to_string(info_.bounds), texture_.shape.level_bytes(level_), how));
  }

  void fill(std::uint64_t offset, std::span<std::byte> bytes) {
    if (source_->read_some(offset, bytes) < bytes.size()) throw_wrong_size("fewer");
  }

  /// This also verifies the checksum of a supercompressed level.
  void check_end() {
    std::array<std::byte, 1> byte{};
    if (source_->read_some(texture_.shape.level_bytes(level_), byte) > 0) throw_wrong_size("more");
  }

  /// A supercompressed level can be read only forwards.
  void decompress_to_file() {
    const std::shared_ptr<ByteSink> file = scratch_file();
    const std::uint64_t size = texture_.shape.level_bytes(level_);
    for (std::uint64_t offset = 0; offset < size; offset += stored_.size()) {
      stored_.resize(std::min<std::uint64_t>(size - offset, texel_buffer_bytes));
      fill(offset, stored_);
      file->append(stored_);
    }
    check_end();
    source_ = file;
  }

  /// Decodes or unpacks, and then swizzles, each only if it is needed. The last step writes straight into the pixels.
  void read_run(std::byte* pixels, std::uint64_t offset, std::size_t bytes) {
    const bool swizzled = texture_.swizzle != plain_swizzle(texel_.channels());
    const std::size_t sample_bytes = bytes / texel_.bytes() * texel_.channels() * size_of(texel_.type());
    if (swizzled) unpacked_.resize(sample_bytes);
    const std::span samples{swizzled ? unpacked_.data() : pixels, sample_bytes};
    if (blocks_) {
      blocks_->read(offset, samples);
    } else if (texel_.is_samples()) {
      fill(offset, samples);
    } else {
      stored_.resize(bytes);
      fill(offset, stored_);
      unpack_texels(texel_, stored_, samples.data());
    }
    if (swizzled) swizzle_pixels(texel_, texture_.swizzle, texel_.channels(), samples, pixels);
  }

  Texture texture_;
  /// A texel and the level's place, as they are once any blocks are decoded.
  Texel texel_;
  LevelPlace place_;
  std::size_t level_ = 0;
  ImageInfo info_;
  /// The level's texel blocks, from its first on.
  std::shared_ptr<ByteSource> source_;
  std::optional<BlockReader> blocks_;
  std::vector<std::byte> stored_, unpacked_;
};

}  // namespace

std::unique_ptr<Reader> open_texture(const LoadRequest& request, ReadTextureHeader read_header) {
  return std::make_unique<TextureReader>(request, read_header);
}

}  // namespace kiln::io
