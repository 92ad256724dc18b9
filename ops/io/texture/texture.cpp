#include "ops/io/texture/texture.hpp"

#include "ops/io/formats.hpp"

#include <fmt/format.h>

#include <algorithm>

namespace kiln::io {
namespace {

/// Texels that need unpacking or padding pass through a buffer of about this size.
constexpr std::int64_t texel_buffer_bytes = 1 << 18;

/// Calls `visit(pixels, offset, bytes)` for runs of a band's rows that lie together in the file.
template <class Band, class Visit>
void for_each_run(const Band& band, const Region& level, const LevelPlace& place, const Texel& texel, bool bottom_up,
                  const Visit& visit) {
  const Region& part = band.region;
  const auto row_bytes = static_cast<std::int64_t>(texel.bytes()) * level.width;
  const std::int64_t run = bottom_up ? 1 : std::max<std::int64_t>(1, texel_buffer_bytes / row_bytes);
  for (std::int64_t z = part.z; z < part.back(); ++z) {
    for (std::int64_t y = part.y; y < part.bottom(); y += run) {
      const std::int64_t row = bottom_up ? level.bottom() - 1 - y : y - level.y;
      visit(band.row(y, z), place.offset + (z - level.z) * place.slice_stride + row * row_bytes,
            static_cast<std::size_t>(std::min(run, part.bottom() - y) * row_bytes));
    }
  }
}

class TextureReader final : public Reader {
public:
  TextureReader(const LoadRequest& request, Texture (*read_header)(const File&, const Warn&))
      : file_(request.path), texture_(read_header(file_, request.warn)) {
    for (const auto* choice : {"channel", "time", "page"}) chosen_index(request.params, choice, 1);
    level_ = chosen_index(request.params, "level", texture_.shape.levels);
    info_ = {texture_.shape.level_bounds(level_), texture_.format};
    info_.metadata.layered = texture_.shape.layered;
    remember_coding(texture_.shape.texel, info_.metadata);
  }

  const ImageInfo& info() const override { return info_; }
  bool seekable() const override { return true; }

  void read(const Pixels& band) override {
    const Texel& texel = texture_.shape.texel;
    const int channels = info_.format.channels();
    for_each_run(band, info_.bounds, texture_.places[level_], texel, texture_.bottom_up,
                 [&](std::byte* pixels, std::uint64_t offset, std::size_t bytes) {
                   if (texel.word_bytes == 0 && texel.channels == channels) return file_.read(offset, {pixels, bytes});
                   stored_.resize(bytes);
                   file_.read(offset, stored_);
                   unpack_texels(texel, stored_, channels, pixels);
                 });
  }

private:
  File file_;
  Texture texture_;
  std::size_t level_ = 0;
  ImageInfo info_;
  std::vector<std::byte> stored_;
};

class TextureWriter final : public Writer {
public:
  TextureWriter(const SaveRequest& request, std::string_view header, const Texel& texel, std::vector<LevelPlace> places)
      : file_(request.path, File::Mode::write), levels_(request.levels), texel_(texel), places_(std::move(places)) {
    file_.write(0, bytes_of(header));
  }

  void write(std::size_t level, const ConstPixels& band) override {
    for_each_run(band, levels_[level].bounds, places_[level], texel_, false,
                 [&](const std::byte* pixels, std::uint64_t offset, std::size_t bytes) {
                   if (texel_.channels == band.format.channels()) return file_.write(offset, {pixels, bytes});
                   stored_.resize(bytes);
                   pad_texels(texel_, pixels, stored_);
                   file_.write(offset, stored_);
                 });
  }

  void finish() override { file_.close(); }

private:
  File file_;
  std::vector<ImageInfo> levels_;
  Texel texel_;
  std::vector<LevelPlace> places_;
  std::vector<std::byte> stored_;
};

}  // namespace

TextureShape TextureShape::of(const std::vector<ImageInfo>& levels) {
  const ImageInfo& image = levels.front();
  const std::int64_t depth = image.bounds.depth;
  const bool volume = depth > 1 && (levels.size() > 1 ? levels[1].bounds.depth < depth : !image.metadata.layered);
  const TextureShape shape{.texel = texel_for(image),
                           .bounds = image.bounds,
                           .volume = volume,
                           .layered = !volume && (depth > 1 || image.metadata.layered),
                           .levels = static_cast<std::uint32_t>(levels.size())};
  for (std::size_t level = 1; level < levels.size(); ++level) {
    const Region &given = levels[level].bounds, due = shape.level_bounds(level);
    if (given.width != due.width || given.height != due.height || given.depth != due.depth) {
      throw Error(fmt::format("level {} is {}, but a texture's would be {}", level, to_string(given), to_string(due)));
    }
  }
  return shape;
}

Region TextureShape::level_bounds(std::size_t level) const {
  const auto halved = [level](std::int64_t side) { return std::max<std::int64_t>(side >> level, 1); };
  return {0, 0, 0, halved(bounds.width), halved(bounds.height), volume ? halved(bounds.depth) : bounds.depth};
}

void TextureShape::check(std::uint64_t file_size) const {
  const auto longest = static_cast<std::uint64_t>(std::max({bounds.width, bounds.height, volume ? bounds.depth : 1}));
  const auto most_levels = static_cast<std::uint32_t>(std::bit_width(longest));
  if (levels > most_levels) {
    throw Error(fmt::format("the header claims {} levels, but a {} texture has at most {}", levels, to_string(bounds),
                            most_levels));
  }
  if (file_size / row_bytes(0) / bounds.height < static_cast<std::uint64_t>(bounds.depth)) {
    throw Error(fmt::format("the file is truncated: its {} bytes cannot hold the {} texture that its header claims",
                            file_size, to_string(bounds)));
  }
}

std::unique_ptr<Reader> open_texture(const LoadRequest& request, Texture (*read_header)(const File&, const Warn&)) {
  return std::make_unique<TextureReader>(request, read_header);
}

std::unique_ptr<Writer> create_texture(const SaveRequest& request, std::string_view header, const Texel& texel,
                                       std::vector<LevelPlace> places) {
  return std::make_unique<TextureWriter>(request, header, texel, std::move(places));
}

void refuse_compressed(std::string_view name) {
  throw Error(fmt::format("the texture is compressed with {}, and only uncompressed ones can be read", name));
}

}  // namespace kiln::io
