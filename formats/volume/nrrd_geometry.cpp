#include "formats/volume/nrrd_geometry.hpp"

#include "formats/extra.hpp"
#include "formats/volume/affine.hpp"

#include <fmt/format.h>
#include <kiln/support/length_units.hpp>
#include <kiln/support/words.hpp>

#include <algorithm>
#include <cmath>

namespace kiln::io {
namespace {

/// Keys of `Metadata::extra` for the name of the space that a file was in, and for the axes in that space along which
/// its vectors are measured. No op moves the space, so they stay true.
constexpr const char *nrrd_space_key = "nrrd:space", *nrrd_frame_key = "nrrd:measurement-frame";

struct NrrdSpace {
  std::string_view name, abbreviation;
  /// The signs that take its coordinates to right-anterior-superior ones, and back.
  Vector3 signs;
};

/// The first is DICOM's, which also stands for a space that has no anatomical directions, as it does in ITK.
constexpr NrrdSpace nrrd_spaces[]{{"left-posterior-superior", "LPS", {-1, -1, 1}},
                                  {"right-anterior-superior", "RAS", {1, 1, 1}},
                                  {"left-anterior-superior", "LAS", {-1, 1, 1}}};

/// The entries that a field has for x, y and z. They are empty where it has none.
using SpatialEntries = std::array<std::string_view, 3>;

SpatialEntries spatial_entries(const NrrdHeader& header, std::string_view field, const std::vector<ArrayAxis>& axes) {
  const auto entries = header.per_axis(field);
  SpatialEntries spatial;
  for (std::size_t i = 0, found = 0; i < axes.size(); ++i) {
    if (axes[i].role == ArrayAxis::Role::space) spatial.at(found++) = entries[i];
  }
  return spatial;
}

/// Whether an entry is missing, "none" or NaN.
bool is_unknown(std::string_view entry) { return entry.empty() || nrrd_word(entry).starts_with('n'); }

/// The first three coordinates; a fourth is time.
std::optional<Vector3> nrrd_vector(const NrrdHeader& header, std::string_view field, std::string_view text) {
  if (is_unknown(text)) return std::nullopt;
  Vector3 vector{};
  const auto words = words_of(text, ", \t");
  for (std::size_t i = 0; i < std::min(words.size(), vector.size()); ++i) {
    const auto number = read_number(words[i]);
    if (!number) header.refuse(field, "numbers in brackets, as in (1,0,0)");
    vector[i] = *number;
  }
  return vector;
}

/// Adding 0 turns -0 into 0.
std::string bracketed(const Vector3& v) { return fmt::format("({},{},{})", v[0] + 0.0, v[1] + 0.0, v[2] + 0.0); }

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

/// The first unit that three axes name, and the factors that convert theirs to it, where that is possible.
struct CommonUnit {
  std::string_view name;
  std::array<std::optional<double>, 3> factors;

