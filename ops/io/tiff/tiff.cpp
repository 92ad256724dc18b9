#include "ops/io/tiff/tiff.hpp"

#include "ops/io/file.hpp"
#include "ops/io/tiff/exif_directories.hpp"

namespace kiln::io {
namespace {

bool is_tiff(std::span<const std::byte> start) {
  using namespace std::string_view_literals;
  const auto magic = text_of(start).substr(0, 4);
  return magic == "II*\0"sv || magic == "MM\0*"sv || magic == "II+\0"sv || magic == "MM\0+"sv;
}

Format tiff_format(const Format& wanted, const Params& save) {
  if (save.text("compression") == "piz") throw Error("compression=piz is for OpenEXR; TIFF takes any of the others");
  Format stored = wanted;
  stored.scale = 1;
  stored.offset = 0;
  if (save.text("compression") == "jpeg") {
    stored.type = SampleType::u8;
    if (!stored.is_data()) stored.light = Light::encoded;
  }
  return stored;
}

/// Adds EXIF once the file is otherwise complete.
class TiffWriterWithExif final : public Writer {
public:
  explicit TiffWriterWithExif(const SaveRequest& request) : request_(request), writer_(create_tiff(request)) {}

  void write(std::size_t level, const ConstPixels& band) override { writer_->write(level, band); }

  void finish() override {
    writer_->finish();
    const auto& exif = request_.levels.front().metadata.exif;
    if (!exif) return;
    File file{request_.path, File::Mode::write};
    if (!add_exif_to_tiff(file, *exif)) request_.warn("EXIF is not written to BigTIFF files");
    file.close();
  }

private:
  SaveRequest request_;
  std::unique_ptr<Writer> writer_;
};

const RegisterFileFormat tiff{{
    .name = "TIFF",
    .extensions = ".tif .tiff .btf",
    .recognises = is_tiff,
    .open = open_tiff,
    .stored_format = tiff_format,
    .create = [](const SaveRequest& request) -> std::unique_ptr<Writer> {
      return std::make_unique<TiffWriterWithExif>(request);
    },
    .holds_volumes = true,
    .holds_levels = true,
}};

}  // namespace
}  // namespace kiln::io
