#pragma once

namespace kiln::io {

/// The key of `Metadata::extra` under which a reader may name its file's compression, as "BC7". `kiln info` shows it.
inline constexpr const char* compression_key = "file:compression";

}  // namespace kiln::io
