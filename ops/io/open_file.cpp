#include "ops/io/open_file.hpp"

#include "formats/reader_filter.hpp"
#include "ops/io/format_choice.hpp"
#include "ops/io/format_params.hpp"

#include <fmt/format.h>
#include <kiln/formats/mark.hpp>
#include <kiln/support/file_errors.hpp>

#include <algorithm>
#include <utility>

namespace kiln::io {
namespace {

/// The reader of one file, with its name in errors, and with the meaning that its mark gives the samples.
class NamedReader final : public ReaderFilter {
public:
  NamedReader(std::filesystem::path name, const FileFormat& format, std::unique_ptr<Reader> reader)
      : ReaderFilter(std::move(reader)), name_(std::move(name)) {
    FileDetails& file = info_.metadata.file;
    file.was_marked = !file.mark.empty();
    apply_mark(std::exchange(file.mark, {}), info_);
    if (std::exchange(file.repeats_channel, false)) info_.format.colours = 1;
    file.format = format.name;
    file.is_picture = format.purpose == FilePurpose::pictures;
    file.unlike_pages = contents().unlike_pages;
  }

  void read(const Pixels& band) override {
    naming(name_, [&] {
      if (const auto pages = info_.metadata.file.unlike_pages; pages > 0) {
        throw Error(fmt::format(
            "its {} pages differ in size or kind, so they are no volume; put {{z}} in the output's name for a "
            "file per page, or choose one with `load page=N`",
            pages));
      }
      if (stored_format().channels() != info_.format.channels()) return read_first_channel(band);
      ReaderFilter::read(band);
    });
  }

private:
  void read_first_channel(const Pixels& band) {
    const Region& region = band.region;
    std::vector<std::byte> bytes(region.pixels() * stored_format().pixel_bytes());
    const auto all = Pixels::packed(bytes.data(), region, stored_format());
    ReaderFilter::read(all);
    const std::size_t size = size_of(all.format.type), step = all.format.pixel_bytes();
    for (auto z = region.z; z < region.back(); ++z) {
      for (auto y = region.y; y < region.bottom(); ++y) {
        const std::byte* from = all.row(y, z);
        std::byte* to = band.row(y, z);
        for (std::int64_t x = 0; x < region.width; ++x) std::copy_n(from + x * step, size, to + x * size);
      }
    }
  }

  std::filesystem::path name_;
};

}  // namespace

std::unique_ptr<Reader> open_file(LoadRequest request, const std::filesystem::path& name) {
  return naming(name, [&] {
    if (!request.source) request.source = file_source(request.path);
    const auto format = format_for_loading(*request.source);
    if (format.open == nullptr) throw Error(fmt::format("{} files cannot be stacked", format.name));
    request.params = load_params_for(format, request.params);
    request.warn = warn_naming(name, request.warn);
    return std::make_unique<NamedReader>(name, format, format.open(request));
  });
}

}  // namespace kiln::io
