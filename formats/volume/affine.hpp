#pragma once

#include <kiln/engine/image_info.hpp>

#include <array>
#include <optional>

namespace kiln::io {

/// Three rows of four, as `Metadata::to_world`.
using Affine = std::array<double, 12>;
using Vector3 = std::array<double, 3>;

/// The map that applies `inner` and then `outer`.
Affine compose(const Affine& outer, const Affine& inner);

/// Empty when the map flattens space, or is not finite.
std::optional<Affine> inverse(const Affine& map);

/// The map that stretches each axis.
Affine scaling(const Vector3& factors);

/// How far a step along each axis goes.
Vector3 step_lengths(const Affine& map);

/// Gives each axis that has no length a step of 1 at right angles to the others, so that the map can be inverted.
Affine with_missing_axes(Affine map);

/// From the indices of a saved file, which start at 0 wherever the image's corner is, to the world.
/// An image without an orientation has its axes along the world's.
Affine file_to_world(const ImageInfo& image);

/// The turn of a map whose axes are at right angles, as NIfTI's qform has it.
struct Rotation {
  /// The imaginary parts of a unit quaternion whose real part is not negative.
  Vector3 quaternion{};
  /// Whether z is reversed before turning.
  bool mirrored = false;
};

/// Empty when the map shears.
std::optional<Rotation> rotation_of(const Affine& map);

Affine affine_of(const Rotation& rotation, const Vector3& steps, const Vector3& origin);

}  // namespace kiln::io
