#pragma once

#include <kiln/engine/params.hpp>

// Parameters that several formats have. A format lists those that it honours in its `load_params` or `save_params`.

namespace kiln::io {

inline constexpr Param quality_param{.name = "quality",
                                     .type = ParamType::integer,
                                     .initial = 90,
                                     .min = 1,
                                     .max = 100,
                                     .example = 75,
                                     .doc = "Of lossy compression: higher is more faithful, and larger or slower.",
                                     .advisory = true};

inline constexpr Param effort_param{
    .name = "effort",
    .type = ParamType::integer,
    .min = 1,
    .max = 9,
    .example = 2,
    .doc = "For AVIF and JPEG XL: how hard the encoder works. Higher is slower, and makes a smaller file.",
    .advisory = true};

/// For a format that has these methods, and takes `initial` unless it is told otherwise.
constexpr Param compression_param(std::string_view choices, const char* initial) {
  return {.name = "compression",
          .type = ParamType::choice,
          .initial = initial,
          .choices = choices,
          .example = "deflate",
          .doc =
              "How a TIFF file is compressed. NRRD takes deflate; OpenEXR deflate (its default), packbits or piz; "
              "KTX2 and DDS bc1 to bc7."};
}

/// The `save_params` of a format that never compresses, and has no other parameter.
inline constexpr Param uncompressed_params[]{compression_param("none", "none")};

inline constexpr Param axes_param{
    .name = "axes",
    .type = ParamType::choice,
    .choices = "yx yxc zyx zyxc",
    .example = "zyx",
    .doc = "What the axes of a NumPy array mean. By default a last axis of up to 4 holds channels.",
    .advisory = true};

inline constexpr Param data_folder_param{
    .name = "data-folder",
    .type = ParamType::path,
    .example = "../raw",
    .doc = "A further folder in which the data files that a header names may lie, besides the header's own.",
    .advisory = true};

/// For a format that decodes a smaller picture more quickly. A `resize` that follows `load` sets it by itself.
inline constexpr Param shrink_param{
    .name = "shrink",
    .type = ParamType::choice,
    .initial = "1",
    .choices = "1 2 4 8",
    .example = "4",
    .doc = "For a JPEG or a raw photo: divides its size as it is decoded. A following resize does this by itself."};

/// For a format whose files may hold smaller copies of their picture. A `resize` that follows `load` sets it by itself.
inline constexpr Param thumbnail_param{
    .name = "embedded-thumbnail",
    .type = ParamType::integer,
    .min = 1,
    .unit = "pixels",
    .example = 256,
    .doc = "For HEIC: reads the smallest thumbnail with a side this long, if the file has one like its picture.",
    .advisory = true};

/// The `load_params` of a format with a `load_op`, unless it lists others.
inline constexpr Param drawing_params[]{
    {.name = "width",
     .type = ParamType::integer,
     .min = 1,
     .unit = "pixels",
     .example = 512,
     .doc = "For a drawing: the width to paint it at."},
    {.name = "height",
     .type = ParamType::integer,
     .min = 1,
     .unit = "pixels",
     .example = 512,
     .doc = "For a drawing: the height to paint it at."},
};

}  // namespace kiln::io
