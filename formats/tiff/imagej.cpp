#include "formats/tiff/imagej.hpp"

#include "formats/integers.hpp"
#include "formats/tiff/metadata.hpp"

#include <fmt/format.h>
#include <kiln/formats/notes.hpp>
#include <kiln/support/words.hpp>

#include <algorithm>
#include <boost/locale/encoding_utf.hpp>
#include <charconv>
#include <utility>

namespace kiln::io {
namespace {

using boost::locale::conv::utf_to_utf;

/// ImageJ writes a letter outside ASCII as Java does: a backslash, u, and four hexadecimal digits of UTF-16.
std::string without_java_escapes(std::string_view text) {
  constexpr std::size_t escape_size = 6;
  std::string plain;
  std::u16string escaped;
  while (!text.empty()) {
    std::uint16_t unit = 0;
    if (text.starts_with("\\u") && text.size() >= escape_size &&
        std::from_chars(&text[2], text.data() + escape_size, unit, 16).ptr == text.data() + escape_size) {
      escaped += static_cast<char16_t>(unit);
      text.remove_prefix(escape_size);
    } else {
      if (!escaped.empty()) plain += utf_to_utf<char>(std::exchange(escaped, {}));
      plain += text.front();
      text.remove_prefix(1);
    }
  }
  return plain + utf_to_utf<char>(escaped);
}

/// The reverse. It also escapes whatever could be taken for another entry.
std::string with_java_escapes(const std::string& text) {
  std::string escaped;
  for (const char16_t unit : utf_to_utf<char16_t>(text)) {
    const bool is_plain = unit >= ' ' && unit <= '~' && unit != '\\' && unit != '=';
    escaped += is_plain ? std::string{static_cast<char>(unit)} : fmt::format("\\u{:04X}", static_cast<int>(unit));
  }
  return escaped;
}

/// The shortest decimal whose reciprocal is this resolution, so that a spacing of 0.3 does not return as 0.29999999.
double spacing_of(double pixels_per_unit) {
  const double exact = 1 / pixels_per_unit;
  for (int digits = 1; digits < 9; ++digits) {
    const double rounded = read_number(fmt::format("{:.{}g}", exact, digits)).value_or(exact);
    if (static_cast<float>(1 / rounded) == static_cast<float>(pixels_per_unit)) return rounded;
  }
  return exact;
}

void read_imagej_spacing(const ImageJEntries& entries, const DescribedPages& pages, StackDescription& stack) {
  using Length = StackDescription::Length;
  const auto depth = entries.number("spacing");
  const auto unit = entries.text("unit");
  const auto unit_of = [&](const char* key) { return entries.has(key) ? entries.text(key) : unit; };
  if (!depth && unit.empty()) return;
  stack.set_spacing(
      {Length{spacing_of(pages.pixels_per_unit[0]), unit},
       Length{spacing_of(pages.pixels_per_unit[1]), unit_of("yunit")},
       // ImageJ leaves out a spacing of 1, even where z has a unit of its own.
       depth || entries.has("zunit") ? std::optional{Length{depth.value_or(1), unit_of("zunit")}} : std::nullopt});
  if (stack.unit.empty() && !stack.has_z_spacing && stack.spacing == std::array{1.0, 1.0, 1.0}) stack.spacing.reset();
}

}  // namespace

ImageJEntries::ImageJEntries(std::string_view description) {
  for (const auto line : words_of(description, "\r\n")) {
    const auto equals = line.find('=');
    if (equals == std::string_view::npos) continue;
    entries_[std::string{trimmed(line.substr(0, equals))}] =
        without_java_escapes(as_utf8(trimmed(line.substr(equals + 1))));
  }
}

std::string ImageJEntries::text(const std::string& key) const { return has(key) ? entries_.at(key) : ""; }

std::optional<double> ImageJEntries::number(const std::string& key) const { return read_number(text(key)); }

std::optional<std::int64_t> ImageJEntries::count(const std::string& key) const { return read_whole_number(text(key)); }

StackDescription parse_imagej(std::string_view text, const DescribedPages& pages) {
  const ImageJEntries entries{text};
  // For colour pages, some writers count the samples as channels.
  const auto stated_channels = entries.count("channels").value_or(1);
  const auto channels = stated_channels == pages.samples ? 1 : stated_channels;
  StackDescription stack{.axes = {{'c', channels}, {'z', 1}, {'t', entries.count("frames").value_or(1)}},
                         .note = entries.text("description")};
  stack.axes[1].size = entries.count("slices").value_or(
      std::max<std::int64_t>(1, entries.count("images").value_or(pages.count) / stack.planes()));
  const auto order = canonical_name(entries.text("order"));
  if (std::ranges::is_permutation(order, std::string_view{"czt"}))
    std::ranges::sort(stack.axes, {}, [&](const auto& axis) { return order.find(axis.name); });
  read_imagej_spacing(entries, pages, stack);
  return stack;
}

std::string imagej_description(const ImageInfo& image, const ImageJOptions& options) {
  const Metadata& metadata = image.metadata;
  std::string text = "ImageJ=1.11a\n";
  const auto add = [&](std::string_view key, const auto& value) { text += fmt::format("{}={}\n", key, value); };
  // With this entry, ImageJ reads the first directory only.
  if (options.contiguous) add("images", image.bounds.depth);
  add("slices", image.bounds.depth);
  if (metadata.spacing) {
    if (!has_separate_pages(metadata)) add("spacing", (*metadata.spacing)[2]);
    add("unit", metadata.unit.empty() ? "pixel" : with_java_escapes(metadata.unit));
  }
  if (options.calibrated) {
    const auto unit = metadata.extra.find(value_unit_key);
    add("cf", 0);
    add("c0", image.format.offset);
    add("c1", image.format.scale);
    add("vunit", unit == metadata.extra.end() ? "Gray Value" : with_java_escapes(unit->second));
  }
  if (const auto note = description_among(metadata); !note.empty()) add("description", with_java_escapes(note));
  return text;
}

}  // namespace kiln::io
