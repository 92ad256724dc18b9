#include "ops/vector/painting.hpp"

#include "ops/vector/raster/rasteriser.hpp"

namespace kiln::contour {
namespace {

/// On a grey scan from a picture file, `white` means its full scale. A colour outside 0 to 1 is in the data's units.
bool is_painted_as_picture(const Wire& image, const Colour& colour) {
  const bool is_scan = image.format().is_data() && image.format().colours == 1 && full_scale_of(image.info()) > 1 &&
                       image.metadata().file.is_picture;
  return is_scan && std::min({colour.r, colour.g, colour.b}) >= 0 && std::max({colour.r, colour.g, colour.b}) <= 1;
}

}  // namespace

Region pixels_touched(const Box& box) {
  // Arcs and rotations end a rounding error away from where they should.
  constexpr double slack = 1e-7;
  if (box.empty()) return {};
  const auto whole = [](double at) {
    return static_cast<std::int64_t>(std::clamp<double>(at, -Region::limit, Region::limit));
  };
  const std::int64_t x = whole(std::floor(box.low.x + slack)), y = whole(std::floor(box.low.y + slack));
  return {x, y, 0, whole(std::ceil(box.high.x - slack)) - x, whole(std::ceil(box.high.y - slack)) - y};
}

Region gegl_bounds(const Box& path, double width, double spare) {
  if (path.empty()) return {};
  const Point corner{std::trunc(path.low.x - width / 2), std::trunc(path.low.y - width / 2)};
  const Point size = path.size() + Point{width + spare, width + spare};
  return pixels_touched({corner, corner + Point{std::trunc(size.x), std::trunc(size.y)}});
}

Region joined_with_input(const Expansion& node, Region bounds) {
  const auto& input = node.optional_input();
  if (!input || input->bounds().empty()) return bounds;
  bounds.z = input->bounds().z;
  return enclosing(bounds, input->bounds());
}

Paint paint_of(const Colour& colour, double opacity, const Format& format) {
  Paint paint{samples_of({colour.r, colour.g, colour.b}, format),
              std::clamp(std::clamp(colour.a, 0.0f, 1.0f) * static_cast<float>(opacity), 0.0f, 1.0f)};
  if (format.is_data() && colour.is_grey()) paint.samples.fill(colour.r);
  for (float& sample : paint.samples) sample *= paint.alpha;
  return paint;
}

ImageInfo canvas_for(const std::optional<Wire>& input, const Colour& colour, const Region& bounds, Light light) {
  if (!input && bounds.empty()) throw Error("the path has no area, and there is no input to take the bounds from");
  if (input && is_painted_as_picture(*input, colour)) require_colour(*input);

  ImageInfo output = input ? input->info() : ImageInfo{};
  Format& format = output.format;
  format = format.working(light, Alpha::premultiplied);
  if (!format.is_data() && !colour.is_grey()) format.colours = 3;
  if (!format.is_data() && bounds != output.bounds) format.alpha = Alpha::premultiplied;
  output.bounds = bounds;
  return output;
}

Wire add_painting(Expansion& node, const Painting& painting) {
  const Region& bounds = painting.bounds;
  const ImageInfo output = canvas_for(node.optional_input(), painting.colour, bounds, painting.light);
  const Drawing drawing{.marks = {{painting.shape, paint_of(painting.colour, painting.opacity, output.format)}}};
  const Region slice{bounds.x, bounds.y, 0, bounds.width, bounds.height};
  return node.add_area<Rasteriser>(drawing, intersection(slice, painting.painted), output, node.optional_input());
}

}  // namespace kiln::contour
