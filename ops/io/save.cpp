#include "ops/io/file.hpp"
#include "ops/io/formats.hpp"
#include "ops/io/output.hpp"

#include <kiln/engine/op.hpp>

#include <fmt/format.h>

namespace kiln::io {
namespace {

/// The image's format with another sample type, as its own file held it or else as files usually do.
Format with_type(const Format& format, SampleType type, const Metadata& metadata = {}) {
  if (format.type == type && (is_integer(type) || format.is_data())) return format;
  Format wanted = format;
  wanted.type = type;
  wanted.scale = 1;
  wanted.offset = 0;
  if (format.is_data()) return wanted;
  const bool premultiplied = !is_integer(type) && metadata.extra.contains(premultiplied_floats_key);
  if (format.has_alpha()) wanted.alpha = premultiplied ? Alpha::premultiplied : Alpha::straight;
  const bool encoded = is_integer(type) || (format.space && metadata.extra.contains(encoded_floats_key));
  wanted.light = encoded ? Light::encoded : Light::linear;
  return wanted;
}

Format choose_stored_format(const FileFormat& file, const ImageInfo& image, const Params& params) {
  Format format = image.format;
  if (params.boolean("strip")) format.space = nullptr;
  const auto nearest = [&](SampleType type) {
    return file.stored_format(with_type(format, type, image.metadata), params);
  };

  if (params.has("type")) {
    const auto type = params.choice<SampleType>("type");
    Format stored = nearest(type);
    if (stored.type != type) {
      throw Error(fmt::format("{} cannot hold {} samples; the nearest type is {}", file.name, to_string(type),
                              to_string(stored.type)));
    }
    return stored;
  }
  if (!format.is_data()) return nearest(image.metadata.file_type);

  // Data keeps its own type if the file can; failing that it becomes floats, or else what it was read from.
  for (const auto type : {format.type, SampleType::f32}) {
    Format stored = nearest(type);
    if (stored == with_type(format, type)) return stored;
  }
  return nearest(image.metadata.file_type);
}

std::string extensions_of_formats_that(bool FileFormat::*hold) {
  std::vector<std::string_view> extensions;
  for (const auto& format : all_file_formats()) {
    if (format.*hold && format.create != nullptr)
      extensions.push_back(format.extensions.substr(0, format.extensions.find(' ')));
  }
  return fmt::format("{}", fmt::join(extensions, " "));
}

void check_shape(const FileFormat& file, const NamePattern& name, const std::vector<ImageInfo>& levels) {
  const Region& bounds = levels.front().bounds;
  if (bounds.empty()) throw Error("the result is empty, so there is nothing to save");
  if (bounds.depth > 1 && !file.holds_volumes && !name.has("z")) {
    throw Error(
        fmt::format("{} cannot hold a volume ({}); put {{z}} in the name for a file per slice, make a picture "
                    "with `slice` or `project`, or save as one of {}",
                    file.name, to_string(bounds), extensions_of_formats_that(&FileFormat::holds_volumes)));
  }
  if (levels.size() == 1 || name.has("level")) return;
  if (!file.holds_levels) {
    throw Error(
        fmt::format("{} cannot hold a mip chain; put {{level}} in the name for a file per level, or save as one of {}",
                    file.name, extensions_of_formats_that(&FileFormat::holds_levels)));
  }
  if (name.has("z") && levels.back().bounds.depth != bounds.depth) {
    throw Error("the levels differ in depth, so a name with {z} needs {level} too");
  }
}

/// Adds the writer for the node's input. `params` are those of the op `save`.
Wire add_output(Expansion& node, const FileFormat& file, const Params& params) {
  const Wire& image = node.input();
  const std::filesystem::path path = params.text("path");
  const Format stored = naming(path, [&] { return choose_stored_format(file, image.info(), params); });
  const bool rounds = stored.is_data() && is_integer(stored.type) && stored != image.format();
  const Format sent = rounds ? with_type(stored, SampleType::f32) : stored;

  node.add_writer(image, sent, [=, warn = node.warn()](std::vector<ImageInfo> levels) {
    naming(path, [&] { check_shape(file, NamePattern{path}, levels); });
    for (auto& level : levels) level.format = stored;
    auto output = open_output(file, {.target = path, .levels = std::move(levels), .params = params, .warn = warn});
    return rounds ? rounding_to(stored, std::move(output), warn_naming(path, warn)) : std::move(output);
  });
  return image;
}

constexpr Param quality_param{.name = "quality",
                              .type = ParamType::integer,
                              .initial = 90,
                              .min = 1,
                              .max = 100,
                              .example = 75,
                              .doc = "Of lossy compression: higher is more faithful and larger."};
constexpr Param type_param{
    .name = "type",
    .type = ParamType::choice,
    .choices = "u8 i8 u16 i16 u32 i32 f16 f32 f64",
    .example = "u16",
    .doc = "The sample type. By default colour keeps its first input's, and computed data is f32."};
constexpr Param keep_metadata_param{.name = "keep-metadata",
                                    .type = ParamType::boolean,
                                    .initial = "false",
                                    .example = "true",
                                    .doc = "Writes the input's EXIF and XMP, without any thumbnail."};
constexpr Param strip_param{.name = "strip",
                            .type = ParamType::boolean,
                            .initial = "false",
                            .example = "true",
                            .doc = "Converts to sRGB and writes no profile."};

constexpr Param path_param(const char* example) {
  return {.name = "path",
          .type = ParamType::path,
          .required = true,
          .example = example,
          .doc = "The file. With {level} or {z} in its name, each level or slice gets a file of its own."};
}

struct Save {
  static constexpr OpInfo info{.name = "save",
                               .summary = "Writes a file in the format of its extension, and passes its input on.",
                               .opencl = false,
                               .saves = true};
  static constexpr Param params[]{
      path_param("out.png"),
      type_param,
      quality_param,
      {.name = "compression",
       .type = ParamType::choice,
       .initial = "none",
       .choices = "none deflate lzw zstd packbits jpeg",
       .example = "deflate",
       .doc = "How a TIFF file is compressed. NRRD takes deflate, for gzip."},
      keep_metadata_param,
      strip_param,
  };

