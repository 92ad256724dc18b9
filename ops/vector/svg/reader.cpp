#include "ops/vector/svg/reader.hpp"

#include "ops/vector/path/syntax.hpp"
#include "ops/vector/svg/gradients.hpp"
#include "ops/vector/svg/shapes.hpp"
#include "ops/vector/svg/style.hpp"

#include <fmt/format.h>
#include <kiln/engine/parallel.hpp>
#include <kiln/engine/view.hpp>

#include <map>
#include <tuple>
#include <utility>

namespace kiln::svg {
namespace {

using contour::Affine;
using contour::Box;
using contour::Path;
using contour::Point;
using contour::Shape;

/// What an element takes from those around it.
struct Context {
  Style style;
  Affine transform;
  std::optional<std::size_t> group;
  /// When set, shapes go here instead of being painted.
  std::vector<Shape>* clip = nullptr;
  int depth = 0;
  std::size_t group_depth = 0;
  /// The size that a `use` gives to the `symbol` or `svg` that it refers to.
  std::optional<double> used_width, used_height;
};

class PageReader {
public:
  PageReader(const std::shared_ptr<ByteSource>& file, Format format)
      : document_(file),
        sheet_(document_),
        gradients_(document_, [this](Element stop) { return colour_of_stop(stop); }),
        format_(std::move(format)) {}

  Page read() && {
    if (!sheet_.gaps().empty()) document_.give_up(sheet_.gaps().front().where, sheet_.gaps().front().feature);
    if (const Element use = document_.circular_use()) document_.give_up(use, "a <use> that leads back to itself");
    read_paths();
    const std::optional<Point> size = declared_size(document_);
    Context context;
    context.style.measures.viewport = size.value_or(default_viewport);
    draw(document_.root(), context);
    const Point page = checked_size(size ? *size : painted_bounds().high, document_);
    convert_paints();
    return {std::move(drawing_), page};
  }

private:
  /// Turns the plain colours that the marks hold into the format. One call for all of them is far quicker.
  void convert_paints() {
    if (drawing_.marks.empty()) return;
    using Samples = decltype(contour::Paint::samples);
    std::vector<Samples> colours, converted(drawing_.marks.size());
    for (const contour::Mark& mark : drawing_.marks) colours.push_back(mark.paint.samples);
    convert(ConstPixels::picture(colours.data(), std::ssize(colours), 1, {.alpha = Alpha::straight}),
            Pixels::picture(converted.data(), std::ssize(colours), 1, format_));
    for (std::size_t i = 0; i < converted.size(); ++i) drawing_.marks[i].paint.samples = converted[i];
  }

  Box painted_bounds() const {
    Box box;
    for (const contour::Mark& mark : drawing_.marks) {
      const Shape& shape = mark.shape;
      const double margin = shape.pen ? shape.pen->width / 2 * shape.transform.stretch() : 0;
      box.add(shape.path->bounds(shape.transform).grown(margin));
    }
    return box;
  }

  void draw(Element element, Context context) {
    if (!document_.conditions_hold(element)) return;
    if (++context.depth > Document::deepest) document_.fail(element, "elements and their uses nest too deep");
    context.style = style_of(element, context.style, sheet_, document_);
    const Style::Own own = context.style.own;
    if (!own.displayed || (own.opacity == 0 && context.clip == nullptr)) return;
    const Geometry geometry{element, context.style.measures, document_};
    const auto path = path_of(element, geometry);
    context.transform = context.transform * transform_of(element, path.get(), context.style);
    const bool is_use = document_.name_of(element) == "use";
    if (is_use) context.transform = context.transform * Affine::translation(geometry.point("x", "y"));

    if (context.clip != nullptr && !path && !is_use) {
      document_.give_up(element, fmt::format("<{}> in a <clipPath>", element.name()));
    }
    const std::optional<std::size_t> clip = clip_of(element, path.get(), context);
    const bool paints_once =
        path && (!context.style.is_seen(context.style.fill) || !context.style.is_seen(context.style.stroke));
    if (context.clip == nullptr && (clip || (own.opacity < 1 && !paints_once))) {
      open_group(element, context, std::exchange(context.style.own.opacity, 1.0f), clip);
    }
    path ? draw_shape(element, path, context) : draw_container(element, std::move(context));
  }

  /// `path` is null unless the element is a shape.
  Affine transform_of(Element element, const Path* path, const Style& style) const {
    if (!style.own.origin_in_shape) return style.own.transform_about({{}, style.measures.viewport});
    if (path == nullptr) document_.give_up(element, "a transform about a group's bounding box");
    return style.own.transform_about(path->bounds());
  }

