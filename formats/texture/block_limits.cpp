#include "formats/texture/block_limits.hpp"

#include "formats/texture/range_check.hpp"

#include <fmt/format.h>
#include <kiln/engine/formula.hpp>

#include <algorithm>
#include <cmath>
#include <limits>
#include <span>
#include <string>
#include <utility>
#include <vector>

namespace kiln::io {
namespace {

constexpr float largest_float = std::numeric_limits<float>::max();
constexpr double largest_half_float = 65504;

/// Shares of the unit. A level is the step between two values of 8 bits.
constexpr double one_level = 1.0 / 255;
/// A grey picture that has been through a lossy format has this much colour.
constexpr double tint_of_grey = 4 * one_level;
/// A filter with negative weights pushes an edge of a picture this far past white.
constexpr double overshoot_of_pictures = 0.25;
/// The blue of a normal is at least 0.5, but for noise.
constexpr double least_blue_of_normals = 0.25;

/// Prepares pixels for a range, which would pass over what is not finite. If `subtracts_red` is 1, green and blue
/// become their distance from red.
struct Inspected {
  template <class F>
  static Rgba<F> pixel(Rgba<F> in, F subtracts_red, F for_nan) {
    const auto finite = [&](const F& value) {
      return where(isnan(value), for_nan, clamp(value, -largest_float, largest_float));
    };
    const F red = finite(in.r), base = red * subtracts_red;
    return {red, finite(in.g) - base, finite(in.b) - base, finite(in.a)};
  }
};

/// What an image must keep to, to be stored in some blocks.
class BlockLimits {
public:
  BlockLimits(ImageInfo image, BlockStorage storage, const Params& save, Warn warn)
      : image_(std::move(image)),
        storage_(std::move(storage)),
        name_(name_of(storage_.compression())),
        has_type_(save.has("type")),
        warn_(std::move(warn)) {}

  bool may_be_broken() const {
    return drops_alpha() || must_be_grey() || drops_blue() || may_lack_sign() || may_not_fit();
  }
  bool must_be_grey() const { return storage_.compression() == BlockFormat::bc4 && image_.format.colours == 3; }

  void operator()(const ChannelRanges& ranges) const {
    if (drops_alpha()) check_opaque(ranges[3]);
    if (must_be_grey()) check_grey(ranges);
    if (drops_blue()) check_normal(ranges[2]);

    const auto kept = std::span{ranges}.first(std::min(image_.format.colours, storage_.format.colours));
    const float least = std::ranges::min(kept, {}, &ChannelRange::least).least;
    const float greatest = std::ranges::max(kept, {}, &ChannelRange::greatest).greatest;
    if (may_lack_sign()) check_sign(least);
    if (!may_not_fit()) return;
    if (image_.format.is_data() || storage_.numbers) return check_numbers(least, greatest);
    if (holds_floats()) return check_high_range(least, greatest);
    check_white(greatest);
  }

private:
  bool holds_floats() const { return storage_.compression() == BlockFormat::bc6h; }
  bool drops_alpha() const {
    return (image_.format.has_alpha() || image_.format.colours == 4) && storage_.format.channels() < 4;
  }
  /// Data is taken at its word.
  bool drops_blue() const { return storage_.compression() == BlockFormat::bc5 && !image_.format.is_data(); }

  /// The normals of a picture have their zero at one half, which a GPU would not know of signed blocks.
  bool may_lack_sign() const {
    return storage_.texel.coding() == Coding::snorm && image_.metadata.file.is_picture &&
           !is_signed(image_.metadata.file_type);
  }

  /// A picture from a file of integers ends at white, whatever was done to it since.
  bool may_not_fit() const {
    const Format& format = image_.format;
    if (!format.is_data()) {
      const bool is_from_floats = !is_integer(image_.metadata.file_type) || !image_.metadata.computed;
      return !is_integer(format.type) && (holds_floats() || (is_from_floats && !has_type_));
    }
    if (!is_integer(format.type) || format.offset != 0 || format.scale < 0) return true;
    const bool loses_sign = is_signed(format.type) && !storage_.is_signed();
    return loses_sign || largest_sample(format.type) * format.scale > highest() + harmless_excess();
  }

  double highest() const { return storage_.unit * (holds_floats() ? largest_half_float : 1); }
  double lowest() const { return storage_.is_signed() ? -highest() : 0; }

  /// How far past the limits a value may lie, and still be clamped without a word.
  double harmless_excess() const {
    const double overshoot = image_.format.is_data() ? image_.metadata.overshoot : overshoot_of_pictures;
    // This lets a signed byte have its one value below -1.
    constexpr double rounding = 1.0 / 250;
    const double range = storage_.unit * (storage_.is_signed() ? 2 : 1);
    return range * (rounding + (image_.metadata.computed ? overshoot : 0));
  }

