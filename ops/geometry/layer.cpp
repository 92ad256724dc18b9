#include "ops/transform/moved_metadata.hpp"

#include <fmt/format.h>
#include <kiln/engine/registry.hpp>

#include <algorithm>

namespace kiln {
namespace {

void require_compositor(const std::string& name) {
  const OpDefinition& op = find_op(name);
  if (op.info.aux == Pad::absent || std::ranges::any_of(op.params, &Param::required)) {
    throw Error(fmt::format("composite-op: {} does not combine two images; use one such as over or multiply", name));
  }
}

struct Layer {
  static constexpr OpInfo info{.name = "layer",
                               .summary = "Loads a file, scales, fades and moves it, and combines it with the input.",
                               .input = Pad::optional,
                               .aux = Pad::optional};
  // clang-format off
  static constexpr Param params[]{
      {.name = "src", .type = ParamType::path, .initial = "", .example = "logo.png",
       .doc = "The file. Without one the input is passed on; as in GEGL, aux is never read."},
      {.name = "composite-op", .type = ParamType::text, .initial = "gegl:over", .example = "multiply",
       .doc = "The op that takes the file as its aux."},
      {.name = "opacity", .initial = 1, .min = 0, .max = 1, .example = 0.6, .doc = "Multiplies the file's alpha."},
      {.name = "x", .initial = 0, .unit = "pixels", .example = 20, .doc = "Where its left side goes."},
      {.name = "y", .initial = 0, .unit = "pixels", .example = 10, .doc = "Where its top goes."},
      {.name = "scale", .initial = 1, .min = -9000, .max = 9000, .example = 0.5, .doc = "The factor for its size."}};
  // clang-format on

  static Wire expand(Expansion& node) {
    const Params& params = node.params();
    const std::optional<Wire>& input = node.optional_input();
    if (node.optional_aux()) node.warn()("its aux is ignored; to lay that over the input, use the op over");
    if (params.text("src").empty()) {
      if (!input) throw Error("it has neither a src nor an input");
      return *input;
    }
    require_compositor(params.text("composite-op"));

    Wire picture = node.add("load", {}, {{"path", params.text("src")}});
    // The file becomes a part of the input, wherever in the world it came from.
    if (input) picture = picture.with_metadata(transform::without_place(picture.metadata()));
    picture = node.add("scale-ratio", {picture}, {{"x", params.number("scale")}, {"y", params.number("scale")}});
    picture = node.add("opacity", {picture}, {{"value", params.number("opacity")}});
    picture = node.add("translate", {picture}, {{"x", params.number("x")}, {"y", params.number("y")}});
    const Wire below = input ? *input : node.add_copy(picture, picture.format(), {});
    return node.add(params.text("composite-op"), {below, picture});
  }
};

const RegisterOp<Layer> layer;

}  // namespace
}  // namespace kiln
