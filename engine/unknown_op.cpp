#include "engine/unknown_op.hpp"

#include "engine/gegl_names.hpp"

#include <fmt/format.h>
#include <kiln/engine/equivalents.hpp>
#include <kiln/support/words.hpp>

namespace kiln {
namespace {

std::string advice_for_op(std::string_view key, const std::vector<std::string_view>& known) {
  if (const auto equivalent = find_equivalent(key)) return advice_from(*equivalent);
  if (std::string slip = did_you_mean(key, known); !slip.empty()) return slip;
  if (key.starts_with("gimp:")) return "; kiln has only some of GIMP's ops, which 'kiln ops' lists";
  if (key.find(':') != std::string_view::npos) return "; load its plugin, with --plugin or KILN_PLUGIN_PATH";
  for (const Equivalent& equivalent : all_equivalents()) {
    const bool is_misspelled_word = !did_you_mean(key, words_of(equivalent.words)).empty();
    if (is_misspelled_word && !equivalent.chain.empty()) return advice_from(equivalent);
  }
  return "; 'kiln ops' lists them all, and 'kiln help WORD' searches them";
}

}  // namespace

std::string unknown_op_message(std::string_view name, std::string_view key,
                               const std::vector<std::string_view>& known) {
  if (is_gegl_op(key)) {
    return fmt::format("{} is a GEGL op that kiln does not have; 'kiln ops' lists those it has", in_quotes(name));
  }
  return fmt::format("unknown op {}{}", in_quotes(name), advice_for_op(key, known));
}

}  // namespace kiln
