#include "ops/geometry/collage.hpp"

#include "kernels/collage.hpp"
#include "ops/geometry/background.hpp"
#include "ops/transform/moved_metadata.hpp"

#include <fmt/format.h>

#include <algorithm>
#include <array>
#include <cstring>
#include <utility>
#include <vector>

namespace kiln {
namespace {

/// The pixels of an image that a part of the canvas shows.
Region shown_in(const PlacedImage& picture, const Region& canvas) {
  Region part = intersection(picture.place, canvas);
  if (part.empty()) return part;
  const Region& bounds = picture.image.bounds();
  part.x += bounds.x - picture.place.x;
  part.y += bounds.y - picture.place.y;
  part.z += bounds.z - picture.place.z;
  return part;
}

/// This is no formula, because a formula's floats cannot carry 32-bit labels or doubles.
class Collage final : public AreaOp {
public:
  Collage(std::vector<PlacedImage> pictures, Wire background, ImageInfo output)
      : pictures_(std::move(pictures)), background_(std::move(background)), output_(std::move(output)) {}

  AreaLayout layout() const override {
    const Format floats = output_.format.working(output_.format.light, output_.format.alpha);
    AreaLayout layout{.outputs = {output_}, .only_moves_samples = true};
    for (const PlacedImage& picture : pictures_) layout.inputs.push_back({picture.image, floats});
    layout.inputs.push_back({background_, floats});
    return layout;
  }

  Region needs(std::size_t input, const Region& output) const override {
    return input < pictures_.size() ? shown_in(pictures_[input], output) : background_.bounds();
  }

  void process(Job& job) const override {
    const Floats& out = job.output();
    const auto covers_job = [&](const PlacedImage& picture) { return picture.place.contains(out.region); };
    if (std::ranges::none_of(pictures_, covers_job)) fill(out, job.input(pictures_.size()).data);

    for (std::size_t i = 0; i < pictures_.size(); ++i) {
      const Region part = intersection(pictures_[i].place, out.region);
      const ConstFloats& in = job.input(i);
      for (std::int64_t row = 0; row < part.height; ++row) {
        std::memcpy(out.at(part.x, part.y + row), in.row(in.region.y + row), in.row_floats() * sizeof(float));
      }
    }
  }

  void cl_process(ClJob& job) const override {
    const Region region = job.region();
    const auto [box, shift] = box_and_shift(pictures_.front(), region);
    const auto [last_box, last_shift] = box_and_shift(pictures_.back(), region);
    job.launch({.source = kernels::collage,
                .kernel = "collage",
                .defines = {{"PICTURES", std::ssize(pictures_)}},
                .items = {region.width, region.height, region.depth}},
               {box, shift, last_box, last_shift});
  }

private:
  using Int4 = std::array<int, 4>;

  static void fill(const Floats& out, const float* pixel) {
    float* first_row = out.row(out.region.y);
    for (std::int64_t x = 0; x < out.region.width; ++x) std::copy_n(pixel, out.channels, first_row + x * out.channels);
    for (std::int64_t y = out.region.y + 1; y < out.region.bottom(); ++y) {
      std::copy_n(first_row, out.row_floats(), out.row(y));
    }
  }

  /// The kernel's arguments for one picture. Both ends of the shift lie within images, so it fits an int.
  static std::pair<Int4, Int4> box_and_shift(const PlacedImage& picture, const Region& job) {
    const auto ints = [](auto... numbers) { return Int4{static_cast<int>(numbers)...}; };
    const Region to = intersection(picture.place, job), from = shown_in(picture, job);
    return {ints(to.x, to.y, to.width, to.height), ints(from.x - to.x, from.y - to.y, from.z - to.z)};
  }

