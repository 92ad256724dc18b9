#include "ops/vector/svg/librsvg/workarounds.hpp"

#include <kiln/support/words.hpp>

#include <initializer_list>
#include <string>
#include <string_view>
#include <utility>

namespace kiln::svg {
namespace {

/// librsvg would test conditions against the user's locale, and would choose HTML that it cannot paint.
void settle_conditions(Element element, const Document& document) {
  const bool holds = document.conditions_hold(element);
  for (const char* name : {"requiredExtensions", "requiredFeatures", "systemLanguage"}) element.remove_attribute(name);
  if (!holds) element.append_attribute("requiredExtensions") = "none";
}

/// librsvg 2.54 does not know `feDropShadow`, and paints nothing at all of what has one. This puts the primitives that
/// define it in its place. The element itself becomes the flood, so that its colour may still come from CSS.
void write_out_drop_shadow(Element shadow) {
  const std::string_view name = shadow.name();
  const std::string prefix{name.substr(0, name.find(':') + 1)};
  using Attributes = std::initializer_list<std::pair<const char*, const char*>>;
  const auto fill_in = [&](Element added, const char* kind, Attributes attributes) {
    added.set_name((prefix + kind).c_str());
    for (const auto& [attribute, value] : attributes) {
      if (*value != '\0') added.append_attribute(attribute) = value;
    }
    return added;
  };
  const auto given = [&](const char* attribute, const char* initial = "") {
    return shadow.attribute(attribute).as_string(initial);
  };
  const auto before = [&] { return shadow.parent().insert_child_before(pugi::node_element, shadow); };
  const auto after = [](Element last) { return last.parent().insert_child_after(pugi::node_element, last); };

  fill_in(before(), "feOffset", {{"in", given("in")}, {"result", "kiln-caster"}});
  fill_in(before(), "feGaussianBlur", {{"stdDeviation", given("stdDeviation", "2")}});
  fill_in(before(), "feOffset", {{"dx", given("dx", "2")}, {"dy", given("dy", "2")}, {"result", "kiln-shade"}});
  const Element tinted = fill_in(after(shadow), "feComposite", {{"in2", "kiln-shade"}, {"operator", "in"}});
  Element merge = fill_in(after(tinted), "feMerge", {});
  for (const char* each : {"x", "y", "width", "height", "result", "color-interpolation-filters"}) {
    if (const auto attribute = shadow.attribute(each)) merge.append_copy(attribute);
  }
  fill_in(merge.append_child(pugi::node_element), "feMergeNode", {});
  fill_in(merge.append_child(pugi::node_element), "feMergeNode", {{"in", "kiln-caster"}});
  shadow.remove_attribute("result");
  fill_in(shadow, "feFlood", {});
}

/// librsvg would apply a `style` element whatever medium it is meant for.
void settle_media(Element style) {
  const std::string media = canonical_name(style.attribute("media").value());
  if (media == "print" || media.ends_with("dark)")) style.remove_children();
}

void work_around(Element element, const Document& document) {
  const std::string_view name = document.name_of(element);
  if (name.empty()) return;
  settle_conditions(element, document);
  if (name == "style") settle_media(element);
  if (name == "feDropShadow") write_out_drop_shadow(element);
  for (const Element child : element) work_around(child, document);
}

}  // namespace

void work_around_librsvg(Document& document) { work_around(document.root(), document); }

}  // namespace kiln::svg
