#include "formats/texture/texture_writer.hpp"

#include "formats/extra.hpp"
#include "formats/texture/ktx2_colour.hpp"
#include "formats/texture/params.hpp"

#include <fmt/format.h>
#include <kiln/formats/bytes.hpp>
#include <kiln/formats/compression.hpp>

namespace kiln::io {
namespace {

Coding usual_coding(const Format& format) {
  if (!is_integer(format.type)) return Coding::sfloat;
  // GPUs filter only normalised integers. Signed ones are usually measurements, which should keep their units.
  if (is_signed(format.type)) return Coding::sint;
  if (format.type == SampleType::u32) return Coding::uint;
  const bool has_srgb_curve = format.light == Light::encoded && format.colour_space().curve == ToneCurve{};
  return has_srgb_curve && format.type == SampleType::u8 ? Coding::srgb : Coding::unorm;
}

Texel texel_for(const ImageInfo& image, Api api) {
  const Format& format = image.format;
  // Direct3D filters no format with three channels.
  const int channels = api == Api::dxgi && format.channels() == 3 ? 4 : format.channels();
  if (const auto coding = remembered_coding(image)) {
    Texel texel = Texel::of(format.type, channels, *coding);
    if (code_of(api, texel) != 0) return texel;
  }
  return Texel::of(format.type, channels, usual_coding(format));
}

/// The program that a compressed texture was made for may read no other kind.
void refuse_to_decompress_input(const SaveRequest& request) {
  if (!request.replaced || !was_block_compressed(*request.replaced) || states_blocks(request.params)) return;
  if (!request.encoded.empty()) return;
  throw Error(
      fmt::format("it is also an input, compressed with {}, and saving over it would leave it uncompressed; say "
                  "what it is to be with --compression, which may be none",
                  extra_text(*request.replaced, compression_key)));
}

/// Whether the layers of a cube map are still whole cubes with square faces.
bool is_whole_cube(const Region& bounds) {
  return bounds.width == bounds.height && bounds.z % cube_faces == 0 && bounds.depth % cube_faces == 0;
}

class TextureWriter final : public Writer {
public:
  TextureWriter(const SaveRequest& request, std::string_view header, Texel texel, std::vector<LevelPlace> places)
      : file_(request.sink),
        levels_(request.encoded.empty() ? request.levels : request.encoded),
        texel_(std::move(texel)),
        places_(std::move(places)) {
    file_->write(0, bytes_of(header));
  }

  void write(std::size_t level, const ConstPixels& band) override {
    for_each_run(band, levels_[level].bounds, places_[level], texel_, {},
                 [&](const std::byte* pixels, std::uint64_t within, std::size_t bytes) {
                   const std::uint64_t offset = places_[level].offset + within;
                   if (texel_.bytes() == band.format.pixel_bytes()) return file_->write(offset, {pixels, bytes});
                   stored_.resize(bytes);
                   swizzle_pixels(texel_, "rgb1", 3, {pixels, bytes / 4 * 3}, stored_.data());
                   file_->write(offset, stored_);
                 });
  }

  void finish() override {}

private:
  std::shared_ptr<ByteSink> file_;
  std::vector<ImageInfo> levels_;
  Texel texel_;
  std::vector<LevelPlace> places_;
  std::vector<std::byte> stored_;
};

}  // namespace

Format texture_format(const Format& wanted) {
  using enum SampleType;
  Format stored{.colours = wanted.colours, .alpha = wanted.alpha, .light = wanted.light, .type = wanted.type};
  if (stored.type == f64) stored.type = f32;
  if (stored.is_data()) return stored;

  if (is_integer(stored.type) && stored.type != u8) stored.type = size_of(stored.type) <= 2 ? u16 : f32;
  const auto codes = ktx2::codes_of(wanted.space);
  if (stored.type != u8 || (codes && codes->transfer == ktx2::ColourCodes::linear)) stored.light = Light::linear;
  if (stored.has_alpha()) {
    stored.colours = 3;  // A GPU would apply the curve to a second channel.
    if (stored.type != wanted.type || !is_integer(stored.type)) stored.alpha = Alpha::straight;
  }
  return stored;
}

TextureShape shape_to_write(const SaveRequest& request, Api api) {
  refuse_to_decompress_input(request);
  const std::vector<ImageInfo>& levels = request.levels;
  const ImageInfo& image = levels.front();
  const std::int64_t depth = image.bounds.depth;
  const bool volume = depth > 1 && (levels.size() > 1 ? levels[1].bounds.depth < depth : !image.metadata.layered);
  const bool was_cube = image.metadata.cube && depth > 1 && !volume;
  TextureShape shape{.texel = request.encoded.empty() ? texel_for(image, api) : noted_blocks(image.metadata).value(),
                     .bounds = image.bounds,
                     .volume = volume,
                     .layered = !volume && (depth > 1 || image.metadata.layered),
                     .cube = was_cube && is_whole_cube(image.bounds),
                     .levels = static_cast<std::uint32_t>(levels.size())};
  if (was_cube && !shape.cube) {
    request.warn(fmt::format("a cube map has six square faces, so {} is saved as an array", to_string(image.bounds)));
  }
  for (std::size_t level = 1; level < levels.size(); ++level) {
    const Region &given = levels[level].bounds, due = shape.level_bounds(level);
    if (given.width != due.width || given.height != due.height || given.depth != due.depth) {
      throw Error(fmt::format("level {} is {}, but a texture's would be {}", level, to_string(given), to_string(due)));
    }
  }
  return shape;
}

std::unique_ptr<Writer> create_texture(const SaveRequest& request, std::string_view header, const Texel& texel,
                                       std::vector<LevelPlace> places) {
  return std::make_unique<TextureWriter>(request, header, texel, std::move(places));
}

}  // namespace kiln::io
