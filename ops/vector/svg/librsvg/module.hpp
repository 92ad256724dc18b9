#pragma once

#include <kiln/engine/module.hpp>

// The module is a file format whose reader paints a drawing. It gives librsvg no address for the drawing, and librsvg
// then follows no reference but a `data:` URI. So the drawing must hold all that it needs: see embedding.hpp.

namespace kiln::svg {

/// What the module is asked to paint. Without a `size` it paints nothing, and its bounds are those of the paint on a
/// page of the natural size. The reader's pixels are premultiplied sRGB.
inline constexpr Param librsvg_params[]{
    {.name = "page", .type = ParamType::numbers, .doc = "The natural width and height."},
    {.name = "root-transform", .type = ParamType::numbers, .doc = "For the root. Left out, the root has its own."},
    {.name = "size", .type = ParamType::numbers, .doc = "The width and height of the result."},
    {.name = "scale", .type = ParamType::numbers, .doc = "From the page to the result, along each axis."},
    {.name = "offset", .type = ParamType::numbers, .doc = "Where the page's corner lies in the result."},
    {.name = "patterned", .type = ParamType::boolean, .doc = "Whether it paints with a pattern."},
    {.name = "filtered", .type = ParamType::boolean, .doc = "Whether it may have filters."},
    {.name = "filter-reach", .doc = "How far filters look, in the page's units. Left out, they may look anywhere."},
    {.name = "largest-font", .doc = "The size of its largest letters, in the page's units."},
    {.name = "bytes", .doc = "Roughly the memory that librsvg takes to hold the drawing."},
};

/// Throws Error, naming the package, if the module is missing.
inline const FileFormat& librsvg() { return format_in({.name = "svg", .package = "librsvg2-dev"}, "librsvg"); }

}  // namespace kiln::svg
