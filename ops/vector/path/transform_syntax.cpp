#include "ops/vector/path/scanner.hpp"
#include "ops/vector/path/syntax.hpp"

#include <kiln/engine/error.hpp>
#include <kiln/support/words.hpp>

#include <string>

namespace kiln::contour {
namespace {

/// The numbers between brackets, in degrees or pixels.
std::vector<double> read_bracketed(Scanner& scanner) {
  if (!scanner.take('(')) scanner.fail("expected (");
  std::vector<double> numbers;
  while (!scanner.take(')')) {
    if (scanner.done()) scanner.fail("expected )");
    numbers.push_back(scanner.pixels_or_degrees());
  }
  return numbers;
}

std::optional<Affine> named_transform(std::string_view name, const std::vector<double>& n) {
  const auto is = [&](std::string_view wanted, std::size_t count) { return name == wanted && n.size() == count; };
  if (is("matrix", 6)) return Affine{n[0], n[1], n[2], n[3], n[4], n[5]};
  if (is("translate", 2)) return Affine::translation({n[0], n[1]});
  if (is("translate", 1) || is("translatex", 1)) return Affine::translation({n[0], 0});
  if (is("translatey", 1)) return Affine::translation({0, n[0]});
  if (is("scale", 1) || is("scale", 2)) return Affine::scaling({n.front(), n.back()});
  if (is("scalex", 1)) return Affine::scaling({n[0], 1});
  if (is("scaley", 1)) return Affine::scaling({1, n[0]});
  if (is("rotate", 1)) return Affine::rotation(radians(n[0]));
  if (is("rotate", 3)) {
    return Affine::translation({n[1], n[2]}) * Affine::rotation(radians(n[0])) * Affine::translation({-n[1], -n[2]});
  }
  if (is("skewx", 1)) return Affine{.c = std::tan(radians(n[0]))};
  if (is("skewy", 1)) return Affine{.b = std::tan(radians(n[0]))};
  return std::nullopt;
}

}  // namespace

std::vector<TransformItem> parse_transform_list(std::string_view text) {
  Scanner scanner{text, "transform"};
  std::vector<TransformItem> items;
  while (!scanner.done()) {
    const std::size_t start = scanner.position();
    const std::string name = canonical_name(scanner.word());
    if (name == "none") continue;
    const std::vector<double> n = read_bracketed(scanner);
    if (name == "matrix" && n.size() == 9) {
      items.push_back({{n[0], n[1], n[3], n[4], n[6], n[7]}, {n[2], n[5], n[8]}});
    } else if (const auto step = named_transform(name, n)) {
      items.push_back({*step});
    } else {
      scanner.fail_at(start,
                      "expected matrix(a b c d e f), translate(x [y]), scale(x [y]), rotate(angle [x y]), "
                      "skewX(angle) or skewY(angle)");
    }
    scanner.take(',');
  }
  return items;
}

Affine parse_transform(std::string_view text) {
  Affine whole;
  for (const TransformItem& item : parse_transform_list(text)) {
    if (item.last != TransformItem{}.last) {
      throw Error("transform: a path cannot be put in perspective; follow it with the op transform");
    }
    whole = whole * item.top;
  }
  return whole;
}

}  // namespace kiln::contour
