#include "ops/texture/faces.hpp"

#include <kiln/engine/remap_op.hpp>

#include <array>
#include <numbers>

namespace kiln::texture {
namespace {

/// Where a ray from the middle meets a cube whose faces have this size: a column, a row and the number of a face.
template <class F>
Position<F> texel_towards(const Position<F>& ray, const F& size) {
  // A face's axes are those of the cube, or their opposites.
  const auto along = [&](const std::array<float, 3>& axis) {
    const F& component = axis[0] != 0 ? ray.x : axis[1] != 0 ? ray.y : ray.z;
    return axis[0] + axis[1] + axis[2] > 0 ? component : -component;
  };
  const F major = max(max(abs(ray.x), abs(ray.y)), abs(ray.z));
  Position<F> met{0, 0, 0};
  for (std::size_t face = 0; face < face_count; ++face) {
    const FaceAxes& axes = face_axes.at(face);
    met = where(along(axes.forward) == major,
                Position<F>{along(axes.right), along(axes.down), static_cast<float>(face)}, met);
  }
  const auto texel = [&](const F& offset) { return (offset / major + 1) * size * 0.5f - 0.5f; };
  return {texel(met.x), texel(met.y), met.z};
}

struct CubeToPanorama {
  static constexpr OpInfo info{.name = "cube-to-panorama",
                               .summary = "Shows a cube map as an equirectangular panorama, four faces wide."};

  /// Each pixel is the mean of 2x2 samples, because the texels near a cube's corners are smaller than it is.
  template <class F>
  static Rgba<F> pixel(Texture<F> in, Position<F> to, Frame<F> frame) {
    constexpr float pi = std::numbers::pi_v<float>;
    const F size = frame.size.x, radians_a_pixel = pi / 2 / size;
    Rgba<F> sum{};
    for (const Index<F> j : range(Index<F>{2})) {
      const F from_top = (to.y + (F{j} + 0.5f) * 0.5f) * radians_a_pixel;
      const F outward = sin(from_top), upward = cos(from_top);
      for (const Index<F> i : range(Index<F>{2})) {
        const F longitude = (to.x + (F{i} + 0.5f) * 0.5f) * radians_a_pixel - pi;
        const Position<F> at = texel_towards<F>({outward * sin(longitude), upward, outward * cos(longitude)}, size);
        sum += in({at.x, at.y, to.z * static_cast<float>(face_count) + at.z});
      }
    }
    return sum * 0.25f;
  }

  static Wire expand(Expansion& node) {
    const Wire cubes = node.add("cube-map", {node.input()});
    const std::int64_t size = cubes.bounds().width, count = cubes.bounds().depth / std::int64_t{face_count};
    const Wire panoramas = add_remap(node, remap_of<CubeToPanorama>(),
                                     {.image = working_reading(cubes, Light::linear, Alpha::premultiplied, Edge::clamp),
                                      .volumetric = true,
                                      .bounds = Region{0, 0, 0, 4 * size, 2 * size, count}});
    Metadata metadata = panoramas.metadata();
    metadata.cube = false;
    metadata.layered = count > 1;
    return panoramas.with_metadata(std::move(metadata));
  }
};

const RegisterOp<CubeToPanorama> cube_to_panorama;

}  // namespace
}  // namespace kiln::texture
