// GEGL has an op for each format, with parameters and defaults of its own. These are `save` and `load` underneath.
// The loaders that behave just as `load` does are its aliases.

#include "formats/exr/params.hpp"
#include "formats/jpeg/params.hpp"
#include "ops/io/save.hpp"
#include "ops/io/source.hpp"

#include <fmt/format.h>
#include <kiln/engine/op.hpp>
#include <kiln/engine/registry.hpp>
#include <kiln/formats/params.hpp>

namespace kiln::io {
namespace {

constexpr Param switch_param(std::string_view name, bool initial, std::string_view doc) {
  return {.name = name,
          .type = ParamType::boolean,
          .initial = initial ? "true" : "false",
          .example = initial ? "false" : "true",
          .doc = doc};
}

constexpr Param gegl_bitdepth_param{.name = "bitdepth",
                                    .type = ParamType::choice,
                                    .initial = "16",
                                    .choices = "8 16",
                                    .example = "8",
                                    .doc = "Bits per sample."};

constexpr OpInfo saver(std::string_view name, std::string_view summary) {
  return {.name = name, .summary = summary, .opencl = false, .saves = true, .absorbs = true};
}

/// Saves `image` in a format, with those of the node's parameters that `save` has too, and then with `settings`.
Wire save_as(std::string_view format, Expansion& node, const Wire& image, const std::vector<Setting>& settings = {}) {
  const Params& own = node.params();
  const std::span<const Param> of_save = find_op("save").params;
  Params save{of_save};
  for (const Param& param : own.declared()) {
    const auto shared = std::ranges::find(of_save, param.name, &Param::name);
    // Each saver turns its own `bitdepth` into a type.
    if (param.name == gegl_bitdepth_param.name) continue;
    if (shared == of_save.end() || shared->type != param.type || !own.has(param.name)) continue;
    if (own.is_set(param.name) || !save.has(param.name) || own.spelled(param.name) != save.spelled(param.name)) {
      save.set(param.name, own.spelled(param.name));
    }
  }
  const TypeMeaning meaning = save.has("type") ? TypeMeaning::keep_numbers : TypeMeaning::map_full_scale;
  for (const Setting& setting : settings) save.set(setting.name, setting.value);
  save.set("format", format);
  add_save(node, image, save, meaning);
  return node.input();
}

struct PngSave {
  static constexpr OpInfo info = saver("png-save", "Writes a PNG file.");
  static constexpr Param params[]{
      output_param("out.png"),
      gegl_bitdepth_param,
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
    return save_as("png", node, node.input(), {{"type", "u" + node.params().text("bitdepth")}});
  }
};

struct JpegSave {
  static constexpr OpInfo info = saver("jpg-save", "Writes a JPEG file.");
  static constexpr Param params[]{
      output_param("out.jpg"),
      quality_param,
      smoothing_param,
      switch_param("optimize", true, optimize_param.doc),
      switch_param("progressive", true, progressive_param.doc),
      switch_param("grayscale", false, "Writes only the luminance."),
      background_param,
      keep_metadata_param,
      strip_param,
  };

  static Wire expand(Expansion& node) {
    const Wire& image = node.input();
    if (!node.params().boolean("grayscale") || image.format().is_data()) return save_as("jpg", node, image);
    Format grey = image.format().working(Light::linear, Alpha::straight);
    grey.colours = 1;
    return save_as("jpg", node, node.add_copy(image, grey, image.bounds()));
  }
};

struct PpmSave {
  static constexpr OpInfo info = saver("ppm-save", "Writes a PPM file.");
  static constexpr Param params[]{output_param("out.ppm"),
                                  switch_param("rawformat", true, "Writes bytes rather than text."),
                                  gegl_bitdepth_param, background_param};

  static Wire expand(Expansion& node) {
    const Params& own = node.params();
    return save_as("ppm", node, node.input(),
                   {{"type", "u" + own.text("bitdepth")}, {"ascii", !own.boolean("rawformat")}});
  }
};

struct TiffSave {
  static constexpr OpInfo info = saver("tiff-save", "Writes a TIFF file.");
  static constexpr Param params[]{
      output_param("out.tif"),
      {.name = "bitdepth",
       .type = ParamType::choice,
       .initial = "-1",
       .choices = "-1 8 16 32 64",
       .example = "16",
       .doc = "Bits per sample; -1 follows the input."},
      {.name = "fp",
       .type = ParamType::integer,
       .initial = -1,
       .min = -1,
       .max = 1,
       .example = 1,
       .doc = "1 for floats and 0 for integers; -1 follows the input."},
      keep_metadata_param,
      strip_param,
  };

