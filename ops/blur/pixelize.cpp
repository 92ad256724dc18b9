#include "kernels/pixelize.hpp"

#include "ops/blur/block_means.hpp"
#include "ops/edge/white.hpp"

#include <kiln/engine/op.hpp>

#include <cmath>
#include <utility>

namespace kiln::blur {
namespace {

enum class Norm : std::uint8_t { diamond, round, square };

/// Where the shape lies in a block along one axis. It is GEGL's: half a pixel off centre.
struct ShapeExtent {
  ShapeExtent(std::int64_t block_size, double ratio) {
    const auto exact = static_cast<float>(static_cast<double>(block_size) * ratio);
    size = std::ceil(exact);
    centre = std::floor((static_cast<float>(block_size) - exact) / 2.0) + size / 2;
  }

  double size, centre;
};

/// The part of each block that shows its mean.
class BlockShape {
public:
  BlockShape(const Params& params, std::int64_t width, std::int64_t height)
      : norm_(params.choice<Norm>("norm")),
        width_(width),
        height_(height),
        x_(width, params.number("ratio-x")),
        y_(height, params.number("ratio-y")) {}

  /// The columns inside it, for a row of the block.
  Interval columns(std::int64_t row) const {
    const auto middle = std::min(static_cast<std::int64_t>(x_.centre), width_ - 1);
    if (!holds(middle, row)) return {};
    return Interval::between(last_inside(middle, -1, row), last_inside(middle, width_, row) + 1);
  }

  bool fills_block() const {
    return holds(0, 0) && holds(width_ - 1, 0) && holds(0, height_ - 1) && holds(width_ - 1, height_ - 1);
  }

private:
  bool holds(std::int64_t column, std::int64_t row) const {
    const double u = static_cast<double>(column) - x_.centre, v = static_cast<double>(row) - y_.centre;
    const double w = x_.size, h = y_.size;
    if (norm_ == Norm::square) return -w <= 2 * u && 2 * u < w && -h <= 2 * v && 2 * v < h;
    if (norm_ == Norm::diamond) return std::abs(u) * h + std::abs(v) * w < w * h;
    const auto across = static_cast<float>(u / w), down = static_cast<float>(v / h);
    return across * across + down * down <= 1;
  }

  std::int64_t last_inside(std::int64_t inside, std::int64_t outside, std::int64_t row) const {
    while (std::abs(outside - inside) > 1) {
      const std::int64_t between = (inside + outside) / 2;
      (holds(between, row) ? inside : outside) = between;
    }
    return inside;
  }

  Norm norm_;
  std::int64_t width_, height_;
  ShapeExtent x_, y_;
};

/// Paints each block's shape in its mean, and the rest of it in the background.
class BlockPainter final : public AreaOp {
public:
  BlockPainter(Reading means, const BlockGrid& across, const BlockGrid& down, const BlockShape& shape,
               const Colour& background, const Region& bounds)
      : means_(std::move(means)),
        across_(across),
        down_(down),
        shape_(shape),
        background_(samples_of(background, means_.format)),
        bounds_(bounds) {
    for (float& sample : background_) sample *= static_cast<float>(edge::white_of(means_.wire));
  }

  AreaLayout layout() const override {
    return {.inputs = {means_}, .outputs = {{bounds_, means_.format, means_.wire.metadata()}}};
  }

  Region needs(std::size_t /*input*/, const Region& output) const override {
    const Region columns = with_interval(output, Axis::x, across_.blocks_of(interval_of(output, Axis::x)));
    return with_interval(columns, Axis::y, down_.blocks_of(interval_of(output, Axis::y)));
  }

  void process(Job& job) const override {
    const Floats& out = job.output();
    with_channels(out.channels, [&](auto width) {
      for (std::int64_t y = out.region.y; y < out.region.bottom(); ++y) {
        paint_row({job.input(), down_.block_at(y), width}, {out, y, width}, interval_of(out.region, Axis::x),
                  shape_in_row(y), width);
      }
    });
  }

