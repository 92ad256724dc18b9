// The work of the op `text`. Pango lays the text out, and `contour-fill` paints the outlines of its glyphs.

#include "ops/text/module/fonts.hpp"
#include "ops/text/module/layout_path.hpp"

#include <fmt/format.h>
#include <kiln/engine/op.hpp>

namespace kiln::lettering {
namespace {

void require_utf8(std::string_view text, std::string_view parameter) {
  const char* end = nullptr;
  if (g_utf8_validate_len(text.data(), text.size(), &end) != 0) return;
  throw Error(fmt::format("{} is not text in UTF-8, from byte {} on", parameter, end - text.data() + 1));
}

/// Replaces C's escapes. A backslash at the very end stands for itself.
std::string unescaped(std::string text) {
  const std::size_t final_backslashes = text.size() - (text.find_last_not_of('\\') + 1);
  if (final_backslashes % 2 == 1) text += '\\';
  const Owned<char, g_free> plain{g_strcompress(text.c_str())};
  return {plain};
}

/// Pango cannot be interrupted. Its time can grow with the square of the length of a line, and more so of a heap of
/// marks.
void require_modest_length(const std::string& text) {
  constexpr int most_characters = 1 << 14, most_marks = 256;
  int characters = 0, marks = 0;
  for (const char* at = text.c_str(); *at != '\0'; at = g_utf8_next_char(at)) {
    const gunichar character = g_utf8_get_char(at);
    marks = g_unichar_ismark(character) != 0 || g_unichar_iszerowidth(character) != 0 ? marks + 1 : 0;
    if (++characters > most_characters) throw Error(fmt::format("string has more than {} characters", most_characters));
    if (marks > most_marks) throw Error(fmt::format("string has more than {} combining marks in a row", most_marks));
  }
}

std::string string_of(const Params& given) {
  require_utf8(given.text("string"), "string");
  std::string text = unescaped(given.text("string"));
  require_utf8(text, "string");
  require_modest_length(text);
  return text;
}

LayoutPath typeset(const Params& given, const Warn& warn) {
  const std::string text = string_of(given);
  require_utf8(given.text("font"), "font");
  constexpr std::size_t longest_font = 1000;
  if (given.text("font").size() > longest_font) throw Error(fmt::format("font has more than {} bytes", longest_font));
  const int size = pango_units_from_double(given.number("size"));
  if (size == 0) return {};

  const InstalledFonts fonts;
  const Owned<PangoLayout> layout{pango_layout_new(fonts.context_for(given.text("font"), size, warn))};
  pango_layout_set_text(layout, text.c_str(), -1);
  pango_layout_set_alignment(layout, static_cast<PangoAlignment>(given.integer("alignment")));
  const auto wrap = static_cast<int>(given.integer("wrap"));
  if (wrap >= 0) pango_layout_set_width(layout, wrap * PANGO_SCALE);
  return path_of_layout(layout, warn);
}

/// How far text of this height moves down, in pixels.
std::int64_t drop_of(int height, const Params& given) {
  const std::int64_t room = given.integer("vertical-wrap");
  return room < 0 ? 0 : (room - height) * given.integer("vertical-alignment") / 2;
}

struct TypesetText {
  static constexpr OpInfo info{.name = "text"};

  static Wire expand(Expansion& node) {
    const Params& given = node.params();
    LayoutPath path = typeset(given, node.warn());
    if (path.data.empty()) return node.add("rectangle", {}, {{"width", 0}, {"height", 0}});
    const std::string transform =
        fmt::format("translate(0 {}) scale({})", drop_of(path.height, given), 1.0 / PANGO_SCALE);
    return node.add("contour-fill", {},
                    {{"d", std::move(path.data)}, {"transform", transform}, {"color", given.colour("color")}});
  }
};

const RegisterOp<TypesetText> typeset_text;

}  // namespace
}  // namespace kiln::lettering
