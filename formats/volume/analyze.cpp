#include "formats/volume/analyze.hpp"

#include <kiln/formats/bytes.hpp>

#include <algorithm>
#include <cmath>
#include <cstring>

namespace kiln::io {
namespace {

/// Where SPM keeps the voxel at the origin, counted from 1, as three 16-bit numbers.
constexpr std::size_t spm_origin_offset = 253;

template <class Number>
Number analyze_field(std::span<const std::byte> header, std::size_t offset, std::endian order) {
  Number number{};
  std::memcpy(&number, &header[offset], sizeof number);
  if (order != std::endian::native) swap_bytes(std::as_writable_bytes(std::span{&number, 1}), sizeof number);
  return number;
}

/// Without SPM's slope, the range of the samples maps onto the calibrated range, if both are given.
void set_calibration(nifti_2_header& fields, double least, double greatest) {
  const double slope = (fields.cal_max - fields.cal_min) / (greatest - least);
  if (std::isnormal(fields.scl_slope) || !std::isnormal(slope)) return;
  fields.scl_slope = slope;
  fields.scl_inter = fields.cal_min - slope * least;
}

/// Analyze states no place in the world, unless SPM has added an origin. Its x then runs to the left.
void set_origin(nifti_2_header& fields, const std::array<std::int16_t, 3>& origin) {
  if (origin == std::array<std::int16_t, 3>{}) return;
  for (int axis = 0; axis < 3; ++axis) {
    if (origin[axis] <= -fields.dim[axis + 1] || origin[axis] >= 2 * fields.dim[axis + 1]) return;
  }
  const auto step = [&](int axis) { return fields.pixdim[axis + 1] == 0 ? 1 : std::abs(fields.pixdim[axis + 1]); };
  fields.sform_code = NIFTI_XFORM_ALIGNED_ANAT;
  fields.srow_x[0] = -step(0);
  fields.srow_y[1] = step(1);
  fields.srow_z[2] = step(2);
  fields.srow_x[3] = step(0) * (origin[0] - 1);
  fields.srow_y[3] = step(1) * (1 - origin[1]);
  fields.srow_z[3] = step(2) * (1 - origin[2]);
}

int analyze_unit(std::string_view name) {
  if (name.starts_with("mm")) return NIFTI_UNITS_MM;
  return name.starts_with("um") ? NIFTI_UNITS_MICRON : NIFTI_UNITS_UNKNOWN;
}

}  // namespace

bool has_analyze_header(std::span<const std::byte> start) {
  if (start.size() < sizeof(nifti_1_header) || has_nifti_magic(start)) return false;
  return std::ranges::any_of(std::array{std::endian::little, std::endian::big}, [&](std::endian order) {
    const auto dimensions = analyze_field<std::int16_t>(start, offsetof(nifti_1_header, dim), order);
    return analyze_field<std::int32_t>(start, 0, order) == sizeof(nifti_1_header) && dimensions >= 1 && dimensions <= 7;
  });
}

NiftiHeader decode_analyze_header(std::span<const std::byte> start) {
  // NIfTI gave these stretches new meanings, so they are cleared before the header is read as one of NIfTI's.
  constexpr std::pair<std::size_t, std::size_t> reused[]{
      {offsetof(nifti_1_header, dim_info), offsetof(nifti_1_header, dim)},
      {offsetof(nifti_1_header, intent_p1), offsetof(nifti_1_header, datatype)},
      {offsetof(nifti_1_header, slice_start), offsetof(nifti_1_header, pixdim)},
      {offsetof(nifti_1_header, slice_end), offsetof(nifti_1_header, cal_max)},
      {offsetof(nifti_1_header, slice_duration), offsetof(nifti_1_header, descrip)},
      {offsetof(nifti_1_header, qform_code), sizeof(nifti_1_header)},
  };
  std::string bytes{text_of(start.first(sizeof(nifti_1_header)))};
  for (const auto& [first, end] : reused) bytes.replace(first, end - first, end - first, '\0');
  NiftiHeader header = decode_nifti_header(bytes_of(bytes.replace(offsetof(nifti_1_header, magic), 3, "ni1")));

  nifti_2_header& fields = header.fields;
  // Many writers always give four dimensions, of which the last has a size of 0.
  while (fields.dim[0] > 3 && fields.dim[fields.dim[0]] == 0) --fields.dim[0];
  fields.xyzt_units = analyze_unit(text_of(start.subspan(offsetof(nifti_1_header, intent_p1))));
  set_calibration(fields, analyze_field<std::int32_t>(start, offsetof(nifti_1_header, glmin), header.order),
                  analyze_field<std::int32_t>(start, offsetof(nifti_1_header, glmax), header.order));
  const auto origin = [&](int axis) {
    return analyze_field<std::int16_t>(start, spm_origin_offset + axis * sizeof(std::int16_t), header.order);
  };
  set_origin(fields, {origin(0), origin(1), origin(2)});
  return header;
}

}  // namespace kiln::io
