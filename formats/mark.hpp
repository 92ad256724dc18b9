#pragma once

#include <kiln/engine/image_info.hpp>

#include <string>
#include <string_view>

// The mark is a line of ASCII by which a file that kiln wrote says what its format cannot: that the samples are data
// or colour, and what their full scale is. Each format keeps it wherever it has room for text.

namespace kiln::io {

/// The keyword, attribute or key under which a format stores the mark, where it needs one.
inline constexpr const char* mark_keyword = "kiln";

/// The key of `Metadata::extra` in which a reader hands the mark to `load`, which acts on it.
inline constexpr const char* mark_key = "load:mark";

/// The key by which `load` notes that a file had a mark.
inline constexpr const char* marked_key = "load:marked";

/// The key which says that a file's three channels are one channel of data, repeated. The mark carries it from `save`
/// to `load`.
inline constexpr const char* repeated_channel_key = "load:repeated-channel";

/// The sample that a viewer shows as white, or 0 if the type has none.
double white_sample(SampleType type);

/// Whether the white of the sample type, such as 255, stands for a full scale that is another number.
bool is_stretched(const ImageInfo& image);

/// The mark for an image that is about to be written, such as "kiln: data 1xu8 1 stretched". It has at most 52
/// characters. It is empty if none is needed, given whether the file's reader would take the samples for data.
std::string mark_for(const ImageInfo& image, bool reads_as_data);

/// Whether a comment from a file is a mark.
bool is_mark(std::string_view text);

/// Gives an image the kind and the full scale that its mark states. Other programs copy comments into files that
/// they convert, so a mark counts only for the channels and the type that it was written for, and not beside a colour
/// space that was declared since.
void apply_mark(std::string_view mark, ImageInfo& image);

}  // namespace kiln::io
