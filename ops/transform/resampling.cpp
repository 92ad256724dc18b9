#include "ops/transform/resampling.hpp"

#include "ops/transform/move.hpp"
#include "ops/transform/warp.hpp"

#include <algorithm>
#include <cmath>

namespace kiln::transform {
namespace {

/// The recipe of a transform's result.
struct Transformed {
  Wire source;
  Matrix matrix;
  Resampling how;
};

/// Keeps the bounds finite where an image crosses the camera's plane.
constexpr double least_near_z = 1e-7;

Region bounds_through(const Region& bounds, const Matrix& matrix, double near_z) {
  if (bounds.empty()) return {};
  if (!bounds.bounded()) return pixels_around(rectangle_of(Region::plane()), bounds);
  const auto image = matrix.image_of(rectangle_of(bounds), std::max(near_z, least_near_z));
  return image ? pixels_around(*image, bounds) : Region{};
}

/// Colour gains alpha, for what lies outside. The nearest pixel is not mixed with others, so it keeps its samples.
Format sampled_format(Format format, Sampler sampler) {
  if (!format.is_data() && !format.has_alpha()) format.alpha = Alpha::straight;
  return sampler == Sampler::nearest ? format : format.working(Light::linear, Alpha::premultiplied);
}

/// A job gets all the input between its samples, and in a great reduction even one pixel's are far apart. So those
/// become the pixels of a finer image first, which can be made a few at a time.
Wire add_warp_in_two_steps(Expansion& node, const Reading& input, const ImageInfo& output, Warp::Rule rule) {
  const auto [across, down] = rule.samples;
  const Matrix to_finer = Matrix::scaling(across, down);
  ImageInfo finer = output;
  finer.bounds = bounds_through(output.bounds, to_finer, 0);
  const Wire samples = node.add_area<Warp>(
      input, finer, Warp::Rule{rule.inverse * Matrix::scaling(1.0 / across, 1.0 / down), rule.sampler});
  rule.inverse = to_finer;
  rule.sampler = Sampler::linear;
  return node.add_area<Warp>(Reading{samples, samples.format()}, output, rule);
}

Wire add_warp(Expansion& node, const Wire& source, const Matrix& inverse, const Region& bounds, const Resampling& how) {
  // Where places fall on pixels' centres, the linear sampler gives those pixels.
  const Sampler sampler = how.sampler == Sampler::linear && inverse.keeps_grid() ? Sampler::nearest : how.sampler;
  const ImageInfo output{bounds, sampled_format(source.format(), sampler), source.metadata()};
  const Reading input{source, output.format.working(output.format.light, output.format.alpha), how.edge};
  const int reach = taps_of(sampler) / 2;
  const Warp::Rule rule{inverse, sampler, samples_for(inverse, sampler),
                        Coverage{inverse, rectangle_of(source.bounds().grown(reach, reach)), how.near_z}};

  constexpr double great_reduction = 32;
  const double stride = std::max(std::hypot(inverse.u.x, inverse.v.x), std::hypot(inverse.u.y, inverse.v.y));
  if (inverse.is_affine() && sampler != Sampler::nearest && stride > great_reduction) {
    return add_warp_in_two_steps(node, input, output, rule);
  }
  return node.add_area<Warp>(input, output, rule);
}

Wire add_steps(Expansion& node, const Wire& source, Matrix matrix, Resampling how) {
  if (!std::isfinite(matrix.largest())) throw Error("its matrix overflows");
  if (matrix == Matrix{}) return source;
  const Region bounds = bounds_through(source.bounds(), matrix, how.near_z);
  if (bounds.empty()) return node.add_copy(source, source.format(), {});

  if (matrix.w.x == 0 && matrix.w.y == 0 && matrix.w.constant >= std::max(how.near_z, least_near_z)) {
    matrix = {1 / matrix.w.constant * matrix.u, 1 / matrix.w.constant * matrix.v};
    how.near_z = 0;
  }
  if (matrix.is_translation() && matrix.largest() <= 2 * Region::limit) {
    const std::int64_t x = std::llround(matrix.u.constant), y = std::llround(matrix.v.constant);
    if (matrix.keeps_grid()) return add_move(node, source, Edge::none, x, y, bounds);
    // As in GEGL, a move by half a pixel goes away from zero.
    if (how.sampler == Sampler::nearest) matrix = Matrix::translation(static_cast<double>(x), static_cast<double>(y));
  }
  const std::optional<Matrix> inverse = matrix.inverse();
  if (inverse && (inverse->is_affine() || horizon_margin(*inverse) > 0)) {
    return add_warp(node, source, *inverse, bounds, how);
  }
  // Nothing of the image is seen.
  const Format clear = sampled_format(source.format(), how.sampler);
  return node.add_copy(node.add_copy(source, clear, {}), clear, bounds);
}

}  // namespace

Wire add_transform(Expansion& node, const Matrix& matrix, const Resampling& how) {
  const Wire& input = node.input();
  const auto* before = input.recipe<Transformed>();
  const Transformed whole = before != nullptr && before->how == how
                                ? Transformed{before->source, (matrix.snapped() * before->matrix).snapped(), how}
                                : Transformed{input.with_recipe({}), matrix.snapped(), how};
  return add_steps(node, whole.source, whole.matrix, how).with_metadata(input.metadata()).with_recipe(whole);
}

}  // namespace kiln::transform
