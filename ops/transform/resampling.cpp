#include "ops/transform/resampling.hpp"

#include "ops/geometry/blank_crop.hpp"
#include "ops/transform/move.hpp"
#include "ops/transform/moved_metadata.hpp"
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

/// The metadata of `source` once it has gone through a matrix into `bounds`.
Metadata transformed_metadata(const Expansion& node, const Wire& source, const Matrix& matrix, const Region& bounds,
                              const Resampling& how) {
  const std::optional<Matrix> inverse = matrix.inverse();
  if (inverse && inverse->is_affine()) return moved_metadata(source.info(), inverse->in_space(), bounds);

  // Where an earlier transform that this one absorbs has lost the place, it has said so.
  const Metadata& input = node.input().metadata();
  const bool has_place = input.to_map || input.to_world || input.spacing;
  Metadata metadata = moved_metadata(source.info(), std::nullopt, bounds, has_place ? node.warn() : Warn{});
  if (const auto& window = source.metadata().display_window) {
    const Region seen = bounds_through(*window, matrix, how.near_z);
    if (seen.bounded() && !seen.empty()) metadata.display_window = seen;
  }
  return metadata;
}

/// A job gets all the input between its samples, and in a great reduction even one pixel's are far apart. So those
/// become the pixels of a finer image first, which can be made a few at a time.
Wire add_warp_in_two_steps(Expansion& node, const Reading& input, const ImageInfo& output, Warp::Rule rule) {
  const auto [across, down] = rule.samples;
  const Matrix to_finer = Matrix::scaling(across, down);
  ImageInfo finer = output;
  finer.bounds = bounds_through(output.bounds, to_finer, 0);
  const Wire samples =
      node.add_area<Warp>(input, finer, Warp::Rule{rule.inverse * Matrix::scaling(1.0 / across, 1.0 / down), rule.how});
  rule.inverse = to_finer;
  rule.how.sampler = Sampler::linear;
  return node.add_area<Warp>(Reading{samples, samples.format()}, output, rule);
}

Wire add_warp(Expansion& node, const Wire& source, const Matrix& inverse, ImageInfo output, const Resampling& how) {
  const Sampler sampler = how.sampler;
  const Reading input{source, output.format.working(output.format.light, output.format.alpha), how.edge};
  const Sampling sampling{sampler, input.format, may_reduce(inverse)};
  double& overshoot = output.metadata.overshoot;
  overshoot = sampler == Sampler::cubic ? overshoot + (1 + 2 * overshoot) * cubic_overshoot
                                        : sampling.overshoot_after(overshoot);
  const int reach = sampling.reach();
  const Warp::Rule rule{inverse, sampling, samples_for(inverse, sampler),
                        Coverage{inverse, rectangle_of(source.bounds().grown(reach, reach)), how.near_z}};

  constexpr double great_reduction = 32;
  const double stride = std::max(std::hypot(inverse.u.x, inverse.v.x), std::hypot(inverse.u.y, inverse.v.y));
  if (inverse.is_affine() && sampling.averages_grid() && stride > great_reduction) {
    return add_warp_in_two_steps(node, input, output, rule);
  }
  return node.add_area<Warp>(input, output, rule);
}

/// Whether the result's pixels are the source's own, in other places. As in GEGL, `cubic` and `lohalo` soften a picture
/// even where they fall on the centres of pixels, unless the picture is only shifted.
bool only_moves_pixels(const Matrix& matrix, const Format& format, Sampler sampler) {
  const bool softens = sampler == Sampler::cubic || sampler == Sampler::lohalo;
  return matrix.keeps_grid() && matrix.largest() <= 2 * Region::limit &&
         (!softens || matrix.is_translation() || format.is_data());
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
  // As in GEGL, a move by half a pixel goes away from zero.
  const bool moves_to_nearest = matrix.is_translation() && how.sampler == Sampler::nearest && !matrix.keeps_grid();
  if (moves_to_nearest) matrix = Matrix::translation(std::round(matrix.u.constant), std::round(matrix.v.constant));

  const std::optional<Matrix> inverse = matrix.inverse();
  // The bounds of such a move have a spare row or column, which needs alpha.
  if (inverse && !moves_to_nearest && only_moves_pixels(matrix, source.format(), how.sampler)) {
    return add_move(node, source, Edge::none, *inverse, bounds);
  }
  const ImageInfo output{bounds, sampled_format(source.format(), how.sampler),
                         transformed_metadata(node, source, matrix, bounds, how)};
  if (inverse && (inverse->is_affine() || horizon_margin(*inverse) > 0)) {
    return add_warp(node, source, *inverse, output, how);
  }
  // Nothing of the image is seen.
  return node.add_copy(node.add_copy(source.with_metadata(output.metadata), output.format, {}), output.format, bounds);
}

}  // namespace

Wire add_transform(Expansion& node, const Matrix& matrix, const Resampling& how) {
  const Wire& input = node.input();
  const auto* before = input.recipe<Transformed>();
  const Transformed whole = before != nullptr && before->how == how
                                ? Transformed{before->source, (matrix.snapped() * before->matrix).snapped(), how}
                                : Transformed{input.with_recipe({}), matrix.snapped(), how};
  return passing_on_blank_crop(input, add_steps(node, whole.source, whole.matrix, how).with_recipe(whole));
}

}  // namespace kiln::transform
