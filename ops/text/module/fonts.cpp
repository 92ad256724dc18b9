#include "ops/text/module/fonts.hpp"

#include <fmt/format.h>
#include <pango/pangofc-font.h>
#include <pango/pangofc-fontmap.h>
#include <pango/pangoft2.h>
#include <unistd.h>
#include <kiln/support/words.hpp>

#include <algorithm>
#include <utility>

namespace kiln::lettering {
namespace {

/// Only outlines can be drawn, and they are drawn as they were designed.
void prefer_plain_outlines(FcPattern* pattern, gpointer /*data*/) {
  for (const auto& [property, wanted] : {std::pair{FC_OUTLINE, FcTrue}, {FC_COLOR, FcFalse}, {FC_HINTING, FcFalse}}) {
    FcPatternDel(pattern, property);
    FcPatternAddBool(pattern, property, wanted);
  }
}

/// Fontconfig ignores letter case and spaces in the name of a family.
std::string family_key(std::string_view family) {
  std::string key = canonical_name(family);
  std::erase(key, '-');
  return key;
}

/// A font may have several names, such as one in each language.
std::vector<std::string_view> families_of(PangoFont* font) {
  const FcPattern* pattern = pango_fc_font_get_pattern(reinterpret_cast<PangoFcFont*>(font));
  std::vector<std::string_view> families;
  for (FcChar8* name = nullptr;
       FcPatternGetString(pattern, FC_FAMILY, static_cast<int>(families.size()), &name) == FcResultMatch;) {
    families.emplace_back(reinterpret_cast<const char*>(name));
  }
  return families;
}

using Description = Owned<PangoFontDescription, pango_font_description_free>;

/// Pango takes any last words that can name a style for one, even in Times New Roman or Arial Black. So the families
/// that end in those words are asked for too, and the longest first.
Description description_of(const std::string& font) {
  Description plain{pango_font_description_from_string(font.c_str())};
  const char* const stated_family = pango_font_description_get_family(plain);
  if (stated_family == nullptr) {
    pango_font_description_set_family(plain, "Sans");
    return plain;
  }
  std::string family = stated_family;
  if (!font.starts_with(family) || font.find(',', family.size()) != std::string::npos) return plain;

  std::string families = family, style;
  for (const std::string_view word : words_of(std::string_view{font}.substr(family.size()))) {
    family += fmt::format(" {}", word);
    families.insert(0, family + ',');
    // Upright is the default, and this word for it would cancel an Italic after it.
    if (canonical_name(word) != "roman") style += fmt::format(" {}", word);
  }
  return Description{pango_font_description_from_string(fmt::format("{},{}", families, style).c_str())};
}

/// `wanted` lists the families, between commas, that the name `font` may mean.
void warn_of_stand_in(std::string_view font, std::string_view wanted, PangoFont* found, const Warn& warn) {
  const std::vector<std::string_view> families = families_of(found);
  std::vector<std::string_view> served =
      words_of("sans sans-serif serif mono monospace cursive fantasy system-ui emoji math");
  served.insert(served.end(), families.begin(), families.end());
  const std::vector<std::string_view> names = words_of(wanted, ",");
  if (names.empty() || families.empty()) return;
  if (std::ranges::find_first_of(names, served, {}, family_key, family_key) != names.end()) return;
  warn(fmt::format("the font {} is not installed, so {} is used", in_quotes(font), in_quotes(families.front())));
}

PangoFontMap* new_font_map() {
  const FcFontSet* installed = FcConfigGetFonts(nullptr, FcSetSystem);
  if (installed == nullptr || installed->nfont == 0) {
    throw Error("Fontconfig finds no font; install some, such as the package fonts-dejavu-core");
  }
  PangoFontMap* map = pango_ft2_font_map_new();
  pango_fc_font_map_set_default_substitute(reinterpret_cast<PangoFcFontMap*>(map), prefer_plain_outlines, nullptr,
                                           nullptr);
  return map;
}

struct SharedFontMap {
  std::mutex mutex;
  PangoFontMap* map = nullptr;
  pid_t process = 0;
  int uses_left = 0;
};

}  // namespace

InstalledFonts::InstalledFonts() {
  // A font map remembers every font and size that it was asked for, so it is replaced now and then.
  constexpr int uses_per_map = 256;
  static SharedFontMap shared;
  lock_ = std::unique_lock{shared.mutex};
  // A forked child lacks the threads that its parent's map would wait for, and so must abandon it.
  const bool is_ours = shared.process == getpid();
  if (!is_ours || shared.uses_left == 0) {
    PangoFontMap* const old = std::exchange(shared.map, new_font_map());
    if (is_ours) g_object_unref(old);
    shared.process = getpid();
    shared.uses_left = uses_per_map;
  }
  --shared.uses_left;
  map_ = shared.map;
}

Owned<PangoContext> InstalledFonts::context_for(const std::string& font, int size, const Warn& warn) const {
  Owned<PangoContext> context{pango_font_map_create_context(map_)};
  const Description description = description_of(font);
  pango_font_description_set_absolute_size(description, size);
  // Lines are always level.
  pango_font_description_unset_fields(description, PANGO_FONT_MASK_GRAVITY);
  pango_context_set_font_description(context, description);

  const Owned<PangoFont> found{pango_context_load_font(context, description)};
  if (found == nullptr) throw Error("none of the installed fonts is a TrueType or OpenType font");
  warn_of_stand_in(font, pango_font_description_get_family(description), found, warn);
  return context;
}

}  // namespace kiln::lettering
