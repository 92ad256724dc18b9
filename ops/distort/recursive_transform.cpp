#include "ops/distort/distortion.hpp"
#include "ops/transform/moved_metadata.hpp"

#include <fmt/format.h>

#include <algorithm>
#include <sstream>
#include <string>
#include <vector>

namespace kiln::distort {
namespace {

constexpr std::size_t most_transforms = 10;
constexpr int most_iterations = 20;

/// The parts of a list between its semicolons, without those that are blank.
std::vector<std::string> transforms_in(const std::string& list) {
  std::vector<std::string> transforms;
  std::istringstream parts{list};
  for (std::string part; std::getline(parts, part, ';');) {
    if (part.find_first_not_of(" \t\r\n") != std::string::npos) transforms.push_back(part);
  }
  if (transforms.size() > most_transforms) {
    throw Error(fmt::format("it has {} transforms, and the limit is {}", transforms.size(), most_transforms));
  }
  return transforms;
}

/// Makes and stacks the copies of one node.
class Copier {
public:
  explicit Copier(Expansion& node)
      : node_(node),
        params_(node.params()),
        first_(static_cast<int>(params_.integer("first-iteration"))),
        last_(first_ + static_cast<int>(params_.integer("iterations"))) {}

  /// Each copy comes straight from the input, through a power of the transform, and so is resampled only once.
  Wire series_of(const std::string& transform) const {
    Wire pile = blank();
    std::string power;
    for (int iteration = 0; iteration <= last_; ++iteration, power += transform + ' ') {
      if (iteration >= first_) pile = stacked(pile, faded(transformed(node_.input(), power), iteration));
    }
    return pile;
  }

  /// Each level is made of copies of the whole level below, so the steps grow in number only as the depth does.
  Wire tree_of(const std::vector<std::string>& transforms) const {
    require_edges(node_);
    constexpr double most_inputs = 1024, smallest_input = 512 * 512;
    const double most_pixels = most_inputs * std::max(area_of(node_.input()), smallest_input);
    double pixels = 0;
    Wire level = node_.input();
    for (int depth = std::min(last_, most_iterations) - 1; depth >= 0; --depth) {
      pixels += area_of(level) * static_cast<double>(transforms.size());
      if (pixels > most_pixels) {
        throw Error(
            fmt::format("its copies spread over more than {:.0f} pixels in all: use fewer iterations, or "
                        "transforms that shrink the picture",
                        most_pixels));
      }
      Wire copies = blank();
      for (const std::string& transform : transforms) copies = stacked(copies, transformed(level, transform));
      level = stacked(depth >= first_ ? node_.input() : blank(), faded(copies, 1));
    }
    return level;
  }

private:
  static double area_of(const Wire& image) {
    return static_cast<double>(image.bounds().width) * static_cast<double>(image.bounds().height);
  }

  /// The copy becomes a part of the input, and so does not move on a map or in a scanner.
  Wire transformed(const Wire& image, const std::string& transform) const {
    const Wire placeless = image.with_metadata(kiln::transform::without_place(image.metadata()));
    return node_.add("transform", {placeless}, {{"transform", transform}, {"sampler", params_.text("sampler-type")}});
  }

  Wire faded(Wire image, int times) const {
    Colour colour = params_.colour("fade-color");
    colour.a = static_cast<float>(1 - std::pow(1 - std::clamp<double>(colour.a, 0, 1), times));
    if (colour.a > 0) image = node_.add("color-overlay", {image}, {{"value", colour}, {"srgb", true}});
    const double opacity = std::pow(params_.number("fade-opacity"), times);
    return opacity < 1 ? node_.add("opacity", {image}, {{"value", opacity}}) : image;
  }

  /// An empty pile, which passes on the input's metadata.
  Wire blank() const { return node_.add_copy(node_.input(), node_.input().format(), {}); }

  Wire stacked(const Wire& pile, const Wire& copy) const {
    return node_.add(params_.boolean("paste-below") ? "dst-over" : "over", {pile, copy});
  }

  Expansion& node_;
  const Params& params_;
  int first_, last_;
};

struct RecursiveTransform {
  static constexpr OpInfo info{.name = "recursive-transform",
                               .summary = "Stacks copies of the picture, each transformed once more than the last.",
                               .tolerance = 1e-4};
  // clang-format off
  static constexpr Param params[]{
      {.name = "transform", .type = ParamType::text, .initial = "matrix (1, 0, 0, 0, 1, 0, 0, 0, 1)",
       .example = "matrix(0.7, 0.2, 0, -0.2, 0.7, 0, 9, 2, 1)",
       .doc = "As for the op transform. With up to 10, separated by semicolons, every copy goes through each of them."},
      {.name = "first-iteration", .type = ParamType::integer, .initial = 0, .min = 0, .max = most_iterations, .example = 1,
       .doc = "How often the first copy has been transformed. At 0 it is the input itself."},
      {.name = "iterations", .type = ParamType::integer, .initial = 3, .min = 0, .max = most_iterations, .example = 2,
       .doc = "How many more times the last one has. With several transforms the two add up to 20 at most."},
      {.name = "fade-color", .type = ParamType::colour, .initial = "none", .example = "#2040ff50",
       .doc = "Each iteration tints the copy with this colour, as strongly as its alpha says."},
      {.name = "fade-opacity", .initial = 1, .min = 0, .max = 1, .example = 0.8,
       .doc = "Each iteration multiplies the copy's alpha by this."},
      {.name = "paste-below", .type = ParamType::boolean, .initial = false, .doc = "Puts each copy under those before it."},
      sampler_param("linear")};
  // clang-format on

  static Wire expand(Expansion& node) {
    const std::vector<std::string> transforms = transforms_in(node.params().text("transform"));
    if (transforms.empty() || node.input().bounds().empty()) return node.input();
    require_colour(node.input());
    const Copier copier{node};
    return transforms.size() == 1 ? copier.series_of(transforms.front()) : copier.tree_of(transforms);
  }
};

const RegisterOp<RecursiveTransform> recursive_transform;

}  // namespace
}  // namespace kiln::distort
