#include "formats/exr/module/conversions.hpp"

#include <fmt/format.h>
#include <kiln/formats/layout.hpp>

namespace kiln::io {

Imf::PixelType exr_type(SampleType type) {
  if (type == SampleType::u32) return Imf::UINT;
  return type == SampleType::f16 ? Imf::HALF : Imf::FLOAT;
}

Imath::Box2i exr_window(const Region& region) {
  return {{static_cast<int>(region.x), static_cast<int>(region.y)},
          {static_cast<int>(region.right() - 1), static_cast<int>(region.bottom() - 1)}};
}

Region region_of_window(const Imath::Box2i& window) {
  Region region =
      checked_bounds(std::int64_t{window.max.x} - window.min.x + 1, std::int64_t{window.max.y} - window.min.y + 1);
  region.x = window.min.x;
  region.y = window.min.y;
  if (!region.bounded()) throw Error("a window of the OpenEXR file lies too far from the origin");
  return region;
}

std::int64_t scanlines_in_chunk(Imf::Compression compression) {
  if (compression <= Imf::ZIPS_COMPRESSION) return 1;
  if (compression == Imf::ZIP_COMPRESSION || compression == Imf::PXR24_COMPRESSION) return 16;
  return compression == Imf::DWAB_COMPRESSION ? 256 : 32;
}

Imf::FrameBuffer exr_frame(const ConstPixels& pixels, const std::vector<std::string>& channels) {
  const auto window = exr_window(pixels.region);
  Imf::FrameBuffer frame;
  const std::byte* first = pixels.data;
  for (const auto& name : channels) {
    frame.insert(name, Imf::Slice::Make(exr_type(pixels.format.type), first, window, pixels.format.pixel_bytes(),
                                        pixels.row_stride));
    first += size_of(pixels.format.type);
  }
  return frame;
}

Error exr_error(std::string_view action, const Iex::BaseExc& failure) {
  constexpr std::string_view unnamed_file = "\"\". ";
  std::string_view cause = failure.what();
  if (const auto at = cause.rfind(unnamed_file); at != std::string_view::npos)
    cause.remove_prefix(at + unnamed_file.size());
  if (cause.starts_with("Early end of file")) return Error{"the OpenEXR file is truncated"};
  // A failure of the byte source or sink says all that there is to say.
  if (cause.starts_with(fmt::format("cannot {} the file", action))) return Error{std::string{cause}};
  return Error{fmt::format("cannot {} OpenEXR: {}", action, cause)};
}

}  // namespace kiln::io
