#include "cli/serve/picture.hpp"

#include "cli/serve/draft.hpp"

#include <algorithm>
#include <cmath>

namespace kiln::cli::serve {
namespace {

/// The most pixels that are sent for one view, and the most of the plane that they may stand for.
constexpr std::int64_t most_sent = std::int64_t{1} << 24, most_covered = std::int64_t{1} << 32;

/// Some pixels along one axis of a level, counted from its corner.
struct Span {
  std::int64_t first = 0, count = 0;
  /// The pixels of the plane that each stands for.
  double pitch = 1;
};

std::int64_t halved(std::int64_t side, int level) { return std::max<std::int64_t>(side >> level, 1); }

/// Of a side of the plane, the part within `reach` of `centre`.
Span visible_span(std::int64_t side, int level, double centre, double reach) {
  const auto count = static_cast<double>(halved(side, level));
  const double pitch = static_cast<double>(side) / count;
  const double first = std::clamp(std::floor((centre - reach) / pitch), 0.0, count);
  const double end = std::clamp(std::ceil((centre + reach) / pitch), 0.0, count);
  return {static_cast<std::int64_t>(first), static_cast<std::int64_t>(end - first), pitch};
}

View::Camera fitted_camera(const Plane& plane, const View& view) {
  const auto width = static_cast<double>(plane.bounds.width), height = static_cast<double>(plane.bounds.height);
  return {plane.bounds.x + width / 2, plane.bounds.y + height / 2,
          std::min(view.width / width, view.height / (height * plane.aspect))};
}

struct Visible {
  int level = 0;
  Span across, down;
};

/// In the smallest level that still has a pixel for each of the screen's.
Visible visible_part(const Plane& plane, const View& view) {
  const Region& bounds = plane.bounds;
  const auto [x, y, zoom] = view.camera.value_or(fitted_camera(plane, view));
  const int last_level = std::ilogb(std::max(bounds.width, bounds.height));
  for (int level = std::clamp(std::ilogb(1 / (zoom * std::max(plane.aspect, 1.0))), 0, last_level);; ++level) {
    const Visible visible{level, visible_span(bounds.width, level, x - bounds.x, view.width / zoom / 2),
                          visible_span(bounds.height, level, y - bounds.y, view.height / (zoom * plane.aspect) / 2)};
    if (visible.across.count * visible.down.count <= most_sent) return visible;
  }
}

/// A draft and its bounds, which may miss those of the level by a rounding.
std::pair<Node, Region> add_fitting_draft(const RenderSession& session, const Plane& plane, std::size_t changing,
                                          int level) {
  if (plane.whole.depth > 1) throw Error("a volume has no draft");
  const Node draft = add_draft(session, plane.picture, session.graph.output_of(changing), level);
  const Region bounds = session.describe(draft).bounds;
  if (std::abs(bounds.width - halved(plane.bounds.width, level)) > 2 ||
      std::abs(bounds.height - halved(plane.bounds.height, level)) > 2) {
    throw Error("the graph does not scale, so it has no draft");
  }
  return {draft, bounds};
}

}  // namespace

Picture render_picture(const RenderSession& session, const Cut& cut, const View& view) {
  Picture picture{add_plane(session, cut)};
  const Plane& plane = picture.plane;
  const auto [level, across, down] = visible_part(plane, view);
  picture.level = level;
  picture.is_draft = view.draft_from && level > 0;
  if (across.count * across.pitch * down.count * down.pitch > most_covered) {
    throw Error("the view covers more than 2^32 pixels; zoom in, or start with --roi");
  }

  // Even at level 0 the added node serves: the conversion for the screen is timed as its work, not as the user's
  // node's.
  const auto [small, bounds] = picture.is_draft
                                   ? add_fitting_draft(session, plane, *view.draft_from, level)
                                   : std::pair{plane.picture.then("downsample", {{"level", level}}), plane.bounds};
  RenderOptions options = session.options;
  options.region = intersection(bounds, {bounds.x + across.first, bounds.y + down.first, 0, across.count, down.count});
  if (options.region.empty()) return picture;
  if (!plane.format.is_data() || plane.is_labels) options.format = Format::rgba8();
  options.report = &picture.report;
  options.trace = true;
  picture.image = session.engine.render(plane.is_labels ? small.then("label-colors") : small, options);
  std::ranges::copy(plane.planning, std::back_inserter(picture.report.timeline));
  picture.warnings = session.graph.warnings_with(picture.report);
  picture.covers = {plane.bounds.x + across.first * across.pitch, plane.bounds.y + down.first * down.pitch,
                    options.region.width * across.pitch, options.region.height * down.pitch};
  return picture;
}

Sample render_sample(const RenderSession& session, const Cut& cut, std::int64_t x, std::int64_t y) {
  const Plane plane = add_plane(session, cut);
  RenderOptions options = session.options;
  options.region = {x, y, 0, 1, 1};
  if (!plane.bounds.contains(options.region)) return {};

  // Data is read in its own type, since a float cannot hold every label.
  RenderOptions exact = options;
  if (plane.format.is_data()) exact.format = plane.format;
  const Image image = session.engine.render(plane.picture, exact);
  const Format& format = image.info().format;
  Format doubles = format.working(format.light, format.alpha);
  doubles.type = SampleType::f64;
  Sample sample{std::vector<double>(format.channels()), plane.is_labels};
  convert(image.pixels(), Pixels::picture(sample.values.data(), 1, 1, doubles));
  if (format.is_data() && !plane.is_labels) return sample;

  const Image shown = plane.is_labels ? session.engine.render(plane.picture.then("label-colors"), options) : image;
  std::array<std::uint8_t, 4> bytes{};
  convert(shown.pixels(), Pixels::picture(bytes.data(), 1, 1, Format::rgba8()));
  sample.bytes.assign(bytes.begin(), bytes.end());
  return sample;
}

}  // namespace kiln::cli::serve
