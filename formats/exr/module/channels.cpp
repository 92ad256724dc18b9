#include "formats/exr/module/channels.hpp"

#include <fmt/format.h>
#include <kiln/formats/choices.hpp>
#include <kiln/formats/layout.hpp>
#include <kiln/support/words.hpp>

#include <algorithm>

namespace kiln::io {
namespace {

using ExrChannels = std::vector<ExrChannel>;

/// With its closing dot, or empty.
std::string layer_of(const std::string& name) { return name.substr(0, name.rfind('.') + 1); }

/// The channel's own spelling, or nothing.
std::optional<std::string> find_channel(const ExrChannels& channels, const std::string& name) {
  const auto wanted = canonical_name(name);
  const auto found = std::ranges::find(channels, wanted, [](const auto& each) { return canonical_name(each.name); });
  return found != channels.end() ? std::optional{found->name} : std::nullopt;
}

std::optional<ExrChoice> colour_of_layer(const ExrChannels& channels, const std::string& layer) {
  const auto find = [&](const char* letter) { return find_channel(channels, layer + letter); };
  ExrChoice choice;
  for (const auto* letter : {"R", "G", "B"}) {
    if (const auto name = find(letter)) choice.names.push_back(*name);
  }
  if (choice.names.size() == 2)
    choice.names = {find("R").value_or("R"), find("G").value_or("G"), find("B").value_or("B")};
  // Beside an X, a Y is a coordinate rather than luminance.
  if (choice.names.empty() && find("Y") && !find("X")) {
    choice.names = {*find("Y")};
    choice.luminance_chroma = layer.empty() && (find("RY") || find("BY"));
    if (choice.luminance_chroma) choice.names = {"Y", "RY", "BY"};
  }
  if (choice.names.empty()) return std::nullopt;
  choice.format = {.colours = static_cast<int>(choice.names.size())};
  if (const auto alpha = find("A")) {
    choice.names.push_back(*alpha);
    choice.format.alpha = Alpha::premultiplied;
  }
  return choice;
}

std::optional<ExrChoice> colour_of_file(const ExrChannels& channels) {
  std::vector<std::string> layers{""};
  for (const ExrChannel& channel : channels) {
    const auto layer = layer_of(channel.name);
    // Blender gives every pass a layer, and this one holds the picture.
    if (layer != layers.back()) layers.insert(layer.ends_with("Combined.") ? layers.begin() + 1 : layers.end(), layer);
  }
  for (const auto& layer : layers) {
    if (auto choice = colour_of_layer(channels, layer)) return choice;
  }
  return std::nullopt;
}

ExrChoice as_numbers(const ExrChannels& channels) {
  ExrChoice choice{.format = {.colours = static_cast<int>(channels.size()), .light = Light::data}};
  for (const ExrChannel& channel : channels) choice.names.push_back(channel.name);
  return choice;
}

ExrChoice by_name_or_number(const ExrChannels& channels, const Params& load) {
  if (!load.has("channel")) {
    if (auto colour = colour_of_file(channels)) return *colour;
    if (channels.size() <= 4) return as_numbers(channels);
  }
  return as_numbers({channels[chosen_index(load, "channel", std::ssize(channels))]});
}

}  // namespace

ExrChoice choose_exr_channels(const std::vector<ExrChannel>& channels, const LoadRequest& request) {
  constexpr std::size_t most_channels = 4096, most_listed = 8;
  if (channels.empty() || channels.size() > most_channels) {
    throw Error(fmt::format("the OpenEXR file has {} channels; kiln reads 1 to {}", channels.size(), most_channels));
  }
  ExrChoice choice = by_name_or_number(channels, request.params);
  std::optional<SampleType> type;
  std::vector<std::string> others;
  for (std::size_t i = 0; i < channels.size(); ++i) {
    if (std::ranges::count(choice.names, channels[i].name) > 0) {
      type = type.value_or(channels[i].type) == channels[i].type ? channels[i].type : SampleType::f32;
      continue;
    }
    ++choice.left_out;
    if (others.size() <= most_listed) {
      others.push_back(others.size() < most_listed ? fmt::format("{} is {}", i, in_quotes(channels[i].name)) : "...");
    }
  }
  if (!others.empty() && !request.params.has("channel")) {
    request.warn(fmt::format("`load channel=N` reads the channels that are left out: {}", fmt::join(others, ", ")));
  }
  choice.format.type = choice.luminance_chroma ? SampleType::f16 : type.value();
  if (choice.format.type == SampleType::u32) choice.format = as_data(choice.format);
  return choice;
}

}  // namespace kiln::io
