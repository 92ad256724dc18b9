#include "ops/expression/steps.hpp"

#include <algorithm>
#include <deque>
#include <map>
#include <utility>

namespace kiln::expression {
namespace {

/// The formula that gives a constant, or with one input that input.
template <int Inputs>
struct Unchanged {
  static constexpr int inputs = Inputs;

  template <class F>
  static F channel(F value) {
    return value;
  }
};

/// The formula that gives its second input, with the alpha of its first.
struct Replaced {
  static constexpr int inputs = 2;

  template <class F>
  static F channel(F /*old*/, F value) {
    return value;
  }
};

template <std::size_t Axis>
struct CoordinateOf {
  static constexpr int inputs = 0;

  template <class F>
  static F channel(Position<F> at) {
    return std::array{at.x, at.y, at.z}[Axis];
  }
};

template <std::size_t Component>
struct ComponentOf {
  template <class F>
  static Rgba<F> pixel(Rgba<F> in) {
    const F value = std::array{in.r, in.g, in.b, in.a}[Component];
    return {value, value, value, value};
  }
};

/// The formula that makes one pixel of four images with one channel each.
struct Packed {
  static constexpr int inputs = most_channels;

  template <class F>
  static Rgba<F> pixel(Rgba<F> first, Rgba<F> second, Rgba<F> third, Rgba<F> fourth) {
    return {first.r, second.r, third.r, fourth.r};
  }
};

constexpr std::array coordinate_formulas{&formula_of<CoordinateOf<0>>, &formula_of<CoordinateOf<1>>,
                                         &formula_of<CoordinateOf<2>>};
constexpr std::array component_formulas{&formula_of<ComponentOf<0>>, &formula_of<ComponentOf<1>>,
                                        &formula_of<ComponentOf<2>>, &formula_of<ComponentOf<3>>};

/// Works through formulas with a stack. Operations on numbers alone are done at once, and the others become steps.
class StepWriter {
public:
  StepWriter(Expansion& node, const Layout& layout) : node_(node), layout_(layout) {
    for (const auto& input : layout.inputs) inputs_.push_back(input ? &add_input(*input) : nullptr);
  }

  /// The result of a formula that is applied to each colour, or each channel of data.
  Wire for_all_channels(const Postfix& formula) {
    const Reading& value = image_of(evaluate(formula, std::nullopt));
    if (!layout_.format.has_alpha()) return add_result(formula_of<Unchanged<1>>(), {value});
    return add_result(formula_of<Replaced>(), {*inputs_[*layout_.model], value});
  }

  /// The result of a formula for each channel.
  Wire channel_by_channel(const std::vector<Postfix>& formulas) {
    std::vector<Reading> components(most_channels, image_of(evaluate(formulas.front(), 0)));
    for (int channel = 1; channel < std::ssize(formulas); ++channel) {
      components[component_at(layout_.format, channel)] = image_of(evaluate(formulas[channel], channel));
    }
    return add_result(formula_of<Packed>(), std::move(components));
  }

private:
  using Operand = std::variant<double, const Reading*>;
  using Images = std::vector<const Reading*>;

  /// Converts an input once, for all that read it. Its place in the world has been checked, and is dropped so that a
  /// picture that is repeated along z does not pass for a volume on another grid.
  const Reading& add_input(const Reading& input) {
    Format format = input.format;
    if (!format.is_data()) format.alpha = Alpha::straight;  // so that it is transparent outside its bounds
    return images_.emplace_back(Reading{node_.add_copy(input.wire, format, layout_.bounds).with_metadata({}), format});
  }

  Wire add_result(const Formula& formula, std::vector<Reading> inputs) {
    return node_.add_point(formula, {.inputs = std::move(inputs), .format = layout_.format, .bounds = layout_.bounds});
  }

  const Reading& add_step(const Formula& formula, const Images& inputs, int channels, std::vector<float> constants) {
    const Format format{.colours = channels, .light = Light::data};
    PointLayout step{.format = format, .constants = std::move(constants), .bounds = layout_.bounds};
    for (const Reading* input : inputs) step.inputs.push_back(*input);
    return images_.emplace_back(Reading{node_.add_point(formula, std::move(step)), format});
  }

