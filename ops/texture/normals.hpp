#pragma once

// `normal-map` makes a picture, as GEGL's does, so that any op for colour can follow it. But the picture's encoded
// values are the components of vectors, and no light. It carries a note of that, for the ops that shrink it and for
// textures.

#include <kiln/engine/op.hpp>

#include <functional>

namespace kiln::texture {

/// What a component of 0 is stored as. A half lies midway between two integers. A little more stays 128 through the
/// rounding errors of later ops.
inline constexpr float zero_component = 0.5f + 0x1p-19f;

/// The same picture, with the note.
Wire noted_as_normals(const Wire& picture);

/// Whether the image has the note, and is still a picture with three colours.
bool is_picture_of_normals(const Wire& image);

/// The format in which to average an image's pixels: linear light that is weighted by alpha, or normals as they are
/// stored.
Format averaging_format(const Wire& image);

/// Applies a filter that would work in linear light to the encoded values of a picture of normals.
Wire filtered_as_numbers(Expansion& node, const Wire& picture, const std::function<Wire(const Wire&)>& filter);

/// Makes the normals flat where a computed picture is transparent, so that what a mask hid reaches neither a smaller
/// level nor a file. `light` is that of their numbers.
Wire without_hidden_normals(Expansion& node, const Wire& picture, Light light);

/// The encoded values of a picture of normals and of its smaller levels, as data that is to be saved in this type. No
/// texture format puts sRGB's curve on that, or takes one off.
Wire normals_as_data(Expansion& node, const Wire& picture, SampleType type);

}  // namespace kiln::texture
