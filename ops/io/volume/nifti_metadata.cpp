#include "ops/io/volume/nifti_metadata.hpp"

#include "engine/words.hpp"
#include "ops/io/volume/affine.hpp"

#include <fmt/format.h>

#include <algorithm>
#include <cmath>
#include <cstring>

namespace kiln::io {
namespace {

constexpr const char* version_key = "nifti:version";
constexpr const char* sform_code_key = "nifti:sform-code";
constexpr const char* qform_code_key = "nifti:qform-code";
/// The map from the sform's world to the qform's, which holds however the voxels are cropped or resampled.
constexpr const char* to_qform_key = "nifti:sform-to-qform";
constexpr const char* quaternion_key = "nifti:quaternion";
constexpr const char* time_unit_key = "nifti:time-unit";
constexpr const char* description_key = "nifti:description";

/// A unit of length, as a multiple of one that NIfTI has. Those come first.
struct NiftiUnit {
  std::string_view name;
  int code = NIFTI_UNITS_UNKNOWN;
  double factor = 1;
};

constexpr NiftiUnit nifti_units[]{
    {"m", NIFTI_UNITS_METER},        {"mm", NIFTI_UNITS_MM},           {"um", NIFTI_UNITS_MICRON},
    {"µm", NIFTI_UNITS_MICRON},      {"μm", NIFTI_UNITS_MICRON},       {"micron", NIFTI_UNITS_MICRON},
    {"microns", NIFTI_UNITS_MICRON}, {"nm", NIFTI_UNITS_MICRON, 1e-3}, {"cm", NIFTI_UNITS_MM, 10},
    {"inch", NIFTI_UNITS_MM, 25.4},
};

template <class Key, class Wanted>
NiftiUnit unit_with(Key NiftiUnit::*key, const Wanted& wanted) {
  const auto* unit = std::ranges::find(nifti_units, wanted, key);
  return unit == std::end(nifti_units) ? NiftiUnit{} : *unit;
}

std::optional<Affine> if_finite(const Affine& map) {
  if (!std::all_of(map.begin(), map.end(), [](double entry) { return std::isfinite(entry); })) return std::nullopt;
  return map;
}

std::optional<Affine> sform_of(const nifti_2_header& fields) {
  if (fields.sform_code <= 0) return std::nullopt;
  Affine map{};
  for (int column = 0; column < 4; ++column) {
    map[column] = fields.srow_x[column];
    map[4 + column] = fields.srow_y[column];
    map[8 + column] = fields.srow_z[column];
  }
  return if_finite(map);
}

Vector3 quaternion_in(const nifti_2_header& fields) { return {fields.quatern_b, fields.quatern_c, fields.quatern_d}; }

std::optional<Affine> qform_of(const nifti_2_header& fields, const Vector3& spacing) {
  if (fields.qform_code <= 0) return std::nullopt;
  const Rotation rotation{quaternion_in(fields), fields.pixdim[0] < 0};
  return if_finite(affine_of(rotation, spacing, {fields.qoffset_x, fields.qoffset_y, fields.qoffset_z}));
}

Vector3 spacing_of(const nifti_2_header& fields) {
  Vector3 spacing = step_lengths(sform_of(fields).value_or(scaling({1, 1, 1})));
  for (int axis = 0; axis < 3; ++axis) {
    const double stated = std::abs(fields.pixdim[axis + 1]);
    if (std::isnormal(stated)) spacing[axis] = stated;
    if (spacing[axis] == 0) spacing[axis] = 1;
  }
  return spacing;
}

std::string_view extra_text(const Metadata& metadata, const char* key) {
  const auto found = metadata.extra.find(key);
  return found == metadata.extra.end() ? std::string_view{} : found->second;
}

int extra_number(const Metadata& metadata, const char* key, int otherwise) {
  return static_cast<int>(read_number(extra_text(metadata, key)).value_or(otherwise));
}

template <std::size_t Count>
std::array<double, Count> extra_numbers(const Metadata& metadata, const char* key, std::array<double, Count> numbers) {
  const auto words = words_of(extra_text(metadata, key));
  if (words.size() != Count) return numbers;
  std::transform(words.begin(), words.end(), numbers.begin(), [](auto word) { return read_number(word).value_or(0); });
  return numbers;
}

/// Near half a turn, readers disagree on the last digits of a quaternion, so one that still fits is written as it came.
Vector3 quaternion_to_write(const Rotation& rotation, const Metadata& metadata) {
  const Rotation read{extra_numbers(metadata, quaternion_key, rotation.quaternion), rotation.mirrored};
  const auto turn = [](const Rotation& by) { return affine_of(by, {1, 1, 1}, {}); };
  const bool fits =
      std::ranges::equal(turn(read), turn(rotation), [](double a, double b) { return std::abs(a - b) < 1e-6; });
  return fits ? read.quaternion : rotation.quaternion;
}

void set_sform(nifti_2_header& fields, int code, const Affine& map) {
  fields.sform_code = code;
  for (int column = 0; column < 4; ++column) {
    fields.srow_x[column] = map[column];
    fields.srow_y[column] = map[4 + column];
    fields.srow_z[column] = map[8 + column];
  }
}

/// A map that shears is no qform, and is left out.
void set_qform(nifti_2_header& fields, int code, const Affine& map, const Metadata& metadata) {
  const auto rotation = rotation_of(map);
  fields.pixdim[0] = rotation && rotation->mirrored ? -1 : 1;
  if (!rotation) return;
  fields.qform_code = code;
  const auto [b, c, d] = quaternion_to_write(*rotation, metadata);
  fields.quatern_b = b;
  fields.quatern_c = c;
  fields.quatern_d = d;
  fields.qoffset_x = map[3];
  fields.qoffset_y = map[7];
  fields.qoffset_z = map[11];
}

}  // namespace

Metadata metadata_of(const NiftiHeader& header) {
  const nifti_2_header& fields = header.fields;
  const Vector3 spacing = spacing_of(fields);
  const auto sform = sform_of(fields), qform = qform_of(fields, spacing);
  Metadata metadata{.spacing = spacing,
                    .unit = std::string{unit_with(&NiftiUnit::code, XYZT_TO_SPACE(fields.xyzt_units)).name},
                    .to_world = sform ? sform : qform};
  metadata.extra = {{version_key, fmt::to_string(header.version)},
                    {sform_code_key, fmt::to_string(sform ? fields.sform_code : 0)},
                    {qform_code_key, fmt::to_string(qform ? fields.qform_code : 0)},
                    {time_unit_key, fmt::to_string(XYZT_TO_TIME(fields.xyzt_units))},
                    {description_key, {fields.descrip, strnlen(fields.descrip, sizeof fields.descrip)}}};
  if (qform) metadata.extra[quaternion_key] = fmt::format("{}", fmt::join(quaternion_in(fields), " "));
  if (const auto from_sform = sform ? inverse(*sform) : std::nullopt; from_sform && qform) {
    metadata.extra[to_qform_key] = fmt::format("{}", fmt::join(compose(*qform, *from_sform), " "));
  }
  return metadata;
}

void describe_in(NiftiHeader& header, const ImageInfo& image) {
  const Metadata& metadata = image.metadata;
  nifti_2_header& fields = header.fields;
  header.version = extra_number(metadata, version_key, 1);
  extra_text(metadata, description_key).copy(fields.descrip, sizeof fields.descrip);

  const std::string unit_name = canonical_name(metadata.unit);
  const NiftiUnit unit = unit_with(&NiftiUnit::name, std::string_view{unit_name});
  fields.xyzt_units = SPACE_TIME_TO_XYZT(unit.code, extra_number(metadata, time_unit_key, NIFTI_UNITS_UNKNOWN));
  const Affine to_world = file_to_world(image), to_unit = scaling({unit.factor, unit.factor, unit.factor});
  const Vector3 spacing = metadata.spacing.value_or(step_lengths(to_world));
  for (int axis = 0; axis < 7; ++axis) fields.pixdim[axis + 1] = axis < 3 ? spacing[axis] * unit.factor : 1;

  const int usual_code = metadata.to_world ? NIFTI_XFORM_SCANNER_ANAT : NIFTI_XFORM_ALIGNED_ANAT;
  set_qform(fields, extra_number(metadata, qform_code_key, usual_code),
            compose(to_unit, compose(extra_numbers(metadata, to_qform_key, scaling({1, 1, 1})), to_world)), metadata);
  const int sform_code = extra_number(metadata, sform_code_key, usual_code);
  const bool would_be_lost = metadata.to_world && sform_code == 0 && fields.qform_code == 0;
  set_sform(fields, would_be_lost ? usual_code : sform_code, compose(to_unit, to_world));
}

}  // namespace kiln::io