  std::vector<PlacedImage> pictures_;
  Wire background_;
  ImageInfo output_;
};

/// Widens `result`, which is colour, so that it holds the colours of another image too.
void widen_for_colour(ImageInfo& result, const ImageInfo& other) {
  Format& format = result.format;
  const bool is_stored_alike = format.type == other.format.type && format.light == other.format.light &&
                               format.colour_space() == other.format.colour_space();
  if (!is_stored_alike) format.type = SampleType::f32;
  // A grey profile cannot describe colours.
  if (format.colours < other.format.colours) format.space = other.format.space;
  format.colours = std::max(format.colours, other.format.colours);
  if (other.format.has_alpha() && other.format.alpha != format.alpha) format.alpha = Alpha::straight;
}

/// The narrowest type that holds the values of both formats of data. It is an integer if it can be, as labels should.
SampleType type_for_both(const Format& a, const Format& b) {
  using enum SampleType;
  const auto is_signed = [](SampleType type) { return type != u8 && type != u16 && type != u32; };
  const auto holds = [&](SampleType wide, const Format& narrow) {
    if (!is_integer(wide)) return size_of(narrow.type) < size_of(wide) || narrow.type == wide;
    if (!is_integer(narrow.type) || narrow.scale != 1 || narrow.offset != 0) return false;
    return narrow.type == wide ||
           (size_of(narrow.type) < size_of(wide) && (is_signed(wide) || !is_signed(narrow.type)));
  };
  for (const SampleType type : {u16, i16, u32, i32, f32}) {
    if (holds(type, a) && holds(type, b)) return type;
  }
  return f64;
}

/// Widens `result`, which is data, so that the numbers of both images stay as they are.
void widen_for_data(ImageInfo& result, const ImageInfo& other) {
  Format& format = result.format;
  if (format.colours != other.format.colours) {
    throw Error(
        fmt::format("the input has {} channels and aux has {}; they must match", format.colours, other.format.colours));
  }
  const double full_scale = full_scale_of(result), other_full_scale = full_scale_of(other);
  Metadata& metadata = result.metadata;
  metadata.full_scale = full_scale > 0 && other_full_scale > 0 ? std::max(full_scale, other_full_scale) : 0;
  metadata.overshoot = std::max(metadata.overshoot, other.metadata.overshoot);
  metadata.labels = metadata.labels && other.metadata.labels;
  if (format == other.format) return;
  format = {.colours = format.colours, .light = Light::data, .type = type_for_both(format, other.format)};
}

bool leaves_room(const std::vector<PlacedImage>& pictures, const Region& bounds) {
  std::int64_t uncovered = bounds.width * bounds.height;
  for (const PlacedImage& picture : pictures) {
    const Region part = intersection(picture.place, bounds);
    uncovered -= part.width * part.height;
  }
  return uncovered > 0;
}

Metadata placed_metadata(const PlacedImage& picture, const Region& bounds) {
  const Region &from = picture.image.bounds(), &to = picture.place;
  const io::Affine to_source{1, 0, 0, static_cast<double>(from.x - to.x), 0, 1, 0, static_cast<double>(from.y - to.y),
                             0, 0, 1, static_cast<double>(from.z - to.z)};
  return transform::moved_metadata(picture.image.info(), to_source, bounds);
}

}  // namespace

void widen_for(ImageInfo& result, const ImageInfo& other) {
  result.format.is_data() ? widen_for_data(result, other) : widen_for_colour(result, other);
  SampleType& saved_type = result.metadata.file_type;
  if (size_of(other.metadata.file_type) > size_of(saved_type)) saved_type = other.metadata.file_type;
}

Wire add_collage(Expansion& node, const Region& bounds, const Colour& background, const PlacedImage& first,
                 const std::optional<PlacedImage>& second) {
  if (!bounds.bounded()) {
    throw Error(fmt::format("the result would be {}x{}, and a side must be less than {} pixels", bounds.width,
                            bounds.height, Region::limit));
  }
  std::vector pictures{first};
  if (second) pictures.push_back(*second);
  const bool shows_background = leaves_room(pictures, bounds);

  const auto is_colour = [](const PlacedImage& picture) { return !picture.image.format().is_data(); };
  if (std::ranges::any_of(pictures, is_colour) || (shows_background && !can_fill(first.image.format(), background))) {
    for (const PlacedImage& picture : pictures) require_colour(picture.image);
  }

  ImageInfo output{bounds, first.image.format(), placed_metadata(first, bounds)};
  if (second) widen_for(output, second->image.info());
  if (shows_background) output.format = widened_to_show(output.format, background);
  for (PlacedImage& picture : pictures) {
    // Only a copy converts data without rounding it to floats.
    if (output.format.is_data() && picture.image.format() != output.format) {
      picture.image = node.add_copy(picture.image, output.format, picture.image.bounds());
    }
  }
  const Wire fill = add_background_pixel(node, output, shows_background ? background : transparent_colour);
  return node.add_area<Collage>(std::move(pictures), fill, std::move(output));
}

}  // namespace kiln
