#include "ops/io/stack.hpp"

#include "formats/bilevel.hpp"
#include "formats/texture/texture.hpp"
#include "ops/io/glob.hpp"
#include "ops/io/open_file.hpp"

#include <fmt/format.h>
#include <kiln/formats/layout.hpp>
#include <kiln/formats/orientation.hpp>
#include <kiln/formats/palette.hpp>

#include <algorithm>
#include <utility>

namespace kiln::io {
namespace {

using std::filesystem::path;

/// Files up to this size, once decoded, are read whole, on any thread and in any order.
constexpr std::size_t largest_slice_tile_bytes = 8 << 20;

/// Keeps one file open at a time, for each thread that reads.
class StackReader final : public Reader {
public:
  explicit StackReader(const LoadRequest& request)
      : request_(request), files_(matching_files(request.path, request.sandbox)), first_(open_slice(0)->info()) {
    const bool is_plain_grey = !first_.format.is_data() && first_.format.channels() == 1 && !first_.format.space;
    if (is_plain_grey && !request.params.has("data")) read_own_numbers();
    info_ = first_;
    for (std::size_t z = 0; z < files_.size(); ++z) {
      const auto slice = open_checked(z);
      note_unread(*slice);
      for (const char* key : {stored_bilevel_key, stored_palette_key}) {
        if (!slice->info().metadata.extra.contains(key)) info_.metadata.extra.erase(key);
      }
      if (noted_blocks(slice->info().metadata) != noted_blocks(first_.metadata)) info_.metadata.extra.erase(blocks_key);
      info_.metadata.extra[stack_files_key].append(files_[z].native()).append(stack_files_separator);
      all_files_.push_back(files_[z]);
      std::ranges::copy(slice->other_files(), std::back_inserter(all_files_));
    }
    info_.bounds.depth = static_cast<std::int64_t>(files_.size());
    info_.metadata.layered = !request.params.has("spacing");
    if (is_plain_grey) info_.format = as_data(first_.format);
  }

  const ImageInfo& info() const override { return info_; }
  std::vector<std::filesystem::path> other_files() const override { return all_files_; }
  FileContents contents() const override { return contents_; }

  std::optional<std::array<std::int64_t, 3>> tile_size() const override {
    if (first_.bounds.pixels() * first_.format.pixel_bytes() > largest_slice_tile_bytes) return std::nullopt;
    return std::array<std::int64_t, 3>{first_.bounds.width, first_.bounds.height, 1};
  }

  void read(const Pixels& band) override {
    for (auto z = band.region.z; z < band.region.back(); ++z) {
      if (band.region.height == first_.bounds.height) {
        read_rows(*open_checked(z), band, z);
        continue;
      }
      if (band.region.y == first_.bounds.y) slice_ = open_checked(z);
      read_rows(*slice_, band, z);
    }
  }

private:
  /// Fills one slice of a band. A file's reader may need its rows to be packed, where the band's are not.
  static void read_rows(Reader& file, const Pixels& band, std::int64_t z) {
    const Region rows{band.region.x, band.region.y, 0, band.region.width, band.region.height};
    const Format& format = file.info().format;
    if (std::cmp_equal(band.row_stride, band.row_bytes())) {
      return file.read(Pixels::packed(band.row(rows.y, z), rows, format));
    }
    std::vector<std::byte> bytes(band.row_bytes() * rows.height);
    const auto packed = Pixels::packed(bytes.data(), rows, format);
    file.read(packed);
    for (auto y = rows.y; y < rows.bottom(); ++y) std::copy_n(packed.row(y), band.row_bytes(), band.row(y, z));
  }

  std::unique_ptr<Reader> open_checked(std::size_t z) const {
    std::unique_ptr<Reader> slice = open_slice(z);
    check(z, slice->info());
    return slice;
  }

  std::unique_ptr<Reader> open_slice(std::size_t z) const {
    return open_file({files_[z], request_.params, request_.warn, request_.sandbox}, files_[z]);
  }

  /// Grey is stretched to the range of its type, which data must not be. A scan with white as zero is still read as
  /// grey, so that its paper stays white.
  void read_own_numbers() {
    const Params as_grey = request_.params;
    request_.params.set("data", true);
    ImageInfo numbers = open_slice(0)->info();
    if (numbers.metadata.file.white_is_zero || numbers.metadata.file.colour_model == ColourModel::lab) {
      request_.params = as_grey;
    } else {
      first_ = std::move(numbers);
    }
  }

  /// The stack has the metadata of its first file alone.
  void note_unread(const Reader& slice) {
    const auto same = [](const auto& a, const auto& b) { return a == b || (a && b && *a == *b); };
    const Metadata &own = slice.info().metadata, &first = first_.metadata;
    if (!same(own.exif, first.exif) || !same(own.xmp, first.xmp) || !same(own.iptc, first.iptc) ||
        own.text != first.text) {
      info_.metadata.file.unkept_metadata = "the metadata in which the files of the stack differ";
    }
    const FileContents held = slice.contents();
    if (held.levels > 1) contents_.unread = "its other levels";
    if (!held.unread.empty()) contents_.unread = held.unread;
  }

  void check(std::size_t z, const ImageInfo& slice) const {
    const auto file = files_[z].string();
    const auto expect_same = [&](const std::string& found, const std::string& wanted) {
      if (found == wanted) return;
      throw Error(fmt::format("{}: it is {}, but {} is {}; the files of a stack must be alike", file, found,
                              files_[0].string(), wanted));
    };
    if (slice.bounds.depth != 1 || slice.metadata.file.unlike_pages > 0)
      throw Error(file + ": it has several slices or pages, and only pictures can be stacked");
    expect_same(to_string(slice.bounds), to_string(first_.bounds));
    expect_same(to_string(slice.format), to_string(first_.format));
    expect_same(fmt::format("in orientation {}", orientation_of(slice.metadata)),
                fmt::format("in orientation {}", orientation_of(first_.metadata)));

    const auto &space = slice.format.colour_space(), &first_space = first_.format.colour_space();
    const bool same_meaning = space.curve == first_space.curve && space.to_xyz == first_space.to_xyz &&
                              slice.format.scale == first_.format.scale &&
                              slice.format.offset == first_.format.offset &&
                              full_scale_of(slice) == full_scale_of(first_);
    if (!same_meaning) {
      throw Error(fmt::format("{}: its colour space or scaling is not that of {}", file, files_[0].string()));
    }
  }

  LoadRequest request_;
  std::vector<path> files_;
  /// The slices' files, and those that their headers refer to.
  std::vector<path> all_files_;
  ImageInfo first_, info_;
  FileContents contents_;
  /// The file that is being read band by band.
  std::unique_ptr<Reader> slice_;
};

}  // namespace

std::unique_ptr<Reader> open_stack(const LoadRequest& request) { return std::make_unique<StackReader>(request); }

}  // namespace kiln::io
