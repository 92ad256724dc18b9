#include "formats/texture/erased_colour.hpp"
#include "ops/geometry/frame.hpp"
#include "ops/texture/stored_format.hpp"

#include <fmt/format.h>
#include <kiln/engine/formula.hpp>
#include <kiln/engine/op.hpp>

#include <algorithm>
#include <array>
#include <cmath>
#include <iterator>
#include <optional>
#include <string>
#include <vector>

namespace kiln::texture {
namespace {

/// Those of an Rgba, which are also the names of the op's inputs.
constexpr std::array<std::string_view, 4> component_names{"red", "green", "blue", "alpha"};
constexpr int alpha_component = 3;

/// Takes each channel from an input of its own.
struct PickChannels {
  static constexpr int inputs = 4;

  template <class F>
  struct Pick {
    /// The number of the input's component, which is multiplied by `gain`. With any other, the channel is `fill`.
    F component, gain, fill;

    F from(const Rgba<F>& in) const {
      const F picked = where(component == 0, in.r, where(component == 1, in.g, where(component == 2, in.b, in.a)));
      return where(component < 0, fill, picked * gain);
    }
  };

  template <class F>
  static Rgba<F> pixel(Rgba<F> red, Rgba<F> green, Rgba<F> blue, Rgba<F> alpha, Pick<F> r, Pick<F> g, Pick<F> b,
                       Pick<F> a) {
    return {r.from(red), g.from(green), b.from(blue), a.from(alpha)};
  }
};

/// One channel of an input.
struct ChannelSource {
  std::string_view input;
  Wire image;
  int component;

  /// The value that stands for white as a formula reads the image, or 0 if there is none.
  double white() const { return image.format().is_data() ? full_scale_of(image.info()) : 1; }

