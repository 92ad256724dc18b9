#pragma once

#include "tests/ops/io/format_calls.hpp"
#include "tests/support/testing.hpp"

#include <zlib.h>

#include <algorithm>
#include <bit>
#include <cmath>

// What the tests of NIfTI and NRRD share. They compress with zlib, so that ISA-L is not checked against itself.

namespace kiln::test {

template <class Number>
std::string packed_as(const std::vector<Number>& numbers, std::endian order = std::endian::little) {
  std::string bytes;
  for (const Number& number : numbers) {
    bytes.append(reinterpret_cast<const char*>(&number), sizeof number);
    if (order != std::endian::native) std::reverse(bytes.end() - sizeof number, bytes.end());
  }
  return bytes;
}

inline std::string gzipped(const std::string& bytes) {
  const TemporaryFolder folder;
  gzFile file = gzopen((folder / "packed").c_str(), "wb");
  gzwrite(file, bytes.data(), bytes.size());
  gzclose(file);
  return read_file(folder / "packed");
}

/// Empty if the stream is damaged.
inline std::string gunzipped(const std::string& packed) {
  const TemporaryFolder folder;
  gzFile file = gzopen(folder.write("packed", packed).c_str(), "rb");
  std::string bytes, buffer(1 << 16, '\0');
  for (int count = 0; (count = gzread(file, buffer.data(), buffer.size())) > 0;) bytes.append(buffer, 0, count);
  const bool sound = gzeof(file) != 0 && gzdirect(file) == 0;
  return gzclose(file) == Z_OK && sound ? bytes : "";
}

inline Node volume_in(const std::filesystem::path& file, std::vector<Argument> arguments = {}) {
  arguments.emplace_back("path", file);
  return Graph{}.add("load", arguments);
}

inline std::vector<float> voxels_in(const std::filesystem::path& file, const std::vector<Argument>& arguments = {}) {
  return values(cpu().render(volume_in(file, arguments)));
}

inline ImageInfo header_in(const std::filesystem::path& file) { return cpu().engine().describe(volume_in(file)); }

/// What the reader says of a file when the first of its time points, channels or levels is chosen.
inline FileContents contents_of(const std::filesystem::path& file, const char* choice) {
  return open_reader(file_source(file), {{choice, 0}})->contents();
}

inline double distance_between(const std::array<double, 12>& a, const std::array<double, 12>& b) {
  double sum = 0;
  for (std::size_t i = 0; i < a.size(); ++i) sum += std::abs(a[i] - b[i]);
  return sum;
}

}  // namespace kiln::test
