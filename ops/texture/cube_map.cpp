#include "formats/extra.hpp"
#include "ops/geometry/collage.hpp"
#include "ops/geometry/frame.hpp"
#include "ops/io/stack.hpp"
#include "ops/texture/cube_layers.hpp"
#include "ops/texture/face_order.hpp"

#include <fmt/format.h>
#include <kiln/support/words.hpp>

#include <array>
#include <optional>
#include <span>
#include <string>
#include <vector>

namespace kiln::texture {
namespace {

/// An input that faces are taken from.
struct FaceInput {
  std::string_view name;
  Wire image;
  /// How many faces of each cube it holds: one or all.
  std::int64_t faces = 1;

  std::int64_t cubes() const { return image.bounds().depth / faces; }
};

FaceInput face_input(Expansion& node, const Wire& image, std::string_view name, std::int64_t faces) {
  FaceInput input{name, cut_to_frame(node, image, name), faces};
  const Region& bounds = input.image.bounds();
  if (bounds.empty()) throw Error(fmt::format("{} is empty", name));
  if (bounds.width != bounds.height) {
    throw Error(fmt::format("the faces of a cube are square, but {} is {}x{}{}", name, bounds.width, bounds.height,
                            bounds.width == 2 * bounds.height ? "; for a panorama, use `panorama-to-cube`" : ""));
  }
  if (bounds.depth % faces != 0) {
    throw Error(
        fmt::format("a cube has six faces, but {} has {} {}; load a pattern such as 'sky_*.png' that matches six "
                    "files for each cube, or connect the inputs {}",
                    name, bounds.depth, bounds.depth == 1 ? "picture" : "pictures", fmt::join(face_names, ", ")));
  }
  return input;
}

void require_alike(const FaceInput& first, const FaceInput& other) {
  const auto expect_same = [&](const auto& describe) {
    if (describe(first) == describe(other)) return;
    throw Error(fmt::format("the faces must be alike, but {} has {} and {} has {}", first.name, describe(first),
                            other.name, describe(other)));
  };
  expect_same([](const FaceInput& input) { return fmt::format("{0}x{0} pixels", input.image.bounds().width); });
  expect_same([](const FaceInput& input) {
    return input.cubes() == 1 ? std::string{"faces for one cube"} : fmt::format("faces for {} cubes", input.cubes());
  });
  expect_same([](const FaceInput& input) {
    const ImageInfo& image = input.image.info();
    if (!image.format.is_data()) return std::string{"colour"};
    return fmt::format("{}-channel data with a full scale of {}", image.format.colours, full_scale_of(image));
  });
}

/// The file of each slice, if the image is a stack of files that is not yet a cube map.
std::vector<std::string_view> files_of_slices(const Wire& image) {
  const Region& bounds = image.bounds();
  const auto files = words_of(io::extra_text(image.metadata(), io::stack_files_key), io::stack_files_separator);
  if (image.metadata().cube || bounds.z < 0 || bounds.back() > std::ssize(files)) return {};
  return {files.begin() + bounds.z, files.begin() + bounds.back()};
}

/// Which slices of a stack are the faces of each cube.
std::vector<FacePlaces> cubes_in(const FaceInput& stack, const Params& params) {
  const std::vector<std::string_view> files = files_of_slices(stack.image);
  if (!params.has("order") && !files.empty()) {
    if (auto cubes = cubes_of_named_files(files)) return *std::move(cubes);
    if (!are_numbered_faces(files)) {
      throw Error(
          fmt::format("the names of the files do not tell which face each is; they come as {}{}. List their "
                      "faces in that order, as in `cube-map order={}`",
                      fmt::join(std::span{files}.first(face_count), ", "),
                      files.size() > face_count ? " and so on" : "", fmt::join(face_names, ",")));
    }
  }
  FacePlaces places = params.has("order") ? places_of_listed_faces(params.text("order")) : FacePlaces{0, 1, 2, 3, 4, 5};
  std::vector<FacePlaces> cubes;
  for (std::int64_t cube = 0; cube < stack.cubes(); ++cube) {
    cubes.push_back(places);
    for (std::size_t& place : places) place += face_count;
  }
  return cubes;
}

/// Adds the cubes, in a format that holds the samples of all the inputs.
Wire add_cubes(Expansion& node, const std::vector<FaceInput>& inputs, const std::vector<LayerSource>& layers) {
  ImageInfo common = inputs.front().image.info();
  for (const FaceInput& input : inputs) widen_for(common, input.image.info());
  std::vector<Wire> images;
  for (const FaceInput& input : inputs) {
    const Wire& image = input.image;
    images.push_back(image.format() == common.format ? image : node.add_copy(image, common.format, image.bounds()));
  }
  return add_cube_layers(node, std::move(images), layers, std::move(common.metadata));
}

struct CubeMap {
  static constexpr OpInfo info{.name = "cube-map",
                               .summary = "Makes a cube map of six faces, or an array of cube maps."};
  static constexpr NamedInput inputs[]{
      {.name = "input",
       .optional = true,
       .doc = "Six slices for each cube, of which the other inputs replace some. Beside the five others, it is px."},
      {.name = "px", .optional = true, .doc = "The face towards +x, on the right."},
      {.name = "nx", .optional = true, .doc = "The face towards -x, on the left."},
      {.name = "py", .optional = true, .doc = "The face towards +y, at the top."},
      {.name = "ny", .optional = true, .doc = "The face towards -y, at the bottom."},
      {.name = "pz", .optional = true, .doc = "The face towards +z, in front."},
      {.name = "nz", .optional = true, .doc = "The face towards -z, at the back."}};
  static constexpr Param params[]{
      {.name = "order",
       .type = ParamType::text,
       .example = "nx,ny,nz,px,py,pz",
       .doc = "Which face each of six slices is. By default the names of their files tell, or else it is "
              "px,nx,py,ny,pz,nz."}};

