#include "formats/npy/header.hpp"

#include <fmt/format.h>
#include <kiln/formats/bytes.hpp>
#include <kiln/formats/choices.hpp>
#include <kiln/formats/layout.hpp>
#include <kiln/formats/params.hpp>

#include <cstring>

namespace kiln::io {
namespace {

constexpr std::uint64_t most_channels = 4;

/// The letters of the array's axes: the user's, or those that its shape suggests.
std::string axes_of(const std::vector<std::uint64_t>& shape, const Params& load) {
  const auto refusal = [&](std::string_view reason) {
    return Error{fmt::format("the array's shape is ({}), but {}", fmt::join(shape, ", "), reason)};
  };
  if (shape.empty() || shape.size() > 4) throw refusal("an image is (H, W), (H, W, C), (D, H, W) or (D, H, W, C)");
  const std::array usual{"x", "yx", shape.back() <= most_channels ? "yxc" : "zyx", "zyxc"};
  std::string axes = load.has("axes") ? load.text("axes") : usual.at(shape.size() - 1);
  if (axes.size() != shape.size()) throw refusal(fmt::format("axes={} names {} axes", axes, axes.size()));
  if (axes.back() == 'c' && (shape.back() == 0 || shape.back() > most_channels)) {
    throw refusal("its last axis, the channels, must be 1 to 4 long");
  }
  return axes;
}

ImageInfo image_of_array(const NpyHeader& header, const Params& load) {
  const auto axes = axes_of(header.shape, load);
  const auto side = [&](char axis) { return axes.find(axis) == std::string::npos ? 1 : header.shape[axes.find(axis)]; };
  const Format data{.colours = static_cast<int>(side('c')), .light = Light::data, .type = header.sample_type()};
  const bool float_picture = header.kind == 'f' && axes[0] != 'z', bytes = header.kind == 'u' && header.item_size == 1;
  const bool is_colour = data.colours >= 3 && (float_picture || bytes);
  ImageInfo image{checked_bounds(side('x'), side('y'), side('z')), is_colour ? as_colour(data) : data};
  image.metadata.alpha_is_guessed = float_picture && image.format.has_alpha();
  if (header.kind == 'b') image.metadata.full_scale = 1;
  if (header.widened() != Widened::no) {
    image.metadata.full_scale = 0;
    image.metadata.file.widened_integers = true;
  }
  return image;
}

/// Reads an array in Fortran order as if it were in C order. Every row is spread over the whole file, so a block of
/// the first axis is gathered in each of a few passes.
class FortranArray {
public:
  FortranArray(ByteSource& file, const NpyHeader& header)
      : file_(file), header_(header), plane_bytes_(header.item_size) {
    for (const auto side : std::span{header.shape}.subspan(1)) plane_bytes_ *= side;
    constexpr std::uint64_t most_passes = 8, least_block_bytes = 32 << 20;
    block_planes_ = std::max((header.shape[0] + most_passes - 1) / most_passes, least_block_bytes / plane_bytes_);
  }

  void read(std::uint64_t offset, std::span<std::byte> bytes) {
    while (!bytes.empty()) {
      const auto first = offset / plane_bytes_ / block_planes_ * block_planes_;
      if (block_.empty() || first != first_plane_) gather(first);
      const auto held = std::span{block_}.subspan(offset - first * plane_bytes_);
      const auto count = std::min(held.size(), bytes.size());
      std::memcpy(bytes.data(), held.data(), count);
      bytes = bytes.subspan(count);
      offset += count;
    }
  }

private:
  /// Where in a plane, in C order, lies the item that is this far into it in Fortran order.
  std::uint64_t place_of(std::uint64_t line) const {
    std::uint64_t place = 0;
    for (const auto side : std::span{header_.shape}.subspan(1)) {
      place = place * side + line % side;
      line /= side;
    }
    return place * header_.item_size;
  }

