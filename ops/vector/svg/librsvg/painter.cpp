#include "ops/vector/svg/painter.hpp"
#include "formats/reader_filter.hpp"
#include "ops/vector/path/syntax.hpp"
#include "ops/vector/svg/css.hpp"
#include "ops/vector/svg/librsvg/embedding.hpp"
#include "ops/vector/svg/librsvg/filter_reach.hpp"
#include "ops/vector/svg/librsvg/module.hpp"
#include "ops/vector/svg/shapes.hpp"

#include <fmt/format.h>
#include <kiln/formats/bytes.hpp>
#include <kiln/support/file_errors.hpp>

#include <algorithm>
#include <cmath>
#include <limits>
#include <memory>
#include <optional>
#include <utility>
#include <vector>

namespace kiln::svg {
namespace {

/// Rough measures of librsvg's memory. It holds each image twice.
constexpr double bytes_per_element = 3000, bytes_per_character = 3, bytes_per_image_pixel = 8;

/// Adds the drawing's name to errors, and tells the engine of the files that it has taken in.
class DrawingReader final : public io::ReaderFilter {
public:
  DrawingReader(std::unique_ptr<Reader> reader, std::filesystem::path name, std::vector<std::filesystem::path> files)
      : ReaderFilter(std::move(reader)), name_(std::move(name)), files_(std::move(files)) {}

  std::vector<std::filesystem::path> other_files() const override { return files_; }
  void read(const Pixels& band) override {
    naming(name_, [&] { ReaderFilter::read(band); });
  }

private:
  std::filesystem::path name_;
  std::vector<std::filesystem::path> files_;
};

LoadRequest request_for(std::string_view text, contour::Point page) {
  const auto bytes = io::bytes_of(text);
  LoadRequest request{.params = Params{librsvg_params}, .source = memory_source({bytes.begin(), bytes.end()})};
  request.params.set("page", std::vector{page.x, page.y});
  return request;
}

/// The far corner of all that a drawing paints.
contour::Point painted_corner(std::string_view text) {
  const Region bounds = librsvg().open(request_for(text, default_viewport))->info().bounds;
  return {static_cast<double>(bounds.width), static_cast<double>(bounds.height)};
}

/// An image that librsvg cannot decode takes no room.
bool librsvg_decodes(std::string_view uri) {
  return painted_corner(fmt::format("<svg><image width='1' height='1' href='{}'/></svg>", uri)).x > 0;
}

void set_size(Element root, contour::Point size) {
  set_attribute(root, "width", fmt::format("{}", size.x));
  set_attribute(root, "height", fmt::format("{}", size.y));
}

/// Finds the natural size by the rules of kiln's own reader, and states it in the root for librsvg.
contour::Point settle_size(Document& document) {
  Element root = document.root();
  const Geometry geometry{root, {}, document};
  // As in a browser, an attribute that is faulty counts as missing.
  for (const std::string_view name : {"width", "height", "viewBox"}) {
    try {
      if (name == "viewBox") {
        geometry.view_box();
      } else {
        geometry.across(name.data());
      }
    } catch (const Unsupported&) {
      root.remove_attribute(name.data());
    }
  }
  std::optional<contour::Point> size = declared_size(document);
  if (!size) {
    set_size(root, default_viewport);
    size = painted_corner(document.written());
  }
  set_size(root, checked_size(*size, document));
  if (!geometry.view_box()) set_attribute(root, "viewBox", fmt::format("0 0 {} {}", size->x, size->y));
  return *size;
}

/// The module moves its tiles by a transform on the root, which the root's own would override. So this removes that,
/// for the module to apply. It is empty if CSS sets it.
std::optional<contour::Affine> take_root_transform(Document& document) {
  const StyleSheet sheet{document};
  const auto transforms = [](const Declaration& each) { return each.property == "transform" && !each.is_attribute; };
  const auto may_transform = [](const StyleSheet::Gap& gap) {
    const auto has = [&](const char* word) { return gap.text.find(word) != std::string::npos; };
    return has("transform") && (has("svg") || has(":root"));
  };
  if (std::ranges::any_of(sheet.declarations_for(document.root()), transforms)) return std::nullopt;
  if (std::ranges::any_of(sheet.gaps(), may_transform)) return std::nullopt;
  const std::string text = document.root().attribute("transform").value();
  document.root().remove_attribute("transform");
  try {
    return contour::parse_transform(text);
  } catch (const Error&) {
    return contour::Affine{};
  }
}

/// A drawing as the module takes it.
struct Prepared {
  LoadRequest request;
  contour::Point size;
  Embedded embedded;
};

Prepared prepare(const io::Source& source, const Sandbox& sandbox, const Warn& warn, contour::Point scale) {
  Document document{source.open(), Blanks::kept};
  const Embedded embedded = embed_references(document, source, sandbox, librsvg_decodes, warn, scale);
  const contour::Point size = settle_size(document);
  const std::optional<double> reach = embedded.mentions_filters ? filter_reach(document) : std::nullopt;
  const std::optional<contour::Affine> own = take_root_transform(document);

  LoadRequest whole = request_for(document.written(), size);
  if (own) whole.params.set("root-transform", std::vector{own->a, own->b, own->c, own->d, own->e, own->f});
  whole.params.set("bytes", bytes_per_element * embedded.elements + bytes_per_image_pixel * embedded.pixels +
                                bytes_per_character * static_cast<double>(whole.source->size()));
  whole.params.set("patterned", embedded.has_patterns);
  whole.params.set("filtered", embedded.mentions_filters);
  if (reach) whole.params.set("filter-reach", *reach);
  whole.params.set("largest-font", std::fmin(embedded.styles.largest_font, std::numeric_limits<float>::max()));
  return {std::move(whole), size, embedded};
}

}  // namespace

Painter librsvg_painter(const io::Source& source, const Format& format, const Sandbox& sandbox, const Warn& warn) {
  constexpr contour::Point natural_scale{1, 1};
  const Prepared natural = prepare(source, sandbox, warn, natural_scale);
  const auto paint = [=](Expansion& node, const contour::Affine& transform, const Region& bounds) {
    const contour::Point scale{transform.a, transform.d};
    LoadRequest request = natural.request;
    if (natural.embedded.styles.has_non_scaling_strokes && scale != natural_scale) {
      request = naming(source.name(), [&] {
        return prepare(
                   source, sandbox, [](const auto&) {}, scale)
            .request;
      });
    }
    request.params.set("size", std::vector{static_cast<double>(bounds.width), static_cast<double>(bounds.height)});
    request.params.set("scale", std::vector{transform.a, transform.d});
    request.params.set("offset", std::vector{transform.e, transform.f});
    const Wire bytes = node.add_reader([request, name = source.name(), files = natural.embedded.files] {
      return std::make_unique<DrawingReader>(librsvg().open(request), name, files);
    });
    return node.add_copy(bytes, format, bounds);
  };
  return {natural.size, paint};
}

}  // namespace kiln::svg