  void open_group(Element element, Context& context, float opacity, std::optional<std::size_t> clip) {
    if (++context.group_depth > contour::Drawing::deepest) {
      document_.give_up(element,
                        fmt::format("translucent or clipped groups more than {} deep", contour::Drawing::deepest));
    }
    // A plot may give each of its markers the same clip. They then share one group.
    if (const auto last = drawing_.marks.empty() ? std::nullopt : drawing_.marks.back().group; last && opacity == 1) {
      const contour::Group& group = drawing_.groups[*last];
      if (group.parent == context.group && group.opacity == 1 && group.clip == clip) {
        context.group = last;
        return;
      }
    }
    drawing_.groups.push_back({context.group, opacity, clip});
    context.group = drawing_.groups.size() - 1;
  }

  /// Path data is most of a file, so it is read first, on all threads, and once however often it is used.
  void read_paths() {
    const std::vector<Element>& elements = document_.path_elements();
    for (const Element element : elements) paths_[element] = nullptr;
    parallel_for(elements.size(), [&](std::size_t i) {
      try {
        paths_.at(elements[i]) = std::make_shared<const Path>(contour::parse_path(elements[i].attribute("d").value()));
      } catch (const Error&) {  // NOLINT(bugprone-empty-catch): it is read again, and reported, if it is ever drawn.
      }
    });
  }

  /// Null unless it is a shape.
  std::shared_ptr<const Path> path_of(Element element, const Geometry& geometry) const {
    if (const auto known = paths_.find(element); known != paths_.end() && known->second) return known->second;
    auto read = geometry.path();
    return read ? std::make_shared<const Path>(std::move(*read)) : nullptr;
  }

  void draw_shape(Element element, const std::shared_ptr<const Path>& path, const Context& context) {
    const Style& style = context.style;
    if (!style.visible) return;
    if (context.clip != nullptr) return context.clip->push_back({path, context.transform, {style.clip_rule}});

    for (const bool is_stroke : {style.stroke_first, !style.stroke_first}) {
      const Ink& ink = is_stroke ? style.stroke : style.fill;
      auto gradient = gradient_of(element, ink.server, *path, style.measures);
      Colour colour = gradient ? Colour{0, 0, 0, ink.opacity} : style.colour_of(ink);
      colour.a *= style.own.opacity;
      if (colour.a == 0) continue;
      Shape shape{path, context.transform, {is_stroke ? contour::FillRule::nonzero : style.fill_rule}};
      if (is_stroke) shape.pen = shared_pen(style.pen);
      const contour::Paint paint{{colour.r, colour.g, colour.b, colour.a}, colour.a};
      drawing_.marks.push_back({std::move(shape), paint, context.group, std::move(gradient)});
    }
  }

  std::shared_ptr<const contour::Pen> shared_pen(const contour::Pen& pen) {
    if (!last_pen_ || *last_pen_ != pen) last_pen_ = std::make_shared<const contour::Pen>(pen);
    return last_pen_;
  }

  /// Null if the plain colour is to be painted.
  std::shared_ptr<const contour::Gradient> gradient_of(Element shape, Element server, const Path& path,
                                                       const Measures& measures) {
    if (server.empty()) return nullptr;
    if (!gradients_.is_gradient(server)) document_.give_up(shape, fmt::format("paint from a <{}>", server.name()));
    try {
      return gradients_.for_path(server, path, measures);
    } catch (const Cancelled&) {
      throw;
    } catch (const Unsupported&) {
      throw;
    } catch (const Error& error) {
      document_.give_up(server, error.what());
    }
  }

  Colour colour_of_stop(Element stop) {
    const Style style = style_of(stop, style_in_place(stop.parent()), sheet_, document_);
    return style.colour_of(style.own.stop);
  }

  void draw_container(Element element, Context context) {
    const std::string_view name = document_.name_of(element);
    if (name == "use") return draw_use(element, std::move(context));
    if (name == "svg" || name == "symbol") return draw_viewport(element, std::move(context));
    if (name != "g" && name != "a" && name != "switch") document_.give_up(element, fmt::format("<{}>", name));
    context.used_width = context.used_height = std::nullopt;
    draw_children(element, context);
  }

