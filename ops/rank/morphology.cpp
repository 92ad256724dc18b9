#include "ops/rank/extremum.hpp"
#include "ops/rank/rank_filter.hpp"

#include <kiln/engine/formula.hpp>

namespace kiln::rank {
namespace {

struct Morphology : RankFilter {
  /// Plans an erosion or a dilation. A dilation reflects the neighbourhood, so that it undoes an erosion's shift.
  static Wire extremum(Expansion& node, const Reading& input, Extreme extreme, const Format& format) {
    const Extremum filter{extreme, node.params().choice<Shape>("shape"), size_of(node), extreme == Extreme::greatest};
    return add_extremum(node, input, filter, input.wire.bounds(), format);
  }

  static Wire in_floats(Expansion& node, Extreme extreme) {
    const Reading input = reading_of(node);
    return extremum(node, input, extreme, input.format);
  }

  static Wire in_turn(Expansion& node, Extreme first, Extreme second, const Format& format) {
    Reading image = reading_of(node);
    image.wire = extremum(node, image, first, format_of_extremum(image));
    return extremum(node, image, second, format);
  }
};

struct Erode : Morphology {
  static constexpr OpInfo info{.name = "erode",
                               .summary = "Gives each voxel the least value around it, which shrinks what is bright."};

  static Wire expand(Expansion& node) { return in_floats(node, Extreme::least); }
};

struct Dilate : Morphology {
  static constexpr OpInfo info{.name = "dilate",
                               .summary = "Gives each voxel the greatest value around it, which grows what is bright."};

  static Wire expand(Expansion& node) { return in_floats(node, Extreme::greatest); }
};

struct Open : Morphology {
  static constexpr OpInfo info{
      .name = "open",
      .summary = "Erodes and then dilates, which removes bright things smaller than the neighbourhood."};

  static Wire expand(Expansion& node) {
    return in_turn(node, Extreme::least, Extreme::greatest, format_of_extremum(reading_of(node)));
  }
};

struct Close : Morphology {
  static constexpr OpInfo info{
      .name = "close", .summary = "Dilates and then erodes, which fills dark gaps smaller than the neighbourhood."};

  static Wire expand(Expansion& node) {
    return in_turn(node, Extreme::greatest, Extreme::least, format_of_extremum(reading_of(node)));
  }
};

struct TopHat : Morphology {
  static constexpr OpInfo info{
      .name = "top-hat",
      .summary = "Subtracts the opening, which leaves the bright things that are smaller than the neighbourhood."};
  static constexpr int inputs = 2;

  template <class F>
  static F channel(F in, F opening) {
    return in - opening;
  }

  static Wire expand(Expansion& node) {
    const Reading input = reading_of(node);
    const Wire opening = in_turn(node, Extreme::least, Extreme::greatest, input.format);
    const PointLayout layout{{input, {opening, input.format}}, input.format};
    Wire difference = node.add_point(formula_of<TopHat>(), layout);

    // The difference fits an unsigned type if the opening is nowhere above the input. Two edge rules can make it so.
    const Format narrow = format_of_extremum(input);
    const bool is_unsigned = narrow.type == SampleType::u8 || narrow.type == SampleType::u16;
    if (!is_unsigned || input.edge == Edge::white || input.edge == Edge::mirror) return difference;
    return node.add_copy(difference, narrow, difference.bounds());
  }
};

const RegisterOp<Erode> erode;
const RegisterOp<Dilate> dilate;
const RegisterOp<Open> opening;
const RegisterOp<Close> closing;
const RegisterOp<TopHat> top_hat;

}  // namespace
}  // namespace kiln::rank
