#include "ops/io/save.hpp"

#include "engine/locations.hpp"
#include "engine/profile_tables.hpp"
#include "engine/words.hpp"
#include "ops/io/exif.hpp"
#include "ops/io/file.hpp"
#include "ops/io/flatten.hpp"
#include "ops/io/formats.hpp"
#include "ops/io/output.hpp"
#include "ops/io/rounding.hpp"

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

/// Linear pixels are described by their primaries alone, which only approximate a profile that is made of tables.
Format with_exact_space(Format stored) {
  if (stored.light == Light::linear && needs_table(stored.colour_space())) {
    ColourSpace plain = *stored.space;
    plain.icc.clear();
    stored.space = std::make_shared<const ColourSpace>(std::move(plain));
  }
  return stored;
}

Colour background_of(const Params& save) {
  return save.has("background") ? save.colour("background") : Colour{1, 1, 1};
}

Format choose_stored_format(const FileFormat& file, const ImageInfo& image, const Params& params) {
  Format format = image.format;
  if (params.boolean("strip")) format.space = nullptr;
  const auto nearest = [&](SampleType type) {
    Format wanted = with_type(format, type, image.metadata);
    const bool flattened = wanted.has_alpha() && !file.stored_format(wanted, params).has_alpha();
    if (flattened && !background_of(params).is_grey()) wanted.colours = 3;
    return with_exact_space(file.stored_format(wanted, params));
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

std::filesystem::path target_of(const Params& save) {
  const std::string& location = save.text("path");
  if (is_standard_stream(location)) return location;
  if (const auto file = local_file(location)) return *file;
  throw Error(fmt::format("{} is not a file on this machine, and cannot be written", in_quotes(location)));
}

/// Wraps a writer that takes `stored` into one that takes `sent`.
std::unique_ptr<Writer> adapted(std::unique_ptr<Writer> output, const Format& sent, const Format& stored,
                                const Params& save, const Warn& warn) {
  if (sent == stored) return output;
  if (stored.is_data()) return rounding_to(stored, std::move(output), warn);
  return flattening_onto(background_of(save), stored, std::move(output), [warn, stated = save.has("background")] {
    if (!stated) warn("the format has no alpha, so the image was put on white; --background names another colour");
  });
}

/// What the engine is to deliver: data is rounded and alpha flattened here, since either may call for a warning.
Format format_to_send(const Format& image, Format stored) {
  if (stored.is_data() && is_integer(stored.type) && stored != image) return with_type(stored, SampleType::f32);
  if (!stored.is_data() && image.has_alpha() && !stored.has_alpha()) stored.alpha = Alpha::straight;
  return stored;
}

struct Save {
  static constexpr OpInfo info{.name = "save",
                               .summary = "Writes a file in the format of its extension, and passes its input on.",
                               .opencl = false,
                               .saves = true};
  static constexpr std::span<const Param> params = save_params;

  static Wire expand(Expansion& node) {
    const Params& save = node.params();
    const Wire& image = node.input();
    const auto target = target_of(save), name = output_name(target);
    const auto extension = named_extension(save);
    const auto file = naming(name, [&] { return format_for_saving(extension.empty() ? target.native() : extension); });
    const Format stored = naming(name, [&] { return choose_stored_format(file, image.info(), save); });
    const Format sent = format_to_send(image.format(), stored);

    node.add_writer(image, sent, [=, warn = node.warn(), sandbox = node.sandbox()](std::vector<ImageInfo> levels) {
      naming(name, [&] { check_shape(file, NamePattern{target}, levels); });
      for (auto& level : levels) {
        level.format = stored;
        level.metadata.extra.erase(colour_model_key);
        if (save.boolean("keep-metadata")) {
          update_exif_and_xmp(level, warn_naming(name, warn));
        } else {
          level.metadata.exif = level.metadata.xmp = level.metadata.iptc = nullptr;
          level.metadata.text.clear();
          level.metadata.to_map.reset();
        }
      }
      auto output = open_output(
          file, {.target = target, .levels = std::move(levels), .params = save, .warn = warn, .sandbox = sandbox});
      return adapted(std::move(output), sent, stored, save, warn_naming(name, warn));
    });
    return image;
  }
};

const RegisterOp<Save> save_op;

}  // namespace
}  // namespace kiln::io