  /// The shape is decided here for both devices, so that they agree about every pixel.
  void cl_process(ClJob& job) const override {
    const Region out = job.region();
    std::vector<std::array<std::int32_t, 3>> rows;
    for (std::int64_t y = out.y; y < out.bottom(); ++y) {
      const Interval shape = shape_in_row(y);
      rows.push_back(
          {static_cast<int>(down_.block_at(y)), static_cast<int>(shape.start), static_cast<int>(shape.end())});
    }
    const std::int64_t block = across_.block_at(out.x);
    job.launch({.source = kernels::pixelize, .kernel = "paint_blocks", .items = {out.width, out.height, out.depth}},
               {static_cast<int>(block), static_cast<int>(out.x - across_.start_of(block)),
                static_cast<int>(across_.size), job.upload(std::as_bytes(std::span{rows})), background_});
  }

private:
  Interval shape_in_row(std::int64_t y) const { return shape_.columns(y - down_.start_of(down_.block_at(y))); }

  template <class Width>
  void paint_row(Line<const float> means, Line<float> out, const Interval& row, const Interval& shape,
                 Width width) const {
    std::int64_t x = row.start;
    const auto paint_until = [&](std::int64_t end, const float* colour) {
      std::array<float, Width::value> pixel{};
      std::copy_n(colour, width(), pixel.begin());
      for (end = std::min(end, row.end()); x < end; ++x) std::memcpy(out[x], pixel.data(), sizeof pixel);
    };
    for (std::int64_t block = across_.block_at(x); x < row.end(); ++block) {
      paint_until(across_.start_of(block) + shape.start, background_.data());
      paint_until(across_.start_of(block) + shape.end(), means[block]);
      paint_until(across_.start_of(block + 1), background_.data());
    }
  }

  Reading means_;
  BlockGrid across_, down_;
  BlockShape shape_;
  std::array<float, 4> background_;
  Region bounds_;
};

struct Pixelize {
  static constexpr double most = std::numeric_limits<std::int32_t>::max();

  static constexpr OpInfo info{.name = "pixelize", .summary = "Divides the image into blocks of their mean colours."};
  // clang-format off
  static constexpr Param params[]{
      {.name = "norm", .type = ParamType::choice, .initial = "square", .choices = "diamond round square",
       .doc = "The shape that is painted in each block."},
      {.name = "size-x", .type = ParamType::integer, .initial = 16, .min = 1, .max = most, .unit = "pixels",
       .example = 5, .doc = "The width of a block."},
      {.name = "size-y", .type = ParamType::integer, .initial = 16, .min = 1, .max = most, .unit = "pixels",
       .example = 7, .doc = "The height of a block."},
      {.name = "offset-x", .type = ParamType::integer, .initial = 0, .min = -most - 1, .max = most, .unit = "pixels",
       .example = 3, .doc = "A column at which a block starts."},
      {.name = "offset-y", .type = ParamType::integer, .initial = 0, .min = -most - 1, .max = most, .unit = "pixels",
       .example = -6, .doc = "A row at which a block starts."},
      {.name = "ratio-x", .initial = 1, .min = 0, .max = 1, .example = 0.5,
       .doc = "The share of a block's width that is a square's side, or the radius of the other shapes."},
      {.name = "ratio-y", .initial = 1, .min = 0, .max = 1, .example = 0.7, .doc = "The same for the height."},
      {.name = "background", .type = ParamType::colour, .initial = "white", .example = "#20406080",
       .doc = "What replaces the pixels outside the shapes. On data, white is its full scale."}};
  // clang-format on

  static Wire expand(Expansion& node) {
    const Region& bounds = node.input().bounds();
    if (bounds.empty()) return node.input();
    const Params& params = node.params();
    const auto grid = [&](Axis axis, std::string_view size, std::string_view offset) {
      return BlockGrid{axis, params.integer(offset) % params.integer(size), params.integer(size)};
    };
    const BlockGrid across = grid(Axis::x, "size-x", "offset-x"), down = grid(Axis::y, "size-y", "offset-y");

    Reading means{node.input(), node.input().format().working(Light::linear, Alpha::premultiplied)};
    means.wire = node.add_area<BlockMeans>(means, down, interval_of(bounds, Axis::y));
    means.wire = node.add_area<BlockMeans>(means, across, interval_of(bounds, Axis::x));

    const BlockShape shape{params, across.size, down.size};
    const Colour background = params.colour("background");
    if (!shape.fills_block() && !means.format.is_data()) {
      if (background.a != 1) means.format.alpha = Alpha::premultiplied;
      // A grey profile cannot describe colours.
      if (!background.is_grey() && std::exchange(means.format.colours, 3) == 1) means.format.space = nullptr;
    }
    return node.add_area<BlockPainter>(means, across, down, shape, background, bounds);
  }
};

const RegisterOp<Pixelize> pixelize;

}  // namespace
}  // namespace kiln::blur