  void gather(std::uint64_t first) {
    const auto size = header_.item_size, line_bytes = header_.shape[0] * size, lines = plane_bytes_ / size;
    const auto planes = std::min(block_planes_, header_.shape[0] - first);
    const auto lines_at_once = std::max<std::uint64_t>(1, (1 << 20) / line_bytes);
    first_plane_ = first;
    block_.resize(planes * plane_bytes_);
    std::vector<std::byte> buffer;
    for (std::uint64_t line = 0; line < lines; ++line) {
      if (line % lines_at_once == 0) {
        buffer.resize(std::min(lines_at_once, lines - line) * line_bytes);
        file_.read(header_.data_offset + line * line_bytes, buffer);
      }
      const auto* from = &buffer[line % lines_at_once * line_bytes + first * size];
      auto* to = &block_[place_of(line)];
      for (std::uint64_t plane = 0; plane < planes; ++plane)
        std::memcpy(to + plane * plane_bytes_, from + plane * size, size);
    }
  }

  ByteSource& file_;
  const NpyHeader& header_;
  std::uint64_t plane_bytes_, block_planes_ = 1, first_plane_ = 0;
  std::vector<std::byte> block_;
};

class NpyReader final : public Reader {
public:
  explicit NpyReader(const LoadRequest& request)
      : file_(request.source), header_(read_npy_header(*file_)), info_(image_of_array(header_, request.params)) {
    expect_no_choice(request.params);
    if (header_.fortran_order) fortran_.emplace(*file_, header_);
  }

  const ImageInfo& info() const override { return info_; }
  bool seekable() const override { return !fortran_; }

  void read(const Pixels& band) override {
    const std::span bytes{band.data, band.region.pixels() * band.format.pixel_bytes()};
    const auto offset = (band.region.z * info_.bounds.height + band.region.y) * band.row_bytes();
    if (fortran_) {
      fortran_->read(offset, bytes);
    } else {
      file_->read(header_.data_offset + offset, bytes);
    }
    if (header_.swapped) swap_bytes(bytes, header_.item_size);
    widen_to_doubles(bytes, header_.widened());
  }

private:
  std::shared_ptr<ByteSource> file_;
  NpyHeader header_;
  ImageInfo info_;
  std::optional<FortranArray> fortran_;
};

class NpyWriter final : public Writer {
public:
  explicit NpyWriter(const SaveRequest& request) : file_(request.sink) {
    const ImageInfo& image = request.levels.front();
    std::vector shape{image.bounds.height, image.bounds.width};
    if (image.bounds.depth > 1) shape.insert(shape.begin(), image.bounds.depth);
    const bool width_looks_like_channels = image.bounds.depth > 1 && image.bounds.width <= std::int64_t{most_channels};
    if (image.format.channels() > 1 || width_looks_like_channels) shape.push_back(image.format.channels());
    const std::string header = npy_header_for(image.format.type, shape);
    file_->reserve(header.size() + image.bounds.pixels() * image.format.pixel_bytes());
    file_->append(bytes_of(header));
  }

  void write(std::size_t /*level*/, const ConstPixels& band) override {
    file_->append({band.data, band.region.pixels() * band.format.pixel_bytes()});
  }

  void finish() override {}

private:
  std::shared_ptr<ByteSink> file_;
};

Format npy_format(const Format& wanted, const Params& save) {
  const bool is_wider_than_float = wanted.type == SampleType::f64 || (wanted.is_data() && size_of(wanted.type) == 4);
  const bool keeps_type = save.has("type") || is_wider_than_float;
  const Format data{
      .colours = wanted.channels(), .light = Light::data, .type = keeps_type ? wanted.type : SampleType::f32};
  return wanted.is_data() ? data : as_colour(data);
}

constexpr Param npy_load_params[]{axes_param};

const RegisterFileFormat npy{{
    .name = "NPY",
    .extensions = ".npy",
    .recognises = [](std::span<const std::byte> start) { return text_of(start).starts_with(npy_signature); },
    .open = [](const LoadRequest& request) -> std::unique_ptr<Reader> { return std::make_unique<NpyReader>(request); },
    .stored_format = npy_format,
    .create = [](const SaveRequest& request) -> std::unique_ptr<Writer> {
      return std::make_unique<NpyWriter>(request);
    },
    .holds_volumes = true,
    .holds_metadata = {},
    .guesses_alpha = true,
    .purpose = FilePurpose::arrays,
    .load_params = npy_load_params,
    .save_params = uncompressed_params,
}};

}  // namespace
}  // namespace kiln::io
