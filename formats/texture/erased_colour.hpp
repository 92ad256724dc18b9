#pragma once

// `save` erases the colour of transparent pixels on the host, so that what a mask hid is not in the file. That is too
// late for a picture that first becomes blocks or data, so those steps erase it themselves.

#include <kiln/engine/op.hpp>

#include <array>

namespace kiln::io {

/// Gives the colour `blank` to each pixel whose alpha would be zero in `type`. The result is floats in `light`, with
/// straight alpha.
Wire with_hidden_colour_erased(Expansion& node, const Wire& picture, Light light, SampleType type,
                               const std::array<float, 3>& blank = {});

}  // namespace kiln::io
