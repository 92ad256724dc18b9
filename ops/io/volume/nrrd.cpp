#include "engine/words.hpp"
#include "ops/io/file.hpp"
#include "ops/io/volume/byte_sink.hpp"
#include "ops/io/volume/nrrd_header.hpp"
#include "ops/io/volume/nrrd_reader.hpp"

#include <fmt/format.h>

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

/// The unit as a quoted string for each of three axes.
std::string quoted_units(std::string unit) {
  std::erase_if(unit, [](unsigned char letter) { return letter < ' ' || letter == '"' || letter == '\\'; });
  return fmt::format(R"("{0}" "{0}" "{0}")", unit);
}

const NrrdSpace& space_to_write(const Metadata& metadata) {
  const auto named = metadata.extra.find(nrrd_space_key);
  for (const NrrdSpace& space : nrrd_spaces) {
    if (named != metadata.extra.end() && named->second == space.name) return space;
  }
  return nrrd_spaces[0];
}

std::string orientation_fields(const ImageInfo& image) {
  const NrrdSpace& space = space_to_write(image.metadata);
  const Affine map = compose(scaling(space.signs), file_to_world(image));
  // Adding 0 turns -0 into 0.
  const auto column = [&](int i) {
    return fmt::format("({},{},{})", map[i] + 0.0, map[4 + i] + 0.0, map[8 + i] + 0.0);
  };
  std::string fields =
      fmt::format("space: {}\nspace directions: {}{} {} {}\nspace origin: {}\n", space.name,
                  image.format.channels() > 1 ? "none " : "", column(0), column(1), column(2), column(3));
  if (!image.metadata.unit.empty()) fields += fmt::format("space units: {}\n", quoted_units(image.metadata.unit));
  return fields;
}

std::string geometry_fields(const ImageInfo& image) {
  const Metadata& metadata = image.metadata;
  if (metadata.to_world) return orientation_fields(image);
  if (!metadata.spacing) return {};
  const bool channels = image.format.channels() > 1;
  std::string fields = fmt::format("spacings: {}{}\n", channels ? "nan " : "", fmt::join(*metadata.spacing, " "));
  if (!metadata.unit.empty())
    fields += fmt::format("units: {}{}\n", channels ? R"("" )" : "", quoted_units(metadata.unit));
  return fields;
}

std::string nrrd_header_for(const ImageInfo& image, bool gzip) {
  const Format& format = image.format;
  const std::string_view type = std::ranges::find(nrrd_types, format.type, &NrrdType::type)->names;
  std::vector<std::int64_t> sizes{image.bounds.width, image.bounds.height, image.bounds.depth};
  std::vector<std::string_view> kinds(3, "domain");
  if (format.channels() > 1) {
    sizes.insert(sizes.begin(), format.channels());
    kinds.insert(kinds.begin(), format.is_data() ? "vector" : format.has_alpha() ? "RGBA-color" : "RGB-color");
  }
  return fmt::format("NRRD0004\ntype: {}\ndimension: {}\nsizes: {}\nkinds: {}\n{}endian: {}\nencoding: {}\n",
                     type.substr(0, type.find(',')), sizes.size(), fmt::join(sizes, " "), fmt::join(kinds, " "),
                     geometry_fields(image), std::endian::native == std::endian::little ? "little" : "big",
                     gzip ? "gzip" : "raw");
}

class NrrdWriter final : public Writer {
public:
  explicit NrrdWriter(const SaveRequest& request) {
    const std::string& compression = request.params.text("compression");
    const bool gzip = compression != "none";
    if (gzip && compression != "deflate") throw Error("NRRD takes compression=none, or compression=deflate for gzip");
    const std::string header = nrrd_header_for(request.levels.front(), gzip);
    if (canonical_name(request.target.extension().string()) != ".nhdr") {
      sink_ = create_sink(request.path, gzip, header + "\n");
      return;
    }
    const auto data = std::filesystem::path{request.target}.replace_extension(gzip ? ".raw.gz" : ".raw");
    request.sandbox.check(data);
    const std::string name = data.filename();
    if (name != trimmed(name) || name.find_first_of("\r\n") != std::string::npos) {
      throw Error("a header cannot name a data file that starts with a space or holds a line break; save as .nrrd");
    }
    create_sink(request.path, false, fmt::format("{}data file: {}\n", header, name))->finish();
    sink_ = create_sink(detached_.emplace(data).path(), gzip);
  }

  void write(std::size_t /*level*/, const ConstPixels& band) override {
    sink_->append({band.data, band.region.pixels() * band.format.pixel_bytes()});
  }

  void finish() override {
    sink_->finish();
    sink_.reset();
  }

  void publish() override {
    if (detached_) detached_->publish();
  }

private:
  std::optional<PendingFile> detached_;
  std::unique_ptr<ByteSink> sink_;
};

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
}};

}  // namespace
}  // namespace kiln::io
