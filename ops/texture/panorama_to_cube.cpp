// A texel of a face is the mean of the panorama over its solid angle, so the cube gives the light that the panorama
// did. That takes up to three steps. The rows near the poles are smoothed. Each face is sampled more finely than the
// panorama's pixels lie. Faces that would need many samples for a texel are made larger, and then halved.

#include "ops/geometry/frame.hpp"
#include "ops/texture/cube_layers.hpp"
#include "ops/texture/faces.hpp"

#include <fmt/format.h>
#include <kiln/engine/interval.hpp>
#include <kiln/engine/remap_op.hpp>

#include <algorithm>
#include <cmath>
#include <numbers>
#include <vector>

namespace kiln::texture {
namespace {

constexpr float half_turn = std::numbers::pi_v<float>;

/// The pixels that `EvenPanorama` adds on each side.
constexpr int panorama_margin = 1;

/// Towards the poles a panorama's pixels grow narrow, and samples would fall between them. This averages each along its
/// row, until it stands for a patch that is as wide as it is high. It also adds a margin of what lies beyond each edge.
struct EvenPanorama {
  /// Only the last two degrees around a pole would need more.
  static constexpr int farthest_reach = 16;

  template <class F>
  static Rgba<F> pixel(Texture<F> in, Position<F> to, Frame<F> frame) {
    const F width = frame.size.x, height = frame.size.y;
    const F row = clamp(to.y - panorama_margin, 0, height - 1);
    // Beyond a pole lies the same row, half a turn away.
    const F column = to.x - panorama_margin + where(row == to.y - panorama_margin, F{0}, floor(width * 0.5f));
    const F narrowness = width / (2 * height * sin((row + 0.5f) * half_turn / height));
    const F reach = (narrowness - 1) * 0.5f;

    Rgba<F> sum = in({column, row});
    F total = 1;
    for (const Index<F> i : varying_range(reach, farthest_reach)) {
      const F weight = min(reach - i, 1), distance = i + 1;
      sum = where(weight > 0, sum + (in({column - distance, row}) + in({column + distance, row})) * weight, sum);
      total = where(weight > 0, total + 2 * weight, total);
    }
    return sum / total;
  }
};

/// The mean over the texel at `to`, from a square grid of samples that are each weighted by their solid angle. `sample`
/// gets a sample's column and row in a grid over the whole face, and its s and t, which run from -1 to 1.
template <class F, class Sample>
Rgba<F> mean_over_texel(const Position<F>& to, const F& face_size, const Index<F>& samples, const Sample& sample) {
  const F count = samples, step = 2 / (face_size * count);
  Rgba<F> sum{};
  F total = 0;
  for (const Index<F> j : range(samples)) {
    for (const Index<F> i : range(samples)) {
      const F column = to.x * count + i, row = to.y * count + j;
      const F s = (column + 0.5f) * step - 1, t = (row + 0.5f) * step - 1;
      const F squared_distance = 1 + s * s + t * t, weight = 1 / (squared_distance * sqrt(squared_distance));
      sum += sample(column, row, s, t) * weight;
      total += weight;
    }
  }
  return sum / total;
}

/// Draws one face from the result of EvenPanorama.
struct ProjectFace {
  template <class F>
  struct Face {
    Position<F> forward, right, down;
    F size;
    /// Along each side of a texel.
    Index<F> samples;
  };

