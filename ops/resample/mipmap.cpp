#include "formats/mip_settings.hpp"
#include "ops/resample/alpha_coverage.hpp"
#include "ops/resample/halving.hpp"
#include "ops/resample/picking.hpp"
#include "ops/texture/normals.hpp"
#include "ops/texture/stored_format.hpp"

#include <fmt/format.h>
#include <kiln/engine/formula.hpp>

namespace kiln::resample {
namespace {

/// Gives the vector in the first three channels a length of 1. A component of 0 is stored as `zero`, and 1 is `unit`
/// above it. Where the vectors have cancelled out, the result faces along z.
struct UnitVector {
  template <class F>
  static Rgba<F> pixel(Rgba<F> in, F zero, F unit) {
    const F x = in.r - zero, y = in.g - zero, z = in.b - zero;
    const F length = sqrt(x * x + y * y + z * z);
    const F gain = where(length > unit * 1e-5f, unit / length, F{0});
    return {zero + x * gain, zero + y * gain, zero + where(gain > 0, z * gain, unit), in.a};
  }
};

std::array<double, 2> normal_range_of(SampleType type) {
  if (type == SampleType::i8) return {-127, 127};
  if (type == SampleType::i16) return {-32767, 32767};
  return {-1, 1};
}

/// The values that stand for -1 and 1 in the node's input.
std::array<double, 2> normal_range(const Expansion& node) {
  if (node.params().has("normal-range")) {
    const std::vector<double>& given = node.params().numbers("normal-range");
    if (given.size() != 2 || given[0] >= given[1]) throw Error("normal-range takes two rising numbers, as \"0 1\"");
    return {given[0], given[1]};
  }
  const auto& [bounds, format, metadata] = node.input().info();
  if (!format.is_data()) return {0, 1};
  // Data that was computed from unsigned integers still runs from 0 to its full scale.
  const double full_scale = full_scale_of(node.input().info());
  const bool was_unsigned = metadata.file_type == SampleType::u8 || metadata.file_type == SampleType::u16;
  if (full_scale > 1 || (was_unsigned && full_scale > 0)) return {0, full_scale};
  return normal_range_of(metadata.file_type);
}

/// Normals are averaged as they are stored, with neither a curve nor weights.
Format format_of_normals(const Wire& image) {
  if (texture::is_picture_of_normals(image)) return texture::averaging_format(image);
  // An earlier op may have left the numbers of a picture file in linear light.
  const Format stored = image.metadata().file.is_picture ? texture::stored_format(image.info()) : image.format();
  return stored.working(stored.light, Alpha::straight);
}

/// The levels of a pyramid are one picture at several resolutions, so each prints at the same size.
Wire printed_as_large_as(const Wire& image, const Wire& level) {
  if (!image.metadata().resolution) return level;
  const auto [across, down] = *image.metadata().resolution;
  const Region &whole = image.bounds(), &smaller = level.bounds();
  Metadata metadata = level.metadata();
  metadata.resolution = {across * static_cast<double>(smaller.width) / static_cast<double>(whole.width),
                         down * static_cast<double>(smaller.height) / static_cast<double>(whole.height)};
  return level.with_metadata(std::move(metadata));
}

struct Mipmap {
  static constexpr OpInfo info{.name = "mipmap",
                               .summary = "Makes an image's whole mip chain, to be saved as a texture or a pyramid.",
                               .discontinuous = true};
  static constexpr Param params[]{
      {.name = "levels",
       .type = ParamType::integer,
       .initial = 0,
       .min = 0,
       .example = 2,
       .doc = "How many levels to make, counting the input. 0 goes all the way to one pixel."},
      axes_param,
      level_filter_param,
      {.name = "alpha-cutoff",
       .initial = 0,
       .min = 0,
       .max = 1,
       .example = 0.5,
       .doc = "Scales each level's alpha so that the share of pixels that reach this value stays the same."},
      {.name = "renormalize",
       .type = ParamType::boolean,
       .initial = "false",
       .example = "true",
       .doc = "Treats the first three channels as a normal, and gives it unit length at each level."},
      {.name = "normal-range",
       .type = ParamType::numbers,
       .example = "0 1",
       .doc = "The values that stand for -1 and 1 in a normal. By default they follow from the sample type."},
  };

