#include "ops/texture/normals.hpp"

#include "formats/texture/erased_colour.hpp"

#include <kiln/engine/formula.hpp>

#include <limits>
#include <utility>
#include <vector>

namespace kiln::texture {
namespace {

constexpr const char* normals_key = "kiln:normals";

struct ScaleAllChannels {
  template <class F>
  static Rgba<F> pixel(Rgba<F> in, F white) {
    return in * white;
  }
};

bool may_hide_normals(const Wire& picture) { return picture.format().has_alpha() && picture.metadata().computed; }

Wire flat_where_hidden(Expansion& node, const Wire& picture, Light light, SampleType type) {
  return io::with_hidden_colour_erased(node, picture, light, type, {zero_component, zero_component, 1});
}

Wire level_as_data(Expansion& node, const Wire& level, SampleType type) {
  const double white = natural_full_scale({.type = type});
  const Format encoded = level.format().working(Light::encoded, Alpha::straight);
  const Format numbers{.colours = encoded.channels(), .light = Light::data};
  const Wire data = node.add_point(formula_of<ScaleAllChannels>(), {{{level, encoded}}, numbers, constants_of(white)});
  Metadata metadata = data.metadata();
  metadata.file_type = type;
  metadata.full_scale = white;
  // It is clipped as the picture would have been.
  metadata.overshoot = std::numeric_limits<double>::infinity();
  return data.with_metadata(std::move(metadata));
}

}  // namespace

Wire noted_as_normals(const Wire& picture) {
  Metadata metadata = picture.metadata();
  metadata.extra[normals_key] = "";
  return picture.with_metadata(std::move(metadata));
}

bool is_picture_of_normals(const Wire& image) {
  return image.metadata().extra.contains(normals_key) && !image.format().is_data() && image.format().colours == 3;
}

Format averaging_format(const Wire& image) {
  return is_picture_of_normals(image) ? image.format().working(Light::encoded, Alpha::straight)
                                      : image.format().working(Light::linear, Alpha::premultiplied);
}

Wire filtered_as_numbers(Expansion& node, const Wire& picture, const std::function<Wire(const Wire&)>& filter) {
  const Format encoded = averaging_format(picture), numbers{.colours = encoded.channels(), .light = Light::data};
  const Region& bounds = picture.bounds();
  const Wire result = filter(node.add_copy(node.add_copy(picture, encoded, bounds), numbers, bounds));
  return node.add_copy(result, encoded, result.bounds());
}

Wire without_hidden_normals(Expansion& node, const Wire& picture, Light light) {
  return may_hide_normals(picture) ? flat_where_hidden(node, picture, light, picture.metadata().file_type) : picture;
}

Wire normals_as_data(Expansion& node, const Wire& picture, SampleType type) {
  // Other integers have no full scale, and a picture is not saved in them.
  if (natural_full_scale({.type = type}) == 0) type = SampleType::u16;
  // Smaller levels are always computed, so the first decides for all.
  const auto as_numbers = [&](const Wire& level) {
    return level_as_data(node, may_hide_normals(picture) ? flat_where_hidden(node, level, Light::encoded, type) : level,
                         type);
  };
  const Wire largest = as_numbers(picture.with_smaller_levels({}));
  std::vector<Wire> levels;
  for (const Wire& level : picture.smaller_levels()) levels.push_back(as_numbers(level));
  return largest.with_smaller_levels(std::move(levels));
}

}  // namespace kiln::texture
