#include "formats/volume/nrrd_reader.hpp"

#include "formats/volume/nrrd_data.hpp"
#include "formats/volume/nrrd_geometry.hpp"
#include "formats/volume/nrrd_notes.hpp"

#include <fmt/format.h>
#include <kiln/support/words.hpp>

namespace kiln::io {
namespace {

using Role = ArrayAxis::Role;

/// The kinds that say what up to four channels of data are.
constexpr std::string_view nrrd_data_kinds =
    "point covariant-vector normal complex 2-vector 3-color HSV-color XYZ-color 4-color 3-vector 3-gradient 3-normal "
    "4-vector quaternion 2D-symmetric-matrix 2D-masked-symmetric-matrix 2D-matrix";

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

/// Only red, green and blue are colour, and only a fourth channel after them is alpha. Other kinds are data, such as
/// "4-color", "HSV-color" and "quaternion".
void read_channel_kind(VoxelArray& array, const NrrdHeader& header) {
  const auto kinds = header.per_axis("kinds");
  for (std::size_t i = 0; i < kinds.size(); ++i) {
    const auto [role, size] = array.axes[i];
    if (role != Role::channel || size == 1) continue;
    const std::string word = nrrd_word(kinds[i]);
    array.colour = (word == "rgbcolor" && size == 3) || (word == "rgbacolor" && size == 4);
    for (const std::string_view kind : words_of(nrrd_data_kinds)) {
      if (nrrd_word(kind) == word) array.metadata.extra[nrrd_kind_key] = fmt::format("{} {}", size, kind);
    }
  }
}

}  // namespace

std::unique_ptr<Reader> open_nrrd(const LoadRequest& request) {
  const NrrdHeader header{*request.source};
  const NrrdType& type = nrrd_type_of(header);
  VoxelArray array{.axes = nrrd_axes(header), .type = type.type, .widened = type.widened};
  read_channel_kind(array, header);
  read_nrrd_geometry(array.metadata, header, array.axes, request.warn);
  read_nrrd_notes(array.metadata, header);
  locate_nrrd_data(array, header, request);
  return open_voxels(array, request.params);
}

}  // namespace kiln::io