  static Wire expand(Expansion& node) {
    const Wire& image = node.input();
    const Format& format = image.format();
    const auto axes = node.params().choice<Axes>("axes");
    const bool normals = holds_normals(node);
    const auto cutoff = static_cast<float>(node.params().number("alpha-cutoff"));
    const LevelFilter filter = level_filter_of(node);
    if (filter != LevelFilter::mean && (normals || (cutoff > 0 && format.has_alpha()))) {
      throw Error(fmt::format("{} corrects what averaging does, so it needs filter=mean",
                              normals ? "renormalize" : "alpha-cutoff"));
    }

    const Format working = normals ? format_of_normals(image) : texture::averaging_format(image);
    const bool ignores_alpha = working.alpha == Alpha::straight;
    const Wire averaged = ignores_alpha ? texture::without_hidden_normals(node, image, working.light) : image;
    const int last = last_wanted_level(node, axes);
    std::vector<Wire> levels = filter == LevelFilter::mean ? add_levels(node, {averaged, working}, last, axes)
                                                           : add_picked_levels(node, image, last, axes, filter);
    if (normals) renormalise(node, levels);
    for (Wire& level : levels) level = printed_as_large_as(image, level);

    if (cutoff > 0) {
      if (format.has_alpha()) {
        keep_coverage(node, image, levels, axes, cutoff);
      } else {
        node.warn()(fmt::format("alpha-cutoff does nothing, as the input ({}) has no alpha", to_string(format)));
      }
    }

    Metadata metadata = image.metadata();
    if (axes == Axes::xyz) metadata.layered = metadata.cube = false;
    const Wire chain = image.with_metadata(std::move(metadata)).with_smaller_levels(std::move(levels));
    if (!normals) return chain.with_recipe(recipe_of(node.params()));
    // What `normal-map` has made stays a picture until it is saved, when its type is known.
    const bool becomes_data = working.light == Light::encoded && !texture::is_picture_of_normals(image);
    return becomes_data ? texture::normals_as_data(node, chain, image.metadata().file_type) : chain;
  }

  static io::MipSettings recipe_of(const Params& params) {
    io::MipSettings recipe;
    for (const char* name : {"levels", "axes", "filter"}) recipe.settings.push_back({name, params.spelled(name)});
    return recipe;
  }

  static int last_wanted_level(const Expansion& node, Axes axes) {
    const Region& bounds = node.input().bounds();
    const int last = last_level(bounds, axes);
    const std::int64_t levels = node.params().integer("levels");
    if (levels > last + 1) {
      throw Error(fmt::format("levels={} goes past the last: a {} input has {}", levels, to_string(bounds), last + 1));
    }
    return levels == 0 ? last : static_cast<int>(levels) - 1;
  }

  static bool holds_normals(const Expansion& node) {
    if (!node.params().boolean("renormalize")) return false;
    const Format& format = node.input().format();
    if (format.colours < 3) {
      node.warn()(fmt::format("renormalize does nothing, as the input ({}) has no x, y and z", to_string(format)));
    }
    return format.colours >= 3;
  }

  static void renormalise(Expansion& node, std::vector<Wire>& levels) {
    const auto [low, high] = normal_range(node);
    const std::vector constants{static_cast<float>((low + high) / 2), static_cast<float>((high - low) / 2)};
    for (Wire& level : levels) {
      level = node.add_point(formula_of<UnitVector>(),
                             {.inputs = {{level, level.format()}}, .format = level.format(), .constants = constants});
    }
  }
};

const RegisterOp<Mipmap> mipmap;

}  // namespace
}  // namespace kiln::resample