  explicit CommonUnit(const SpatialEntries& units) {
    for (std::size_t axis = 0; axis < 3; ++axis) {
      if (name.empty()) name = units[axis];
      factors[axis] = units[axis].empty() ? 1 : converted_length(1, units[axis], name);
    }
  }
};

void read_measurement_frame(Metadata& metadata, const NrrdHeader& header) {
  constexpr std::string_view field = "measurement frame";
  std::vector<std::string> columns;
  for (const std::string_view entry : header.entries(field)) {
    if (const auto column = nrrd_vector(header, field, entry)) columns.push_back(bracketed(*column));
  }
  if (columns.size() >= 3) metadata.extra[nrrd_frame_key] = fmt::format("{} {} {}", columns[0], columns[1], columns[2]);
}

/// `space units` belong to the axes of the space, not to those of the array.
void read_orientation(Metadata& metadata, const NrrdHeader& header, const std::vector<ArrayAxis>& axes,
                      const Warn& warn) {
  const auto directions = spatial_entries(header, "space directions", axes);
  const auto origin = header.entries("space origin"), named_units = header.entries("space units");
  if (origin.size() > 1) header.refuse("space origin", "one point in brackets, as in (0,0,0)");
  SpatialEntries units = spatial_entries(header, "units", axes);
  std::copy_n(named_units.begin(), std::min(named_units.size(), units.size()), units.begin());
  const CommonUnit unit{units};
  if (std::ranges::count(unit.factors, std::optional<double>{}) > 0) {
    return warn(fmt::format("its space has no one unit of length, but {}, so it is read without spacing or orientation",
                            in_quotes(fmt::format("{}", fmt::join(units, " ")))));
  }

  Affine map{};
  const auto set_column = [&](std::size_t column, const std::optional<Vector3>& vector) {
    for (std::size_t row = 0; vector && row < 3; ++row) map[4 * row + column] = (*vector)[row] * *unit.factors[row];
  };
  for (std::size_t axis = 0; axis < 3; ++axis) {
    set_column(axis, nrrd_vector(header, "space directions", directions[axis]));
  }
  if (!origin.empty()) set_column(3, nrrd_vector(header, "space origin", origin.front()));
  const Vector3 steps = step_lengths(map);
  if (!std::isfinite(std::ranges::max(steps))) header.refuse("space directions", "of a finite length");
  if (!std::isfinite(map[3] + map[7] + map[11])) header.refuse("space origin", "a finite point");
  if (std::ranges::max(steps) == 0) return;

  map = with_missing_axes(map);
  const NrrdSpace* space = anatomical_space(header);
  metadata.to_world = compose(scaling((space != nullptr ? space : nrrd_spaces)->signs), map);
  metadata.spacing = steps;
  std::ranges::replace(*metadata.spacing, 0.0, 1.0);
  metadata.paged = steps[2] == 0;
  // Medical programs leave out the unit, and mean millimetres.
  metadata.unit = unit.name.empty() && space != nullptr ? "mm" : unit.name;
  if (space != nullptr) metadata.extra[nrrd_space_key] = space->name;
  read_measurement_frame(metadata, header);
}

/// An axis states its spacing, or else the places of its two ends.
std::optional<double> spacing_along(std::size_t axis, const NrrdHeader& header, const std::vector<ArrayAxis>& axes) {
  const auto entry = [&](std::string_view field) { return spatial_entries(header, field, axes)[axis]; };
  if (!is_unknown(entry("spacings"))) {
    const double spacing = std::abs(read_number(entry("spacings")).value_or(0));
    if (spacing == 0) header.refuse("spacings", "numbers other than 0, or nan");
    return spacing;
  }
  const auto first = read_number(entry("axis mins")), last = read_number(entry("axis maxs"));
  if (!first || !last) return std::nullopt;
  // The ends are those of the outer cells, unless the samples are said to be nodes.
  const bool nodes = nrrd_word(entry("centers")) == "node" || nrrd_word(entry("centerings")) == "node";
  const double spacing = std::abs(*last - *first) / (read_number(entry("sizes")).value_or(0) - (nodes ? 1 : 0));
  return std::isnormal(spacing) ? std::optional{spacing} : std::nullopt;
}

void read_spacings(Metadata& metadata, const NrrdHeader& header, const std::vector<ArrayAxis>& axes, const Warn& warn) {
  const SpatialEntries units = spatial_entries(header, "units", axes);
  const CommonUnit unit{units};
  Vector3 spacing{};
  for (std::size_t axis = 0; axis < 3; ++axis) {
    const auto stated = spacing_along(axis, header, axes), factor = unit.factors[axis];
    if (stated && factor && std::isnormal(*stated * *factor)) spacing[axis] = *stated * *factor;
    if (stated && !factor) {
      warn(fmt::format("its spacing along {} is left out, since {} cannot be converted to {}", "xyz"[axis],
                       in_quotes(units[axis]), in_quotes(unit.name)));
    }
  }
  metadata.unit = unit.name;
  if (std::ranges::max(spacing) == 0) return;
  metadata.paged = spacing[2] == 0;
  std::ranges::replace(spacing, 0.0, 1.0);
  metadata.spacing = spacing;
}

/// The unit as a quoted string for each of three axes.
std::string quoted_units(std::string unit) {
  std::erase_if(unit, [](unsigned char letter) { return letter < ' ' || letter == '"' || letter == '\\'; });
  return fmt::format(R"("{0}" "{0}" "{0}")", unit);
}

const NrrdSpace& space_to_write(const Metadata& metadata) {
  const auto* named = std::ranges::find(nrrd_spaces, extra_text(metadata, nrrd_space_key), &NrrdSpace::name);
  return named == std::end(nrrd_spaces) ? nrrd_spaces[0] : *named;
}

std::string orientation_fields(const ImageInfo& image) {
  const Metadata& metadata = image.metadata;
  const NrrdSpace& space = space_to_write(metadata);
  const Affine map = compose(scaling(space.signs), file_to_world(image));
  const auto column = [&](int i) { return bracketed({map[i], map[4 + i], map[8 + i]}); };
  std::string fields =
      fmt::format("space: {}\nspace directions: {}{} {} {}\nspace origin: {}\n", space.name,
                  image.format.channels() > 1 ? "none " : "", column(0), column(1), column(2), column(3));
  if (!metadata.unit.empty()) fields += fmt::format("space units: {}\n", quoted_units(metadata.unit));
  if (const auto frame = extra_text(metadata, nrrd_frame_key); !frame.empty()) {
    fields += fmt::format("measurement frame: {}\n", frame);
  }
  return fields;
}

}  // namespace

void read_nrrd_geometry(Metadata& metadata, const NrrdHeader& header, const std::vector<ArrayAxis>& axes,
                        const Warn& warn) {
  if (header.has("space directions")) read_orientation(metadata, header, axes, warn);
  if (!metadata.to_world) read_spacings(metadata, header, axes, warn);
}

std::string nrrd_geometry_fields(const ImageInfo& image) {
  const Metadata& metadata = image.metadata;
  if (metadata.to_world) return orientation_fields(image);
  if (!metadata.spacing) return {};
  const bool channels = image.format.channels() > 1;
  Vector3 spacing = *metadata.spacing;
  if (metadata.paged) spacing[2] = NAN;
  std::string fields = fmt::format("spacings: {}{}\n", channels ? "nan " : "", fmt::join(spacing, " "));
  if (!metadata.unit.empty()) {
    fields += fmt::format("units: {}{}\n", channels ? R"("" )" : "", quoted_units(metadata.unit));
  }
  return fields;
}

}  // namespace kiln::io
