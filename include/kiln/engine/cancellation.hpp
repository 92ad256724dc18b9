#pragma once

#include <kiln/engine/export.hpp>

namespace kiln {

/// Throws Cancelled if the render that this thread works for has been asked to stop.
///
/// The engine calls it between jobs. An op, a reader or a writer calls it within any one step that can take more than
/// a tenth of a second, such as a long preparation. A call costs about as much as reading the clock.
KILN_API void throw_if_cancelled();

}  // namespace kiln