  static Wire expand(Expansion& node) {
    const std::optional<Wire>& main = node.optional_input();
    std::vector<FaceInput> used;
    std::vector<std::string_view> missing;
    // For each face that is connected by name, its place in `used`.
    std::array<std::optional<std::size_t>, face_count> named;
    for (std::size_t face = 0; face < face_count; ++face) {
      const std::string_view name = face_names.at(face);
      if (const std::optional<Wire>& image = node.optional_input(name)) {
        named.at(face) = used.size();
        used.push_back(face_input(node, *image, name, 1));
      } else {
        missing.push_back(name);
      }
    }

    const std::size_t main_place = used.size();
    const bool main_is_one_face = main && !used.empty() && main->bounds().depth <= used.front().cubes();
    std::vector<FacePlaces> stacked;
    if (main && missing.empty()) {
      node.warn()("the input is not used, as all six faces are connected by name");
    } else if (main && !main_is_one_face) {
      used.push_back(face_input(node, *main, "the input", face_count));
      stacked = cubes_in(used.back(), node.params());
      missing.clear();
    } else if (main && !named.front()) {
      used.push_back(face_input(node, *main, "the input", 1));
      missing.erase(missing.begin());
    }
    if (!missing.empty())
      throw Error(fmt::format("a cube has six faces, but nothing is connected to {}", fmt::join(missing, ", ")));
    for (const FaceInput& input : used) require_alike(used.front(), input);

    std::vector<LayerSource> layers;
    for (std::int64_t cube = 0; cube < used.front().cubes(); ++cube) {
      for (std::size_t face = 0; face < face_count; ++face) {
        const bool is_stacked = !named.at(face) && !stacked.empty();
        layers.push_back({named.at(face).value_or(main_place),
                          is_stacked ? static_cast<std::int64_t>(stacked[cube].at(face)) : cube});
      }
    }
    return add_cubes(node, used, layers);
  }
};

const RegisterOp<CubeMap> cube_map;

}  // namespace
}  // namespace kiln::texture
