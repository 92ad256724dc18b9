#include "formats/volume/nifti_header.hpp"

#include <kiln/engine/error.hpp>
#include <kiln/formats/bytes.hpp>

#include <algorithm>
#include <cstring>

namespace kiln::io {
namespace {

using namespace std::string_view_literals;

/// Of a single file, and of a pair.
constexpr std::array nifti1_magic{"n+1\0"sv, "ni1\0"sv};
constexpr std::array nifti2_magic{"n+2\0\r\n\032\n"sv, "ni2\0\r\n\032\n"sv};

template <class Fields>
bool has_magic(std::span<const std::byte> start, std::string_view magic) {
  return start.size() >= sizeof(Fields) && text_of(start.subspan(offsetof(Fields, magic))).starts_with(magic);
}

template <class Fields>
bool has_either_magic(std::span<const std::byte> start, const std::array<std::string_view, 2>& magic) {
  return has_magic<Fields>(start, magic[0]) || has_magic<Fields>(start, magic[1]);
}

template <class Number>
Number byte_swapped(Number number) {
  swap_bytes(std::as_writable_bytes(std::span{&number, 1}), sizeof number);
  return number;
}

/// The versions name their fields alike, so this serves both ways.
template <class From, class To>
void copy_fields(const From& from, To& to, bool swap) {
  const auto get = [swap](auto field) { return swap ? byte_swapped(field) : field; };
  to.datatype = get(from.datatype);
  to.bitpix = get(from.bitpix);
  for (int i = 0; i < 8; ++i) {
    to.dim[i] = get(from.dim[i]);
    to.pixdim[i] = get(from.pixdim[i]);
  }
  to.xyzt_units = get(from.xyzt_units) & 0x3f;
  to.scl_slope = get(from.scl_slope);
  to.scl_inter = get(from.scl_inter);
  to.intent_code = get(from.intent_code);
  to.intent_p1 = get(from.intent_p1);
  to.intent_p2 = get(from.intent_p2);
  to.intent_p3 = get(from.intent_p3);
  to.cal_min = get(from.cal_min);
  to.cal_max = get(from.cal_max);
  to.dim_info = from.dim_info;
  to.slice_code = get(from.slice_code) & 0x7f;
  to.slice_start = get(from.slice_start);
  to.slice_end = get(from.slice_end);
  to.slice_duration = get(from.slice_duration);
  to.toffset = get(from.toffset);
  to.qform_code = get(from.qform_code);
  to.quatern_b = get(from.quatern_b);
  to.quatern_c = get(from.quatern_c);
  to.quatern_d = get(from.quatern_d);
  to.qoffset_x = get(from.qoffset_x);
  to.qoffset_y = get(from.qoffset_y);
  to.qoffset_z = get(from.qoffset_z);
  to.sform_code = get(from.sform_code);
  for (int i = 0; i < 4; ++i) {
    to.srow_x[i] = get(from.srow_x[i]);
    to.srow_y[i] = get(from.srow_y[i]);
    to.srow_z[i] = get(from.srow_z[i]);
  }
  std::memcpy(to.descrip, from.descrip, sizeof to.descrip);
  std::memcpy(to.aux_file, from.aux_file, sizeof to.aux_file);
  std::memcpy(to.intent_name, from.intent_name, sizeof to.intent_name);
}

template <class Fields>
NiftiHeader decoded(std::span<const std::byte> start, int version, std::string_view pair_magic) {
  Fields fields;
  std::memcpy(&fields, start.data(), sizeof fields);
  const bool swap = fields.sizeof_hdr != sizeof fields;
  if (swap && byte_swapped(fields.sizeof_hdr) != sizeof fields) throw Error("the NIfTI header misstates its own size");

  constexpr auto foreign = std::endian::native == std::endian::little ? std::endian::big : std::endian::little;
  NiftiHeader header{.version = version,
                     .order = swap ? foreign : std::endian::native,
                     .paired = has_magic<Fields>(start, pair_magic)};
  copy_fields(fields, header.fields, swap);

  const auto offset = static_cast<double>(swap ? byte_swapped(fields.vox_offset) : fields.vox_offset);
  const bool possible = offset >= 0 && offset < 0x1p53;
  if (!possible) throw Error("the NIfTI header's vox_offset is not a place in a file");
  // In a single file, the standard takes an offset inside the header to mean its end.
  header.fields.vox_offset =
      std::max<std::int64_t>(static_cast<std::int64_t>(offset), header.paired ? 0 : header.size());
  return header;
}

template <class Fields>
std::string encoded(const NiftiHeader& header, std::string_view magic, std::string_view extensions) {
  Fields fields{};
  copy_fields(header.fields, fields, false);
  fields.sizeof_hdr = sizeof fields;
  fields.vox_offset = header.size() + extensions.size();
  magic.copy(fields.magic, sizeof fields.magic);
  std::string bytes(header.size(), '\0');
  std::memcpy(bytes.data(), &fields, sizeof fields);
  if (!extensions.empty()) bytes[sizeof fields] = 1;
  return bytes.append(extensions);
}

}  // namespace

bool has_nifti_magic(std::span<const std::byte> start) {
  return has_either_magic<nifti_1_header>(start, nifti1_magic) || has_either_magic<nifti_2_header>(start, nifti2_magic);
}

NiftiHeader decode_nifti_header(std::span<const std::byte> start) {
  if (has_either_magic<nifti_2_header>(start, nifti2_magic)) return decoded<nifti_2_header>(start, 2, nifti2_magic[1]);
  if (has_either_magic<nifti_1_header>(start, nifti1_magic)) return decoded<nifti_1_header>(start, 1, nifti1_magic[1]);
  throw Error("the file does not start with a whole NIfTI-1, NIfTI-2 or Analyze header");
}

std::string encode_nifti_header(const NiftiHeader& header, std::string_view extensions) {
  return header.version == 1 ? encoded<nifti_1_header>(header, nifti1_magic[0], extensions)
                             : encoded<nifti_2_header>(header, nifti2_magic[0], extensions);
}

}  // namespace kiln::io
