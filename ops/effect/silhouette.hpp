#pragma once

#include <kiln/engine/op.hpp>

// Shadows, glows and outlines are made from a picture's silhouette. That is its alpha alone, as one channel of data,
// which is a quarter of the work.

namespace kiln::effect {

/// The `choices` of a parameter that picks the shape by which a silhouette grows.
inline constexpr const char* grow_shapes = "square circle diamond";

Wire silhouette_of(Expansion& node, const Wire& picture);

/// Dilated by one of `grow_shapes`, in bounds that grow too. A negative radius erodes, and keeps the bounds.
Wire grown(Expansion& node, const Wire& silhouette, double radius, std::string_view shape);

/// Blurred in bounds that grow, and then moved.
Wire softened_and_moved(Expansion& node, const Wire& silhouette, double std_dev, double x, double y);

/// A picture in one colour, whose alpha is the colour's times the silhouette's times `opacity`, up to 1. It has the
/// space and the metadata of `model`.
Wire painted(Expansion& node, const Wire& silhouette, const Colour& colour, double opacity, const Wire& model);

}  // namespace kiln::effect