  /// The type that holds its numbers in a file.
  SampleType type() const {
    const Format& format = image.format();
    if (format.is_data() && (format.scale != 1 || format.offset != 0) && white() == 0) return SampleType::f32;
    if (!format.is_data() || !image.metadata().computed || is_integer(format.type)) return format.type;
    return white() > natural_full_scale({.type = SampleType::u8}) ? SampleType::u16 : image.metadata().file_type;
  }
};

bool has_component(const Format& format, int component) {
  return component < format.colours || (component == alpha_component && format.has_alpha());
}

/// The image with the values that it would be saved with.
Wire as_stored(Expansion& node, const Wire& input, std::string_view name) {
  Wire image = input.bounds().bounded() ? cut_to_frame(node, input, name) : input;
  const Format stored = stored_format(image.info());
  if (stored.has_alpha() && image.metadata().computed)
    image = io::with_hidden_colour_erased(node, image, stored.light, stored.type);
  return stored == image.format() ? image : node.add_copy(image, stored, image.bounds());
}

/// Where a channel of the result comes from; nowhere if it is to be filled.
std::optional<ChannelSource> source_of(Expansion& node, int channel) {
  const std::string_view name = component_names.at(channel);
  const std::optional<Wire>& named = node.optional_input(name);
  const std::optional<Wire>& input = named ? named : node.optional_input();
  const std::string_view input_name = named ? name : "the input";
  const std::string choice = fmt::format("{}-from", name);
  if (!input) {
    if (node.params().has(choice)) throw Error(fmt::format("{} is set, but nothing is connected to {}", choice, name));
    return std::nullopt;
  }

  const Format& format = input->format();
  int component = channel;
  if (node.params().has(choice)) {
    component = node.params().choice<int>(choice);
    // Grey is red, green and blue at once, and a picture without alpha is opaque.
    if (format.is_data() && !has_component(format, component)) {
      throw Error(fmt::format("{}={} asks for a channel that {} ({}) lacks", choice, component_names.at(component),
                              input_name, to_string(format)));
    }
  } else if (named && channel >= format.colours) {
    component = 0;
    if (channel == alpha_component && format.has_alpha()) {
      node.warn()(
          "the picture for alpha gives its grey or red, not its own alpha; choose with alpha-from=alpha or "
          "alpha-from=red");
    }
  } else if (!has_component(format, channel)) {
    return std::nullopt;
  }
  return ChannelSource{input_name, as_stored(node, *input, input_name), component};
}

/// Moves the sources onto each other, and returns their bounds. Those without edges, such as noise, stay where they
/// are.
Region align(Expansion& node, const std::vector<ChannelSource*>& sources) {
  const ChannelSource* model = sources.front();
  for (const ChannelSource* source : sources) {
    const Region &bounds = source->image.bounds(), &so_far = model->image.bounds();
    if (bounds.bounded() && (!so_far.bounded() || bounds.depth > so_far.depth)) model = source;
  }
  const Region all = model->image.bounds();
  for (ChannelSource* source : sources) {
    const Region bounds = source->image.bounds();
    if (!bounds.bounded()) continue;
    if (bounds.width != all.width || bounds.height != all.height ||
        (bounds.depth != 1 && (bounds.depth != all.depth || bounds.z != all.z))) {
      throw Error(fmt::format("{} is {}, but {} is {}; `resize` or `crop` one of them to match", model->input,
                              to_string(all), source->input, to_string(bounds)));
    }
    if (bounds.x != all.x || bounds.y != all.y)
      source->image = node.add("translate", {source->image}, {{"x", all.x - bounds.x}, {"y", all.y - bounds.y}});
  }
  return all;
}

/// The narrowest type that holds the samples of both. Eight bits are stretched to 16, so that white stays white.
SampleType common_type(SampleType a, SampleType b) {
  const auto is_unorm = [](SampleType type) { return type == SampleType::u8 || type == SampleType::u16; };
  if (a == b && size_of(a) <= 2) return a;
  return is_unorm(a) && is_unorm(b) ? SampleType::u16 : SampleType::f32;
}

/// That of the first source, but for what tells how its file stored it.
Metadata packed_metadata(const std::vector<ChannelSource*>& sources) {
  const auto bounded =
      std::ranges::find_if(sources, [](const auto* source) { return source->image.bounds().bounded(); });
  Metadata metadata = (bounded != sources.end() ? *bounded : sources.front())->image.metadata();
  metadata.file = {.orientation = metadata.file.orientation, .is_picture = metadata.file.is_picture};
  metadata.labels = metadata.alpha_is_guessed = false;
  metadata.file_type = sources.front()->type();
  for (const ChannelSource* source : sources) {
    metadata.file_type = common_type(metadata.file_type, source->type());
    metadata.overshoot = std::max(metadata.overshoot, source->image.metadata().overshoot);
  }
  const bool has_white = std::ranges::any_of(sources, [](const auto* source) { return source->white() > 0; });
  metadata.full_scale = has_white ? natural_full_scale({.type = metadata.file_type}) : 0;
  // Signed integers keep a texture's note of their coding.
  if (has_white) metadata.extra.clear();
  return metadata;
}

/// The value of a channel without a source, in the units of the result.
double fill_of(const Params& params, int channel, const Metadata& packed) {
  const std::vector<double>& given = params.numbers("fill");
  if (given.size() != 1 && given.size() != component_names.size())
    throw Error("fill takes one number, or one for each of red, green, blue and alpha, as \"0 0 1 1\"");
  const double share = given[given.size() == 1 ? 0 : channel], white = packed.full_scale.value_or(0);
  if (!is_integer(packed.file_type) || white == 0) return share;
  if (share < 0 || share > 1)
    throw Error(fmt::format("fill runs from 0 for black to 1 for white, so it cannot be {}", share));
  return std::round(share * white);
}

constexpr Param channel_choice(std::string_view name, std::string_view doc) {
  return {.name = name, .type = ParamType::choice, .choices = "red green blue alpha", .example = "red", .doc = doc};
}

struct PackChannels {
  static constexpr OpInfo info{
      .name = "pack-channels",
      .summary = "Makes the stored values of several images the channels of one image of data.",
      .discontinuous = true};  // computed colour is rounded to its file's integers
  static constexpr NamedInput inputs[]{
      {.name = "input", .optional = true, .doc = "Its channels stay where no other input replaces them. Grey is red."},
      {.name = "red", .optional = true, .doc = "The image for the first channel."},
      {.name = "green", .optional = true, .doc = "The image for the second channel."},
      {.name = "blue", .optional = true, .doc = "The image for the third channel."},
      {.name = "alpha", .optional = true, .doc = "The image for the fourth channel, which is data like the others."}};
  static constexpr Param params[]{
      channel_choice("red-from", "Which channel of its image becomes the first. By default it is red."),
      channel_choice("green-from", "Which channel of its image becomes the second. By default it is green, or grey."),
      channel_choice("blue-from", "Which channel of its image becomes the third. By default it is blue, or grey."),
      channel_choice("alpha-from",
                     "Which channel of its image becomes the fourth. By default a picture gives its grey or red."),
      {.name = "fill",
       .type = ParamType::numbers,
       .initial = "0 0 0 1",
       .example = "0.5",
       .doc = "The value of a channel that has no image, from 0 to 1: one number for all, or four."},
      {.name = "channels",
       .type = ParamType::integer,
       .min = 1,
       .max = 4,
       .example = 4,
       .doc = "How many channels the result has. By default it is 4 if the fourth has an image, and otherwise 3."}};

