#pragma once

#include "ops/io/storage.hpp"

#include <kiln/engine/op.hpp>

// The parameters and the work of `save`, which the savers of single formats share.

namespace kiln::io {

constexpr Param output_param(const char* example) {
  return {
      .name = "path",
      .type = ParamType::path,
      .required = true,
      .example = example,
      .doc = "The file, or - for standard output. With {level} or {z} in its name, each level or slice gets a file."};
}

inline constexpr Param type_param{
    .name = "type",
    .type = ParamType::choice,
    .choices = "u8 i8 u16 i16 u32 i32 f16 f32 f64",
    .example = "u16",
    .doc = "The sample type, in which data keeps its numbers. By default it is the input's, or f32 for computed data."};
inline constexpr Param quality_param{.name = "quality",
                                     .type = ParamType::integer,
                                     .initial = 90,
                                     .min = 1,
                                     .max = 100,
                                     .example = 75,
                                     .doc = "Of lossy compression: higher is more faithful and larger."};
inline constexpr Param lossless_param{
    .name = "lossless",
    .type = ParamType::boolean,
    .example = "true",
    .doc = "Demands exact samples. By default WebP has them at quality 100, or from a lossless WebP with no quality."};
inline constexpr Param background_param{.name = "background",
                                        .type = ParamType::colour,
                                        .example = "black",
                                        .doc = "What shows through in a format without alpha; by default white."};
inline constexpr Param keep_metadata_param{.name = "keep-metadata",
                                           .type = ParamType::boolean,
                                           .initial = "false",
                                           .example = "true",
                                           .doc =
                                               "Writes the input's EXIF, XMP, IPTC, text and GeoTIFF tags. Unless set, "
                                               "only a file that is saved over keeps them."};
inline constexpr Param strip_param{
    .name = "strip",
    .type = ParamType::boolean,
    .initial = "false",
    .example = "true",
    .doc = "Converts to sRGB and writes no profile, nor the metadata of a file that is saved over."};
inline constexpr Param smoothing_param{.name = "smoothing",
                                       .type = ParamType::integer,
                                       .initial = 0,
                                       .min = 0,
                                       .max = 100,
                                       .example = 30,
                                       .doc = "How much JPEG's encoder smooths away dithering."};
inline constexpr Param tile_param{.name = "tile",
                                  .type = ParamType::integer,
                                  .initial = 0,
                                  .min = 0,
                                  .max = 2048,
                                  .unit = "pixels",
                                  .example = 64,
                                  .doc = "The side of an OpenEXR file's tiles; 0 writes scanlines."};

inline constexpr std::string_view optimize_doc = "Fits JPEG's codes to the image, which is then held in memory.",
                                  progressive_doc = "Writes a progressive JPEG, which is held in memory.";

inline constexpr Param save_params[]{
    output_param("out.png"),
    {.name = "format",
     .type = ParamType::text,
     .example = "jpg",
     .doc = "The format, as its extension. By default the file's name tells, and standard output gets PNG."},
    type_param,
    quality_param,
    lossless_param,
    {.name = "compression",
     .type = ParamType::choice,
     .initial = "none",
     .choices = "none deflate lzw zstd packbits jpeg piz",
     .example = "deflate",
     .doc = "How a TIFF file is compressed. NRRD takes deflate; OpenEXR deflate (its default), packbits or piz."},
    background_param,
    keep_metadata_param,
    strip_param,
    {.name = "progressive", .type = ParamType::boolean, .initial = "false", .example = "true", .doc = progressive_doc},
    {.name = "optimize", .type = ParamType::boolean, .initial = "false", .example = "true", .doc = optimize_doc},
    smoothing_param,
    tile_param,
    {.name = "ascii",
     .type = ParamType::boolean,
     .initial = "false",
     .example = "true",
     .doc = "Writes the samples of PBM, PGM and PPM as text."},
};

/// Adds a writer for an image. `save` has the parameters above.
void add_save(Expansion& node, const Wire& input, const Params& save, TypeMeaning meaning);

}  // namespace kiln::io
