#include "ops/expression/steps.hpp"

#include <algorithm>

namespace kiln::expression {
namespace {

/// Whether a formula's result is a mask: it ends in a test, or chooses between the numbers 0 and 1.
bool makes_mask(const Postfix& formula) {
  const auto* last = std::get_if<const Operation*>(&formula.back());
  if (last == nullptr) return false;
  if ((*last)->name != "?") return (*last)->is_test;
  return std::all_of(formula.end() - 3, formula.end() - 1, [](const Term& term) {
    const auto* number = std::get_if<double>(&term);
    return number != nullptr && (*number == 0 || *number == 1);
  });
}

Metadata result_metadata(const Layout& layout, const std::vector<Postfix>& formulas) {
  Metadata metadata = layout.model ? layout.inputs[*layout.model]->wire.metadata() : Metadata{};
  if (!layout.format.is_data()) return metadata;
  // What a formula puts outside the range of a type is a result, and must not pass for a filter's overshoot.
  metadata.overshoot = 0;
  if (layout.model && !std::ranges::all_of(formulas, makes_mask)) return metadata;
  metadata.full_scale = 1;
  metadata.file_type = SampleType::u8;
  return metadata;
}

struct Expression {
  static constexpr OpInfo info{
      .name = "expression",
      .summary = "Computes each sample by a formula, from up to three images and its position.",
      .discontinuous = true};
  static constexpr NamedInput inputs[]{
      {.name = "input", .optional = true, .doc = "The image that the formula calls `in`. The result has its bounds."},
      {.name = "aux", .optional = true, .doc = "A second image."},
      {.name = "aux2", .optional = true, .doc = "A third image."}};
  static constexpr Param params[]{
      {.name = "formula",
       .type = ParamType::text,
       .required = true,
       .example = "in * (0.75 + sin(x / 4) / 4)",
       .doc = "Arithmetic on `in`, `aux`, `aux2`, `x`, `y` and `z`. `in.r` or `in[0]` is one channel, and formulas "
              "separated by `;` make one channel each."}};

  static Wire expand(Expansion& node) {
    const std::vector<Postfix> formulas = parse(node.params().text("formula"));
    const Layout layout = layout_for(node, formulas);
    return add_steps(node, layout, formulas).with_metadata(result_metadata(layout, formulas));
  }
};

const RegisterOp<Expression> expression_op;

}  // namespace
}  // namespace kiln::expression
