#pragma once

#include "tests/ops/io/files.hpp"
#include "tests/ops/io/format_calls.hpp"

namespace kiln::test {

using Notes = std::vector<std::pair<std::string, std::string>>;

inline Metadata metadata_in(const std::filesystem::path& file, const std::vector<Argument>& arguments = {}) {
  return cpu().engine().describe(load_node(file, arguments)).metadata;
}

/// What the file's reader says that it leaves out.
inline FileContents contents_in(const std::filesystem::path& file) {
  return open_reader(file_source(file))->contents();
}

/// The warnings of a copy to a file that holds any picture.
inline std::string load_warnings(const std::filesystem::path& file, const std::vector<Argument>& arguments = {}) {
  const TemporaryFolder folder;
  return save_node(load_node(file, arguments), folder / "copy.tif");
}

inline std::string jpeg_marker(int kind, const std::string& contents) {
  return big_endian(0xff00 | kind, 2) + big_endian(contents.size() + 2, 2) + contents;
}

/// A field of a big-endian TIFF directory, as EXIF and MPO have them.
inline std::string tiff_field(int tag, int type, int count, const std::string& value) {
  return big_endian(tag, 2) + big_endian(type, 2) + big_endian(count, 4) + value;
}

}  // namespace kiln::test
