#include "ops/io/exr/exr.hpp"

#include "engine/words.hpp"
#include "ops/io/file.hpp"
#include "ops/io/primaries.hpp"

#include <ImfChannelList.h>
#include <ImfChromaticitiesAttribute.h>
#include <ImfHeader.h>
#include <ImfOutputFile.h>
#include <ImfStdIO.h>
#include <ImfStringAttribute.h>
#include <ImfTiledOutputFile.h>
#include <fmt/format.h>

#include <cerrno>
#include <cstring>
#include <fstream>

namespace kiln::io {
namespace {

/// The eight numbers that the reader left under this key, or zeros.
std::array<double, 8> noted_numbers(const Metadata& metadata, const char* key) {
  std::array<double, 8> numbers{};
  const auto note = metadata.extra.find(key);
  const auto words = words_of(note != metadata.extra.end() ? std::string_view{note->second} : "");
  for (std::size_t i = 0; i < numbers.size() && i < words.size(); ++i) numbers[i] = read_number(words[i]).value_or(0);
  return numbers;
}

Imath::Box2i box_of(double left, double top, double right, double bottom) {
  return {{static_cast<int>(left), static_cast<int>(top)}, {static_cast<int>(right), static_cast<int>(bottom)}};
}

/// The bounds are the data window. A file's display window is kept as long as they are what they were.
Imf::Header header_with_windows(const ImageInfo& image) {
  const auto data = box_of(image.bounds.x, image.bounds.y, image.bounds.right() - 1, image.bounds.bottom() - 1);
  const auto was = noted_numbers(image.metadata, exr_windows_key);
  return {data == box_of(was[0], was[1], was[2], was[3]) ? box_of(was[4], was[5], was[6], was[7]) : data, data};
}

void declare_space(Imf::Header& header, const ImageInfo& image) {
  if (image.format.is_data()) return header.insert(exr_space_attribute, Imf::StringAttribute{exr_data_space});
  const auto& to_xyz = image.format.colour_space().to_xyz;
  if (to_xyz == ColourSpace{}.to_xyz) return;
  Chromaticities xy = noted_numbers(image.metadata, exr_chromaticities_key);
  if (matrix_of_chromaticities(xy) != to_xyz) xy = chromaticities_of(to_xyz);
  const auto point = [&](int i) { return Imath::V2f{static_cast<float>(xy[i]), static_cast<float>(xy[i + 1])}; };
  header.insert("chromaticities", Imf::ChromaticitiesAttribute{{point(2), point(4), point(6), point(0)}});
}

Imf::Compression exr_compression(const Params& save) {
  const std::string& name = save.text("compression");
  if (!save.is_set("compression") || name == "deflate") return Imf::ZIP_COMPRESSION;
  if (name == "none") return Imf::NO_COMPRESSION;
  if (name == "packbits") return Imf::RLE_COMPRESSION;
  if (name == "piz") return Imf::PIZ_COMPRESSION;
  throw Error("OpenEXR takes compression=deflate, piz, packbits or none");
}

std::vector<std::string> channel_names(const Format& format) {
  std::vector<std::string> names{format.colours == 1 ? "Y" : "R", "G", "B", "A"};
  names.resize(format.colours);
  if (format.has_alpha()) names.emplace_back("A");
  return names;
}

class ExrWriter final : public Writer {
public:
  explicit ExrWriter(const SaveRequest& request) try
      : image_(request.levels.front()),
        names_(channel_names(image_.format)),
        file_(request.path, std::ios::binary),
        stream_(file_, "") {
    Imf::Header header = header_with_windows(image_);
    header.compression() = exr_compression(request.params);
    header.zipCompressionLevel() = 1;  // the low bits of floats are noise, in which a longer search finds little
    for (const auto& name : names_) header.channels().insert(name, Imf::Channel{exr_type(image_.format.type)});
    declare_space(header, image_);
    if (const auto side = static_cast<unsigned>(request.params.integer("tile")); side > 0) {
      header.setTileDescription({side, side});
      tiles_.emplace(stream_, header, 0);
    } else {
      scanlines_.emplace(stream_, header, 0);
    }
  } catch (const Iex::BaseExc& failure) {
    throw exr_error("write", failure);
  }

  void write(std::size_t /*level*/, const ConstPixels& band) override try {
    if (tiles_) {
      for (auto y = band.region.y; y < band.region.bottom(); ++y)
        add_to_tiles(y, {band.row(y, band.region.z), band.row_bytes()});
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
    file_.close();
    if (!file_) throw Error(fmt::format("cannot write the file: {}", std::strerror(errno)));
  }

private:
  void add_to_tiles(std::int64_t y, std::span<const std::byte> row) {
    rows_.insert(rows_.end(), row.begin(), row.end());
    const Region& bounds = image_.bounds;
    const std::int64_t side = tiles_->tileYSize(), index = (y - bounds.y) / side, top = bounds.y + index * side;
    if (y + 1 < std::min(top + side, bounds.bottom())) return;
    const Region held{bounds.x, top, 0, bounds.width, y + 1 - top};
    tiles_->setFrameBuffer(exr_frame(ConstPixels::packed(rows_.data(), held, image_.format), names_));
    tiles_->writeTiles(0, tiles_->numXTiles() - 1, static_cast<int>(index), static_cast<int>(index));
    rows_.clear();
  }

  ImageInfo image_;
  std::vector<std::string> names_;
  std::ofstream file_;
  Imf::StdOFStream stream_;
  /// One of these two is open.
  std::optional<Imf::OutputFile> scanlines_;
  std::optional<Imf::TiledOutputFile> tiles_;
  std::vector<std::byte> rows_;
};

/// Halves tell all 8-bit values apart, but not all 16-bit ones.
Format exr_format(const Format& wanted, const Params& /*save*/) {
  Format stored = wanted.working(Light::linear, Alpha::premultiplied);
  if (wanted.type == SampleType::f16 || size_of(wanted.type) == 1) stored.type = SampleType::f16;
  if (wanted.type == SampleType::u32 && wanted.is_data()) stored.type = SampleType::u32;
  return stored;
}

const RegisterFileFormat exr{{
    .name = "OpenEXR",
    .extensions = ".exr",
    .recognises = [](std::span<const std::byte> start) { return text_of(start).starts_with("v/1\x01"); },
    .open = open_exr,
    .stored_format = exr_format,
    .create = [](const SaveRequest& request) -> std::unique_ptr<Writer> {
      return std::make_unique<ExrWriter>(request);
    },
}};

}  // namespace

Imf::PixelType exr_type(SampleType type) {
  if (type == SampleType::u32) return Imf::UINT;
  return type == SampleType::f16 ? Imf::HALF : Imf::FLOAT;
}

Imf::FrameBuffer exr_frame(const ConstPixels& pixels, const std::vector<std::string>& channels) {
  const Region& region = pixels.region;
  const auto window = box_of(region.x, region.y, region.right() - 1, region.bottom() - 1);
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
  return Error{fmt::format("cannot {} OpenEXR: {}", action, cause)};
}

}  // namespace kiln::io