  template <class F>
  static Rgba<F> pixel(Texture<F> in, Position<F> to, Frame<F> frame, Face<F> face) {
    const F columns_a_radian = (frame.size.x - 2 * panorama_margin) / (2 * half_turn);
    const F rows_a_radian = (frame.size.y - 2 * panorama_margin) / half_turn;
    return mean_over_texel(
        to, face.size, face.samples, [&](const F& /*column*/, const F& /*row*/, const F& s, const F& t) {
          const Position<F> ray = face.forward + face.right * s + face.down * t;
          const F longitude = atan2(ray.x, ray.z);
          const F latitude = atan2(ray.y, sqrt(ray.x * ray.x + ray.z * ray.z));
          return in({frame.middle.x + longitude * columns_a_radian, frame.middle.y - latitude * rows_a_radian});
        });
  }
};

/// Halves the sides of faces.
struct HalveFaces {
  template <class F>
  static Rgba<F> pixel(Texture<F> in, Position<F> to, Frame<F> frame) {
    return mean_over_texel(to, frame.size.x * 0.5f, Index<F>{2},
                           [&](const F& column, const F& row, const F& /*s*/, const F& /*t*/) {
                             return in({column, row});
                           });
  }
};

/// How many samples a face needs along each side, so that even a single bright pixel of the panorama keeps its light.
double samples_along_face(const Region& panorama) {
  constexpr double samples_a_pixel = 2.25;
  const double pixels_a_radian = static_cast<double>(std::max(panorama.width, 2 * panorama.height)) / (2 * half_turn);
  // Samples lie farthest apart in the middle of a face, where its side would span two radians.
  return 2 * pixels_a_radian * samples_a_pixel;
}

Wire add_even_panorama(Expansion& node, const Wire& panorama) {
  const Region& bounds = panorama.bounds();
  const Region with_margin{
      bounds.x,    bounds.y, bounds.z, bounds.width + 2 * panorama_margin, bounds.height + 2 * panorama_margin,
      bounds.depth};
  return add_remap(node, remap_of<EvenPanorama>(),
                   {.image = working_reading(panorama, Light::linear, Alpha::premultiplied, Edge::loop),
                    .sampler = Sampler::nearest,
                    .bounds = with_margin});
}

Wire add_faces(Expansion& node, const Wire& even, std::int64_t size, double samples) {
  const auto constant = [](const std::array<float, 3>& axis) { return Position<Constant>{axis[0], axis[1], axis[2]}; };
  Region bounds = even.bounds();
  bounds.width = bounds.height = size;
  std::vector<Wire> faces;
  for (const auto& [forward, right, down] : face_axes) {
    const ProjectFace::Face<Constant> face{constant(forward), constant(right), constant(down), size, samples};
    faces.push_back(
        add_remap(node, remap_of<ProjectFace>(),
                  {.image = {even, even.format(), Edge::clamp}, .constants = constants_of(face), .bounds = bounds}));
  }
  std::vector<LayerSource> layers;
  for (std::int64_t cube = 0; cube < bounds.depth; ++cube) {
    for (std::size_t face = 0; face < face_count; ++face) layers.push_back({face, cube});
  }
  return add_cube_layers(node, std::move(faces), layers, even.metadata());
}

Wire add_halved_faces(Expansion& node, const Wire& cubes) {
  Region bounds = cubes.bounds();
  bounds.width = bounds.height = bounds.width / 2;
  return add_remap(node, remap_of<HalveFaces>(),
                   {.image = {cubes, cubes.format(), Edge::clamp}, .sampler = Sampler::nearest, .bounds = bounds});
}

struct PanoramaToCube {
  static constexpr OpInfo info{.name = "panorama-to-cube",
                               .summary = "Makes a cube map of an equirectangular panorama, whose middle is in front."};
  static constexpr Param params[]{
      {.name = "size",
       .type = ParamType::integer,
       .min = 1,
       .max = 1 << 16,
       .unit = "pixels",
       .example = 3,
       .doc =
           "The side of a face. By default it is a quarter of the panorama's width, rounded up to a multiple of 4."}};

  static Wire expand(Expansion& node) {
    const Wire panorama = node.add("reset-origin", {cut_to_frame(node, node.input(), "the input")});
    const Region& bounds = panorama.bounds();
    if (bounds.empty()) throw Error("the input is empty");
    if (node.input().metadata().cube) throw Error("the input is a cube map already; `resize` changes its size");
    if (std::abs(bounds.width - 2 * bounds.height) > 2) {
      node.warn()(fmt::format("a whole panorama is twice as wide as it is high, so this one of {}x{} is stretched",
                              bounds.width, bounds.height));
    }

    // Block compression needs sides that are multiples of 4.
    constexpr std::int64_t faces_around = 4, block_side = 4;
    const std::int64_t size = node.params().has("size")
                                  ? node.params().integer("size")
                                  : divide_up(bounds.width, faces_around * block_side) * block_side;
    constexpr double most_samples_along_texel = 6;
    const auto samples_at = [&](std::int64_t side) {
      return std::ceil(samples_along_face(bounds) / static_cast<double>(side));
    };
    std::int64_t drawn_size = size;
    while (samples_at(drawn_size) > most_samples_along_texel) drawn_size *= 2;

    Wire cubes = add_faces(node, add_even_panorama(node, panorama), drawn_size, samples_at(drawn_size));
    while (cubes.bounds().width > size) cubes = add_halved_faces(node, cubes);
    return cubes;
  }
};

const RegisterOp<PanoramaToCube> panorama_to_cube;

}  // namespace
}  // namespace kiln::texture