  static Wire expand(Expansion& node) {
    const std::filesystem::path path = node.params().text("path");
    return add_output(node, naming(path, [&] { return format_for_saving(path); }), node.params());
  }
};

/// For an op that always writes the format with this extension: `save`, with the parameters that the two share.
Wire add_output_as(std::string_view extension, Expansion& node, Params save = Params{Save::params}) {
  const Params& own = node.params();
  for (const Param& param : own.declared()) {
    const bool shared = std::ranges::find(Save::params, param.name, &Param::name) != std::end(Save::params);
    if (shared && own.is_set(param.name) && param.type == save.declaration(param.name).type) {
      save.set(param.name, own.spelled(param.name));
    }
  }
  return add_output(node, format_for_saving(extension), save);
}

struct PngSave {
  static constexpr OpInfo info{.name = "png-save", .summary = "Writes a PNG file.", .opencl = false, .saves = true};
  static constexpr Param params[]{
      path_param("out.png"),
      {.name = "bitdepth",
       .type = ParamType::choice,
       .initial = "16",
       .choices = "8 16",
       .example = "8",
       .doc = "Bits per sample."},
      {.name = "compression",
       .type = ParamType::integer,
       .initial = 3,
       .min = 1,
       .max = 9,
       .example = 9,
       .doc = "Accepted for GEGL's graphs, and ignored: it changes no pixel."},
      keep_metadata_param,
      strip_param,
  };

  static Wire expand(Expansion& node) {
    Params save{Save::params};
    save.set("type", "u" + node.params().text("bitdepth"));
    return add_output_as(".png", node, save);
  }
};

struct JpegSave {
  static constexpr OpInfo info{.name = "jpg-save", .summary = "Writes a JPEG file.", .opencl = false, .saves = true};
  static constexpr Param params[]{path_param("out.jpg"), quality_param, keep_metadata_param, strip_param};
  static Wire expand(Expansion& node) { return add_output_as(".jpg", node); }
};

struct NpySave {
  static constexpr OpInfo info{.name = "npy-save", .summary = "Writes a NumPy array.", .opencl = false, .saves = true};
  static constexpr Param params[]{path_param("out.npy"), type_param};
  static Wire expand(Expansion& node) { return add_output_as(".npy", node); }
};

const RegisterOp<Save> save_op;
const RegisterOp<PngSave> png_save_op;
const RegisterOp<JpegSave> jpeg_save_op;
const RegisterOp<NpySave> npy_save_op;

}  // namespace
}  // namespace kiln::io