  static Wire expand(Expansion& node) {
    const auto fp = node.params().integer("fp");
    int bits = std::stoi(node.params().text("bitdepth"));
    if (bits == -1 && fp == -1) return save_as("tif", node, node.input());

    const SampleType before = node.input().metadata().file_type;
    const bool floats = fp == -1 ? bits == 64 || (bits > 8 && !is_integer(before)) : fp == 1;
    if (bits == -1) bits = floats == is_integer(before) ? (floats ? 32 : 16) : static_cast<int>(8 * size_of(before));
    if (bits == (floats ? 8 : 64)) {
      throw Error(fmt::format("kiln writes no {}-bit {}", bits, floats ? "floats" : "integers"));
    }
    return save_as("tif", node, node.input(), {{"type", fmt::format("{}{}", floats ? 'f' : 'u', bits)}});
  }
};

struct ExrSave {
  static constexpr OpInfo info = saver("exr-save", "Writes an OpenEXR file of 32-bit floats.");
  static constexpr Param params[]{output_param("out.exr"), tile_param, strip_param};
  static Wire expand(Expansion& node) { return save_as("exr", node, node.input(), {{"type", "f32"}}); }
};

struct WebpSave {
  static constexpr OpInfo info = saver("webp-save", "Writes a WebP file.");
  static constexpr Param params[]{output_param("out.webp"), quality_param, lossless_param, keep_metadata_param,
                                  strip_param};
  static Wire expand(Expansion& node) { return save_as("webp", node, node.input()); }
};

struct RgbeSave {
  static constexpr OpInfo info = saver("rgbe-save", "Writes a Radiance HDR file.");
  static constexpr Param params[]{output_param("out.hdr"), background_param};
  static Wire expand(Expansion& node) { return save_as("hdr", node, node.input()); }
};

struct NpySave {
  static constexpr OpInfo info = saver("npy-save", "Writes a NumPy array.");
  static constexpr Param params[]{output_param("out.npy"), type_param};
  static Wire expand(Expansion& node) { return save_as("npy", node, node.input()); }
};

struct JpegLoad {
  static constexpr OpInfo info{.name = "jpg-load",
                               .summary = "Reads a JPEG file as it is stored, without turning it upright.",
                               .input = Pad::absent,
                               .opencl = false};
  static constexpr Param params[]{{.name = "path", .type = ParamType::path, .example = "photo.jpg", .doc = "The file."},
                                  uri_param};

  static Wire expand(Expansion& node) {
    auto settings = source_settings(node.params());
    settings.push_back({"orient", false});
    return node.add("load", {}, settings);
  }
};

struct TiffLoad {
  static constexpr OpInfo info{.name = "tiff-load",
                               .summary = "Reads one page of a TIFF file, as colour.",
                               .input = Pad::absent,
                               .opencl = false};
  static constexpr Param params[]{
      {.name = "path", .type = ParamType::path, .example = "scan.tif", .doc = "The file."},
      uri_param,
      {.name = "directory",
       .type = ParamType::integer,
       .initial = 1,
       .min = 1,
       .example = 2,
       .doc = "The page, from 1."},
  };

  static Wire expand(Expansion& node) {
    auto settings = source_settings(node.params());
    settings.push_back({"page", node.params().integer("directory") - 1});
    settings.push_back({"data", false});
    return node.add("load", {}, settings);
  }
};

struct GifLoad {
  static constexpr OpInfo info{
      .name = "gif-load", .summary = "Reads one frame of a GIF file.", .input = Pad::absent, .opencl = false};
  static constexpr Param params[]{
      {.name = "path", .type = ParamType::path, .example = "spinner.gif", .doc = "The file."},
      uri_param,
      {.name = "frame", .type = ParamType::integer, .initial = 0, .min = 0, .example = 1, .doc = "The frame, from 0."},
      {.name = "frames",
       .type = ParamType::integer,
       .initial = 0,
       .example = 12,
       .doc = "Accepted for GEGL's graphs, and ignored: GEGL reports the number of frames in it."},
      {.name = "frame-delay",
       .type = ParamType::integer,
       .initial = 100,
       .unit = "ms",
       .example = 40,
       .doc = "Accepted for GEGL's graphs, and ignored: GEGL reports the frame's delay in it."},
  };

  static Wire expand(Expansion& node) {
    auto settings = source_settings(node.params());
    settings.push_back({"page", node.params().integer("frame")});
    return node.add("load", {}, settings);
  }
};

const RegisterOp<PngSave> png_save_op;
const RegisterOp<JpegSave> jpeg_save_op;
const RegisterOp<PpmSave> ppm_save_op;
const RegisterOp<TiffSave> tiff_save_op;
const RegisterOp<ExrSave> exr_save_op;
const RegisterOp<WebpSave> webp_save_op;
const RegisterOp<RgbeSave> rgbe_save_op;
const RegisterOp<NpySave> npy_save_op;
const RegisterOp<JpegLoad> jpeg_load_op;
const RegisterOp<TiffLoad> tiff_load_op;
const RegisterOp<GifLoad> gif_load_op;

}  // namespace
}  // namespace kiln::io
