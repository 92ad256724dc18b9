#include "ops/texture/face_order.hpp"

#include <fmt/format.h>
#include <kiln/engine/error.hpp>
#include <kiln/support/words.hpp>

#include <algorithm>
#include <filesystem>
#include <map>
#include <string>

namespace kiln::texture {
namespace {

/// A word for each face, as `plain_spelling` gives it. That drops a minus sign like any other hyphen.
using Naming = std::array<std::string_view, face_count>;

constexpr std::array namings{face_names,
                             Naming{"posx", "negx", "posy", "negy", "posz", "negz"},
                             Naming{"positivex", "negativex", "positivey", "negativey", "positivez", "negativez"},
                             Naming{"+x", "x", "+y", "y", "+z", "z"},
                             Naming{"xp", "xn", "yp", "yn", "zp", "zn"},
                             Naming{"xpos", "xneg", "ypos", "yneg", "zpos", "zneg"},
                             Naming{"xpositive", "xnegative", "ypositive", "ynegative", "zpositive", "znegative"},
                             Naming{"x+", "x", "y+", "y", "z+", "z"},
                             Naming{"right", "left", "top", "bottom", "front", "back"},
                             Naming{"right", "left", "up", "down", "front", "back"}};

constexpr std::string_view decimal_digits = "0123456789";

/// In lower case, without the marks that part words.
std::string plain_spelling(std::string_view text) {
  std::string plain = canonical_name(text);
  std::erase_if(plain, [](char letter) { return letter == '-' || letter == '.'; });
  return plain;
}

std::string plain_path(std::string_view file) {
  return plain_spelling(std::filesystem::path{file}.replace_extension().native());
}

/// Six names are a cube if they are the same but for the six words of the naming.
std::optional<std::vector<FacePlaces>> cubes_by(const Naming& naming, const std::vector<std::string>& names) {
  // For the text before and after a word: the place of the name that has each face's word between them.
  std::map<std::pair<std::string_view, std::string_view>, std::map<std::size_t, std::size_t>> candidates;
  for (std::size_t place = 0; place < names.size(); ++place) {
    const std::string_view name = names[place];
    for (std::size_t face = 0; face < face_count; ++face) {
      const std::string_view word = naming.at(face);
      for (auto at = name.find(word); at != std::string_view::npos; at = name.find(word, at + 1))
        candidates[{name.substr(0, at), name.substr(at + word.size())}][face] = place;
    }
  }

  std::vector<FacePlaces> cubes;
  std::vector<int> uses(names.size());
  for (const auto& [rest, places] : candidates) {
    if (places.size() < face_count) continue;
    FacePlaces& cube = cubes.emplace_back();
    for (const auto& [face, place] : places) {
      cube.at(face) = place;
      ++uses[place];
    }
  }
  if (std::ranges::any_of(uses, [](int count) { return count != 1; })) return std::nullopt;
  std::ranges::sort(cubes, {}, [](const FacePlaces& cube) { return std::ranges::min(cube); });
  return cubes;
}

std::optional<std::vector<FacePlaces>> cubes_by_any_naming(const std::vector<std::string>& names) {
  for (const Naming& naming : namings) {
    if (auto cubes = cubes_by(naming, names)) return cubes;
  }
  return std::nullopt;
}

std::string without_digits(std::string name) {
  std::erase_if(name, [](char letter) { return decimal_digits.find(letter) != std::string_view::npos; });
  return name;
}

/// Whether the names are all different, and only in one run of digits.
bool differ_in_one_number(const std::vector<std::string>& names) {
  const auto numbers_in = [](std::string_view name) { return words_of(name, without_digits(std::string{name})); };
  const std::vector<std::string_view> first = numbers_in(names.front());
  std::vector<bool> varies(first.size());
  for (const std::string& name : names) {
    const std::vector<std::string_view> numbers = numbers_in(name);
    if (without_digits(name) != without_digits(names.front()) || numbers.size() != first.size()) return false;
    for (std::size_t i = 0; i < first.size(); ++i) varies[i] = varies[i] || numbers[i] != first[i];
  }
  return std::ranges::count(varies, true) == 1 && std::ranges::adjacent_find(names) == names.end();
}

}  // namespace

FacePlaces places_of_listed_faces(std::string_view list) {
  std::vector<std::string> words;
  for (const std::string_view word : words_of(list, " \t,")) words.push_back(plain_spelling(word));
  const auto cubes = words.size() == face_count ? cubes_by_any_naming(words) : std::nullopt;
  if (!cubes) {
    throw Error(fmt::format("order must name each face once, as \"{}\" does, but it is {}", fmt::join(face_names, " "),
                            in_quotes(list)));
  }
  return cubes->front();
}

std::optional<std::vector<FacePlaces>> cubes_of_named_files(std::span<const std::string_view> files) {
  std::vector<std::string> names(files.size());
  std::ranges::transform(files, names.begin(), plain_path);
  if (auto cubes = cubes_by_any_naming(names)) return cubes;
  // The faces may have numbers beside their names, as in `1_front.png` and `2_back.png`.
  std::ranges::transform(names, names.begin(), without_digits);
  return cubes_by_any_naming(names);
}

bool are_numbered_faces(std::span<const std::string_view> files) {
  for (std::size_t first = 0; first < files.size(); first += face_count) {
    std::vector<std::string> names;
    for (const std::string_view file : files.subspan(first, face_count))
      names.push_back(canonical_name(std::filesystem::path{file}.replace_extension().native()));
    if (!differ_in_one_number(names)) return false;
  }
  return true;
}

}  // namespace kiln::texture
