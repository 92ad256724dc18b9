#pragma once

#include "formats/integers.hpp"

#include <kiln/engine/format.hpp>
#include <kiln/support/byte_source.hpp>

#include <vector>

namespace kiln::io {

inline constexpr std::string_view npy_signature = "\x93NUMPY";

/// What a .npy file says about its array.
struct NpyHeader {
  /// NumPy's letter: b for booleans, u and i for integers, f for floats.
  char kind = 'f';
  std::size_t item_size = 4;
  /// The byte order is not the machine's.
  bool swapped = false;
  /// The first axis varies fastest, rather than the last.
  bool fortran_order = false;
  std::vector<std::uint64_t> shape;
  std::uint64_t data_offset = 0;

  /// The type that the items are read as. 64-bit integers become f64, and booleans u8.
  SampleType sample_type() const;
  Widened widened() const;
};

/// Throws Error unless the items are real numbers and the file holds them all.
NpyHeader read_npy_header(ByteSource& file);

/// The bytes that precede an array in C order and the machine's byte order.
std::string npy_header_for(SampleType type, const std::vector<std::int64_t>& shape);

}  // namespace kiln::io
