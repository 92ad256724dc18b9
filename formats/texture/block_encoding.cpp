// The steps from an image to the blocks of a texture. All are steps of the render, so on a GPU only blocks come back.

#include "formats/texture/block_encoding.hpp"

#include "formats/mip_settings.hpp"
#include "formats/texture/block_limits.hpp"
#include "formats/texture/block_storage.hpp"
#include "formats/texture/erased_colour.hpp"
#include "formats/texture/params.hpp"
#include "formats/texture/texture.hpp"

#include <fmt/format.h>
#include <kiln/engine/formula.hpp>
#include <kiln/engine/op.hpp>

#include <array>
#include <utility>
#include <vector>

namespace kiln::io {
namespace {

struct OverBackground {
  template <class F>
  static Rgba<F> pixel(Rgba<F> in, Rgba<F> background) {
    const F alpha = clamp(in.a, 0, 1);
    return in * alpha + background * (1 - alpha);
  }
};

std::vector<Wire> levels_of(const Wire& chain) {
  std::vector<Wire> levels{chain.with_smaller_levels({})};
  levels.insert(levels.end(), chain.smaller_levels().begin(), chain.smaller_levels().end());
  return levels;
}

/// Makes a chain of what `change` returns for each level of another.
template <class Change>
Wire map_levels(const Wire& chain, const Change& change) {
  const Wire largest = change(chain.with_smaller_levels({}));
  std::vector<Wire> smaller;
  for (const Wire& level : chain.smaller_levels()) smaller.push_back(change(level));
  return largest.with_smaller_levels(std::move(smaller));
}

/// `format` is what the blocks decode to.
EncodedImage with_description(const Wire& blocks, const Wire& image, const Texel& texel, Format format) {
  const bool repeats_channel = format.is_data() && image.format().colours == 1 && texel.channels() >= 3;
  if (repeats_channel) format.colours = 3;
  EncodedImage encoded{blocks, {}};
  for (const Wire& level : levels_of(image)) {
    Metadata metadata = level.metadata();
    metadata.file.repeats_channel = repeats_channel;
    note_blocks(texel, metadata);
    encoded.levels.push_back({level.bounds(), format, std::move(metadata)});
  }
  return encoded;
}

/// The blocks of an untouched file, unless the user asks for something that they are not.
std::optional<EncodedImage> kept_blocks(const EncodeRequest& request, bool keeps_space) {
  const Params& save = request.params;
  const std::optional<Texel> texel = noted_blocks(request.image.metadata());
  if (!request.load_again || !texel || !keeps_space) return std::nullopt;
  const bool wants_others =
      states_blocks(save) ? block_format_named(save.text("compression")) != texel->compression : save.has("type");
  const bool wants_other_type = save.has("type") && save.choice<SampleType>("type") != texel->type();
  const bool wants_other_sign = save.has("signed") && save.boolean("signed") != texel->has_negative_values();
  if (wants_others || wants_other_type || wants_other_sign) return std::nullopt;

  std::int64_t number = 0;
  const Wire blocks = map_levels(request.image, [&](const Wire& /*level*/) {
    return request.load_again(number++, {{"blocks", true}, {"data", true}, {"labels", false}});
  });
  return with_description(blocks, request.image, *texel, request.image.format());
}

class BlockEncoding {
public:
  BlockEncoding(Expansion& node, const EncodeRequest& request, BlockStorage storage)
      : node_(node), request_(request), save_(request.params), storage_(std::move(storage)) {}

  EncodedImage add() const {
    Wire image = with_alpha_checked(node_, request_.image);
    if (image.format().has_alpha() && !storage_.format.has_alpha() && save_.has("background")) {
      image = map_levels(image, [&](const Wire& level) { return flattened(level); });
    }
    check_values(node_, image, storage_, save_, request_.warn);

    const std::vector<Setting> settings{{"compression", save_.text("compression")},
                                        {"quality", save_.integer("quality")},
                                        {"signed", storage_.is_signed()}};
    const Wire blocks =
        map_levels(texels_of(image), [&](const Wire& level) { return node_.add("block-encode", {level}, settings); });
    EncodedImage encoded = with_description(blocks, request_.image, storage_.texel, storage_.format);
    for (ImageInfo& level : encoded.levels) level.metadata.full_scale = full_scale();
    return encoded;
  }

private:
  std::optional<double> full_scale() const {
    if (!storage_.format.is_data()) return std::nullopt;
    if (storage_.texel.coding() == Coding::snorm) return 0;
    return storage_.numbers ? storage_.format.scale * largest_sample(storage_.format.type) : storage_.unit;
  }

