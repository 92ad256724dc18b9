#include "ops/brush/cell_lists.hpp"
#include "ops/brush/patches.hpp"

#include <kiln/engine/op.hpp>
#include <kiln/engine/random.hpp>
#include <kiln/engine/vectorised.hpp>

#include <algorithm>

namespace kiln::brush {
namespace {

/// The strength of a patch at the side where it has faded most.
constexpr float faintest = 0.2f;

/// Where a patch lies in one row of pixels, which is sampled on four lines with four points a pixel.
class PatchRow {
public:
  /// Here rows and columns count from the patch's origin.
  PatchRow(const Patch& patch, float row) {
    constexpr float far = 1e9f;
    const Lanes<4> heights = row + (Lanes<4>::indices() + 0.5f) * 0.25f;
    Lanes<4> left = far, right = -far;
    for (std::size_t side = 0; side < 4; ++side) {
      const auto [top, bottom] = std::minmax(patch.y[side], patch.y[(side + 1) % 4]);
      if (row < top || row >= bottom) continue;
      const Lanes<4> at = 4 * patch.x[side] + floor((heights - patch.y[side]) * patch.slope[side]);
      left = quick_min(left, at);
      right = quick_max(right, at);
    }
    for (std::size_t line = 0; line < 4; ++line) {
      left_[line] = to_int_in_range(left).lane(line);
      right_[line] = to_int_in_range(right).lane(line);
    }
  }

  /// The columns that it touches, and those that it covers wholly.
  int first() const { return std::ranges::min(left_) >> 2; }
  int end() const { return (std::ranges::max(right_) + 3) >> 2; }
  int first_whole() const { return (std::ranges::max(left_) + 3) >> 2; }
  int end_of_whole() const { return std::ranges::min(right_) >> 2; }

  float coverage(int column) const {
    int points = 0;
    for (std::size_t line = 0; line < 4; ++line) {
      points += std::max(std::min(right_[line], 4 * column + 4) - std::max(left_[line], 4 * column), 0);
    }
    return static_cast<float>(points) / 16;
  }

private:
  /// In quarters of a pixel.
  std::array<int, 4> left_{}, right_{};
};

/// The canvas has four channels, whatever the image has.
void paint_patch(const Patch& patch, const Lanes<4>& colour, const Region& part, const Floats& canvas) {
  const auto left = static_cast<int>(part.x - patch.origin_x), right = static_cast<int>(part.right() - patch.origin_x);
  for (std::int64_t y = part.y; y < part.bottom(); ++y) {
    const auto down = static_cast<float>(y - patch.origin_y);
    const PatchRow row{patch, down};
    const float fade_x = patch.fade_x, at_origin = (down + 0.75f) * patch.fade_y;
    const int first_whole = row.first_whole(), end_of_whole = row.end_of_whole(), end = std::min(row.end(), right);
    float* const start = canvas.at(part.x, y);
    for (int column = std::max(row.first(), left); column < end; ++column) {
      const float coverage = column >= first_whole && column < end_of_whole ? 1 : row.coverage(column);
      if (coverage == 0) continue;
      const Lanes<4> strength =
          quick_min(quick_max(static_cast<float>(column) * fade_x + at_origin, Lanes<4>{faintest}), 1);
      float* const pixel = start + 4 * (column - left);
      const Lanes<4> below = Lanes<4>::load(pixel);
      (below + (colour - below) * (strength * coverage)).store(pixel);
    }
  }
}

class PatchPainter final : public AreaOp {
public:
  PatchPainter(Reading input, const Colour& background, double spacing, double overlap, std::uint32_t seed)
      : input_(std::move(input)),
        background_(samples_of(background, input_.format)),
        pile_(input_.wire.bounds(), spacing, spacing * overlap, seed),
        spacing_(spacing),
        overlap_(overlap) {}

