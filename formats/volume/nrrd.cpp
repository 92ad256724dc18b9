#include "formats/extra.hpp"
#include "formats/volume/data_encoder.hpp"
#include "formats/volume/nrrd_data.hpp"
#include "formats/volume/nrrd_geometry.hpp"
#include "formats/volume/nrrd_notes.hpp"
#include "formats/volume/nrrd_reader.hpp"

#include <fmt/format.h>
#include <kiln/formats/bytes.hpp>
#include <kiln/formats/mark.hpp>
#include <kiln/formats/params.hpp>
#include <kiln/support/pending_file.hpp>
#include <kiln/support/words.hpp>

#include <algorithm>

namespace kiln::io {
namespace {

Format stored_in_nrrd(const Format& wanted, const Params& /*save*/) {
  Format stored = wanted;
  if (stored.type == SampleType::f16) stored.type = SampleType::f32;
  // The file cannot name a curve or premultiplied alpha, so colour is stored as a reader will assume.
  if (!stored.is_data()) stored.light = is_integer(stored.type) ? Light::encoded : Light::linear;
  if (stored.has_alpha()) {
    stored.colours = 3;
    stored.alpha = Alpha::straight;
  }
  stored.space = nullptr;
  stored.scale = 1;
  stored.offset = 0;
  return stored;
}

std::string_view channel_kind(const ImageInfo& image) {
  const Format& format = image.format;
  if (!format.is_data()) return format.has_alpha() ? "RGBA-color" : "RGB-color";
  const auto noted = words_of(extra_text(image.metadata, nrrd_kind_key));
  return noted.size() == 2 && read_whole_number(noted[0]) == format.channels() ? noted[1] : "vector";
}

std::string nrrd_header_for(const SaveRequest& request, bool gzip) {
  const ImageInfo& image = request.levels.front();
  const Format& format = image.format;
  const std::string_view type = std::ranges::find(nrrd_types, format.type, &NrrdType::type)->names;
  std::vector<std::int64_t> sizes{image.bounds.width, image.bounds.height, image.bounds.depth};
  std::vector<std::string_view> kinds(3, "domain");
  if (format.channels() > 1) {
    sizes.insert(sizes.begin(), format.channels());
    kinds.insert(kinds.begin(), channel_kind(image));
  }
  const std::string geometry = nrrd_geometry_fields(image);
  const int version = geometry.find("measurement frame") == std::string::npos ? 4 : 5;
  std::string header = fmt::format(
      "NRRD000{}\ntype: {}\ndimension: {}\nsizes: {}\nkinds: {}\n{}endian: {}\nencoding: {}\n{}", version,
      type.substr(0, type.find(',')), sizes.size(), fmt::join(sizes, " "), fmt::join(kinds, " "), geometry,
      std::endian::native == std::endian::little ? "little" : "big", gzip ? "gzip" : "raw", nrrd_note_lines(request));
  const std::string mark = mark_for(image, format.is_data() || format.channels() == 1);
  if (!mark.empty()) header += fmt::format("{}:={}\n", mark_keyword, mark);
  return header;
}

/// The file beside a detached header that gets the samples. The user did not name it, so it may replace only the data
/// of the header that is replaced.
std::filesystem::path data_file_for(const SaveRequest& request, bool gzip) {
  if (request.params.has("format") && !canonical_name(request.params.text("path")).ends_with(".nhdr")) {
    throw Error("a detached header is read only under a name that ends in .nhdr; use that, or the format nrrd");
  }
  auto data = std::filesystem::path{request.target}.replace_extension(gzip ? ".raw.gz" : ".raw");
  request.sandbox.check(data);
  const std::string name = data.filename();
  if (name != trimmed(name) || name.find_first_of("\r\n") != std::string::npos) {
    throw Error("a header cannot name a data file that starts with a space or holds a line break; save as .nrrd");
  }
  std::error_code ignored;
  if (exists(symlink_status(data, ignored)) && !is_nrrd_data_file(data, request.target)) {
    throw Error(
        fmt::format("its samples would replace {}, which holds something else; choose another name, or save as .nrrd",
                    data.string()));
  }
  return data;
}

class NrrdWriter final : public Writer {
public:
  explicit NrrdWriter(const SaveRequest& request) {
    const bool gzip = request.params.text("compression") == "deflate";
    std::string header = nrrd_header_for(request, gzip);
    if (canonical_name(request.target.extension().string()) == ".nhdr") {
      const auto data = data_file_for(request, gzip);
      header += "data file: " + data.filename().string();
      detached_sink_ = file_sink(detached_.emplace(data).path());
    }
    request.sink->append(bytes_of(header + '\n'));
    encoder_ = create_encoder(detached_ ? detached_sink_ : request.sink, gzip);
  }

  void write(std::size_t /*level*/, const ConstPixels& band) override {
    encoder_->append({band.data, band.region.pixels() * band.format.pixel_bytes()});
  }

  void finish() override {
    encoder_->finish();
    encoder_.reset();
    if (detached_) detached_sink_->close();
  }

  void publish() override {
    if (detached_) detached_->publish();
  }

private:
  std::optional<PendingFile> detached_;
  std::shared_ptr<ByteSink> detached_sink_;
  std::unique_ptr<DataEncoder> encoder_;
};

constexpr Param nrrd_load_params[]{data_folder_param};
constexpr Param nrrd_save_params[]{compression_param("none deflate", "none")};

const RegisterFileFormat nrrd_format{{
    .name = "NRRD",
    .extensions = ".nrrd .nhdr",
    .recognises = has_nrrd_magic,
    .open = open_nrrd,
    .stored_format = stored_in_nrrd,
    .create = [](const SaveRequest& request) -> std::unique_ptr<Writer> {
      return std::make_unique<NrrdWriter>(request);
    },
    .holds_volumes = true,
    .holds_metadata = {.text = true},
    .purpose = FilePurpose::arrays,
    .load_params = nrrd_load_params,
    .save_params = nrrd_save_params,
}};

}  // namespace
}  // namespace kiln::io
