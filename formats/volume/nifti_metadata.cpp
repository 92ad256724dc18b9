#include "formats/volume/nifti_metadata.hpp"

#include "formats/extra.hpp"
#include "formats/volume/affine.hpp"
#include "formats/volume/nifti_space.hpp"

#include <kiln/formats/bytes.hpp>
#include <kiln/support/length_units.hpp>

#include <algorithm>
#include <cmath>
#include <cstring>

namespace kiln::io {
namespace {

/// Holds the header that a file had, encoded and without extensions.
constexpr const char* nifti_header_key = "nifti:header";
/// Holds the header of another file, on whose grid the image lies. It is empty if that grid came from no NIfTI file.
constexpr const char* nifti_space_key = "nifti:space";

/// The key of the header whose sform and qform the image's orientation continues.
const char* key_of_space(const Metadata& metadata) {
  return metadata.extra.contains(nifti_space_key) ? nifti_space_key : nifti_header_key;
}

NiftiHeader kept_header(const Metadata& metadata, const char* key) {
  const std::string_view kept = extra_text(metadata, key);
  return kept.empty() ? NiftiHeader{} : decode_nifti_header(bytes_of(kept));
}

struct NiftiUnit {
  std::string_view name;
  int code = NIFTI_UNITS_UNKNOWN;
};

constexpr NiftiUnit nifti_units[]{{"m", NIFTI_UNITS_METER}, {"mm", NIFTI_UNITS_MM}, {"um", NIFTI_UNITS_MICRON}};

/// The largest of NIfTI's units that is no larger than this one, or else the smallest, and the factor that leads to it.
std::pair<int, double> nearest_nifti_unit(std::string_view name) {
  for (const NiftiUnit& unit : nifti_units) {
    const auto factor = converted_length(1, name, unit.name);
    if (factor && (*factor >= 1 || unit.code == NIFTI_UNITS_MICRON)) return {unit.code, *factor};
  }
  return {NIFTI_UNITS_UNKNOWN, 1};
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

std::optional<Affine> to_world_of(const nifti_2_header& fields) {
  const auto sform = sform_of(fields);
  return sform ? sform : qform_of(fields, spacing_of(fields));
}

/// The map from the sform's world to the qform's, which holds however the voxels are cropped or resampled.
Affine sform_to_qform(const nifti_2_header& fields) {
  const auto sform = sform_of(fields), qform = qform_of(fields, spacing_of(fields));
  const auto from_sform = sform ? inverse(*sform) : std::nullopt;
  return from_sform && qform ? compose(*qform, *from_sform) : scaling({1, 1, 1});
}

/// Near half a turn, readers disagree on the last digits of a quaternion, so one that still fits is written as it came.
Vector3 quaternion_to_write(const Rotation& rotation, const nifti_2_header& source) {
  const Rotation read{quaternion_in(source), rotation.mirrored};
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
void set_qform(nifti_2_header& fields, int code, const Affine& map, const nifti_2_header& source) {
  const auto rotation = rotation_of(map);
  fields.pixdim[0] = rotation && rotation->mirrored ? -1 : 1;
  if (!rotation) return;
  fields.qform_code = code;
  const auto [b, c, d] = quaternion_to_write(*rotation, source);
  fields.quatern_b = b;
  fields.quatern_c = c;
  fields.quatern_d = d;
  fields.qoffset_x = map[3];
  fields.qoffset_y = map[7];
  fields.qoffset_z = map[11];
}

/// Without an orientation both codes stay 0, which is how NIfTI says so.
void set_geometry(nifti_2_header& fields, const ImageInfo& image, const nifti_2_header& own) {
  const Metadata& metadata = image.metadata;
  const nifti_2_header source = kept_header(metadata, key_of_space(metadata)).fields;
  const bool has_size = metadata.spacing || metadata.to_world;
  const auto [unit, factor] = nearest_nifti_unit(has_size ? metadata.unit : "");
  fields.xyzt_units = SPACE_TIME_TO_XYZT(unit, XYZT_TO_TIME(own.xyzt_units));
  const Affine to_world = file_to_world(image), to_unit = scaling({factor, factor, factor});
  const Vector3 spacing = metadata.spacing.value_or(step_lengths(to_world));
  for (int i = 0; i < 8; ++i) fields.pixdim[i] = i >= 1 && i <= 3 ? spacing[i - 1] * factor : 1;
  if (!metadata.to_world) return;

  constexpr int usual_code = NIFTI_XFORM_SCANNER_ANAT;
  const bool had_sform = sform_of(source).has_value(), had_qform = qform_of(source, spacing_of(source)).has_value();
  if (had_qform || !had_sform) {
    set_qform(fields, had_qform ? source.qform_code : usual_code,
              compose(to_unit, compose(sform_to_qform(source), to_world)), source);
  }
  const bool qform_suffices = had_qform && fields.qform_code != 0;
  set_sform(fields, had_sform ? source.sform_code : (qform_suffices ? 0 : usual_code), compose(to_unit, to_world));
}

std::int64_t channels_of(const nifti_2_header& fields) {
  std::int64_t channels = 1;
  for (int axis = 5; axis <= fields.dim[0]; ++axis) channels *= fields.dim[axis];
  return channels;
}

/// Whether an intent says what the channels are, which filtering does not change. Others say what the numbers are,
/// such as labels or a statistic, and hold only until those are computed.
bool describes_channels(int intent) {
  return (intent >= NIFTI_INTENT_GENMATRIX && intent <= NIFTI_INTENT_POINTSET) || intent == NIFTI_INTENT_QUATERNION ||
         intent == NIFTI_INTENT_RGB_VECTOR || intent == NIFTI_INTENT_RGBA_VECTOR;
}

bool states_labels(const nifti_2_header& fields) {
  return (fields.intent_code == NIFTI_INTENT_LABEL || fields.intent_code == NIFTI_INTENT_NEURONAME) &&
         channels_of(fields) == 1;
}

void set_intent(nifti_2_header& fields, const Metadata& metadata, const nifti_2_header& source) {
  fields.intent_code = channels_of(fields) > 1 ? NIFTI_INTENT_VECTOR : NIFTI_INTENT_NONE;
  if (metadata.labels && channels_of(fields) == 1) fields.intent_code = NIFTI_INTENT_LABEL;
  if (states_labels(fields) != states_labels(source)) return;
  if (source.intent_code == NIFTI_INTENT_NONE || channels_of(fields) != channels_of(source)) return;
  if (metadata.computed && !describes_channels(source.intent_code)) return;
  fields.intent_code = source.intent_code;
  fields.intent_p1 = source.intent_p1;
  fields.intent_p2 = source.intent_p2;
  fields.intent_p3 = source.intent_p3;
  std::memcpy(fields.intent_name, source.intent_name, sizeof fields.intent_name);
}

/// When each slice was acquired holds only while the voxels are where they were.
void set_timing(nifti_2_header& fields, const ImageInfo& image, const nifti_2_header& source) {
  if (source.dim[0] >= 3 && std::isnormal(source.pixdim[4])) fields.pixdim[4] = source.pixdim[4];
  for (int axis = 1; axis <= 3; ++axis) {
    if (axis > source.dim[0] || fields.dim[axis] != source.dim[axis]) return;
  }
  if (image.metadata.to_world && to_world_of(source) != file_to_world(image)) return;
  fields.dim_info = source.dim_info;
  fields.slice_code = source.slice_code;
  fields.slice_start = source.slice_start;
  fields.slice_end = source.slice_end;
  fields.slice_duration = source.slice_duration;
  fields.toffset = source.toffset;
}

}  // namespace

Metadata metadata_of(const NiftiHeader& header) {
  const nifti_2_header& fields = header.fields;
  Metadata metadata{.to_world = to_world_of(fields)};
  const auto* unit = std::ranges::find(nifti_units, XYZT_TO_SPACE(fields.xyzt_units), &NiftiUnit::code);
  if (unit != std::end(nifti_units)) metadata.unit = unit->name;

  // A header must give sizes, so writers that know none give 1 with no unit, or 0.
  const auto states_size = [&](int axis) {
    const double size = std::abs(fields.pixdim[axis]);
    return axis <= fields.dim[0] && std::isnormal(size) && (size != 1 || !metadata.unit.empty());
  };
  if (metadata.to_world || states_size(1) || states_size(2) || states_size(3)) {
    metadata.spacing = spacing_of(fields);
    metadata.paged = !metadata.to_world && (fields.dim[0] < 3 || !std::isnormal(fields.pixdim[3]));
  }
  metadata.labels = states_labels(fields);
  metadata.extra[nifti_header_key] = encode_nifti_header(header, {});
  return metadata;
}

void take_nifti_space(const Metadata& from, Metadata& to) {
  const std::string_view space = extra_text(from, key_of_space(from));
  if (space != extra_text(to, key_of_space(to))) to.extra[nifti_space_key] = space;
}

void describe_in(NiftiHeader& header, const SaveRequest& request) {
  const ImageInfo& image = request.levels.front();
  const NiftiHeader source = kept_header(image.metadata, nifti_header_key);
  nifti_2_header& fields = header.fields;
  header.version = std::max(header.version, source.version);
  set_geometry(fields, image, source.fields);
  set_intent(fields, image.metadata, source.fields);
  if (!image.metadata.computed) {
    set_timing(fields, image, source.fields);
    fields.cal_min = source.fields.cal_min;
    fields.cal_max = source.fields.cal_max;
  }
  if (!request.params.boolean("strip")) std::memcpy(fields.descrip, source.fields.descrip, sizeof fields.descrip);
  if (request.params.boolean("keep-metadata")) {
    std::memcpy(fields.aux_file, source.fields.aux_file, sizeof fields.aux_file);
  }
}

}  // namespace kiln::io
