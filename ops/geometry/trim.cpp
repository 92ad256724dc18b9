#include "ops/geometry/blank_crop.hpp"
#include "ops/geometry/border.hpp"
#include "ops/geometry/frame.hpp"
#include "ops/resample/drawn_picture.hpp"
#include "ops/transform/move.hpp"

#include <algorithm>
#include <array>
#include <cstdlib>

namespace kiln {
namespace {

/// How much a border varies if it is flat, if it was flat before lossy compression, and if it is noisy or rings.
constexpr double flat_tolerance = 0.5 / 255, compressed_tolerance = 3.5 / 255, noisy_tolerance = 0.1;

/// How far lossy compression spreads an edge, in pixels: across a block of 16, and one more where colour is enlarged.
constexpr std::int64_t ringing_reach = 17;

bool may_be_lossy(const Wire& image) {
  constexpr std::array<std::string_view, 5> lossy_formats{"AVIF", "HEIC", "JPEG", "JPEG XL", "WebP"};
  // The reader of a format that can be either notes a lossless file, under a key such as "webp:lossless".
  const auto notes_lossless = [](const auto& entry) { return entry.first.ends_with(":lossless"); };
  const Metadata& metadata = image.metadata();
  return std::ranges::count(lossy_formats, std::string_view{metadata.file.format}) > 0 &&
         std::ranges::none_of(metadata.extra, notes_lossless);
}

BorderTolerances tolerances_for(const Params& params, const Wire& image) {
  const bool is_data = image.format().is_data();
  const double full_scale = is_data ? full_scale_of(image.info()) : 1;
  if (params.has("tolerance")) {
    // Encoded values are rounded, so a difference of exactly the tolerance may come out a little larger.
    constexpr double rounding_error = 1e-6;
    const double given = params.number("tolerance");
    const auto tolerance = static_cast<float>(is_data ? given * std::max(full_scale, 1.0) : given + rounding_error);
    return {tolerance, tolerance, tolerance};
  }
  // Of data, only a scan is taken for a picture. In measurements and labels every difference counts.
  const Metadata& metadata = image.metadata();
  const bool is_scan = full_scale > 1 && metadata.file.is_picture && !metadata.labels;
  if (is_data && !is_scan) return {};
  const auto scaled = [&](double share) { return static_cast<float>(share * full_scale); };
  const float flat = is_data ? 0 : scaled(flat_tolerance);
  return {flat, may_be_lossy(image) ? scaled(compressed_tolerance) : flat, scaled(noisy_tolerance)};
}

/// The box to keep of an image with these bounds, whose edges ring for `reach` pixels.
Region box_to_keep(const ContentBoxes& content, const Region& bounds, std::int64_t reach) {
  const Region &faint = content.faint, &strong = content.strong;
  if (strong.empty()) return faint;
  // Differences that reach every side are noise. But one line of them is only the soft edge of a shape.
  const bool is_noisy = content.any.contains(bounds.grown(-reach, -reach)) && !strong.contains(bounds.grown(-1, -1));
  if (is_noisy) return strong;

  // What is faint is kept, unless it lies close enough to something strong to be its ringing.
  const auto side = [&](std::int64_t outer, std::int64_t inner) {
    return std::abs(outer - inner) <= reach ? inner : outer;
  };
  const std::int64_t x = side(faint.x, strong.x), y = side(faint.y, strong.y);
  const std::int64_t right = side(faint.right(), strong.right()), bottom = side(faint.bottom(), strong.bottom());
  return {x, y, bounds.z, right - x, bottom - y, bounds.depth};
}

/// The recipe of a part of a drawing, so that a `resize` still has that part painted anew.
resample::DrawnPicture part_of_drawing(const resample::DrawnPicture& drawing, const Region& part) {
  const auto left = static_cast<double>(part.x), top = static_cast<double>(part.y);
  const auto paint = [paint_whole = drawing.paint, left, top](Expansion& node, resample::AxisWindow across,
                                                              resample::AxisWindow down) {
    across.start += left;
    down.start += top;
    return paint_whole(node, across, down);
  };
  return {std::min(static_cast<double>(part.right()), drawing.width) - left,
          std::min(static_cast<double>(part.bottom()), drawing.height) - top, paint};
}

struct Trim {
  static constexpr OpInfo info{.name = "trim",
                               .summary = "Cuts off a border that is transparent or has the colour of the corners.",
                               .absorbs = true};
  // clang-format off
  static constexpr Param params[]{
      {.name = "tolerance", .min = 0, .max = 1, .example = 0.05,
       .doc = "How far an encoded channel may differ from the border's. By default that is nothing for a flat "
              "border, and 0.1 for a noisy one."}};
  // clang-format on

  static Wire expand(Expansion& node) {
    const Wire image = node.add("reset-origin", {cut_to_frame(node, node.input(), "the input").with_recipe({})});
    const Region& bounds = image.bounds();
    if (bounds.empty()) return image.with_recipe({});

    const ContentBoxes content = find_content(node, image, tolerances_for(node.params(), image));
    Region kept = box_to_keep(content, bounds, may_be_lossy(image) ? ringing_reach : 0);
    if (kept.empty()) {
      node.warn()("the whole image looks like border, so nothing is cut off");
      kept = bounds;
    }
    const auto to_source = transform::Matrix::translation(static_cast<double>(kept.x), static_cast<double>(kept.y));
    const Region at_origin{0, 0, kept.z, kept.width, kept.height, kept.depth};
    const Wire result = transform::add_move(node, image, Edge::none, to_source, at_origin);
    const auto* drawing = node.input().recipe<resample::DrawnPicture>();
    if (drawing != nullptr) return result.with_recipe(part_of_drawing(*drawing, kept));
    return passing_on_blank_crop(node.input(), result);
  }
};

const RegisterOp<Trim> trim;

}  // namespace
}  // namespace kiln
