#include "ops/geometry/blank_crop.hpp"
#include "ops/resample/drawn_picture.hpp"
#include "ops/resample/resize_steps.hpp"
#include "ops/resample/stored_picture.hpp"
#include "ops/texture/normals.hpp"
#include "ops/transform/matrix.hpp"
#include "ops/transform/moved_metadata.hpp"

#include <fmt/format.h>

#include <algorithm>
#include <cmath>

namespace kiln::resample {
namespace {

enum class Fit : std::uint8_t { stretch, inside, cover };

/// Each pixel along a side has weights of its own, which take memory.
constexpr std::int64_t longest_side = 1 << 22;

using Windows = std::array<AxisWindow, 2>;
using Factors = std::array<double, 2>;
/// The width and the height of the input. A drawing's may have fractions of a pixel.
using Lengths = std::array<double, 2>;

/// By how much the parameters scale the width and the height.
Factors factors_for(const Params& params, const Lengths& lengths) {
  const bool has_width = params.has("width"), has_height = params.has("height");
  if (params.has("scale")) {
    if (has_width || has_height) throw Error("give it a scale or a size, but not both");
    return {params.number("scale"), params.number("scale")};
  }
  const auto factor = [&](std::string_view side, double length) {
    return static_cast<double>(params.integer(side)) / length;
  };
  if (!has_width && !has_height) return {1, 1};
  const double across = has_width ? factor("width", lengths[0]) : factor("height", lengths[1]);
  const double down = has_height ? factor("height", lengths[1]) : across;
  const auto fit = params.choice<Fit>("fit");
  if (fit == Fit::stretch) return {across, down};
  const double both = fit == Fit::inside ? std::min(across, down) : std::max(across, down);
  return {both, both};
}

AxisWindow window_for(const Params& params, std::string_view side, std::int64_t pixels, double length, double factor) {
  if (!params.boolean("enlarge")) factor = std::min(factor, 1.0);
  if (factor == 1) length = static_cast<double>(pixels);
  const std::int64_t scaled = std::max<std::int64_t>(std::llround(length * factor), 1);
  if (std::max(pixels, scaled) > longest_side) {
    throw Error(fmt::format("a {} of {} pixels is past the limit of {}", side, std::max(pixels, scaled), longest_side));
  }
  if (!params.has(side) || scaled <= params.integer(side)) return {pixels, 0, length, scaled};
  // What overhangs the box is left out, equally at both ends.
  const double kept = static_cast<double>(params.integer(side)) / factor;
  return {pixels, (length - kept) / 2, kept, params.integer(side)};
}

/// The same window on a smaller picture, which has this many pixels.
AxisWindow divided(const AxisWindow& window, std::int64_t pixels, double divisor) {
  const double last_width = static_cast<double>(window.pixels) / divisor - static_cast<double>(pixels - 1);
  return {pixels, window.start / divisor, window.length / divisor, window.outputs, std::min(last_width, 1.0)};
}

/// Windows are centred, so they are the same on a mirrored picture.
Wire resize_as_stored(Expansion& node, const StoredPicture& picture, Windows windows, Filter filter) {
  auto& [across, down] = windows;
  if (picture.transposed) std::swap(across, down);
  const bool may_shrink = picture.smaller && node.params().boolean("shrink-on-load");
  const auto smaller = may_shrink ? picture.smaller(node, std::min(across.step(), down.step())) : std::nullopt;
  if (smaller) {
    across = divided(across, smaller->stored.bounds().width, smaller->divisors[0]);
    down = divided(down, smaller->stored.bounds().height, smaller->divisors[1]);
  }
  return picture.upright(node, add_resizing(node, smaller ? smaller->stored : picture.stored, across, down, filter));
}

/// Starts from the input's recipe where that gives a better or a quicker result than its pixels.
Wire add_resized(Expansion& node, const Wire& input, const Windows& windows, Filter filter) {
  const auto& [across, down] = windows;
  if (filter != Filter::nearest) {
    const auto* drawing = input.recipe<DrawnPicture>();
    if (drawing != nullptr) return drawing->paint(node, across, down);
    if (const auto* picture = input.recipe<StoredPicture>()) return resize_as_stored(node, *picture, windows, filter);
  }
  const auto resized = [&](const Wire& image) { return add_resizing(node, image, windows[0], windows[1], filter); };
  return texture::is_picture_of_normals(input) ? texture::filtered_as_numbers(node, input, resized) : resized(input);
}

/// The metadata of a result with these bounds, which shows these windows on `input`.
Metadata resized_metadata(const ImageInfo& input, const Windows& windows, const Region& result) {
  const auto shift = [](const AxisWindow& window, std::int64_t corner) {
    return static_cast<double>(corner) * (1 - window.step()) + window.start;
  };
  const auto& [across, down] = windows;
  const transform::Matrix to_source{{across.step(), 0, shift(across, input.bounds.x)},
                                    {0, down.step(), shift(down, input.bounds.y)}};
  Metadata metadata = transform::moved_metadata(input, to_source.in_space(), result);
  // What is cut off to cover a box is cut off the display window too.
  if (metadata.display_window && (across.start > 0 || down.start > 0)) {
    const Region kept = intersection(*metadata.display_window, result);
    metadata.display_window = kept.empty() ? result : kept;
  }
  return metadata;
}

struct Resize {
  static constexpr OpInfo info{.name = "resize",
                               .summary = "Gives the image a new size, in linear light, without aliasing or ringing.",
                               .absorbs = true};
  // clang-format off
  static constexpr Param params[]{
      {.name = "width", .type = ParamType::integer, .min = 1, .max = longest_side, .unit = "pixels", .example = 24,
       .doc = "The new width. Given alone, the height follows in proportion."},
      {.name = "height", .type = ParamType::integer, .min = 1, .max = longest_side, .unit = "pixels", .example = 60,
       .doc = "The new height. Given alone, the width follows in proportion."},
      {.name = "scale", .min = 1.0 / longest_side, .max = longest_side, .example = 0.4,
       .doc = "A factor for both sides, in place of a size."},
      {.name = "fit", .type = ParamType::choice, .initial = "stretch", .choices = "stretch inside cover",
       .example = "inside",
       .doc = "Given both sides: stretch to them, fit inside them in proportion, or cover them and cut off the rest."},
      {.name = "enlarge", .type = ParamType::boolean, .initial = true, .doc = "Whether a side may grow."},
      {.name = "filter", .type = ParamType::choice, .initial = "lanczos",
       .choices = "lanczos cubic mitchell linear box nearest", .example = "mitchell",
       .doc = "Lanczos has three lobes, cubic is Catmull-Rom, box weighs by area, and nearest alone can alias."},
      {.name = "shrink-on-load", .type = ParamType::boolean, .initial = true,
       .doc = "Lets a file be decoded smaller, or its thumbnail be used. That is quicker, but blunts the finest detail."}};
  // clang-format on

  static Wire expand(Expansion& node) {
    const Params& params = node.params();
    const Wire& input = node.input();
    const Region& bounds = input.bounds();
    if (!bounds.bounded()) throw Error("the input is unbounded: crop it first");
    if (bounds.empty()) return input.with_recipe({});

    const auto filter = params.choice<Filter>("filter");
    const auto* drawing = filter == Filter::nearest ? nullptr : input.recipe<DrawnPicture>();
    const Lengths lengths = drawing != nullptr
                                ? Lengths{drawing->width, drawing->height}
                                : Lengths{static_cast<double>(bounds.width), static_cast<double>(bounds.height)};
    const Factors factors = factors_for(params, lengths);
    const Windows windows{window_for(params, "width", bounds.width, lengths[0], factors[0]),
                          window_for(params, "height", bounds.height, lengths[1], factors[1])};
    const Wire result = add_resized(node, input, windows, filter);
    const Metadata metadata = resized_metadata(input.info(), windows, result.bounds());
    return passing_on_blank_crop(input, result.with_metadata(metadata).with_recipe({}));
  }
};

const RegisterOp<Resize> resize;

}  // namespace
}  // namespace kiln::resample
