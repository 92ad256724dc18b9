#pragma once

#include <kiln/engine/image_info.hpp>

#include <string>
#include <string_view>
#include <vector>

// How `Metadata::text` gets into and out of files.

namespace kiln::io {

/// The keyword of a note that has no other.
inline constexpr std::string_view comment_keyword = "Comment";

/// Text from a file as UTF-8 without zero bytes. What is not valid UTF-8 is taken for Latin-1.
KILN_API std::string as_utf8(std::string_view bytes);

/// Adds text from a file to the notes, unless it is empty. A mark is handed to `load` instead.
KILN_API void add_note(Metadata& metadata, std::string_view keyword, std::string_view bytes);

/// Adds a line of a header's comments. Lines that follow one another make one note.
KILN_API void add_comment_line(Metadata& metadata, std::string_view bytes);

/// A note for a place that has no keywords, as "Title: Dawn". It is never taken for a mark.
KILN_API std::string as_comment(std::string_view keyword, std::string_view text);

/// Text in pieces of at most `longest` bytes, cut between characters.
KILN_API std::vector<std::string_view> pieces_of(std::string_view text, std::size_t longest);

/// The image's notes and then its mark, if any, as lines that each start with # and end with a line feed.
KILN_API std::string comment_lines(const Metadata& metadata, std::string_view mark);

}  // namespace kiln::io
