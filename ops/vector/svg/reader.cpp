#include "ops/vector/svg/reader.hpp"

#include "ops/vector/path/syntax.hpp"
#include "ops/vector/svg/shapes.hpp"
#include "ops/vector/svg/style.hpp"

#include <fmt/format.h>
#include <kiln/engine/parallel.hpp>
#include <kiln/engine/view.hpp>
#include <kiln/support/words.hpp>

#include <span>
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

/// Whether its conditions hold for a reader of English with no extensions.
bool conditions_hold(Element element) {
  const auto language = element.attribute("systemLanguage");
  const auto tags = words_of(language.value(), " ,-");
  return !element.attribute("requiredExtensions") && (!language || std::count(tags.begin(), tags.end(), "en") > 0);
}

class PageReader {
public:
  PageReader(const std::shared_ptr<ByteSource>& file, Format format, const Warn& warn)
      : document_(file, warn), sheet_(document_), format_(std::move(format)) {}

  Page read() && {
    document_.count(document_.root());
    read_paths();
    const std::optional<Point> size = declared_size();
    Context context;
    context.style.measures.viewport = size.value_or(Point{300, 150});  // What CSS gives a picture without a size.
    draw(document_.root(), context);
    const Point page = size ? *size : bounds_from(0, {}, true).high;
    if (!(page.x > 0 && page.y > 0)) document_.fail(document_.root(), "the drawing has no size; give it a viewBox");
    convert_paints();
    return {std::move(drawing_), page};
  }

private:
  /// A side that is missing, or is a share of some window, follows from the view box.
  std::optional<Point> declared_size() const {
    const Geometry root{document_.root(), {}, document_};
    const Point given = root.point("width", "height");
    if (given.x > 0 && given.y > 0) return given;
    if (!root.view_box()) return std::nullopt;
    const Point view = root.view_box()->size();
    if (given.x > 0) return view * (given.x / view.x);
    return given.y > 0 ? view * (given.y / view.y) : view;
  }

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

  /// Around the marks from `first` on, after a further transform.
  Box bounds_from(std::size_t first, const Affine& transform, bool with_strokes) const {
    Box box;
    for (const contour::Mark& mark : std::span{drawing_.marks}.subspan(first)) {
      const Shape& shape = mark.shape;
      const double margin = with_strokes && shape.pen ? shape.pen->width / 2 * shape.transform.stretch() : 0;
      box.add(shape.path->bounds(transform * shape.transform).grown(margin));
    }
    return box;
  }

  void draw(Element element, Context context) {
    if (!conditions_hold(element)) return;
    if (++context.depth > Document::deepest) document_.fail(element, "elements and their uses nest too deep");
    context.style = style_of(element, context.style, sheet_, document_);
    const Style::Own own = context.style.own;
    if (!own.displayed || (own.opacity == 0 && context.clip == nullptr)) return;
    context.transform = context.transform * Affine::translation(own.transform_origin) * own.transform *
                        Affine::translation(own.transform_origin * -1);

    const Element clip = take_clip_path(element, context);
    const auto path = path_of(element, context);
    const bool paints_once = path && (context.style.colour_of(context.style.fill).a == 0 ||
                                      context.style.colour_of(context.style.stroke).a == 0);
    if (context.clip == nullptr && (!clip.empty() || (own.opacity < 1 && !paints_once))) {
      open_group(element, context, std::exchange(context.style.own.opacity, 1.0f));
    }
    const std::size_t first_mark = drawing_.marks.size();
    path ? draw_shape(path, context) : draw_container(element, context);
    if (!clip.empty() && first_mark < drawing_.marks.size()) {
      const std::size_t index = add_clip(clip, context, first_mark);
      drawing_.groups[*context.group].clip = index;
    }
  }

