#include "formats/texture/ktx2_keys.hpp"

#include "formats/extra.hpp"

#include <fmt/format.h>
#include <kiln/formats/mark.hpp>
#include <kiln/formats/notes.hpp>
#include <kiln/support/words.hpp>

#include <algorithm>
#include <cstring>
#include <map>

namespace kiln::io::ktx2 {
namespace {

/// In the order that a file must have them in. A value that is text ends in a null character.
using Keys = std::map<std::string, std::string>;

/// Keys of `Metadata::extra`: the start of those for values that are not text, and the count of layers that were read.
constexpr std::string_view binary_prefix = "ktx2:value:";
constexpr const char* layers_key = "ktx2:layers";

/// They say that the layers are frames, or some faces of a cube.
bool describes_layers(std::string_view key) { return key == "KTXanimData" || key == "KTXcubemapIncomplete"; }

bool is_reserved(std::string_view key) { return key.starts_with("KTX") || key.starts_with("ktx"); }

std::string_view before_null(std::string_view value) { return value.substr(0, value.find('\0')); }

Keys parse_keys(std::string_view bytes) {
  Keys keys;
  std::uint32_t length = 0;
  for (std::size_t at = 0; at + sizeof length <= bytes.size(); at = aligned(at + sizeof length + length, 4)) {
    std::memcpy(&length, &bytes[at], sizeof length);
    const std::string_view entry = bytes.substr(at + sizeof length, length);
    const std::size_t key_end = entry.find('\0');
    if (entry.size() < length || key_end == std::string_view::npos) throw Error("its keys and values are damaged");
    keys.emplace(entry.substr(0, key_end), entry.substr(key_end + 1));
  }
  return keys;
}

/// A swizzle says what is shown as red, green, blue and alpha. Channels that only repeat another, or have the value
/// that a GPU gives a missing one, are not read. Returns whether it shows grey.
bool read_swizzle(Texture& texture, std::string shown) {
  constexpr std::string_view missing = "0001";
  if (shown.empty()) shown = plain_swizzle(4);
  if (shown.size() != 4 || shown.find_first_not_of("rgba01") != std::string::npos) {
    throw Error(fmt::format("its swizzle is {}, but should be four of r, g, b, a, 0 and 1", in_quotes(shown)));
  }
  for (int channel = texture.shape.texel.channels(); channel < 4; ++channel) {
    std::ranges::replace(shown, plain_swizzle(4)[channel], missing[channel]);
  }
  while (shown.size() > 1 && shown.back() == missing[shown.size() - 1]) shown.pop_back();
  const bool grey = shown.starts_with(std::string(3, shown[0])) && shown[0] != '0' && shown[0] != '1';
  texture.swizzle = grey ? shown.substr(2) : shown;
  for (const char stored : plain_swizzle(texture.shape.texel.channels())) {
    const bool hides_colour = stored != 'a' && shown.find(stored) == std::string::npos;
    if (hides_colour) texture.unread = "the channels that its swizzle hides";
  }
  return grey;
}

void read_notes(Metadata& metadata, const Keys& keys) {
  for (const auto& [key, value] : keys) {
    if (is_reserved(key) && !describes_layers(key)) continue;
    const std::string_view text = before_null(value);
    if (key == mark_keyword && is_mark(text)) {
      metadata.file.mark = text;
    } else if (!is_reserved(key) && text.size() + 1 == value.size() && as_utf8(key) == key && as_utf8(text) == text) {
      metadata.text.emplace_back(key, text);
    } else {
      metadata.extra[std::string{binary_prefix} + key] = value;
    }
  }
}

Keys notes_for(const SaveRequest& request, const TextureShape& shape) {
  const Metadata& metadata = request.levels.front().metadata;
  Keys keys;
  for (const auto& [keyword, text] : metadata.text) {
    if (keyword.empty() || is_reserved(keyword) || keyword == mark_keyword || before_null(keyword) != keyword) continue;
    // A key may occur only once, so notes that share one become its lines.
    std::string& value = keys[keyword];
    if (!value.empty()) value.back() = '\n';
    value += text + '\0';
  }
  const bool same_layers = shape.layered && extra_text(metadata, layers_key) == std::to_string(shape.bounds.depth);
  for (const auto& [name, value] : metadata.extra) {
    if (!name.starts_with(binary_prefix)) continue;
    const std::string key = name.substr(binary_prefix.size());
    if (describes_layers(key) ? same_layers : request.params.boolean("keep-metadata")) keys[key] = value;
  }
  return keys;
}

}  // namespace

bool read_keys(Texture& texture, std::string_view bytes) {
  Keys keys = parse_keys(bytes);
  read_notes(texture.metadata, keys);
  texture.metadata.extra[layers_key] = std::to_string(texture.shape.bounds.depth);

  // An orientation has a letter for the way that each axis runs: right or left, down or up, in or out.
  const std::string_view orientation = before_null(keys["KTXorientation"]);
  texture.reversed = {orientation.find('l') == 0, orientation.find('u') == 1,
                      orientation.find('o') == 2 && texture.shape.volume};
  return read_swizzle(texture, std::string{before_null(keys["KTXswizzle"])});
}

std::string keys_for(const SaveRequest& request, const TextureShape& shape, const std::string& mark) {
  const Format& format = request.levels.front().format;
  Keys keys = notes_for(request, shape);
  const auto set_text = [&](const std::string& key, const std::string& text) { keys[key] = text + '\0'; };
  set_text("KTXorientation", shape.volume ? "rdi" : "rd");
  set_text("KTXwriter", "kiln");
  if (!format.is_data() && format.colours == 1) set_text("KTXswizzle", "rrr1");
  if (format.channels() == 3 && shape.texel.channels() == 4) set_text("KTXswizzle", "rgb1");
  if (!mark.empty()) set_text(mark_keyword, mark);

  std::string bytes;
  for (const auto& [key, value] : keys) {
    append_struct(bytes, static_cast<std::uint32_t>(key.size() + 1 + value.size()));
    bytes.append(key).append(1, '\0').append(value);
    bytes.resize(aligned(bytes.size(), 4));
  }
  return bytes;
}

}  // namespace kiln::io::ktx2
