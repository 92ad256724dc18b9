#pragma once

#include <kiln/engine/image_info.hpp>

#include <array>
#include <cstdint>

namespace kiln::io {

/// A pixel's width over its height, by the resolution if there is one.
KILN_API double pixel_aspect_of(const Metadata& metadata);

/// Takes a shape that a file states, unless no pixel can have it.
KILN_API void set_pixel_aspect(Metadata& metadata, double width_over_height);

/// The smallest whole numbers of such pixels along x and y that span the same length, as nearly as 16 bits allow.
KILN_API std::array<std::uint16_t, 2> densities_of_aspect(double width_over_height);

}  // namespace kiln::io
