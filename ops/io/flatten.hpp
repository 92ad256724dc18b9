#pragma once

#include <kiln/engine/error.hpp>
#include <kiln/engine/stream.hpp>

#include <memory>

namespace kiln::io {

/// Takes pixels with straight alpha, and passes them on in the format `opaque` (u8, u16 or f32), laid over a colour.
/// Encoded values are blended as they are, so that the file looks as the translucent image does in a browser.
/// `when_translucent` is called at the end if any of the background shows.
std::unique_ptr<Writer> flattening_onto(const Colour& background, const Format& opaque, std::unique_ptr<Writer> writer,
                                        std::function<void()> when_translucent);

}  // namespace kiln::io
