#include "ops/io/stack.hpp"

#include "engine/unlike_pages.hpp"
#include "formats/file.hpp"
#include "formats/formats.hpp"
#include "formats/mark.hpp"
#include "formats/orientation.hpp"
#include "formats/tiff/photometric.hpp"
#include "ops/io/glob.hpp"

#include <fmt/format.h>

#include <algorithm>
#include <utility>

namespace kiln::io {
namespace {

using std::filesystem::path;

/// The reader of one file, with its name in errors, and with the meaning that its mark gives the samples.
class NamedReader final : public Reader {
public:
  NamedReader(path file, const FileFormat& format, std::unique_ptr<Reader> reader)
      : file_(std::move(file)), reader_(std::move(reader)), info_(reader_->info()) {
    auto& notes = info_.metadata.extra;
    if (const auto mark = notes.extract(mark_key)) {
      apply_mark(mark.mapped(), info_);
      notes.emplace(marked_key, "");
    }
    if (notes.erase(repeated_channel_key) > 0) info_.format.colours = 1;
    notes.insert_or_assign(format_key, std::string{format.name});
    if (format.purpose == FilePurpose::pictures) notes.emplace(picture_file_key, "");
    if (const auto pages = contents().unlike_pages; pages > 0) notes.emplace(unlike_pages_key, std::to_string(pages));
  }

  const ImageInfo& info() const override { return info_; }
  FileContents contents() const override { return reader_->contents(); }
  bool seekable() const override { return reader_->seekable(); }
  std::vector<std::filesystem::path> other_files() const override { return reader_->other_files(); }
  void read(const Pixels& band) override {
    naming(file_, [&] {
      if (const auto pages = unlike_pages_of(info_.metadata); pages > 0) {
        throw Error(fmt::format(
            "its {} pages differ in size or kind, so they are no volume; put {{z}} in the output's name for a "
            "file per page, or choose one with `load page=N`",
            pages));
      }
      const Format& stored = reader_->info().format;
      if (stored.channels() != info_.format.channels()) return read_first_channel(band, stored);
      reader_->read(Pixels::packed(band.data, band.region, stored));
    });
  }

private:
  void read_first_channel(const Pixels& band, const Format& stored) {
    std::vector<std::byte> all(band.region.pixels() * stored.pixel_bytes());
    reader_->read(Pixels::packed(all.data(), band.region, stored));
    const std::size_t size = size_of(stored.type);
    for (std::int64_t pixel = 0; pixel < band.region.pixels(); ++pixel) {
      std::copy_n(&all[pixel * stored.pixel_bytes()], size, band.data + pixel * size);
    }
  }

  path file_;
  std::unique_ptr<Reader> reader_;
  ImageInfo info_;
};

/// Keeps one file open at a time.
class StackReader final : public Reader {
public:
  explicit StackReader(const LoadRequest& request)
      : request_(request), files_(matching_files(request.path, request.sandbox)), first_(open_slice(0)->info()) {
    const bool is_plain_grey = !first_.format.is_data() && first_.format.channels() == 1 && !first_.format.space;
    if (is_plain_grey && !request.params.has("data")) read_own_numbers();
    info_ = first_;
    for (std::size_t z = 0; z < files_.size(); ++z) {
      const auto slice = open_slice(z);
      check(z, slice->info());
      note_unread(*slice);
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

  void read(const Pixels& band) override {
    for (auto z = band.region.z; z < band.region.back(); ++z) {
      if (band.region.y == first_.bounds.y) {
        slice_ = open_slice(z);
        check(z, slice_->info());
      }
      const Region rows{band.region.x, band.region.y, 0, band.region.width, band.region.height};
      slice_->read(Pixels::packed(band.row(rows.y, z), rows, slice_->info().format));
    }
  }

private:
  std::unique_ptr<Reader> open_slice(std::size_t z) const {
    return open_file({files_[z], request_.params, request_.warn, request_.sandbox}, files_[z]);
  }

  /// Grey is stretched to the range of its type, which data must not be. A scan with white as zero is still read as
  /// grey, so that its paper stays white.
  void read_own_numbers() {
    const Params as_grey = request_.params;
    request_.params.set("data", true);
    ImageInfo numbers = open_slice(0)->info();
    if (numbers.metadata.extra.contains(stored_photometric_key)) {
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
      info_.metadata.extra[unkept_metadata_key] = "the metadata in which the files of the stack differ";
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
    if (slice.bounds.depth != 1 || unlike_pages_of(slice.metadata) > 0)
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
  std::unique_ptr<Reader> slice_;
};

}  // namespace

std::unique_ptr<Reader> open_file(const LoadRequest& request, const path& name) {
  return naming(name, [&] {
    const auto format = format_for_loading(request.path);
    if (format.open == nullptr) throw Error(fmt::format("{} files cannot be stacked", format.name));
    LoadRequest named = request;
    named.warn = warn_naming(name, request.warn);
    return std::make_unique<NamedReader>(name, format, format.open(named));
  });
}

std::unique_ptr<Reader> open_stack(const LoadRequest& request) { return std::make_unique<StackReader>(request); }

}  // namespace kiln::io
