#include "ops/io/volume/nrrd_reader.hpp"

#include "engine/words.hpp"
#include "ops/io/volume/nrrd_data.hpp"

#include <algorithm>
#include <cmath>

namespace kiln::io {
namespace {

using Role = ArrayAxis::Role;

const NrrdType& nrrd_type_of(const NrrdHeader& header) {
  const std::string word = nrrd_word(header.text("type"));
  for (const NrrdType& type : nrrd_types) {
    for (const std::string_view name : words_of(type.names, ",")) {
      if (nrrd_word(name) == word) return type;
    }
  }
  header.refuse("type", "a type of number, such as short, uint8 or float");
}

/// Empty when the header does not say what the axis is.
std::optional<Role> stated_role(const std::string& kind, const std::string& direction, bool few_and_first) {
  const bool has_kind = !kind.empty() && kind != "none" && kind != "???";
  if (kind == "time") return Role::time;
  if (direction != "none" && (!direction.empty() || kind == "domain" || kind == "space")) return Role::space;
  if (!has_kind && direction.empty()) return std::nullopt;
  const bool plain_list = !has_kind || kind == "list" || kind == "domain";
  return plain_list && !few_and_first ? Role::time : Role::channel;
}

std::vector<ArrayAxis> nrrd_axes(const NrrdHeader& header) {
  const auto sizes = header.per_axis("sizes"), kinds = header.per_axis("kinds");
  const auto directions = header.per_axis("space directions");
  std::vector<ArrayAxis> axes;
  int in_space = 0;
  for (std::size_t i = 0; i < sizes.size(); ++i) {
    const std::int64_t size = read_whole_number(sizes[i]).value_or(0);
    if (size < 1) header.refuse("sizes", "whole numbers from 1 up");
    const bool few_and_first = i == 0 && size <= 4;
    Role role = stated_role(nrrd_word(kinds[i]), nrrd_word(directions[i]), few_and_first)
                    .value_or(few_and_first && sizes.size() > 3 ? Role::channel : Role::space);
    if (role == Role::space && ++in_space > 3) role = Role::time;
    axes.push_back({role, static_cast<std::uint64_t>(size)});
  }
  return axes;
}

bool has_colour_axis(const NrrdHeader& header) {
  return std::ranges::any_of(header.per_axis("kinds"), [](std::string_view kind) {
    const std::string word = nrrd_word(kind);
    return word == "rgbcolor" || word == "rgbacolor";
  });
}

/// The first three coordinates; a fourth is time. Empty for "none" and for NaN, which both stand for unknown.
std::optional<Vector3> nrrd_vector(const NrrdHeader& header, std::string_view field, std::string_view text) {
  if (nrrd_word(text).starts_with('n')) return std::nullopt;
  Vector3 vector{};
  const auto words = words_of(text, ", \t");
  for (std::size_t i = 0; i < std::min(words.size(), vector.size()); ++i) {
    const auto number = read_number(words[i]);
    if (!number) header.refuse(field, "numbers in brackets, as in (1,0,0)");
    vector[i] = *number;
  }
  return vector;
}

const NrrdSpace* anatomical_space(const NrrdHeader& header) {
  if (!header.has("space")) return nullptr;
  std::string word = nrrd_word(header.text("space"));
  if (word == "scannerxyz") return &nrrd_spaces[0];
  for (const NrrdSpace& space : nrrd_spaces) {
    if (word.starts_with(nrrd_word(space.name)) || word.starts_with(nrrd_word(space.abbreviation))) return &space;
  }
  if (!word.starts_with("3d") && !word.starts_with("scanner")) header.refuse("space", "one of NRRD's, such as LPS");
  return nullptr;
}

void read_orientation(Metadata& metadata, const NrrdHeader& header, const std::vector<std::size_t>& in_space) {
  const auto directions = header.per_axis("space directions");
  const auto origin = header.has("space origin") ? header.entries("space origin") : std::vector<std::string_view>{};
  if (origin.size() > 1) header.refuse("space origin", "one point in brackets, as in (0,0,0)");
  Affine map = scaling({1, 1, 1});
  const auto set_column = [&](std::size_t column, const std::optional<Vector3>& vector) {
    for (std::size_t row = 0; vector && row < 3; ++row) map[4 * row + column] = (*vector)[row];
  };
  for (std::size_t axis = 0; axis < in_space.size(); ++axis) {
    set_column(axis, nrrd_vector(header, "space directions", directions[in_space[axis]]));
  }
  if (!origin.empty()) set_column(3, nrrd_vector(header, "space origin", origin.front()));

  const NrrdSpace* space = anatomical_space(header);
  metadata.to_world = compose(scaling((space != nullptr ? space : nrrd_spaces)->signs), map);
  metadata.spacing = step_lengths(map);
  if (!std::isfinite(std::ranges::max(*metadata.spacing))) header.refuse("space directions", "of a finite length");
  std::replace(metadata.spacing->begin(), metadata.spacing->end(), 0.0, 1.0);
  // Medical programs leave out the unit, and mean millimetres.
  if (space != nullptr) metadata.unit = "mm";
  if (space != nullptr) metadata.extra[nrrd_space_key] = space->name;
}

void read_spacings(Metadata& metadata, const NrrdHeader& header, const std::vector<std::size_t>& in_space) {
  const auto spacings = header.per_axis("spacings");
  metadata.spacing = {1, 1, 1};
  for (std::size_t axis = 0; axis < in_space.size(); ++axis) {
    const std::string_view text = spacings[in_space[axis]];
    if (nrrd_word(text) == "nan") continue;
    const double spacing = std::abs(read_number(text).value_or(0));
    if (spacing == 0) header.refuse("spacings", "numbers other than 0, or nan");
    (*metadata.spacing)[axis] = spacing;
  }
}

Metadata nrrd_metadata(const NrrdHeader& header, const std::vector<ArrayAxis>& axes) {
  std::vector<std::size_t> in_space;
  for (std::size_t i = 0; i < axes.size(); ++i) {
    if (axes[i].role == Role::space) in_space.push_back(i);
  }
  Metadata metadata;
  if (header.has("space directions")) {
    read_orientation(metadata, header, in_space);
  } else if (header.has("spacings")) {
    read_spacings(metadata, header, in_space);
  }
  if (header.has("units") && !in_space.empty()) metadata.unit = header.per_axis("units")[in_space.front()];
  if (header.has("space units") && !header.entries("space units").empty()) {
    metadata.unit = header.entries("space units").front();
  }
  return metadata;
}

}  // namespace

std::unique_ptr<Reader> open_nrrd(const LoadRequest& request) {
  const NrrdHeader header{request.path};
  const NrrdType& type = nrrd_type_of(header);
  VoxelArray array{
      .axes = nrrd_axes(header), .type = type.type, .widened = type.widened, .colour = has_colour_axis(header)};
  array.metadata = nrrd_metadata(header, array.axes);
  locate_nrrd_data(array, header, request);
  return open_voxels(array, request.params);
}

}  // namespace kiln::io
