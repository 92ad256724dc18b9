#pragma once

#include "ops/io/storage.hpp"

#include <kiln/engine/op.hpp>
#include <kiln/formats/params.hpp>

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
inline constexpr Param lossless_param{
    .name = "lossless",
    .type = ParamType::boolean,
    .example = "true",
    .doc = "Demands exact samples. WebP, AVIF and JPEG XL have them at quality 100, and by default for data."};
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

/// The registry adds those that only one format has.
inline constexpr Param save_params[]{
    output_param("out.png"),
    {.name = "format",
     .type = ParamType::text,
     .example = "jpg",
     .doc = "The format, as its extension. By default the file's name tells, and standard output gets PNG."},
    type_param,
    quality_param,
    lossless_param,
    compression_param("none deflate lzw zstd packbits jpeg group4 piz", "none"),
    background_param,
    keep_metadata_param,
    strip_param,
};

/// Adds a writer for an image. `given` has the parameters of the registered op `save`.
void add_save(Expansion& node, const Wire& input, const Params& given, TypeMeaning meaning);

}  // namespace kiln::io