  void open_group(Element element, Context& context, float opacity) {
    if (++context.group_depth > contour::Drawing::deepest) {
      document_.fail(element,
                     fmt::format("translucent or clipped groups nest more than {} deep", contour::Drawing::deepest));
    }
    drawing_.groups.push_back({context.group, opacity});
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
  std::shared_ptr<const Path> path_of(Element element, const Context& context) const {
    if (const auto known = paths_.find(element); known != paths_.end() && known->second) return known->second;
    auto read = Geometry{element, context.style.measures, document_}.path();
    return read ? std::make_shared<const Path>(std::move(*read)) : nullptr;
  }

  void draw_shape(const std::shared_ptr<const Path>& path, const Context& context) {
    const Style& style = context.style;
    if (!style.visible) return;
    if (context.clip != nullptr) return context.clip->push_back({path, context.transform, {style.clip_rule}});

    for (const bool is_stroke : {style.stroke_first, !style.stroke_first}) {
      Colour colour = style.colour_of(is_stroke ? style.stroke : style.fill);
      colour.a *= style.own.opacity;
      if (colour.a == 0) continue;
      Shape shape{path, context.transform, {is_stroke ? contour::FillRule::nonzero : style.fill_rule}};
      if (is_stroke) shape.pen = std::make_shared<const contour::Pen>(style.pen);
      drawing_.marks.push_back({std::move(shape), {{colour.r, colour.g, colour.b, colour.a}, colour.a}, context.group});
    }
  }

  void draw_container(Element element, Context context) {
    const std::string_view name = document_.name_of(element);
    if (name == "use") return draw_use(element, std::move(context));
    if (name == "svg" || name == "symbol") return draw_viewport(element, std::move(context));
    context.used_width = context.used_height = std::nullopt;
    if (name == "g" || name == "a" || name == "switch") return draw_children(element, context);
    document_.warn(element, fmt::format("<{}> is left out", name));
  }

  void draw_children(Element parent, const Context& context) {
    // These paint only where something refers to them, or never.
    static const auto unseen = words_of(
        "clipPath defs desc filter font linearGradient marker mask metadata pattern radialGradient script style symbol "
        "title view");
    for (const Element child : parent) {
      const std::string_view name = document_.name_of(child);
      if (name.empty() || std::count(unseen.begin(), unseen.end(), name) > 0) continue;
      draw(child, context);
      if (document_.name_of(parent) == "switch" && conditions_hold(child)) return;
    }
  }

  void draw_use(Element use, Context context) {
    const Element target = document_.target_of(use);
    if (target.empty()) return document_.warn(use, "a <use> of something that is not in the file is left out");
    const Geometry geometry{use, context.style.measures, document_};
    context.transform = context.transform * Affine::translation(geometry.point("x", "y"));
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
    const auto view = geometry.view_box();
    measures.viewport = view ? view->size() : size;
    if (std::min({size.x, size.y, measures.viewport.x, measures.viewport.y}) <= 0) return;

    if (!is_root && !context.style.own.overflows && context.clip == nullptr) {
      open_group(element, context, 1);
      drawing_.groups.back().clip = drawing_.clips.size();
      drawing_.clips.push_back({{std::make_shared<const Path>(Path::rectangle({{}, size})), context.transform}});
    }
    if (view)
      context.transform = context.transform * fit_view(*view, size, element.attribute("preserveAspectRatio").value());
    draw_children(element, context);
  }

  /// Takes the reference out of the context, of which each child gets a copy.
  Element take_clip_path(Element element, Context& context) {
    const std::string reference = std::exchange(context.style.own.clip_path, {});
    if (reference.empty()) return {};
    const Element clip = document_.find(reference);
    if (context.clip == nullptr && document_.name_of(clip) == "clipPath") return clip;
    document_.warn(element, context.clip != nullptr ? "clips of clip paths are left out"
                                                    : "a clip-path that names no <clipPath> is left out");
    return {};
  }

  /// Returns which of the drawing's clips it is, for an element whose marks start at `first_mark`.
  std::size_t add_clip(Element clip, const Context& clipped, std::size_t first_mark) {
    std::vector<Shape> shapes;
    Context context{.style = inherited_style(clip, clipped.style.measures), .clip = &shapes, .depth = clipped.depth};
    take_clip_path(clip, context);
    context.transform = clipped.transform * context.style.own.transform;
    if (std::string_view{clip.attribute("clipPathUnits").value()} == "objectBoundingBox") {
      const Box box = std::isnormal(clipped.transform.determinant())
                          ? bounds_from(first_mark, clipped.transform.inverse(), false)
                          : Box{};
      context.transform =
          context.transform *
          (box.empty() ? Affine::scaling({}) : Affine::translation(box.low) * Affine::scaling(box.size()));
    }
    const auto [entry, is_new] = clips_.try_emplace({clip, context.transform.entries()}, drawing_.clips.size());
    if (is_new) {
      document_.count(clip);
      draw_children(clip, context);
      drawing_.clips.push_back(std::move(shapes));
    }
    return entry->second;
  }

  /// The style that an element has where it stands in the file.
  Style inherited_style(Element element, const Measures& measures) {
    if (element.type() != pugi::node_element) return {.measures = measures};
    return style_of(element, inherited_style(element.parent(), measures), sheet_, document_);
  }

  Document document_;
  StyleSheet sheet_;
  Format format_;
  contour::Drawing drawing_;
  std::map<Element, std::shared_ptr<const Path>> paths_;
  std::map<std::pair<Element, std::array<double, 6>>, std::size_t> clips_;
};

}  // namespace

void Page::transform(const Affine& by) {
  const auto move = [&](Shape& shape) { shape.transform = by * shape.transform; };
  for (contour::Mark& mark : drawing.marks) move(mark.shape);
  for (auto& clip : drawing.clips) std::for_each(clip.begin(), clip.end(), move);
}

Page read_page(const std::shared_ptr<ByteSource>& file, const Format& format, const Warn& warn) {
  return PageReader{file, format, warn}.read();
}

}  // namespace kiln::svg