  Wire flattened(const Wire& level) const {
    const Format seen{
        .alpha = Alpha::straight, .light = storage_.numbers.value_or(Light::linear), .space = level.format().space};
    const std::array<float, 4> background = samples_of(save_.colour("background"), seen);
    return node_.add_point(formula_of<OverBackground>(), {.inputs = {{level, seen}},
                                                          .format = seen.working(seen.light, Alpha::none),
                                                          .constants = {background.begin(), background.end()}});
  }

  /// The chain with the values that the blocks are to hold.
  Wire texels_of(const Wire& image) const {
    if (storage_.numbers) return numbers_of_chain(image);
    return map_levels(image, [&](const Wire& level) {
      return level.format().is_data() ? in_unit(repeated(level)) : coloured(level);
    });
  }

  /// One channel fills the three of a format for colour.
  Wire repeated(const Wire& data) const {
    if (data.format().colours > 1 || storage_.format.colours == 1) return data;
    const Format three{.colours = 3, .light = Light::data};
    return node_.add_copy(data, three, data.bounds());
  }

  Wire in_unit(const Wire& data) const {
    Metadata metadata = data.metadata();
    metadata.full_scale = storage_.unit;
    return data.with_metadata(std::move(metadata));
  }

  /// What a mask has hidden must not be in the file. But a picture that is not computed keeps the colour under its
  /// transparent pixels, in all levels, since artists paint it there for the GPU's filter to blend in.
  Wire coloured(Wire level) const {
    const Format& stored = storage_.format;
    const Format floats = stored.working(stored.light, stored.alpha);
    if (stored.has_alpha() && request_.image.metadata().computed) {
      level = with_hidden_colour_erased(node_, level, stored.light, stored.type);
    }
    const Format& wanted = is_integer(stored.type) ? stored : floats;
    return level.format() == wanted ? level : node_.add_copy(level, wanted, level.bounds());
  }

  Wire numbers_of(const Wire& picture) const {
    const Format floats = picture.format().working(*storage_.numbers, Alpha::straight);
    const Format numbers{.colours = floats.channels(), .light = Light::data};
    return in_unit(node_.add_copy(node_.add_copy(picture, floats, picture.bounds()), numbers, picture.bounds()));
  }

  /// `mipmap` has averaged a picture as light, which a roughness or a normal is not. So its levels are made again.
  Wire numbers_of_chain(const Wire& picture) const {
    if (const auto* recipe = request_.image.recipe<MipSettings>()) {
      return node_.add("mipmap", {numbers_of(picture)}, recipe->settings);
    }
    return map_levels(picture, [&](const Wire& level) { return numbers_of(level); });
  }

  Expansion& node_;
  const EncodeRequest& request_;
  const Params& save_;
  BlockStorage storage_;
};

}  // namespace

std::optional<EncodedImage> encode_texture(Expansion& node, const EncodeRequest& request,
                                           Format (*stored_format)(const Format& wanted, const Params& save)) {
  const Params& save = request.params;
  const ImageInfo& image = request.image.info();
  const auto space = save.boolean("strip") ? nullptr : stored_format(image.format, save).space;
  if (auto kept = kept_blocks(request, space == image.format.space)) return kept;

  const std::optional<BlockFormat> compression = block_format_named(save.text("compression"));
  if (!compression) {
    if (request.load_again && was_block_compressed(image.metadata) && !states_blocks(save) && !save.has("type")) {
      request.warn(
          "the input's blocks cannot be copied into this file, so it is uncompressed; --compression makes new ones");
    }
    return std::nullopt;
  }
  if (save.has("lossless") && save.boolean("lossless")) {
    throw Error(fmt::format(
        "lossless was asked for, but {} would change the samples; use compression=none, or KTX2 with zstd=true",
        name_of(*compression)));
  }
  return BlockEncoding{node, request, choose_block_storage(image, *compression, save, space)}.add();
}

}  // namespace kiln::io