  AreaLayout layout() const override {
    // This allows for the patches, and for their places in the lists of a few cells.
    constexpr double bytes_per_patch = 2 * sizeof(Patch);
    const auto patch_bytes = static_cast<std::size_t>(bytes_per_patch / std::max(spacing_ * spacing_, 0.25)) + 2;
    return {.inputs = {input_},
            .outputs = {{input_.wire.bounds(), input_.format, input_.wire.metadata()}},
            .work = 4 + 10 * overlap_ * overlap_,
            .device_scratch_bytes = patch_bytes,
            .host_scratch_bytes = patch_bytes + sizeof(background_)};
  }

  Region needs(std::size_t /*input*/, const Region& output) const override {
    return intersection(output.grown(pile_.reach(), pile_.reach()), input_.wire.bounds());
  }

  void process(Job& job) const override {
    const Floats& out = job.output();
    const Region& region = out.region;
    const std::span<float> memory = job.scratch(4 * region.pixels());
    for (std::size_t i = 0; i < memory.size(); i += 4) std::ranges::copy(background_, &memory[i]);
    const Floats canvas{memory.data(), region, 4, 4 * region.width};
    CancellationCheck check;
    for (const Patch& patch : pile_.patches_in(region)) {
      const Region part = intersection(patch.box(region.z), region);
      if (part.empty()) continue;
      paint_patch(patch, Lanes<4>::load(job.input().at(patch.source_x, patch.source_y), out.channels), part, canvas);
      check.after(part.pixels());
    }
    for (std::int64_t y = region.y; y < region.bottom(); ++y) {
      const float* from = canvas.row(y);
      float* to = out.row(y);
      for (int c = 0; c < out.channels; ++c) {
        for (std::int64_t x = 0; x < region.width; ++x) to[x * out.channels + c] = from[4 * x + c];
      }
    }
  }

  void cl_process(ClJob& job) const override {
    const std::vector<Patch> patches = pile_.patches_in(job.region());
    const CellLists cells{job.region(), patches.size(), [&](std::size_t patch) { return patches[patch].box(); }};
    job.launch(cells.launch_of("paint_patches"),
               {cells.upload(job), job.upload(std::as_bytes(std::span{patches})), faintest, background_});
  }

private:
  Reading input_;
  std::array<float, 4> background_;
  PatchPile pile_;
  double spacing_, overlap_;
};

struct Cubism {
  static constexpr OpInfo info{
      .name = "cubism", .summary = "Repaints the picture as a pile of turned squares, each in one of its colours."};
  // clang-format off
  static constexpr Param params[]{
      {.name = "tile-size", .initial = 10, .min = 0, .max = 256, .unit = "pixels", .example = 5.5,
       .doc = "The distance between neighbouring squares."},
      {.name = "tile-saturation", .initial = 2.5, .min = 0, .max = 10, .example = 1.4,
       .doc = "The side of a square, as a multiple of that distance."},
      {.name = "bg-color", .type = ParamType::colour, .initial = "transparent", .example = "#204060",
       .doc = "What shows between and through the squares."},
      seed_param};
  // clang-format on

  static Wire expand(Expansion& node) {
    const Wire& input = node.input();
    if (input.bounds().empty()) return input;
    if (!input.bounds().bounded()) throw Error("the input is unbounded: crop it first");
    require_colour(input);
    const Params& given = node.params();
    const Colour background = given.colour("bg-color");
    Format format = input.format().working(Light::linear, Alpha::straight);
    if (background.a != 1) format.alpha = Alpha::straight;
    // A grey profile cannot describe colours.
    if (!background.is_grey() && std::exchange(format.colours, 3) == 1) format.space = nullptr;
    return node.add_area<PatchPainter>(Reading{input, format, Edge::clamp}, background, given.number("tile-size"),
                                       given.number("tile-saturation"), seed_of(given));
  }
};

const RegisterOp<Cubism> cubism;

}  // namespace
}  // namespace kiln::brush
