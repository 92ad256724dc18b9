#pragma once

#include "graph/plan/step_builder.hpp"

// Some ops are defined only on values from 0 to 1, or only on colour. Data is divided by its full scale on the way into
// such an op, and multiplied by it on the way out.

namespace kiln {

/// Whether an image is data with a full scale.
bool has_full_scale(const Wire& wire);

/// The data divided by its full scale. The full scale of the result is 1.
Wire normalised(StepBuilder& builder, const Wire& data);

/// Single-channel data, normalised, as a grey picture. As in files, integers count as encoded, and floats as linear.
Wire as_grey(StepBuilder& builder, const Wire& data);

/// Turns what an op made of `normalised(original)` or `as_grey(original)` back into data with the original's full
/// scale, clipped as a picture of that type would be. A result that has gained colour or alpha stays a picture.
Wire in_units_of(StepBuilder& builder, const Wire& original, const Wire& result);

}  // namespace kiln
