#pragma once

namespace kiln::io {

/// Keeps libjxl from printing on standard error, for the rest of the process. Any thread may call it, any number of
/// times.
void silence_libjxl();

}  // namespace kiln::io