  void draw_children(Element parent, const Context& context) {
    for (const Element child : parent) {
      if (!document_.paints_in_place(child)) continue;
      draw(child, context);
      if (document_.name_of(parent) == "switch" && document_.conditions_hold(child)) return;
    }
  }

  void draw_use(Element use, Context context) {
    const Element target = document_.target_of(use);
    if (target.empty()) document_.give_up(use, "a <use> of something that is not in the file");
    const Geometry geometry{use, context.style.measures, document_};
    context.used_width = geometry.across("width");
    context.used_height = geometry.down("height");
    draw(target, std::move(context));
  }

  void draw_viewport(Element element, Context context) {
    Measures& measures = context.style.measures;
    const Geometry geometry{element, measures, document_};
    const bool is_root = element == document_.root();
    Point size = measures.viewport;
    if (!is_root) {
      size = {std::exchange(context.used_width, {}).value_or(geometry.across("width").value_or(size.x)),
              std::exchange(context.used_height, {}).value_or(geometry.down("height").value_or(size.y))};
      context.transform = context.transform * Affine::translation(geometry.point("x", "y"));
    }
    if (!element.attribute("refX").empty() || !element.attribute("refY").empty()) {
      document_.give_up(element, "refX or refY");
    }
    const auto view = geometry.view_box();
    measures.viewport = view ? view->size() : size;
    if (std::min({size.x, size.y, measures.viewport.x, measures.viewport.y}) <= 0) return;

    if (!is_root && !context.style.own.overflows) {
      open_group(element, context, 1, drawing_.clips.size());
      drawing_.clips.push_back({{std::make_shared<const Path>(Path::rectangle({{}, size})), context.transform}});
    }
    if (view) context.transform = context.transform * geometry.fit(*view, size);
    draw_children(element, context);
  }

  /// Which of the drawing's clips an element shows through, if any. `path` is null unless it is a shape.
  std::optional<std::size_t> clip_of(Element element, const Path* path, const Context& clipped) {
    const Element clip = clipped.style.own.clip_path;
    if (clip.empty()) return std::nullopt;
    if (document_.name_of(clip) != "clipPath") document_.give_up(element, "a clip-path that names no <clipPath>");
    const Style& style = style_in_place(clip);
    if (clipped.clip != nullptr || !style.own.clip_path.empty()) document_.give_up(element, "a clip of a clip path");

    Affine transform = clipped.transform * style.own.transform;
    if (std::string_view{clip.attribute("clipPathUnits").value()} == "objectBoundingBox") {
      if (path == nullptr) document_.give_up(element, "a clip in the units of a group's bounding box");
      const Box box = path->bounds();
      transform =
          transform * (box.empty() ? Affine::scaling({}) : Affine::translation(box.low) * Affine::scaling(box.size()));
    }
    const Point viewport = clipped.style.measures.viewport;
    const auto [entry, is_new] =
        clips_.try_emplace({clip, transform.entries(), viewport.x, viewport.y}, drawing_.clips.size());
    if (is_new) {
      document_.count(clip);
      std::vector<Shape> shapes;
      Context context{.style = style, .transform = transform, .clip = &shapes, .depth = clipped.depth};
      context.style.measures.viewport = viewport;
      draw_children(clip, context);
      drawing_.clips.push_back(std::move(shapes));
    }
    return entry->second;
  }

  /// The style that an element has where it stands in the file.
  const Style& style_in_place(Element element) {
    if (const auto known = styles_.find(element); known != styles_.end()) return known->second;
    if (element.type() != pugi::node_element) return styles_[element];
    return styles_[element] = style_of(element, style_in_place(element.parent()), sheet_, document_);
  }

  Document document_;
  StyleSheet sheet_;
  Gradients gradients_;
  Format format_;
  contour::Drawing drawing_;
  std::map<Element, std::shared_ptr<const Path>> paths_;
  std::map<Element, Style> styles_;
  /// By the clip path, its transform and the size of the viewport.
  std::map<std::tuple<Element, std::array<double, 6>, double, double>, std::size_t> clips_;
  std::shared_ptr<const contour::Pen> last_pen_;
};

}  // namespace

void Page::transform(const Affine& by) {
  const auto move = [&](Shape& shape) { shape.transform = by * shape.transform; };
  for (contour::Mark& mark : drawing.marks) move(mark.shape);
  for (auto& clip : drawing.clips) std::for_each(clip.begin(), clip.end(), move);
}

Page read_page(const std::shared_ptr<ByteSource>& file, const Format& format) {
  return PageReader{file, format}.read();
}

}  // namespace kiln::svg
