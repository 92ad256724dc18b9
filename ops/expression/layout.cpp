#include "ops/expression/layout.hpp"

#include "ops/expression/tokens.hpp"

#include <fmt/format.h>

#include <algorithm>

namespace kiln::expression {
namespace {

std::vector<Sample> samples_in(std::span<const Postfix> formulas) {
  std::vector<Sample> samples;
  for (const Postfix& formula : formulas) {
    for (const Term& term : formula) {
      if (const auto* sample = std::get_if<Sample>(&term)) samples.push_back(*sample);
    }
  }
  return samples;
}

bool reads_z(const Postfix& formula) {
  return std::ranges::any_of(formula, [](const Term& term) {
    const auto* coordinate = std::get_if<Coordinate>(&term);
    return coordinate != nullptr && *coordinate == Coordinate::z;
  });
}

[[noreturn]] void refuse_sample(const Expansion& node, const Sample& sample, std::string_view problem) {
  refuse_at(node.params().text("formula"), sample.offset, problem);
}

/// Data as its own numbers, and colour as linear light with straight alpha, in the model's colour space.
Reading reading_of(const Wire& image, const Wire& model) {
  Format format = image.format().working(Light::linear, Alpha::straight);
  if (!format.is_data() && !model.format().is_data()) format.space = model.format().space;
  return {image, format};
}

void add_readings(Layout& layout, const Expansion& node, const std::vector<Sample>& samples) {
  const auto wires = node.inputs();
  for (const Sample& sample : samples) {
    if (wires[sample.input]) continue;
    const std::string_view name = image_names.at(sample.input);
    refuse_sample(node, sample,
                  sample.input == 0
                      ? "there is no input; start from a file or from a source op"
                      : fmt::format("nothing is connected to {0}; feed it as in {0}=[ load path=FILE ]", name));
  }
  layout.inputs.resize(wires.size());
  for (std::size_t i = 0; i < wires.size(); ++i) {
    if (!wires[i]) continue;
    if (!layout.model) layout.model = i;
    if (i == layout.model || std::ranges::count(samples, i, &Sample::input) > 0) {
      layout.inputs[i] = reading_of(*wires[i], *wires[*layout.model]);
    } else {
      node.warn()(fmt::format("{} is connected, but the formula does not read it", image_names.at(i)));
    }
  }
}

/// A picture among volumes repeats along z. An expression without inputs is endless, and its slices start at 0.
Region result_bounds(const Layout& layout, const std::vector<Postfix>& formulas) {
  if (!layout.model) {
    Region endless = Region::plane();
    if (std::ranges::any_of(formulas, reads_z)) endless.depth = Region::limit;
    return endless;
  }
  Region bounds = layout.inputs[*layout.model]->wire.bounds();
  for (const auto& input : layout.inputs) {
    if (!input || bounds.depth > 1 || input->wire.bounds().depth <= 1) continue;
    bounds.z = input->wire.bounds().z;
    bounds.depth = input->wire.bounds().depth;
  }
  return bounds;
}

/// A channel for each formula. Without an input it is colour only if it has three or four, as an array of floats is.
Format format_for_each_formula(const Layout& layout, int formulas) {
  Format format =
      layout.model ? layout.inputs[*layout.model]->format : Format{.light = formulas < 3 ? Light::data : Light::linear};
  const bool has_alpha = !format.is_data() && formulas % 2 == 0;
  format.alpha = has_alpha ? Alpha::straight : Alpha::none;
  format.colours = has_alpha ? formulas - 1 : formulas;
  return format;
}

/// The model's format, with as many channels as the widest input that is read channel by channel.
Format format_for_one_formula(const Layout& layout, const Expansion& node, const std::vector<Sample>& samples) {
  Format format = layout.inputs[*layout.model]->format;
  // A picture stays in colour, but data gets no more channels than can differ: `in[1] - in[0]` makes one.
  if (format.is_data() && !samples.empty()) format.colours = 1;

  for (const Sample& sample : samples) {
    const int colours = layout.inputs[sample.input]->format.colours;
    if (sample.choice != Sample::Choice::same_channel || colours == 1 || colours == format.colours) continue;
    if (format.colours > 1 || (!format.is_data() && colours != 3)) {
      refuse_sample(node, sample,
                    fmt::format("{0} has {1} channels, which do not pair up with the {2} of the result; name one, as "
                                "in {0}[0]",
                                image_names.at(sample.input), colours, format.colours));
    }
    format.colours = colours;
  }
  return format;
}

void require_channels(const Layout& layout, const Expansion& node, const std::vector<Postfix>& formulas) {
  for (std::size_t channel = 0; channel < formulas.size(); ++channel) {
    for (const Sample& sample : samples_in({&formulas[channel], 1})) {
      if (component_for(layout, sample, static_cast<int>(channel))) continue;
      const int channels = layout.inputs[sample.input]->format.channels();
      refuse_sample(
          node, sample,
          fmt::format("{} has only {} channel{}", image_names.at(sample.input), channels, channels == 1 ? "" : "s"));
    }
  }
}

}  // namespace

Layout layout_for(const Expansion& node, const std::vector<Postfix>& formulas) {
  const std::vector<Sample> samples = samples_in(formulas);
  Layout layout;
  add_readings(layout, node, samples);
  layout.bounds = result_bounds(layout, formulas);
  layout.format = layout.model && formulas.size() == 1
                      ? format_for_one_formula(layout, node, samples)
                      : format_for_each_formula(layout, static_cast<int>(formulas.size()));
  require_channels(layout, node, formulas);
  return layout;
}

int component_at(const Format& format, int index) {
  return format.has_alpha() && index == format.colours ? alpha_component : index;
}

std::optional<int> component_for(const Layout& layout, const Sample& sample, int channel) {
  const Format& format = layout.inputs[sample.input]->format;
  if (sample.choice == Sample::Choice::by_index) {
    return sample.channel < format.channels() ? std::optional{component_at(format, sample.channel)} : std::nullopt;
  }
  const bool is_same = sample.choice == Sample::Choice::same_channel;
  const int component = is_same ? component_at(layout.format, channel) : sample.channel;
  // Any colour has all four: grey has three equal ones, and what has no alpha is opaque.
  if (!format.is_data() || component < format.colours) return component;
  return is_same && format.colours == 1 ? std::optional{0} : std::nullopt;
}

}  // namespace kiln::expression
