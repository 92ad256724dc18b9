#pragma once

#include "graph/plan/step_builder.hpp"

// Data passes through an op that is defined on 0 to 1, or on colour, as shares of its full scale.

namespace kiln {

/// Whether an image is data with a full scale.
bool has_full_scale(const Wire& wire);

/// Data over its full scale, which is then 1.
Wire as_shares(StepBuilder& builder, const Wire& data);

/// One channel of such data as a grey picture. As in files, integers count as encoded, and floats as linear.
Wire as_grey(StepBuilder& builder, const Wire& data);

/// Turns what an op made of `as_shares(original)` or `as_grey(original)` back into data with the original's full
/// scale, clipped as a picture of that type would be. A result that has gained colour or alpha stays a picture.
Wire in_units_of(StepBuilder& builder, const Wire& original, const Wire& result);

}  // namespace kiln
