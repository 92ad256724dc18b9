#pragma once

#include <kiln/engine/area_op.hpp>

namespace kiln::resample {

/// Fills one slice `to` from its footprint in the level above, which has the bounds `larger`.
/// When `from` has several slices, they are the ones that `to` covers.
void halve_slice(const ConstFloats& from, const Region& larger, const Floats& to, Job& job);

}  // namespace kiln::resample
