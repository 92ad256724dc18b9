#pragma once

#include <kiln/engine/image_info.hpp>

#include <string>
#include <string_view>

// The mark is a line of ASCII by which a file that kiln wrote says what its format cannot: that the samples are data
// or colour, and what their full scale is. Each format keeps it wherever it has room for text, and its reader
// hands it to `load` in `FileDetails::mark`.

namespace kiln::io {

/// The keyword, attribute or key under which a format stores the mark, where it needs one.
inline constexpr const char* mark_keyword = "kiln";

/// The sample that a viewer shows as white, or 0 if the type has none.
KILN_API double white_sample(SampleType type);

/// Whether the white of the sample type, such as 255, stands for a full scale that is another number.
KILN_API bool is_stretched(const ImageInfo& image);

/// The mark for an image that is about to be written, such as "kiln: data 1xu8 1 stretched". It has at most 52
/// characters. It is empty if none is needed, given whether the file's reader would take the samples for data.
KILN_API std::string mark_for(const ImageInfo& image, bool reads_as_data);

/// Whether a comment from a file is a mark.
KILN_API bool is_mark(std::string_view text);

/// Gives an image the kind and the full scale that its mark states. Other programs copy comments into files that
/// they convert, so a mark counts only for the channels and the type that it was written for, and not beside a colour
/// space that was declared since.
KILN_API void apply_mark(std::string_view mark, ImageInfo& image);

}  // namespace kiln::io