  void check_opaque(const ChannelRange& alpha) const {
    if (alpha.least >= storage_.unit * (1 - one_level / 2)) return;
    if (image_.format.is_data()) throw Error(fmt::format("{} would lose the fourth channel; use bc7 or bc3", name_));
    throw Error(fmt::format(
        "{} has no alpha, and the image is not opaque; use bc7 or bc3, or lay it over a colour with --background",
        name_));
  }

  void check_grey(const ChannelRanges& ranges) const {
    const float tint = std::max({-ranges[1].least, ranges[1].greatest, -ranges[2].least, ranges[2].greatest});
    if (tint <= storage_.unit * tint_of_grey) return;
    throw Error("BC4 holds one channel, and the image's three differ; use bc7 or bc1, or make the image grey");
  }

  void check_normal(const ChannelRange& blue) const {
    const double least = storage_.is_signed() ? 2 * least_blue_of_normals - 1 : least_blue_of_normals;
    if (blue.least >= least || blue.greatest - blue.least <= tint_of_grey) return;
    throw Error(
        "BC5 holds only red and green, and this picture is no normal map, whose blue could be left out; use bc7 or "
        "bc1, or `load data=true` to store two channels anyway");
  }

  void check_sign(float least) const {
    if (least < 0) return;
    throw Error(fmt::format(
        "the picture's numbers have no sign, so they would fill only the upper half of signed {}; leave it unsigned",
        name_));
  }

  void check_numbers(float least, float greatest) const {
    const bool is_too_high = greatest > highest() + harmless_excess();
    if (!is_too_high && least >= lowest() - harmless_excess()) return;
    const float value = is_too_high ? greatest : least;
    const std::string misfit =
        fmt::format("the image holds {}, but {} holds only {:g} to {:g} of it",
                    std::abs(value) == largest_float ? "a value that is not finite" : fmt::format("{:g}", value), name_,
                    lowest(), highest());
    if (has_type_ && !is_integer(image_.format.type)) return warn_(misfit + ", so values were clamped");
    throw Error(
        fmt::format("{}; choose the range to store with `window`, or use {}", misfit, wider_storage(is_too_high)));
  }

  std::string_view wider_storage(bool for_high_values) const {
    const bool can_take_sign = storage_.texel.channels() < 3 || holds_floats();
    if (!for_high_values && can_take_sign && !storage_.is_signed()) return "signed=true";
    return holds_floats() || image_.format.colours % 2 == 0 ? "compression=none" : "bc6h";
  }

  void check_white(float greatest) const {
    if (greatest <= 1 + harmless_excess()) return;
    throw Error(fmt::format(
        "the picture is up to {:g} times as bright as white, where {} ends; use bc6h, or clip it with --type u8",
        greatest, name_));
  }

  void check_high_range(float least, float greatest) const {
    if (std::max(greatest, storage_.is_signed() ? -least : 0) > largest_half_float) {
      warn_(fmt::format("values were clamped to {:g}, the most that BC6H holds", largest_half_float));
    }
    // Ringing around a bright light dips far below black.
    const double ringing = image_.metadata.computed ? greatest * overshoot_of_pictures : 0;
    if (!storage_.is_signed() && least < -one_level - ringing) {
      warn_(fmt::format("negative values, down to {:g}, were stored as 0; signed=true keeps them", least));
    }
  }

  ImageInfo image_;
  BlockStorage storage_;
  std::string_view name_;
  bool has_type_;
  Warn warn_;
};

}  // namespace

void check_values(Expansion& node, const Wire& image, const BlockStorage& storage, const Params& save,
                  const Warn& warn) {
  const BlockLimits limits{image.info(), storage, save, warn};
  if (!limits.may_be_broken()) return;

  // Colour is weighted by alpha, so that what cannot be seen does not count. A NaN is black there, and an error in
  // data.
  const Format& format = image.format();
  const Format seen = format.working(storage.numbers.value_or(Light::linear), Alpha::premultiplied);
  const Format channels{.colours = format.has_alpha() ? 4 : format.colours, .light = Light::data};
  const std::vector<float> constants{limits.must_be_grey() ? 1.0f : 0.0f, format.is_data() ? largest_float : 0};
  const Wire inspected =
      node.add_point(formula_of<Inspected>(), {.inputs = {{image, seen}}, .format = channels, .constants = constants});
  add_range_check(node, inspected, limits);
}

}  // namespace kiln::io
