#include "formats/volume/voxel_array.hpp"

#include <fmt/format.h>
#include <kiln/formats/bytes.hpp>
#include <kiln/formats/choices.hpp>
#include <kiln/formats/layout.hpp>

#include <cstring>

namespace kiln::io {
namespace {

/// An axis, and the bytes from one of its entries to the next.
struct Stepping {
  std::uint64_t size = 1, stride = 0;
};

struct Steppings {
  std::array<Stepping, 3> space;
  Stepping channel, time;
};

Steppings steppings_of(const VoxelArray& array) {
  Steppings steps;
  std::size_t in_space = 0;
  std::uint64_t stride = size_of(array.type);
  for (const ArrayAxis& axis : array.axes) {
    Stepping& other = axis.role == ArrayAxis::Role::channel ? steps.channel : steps.time;
    if (axis.role == ArrayAxis::Role::space && in_space < steps.space.size()) {
      steps.space.at(in_space++) = {axis.size, stride};
    } else if (other.size == 1) {
      other = {axis.size, stride};
    } else if (axis.size > 1) {
      throw Error("the file has more axes than x, y, z, time and channel");
    }
    stride *= axis.size;
  }
  return steps;
}

std::string description_of(const VoxelArray& array) {
  std::vector<std::uint64_t> sizes;
  for (const ArrayAxis& axis : array.axes) sizes.push_back(axis.size);
  return fmt::format("the header describes {} samples in {} bytes", fmt::join(sizes, "x"), array.bytes());
}

/// What is left out when one each of so many time points and channels is read.
std::string unread_parts(std::uint64_t times, std::uint64_t channels) {
  if (times > 1) return channels > 1 ? "its other time points and channels" : "its other time points";
  return channels > 1 ? "its other channels" : "";
}

class VoxelReader final : public Reader {
public:
  VoxelReader(const VoxelArray& array, const Params& load) : array_(array), end_(array.start + array.bytes()) {
    const Steppings steps = steppings_of(array);
    space_ = steps.space;
    for (const auto* choice : {"level", "page"}) chosen_index(load, choice, 1);
    std::uint64_t first = array.start + chosen_index(load, "time", steps.time.size) * steps.time.stride;
    const bool all_channels = steps.channel.size <= 4 && !load.has("channel");
    if (!all_channels) first += chosen_index(load, "channel", steps.channel.size) * steps.channel.stride;
    contents_.unread = unread_parts(steps.time.size, all_channels ? 1 : steps.channel.size);

    const Format data{.colours = all_channels ? static_cast<int>(steps.channel.size) : 1,
                      .light = Light::data,
                      .type = array.type,
                      .scale = array.scale,
                      .offset = array.offset};
    info_ = {checked_bounds(space_[0].size, space_[1].size, space_[2].size),
             array.colour && all_channels ? as_colour(data) : data, array.metadata};

    const int planes = steps.channel.stride == size_of(array.type) ? 1 : data.colours;
    for (int plane = 0; plane < planes; ++plane)
      planes_.push_back({array.open(), first + plane * steps.channel.stride});
    ByteSource& source = *planes_.front().source;
    if (source.size() < end_) throw_too_short();
    if (source.seekable()) check_end(source);
  }

  const ImageInfo& info() const override { return info_; }
  FileContents contents() const override { return contents_; }
  bool seekable() const override { return planes_.front().source->seekable(); }
  std::vector<std::filesystem::path> other_files() const override { return array_.files; }

  void read(const Pixels& band) override {
    const Region& region = band.region;
    for (std::size_t plane = 0; plane < planes_.size(); ++plane) {
      for (std::int64_t z = region.z; z < region.back(); ++z) read_rows(plane, band, z);
    }
    const std::span samples{band.data, region.pixels() * band.format.pixel_bytes()};
    if (array_.order != std::endian::native) swap_bytes(samples, size_of(array_.type));
    widen_to_doubles(samples, array_.widened);

    // A stream shows its length and checksum only at its end, which is sought if little of it is left.
    const bool last_band = region.bottom() == info_.bounds.bottom() && region.back() == info_.bounds.back();
    if (last_band && !seekable() && end_ - read_up_to_ <= read_up_to_) check_end(*planes_.back().source);
  }

private:
  /// All channels if they are interleaved in the file, or else one of them.
  struct Plane {
    std::shared_ptr<ByteSource> source;
    std::uint64_t first;
  };

  [[noreturn]] void throw_too_short() const { throw Error(description_of(array_) + ", but the data is shorter"); }

  void check_end(ByteSource& source) const {
    // Some programs add a line end or padding. A wrong size leaves at least one face of the volume over.
    const std::uint64_t longest = std::max({space_[0].size, space_[1].size, space_[2].size});
    const std::uint64_t slack = std::max<std::uint64_t>((end_ - array_.start) / longest, 3);
    std::array<std::byte, 1> byte{};
    if (source.read_some(end_ + slack - 1, byte) > 0 && !array_.embedded) {
      throw Error(description_of(array_) + ", but the data is longer");
    }
  }

  void fill(Plane& plane, std::int64_t y, std::int64_t z, std::span<std::byte> bytes) {
    const std::uint64_t offset = plane.first + y * space_[1].stride + z * space_[2].stride;
    if (plane.source->read_some(offset, bytes) < bytes.size()) throw_too_short();
    read_up_to_ = offset + bytes.size();
  }

  void read_rows(std::size_t index, const Pixels& band, std::int64_t z) {
    const Region& region = band.region;
    const std::size_t pixel_bytes = band.format.pixel_bytes(), part = pixel_bytes / planes_.size();
    if (part == pixel_bytes && space_[0].stride == part && space_[1].stride == band.row_bytes()) {
      return fill(planes_[index], region.y, z, {band.row(region.y, z), band.row_bytes() * region.height});
    }
    row_.resize((region.width - 1) * space_[0].stride + part);
    for (std::int64_t y = region.y; y < region.bottom(); ++y) {
      fill(planes_[index], y, z, row_);
      for (std::int64_t x = 0; x < region.width; ++x) {
        std::memcpy(band.row(y, z) + x * pixel_bytes + index * part, &row_[x * space_[0].stride], part);
      }
    }
  }

  VoxelArray array_;
  std::uint64_t end_, read_up_to_ = 0;
  std::array<Stepping, 3> space_;
  ImageInfo info_;
  FileContents contents_;
  std::vector<Plane> planes_;
  std::vector<std::byte> row_;
};

}  // namespace

std::uint64_t VoxelArray::bytes() const {
  std::uint64_t total = size_of(type);
  for (const ArrayAxis& axis : axes) {
    if (axis.size == 0) throw Error("the header gives an axis no samples");
    if (axis.size > (std::uint64_t{1} << 60) / total) throw Error("the header claims an impossible size");
    total *= axis.size;
  }
  return total;
}

std::unique_ptr<Reader> open_voxels(const VoxelArray& array, const Params& load) {
  return std::make_unique<VoxelReader>(array, load);
}

}  // namespace kiln::io
