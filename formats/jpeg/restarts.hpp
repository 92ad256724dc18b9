#pragma once

#include "formats/jpeg/decoder.hpp"

#include <optional>

namespace kiln::io {

/// The rows of a picture at which decoding can begin, because a restart interval begins there. They are evenly spaced.
class JpegEntries {
public:
  /// The rest of a picture from one of those rows on, as a JPEG file of its own.
  struct Rest {
    std::shared_ptr<ByteSource> file;
    /// The number of its first restart marker, which a true file would have as 0.
    int first_restart = 0;
  };

  /// How many rows apart they are in a picture whose header has been read. Nothing if it has only the first.
  static std::optional<std::int64_t> spacing_in(JpegDecoder& jpeg);

  /// Searches a picture that has such a spacing and begins at the offset `start`. It finds nothing if a marker is
  /// missing or out of order, and leaves it to a decoder to say what is wrong.
  static std::optional<JpegEntries> find(std::shared_ptr<ByteSource> file, std::uint64_t start, JpegDecoder& jpeg);

  /// Entry 0 is the first row.
  Rest rest_from(std::int64_t entry) const;

private:
  bool copy_header(std::uint64_t start, std::uint64_t end);
  bool find_offsets(std::uint64_t first_code, std::int64_t entries);

  std::shared_ptr<ByteSource> file_;
  std::int64_t height_ = 0, rows_apart_ = 0, intervals_apart_ = 0;
  /// The picture's header without its metadata, and the place in it that holds the height.
  std::vector<std::byte> header_;
  std::size_t height_field_ = 0;
  /// Where the codes of each entry begin in the file.
  std::vector<std::uint64_t> offsets_;
};

}  // namespace kiln::io
