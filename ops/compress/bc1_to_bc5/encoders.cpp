#include "ops/compress/encoders.hpp"

#include "ops/compress/bc1_to_bc5/channel.hpp"
#include "ops/compress/bc1_to_bc5/colour.hpp"
#include "ops/compress/bc1_to_bc5/formulas.hpp"
#include "ops/compress/bc1_to_bc5/search.hpp"

#include <kiln/engine/block_op.hpp>
#include <kiln/engine/formula_values.hpp>
#include <kiln/engine/op.hpp>
#include <kiln/engine/wire.hpp>

#include <algorithm>
#include <array>
#include <cstddef>
#include <span>
#include <vector>

namespace kiln::compress {
namespace bc1_to_bc5 {
namespace {

// A lower quality tries only the first few of these starts. The lists begin with the plain guess, and with one that
// puts all texels at the same step, which suits a flat block. The others are roughly in the order in which they lower
// the error of photographs most.

constexpr auto colour_starts = std::to_array<Start<float>>({
    {four_colours, 0, 100},
    {four_colours, 33, 33},
    {four_colours, -5, 115},
    {four_colours, -15, 100},
    {four_colours, 25, 105},
    {four_colours, -15, 75},
    {three_colours, -15, 125},
    {three_colours, 50, 50},
    {four_colours, -15, 115},
    {four_colours, 0, 125},
    {four_colours, -5, 95},
    {four_colours, 25, 75},
    {four_colours, -15, 105},
    {four_colours, 35, 125},
    {four_colours, 5, 115},
    {three_colours, 0, 100},
});

constexpr auto channel_starts = std::to_array<Start<float>>({
    {eight_values, 0, 100},
    {eight_values, 14, 14},
    {six_values, 0, 100},
    {eight_values, -5, 100},
    {eight_values, 0, 105},
    {eight_values, 10, 105},
    {six_values, 15, 105},
    {eight_values, -5, 105},
    {eight_values, -5, 95},
    {eight_values, 0, 110},
    {eight_values, 0, 90},
    {eight_values, 5, 105},
    {eight_values, -10, 100},
    {six_values, -5, 110},
    {eight_values, -5, 85},
    {six_values, 0, 95},
});

/// How long the search is, up to some quality.
struct Level {
  int highest_quality;
  std::size_t starts;
  int rounds;
};

constexpr auto levels = std::to_array<Level>({{24, 3, 1}, {59, 5, 1}, {94, 8, 1}, {100, 16, 2}});

/// Roughly how many operations it takes to fit endpoints once.
constexpr double work_of_colour_round = 600, work_of_channel_round = 300;

/// Collects the starts that a formula is to try, and counts its work.
class Searches {
public:
  explicit Searches(int quality)
      : level_(*std::ranges::lower_bound(levels, std::min(quality, 100), {}, &Level::highest_quality)) {}

  Effort<Constant> for_bc1_colour() { return add(std::span{colour_starts}.first(level_.starts), work_of_colour_round); }

  Effort<Constant> for_bc3_colour() {
    std::vector<Start<float>> starts(colour_starts.begin(), colour_starts.begin() + level_.starts);
    std::erase_if(starts, [](const Start<float>& start) { return start.steps == three_colours; });
    return add(starts, work_of_colour_round);
  }

  Effort<Constant> for_channels(int channels) {
    return add(std::span{channel_starts}.first(level_.starts), work_of_channel_round * channels);
  }

  template <class Op>
  Wire add_formula(Expansion& node, const Reading& input, int words,
                   const typename Op::template Settings<Constant>& settings) const {
    return add_blocks(
        node, block_formula_of<Op>(),
        {.input = input, .words = words, .constants = constants_of(settings), .table = table_, .work = work_});
  }

private:
  Effort<Constant> add(std::span<const Start<float>> starts, double work_of_round) {
    // Surveying the texels, the last round and writing the indices take about as long as this many rounds.
    constexpr double other_rounds = 4;
    work_ += work_of_round * (static_cast<double>(starts.size()) * level_.rounds + other_rounds);
    const std::size_t first = table_.size() / Start<float>::table_entries;
    for (const Start<float>& start : starts) table_.insert(table_.end(), {start.steps, start.lowest, start.highest});
    return {.first_start = first, .end_of_starts = first + starts.size(), .rounds = level_.rounds};
  }

  Level level_;
  std::vector<float> table_;
  double work_ = 0;
};

constexpr float greatest_unsigned = 255, greatest_signed = 127;

/// An input without a fourth channel has an alpha of 1, whatever the scale of its samples.
float alpha_gain_of(const Encoding& encoding) {
  const bool has_fourth = encoding.input.format.has_alpha() || encoding.input.format.colours == 4;
  return greatest_unsigned * (has_fourth ? encoding.scale : 1);
}

Wire add_channels(Expansion& node, const Encoding& encoding, int channels) {
  const float greatest = encoding.is_signed ? greatest_signed : greatest_unsigned;
  Searches searches{encoding.quality};
  return searches.add_formula<Bc4OrBc5>(node, encoding.input, 2 * channels,
                                        {.gain = greatest * encoding.scale,
                                         .extremes = {encoding.is_signed ? -greatest : 0, greatest},
                                         .channels = channels,
                                         .effort = searches.for_channels(channels)});
}

}  // namespace
}  // namespace bc1_to_bc5

Wire add_bc1(Expansion& node, const Encoding& encoding) {
  bc1_to_bc5::Searches searches{encoding.quality};
  return searches.add_formula<bc1_to_bc5::Bc1>(node, encoding.input, 2,
                                               {.gain = bc1_to_bc5::greatest_unsigned * encoding.scale,
                                                .alpha_gain = bc1_to_bc5::alpha_gain_of(encoding),
                                                .effort = searches.for_bc1_colour()});
}

Wire add_bc3(Expansion& node, const Encoding& encoding) {
  bc1_to_bc5::Searches searches{encoding.quality};
  return searches.add_formula<bc1_to_bc5::Bc3>(node, encoding.input, 4,
                                               {.gain = bc1_to_bc5::greatest_unsigned * encoding.scale,
                                                .alpha_gain = bc1_to_bc5::alpha_gain_of(encoding),
                                                .colour_effort = searches.for_bc3_colour(),
                                                .alpha_effort = searches.for_channels(1)});
}

Wire add_bc4(Expansion& node, const Encoding& encoding) { return bc1_to_bc5::add_channels(node, encoding, 1); }
Wire add_bc5(Expansion& node, const Encoding& encoding) { return bc1_to_bc5::add_channels(node, encoding, 2); }

}  // namespace kiln::compress