  /// The same, unless there is such a step already.
  const Reading* shared_step(const Formula& formula, const Images& inputs, int channels) {
    const Reading*& image = shared_[{&formula, inputs}];
    if (image == nullptr) image = &add_step(formula, inputs, channels, {});
    return image;
  }

  /// Equal numbers do not share a step, since the kernel would then change with their values.
  const Reading& image_of(const Operand& operand) {
    const auto* number = std::get_if<double>(&operand);
    if (number == nullptr) return *std::get<const Reading*>(operand);
    return add_step(formula_of<Unchanged<0>>(), {}, 1, {static_cast<float>(*number)});
  }

  const Reading* image_of(const Sample& sample, std::optional<int> channel) {
    const Reading* input = inputs_[sample.input];
    if (!channel && sample.choice == Sample::Choice::same_channel) return input;
    const int component = *component_for(layout_, sample, channel.value_or(0));
    if (input->format.colours == 1 && component != alpha_component) return input;
    return shared_step(component_formulas.at(component)(), {input}, 1);
  }

  Operand applied(const Operation& operation, std::span<const Operand> operands) {
    std::vector<double> numbers;
    for (const Operand& operand : operands) {
      if (const auto* number = std::get_if<double>(&operand)) numbers.push_back(*number);
    }
    if (numbers.size() == operands.size()) return operation.compute(numbers);

    const bool binds_last = operation.with_last_number != nullptr && std::holds_alternative<double>(operands.back());
    Images inputs;
    int channels = 1;
    for (const Operand& operand : operands.first(operands.size() - (binds_last ? 1 : 0))) {
      inputs.push_back(&image_of(operand));
      channels = std::max(channels, inputs.back()->format.colours);
    }
    if (!binds_last) return shared_step(operation.formula(), inputs, channels);
    const BoundFormula bound = operation.with_last_number(numbers.back());
    return &add_step(bound.formula, inputs, channels, bound.constants);
  }

  /// `channel` is the one channel of the result that the formula is for, or empty for all.
  Operand evaluate(const Postfix& formula, std::optional<int> channel) {
    std::vector<Operand> stack;
    for (const Term& term : formula) {
      if (const auto* number = std::get_if<double>(&term)) {
        stack.emplace_back(*number);
      } else if (const auto* coordinate = std::get_if<Coordinate>(&term)) {
        stack.emplace_back(shared_step(coordinate_formulas.at(static_cast<std::size_t>(*coordinate))(), {}, 1));
      } else if (const auto* sample = std::get_if<Sample>(&term)) {
        stack.emplace_back(image_of(*sample, channel));
      } else {
        const Operation& operation = *std::get<const Operation*>(term);
        const Operand result = applied(operation, std::span{stack}.last(operation.operands));
        stack.resize(stack.size() - operation.operands);
        stack.push_back(result);
      }
    }
    return stack.back();
  }

  Expansion& node_;
  const Layout& layout_;
  /// Every image so far. A deque keeps them in place, so a pointer identifies each.
  std::deque<Reading> images_;
  Images inputs_;
  std::map<std::pair<const Formula*, Images>, const Reading*> shared_;
};

/// The engine checks that the inputs of a point step lie on one grid. Nothing reads these steps, so they do not run.
void require_one_grid(Expansion& node, const Layout& layout) {
  for (std::size_t second = 1; second < layout.inputs.size(); ++second) {
    for (std::size_t first = 0; first < second; ++first) {
      const auto &one = layout.inputs[first], &other = layout.inputs[second];
      if (one && other) node.add_point(formula_of<Replaced>(), {{*one, *other}, other->format});
    }
  }
}

}  // namespace

Wire add_steps(Expansion& node, const Layout& layout, const std::vector<Postfix>& formulas) {
  require_one_grid(node, layout);
  StepWriter writer{node, layout};
  return formulas.size() == 1 ? writer.for_all_channels(formulas.front()) : writer.channel_by_channel(formulas);
}

}  // namespace kiln::expression
