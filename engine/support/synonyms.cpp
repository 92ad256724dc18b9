#include "engine/support/synonyms.hpp"

#include <kiln/support/words.hpp>

#include <algorithm>

namespace kiln {
namespace {

struct Synonyms {
  std::string_view theirs, ours;
};

constexpr Synonyms synonym_table[]{
    // Parameters.
    {"sigma radius", "std-dev radius"},
    {"angle", "degrees"},
    {"amount strength factor", "scale value"},
    {"w", "width"},
    {"h", "height"},
    {"left", "x"},
    {"top", "y"},
    {"colour color background fill", "color value"},
    {"file filename src", "path"},
    {"gravity position", "anchor"},
    {"fuzz threshold", "tolerance"},
    {"text", "string"},
    {"pointsize font-size", "size"},
    {"kernel resample interpolation", "filter sampler"},
    {"shim spacing", "gap"},
    {"q", "quality"},
    // Choices.
    {"contain", "inside"},
    {"fill force", "stretch"},
    {"bicubic catrom", "cubic"},
    {"bilinear triangle", "linear"},
    {"point", "nearest"},
    {"centre middle", "center"},
    {"north", "top"},
    {"south", "bottom"},
    {"west", "left"},
    {"east horizontal", "right"},
    {"vertical", "down"},
    {"northwest north-west", "top-left"},
    {"northeast north-east", "top-right"},
    {"southwest south-west", "bottom-left"},
    {"southeast south-east", "bottom-right"},
};

}  // namespace

std::vector<std::string_view> synonyms_of(std::string_view name) {
  std::vector<std::string_view> found;
  for (const auto& [theirs, ours] : synonym_table) {
    if (std::ranges::count(words_of(theirs), name) == 0) continue;
    for (const std::string_view word : words_of(ours)) found.push_back(word);
  }
  return found;
}

}  // namespace kiln
