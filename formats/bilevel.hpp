#pragma once

#include <kiln/engine/params.hpp>

#include <cstddef>
#include <span>
#include <vector>

// For formats that can store black and white in one bit. If `is_bilevel`, `save` sends them one channel of bytes that
// are all 0 or 255, and a mark speaks of those bytes.

namespace kiln::io {

/// The key of `Metadata::extra` that marks an image which was stored so. Its value is the `compression` of an untouched
/// copy, or empty for the default.
inline constexpr const char* stored_bilevel_key = "bilevel";

inline constexpr Param bitdepth_param{
    .name = "bitdepth",
    .type = ParamType::choice,
    .choices = "1 8 16",
    .example = "1",
    .doc = "For PNG and TIFF: the bits of a sample. 1 is black and white, cut at mid-grey."};

inline bool is_bilevel(const Params& save) { return save.has("bitdepth") && save.text("bitdepth") == "1"; }

/// Appends the lowest 1, 2, 4 or 8 bits of each sample, from the highest bit of a byte on, and fills up the last byte.
void pack_row(std::span<const std::byte> samples, int bits, std::vector<std::byte>& packed);

}  // namespace kiln::io
