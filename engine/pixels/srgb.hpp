#pragma once

#include <kiln/engine/formula.hpp>

// Quick forms of sRGB's curve, whose powers are almost polynomials in a root up to two stops above white.

namespace kiln {

/// A general formula for the curve, with CPU code that is within 5e-7, relative above 1, and keeps 1 exact.
Formula with_srgb_decoding(Formula general);
Formula with_srgb_encoding(Formula general);

/// It stops at 1, and is within 2.2e-6.
const Formula& srgb_encoding_for_bytes();

}  // namespace kiln
