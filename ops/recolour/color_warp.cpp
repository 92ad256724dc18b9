#include "ops/colour/components.hpp"

#include <fmt/format.h>

#include <algorithm>
#include <limits>

namespace kiln::recolour {
namespace {

constexpr Param from_param(const char* name, Literal example = {}) {
  return {
      .name = name, .type = ParamType::colour, .initial = "black", .example = example, .doc = "A colour that moves."};
}

constexpr Param to_param(const char* name, Literal example = {}) {
  return {.name = name, .type = ParamType::colour, .initial = "black", .example = example, .doc = "Where it moves to."};
}

constexpr Param reach_param(const char* name) {
  return {.name = name,
          .initial = 100,
          .example = 2000,
          .doc = "The square of the distance in Lab at which its pull on other colours has fallen to 37%."};
}

/// A colour, where it moves to, and how far around it others follow.
struct ColourPair {
  Colour from, to;
  double reach;

  friend bool operator==(const ColourPair&, const ColourPair&) = default;
};

struct ColourWarp {
  static constexpr int most_pairs = 8;

  static constexpr OpInfo info{
      .name = "color-warp",
      .summary = "Moves up to eight colours to others in CIE Lab, and drags those near them along.",
      .tolerance = 1e-4,
      .discontinuous = true};
  // clang-format off
  static constexpr Param params[]{
      from_param("from-0", "#70a8e0"), to_param("to-0", "#e0a070"), reach_param("weight-0"),
      from_param("from-1"), to_param("to-1", "#402060"), reach_param("weight-1"),
      from_param("from-2"), to_param("to-2"), reach_param("weight-2"),
      from_param("from-3"), to_param("to-3"), reach_param("weight-3"),
      from_param("from-4"), to_param("to-4"), reach_param("weight-4"),
      from_param("from-5"), to_param("to-5"), reach_param("weight-5"),
      from_param("from-6"), to_param("to-6"), reach_param("weight-6"),
      from_param("from-7"), to_param("to-7"), reach_param("weight-7"),
      {.name = "weight", .initial = 1, .example = 8, .doc = "Multiplies the weight of every pair."},
      {.name = "amount", .initial = 1, .example = 0.7, .doc = "Multiplies every move."}};
  // clang-format on

  /// An entry of the formula's table. Pairs that are equal, as the unused ones are, share one.
  template <class F>
  struct Entry {
    colour::Lab<F> from, move;
    F falloff, count;
  };
  static constexpr int entry_size = sizeof(Entry<Constant>) / sizeof(Constant);

  template <class F>
  static Rgba<F> pixel(Rgba<F> lab, Index<F> entries, F amount, Table<F> table) {
    // A colour this near to a pair's is that colour, but for rounding. It is the square of a distance.
    constexpr float same_within = 1e-6f;
    F nearest = std::numeric_limits<float>::infinity(), nearness = 0;
    Rgba<F> pull{0, 0, 0, 0}, nearest_move{0, 0, 0, 0};
    for (const Index<F> i : range(entries)) {
      const auto field = [&](int place) { return table[i * entry_size + place]; };
      const Entry<F> pair{{field(0), field(1), field(2)}, {field(3), field(4), field(5)}, field(6), field(7)};
      const F lighter = lab.r - pair.from.lightness, redder = lab.g - pair.from.a, yellower = lab.b - pair.from.b;
      const F squared = lighter * lighter + redder * redder + yellower * yellower;
      const Rgba<F> move{pair.move.lightness, pair.move.a, pair.move.b, 0};
      pull += move * (pair.count * exp(-squared * pair.falloff));
      nearness += pair.count / squared;
      nearest_move = where(squared < nearest, move, nearest_move);
      nearest = min(nearest, squared);
    }
    const Rgba<F> moved = lab + where(nearest < same_within, nearest_move, pull * (1 / (nearest * nearness))) * amount;
    return {moved.r, moved.g, moved.b, lab.a};
  }

  static Wire expand(Expansion& node) {
    const Params& given = node.params();
    std::vector<ColourPair> pairs;
    pairs.reserve(most_pairs);
    for (int i = 0; i < most_pairs; ++i) {
      pairs.push_back({given.colour(fmt::format("from-{}", i)), given.colour(fmt::format("to-{}", i)),
                       given.number(fmt::format("weight-{}", i)) * given.number("weight")});
    }
    std::vector<float> table;
    for (auto pair = pairs.begin(); pair != pairs.end(); ++pair) {
      if (std::find(pairs.begin(), pair, *pair) != pair) continue;
      const colour::Lab<Constant> from = colour::lab_constant(pair->from), to = colour::lab_constant(pair->to);
      const std::vector<float> entry = constants_of(Entry<Constant>{
          .from = from,
          .move = {to.lightness.value - from.lightness.value, to.a.value - from.a.value, to.b.value - from.b.value},
          .falloff = pair->reach == 0 ? std::numeric_limits<double>::infinity() : 1 / pair->reach,
          .count = std::ranges::count(pairs, *pair)});
      table.insert(table.end(), entry.begin(), entry.end());
    }
    const bool tints =
        std::ranges::any_of(pairs, [](const ColourPair& pair) { return !pair.from.is_grey() || !pair.to.is_grey(); });
    return colour::apply_in(
        node, colour::Model::lab, colour::coloured_if(tints, node.input().format()), formula_of<ColourWarp>(),
        {.constants = constants_of(table.size() / entry_size, given.number("amount")), .table = table});
  }
};

const RegisterOp<ColourWarp> colour_warp;

}  // namespace
}  // namespace kiln::recolour
