#pragma once

#include <kiln/engine/colour.hpp>

#include <vector>

namespace kiln {

struct Formula;

/// A per-channel formula with its constants.
struct CurveFormula {
  const Formula* formula = nullptr;
  std::vector<float> constants;
};

/// From encoded values to linear light, and back. Both go on beyond 0 and 1.
CurveFormula decoding(const ToneCurve& curve);
CurveFormula encoding(const ToneCurve& curve);

/// For values that are about to be rounded to 8 bits: it may stop at 1, and is within a thousandth of a level.
CurveFormula encoding_for_bytes(const ToneCurve& curve);

}  // namespace kiln