  static Wire expand(Expansion& node) {
    const Params& params = node.params();
    std::vector<std::optional<ChannelSource>> channels(std::size(component_names));
    for (int channel = 0; channel < std::ssize(channels); ++channel) channels[channel] = source_of(node, channel);
    channels.resize(params.has("channels") ? params.integer("channels") : channels.back() ? 4 : 3);
    const std::vector<ChannelSource*> sources = used_sources(node, channels);
    const Region bounds = align(node, sources);
    const Metadata metadata = packed_metadata(sources);
    const double white = metadata.full_scale.value_or(0);

    Format format{.colours = static_cast<int>(channels.size()), .light = Light::data};
    PointLayout layout{.format = format, .bounds = bounds};
    channels.resize(component_names.size());
    for (int channel = 0; channel < std::ssize(channels); ++channel) {
      const std::optional<ChannelSource>& source = channels[channel];
      // The formula needs an image even for a channel that is filled.
      const Wire& image = (source ? *source : *sources.front()).image;
      layout.inputs.push_back({image, image.format().working(image.format().light, image.format().alpha)});
      const PickChannels::Pick<Constant> pick{.component = source ? source->component : -1,
                                              .gain = source && source->white() > 0 ? white / source->white() : 1,
                                              .fill = fill_of(params, channel, metadata)};
      std::ranges::copy(constants_of(pick), std::back_inserter(layout.constants));
    }
    Wire packed = node.add_point(formula_of<PickChannels>(), std::move(layout)).with_metadata(metadata);

    // Data in floats may have left the range of its file's integers, which only saving may refuse or clamp.
    const auto may_not_fit = [](const ChannelSource* source) { return source->image.format().type != source->type(); };
    if (std::ranges::any_of(sources, may_not_fit)) return packed;
    format.type = metadata.file_type;
    return node.add_copy(packed, format, bounds);
  }

  /// Those channels that have a source. It warns of an input that is none of them.
  static std::vector<ChannelSource*> used_sources(const Expansion& node,
                                                  std::vector<std::optional<ChannelSource>>& channels) {
    std::vector<ChannelSource*> sources;
    for (std::optional<ChannelSource>& source : channels) {
      if (source) sources.push_back(&*source);
    }
    if (sources.empty())
      throw Error("no channel has an image; connect red, green, blue or alpha, as in red=[ load path=ao.png ]");
    for (const NamedInput& input : inputs) {
      const std::string_view name = &input == inputs ? "the input" : input.name;
      if (node.optional_input(input.name) && std::ranges::count(sources, name, &ChannelSource::input) == 0)
        node.warn()(fmt::format("{} is not used, as no channel comes from it", name));
    }
    return sources;
  }
};

const RegisterOp<PackChannels> pack_channels;

}  // namespace
}  // namespace kiln::texture
