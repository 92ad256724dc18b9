#pragma once

#include <kiln/engine/formula.hpp>

// Fast forms of sRGB's curve. Up to two stops above white, its powers are very close to polynomials in a root of the
// value.

namespace kiln {

/// These take a general formula for the curve, and replace its CPU code with the fast form. That is within 5e-7,
/// relative above 1, and keeps 1 exact.
Formula with_srgb_decoding(Formula general);
Formula with_srgb_encoding(Formula general);

/// A faster encoding for values that will be rounded to 8 bits. It stops at 1, and is within 2.2e-6. On the
/// CPU it rounds them already.
const Formula& srgb_encoding_for_bytes();

}  // namespace kiln
