#include "ops/vector/svg/librsvg/filter_reach.hpp"

#include "ops/vector/path/syntax.hpp"
#include "ops/vector/svg/css.hpp"
#include "ops/vector/svg/shapes.hpp"

#include <kiln/support/words.hpp>

#include <algorithm>
#include <cmath>
#include <limits>
#include <map>
#include <numbers>

namespace kiln::svg {
namespace {

constexpr double unbounded = std::numeric_limits<double>::infinity();
/// The three box blurs that stand for a Gaussian end within this many deviations.
constexpr double blur_reach = 3;

double largest_in(Element element, const char* attribute) {
  double largest = 0;
  for (const double number : read_numbers(element.attribute(attribute).value())) {
    largest = std::max(largest, std::abs(number));
  }
  return largest;
}

double reach_of_primitive(Element primitive, std::string_view name) {
  const auto says = [&](const char* attribute, std::string_view start) {
    return std::string_view{primitive.attribute(attribute).value()}.starts_with(start);
  };
  const auto reads_backdrop = [&](const char* attribute) {
    const std::string_view input = primitive.attribute(attribute).value();
    return input == "BackgroundImage" || input == "BackgroundAlpha";
  };
  constexpr double largest_kernel = 9;
  if (reads_backdrop("in") || reads_backdrop("in2") || says("edgeMode", "wrap") || says("stitchTiles", "stitch") ||
      largest_in(primitive, "kernelUnitLength") > 0 || largest_in(primitive, "order") > largest_kernel ||
      name == "feTile" || name == "feImage") {
    return unbounded;
  }
  return blur_reach * largest_in(primitive, "stdDeviation") +
         std::hypot(largest_in(primitive, "dx"), largest_in(primitive, "dy")) +
         std::numbers::sqrt2 * largest_in(primitive, "radius") + largest_in(primitive, "scale");
}

/// Any reach that it cannot bound is infinite, or an Error.
class ReachFinder {
public:
  explicit ReachFinder(Document& document) : document_(document), sheet_(document) {}

  double find() {
    for (const StyleSheet::Gap& gap : sheet_.gaps()) {
      for (const char* word : {"filter", "transform", "@import"}) {
        if (gap.text.find(word) != std::string::npos) return unbounded;
      }
    }
    // What is painted by reference has a scale of its own, which is not worked out.
    const auto hides_filter = [&](Element each) {
      const std::string_view name = document_.name_of(each);
      return (name == "marker" || name == "mask" || name == "pattern") && reach_of(each, 0) > 0;
    };
    return document_.root().find_node(hides_filter).empty() ? reach_of(document_.root(), 0) : unbounded;
  }

private:
  /// In the units of the element's parent.
  double reach_of(Element element, int depth) {
    if (depth > Document::deepest) return unbounded;
    double inner = document_.name_of(element) == "use" ? reach_of_target(element, depth) : 0;
    for (const Element child : element) {
      if (document_.paints_in_place(child)) inner = std::max(inner, reach_of(child, depth + 1));
    }
    if (inner > 0) inner *= scale_of_viewport(element);
    const std::vector<Declaration> declarations = sheet_.declarations_for(element);
    double reach = inner, stretch = 0;
    // Which declaration counts depends on which ones librsvg finds valid, so any may.
    for (const Declaration& each : declarations) {
      if (each.property == "filter") reach += reach_of_filters(each.value);
    }
    if (reach == 0) return 0;
    for (const Declaration& each : declarations) {
      if (each.property == "transform") stretch = std::max(stretch, contour::parse_transform(each.value).stretch());
    }
    return stretch > 0 ? reach * stretch : reach;
  }

  double reach_of_target(Element use, int depth) {
    const Element target = document_.target_of(use);
    if (target.empty()) return Document::link_of(use).value()[0] == '#' ? 0 : unbounded;
    const auto [entry, is_new] = targets_.try_emplace(target, unbounded);
    if (is_new) entry->second = reach_of(target, depth + 1);
    // The `use` may give the target a size.
    return entry->second > 0 && !target.attribute("viewBox").empty() ? unbounded : entry->second;
  }

  double scale_of_viewport(Element element) const {
    const Geometry geometry{element, {.viewport = {unbounded, unbounded}}, document_};
    const auto view = geometry.view_box();
    if (!view) return 1;
    return std::max(geometry.across("width").value_or(unbounded) / view->size().x,
                    geometry.down("height").value_or(unbounded) / view->size().y);
  }

  /// Of the value of the property `filter`: references, and functions such as `blur(2px)`.
  double reach_of_filters(std::string_view value) {
    if (value == "none") return 0;
    double reach = 0;
    for (const std::string_view call : words_of(value, ")")) {
      const auto bracket = call.find('(');
      const std::string function = canonical_name(call.substr(0, bracket));
      const std::string_view arguments = bracket == std::string_view::npos ? "" : call.substr(bracket + 1);
      if (function == "url") {
        reach += reach_of_filter(document_.find(arguments));
      } else if (function == "inherit" || value.find("em") != std::string_view::npos) {
        return unbounded;
      } else {
        // This counts the offset of a shadow as if it were a blur too.
        for (const std::string_view word : words_of(call, " ,(")) {
          const bool is_length =
              word.find_first_of("+-.0123456789") == 0 && word.back() >= 'a' && !word.ends_with("deg");
          if (is_length) reach += blur_reach * std::abs(read_length(word, 0, 0));
        }
      }
    }
    return reach;
  }

  double reach_of_filter(Element filter) {
    if (filter.empty()) return unbounded;
    const auto [entry, is_new] = filters_.try_emplace(filter, 0);
    if (!is_new) return entry->second;
    double& reach = entry->second;
    for (const Element primitive : filter) reach += reach_of_primitive(primitive, document_.name_of(primitive));
    const bool is_relative = std::string_view{filter.attribute("primitiveUnits").value()} == "objectBoundingBox";
    if (reach > 0 && is_relative) reach = unbounded;
    return reach;
  }

  Document& document_;
  StyleSheet sheet_;
  std::map<Element, double> targets_, filters_;
};

}  // namespace

std::optional<double> filter_reach(Document& document) try {
  const double reach = ReachFinder{document}.find();
  return std::isfinite(reach) ? std::optional{reach} : std::nullopt;
} catch (const Cancelled&) {
  throw;
} catch (const Error&) {
  return std::nullopt;
}

}  // namespace kiln::svg
