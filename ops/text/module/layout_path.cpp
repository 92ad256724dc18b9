#include "ops/text/module/layout_path.hpp"

#include "ops/text/module/glyph_path.hpp"
#include "ops/text/module/owned.hpp"

#include <fmt/format.h>
#include <fmt/ranges.h>
#include <kiln/engine/cancellation.hpp>

#include <map>
#include <set>
#include <span>

namespace kiln::lettering {
namespace {

std::span<const PangoGlyphInfo> glyphs_of(const PangoLayoutRun& run) {
  return {run.glyphs->glyphs, static_cast<std::size_t>(run.glyphs->num_glyphs)};
}

/// How many whole pixels a line takes above and below its baseline.
std::pair<int, int> ascent_and_descent_of(PangoLayoutLine* line) {
  PangoRectangle box{};
  pango_layout_line_get_pixel_extents(line, nullptr, &box);
  return {-box.y, box.y + box.height};
}

/// Pango's own sums overflow at about two million pixels, and it does not say so.
void require_modest_size(PangoLayout* layout) {
  constexpr std::int64_t most_pixels = 1'000'000;
  std::int64_t height = 0;
  for (const GSList* lines = pango_layout_get_lines_readonly(layout); lines != nullptr; lines = lines->next) {
    auto* line = static_cast<PangoLayoutLine*>(lines->data);
    std::int64_t width = 0;
    for (const GSList* runs = line->runs; runs != nullptr; runs = runs->next) {
      for (const PangoGlyphInfo& glyph : glyphs_of(*static_cast<const PangoLayoutRun*>(runs->data))) {
        width += std::abs(std::int64_t{glyph.geometry.width});
      }
    }
    const auto [ascent, descent] = ascent_and_descent_of(line);
    height += ascent + descent;
    if (std::max(width / PANGO_SCALE, height) > most_pixels) {
      throw Error(fmt::format("the text would be more than {} pixels wide or high", most_pixels));
    }
  }
}

class LayoutTracer {
public:
  explicit LayoutTracer(PangoLayout* layout)
      : text_(pango_layout_get_text(layout)),
        em_(pango_font_description_get_size(pango_context_get_font_description(pango_layout_get_context(layout)))) {}

  /// Its glyphs are in the order in which they are seen, from the left.
  void add_run(const PangoLayoutRun& run, int x, int baseline) {
    const int* cluster = run.glyphs->log_clusters;
    for (const PangoGlyphInfo& glyph : glyphs_of(run)) {
      const gunichar character = g_utf8_get_char(text_ + run.item->offset + *cluster++);
      const PangoGlyphGeometry& place = glyph.geometry;
      const auto add = [&](std::string_view path) {
        if (path.empty()) return;
        fmt::format_to(std::back_inserter(path_), "M{} {}{}", x + place.x_offset, baseline + place.y_offset, path);
      };
      if (const std::optional<std::string>& known = path_of(run.item->analysis.font, glyph.glyph)) {
        add(*known);
      } else if (g_unichar_isspace(character) == 0) {
        boxed_.insert(character);
        add(path_of_box(place.width, em_));
      }
      x += place.width;
    }
  }

  std::string finish(const Warn& warn) {
    constexpr std::size_t most_named = 8;
    std::vector<gunichar> named{boxed_.begin(), boxed_.end()};
    named.resize(std::min(named.size(), most_named));
    if (!named.empty()) {
      warn(fmt::format("no installed font has an outline for U+{:04X}{}, so a box is drawn", fmt::join(named, ", U+"),
                       named.size() < boxed_.size() ? " and others" : ""));
    }
    return std::move(path_);
  }

private:
  const std::optional<std::string>& path_of(PangoFont* font, PangoGlyph glyph) {
    const auto [entry, is_new] = known_.try_emplace({font, glyph});
    if (is_new && glyph == PANGO_GLYPH_EMPTY) entry->second = "";
    // The numbers above that stand for characters that no font has.
    if (is_new && glyph < PANGO_GLYPH_EMPTY && font != nullptr) entry->second = path_of_glyph(font, glyph);
    return entry->second;
  }

  const char* text_;
  int em_;
  std::map<std::pair<PangoFont*, PangoGlyph>, std::optional<std::string>> known_;
  std::set<gunichar> boxed_;
  std::string path_;
};

}  // namespace

LayoutPath path_of_layout(PangoLayout* layout, const Warn& warn) {
  require_modest_size(layout);
  LayoutTracer tracer{layout};
  const Owned<PangoLayoutIter, pango_layout_iter_free> place{pango_layout_get_iter(layout)};
  int top = 0;
  do {
    throw_if_cancelled();
    PangoLayoutLine* line = pango_layout_iter_get_line_readonly(place);
    const auto [ascent, descent] = ascent_and_descent_of(line);
    PangoRectangle aligned{};
    pango_layout_iter_get_line_extents(place, nullptr, &aligned);
    int x = aligned.x;
    for (const GSList* runs = line->runs; runs != nullptr; runs = runs->next) {
      const auto& run = *static_cast<const PangoLayoutRun*>(runs->data);
      tracer.add_run(run, x, (top + ascent) * PANGO_SCALE);
      x += pango_glyph_string_get_width(run.glyphs);
    }
    top += ascent + descent;
  } while (pango_layout_iter_next_line(place) != 0);
  return {.data = tracer.finish(warn), .height = top};
}

}  // namespace kiln::lettering
