#include "ops/io/mark.hpp"

#include "engine/words.hpp"
#include "ops/io/formats.hpp"

#include <fmt/format.h>

#include <cmath>
#include <sstream>

namespace kiln::io {
namespace {

constexpr std::string_view mark_start = "kiln: ";

std::string samples_in_mark(const Format& format) {
  return fmt::format("{}x{}", format.channels(), to_string(format.type));
}

/// Whether the largest integer of the type stands for the full scale, although the two differ.
bool is_stretched(const ImageInfo& image) {
  const double largest = natural_full_scale({.light = Light::data, .type = image.format.type});
  return largest > 1 && image.format.scale != 1 && image.format.offset == 0 &&
         image.format.scale == full_scale_of(image) / largest;
}

}  // namespace

std::string mark_for(const ImageInfo& image, bool reads_as_data) {
  const std::string samples = samples_in_mark(image.format);
  if (!image.format.is_data()) return reads_as_data ? fmt::format("{}colour {}", mark_start, samples) : "";
  const double full_scale = full_scale_of(image);
  if (reads_as_data && full_scale == natural_full_scale(image.format) && !is_stretched(image)) return {};
  return fmt::format("{}data {} {:.9g}{}", mark_start, samples, full_scale, is_stretched(image) ? " stretched" : "");
}

bool is_mark(std::string_view text) { return text.starts_with(mark_start); }

void apply_mark(std::string_view mark, ImageInfo& image) {
  if (!is_mark(mark)) return;
  std::istringstream words{std::string{mark.substr(mark_start.size())}};
  std::string kind, samples, number, last;
  words >> kind >> samples >> number >> last;
  if (samples != samples_in_mark(image.format)) return;
  if (kind == "colour") image.format = as_colour(image.format);

  const auto full_scale = read_number(number);
  if (kind != "data" || !full_scale || !std::isfinite(*full_scale) || *full_scale < 0) return;
  image.format = as_data(image.format);
  image.metadata.full_scale = full_scale;
  const double largest = natural_full_scale({.light = Light::data, .type = image.format.type});
  if (last == "stretched" && largest > 1 && *full_scale > 0) image.format.scale = *full_scale / largest;
}

}  // namespace kiln::io
