#include "ops/regrid/interpolation.hpp"

#include <fmt/format.h>

#include <algorithm>
#include <cmath>

namespace kiln::regrid {
namespace {

/// Whether a map flattens space, or all but does.
bool is_singular(const io::Affine& map) {
  constexpr double largest_condition = 1e12;
  const std::optional<io::Affine> back = io::inverse(map);
  const auto size = [](const io::Affine& of) { return std::ranges::max(io::step_lengths(of)); };
  return !back || size(map) * size(*back) > largest_condition;
}

io::Affine motion_of(const Params& params) {
  io::Affine motion = io::scaling({1, 1, 1});
  if (!params.has("transform")) return motion;
  const std::span numbers{params.numbers("transform")};
  if (numbers.size() != 16 && numbers.size() != 12) {
    throw Error(fmt::format("transform takes the 16 numbers of a 4x4 matrix, row by row, not {}", numbers.size()));
  }
  // A matrix that a program has inverted has rounding errors in its last row too.
  const auto is_close = [](double a, double b) { return std::abs(a - b) < 1e-9; };
  const std::span last_row = numbers.subspan(motion.size());
  if (!last_row.empty() && !std::ranges::equal(last_row, std::array{0.0, 0.0, 0.0, 1.0}, is_close)) {
    throw Error(fmt::format("the last row of transform is {:g}, and must be 0 0 0 1; the matrix goes row by row",
                            fmt::join(last_row, " ")));
  }
  std::ranges::copy(numbers.first(motion.size()), motion.begin());
  if (is_singular(motion)) throw Error("transform is singular: it flattens the input, and cannot be undone");
  return motion;
}

Sampler sampler_of(const Params& params, const Wire& input) {
  const std::string& name = params.text("sampler");
  if (name == "auto") return input.metadata().labels ? Sampler::nearest : Sampler::linear;
  return params.choice<Sampler>("sampler");
}

void require_voxels(const Wire& image, std::string_view name) {
  if (!image.bounds().bounded()) throw Error(fmt::format("{} is unbounded: crop it first", name));
  if (image.bounds().empty()) throw Error(fmt::format("{} is empty", name));
}

struct Resample {
  static constexpr OpInfo info{
      .name = "resample",
      .summary = "Puts a volume or a picture on another grid, by their spacing and orientation in the world."};
  static constexpr NamedInput inputs[]{
      {.name = "input", .doc = "The image to resample."},
      {.name = "aux", .optional = true, .doc = "An image whose grid the result takes. Its pixels are not computed."}};
  static constexpr Param params[]{
      {.name = "spacing",
       .type = ParamType::numbers,
       .example = "0.4 0.7 1.5",
       .doc = "The size of the result's voxels along x, y and z, in the input's unit, or one size for all three."},
      {.name = "transform",
       .type = ParamType::numbers,
       .example = "0.96 -0.28 0 2  0.28 0.96 0 -1  0 0 1 0  0 0 0 1",
       .doc = "A 4x4 matrix, row by row, that takes each point of the input to its new place in the world."},
      {.name = "sampler",
       .type = ParamType::choice,
       .initial = "auto",
       .choices = "nearest linear cubic auto",
       .example = "cubic",
       .doc = "How to read between voxels. auto is nearest for labels, and otherwise linear."},
  };

  static Wire expand(Expansion& node) {
    const Params& params = node.params();
    Wire input = node.input();
    const Wire aux = node.optional_aux().value_or(input);
    if (node.optional_aux() && params.has("spacing")) throw Error("there are two grids; drop either spacing or aux");
    require_voxels(input, "the input");
    require_voxels(aux, "aux");

    Grid grid = grid_of(input.info(), aux.info(), motion_of(params), node.warn());
    if (params.has("spacing")) grid = with_spacing(grid, params.numbers("spacing"));

    const Sampler sampler = sampler_of(params, input);
    // Integers with an offset may have no sample that stands for the zero outside.
    if (sampler == Sampler::nearest && input.format().is_data() && input.format().offset != 0) {
      input = node.add_copy(input, input.format().working(Light::data, Alpha::none), input.bounds());
    }
    return add_interpolation(node, input, grid, sampler);
  }
};

const RegisterOp<Resample> resample_op;

}  // namespace
}  // namespace kiln::regrid
