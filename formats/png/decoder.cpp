#include "formats/png/decoder.hpp"

#include "formats/png/chunks.hpp"
#include "formats/volume/sequential_source.hpp"

#include <fmt/format.h>
#include <kiln/formats/layout.hpp>

#include <bit>

namespace kiln::io {

PngDecoder::PngDecoder(Source source) : source_(std::move(source)) {
  const auto fail = [](png_structp, png_const_charp message) { throw damaged_png(message); };
  png = png_create_read_struct(PNG_LIBPNG_VER_STRING, nullptr, fail, [](png_structp, png_const_charp) {});
  if (png == nullptr) throw std::bad_alloc{};
  info = png_create_info_struct(png);
  png_set_read_fn(png, this, [](png_structp reading, png_bytep bytes, std::size_t size) {
    auto& self = *static_cast<PngDecoder*>(png_get_io_ptr(reading));
    self.source_(self.offset_, {reinterpret_cast<std::byte*>(bytes), size});
    self.offset_ += size;
  });
}

Region PngDecoder::read_header(std::uint64_t file_size, std::uint64_t compressed_bytes) const {
  png_set_user_limits(png, Region::limit - 1, Region::limit - 1);
  // libpng refuses a longer chunk even if it is not read, and the XMP from some editors is longer than its default.
  png_set_chunk_malloc_max(png, std::max<png_alloc_size_t>(png_get_chunk_malloc_max(png), file_size));
  png_set_option(png, PNG_SKIP_sRGB_CHECK_PROFILE, PNG_OPTION_ON);
  constexpr png_byte unused_chunks[] = "tEXt\0zTXt\0iTXt\0eXIf\0sPLT\0cICP\0acTL\0fcTL\0fdAT";
  png_set_keep_unknown_chunks(png, PNG_HANDLE_CHUNK_NEVER, unused_chunks, sizeof unused_chunks / 5);
  png_read_info(png, info);

  const Region bounds = checked_bounds(png_get_image_width(png, info), png_get_image_height(png, info));
  constexpr std::uint64_t best_deflate_ratio = 1032;
  if (png_get_rowbytes(png, info) * bounds.height / best_deflate_ratio > compressed_bytes) {
    throw Error(fmt::format("the PNG header claims {} pixels, more than the file holds", to_string(bounds)));
  }
  return bounds;
}

Format PngDecoder::start() {
  if (std::endian::native == std::endian::little) png_set_swap(png);
  passes_ = png_set_interlace_handling(png);
  png_read_update_info(png, info);
  const int kind = png_get_color_type(png, info);
  return {.colours = (kind & PNG_COLOR_MASK_COLOR) != 0 ? 3 : 1,
          .alpha = (kind & PNG_COLOR_MASK_ALPHA) != 0 ? Alpha::straight : Alpha::none,
          .light = Light::encoded,
          .type = png_get_bit_depth(png, info) == 16 ? SampleType::u16 : SampleType::u8};
}

void PngDecoder::read(const Pixels& rows) const {
  for (int pass = 0; pass < passes_; ++pass) {
    for (auto y = rows.region.y; y < rows.region.bottom(); ++y) {
      png_read_row(png, reinterpret_cast<png_bytep>(rows.row(y)), nullptr);
    }
  }
}

}  // namespace kiln::io
