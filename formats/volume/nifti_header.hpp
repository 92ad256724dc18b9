#pragma once

#include <nifti/nifti1.h>
#include <nifti/nifti2.h>

#include <bit>
#include <cstddef>
#include <span>
#include <string>
#include <string_view>

namespace kiln::io {

/// A header of either version. The fields are the second version's, which are wider, in the machine's byte order.
struct NiftiHeader {
  nifti_2_header fields{};
  int version = 1;
  std::endian order = std::endian::native;
  /// Whether the voxels are in an .img file beside this .hdr file.
  bool paired = false;

  /// After the fields comes a flag that says whether extensions follow.
  static constexpr std::size_t flag_bytes = 4;
  /// The bytes of the fields and the flag.
  std::size_t size() const { return (version == 1 ? sizeof(nifti_1_header) : sizeof(nifti_2_header)) + flag_bytes; }
};

/// Whether a file that starts with these bytes, once decompressed, has a NIfTI header.
bool has_nifti_magic(std::span<const std::byte> start);

/// Throws Error when the bytes do not start with a whole header.
NiftiHeader decode_nifti_header(std::span<const std::byte> start);

/// All that comes before the voxels in a single file in the machine's byte order.
std::string encode_nifti_header(const NiftiHeader& header, std::string_view extensions);

}  // namespace kiln::io
